//! Counting dropouts, and telling their three causes apart: a slow device, a slow turn of ours, and a heavy song.

use super::buffer::{self, Buffer};
use crate::desktop::clock::{MILLISECOND, SECOND};
use crate::desktop::gear_config::BUFFERS;

/// After an underrun the ring holds this much more, and twice as much after each further one.
const FIRST_MARGIN: i64 = 2 * MILLISECOND;
const LARGEST_MARGIN: i64 = 150 * MILLISECOND;
/// No buffer would have covered more than this: the machine slept, or the server hung.
const LONGEST_STALL: i64 = 200 * MILLISECOND;
const MANY: u64 = 5;
/// The share of its own length that a song may take to make.
const HEAVIEST_LOAD: f64 = 0.9;

#[derive(Default)]
pub struct Dropouts {
    pub count: u64,
    pub margin: i64,
    /// Time spent making sound, and the length of that sound, in the second that is under way.
    spent: i64,
    made: i64,
    load: f64,
    has_advised: bool,
    has_said_heavy: bool,
}

impl Dropouts {
    pub fn count_work(&mut self, spent: i64, made: i64) {
        self.spent += spent;
        self.made += made;
        if self.made.max(self.spent) >= SECOND {
            self.load = self.spent as f64 / self.made.max(1) as f64;
            (self.spent, self.made) = (0, 0);
        }
    }

    fn is_heavy(&self) -> bool {
        self.load > HEAVIEST_LOAD
    }

    /// The ring was empty. More in the ring cures that, and the device need not be touched.
    pub fn count_underruns(&mut self, count: u64) {
        self.count += count;
        if count > 0 {
            self.margin = (2 * self.margin).clamp(FIRST_MARGIN, LARGEST_MARGIN);
        }
    }

    /// The device called late. Gives the buffer that would cure that, if one would.
    pub fn cure_for_lateness(&self, frames: u32, lateness: i64, rate: u32) -> Option<u32> {
        let is_curable = lateness < LONGEST_STALL && !self.is_heavy();
        is_curable.then(|| buffer::grown(frames, lateness, rate))?
    }

    /// Each kind of advice is given once.
    pub fn advice(&mut self, buffer: Buffer) -> Option<String> {
        if self.is_heavy() && !self.has_said_heavy {
            self.has_said_heavy = true;
            return Some(format!(
                "the song is too heavy for this machine: a second of it takes {:.1} s to make, and no buffer cures \
                 that; use fewer operators or a slower tempo",
                self.load
            ));
        }
        let Buffer::Fixed(frames) = buffer else { return None };
        let is_known_to_be_light = self.load > 0.0 && !self.has_said_heavy;
        if self.count < MANY || self.has_advised || !is_known_to_be_light {
            return None;
        }
        self.has_advised = true;
        let larger = (4 * i64::from(frames)).min(*BUFFERS.end());
        Some(format!(
            "the sound is dropping out; try --buffer {larger}, or leave it out to have the size found"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heavy_song_is_told_apart_from_a_slow_device() {
        let after = |spent| {
            let mut dropouts = Dropouts::default();
            dropouts.count_work(spent, SECOND);
            dropouts.count_underruns(9);
            let advice =
                std::iter::from_fn(|| dropouts.advice(Buffer::Fixed(64))).collect::<Vec<_>>().concat();
            (advice, dropouts.cure_for_lateness(128, 0, 48_000))
        };
        let (advice, cure) = after(SECOND / 10);
        assert!(advice.contains("try --buffer 256") && cure == Some(256), "{advice}");
        let (advice, cure) = after(SECOND * 3 / 2);
        assert!(advice.contains("takes 1.5 s") && !advice.contains("--buffer") && cure.is_none(), "{advice}");
    }
}
