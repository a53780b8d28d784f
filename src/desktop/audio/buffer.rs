//! The size of a device's buffer: how it grows after a gap, how it is remembered, and how it shrinks again.

use crate::desktop::clock::SECOND;
use crate::desktop::disk;
use crate::error::{Error, Result};
use crate::files::{self, MEGABYTE};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

const SMALLEST: u32 = 128;
const LARGEST: u32 = 2048;
/// A run counts once it has played for so long with no gap.
pub const CLEAN_RUN_SECONDS: u32 = 30;
/// After so many of those in a row the size is halved, so that one stall does not cost latency for good.
const CLEAN_RUNS_TO_SHRINK: u32 = 2;

/// What is kept of a device from run to run.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
struct Remembered {
    frames: u32,
    clean_runs: u32,
}

impl Remembered {
    fn after_a_clean_run(self) -> Self {
        if self.clean_runs + 1 < CLEAN_RUNS_TO_SHRINK {
            return Self { clean_runs: self.clean_runs + 1, ..self };
        }
        Self { frames: (self.frames / 2).next_multiple_of(SMALLEST), clean_runs: 0 }
    }
}

/// In frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Buffer {
    /// The user chose it.
    Fixed(u32),
    /// This, or more if the device has needed more before.
    AtLeast(u32),
}

impl Buffer {
    pub fn new(chosen: Option<u32>) -> Self {
        chosen.map_or(Self::AtLeast(SMALLEST), Self::Fixed)
    }

    /// What another device starts from.
    pub fn afresh(self) -> Self {
        if let Self::AtLeast(_) = self { Self::new(None) } else { self }
    }

    /// It reads the disk.
    pub fn frames_for(self, device: &str) -> u32 {
        match self {
            Self::Fixed(frames) => frames,
            Self::AtLeast(frames) => {
                remembered().get(device).map_or(frames, |old| frames.max(old.frames)).min(LARGEST)
            }
        }
    }

    /// Whether it is the size that a run starts from, and not one that it has grown to or that the user chose.
    pub fn is_first_of_a_run(self) -> bool {
        self == Self::new(None)
    }
}

/// Keeps the size that a device has needed, for the next time.
pub fn remember_gap(device: &str, frames: u32) -> Result<()> {
    remember(device, |old| {
        Some(Remembered { frames: old.map_or(frames, |old| old.frames.max(frames)), clean_runs: 0 })
    })
}

pub fn remember_clean_run(device: &str) -> Result<()> {
    remember(device, |old| old.map(Remembered::after_a_clean_run))
}

fn remember(device: &str, change: impl FnOnce(Option<Remembered>) -> Option<Remembered>) -> Result<()> {
    let Some(path) = path() else { return Ok(()) };
    let mut sizes = remembered();
    let old = sizes.remove(device);
    let new = change(old).filter(|new| new.frames > SMALLEST);
    if new == old {
        return Ok(());
    }
    sizes.extend(new.map(|new| (device.into(), new)));
    files::make_folder(files::folder_of(&path))?;
    files::write(&path, toml::to_string(&sizes).map_err(Error::new)?.as_bytes())
}

/// The size that would have ridden out a call so many nanoseconds late, with as much again to spare.
/// One freak stall should not cost all the latency there is, so it is at most four times the old.
pub fn grown(frames: u32, lateness: i64, rate: u32) -> Option<u32> {
    // A device keeps about two buffers in hand.
    let stall = 2 * frames + (lateness * i64::from(rate) / SECOND) as u32;
    (frames < LARGEST).then(|| stall.next_multiple_of(SMALLEST).min(4 * frames).min(LARGEST))
}

fn path() -> Option<PathBuf> {
    Some(disk::state_folder()?.join("buffers.toml"))
}

/// The sizes are found again if the file is missing or damaged.
fn remembered() -> BTreeMap<String, Remembered> {
    let text = path().and_then(|path| files::read_text(&path, MEGABYTE).ok());
    text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::desktop::clock::MILLISECOND;

    #[test]
    fn every_second_clean_run_halves_it() {
        let runs = std::iter::successors(Some(Remembered { frames: 1536, clean_runs: 0 }), |old| {
            Some(old.after_a_clean_run())
        });
        let sizes: Vec<u32> = runs.take(10).map(|run| run.frames).collect();
        assert_eq!(sizes, [1536, 1536, 768, 768, 384, 384, 256, 256, 128, 128]);
    }

    #[test]
    fn it_grows_by_the_length_of_the_stall_up_to_a_limit() {
        assert_eq!(grown(128, 0, 48_000), Some(256));
        // 5.3 ms were in hand and 2.7 more passed, so twice 384 frames cover the stall twice.
        assert_eq!(grown(128, 2_670_000, 48_000), Some(384));
        assert_eq!(grown(128, 50 * MILLISECOND, 48_000), Some(512));
        assert_eq!(grown(1024, 90 * MILLISECOND, 48_000), Some(2048));
        assert_eq!(grown(2048, MILLISECOND, 48_000), None);
    }
}
