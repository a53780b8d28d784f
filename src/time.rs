//! Musical time in chip cycles. Tick times keep 64 fractional bits, so no tempo drifts.

use crate::stored::{LARGEST, Stored, stored, stored_as_serde};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// The NTSC console's clock.
pub const CPU_HZ: u64 = 1_789_773;

pub const BPM: RangeInclusive<f64> = 20.0..=400.0;
pub const SWING: RangeInclusive<f64> = 50.0..=75.0;
/// No export or play is longer than a day.
pub const LONGEST_SECONDS: f64 = 86_400.0;
pub const MOST_BARS: u32 = 9999;

/// A count of chip cycles.
pub type Cycle = u64;

pub fn seconds(cycles: Cycle) -> f64 {
    cycles as f64 / CPU_HZ as f64
}

/// "1:05.250"
pub fn clock_face(seconds: f64) -> String {
    let millis = (seconds * 1000.0).round() as u64;
    format!("{}:{:02}.{:03}", millis / 60_000, millis / 1000 % 60, millis % 1000)
}

/// A time or a duration, in 2⁻⁶⁴ of a cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Exact(u128);

/// The cycle, and the fraction of one.
impl Stored for Exact {
    fn store(&self) -> serde_json::Value {
        (self.cycle(), self.0 as u64).store()
    }

    fn load(value: &serde_json::Value) -> crate::error::Result<Self> {
        let (cycle, fraction) = <(Cycle, u64)>::load(value)?;
        Ok(Self(u128::from(cycle.min(LARGEST as Cycle)) << 64 | u128::from(fraction)))
    }
}

impl Exact {
    pub fn from_cycle(cycle: Cycle) -> Self {
        Self(u128::from(cycle) << 64)
    }

    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * CPU_HZ as f64 * 2f64.powi(64)) as u128)
    }

    pub fn cycle(self) -> Cycle {
        (self.0 >> 64) as Cycle
    }

    /// In cycles, with the fraction.
    pub fn cycles(self) -> f64 {
        self.0 as f64 / 2f64.powi(64)
    }

    pub fn seconds(self) -> f64 {
        self.0 as f64 / 2f64.powi(64) / CPU_HZ as f64
    }

    /// The nearest whole number of samples, or of frames.
    pub fn samples(self, rate: u32) -> u64 {
        let second = u128::from(CPU_HZ) << 32;
        (((self.0 >> 32) * u128::from(rate) + second / 2) / second) as u64
    }
}

impl std::ops::Add for Exact {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl std::ops::Sub for Exact {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meter {
    pub ticks_per_beat: u64,
    pub beats_per_bar: u64,
}

impl Meter {
    /// Of a bar that no `metre` word has given another length.
    pub fn ticks_per_bar(self) -> u64 {
        self.ticks_per_beat * self.beats_per_bar
    }

    pub fn ticks_in_an_eighth(self) -> Option<u64> {
        self.ticks_per_beat.is_multiple_of(2).then_some(self.ticks_per_beat / 2)
    }
}

/// A decimal in millionths, so that tempo arithmetic is the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decimal(u32);

impl Decimal {
    const ONE: u128 = 1_000_000;

    pub fn clamped(value: f64, range: RangeInclusive<f64>) -> Self {
        Self((value.clamp(*range.start(), *range.end()) * Self::ONE as f64).round() as u32)
    }

    pub fn value(self) -> f64 {
        f64::from(self.0) / Self::ONE as f64
    }
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tempo {
    pub bpm: Decimal,
    pub swing: Decimal,
}

stored!(Tempo {
    "bpm": bpm where Between(20e6, 400e6);
    "swing": swing where Between(50e6, 75e6);
});

impl Tempo {
    /// The lengths of a tick in the first half of a swung pair, and in the second. They round up, so a tick due on a whole cycle is on it.
    pub fn tick_lengths(self, meter: Meter) -> [Exact; 2] {
        let ticks_a_minute = u128::from(self.bpm.0.max(1)) * u128::from(meter.ticks_per_beat);
        let pair = (((2 * 60 * u128::from(CPU_HZ)) << 64) * Decimal::ONE).div_ceil(ticks_a_minute);
        let share = |part: u128| Exact((pair * part).div_ceil(100 * Decimal::ONE));
        let first = u128::from(self.swing.0);
        [share(first), share((100 * Decimal::ONE).saturating_sub(first))]
    }

    /// The length of a tick without swing, in cycles.
    pub fn straight_tick(self, meter: Meter) -> f64 {
        CPU_HZ as f64 * 60.0 / (self.bpm.value() * meter.ticks_per_beat as f64)
    }
}

stored_as_serde!(Decimal);
