//! The oscilloscope and the spectrum. They are worked out from the notes, so a picture needs no sound to be made.

use super::polar::scatter;
use super::shapes::Brush;
use super::{BLOCK_PIXELS, COLUMNS, HEIGHT, WIDTH};
use crate::chips::Voice;
use std::f64::consts::PI;

#[derive(Clone, Copy, Default)]
pub enum Wave {
    /// With the share of each cycle for which it is high.
    Pulse(f64),
    Triangle,
    Saw,
    /// Drums of either kind.
    #[default]
    Noise,
}

/// What a voice is playing.
#[derive(Clone, Copy, Default)]
pub struct Tone {
    pub wave: Wave,
    /// For noise, where it is strongest.
    pub hertz: f64,
    /// From 0 to 1.
    pub level: f64,
}

pub type Tones = [Tone; Voice::COUNT];

/// The time across the screen.
const SCOPE_SECONDS: f64 = 0.016;
const LOWEST_HERTZ: f64 = 55.0;
const BANDS_AN_OCTAVE: f64 = 4.0;
const DECIBELS_SHOWN: f64 = 36.0;

impl Wave {
    /// From -1 to 1, so many cycles after it rose.
    fn at(self, cycles: f64, frame: i32) -> f64 {
        let phase = cycles.rem_euclid(1.0);
        match self {
            Self::Pulse(high) if phase < high => 1.0,
            Self::Pulse(_) => -1.0,
            Self::Triangle => 1.0 - (4.0 * (phase + 0.25).fract() - 2.0).abs(),
            Self::Saw => 2.0 * (phase + 0.5).fract() - 1.0,
            Self::Noise => f64::from(scatter((2.0 * cycles).floor() as i32, frame)) / 127.5 - 1.0,
        }
    }

    /// A harmonic's amplitude, by Fourier's series.
    fn harmonic(self, number: f64) -> f64 {
        match self {
            Self::Pulse(high) => libm::sin(PI * number * high).abs() / number,
            Self::Triangle => number % 2.0 / (number * number),
            Self::Saw | Self::Noise => 1.0 / number,
        }
    }
}

/// The wave rises in the middle of the screen, so a steady note stands still. `reach` is its height each way.
pub fn scope(mut brush: Brush, tone: Tone, y: i32, reach: i32, frame: i32) {
    let point = |x: i32| {
        let seconds = (f64::from(x) / WIDTH as f64 - 0.5) * SCOPE_SECONDS;
        (x, y - (tone.wave.at(seconds * tone.hertz, frame) * tone.level * f64::from(reach)).round() as i32)
    };
    (1..WIDTH as i32).for_each(|x| brush.line(point(x - 1), point(x)));
}

/// A bar for each column of blocks, standing on the bottom edge.
pub fn spectrum(mut brush: Brush, tones: &Tones, height: i32, frame: i32) {
    let mut power = [0.0; COLUMNS as usize];
    let band_of = |hertz: f64| BANDS_AN_OCTAVE * libm::log2(hertz / LOWEST_HERTZ);
    for tone in tones.iter().filter(|tone| tone.level > 0.0) {
        if let Wave::Noise = tone.wave {
            for (band, power) in (0..).zip(&mut power) {
                let away = (f64::from(band) - band_of(tone.hertz)) / BANDS_AN_OCTAVE;
                let flutter = f64::from(128 + scatter(band, frame) / 2) / 512.0;
                *power += (tone.level * flutter).powi(2) * libm::exp2(-away * away);
            }
            continue;
        }
        for number in (1..=32).map(f64::from) {
            if let Some(power) = power.get_mut(band_of(tone.hertz * number).round() as usize) {
                *power += (tone.level * tone.wave.harmonic(number)).powi(2);
            }
        }
    }
    for (column, power) in (0..).zip(power) {
        let share = (1.0 + 10.0 * libm::log10(power) / DECIBELS_SHOWN).clamp(0.0, 1.0);
        let bar = ((share * f64::from(height)) as i32).max(1);
        brush.fill(column * BLOCK_PIXELS, HEIGHT as i32 - bar, BLOCK_PIXELS - 1, bar);
    }
}
