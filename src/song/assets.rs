//! Reading a song's instruments, samples, sprites, maps and channels.

use super::read::Reader;
use super::schema::{InstrumentTable, Name, SongFile, SpriteEntry};
use crate::apu::{Chip, LONGEST_SAMPLE, Voice};
use crate::error::{Result, bail};
use crate::eval::Art;
use crate::files::{self, MEGABYTE};
use crate::grid::cell;
use crate::screen::{CLEAR, SPRITE_SIDE, Sprite, palette};
use crate::sound::band::{CHANNELS, Route};
use crate::sound::{Instrument, Kit, Lane, Sample, Sequence, instrument};
use crate::tilemap::image::{self, Image};
use crate::tilemap::{Map, Scenery};
use std::path::Path;

const LARGEST_SAMPLE_FILE: u64 = 32 * MEGABYTE;
const MOST_SHEET_PIXELS: usize = 2 * 4096 * 4096;

impl Reader<'_> {
    pub fn kit(&mut self, file: &SongFile, chip: Chip) -> Result<Kit> {
        let mut kit = Kit { chip, hardware: file.hardware, ..Kit::built_in() };
        for (slot, table) in self.slots(&file.instruments)? {
            kit.instruments[usize::from(slot)] = Some(self.instrument(slot, table.get_ref())?);
        }
        for (slot, name) in self.slots(&file.samples)? {
            let sample = self.sample(Path::new(name.get_ref())).map_err(|error| self.fault(name, error))?;
            if let Some(seconds) = sample.cut_from {
                let cause = format!(
                    "is {seconds:.2} s long, and is cut to the chip's {LONGEST_SAMPLE} bytes, 0.98 s"
                );
                self.warn(name, format!("sample {}, {}, {cause}", cell::digit(slot.into()), name.get_ref()));
            }
            kit.samples[usize::from(slot)] = Some(sample);
        }
        Ok(kit)
    }

    fn instrument(&self, slot: u8, table: &InstrumentTable) -> Result<Instrument> {
        let mut lanes: [Sequence; 4] = Default::default();
        for (lane, text) in
            Lane::ALL.into_iter().zip([&table.volume, &table.arpeggio, &table.pitch, &table.duty])
        {
            if let Some(text) = text {
                let sequence = Sequence::parse(text.get_ref(), lane.range());
                lanes[lane as usize] =
                    sequence.map_err(|cause| self.fault(text, format!("in `{}`, {cause}", lane.key())))?;
            }
        }
        let noise =
            self.whole("noise", &table.noise, 0..=15)?.map_or(instrument::DEFAULT_NOISE, |pitch| pitch as u8);
        let name = table.name.clone().unwrap_or_else(|| Instrument::default_name(slot));
        Ok(Instrument { name, lanes, noise })
    }

    fn sample(&mut self, path: &Path) -> Result<Sample> {
        let bytes = self.library.fetch(path, LARGEST_SAMPLE_FILE)?;
        let read = if files::ending(path) == "dmc" { Sample::from_dmc } else { Sample::from_wav };
        read(&files::stem(path), &bytes).map_err(|error| error.in_file(path.display()))
    }

    pub fn art(&mut self, file: &SongFile) -> Result<Art> {
        let mut art = Art::built_in();
        for (slot, entry) in self.slots(&file.sprites)? {
            let sprite = match entry.get_ref() {
                SpriteEntry::Drawn(rows) => Sprite::parse("the song's own", rows),
                SpriteEntry::Cut { sheet, cell } => {
                    self.cut_sprite(Path::new(sheet), *cell).map_err(|error| error.to_string())
                }
            };
            art.sprites[usize::from(slot)] = sprite.map_err(|cause| self.fault(entry, cause))?;
        }
        for (slot, name) in self.slots(&file.maps)? {
            let path = name.get_ref().replace('\\', "/");
            let map = Map::load(Path::new(&path), &mut |path, limit| self.library.fetch(path, limit));
            art.maps[usize::from(slot)] = Some(Scenery::new(map.map_err(|error| self.fault(name, error))?));
            if art.maps.iter().flatten().map(Scenery::sheet_pixels).sum::<usize>() > MOST_SHEET_PIXELS {
                return Err(self.fault(
                    name,
                    "the maps' sheets together have more pixels than the limit of 8192 × 4096",
                ));
            }
        }
        Ok(art)
    }

    /// Cells count from 1, in reading order.
    fn cut_sprite(&mut self, path: &Path, cell: f64) -> Result<Sprite> {
        let sheet = Image::decode(&self.library.fetch(path, image::LARGEST_FILE)?)
            .map_err(|error| error.in_file(path.display()))?;
        let (across, down) = (sheet.width / SPRITE_SIDE, sheet.height / SPRITE_SIDE);
        if cell.fract() != 0.0 || !(1.0..=(across * down) as f64).contains(&cell) {
            bail!("`cell` is {cell}, and {} has cells 1 to {}", path.display(), across * down);
        }
        let square = sheet.square((cell as usize - 1) % across, (cell as usize - 1) / across, SPRITE_SIDE);
        let pixels = std::array::from_fn(|index| square.pixels[index].map_or(CLEAR, palette::nearest));
        Ok(Sprite { name: format!("{} {cell}", files::stem(path)), pixels })
    }

    pub fn routes(&mut self, file: &SongFile, chip: Chip) -> Result<[Route; CHANNELS]> {
        let mut routes = [Route::default(); CHANNELS];
        for (channel, table) in self.slots(&file.channels)? {
            let route = routes
                .get_mut(usize::from(channel))
                .ok_or_else(|| self.fault(table, "a channel is 0 to f"))?;
            let last_voice = chip.voices().count() as u32 - 1;
            route.voice = self
                .whole("voice", &table.get_ref().voice, 0..=last_voice)?
                .and_then(|voice| Voice::new(voice as i32));
            if let Some(name) = &table.get_ref().instrument {
                let slot = match name.get_ref() {
                    Name::Text(text) => cell::name(text),
                    Name::Number(number) => {
                        Some(*number).filter(|number| usize::from(*number) < cell::VALUES)
                    }
                };
                route.instrument =
                    Some(slot.ok_or_else(|| self.fault(name, "an instrument's name is 0 to z"))?);
            }
        }
        Ok(routes)
    }
}
