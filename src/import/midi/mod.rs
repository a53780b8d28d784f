//! Reading a Standard MIDI File, and arranging it for the chip.

mod arrange;
mod events;
mod general_midi;
mod timing;
mod tracks;
mod voices;

use super::Options;
use super::piece::Piece;
use crate::error::{Result, bail};
use crate::grid::cell;

pub fn list(bytes: &[u8]) -> Result<Vec<String>> {
    let file = events::read(bytes)?;
    let describe = |track: &tracks::Track| {
        let keys = track.notes.iter().map(|note| i32::from(note.key) - cell::MIDI_C0);
        let [lowest, highest] =
            [keys.clone().min(), keys.max()].map(|key| cell::pitch_name(key.unwrap_or(0).max(0)));
        let range = if track.is_drums { "drums".into() } else { format!("{lowest} to {highest}") };
        format!("{}: channel {}, {} notes, {range}", track.name, track.channel + 1, track.notes.len())
    };
    Ok(tracks::gather(&file, &timing::TempoMap::of(&file)).iter().map(describe).collect())
}

pub fn read(bytes: &[u8], options: &Options) -> Result<Piece> {
    let file = events::read(bytes)?;
    let tempo = timing::TempoMap::of(&file);
    let mut tracks = tracks::gather(&file, &tempo);
    if let Some((number, _)) = options.tracks.iter().find(|(number, _)| !(1..=tracks.len()).contains(number))
    {
        bail!("it has no track {number}, only {}; --list names them", tracks.len());
    }
    for (number, voice) in &options.tracks {
        tracks[number - 1].voice = *voice;
    }
    tracks.retain(|track| {
        options.tracks.is_empty() || options.tracks.iter().any(|(number, _)| *number == track.number)
    });
    let notes = tracks.iter().flat_map(|track| &track.notes);
    let Some(last_start) = notes.clone().map(|note| note.start).reduce(f64::max) else {
        bail!(
            "it has no notes{}",
            file.warnings.first().map_or(String::new(), |warning| format!("; {warning}"))
        )
    };
    let last_end = notes.map(|note| note.end).fold(0.0, f64::max);
    // A note that hangs a little past a bar line is not worth a bar of silence.
    let (bar_lines, beats_per_bar) =
        timing::bar_lines(&file, &tempo, (last_end - 0.25).max(last_start + 0.03))?;
    let mut piece = arrange::arrange(&tracks, options.chip)?;
    piece.bar_lines = bar_lines;
    piece.beats_per_bar = beats_per_bar;
    piece.title = file.title;
    piece.warnings = file.warnings;
    Ok(piece)
}
