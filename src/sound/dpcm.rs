//! Turning ordinary sound into the chip's one-bit delta samples.

use crate::apu::{BIT_PERIODS, LONGEST_SAMPLE};
use crate::error::{Result, bail};
use crate::time::{CPU_HZ, Cycle};

pub const FASTEST_RATE: u8 = 15;
pub const MOST_BITS: usize = LONGEST_SAMPLE * 8;
/// How many of the 128 levels a full-scale wave reaches on each side of its centre.
const SWING: f32 = 40.0;

/// Bits a second, at one of the chip's rates.
pub fn hertz(rate: u8) -> f64 {
    CPU_HZ as f64 / f64::from(BIT_PERIODS[usize::from(rate & 15)])
}

pub fn longest_seconds(rate: u8) -> f64 {
    MOST_BITS as f64 / hertz(rate)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub name: String,
    /// 16 n + 1 bytes, as the chip counts.
    pub bytes: Vec<u8>,
    /// The rate at which it has its own pitch.
    pub rate: u8,
    /// The level that the driver sets first. A sample that starts at 0 is taken to end there too.
    pub level: Option<u8>,
    /// How many seconds long it was, if it had to be cut.
    pub cut_from: Option<f64>,
}

impl Sample {
    pub fn from_dmc(name: &str, bytes: &[u8], rate: u8) -> Result<Self> {
        if bytes.is_empty() {
            bail!("it is empty");
        }
        let cut_from = (bytes.len() > LONGEST_SAMPLE + 15).then(|| bytes.len() as f64 * 8.0 / hertz(rate));
        let mut bytes = bytes[..bytes.len().min(LONGEST_SAMPLE)].to_vec();
        // Alternating bits leave the level where it is.
        bytes.resize((bytes.len() - 1).next_multiple_of(16) + 1, 0x55);
        Ok(Self { name: name.into(), bytes, rate, level: None, cut_from })
    }

    /// `wave` runs from -1 to 1, with a value for each bit.
    pub fn from_wave(name: &str, wave: &[f32]) -> Self {
        let targets = lift(wave);
        let mut bytes = vec![0; targets.len().div_ceil(8).next_multiple_of(16).min(LONGEST_SAMPLE - 1) + 1];
        let mut level = 0.0;
        for (bit, target) in targets.iter().enumerate() {
            // At level 0 a falling bit changes nothing, so silence there is free of the idle whine.
            let rises = *target > f32::max(level, 1.0) && level < 126.0;
            bytes[bit / 8] |= u8::from(rises) << (bit % 8);
            level = if rises { level + 2.0 } else { f32::max(level - 2.0, 0.0) };
        }
        Self { name: name.into(), bytes, rate: FASTEST_RATE, level: Some(0), cut_from: None }
    }

    pub fn duration(&self, rate: u8) -> Cycle {
        self.bytes.len() as Cycle * 8 * Cycle::from(BIT_PERIODS[usize::from(rate & 15)])
    }

    /// How far the level swings, 0 to 15, over the 16 ms that start `age` into the sample.
    pub fn loudness(&self, rate: u8, age: Cycle) -> u8 {
        let first = (age * self.bytes.len() as Cycle / self.duration(rate)) as usize;
        let mut level = 0;
        let mut highest = 0;
        for byte in self.bytes.iter().skip(first).take(64) {
            let walk = &WALKS[usize::from(*byte)];
            highest = highest.max(level + walk.rise).max(walk.highest_from_rest);
            level = (level + walk.sum).max(walk.end_from_rest);
        }
        if highest == 0 { 0 } else { (highest / 2).clamp(1, 15) as u8 }
    }
}

/// What a byte's eight steps do to a level that cannot go below 0.
#[derive(Clone, Copy)]
struct Walk {
    sum: i32,
    /// The most that it is above its start, if it never touches 0.
    rise: i32,
    end_from_rest: i32,
    highest_from_rest: i32,
}

static WALKS: std::sync::LazyLock<[Walk; 256]> = std::sync::LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let mut walk = Walk { sum: 0, rise: 0, end_from_rest: 0, highest_from_rest: 0 };
        for step in (0..8).map(|bit| 2 * (byte as i32 >> bit & 1) - 1) {
            walk.sum += step;
            walk.rise = walk.rise.max(walk.sum);
            walk.end_from_rest = (walk.end_from_rest + step).max(0);
            walk.highest_from_rest = walk.highest_from_rest.max(walk.end_from_rest);
        }
        walk
    })
});

/// The levels to aim for. The chip has no negative ones, and a level left high would make the triangle and the
/// noise quieter, so the wave rides on a floor that follows its troughs and comes back to 0.
fn lift(wave: &[f32]) -> Vec<f32> {
    const FLOOR_RISE: f32 = 0.1;
    const FLOOR_FALL: f32 = 0.012;
    const FADE_BITS: usize = 320;
    let mut levels: Vec<f32> = wave.iter().map(|value| value.clamp(-1.0, 1.0) * SWING).collect();
    let mut floors = Vec::with_capacity(levels.len());
    let mut floor = 0f32;
    while floors.len() < MOST_BITS && (floors.len() < levels.len() || floor > 0.0) {
        floor = (floor - FLOOR_FALL).max(levels.get(floors.len()).map_or(0.0, |level| -level)).max(0.0);
        floors.push(floor);
    }
    levels.resize(floors.len(), 0.0);
    for (bit, level) in levels.iter_mut().enumerate().rev() {
        floor = (floor - FLOOR_RISE).max(floors[bit]);
        *level = (*level + floor) * ((MOST_BITS - bit).saturating_sub(64) as f32 / FADE_BITS as f32).min(1.0);
    }
    levels.resize((levels.len() + 64).min(MOST_BITS), 0.0);
    levels
}
