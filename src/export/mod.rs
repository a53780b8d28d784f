//! Exports. Each streams, and replaces its file only once it is whole.

mod assembler;
mod audio;
mod ffmpeg;
mod film;
mod midi_file;
mod nsf;
mod nsf_player;
pub mod options;
mod pictures;
mod plan;
mod progress;
mod sound_files;
mod stream;
mod vgm;
pub mod wav;

pub use options::Options;
pub use progress::Progress;

use crate::engine::Performance;
use crate::error::{Error, Result};
use crate::files::{self, Inputs};
use crate::song::Song;
use clap::ValueEnum;
use plan::Plan;
use std::cell::RefCell;
use std::path::Path;

pub const STANDARD_OUTPUT: &str = "-";

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Format {
    Wav,
    Flac,
    Ogg,
    Mp3,
    Png,
    Gif,
    Mp4,
    Nsf,
    Vgm,
    #[value(alias = "midi")]
    Mid,
}

impl Format {
    pub fn ending(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The format that a file's name asks for, if the options suit it.
    pub fn choose(out: &Path, options: &Options) -> Result<Self> {
        let is_pipe = out == Path::new(STANDARD_OUTPUT);
        let refuse = |cause: String| Err(Error::new(cause).in_file(out.display()));
        let Ok(format) = (if is_pipe { Ok(Self::Wav) } else { Self::from_str(&files::ending(out), true) })
        else {
            let endings: Vec<String> = Self::value_variants().iter().map(|format| format.ending()).collect();
            return refuse(format!(
                "its ending chooses the format, and must be one of {}",
                endings.join(", ")
            ));
        };
        let is_sound = matches!(format, Self::Wav | Self::Flac | Self::Ogg | Self::Mp3);
        let is_picture = matches!(format, Self::Png | Self::Gif | Self::Mp4);
        let flags = [
            ("--stems", options.stems, is_sound && !is_pipe),
            ("--normalize", options.normalize, is_sound || format == Self::Mp4),
            ("--fade", options.fade.is_some(), is_sound || format == Self::Mp4),
            ("--seamless", options.seamless, is_sound || is_picture),
            ("--grid", options.grid, is_picture),
        ];
        match flags.into_iter().find(|(_, asked, applies)| *asked && !applies) {
            Some((flag, ..)) => refuse(format!(
                "{flag} does not apply to {}",
                if is_pipe { "a pipe".into() } else { format.ending() }
            )),
            None => Ok(format),
        }
    }
}

struct Export<'a> {
    plan: Plan,
    options: &'a Options,
    progress: &'a Progress,
    inputs: &'a Inputs,
    warnings: RefCell<Vec<String>>,
}

impl Export<'_> {
    fn song(&self) -> &Song {
        &self.plan.performance.song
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
    let layout = wav::WavFormat { rate: options.rate, channels: options.channels, format: options.format };
    let longest_wav = (layout.most_frames() / u64::from(options.rate)) as f64;
    let longest = (format == Format::Wav)
        .then_some((longest_wav, "at which this WAV would pass the format's limit of 4 GB"));
    let plan = Plan::new(performance, format, options, longest, progress)
        .map_err(|error| error.in_file(out.display()))?;
    let export = Export { plan, options, progress, inputs, warnings: RefCell::default() };
    export.warn_all(export.plan.warning.clone());
    let written = match format {
        Format::Wav | Format::Flac | Format::Ogg | Format::Mp3 => export.write_sound_files(format, out),
        Format::Png => export.write_png(out),
        Format::Gif => export.write_gif(out),
        Format::Mp4 => export.write_mp4(out),
        Format::Nsf => export.write_nsf(out),
        Format::Vgm => export.write_vgm(out),
        Format::Mid => export.write_midi(out),
    };
    // Ctrl+C reaches ffmpeg too, and its failure is then not the news.
    written.map_err(|error| progress.report(0.0).err().unwrap_or(error).in_file(out.display()))?;
    Ok(export.warnings.take().into_iter().map(|warning| Error::new(warning).in_file(out.display())).collect())
}
