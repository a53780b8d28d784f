//! The build script. It synthesises the built-in samples, so that the program need not each time it starts.

#[path = "../delta.rs"]
mod delta;

use libm::{exp, sin};
use std::f64::consts::TAU;
use std::path::Path;

/// The chip's fastest rate.
const BITS_A_SECOND: f64 = 1_789_773.0 / 54.0;

/// A drum's level `t` seconds in, given dark noise at that moment.
type Shape = fn(t: f64, noise: f64) -> f64;

/// Name, seconds, shape and the General MIDI key, in slot order.
const DRUMS: [(&str, f64, Shape, u8); 7] = [
    ("kick", 0.2, |t, _| skin(t, 190.0, 52.0, 0.025) * exp(-t / 0.09), 36),
    (
        "snare",
        0.18,
        |t, noise| 0.6 * skin(t, 300.0, 185.0, 0.015) * exp(-t / 0.04) + noise * exp(-t / 0.06),
        38,
    ),
    (
        "clap",
        0.17,
        |t, noise| 1.3 * noise * if t < 0.033 { exp(-(t % 0.011) / 0.004) } else { exp(-(t - 0.033) / 0.04) },
        39,
    ),
    ("low tom", 0.26, |t, _| 0.9 * skin(t, 170.0, 98.0, 0.06) * exp(-t / 0.1), 45),
    ("high tom", 0.22, |t, _| 0.8 * skin(t, 250.0, 155.0, 0.05) * exp(-t / 0.08), 50),
    ("rim", 0.05, |t, noise| (0.5 * sin(TAU * 470.0 * t) + 0.5 * noise) * exp(-t / 0.012), 37),
    ("cowbell", 0.2, |t, _| 0.2 * (sin(TAU * 545.0 * t) + sin(TAU * 810.0 * t)) * exp(-t / 0.08), 56),
];

/// A tone that falls from one pitch to another, as a struck skin does.
fn skin(t: f64, from_hz: f64, to_hz: f64, settling: f64) -> f64 {
    sin(TAU * (to_hz * t + (from_hz - to_hz) * settling * (1.0 - exp(-t / settling))))
}

fn wave(seconds: f64, shape: Shape) -> Vec<f32> {
    let mut state = 1u32;
    let mut noise = 0.0;
    let level = |index: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        // Delta modulation cannot follow bright noise, so this is filtered to what it can.
        noise += 0.2 * (3.0 * (f64::from(state >> 8) / f64::from(1 << 24) - 0.5) - noise);
        let t = index as f64 / BITS_A_SECOND;
        (shape(t, noise) * ((seconds - t) / 0.03).min(1.0)) as f32
    };
    (0..(seconds * BITS_A_SECOND) as usize).map(level).collect()
}

fn main() -> std::io::Result<()> {
    let rows = DRUMS.map(|(name, seconds, shape, key)| {
        let steps = delta::encode(&wave(seconds, shape), usize::MAX);
        format!("({name:?}, {key}, &{steps:?}),")
    });
    println!("cargo::rerun-if-changed=src/sound/drums/build.rs");
    // The songs are built into the program, and Cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=songs");
    let folder = std::env::var_os("OUT_DIR").expect("cargo sets it");
    std::fs::write(Path::new(&folder).join("drums.rs"), format!("&[{}]", rows.concat()))
}
