//! The size of a device's buffer: how it grows after a gap, and how it is remembered.

use crate::desktop::clock::SECOND;
use crate::desktop::disk;
use crate::error::{Error, Result};
use crate::files::{self, MEGABYTE};
use std::collections::BTreeMap;
use std::path::PathBuf;

const SMALLEST: u32 = 128;
const LARGEST: u32 = 2048;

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
                remembered().get(device).map_or(frames, |old| frames.max(*old)).min(LARGEST)
            }
        }
    }

    /// Keeps a size that has grown, for the next time.
    pub fn remember_for(self, device: &str) -> Result<()> {
        let (Self::AtLeast(frames), Some(path)) = (self, path()) else { return Ok(()) };
        let mut sizes = remembered();
        if frames <= sizes.get(device).copied().unwrap_or(SMALLEST) {
            return Ok(());
        }
        sizes.insert(device.into(), frames);
        files::make_folder(files::folder_of(&path))?;
        files::write(&path, toml::to_string(&sizes).map_err(Error::new)?.as_bytes())
    }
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
fn remembered() -> BTreeMap<String, u32> {
    let text = path().and_then(|path| files::read_text(&path, MEGABYTE).ok());
    text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::desktop::clock::MILLISECOND;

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
