//! From pitches to the chips' timer values.

use crate::apu::Voice;
use crate::time::CPU_HZ;
use std::sync::OnceLock;

const A4: f64 = 57.0;

pub fn frequency(semitones: f64) -> f64 {
    let exactly = |semitones: f64| 440.0 * libm::exp2((semitones - A4) / 12.0);
    // The driver asks 60 times a second for each voice, and most notes are not bent.
    static UNBENT: OnceLock<[f64; 128]> = OnceLock::new();
    let unbent = UNBENT.get_or_init(|| std::array::from_fn(|pitch| exactly(pitch as f64)));
    match unbent.get(semitones as usize) {
        Some(hertz) if semitones as usize as f64 == semitones => *hertz,
        _ => exactly(semitones),
    }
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

/// The lowest pitch that the real chip plays on a voice.
pub fn lowest_pitch(voice: Voice) -> i32 {
    (0..).find(|&pitch| timer(voice, pitch.into()) <= longest_timer(voice)).unwrap_or(0)
}
