//! Exports. Each streams, and replaces its file only once it is whole.

mod assembler;
mod audio;
pub mod destination;
mod ffmpeg;
mod film;
mod flash_check;
mod formats;
mod midi_file;
mod nsf;
mod nsf_player;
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
pub use progress::Progress;

use crate::engine::Performance;
use crate::error::{Error, Result};
use crate::files::Inputs;
use crate::song::Song;
use destination::{Destination, OnDisk, StandardOutput};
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
    warnings: RefCell<Vec<String>>,
}

impl Export<'_> {
    fn song(&self) -> &Song {
        &self.plan.performance.song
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

/// Writes `out`, and gives the warnings.
pub fn render(
    performance: &Performance,
    out: &Path,
    options: &Options,
    inputs: &Inputs,
    progress: &Progress,
) -> Result<Vec<Error>> {
    let format = Format::choose(out, options)?;
    let on_disk = OnDisk { path: out, inputs };
    let is_pipe = out == Path::new(STANDARD_OUTPUT);
    let destination: &dyn Destination = if is_pipe { &StandardOutput } else { &on_disk };
    let name = if is_pipe { "standard output".into() } else { out.display().to_string() };
    let warnings =
        write(performance, format, options, destination, progress).map_err(|error| error.in_file(&name))?;
    Ok(warnings.into_iter().map(|warning| Error::new(warning).in_file(&name)).collect())
}

/// Likewise, to any destination.
pub fn write(
    performance: &Performance,
    format: &Format,
    options: &Options,
    destination: &dyn Destination,
    progress: &Progress,
) -> Result<Vec<String>> {
    let plan = Plan::new(performance, format, options, progress)?;
    let export = Export { plan, options, progress, destination, warnings: RefCell::default() };
    export.warn_all(export.plan.warning.clone());
    let left_out = export.plan.mix.names();
    if format.content == formats::Content::Registers && !left_out.is_empty() {
        export
            .warn_all([format!("a console has no mixing desk, so this leaves out: {}", left_out.join(", "))]);
    }
    let written = (format.write)(&export);
    if written.is_err() {
        // Ctrl+C reaches ffmpeg too, and its failure is then not the news.
        progress.check()?;
    }
    written.map(|()| export.warnings.take())
}
