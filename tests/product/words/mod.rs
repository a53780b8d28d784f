//! Words, each rule on rendered notes. The expected values are worked out by hand from docs/words.md.
//!
//! A space in a word's row is written as a dot here, since spaces part the rows.

mod harmony;
mod knobs;
mod metre;
mod mistakes;
mod tempo;
mod variations;

use crate::support::Score;

#[track_caller]
fn keys(grid: &str, ticks: usize) -> Vec<u32> {
    Score::of("", grid, ticks).keys()
}

/// Each note's key and start.
#[track_caller]
fn onsets(settings: &str, grid: &str, ticks: usize) -> Vec<(u32, f64)> {
    Score::of(settings, grid, ticks).roll().into_iter().map(|(key, start, _)| (key, start)).collect()
}

#[track_caller]
fn starts(settings: &str, grid: &str, ticks: usize) -> Vec<f64> {
    onsets(settings, grid, ticks).into_iter().map(|(_, start)| start).collect()
}

fn keys_of(score: &Score, track: &str) -> Vec<u32> {
    score.notes().iter().filter(|note| note.track == track).map(|note| note.key).collect()
}
