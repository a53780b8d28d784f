//! The progress bar of a long command. It draws only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use std::time::Duration;

/// Work that takes less shows no bar.
pub const REFRESH: Duration = Duration::from_millis(250);
const STEPS: u64 = 1000;

pub fn bar() -> ProgressBar {
    let bar = ProgressBar::new(STEPS);
    let style = ProgressStyle::with_template("{wide_bar} {percent}% · {eta} left");
    bar.set_style(style.unwrap_or_else(|_| bar.style()));
    bar
}

/// `done` is from 0 to 1.
pub fn show(bar: &ProgressBar, done: f64) {
    bar.set_position((done * STEPS as f64) as u64);
}
