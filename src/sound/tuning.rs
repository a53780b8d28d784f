//! From pitches to the chips' timer values.

use crate::apu::Voice;
use crate::grid::cell::HIGHEST_PITCH;
use crate::time::CPU_HZ;
use std::sync::OnceLock;

const A4: f64 = 57.0;

pub fn frequency(semitones: f64) -> f64 {
    440.0 * libm::exp2((semitones - A4) / 12.0)
}

/// The largest timer value that the real chip holds.
pub fn longest_timer(voice: Voice) -> u32 {
    if voice.is_vrc6() { 0xFFF } else { 0x7FF }
}

/// The nearest timer value, which may be wider than the chip's.
pub fn timer(voice: Voice, semitones: f64) -> u32 {
    // Below these, a pulse is muted and the triangle is ultrasonic.
    let (steps, shortest) = match voice {
        Voice::TRIANGLE => (32.0, 2),
        Voice::SAW => (14.0, 8),
        _ => (16.0, 8),
    };
    let exact = CPU_HZ as f64 / (steps * frequency(semitones)) - 1.0;
    ((exact + 0.5) as u32).clamp(shortest, 0xFFFF)
}

/// The same for a pitch from C0 up that is not bent, as most are not. The driver asks 50 times a second for each voice.
pub fn unbent_timer(voice: Voice, pitch: i32) -> u32 {
    static TIMERS: [OnceLock<[u32; HIGHEST_PITCH as usize + 1]>; Voice::COUNT] =
        [const { OnceLock::new() }; _];
    TIMERS[voice.index()].get_or_init(|| std::array::from_fn(|pitch| timer(voice, pitch as f64)))
        [pitch as usize]
}

/// The lowest pitch that the real chip plays on a voice.
pub fn lowest_pitch(voice: Voice) -> i32 {
    (0..).find(|&pitch| timer(voice, pitch.into()) <= longest_timer(voice)).unwrap_or(0)
}
