//! From the lines of the text to a module.

use crate::error::{Error, Result, bail, excerpt};
use std::collections::BTreeMap;

const MOST_SONGS: usize = 64;
const MOST_FRAMES: usize = 256;
const MOST_ROWS: i32 = 256;
const LONGEST_MACRO: usize = 255;
const LARGEST_SAMPLE: usize = 4081;

#[derive(Clone, Default)]
pub struct Macro {
    pub values: Vec<i32>,
    pub loop_at: Option<usize>,
    /// The last step before the release.
    pub release_at: Option<usize>,
    /// For an arpeggio, anything but 0 is not relative to the note.
    pub mode: i32,
}

pub struct Instrument {
    pub name: String,
    /// Volume, arpeggio, pitch, coarse pitch and duty. One that it lacks is empty.
    pub macros: [Macro; 5],
}

#[derive(Clone, Copy, PartialEq)]
pub struct SampleKey {
    pub sample: i32,
    pub rate: u8,
    pub loops: bool,
    pub level: Option<u8>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Key {
    #[default]
    None,
    Halt,
    Release,
    /// Semitones above the tracker's C-0, or for noise 0 to 15.
    Note(i32),
}

#[derive(Clone, Default)]
pub struct Cell {
    pub key: Key,
    pub instrument: Option<i32>,
    pub volume: Option<i32>,
    pub effects: Vec<(char, i32)>,
}

#[derive(Default)]
pub struct Song {
    pub name: String,
    pub rows: usize,
    pub speed: i32,
    pub tempo: i32,
    /// Its speed is the number of a groove.
    pub uses_groove: bool,
    /// For each frame, each channel's pattern.
    pub frames: Vec<Vec<i32>>,
    /// By pattern and row, each channel's cell.
    pub cells: BTreeMap<(i32, usize), Vec<Cell>>,
}

#[derive(Default)]
pub struct Module {
    pub title: String,
    pub author: String,
    pub is_pal: bool,
    /// Steps a second, or 0 for the machine's.
    pub rate: i32,
    /// A bit for each extra chip.
    pub expansion: i32,
    /// By whether it is the VRC6's, its kind and its number.
    macros: BTreeMap<(bool, i32, i32), Macro>,
    pub instruments: BTreeMap<i32, Instrument>,
    pub samples: BTreeMap<i32, Vec<u8>>,
    /// By instrument and note.
    pub sample_keys: BTreeMap<(i32, i32), SampleKey>,
    pub grooves: BTreeMap<i32, Vec<i32>>,
    groovy_songs: Vec<i32>,
    pub songs: Vec<Song>,
    pub warnings: Vec<String>,
    last_sample: i32,
    last_pattern: i32,
}

fn number(word: &str, radix: u32) -> Result<i32> {
    let value = i16::from_str_radix(word, radix).map(i32::from);
    value.map_err(|_| Error::new(format!("`{}` is not a number", excerpt(word))))
}

fn list(text: &str, radix: u32) -> Result<Vec<i32>> {
    text.split_whitespace().map(|word| number(word, radix)).collect()
}

fn numbers<const N: usize>(text: &str) -> Result<[i32; N]> {
    let found = list(text, 10)?;
    found.first_chunk().copied().ok_or_else(|| Error::new(format!("it needs {N} numbers here")))
}

/// What comes before the quotes, and the text between them.
fn named(text: &str) -> (&str, String) {
    let (before, name) = text.split_once('"').unwrap_or((text, ""));
    (before, name.strip_suffix('"').unwrap_or(name).replace("\"\"", "\"").trim().into())
}

fn key(word: &str) -> Result<Key> {
    const SEMITONES: &str = "C D EF G A B";
    Ok(match *word.as_bytes() {
        [b'.', ..] => Key::None,
        [b'-', ..] => Key::Halt,
        [b'=', ..] => Key::Release,
        // An echo of an earlier note, which only 0CC has.
        [b'^', ..] => Key::None,
        [digit, b'-', b'#'] => Key::Note(number(&char::from(digit).to_string(), 16)?),
        [letter @ b'A'..=b'G', sign, octave @ b'0'..=b'9'] => {
            let shift = i32::from(sign == b'#' || sign == b'+') - i32::from(sign == b'b' || sign == b'f');
            Key::Note(
                12 * i32::from(octave - b'0')
                    + SEMITONES.find(char::from(letter)).unwrap_or(0) as i32
                    + shift,
            )
        }
        _ => bail!("`{}` is not a note", excerpt(word)),
    })
}

fn cell(text: &str) -> Result<Cell> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let [note, instrument, volume, effects @ ..] = &words[..] else {
        bail!("a channel needs a note, an instrument and a volume")
    };
    let given = |word: &str| (!word.starts_with(['.', '&'])).then(|| number(word, 16)).transpose();
    let effect = |word: &&str| {
        let mut letters = word.chars();
        Ok((letters.next().unwrap_or('.'), number(letters.as_str(), 16)? & 0xFF))
    };
    Ok(Cell {
        key: key(note)?,
        instrument: given(instrument)?,
        volume: given(volume)?.map(|volume| volume & 15),
        effects: effects
            .iter()
            .filter(|word| !word.starts_with('.'))
            .take(4)
            .map(effect)
            .collect::<Result<_>>()?,
    })
}

impl Module {
    fn song(&mut self) -> Result<&mut Song> {
        self.songs.last_mut().ok_or_else(|| Error::new("this comes before any TRACK"))
    }

    fn take(&mut self, line: &str) -> Result<()> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (head, tail) = rest.split_once(':').unwrap_or((rest, ""));
        let is_vrc6 = word.ends_with("VRC6");
        match word {
            "TITLE" => self.title = named(rest).1,
            "AUTHOR" => self.author = named(rest).1,
            "MACHINE" => self.is_pal = numbers(rest)? == [1],
            "FRAMERATE" => [self.rate] = numbers(rest)?,
            "EXPANSION" => [self.expansion] = numbers(rest)?,
            "MACRO" | "MACROVRC6" => {
                let [kind, index, loop_at, release_at, mode] = numbers(head)?;
                let mut values = list(tail, 10)?;
                values.truncate(LONGEST_MACRO);
                let within = |at: i32| usize::try_from(at).ok().filter(|at| *at < values.len());
                let sequence =
                    Macro { loop_at: within(loop_at), release_at: within(release_at), values, mode };
                self.macros.insert((is_vrc6, kind, index), sequence);
            }
            "INST2A03" | "INSTVRC6" => {
                let (head, name) = named(rest);
                let [index, chosen @ ..] = numbers::<6>(head)?;
                let find = |kind: usize| {
                    self.macros.get(&(is_vrc6, kind as i32, chosen[kind])).cloned().unwrap_or_default()
                };
                self.instruments.insert(index, Instrument { name, macros: std::array::from_fn(find) });
            }
            "DPCMDEF" => [self.last_sample] = numbers(named(rest).0)?,
            "DPCM" => {
                let bytes = self.samples.entry(self.last_sample).or_default();
                bytes.extend(list(tail, 16)?.into_iter().map(|byte| byte as u8));
                bytes.truncate(LARGEST_SAMPLE);
            }
            "KEYDPCM" => {
                let [instrument, octave, note, sample, rate, loops] = numbers(rest)?;
                let level = list(rest, 10)?
                    .get(7)
                    .and_then(|level| u8::try_from(*level).ok())
                    .map(|level| level & 127);
                let key = SampleKey { sample, rate: rate as u8 & 15, loops: loops != 0, level };
                self.sample_keys.insert((instrument, 12 * octave + note), key);
            }
            "GROOVE" => {
                self.grooves.insert(numbers::<1>(head)?[0], list(tail, 10)?);
            }
            "USEGROOVE" => self.groovy_songs = list(tail, 10)?,
            "TRACK" => {
                let (head, name) = named(rest);
                let [rows, speed, tempo] = numbers(head)?;
                if !(1..=MOST_ROWS).contains(&rows) || self.songs.len() == MOST_SONGS {
                    bail!("a file has at most {MOST_SONGS} songs, and a pattern 1 to {MOST_ROWS} rows");
                }
                let uses_groove = self.groovy_songs.contains(&(self.songs.len() as i32 + 1));
                self.songs.push(Song {
                    name,
                    rows: rows as usize,
                    speed,
                    tempo,
                    uses_groove,
                    ..Song::default()
                });
            }
            "ORDER" if self.song()?.frames.len() == MOST_FRAMES => {
                bail!("a song has at most {MOST_FRAMES} frames")
            }
            "ORDER" => self.song()?.frames.push(list(tail, 16)?),
            "PATTERN" => self.last_pattern = number(rest.trim(), 16)?,
            "ROW" => {
                let place = (self.last_pattern, number(head.trim(), 16)? as usize);
                self.song()?.cells.insert(place, tail.split(':').map(cell).collect::<Result<_>>()?);
            }
            _ => {}
        }
        Ok(())
    }
}

pub fn parse(text: &str) -> Result<Module> {
    let mut module = Module::default();
    let last = text.trim_end().lines().count();
    for (number, line) in (1..).zip(text.lines()) {
        match module.take(line.trim()) {
            Err(_) if number == last && !module.songs.is_empty() => {}
            outcome => outcome.map_err(|error| error.on_line(number))?,
        }
    }
    let last_line = text.trim_end().lines().last().unwrap_or_default().trim();
    if !last_line.starts_with('#') {
        module.warnings.push(format!("it stops at line {last} with no closing line, so it may be cut short"));
    }
    if module.songs.is_empty() {
        bail!("it has no TRACK, so it holds no song; it may be cut short");
    }
    Ok(module)
}
