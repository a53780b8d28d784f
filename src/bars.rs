//! Bars of any length: where each begins, and how its ticks swing. Bars count from 1.

use crate::stored::stored;
use crate::time::Meter;
use std::fmt;
use std::sync::Arc;

pub const MOST_TICKS_A_BAR: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct TimeSignature {
    pub count: u8,
    /// 4 for quarter notes, 8 for eighths, and so on.
    pub unit: u8,
}

impl TimeSignature {
    /// None unless that is a whole number within the limit. A beat is a quarter note.
    pub fn ticks(self, meter: Meter) -> Option<u64> {
        let whole_notes = 4 * meter.ticks_per_beat * u64::from(self.count);
        let ticks = whole_notes.checked_div(self.unit.into())?;
        (ticks * u64::from(self.unit) == whole_notes && (1..=MOST_TICKS_A_BAR).contains(&ticks))
            .then_some(ticks)
    }
}

impl fmt::Display for TimeSignature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.count, self.unit)
    }
}

/// A tick's place among the bars.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct BarPlace {
    pub number: u64,
    /// How many of the bar's ticks come before it.
    pub tick: u64,
    /// How many the bar has.
    pub ticks: u64,
}

stored!(BarPlace {
    "number": number where Between(1.0, 1e12);
    "tick": tick where AtMost(MOST_TICKS_A_BAR as f64);
    "ticks": ticks where Between(1.0, MOST_TICKS_A_BAR as f64);
});

impl Default for BarPlace {
    fn default() -> Self {
        Self { number: 1, tick: 0, ticks: 1 }
    }
}

impl BarPlace {
    /// From 1. Beats start afresh with each bar, so its last may be short.
    pub fn beat(self, meter: Meter) -> u64 {
        self.tick / meter.ticks_per_beat + 1
    }

    pub fn is_on_beat(self, meter: Meter) -> bool {
        self.tick.is_multiple_of(meter.ticks_per_beat)
    }

    /// How much of the bar has passed, from 0 to 1.
    pub fn through(self) -> f64 {
        self.tick as f64 / self.ticks as f64
    }
}

/// Where a song's bars fall among its ticks, for ever.
#[derive(Clone, Debug, PartialEq)]
pub struct BarMap {
    /// The first tick of each bar that is listed, and of the one after them.
    starts: Arc<[u64]>,
    /// So many of the last listed bars come round again and again.
    repeating: usize,
    /// Some row states a metre, so swung pairs start afresh with each bar.
    pub has_metres: bool,
}

impl BarMap {
    pub fn even(meter: Meter) -> Self {
        Self { starts: [0, meter.ticks_per_bar()].into(), repeating: 1, has_metres: false }
    }

    /// `lengths` has at least `repeating` bars.
    pub fn of(lengths: impl Iterator<Item = u64>, repeating: usize) -> Self {
        let ends = lengths.scan(0, |end, ticks| {
            *end += ticks;
            Some(*end)
        });
        Self { starts: std::iter::once(0).chain(ends).collect(), repeating, has_metres: true }
    }

    /// The index of the first bar that repeats, and the ticks of one time round.
    fn round(&self) -> (usize, u64) {
        let listed = self.starts.len() - 1;
        let first = listed - self.repeating;
        (first, self.starts[listed] - self.starts[first])
    }

    pub fn start_of(&self, bar: impl Into<u64>) -> u64 {
        let index = bar.into().max(1) - 1;
        let (first, round) = self.round();
        let rounds = index.saturating_sub(first as u64) / self.repeating as u64;
        self.starts[(index - rounds * self.repeating as u64) as usize] + rounds * round
    }

    pub fn ticks_in(&self, bar: u64) -> u64 {
        self.start_of(bar.max(1) + 1) - self.start_of(bar)
    }

    pub fn place_of(&self, t: u64) -> BarPlace {
        let (first, round) = self.round();
        let rounds = t.saturating_sub(self.starts[first]) / round;
        let t = t - rounds * round;
        let index = self.starts.partition_point(|start| *start <= t) - 1;
        BarPlace {
            number: index as u64 + 1 + rounds * self.repeating as u64,
            tick: t - self.starts[index],
            ticks: self.starts[index + 1] - self.starts[index],
        }
    }

    pub fn bar_of(&self, t: u64) -> u64 {
        self.place_of(t).number
    }
}

impl Default for BarMap {
    fn default() -> Self {
        Self::even(Meter { ticks_per_beat: 4, beats_per_bar: 4 })
    }
}

/// How swing moves the ticks around one of them. It lengthens the first half of each pair, and shortens the second.
#[derive(Clone, Copy, Debug, Default)]
pub struct Groove {
    /// How much longer a first half is, as a share of its straight length.
    pub stretch: f64,
    /// The ticks in half a pair: 1, or those of an eighth note.
    pub half: u64,
    /// The tick's own place: in its bar, or in the song if the pairs run on across the bar lines.
    pub at: i64,
    /// The bar's length, if the pairs start afresh with each bar. What is left over at its end is straight.
    pub bar_ticks: Option<u64>,
}

impl Groove {
    /// For the tick that is `offset` after this one, how far it is into its pair. None if it is in no pair.
    pub fn in_pair(self, offset: i64) -> Option<u64> {
        let pair = 2 * self.half.max(1);
        let Some(ticks) = self.bar_ticks else {
            return Some((self.at + offset).rem_euclid(pair as i64) as u64);
        };
        let tick = (self.at + offset).rem_euclid(ticks as i64) as u64;
        (tick < ticks - ticks % pair).then_some(tick % pair)
    }

    /// How late that tick starts, in ticks.
    pub fn lateness(self, offset: i64) -> f64 {
        self.in_pair(offset).map_or(0.0, |tick| self.stretch * tick.min(2 * self.half.max(1) - tick) as f64)
    }
}
