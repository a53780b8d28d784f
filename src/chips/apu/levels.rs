//! The console's non-linear mix of its channels. Source: NESdev wiki, "APU Mixer".

use crate::synth::simd::Floats;
use fearless_simd::Simd;

/// What one step of each of the three adds to their common load.
pub const TRIANGLE_LOAD: f32 = 100.0 / 8227.0;
pub const NOISE_LOAD: f32 = 100.0 / 12_241.0;
pub const SAMPLE_LOAD: f32 = 100.0 / 22_638.0;
/// The level that an endless load would give.
const TND_CEILING: f32 = 1.5979;

/// One pulse at full volume, by which the expansion chips' levels are given.
pub const LOUDEST_PULSE: f32 = PULSE_LEVELS[15];

const PULSE_LEVELS: [f32; 32] = {
    let mut levels = [0.0; 32];
    let mut sum = 0;
    while sum < 32 {
        levels[sum] = 95.88 * sum as f32 / (8128.0 + 100.0 * sum as f32);
        sum += 1;
    }
    levels
};

/// Of the two pulses' levels added up.
#[inline(always)]
pub fn pulse_level(sum: u8) -> f32 {
    PULSE_LEVELS[usize::from(sum) % PULSE_LEVELS.len()]
}

#[inline(always)]
pub fn tnd_level(triangle: u8, noise: u8, dmc: u8) -> f32 {
    let load =
        f32::from(triangle) * TRIANGLE_LOAD + (f32::from(noise) * NOISE_LOAD + f32::from(dmc) * SAMPLE_LOAD);
    TND_CEILING * load / (1.0 + load)
}

/// How far `tnd_level` rises when its load changes.
#[inline(always)]
pub fn rise<S: Simd>(load: Floats<S>, change: Floats<S>) -> Floats<S> {
    let before = load + 1.0;
    change * TND_CEILING / (before * (before + change))
}
