//! Making a song of a MIDI file or of FamiTracker text. A reader gives a `Piece`, and `write` spells that as tunes.

mod famitracker;
mod midi;
mod piece;
mod write;

use crate::chips::{Chip, Voice};
use crate::error::{Error, Result, bail};
use crate::files::{self, MEGABYTE};
use crate::song::Foreign;
use std::ops::RangeInclusive;

pub const LARGEST_FILE: u64 = 16 * MEGABYTE;
pub const USUAL_TOLERANCE_MS: u32 = 20;

#[derive(Clone)]
pub struct Options {
    /// None takes the VRC6 if the piece needs it.
    pub chip: Option<Chip>,
    /// Which of a MIDI file's tracks to take, from 1, each perhaps with its voice. Empty is all.
    pub tracks: Vec<(usize, Option<Voice>)>,
    /// From 1.
    pub bars: Option<RangeInclusive<usize>>,
    /// How far a note may be moved to fit a coarser bar.
    pub tolerance_ms: u32,
    /// Which of a FamiTracker file's songs, from 1.
    pub song: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { chip: None, tracks: Vec::new(), bars: None, tolerance_ms: USUAL_TOLERANCE_MS, song: 1 }
    }
}

pub struct Imported {
    pub text: String,
    /// The samples, by their paths from the song's folder.
    pub files: Vec<(String, Vec<u8>)>,
    pub report: Vec<String>,
    pub warnings: Vec<String>,
}

fn kind_of(bytes: &[u8]) -> Result<Foreign> {
    match Foreign::of(bytes) {
        Some(Foreign::Project) => Err(Error::new(Foreign::Project.advice())),
        Some(kind) => Ok(kind),
        None => bail!("this is neither a MIDI file nor FamiTracker text"),
    }
}

/// A MIDI file's tracks, or a FamiTracker file's songs.
pub fn list(bytes: &[u8]) -> Result<Vec<String>> {
    match kind_of(bytes)? {
        Foreign::Midi => midi::list(bytes),
        _ => famitracker::songs(&files::decode(bytes)),
    }
}

pub fn count_songs(bytes: &[u8]) -> Result<usize> {
    Ok(if kind_of(bytes)? == Foreign::Midi { 1 } else { list(bytes)?.len() })
}

/// `name` begins the names of its samples, and is its title if it has none.
pub fn import(bytes: &[u8], name: &str, options: &Options) -> Result<Imported> {
    let songs = count_songs(bytes)?;
    if !(1..=songs).contains(&options.song) {
        bail!("it has no song {}, only {songs}; --list names them", options.song);
    }
    let mut piece = match kind_of(bytes)? {
        Foreign::Midi => midi::read(bytes, options)?,
        _ if options.chip.is_some() || !options.tracks.is_empty() => {
            bail!("--chip and --tracks are for MIDI; a FamiTracker song has its own voices")
        }
        _ => famitracker::read(&files::decode(bytes), options.song - 1)?,
    };
    if songs > 1 {
        piece.report.push(format!(
            "this is song {} of {songs}; --song chooses another, and --all takes each",
            options.song
        ));
    }
    if piece.title.trim().is_empty() {
        piece.title = name.into();
    }
    write::write(piece, name, options)
}

#[cfg(test)]
mod tests;
