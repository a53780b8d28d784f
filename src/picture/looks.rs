//! Effects that last one tick. They change how a layer is seen, and leave its pixels as they are.

use super::meters::{self, Tones};
use super::motion::Clock;
use super::palette::Palette;
use super::patterns::{self, PATTERNS};
use super::polar::{POLAR, SINES, TURN, angle, scatter};
use super::shapes::Brush;
use super::surface::{resample, shift};
use super::{HEIGHT, Pixels, WIDTH};
use crate::stored::stored_as_serde;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Look {
    Mirror(u8),
    Wave {
        pixels: u8,
        rows: u8,
    },
    Shake(u8),
    Mosaic(u8),
    /// In steps a beat.
    Cycle(u8),
    /// `origin` is the tick from which it counts.
    Travel {
        beats: u8,
        right: i8,
        down: i8,
        origin: i64,
    },
    Pattern {
        number: u8,
        colour: Option<u8>,
        speed: u8,
    },
    Scope {
        voice: u8,
        colour: u8,
        y: u8,
        height: u8,
    },
    Spectrum {
        colour: u8,
        height: u8,
    },
}

stored_as_serde!(Look);

/// All that a look may depend on.
pub struct Setting<'a> {
    pub clock: &'a Clock,
    pub time: f64,
    pub palette: &'a Palette,
    pub tones: &'a Tones,
}

impl Look {
    pub fn apply(&self, pixels: &mut Pixels, setting: &Setting) {
        let Setting { clock, time, palette, tones } = *setting;
        let beats = clock.beats(time);
        // It differs from each frame to the next.
        let frame = (time.rem_euclid(4096.0) * 4096.0) as i32;
        match *self {
            Self::Mirror(folds) => mirror(pixels, folds),
            Self::Wave { pixels: reach, rows } => {
                for (y, row) in pixels.chunks_mut(WIDTH).enumerate() {
                    let sine = SINES.sin(angle(y as f64 / f64::from(rows.max(1)) + beats / 2.0));
                    row.rotate_right(
                        ((i32::from(reach) * sine + 512) >> 10).rem_euclid(WIDTH as i32) as usize
                    );
                }
            }
            Self::Shake(reach) => {
                let left = (clock.end() - time) / (clock.end() - clock.start()).max(0.1);
                let way = scatter(frame, 0) * TURN / 256;
                let part = |sine: i32| (f64::from(reach) * left * f64::from(sine) / 1024.0).round() as i32;
                shift(pixels, part(SINES.cos(way)), part(SINES.sin(way)), true);
            }
            Self::Mosaic(side) => {
                let side = usize::from(side.max(1));
                let middle = |at: usize, limit: usize| (at - at % side + side / 2).min(limit - 1) as i32;
                let columns: [i32; WIDTH] = std::array::from_fn(|x| middle(x, WIDTH));
                let rows: [i32; HEIGHT] = std::array::from_fn(|y| middle(y, HEIGHT));
                resample(pixels, |x, y| (columns[x], rows[y]));
            }
            Self::Cycle(speed) => {
                let turned = palette.cycled((beats * f64::from(speed)) as u64);
                for pixel in pixels {
                    *pixel = turned.get(usize::from(*pixel)).copied().unwrap_or(*pixel);
                }
            }
            Self::Travel { beats: length, right, down, origin } => {
                let since = beats - origin as f64 / clock.ticks_per_beat.max(1) as f64;
                let across = 2.0 * (since / f64::from(length.max(1))).rem_euclid(1.0) - 1.0;
                let by =
                    |way: i8, side: usize| (f64::from(way.signum()) * across * side as f64).round() as i32;
                shift(pixels, by(right, WIDTH), by(down, HEIGHT), false);
            }
            Self::Pattern { number, colour, speed } => {
                let pattern = &PATTERNS[usize::from(number) % PATTERNS.len()];
                patterns::paint(pattern, pixels, beats * f64::from(speed) / 4.0, palette, colour);
            }
            Self::Scope { voice, colour, y, height } => {
                let tone = tones[usize::from(voice) % tones.len()];
                meters::scope(Brush { pixels, colour }, tone, y.into(), height.into(), frame);
            }
            Self::Spectrum { colour, height } => {
                meters::spectrum(Brush { pixels, colour }, tones, height.into(), frame)
            }
        }
    }
}

/// 1 shows the left half twice, 2 the top half, and 3 the top left quarter. More is a kaleidoscope.
fn mirror(pixels: &mut Pixels, folds: u8) {
    if folds <= 3 {
        let fold = |bit: u8, at: usize, side: usize| if folds & bit == 0 { at } else { at.min(side - 1 - at) } as i32;
        return resample(pixels, |x, y| (fold(1, x, WIDTH), fold(2, y, HEIGHT)));
    }
    let folds = i32::from(folds);
    let sines = &*SINES;
    let polar = &*POLAR;
    // Every wedge shows the one that rises from the middle toward the top left corner.
    let corner = TURN * 3 / 5;
    let ways: [(i16, i16); TURN as usize] = std::array::from_fn(|angle| {
        let in_wedge = (angle as i32 + TURN / 4) * folds % TURN;
        let source = corner + (in_wedge.min(TURN - in_wedge) - TURN / 4) / folds;
        (sines.cos(source) as i16, sines.sin(source) as i16)
    });
    resample(pixels, |x, y| {
        let point = polar[y * WIDTH + x];
        let (right, down) = ways[point.angle as usize % ways.len()];
        let along = |way: i16, side: usize| {
            (side as i32 / 2 + ((i32::from(way) * i32::from(point.distance)) >> 14)).abs()
        };
        (along(right, WIDTH), along(down, HEIGHT))
    });
}
