//! Exports. Each streams, and replaces its file only once it is whole.

mod audio;
mod console;
pub mod destination;
mod ffmpeg;
mod film;
mod flash_check;
mod formats;
mod midi_file;
pub mod options;
mod page;
mod pictures;
mod plan;
mod progress;
mod sound_files;
mod stream;
mod vgm;
pub mod wav;

pub use flash_check::flash_warning;
pub use formats::{FORMATS, Format};
pub use options::Options;
use options::Sections;
pub use progress::Progress;

use crate::engine::Performance;
use crate::error::{Error, Result, bail};
use crate::files::Inputs;
use crate::song::Song;
use destination::{Beside, Destination, OnDisk, StandardOutput};
use plan::Plan;
use std::cell::RefCell;
use std::path::Path;

pub const STANDARD_OUTPUT: &str = "-";

/// One export under way. Each format's file adds the method that writes it.
struct Export<'a> {
    plan: Plan,
    options: &'a Options,
    progress: &'a Progress,
    destination: &'a dyn Destination,
    warnings: &'a RefCell<Vec<String>>,
    /// For a format that holds several songs.
    later_tracks: Vec<Export<'a>>,
}

impl Export<'_> {
    fn song(&self) -> &Song {
        &self.plan.performance.song
    }

    fn tracks(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.later_tracks)
    }

    fn wav_format(&self) -> wav::WavFormat {
        self.options.wav_format(self.plan.mix.is_stereo())
    }

    /// For a format that is made whole in memory.
    fn write_whole(&self, bytes: &[u8]) -> Result<()> {
        let mut file = self.destination.create("")?;
        file.write_all(bytes).map_err(destination::unwritable)?;
        file.commit()
    }

    fn warn_of_plan(&self, format: &Format, names_the_song: bool) {
        let left_out = Some(self.plan.mix.names())
            .filter(|names| format.content == formats::Content::Registers && !names.is_empty());
        let left_out = left_out
            .map(|names| format!("a console has no mixing desk, so this leaves out: {}", names.join(", ")));
        let name = if names_the_song { format!("{}: ", self.song().display_name()) } else { String::new() };
        self.warn_all(self.plan.warning.iter().chain(&left_out).map(|warning| format!("{name}{warning}")));
    }

    fn warn_all(&self, warnings: impl IntoIterator<Item = String>) {
        let mut given = self.warnings.borrow_mut();
        // Each pass through the song meets the same ones.
        for warning in warnings {
            if !given.contains(&warning) {
                given.push(warning);
            }
        }
    }
}

/// Writes `out`, and gives the warnings. Several performances are its tracks.
pub fn render(
    performances: &[Performance],
    out: &Path,
    options: &Options,
    inputs: &Inputs,
    progress: &Progress,
) -> Result<Vec<Error>> {
    let format = Format::choose(out, options)?;
    let on_disk = OnDisk { path: out, inputs };
    let is_pipe = out == Path::new(STANDARD_OUTPUT);
    let destination: &dyn Destination = if is_pipe { &StandardOutput } else { &on_disk };
    let name = destination.name().display();
    let warnings =
        write(performances, format, options, destination, progress).map_err(|error| error.in_file(&name))?;
    Ok(warnings.into_iter().map(|warning| Error::new(warning).in_file(&name)).collect())
}

/// Likewise, to any destination.
pub fn write(
    performances: &[Performance],
    format: &Format,
    options: &Options,
    destination: &dyn Destination,
    progress: &Progress,
) -> Result<Vec<String>> {
    let pieces = pieces(performances, options)?;
    progress.expect_pieces(pieces.len());
    let is_numbered = options.section == Some(Sections::All) && !format.has_tracks;
    let numbered =
        |number| Beside(destination, if is_numbered { format!("-{number}") } else { String::new() });
    let destinations: Vec<Beside> = (1..=pieces.len()).map(numbered).collect();
    let warnings = RefCell::default();
    let mut exports = Vec::new();
    for (performance, destination) in pieces.iter().zip(&destinations) {
        let plan = Plan::new(performance, format, options, progress)?;
        let mut export =
            Export { plan, options, progress, destination, warnings: &warnings, later_tracks: Vec::new() };
        export.warn_of_plan(format, pieces.len() > 1);
        if options.trim {
            export.trim()?;
        }
        exports.push(export);
    }
    if format.has_tracks {
        exports[0].later_tracks = exports.split_off(1);
    }
    let written = exports.iter().try_for_each(format.write);
    if written.is_err() {
        // Ctrl+C reaches ffmpeg too, and its failure is then not the news.
        progress.check()?;
    }
    written.map(|()| warnings.take())
}

/// The performances themselves, or the sections of them that are asked for.
fn pieces(performances: &[Performance], options: &Options) -> Result<Vec<Performance>> {
    let Some(sections) = options.section else { return Ok(performances.to_vec()) };
    let mut pieces = Vec::new();
    for performance in performances {
        let Some(order) = performance.song.order.as_ref().filter(|_| !performance.is_take()) else {
            bail!("--section needs a song with an `order`")
        };
        let count = order.sections.len();
        let indices = match sections {
            Sections::All => 0..count,
            Sections::One(number) if number <= count => number - 1..number,
            Sections::One(number) => bail!("there is no section {number}: the order has {count}"),
        };
        pieces.extend(
            indices
                .filter_map(|index| performance.song.section_alone(index))
                .map(|song| Performance::of(song.into())),
        );
    }
    Ok(pieces)
}
