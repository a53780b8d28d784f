//! Tables for round things. They are whole numbers, so every machine paints the same pixels.

use super::{HEIGHT, WIDTH};
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// An angle's steps in a full turn.
pub const TURN: i32 = 4096;

/// A pixel as seen from the middle of the screen.
#[derive(Clone, Copy)]
pub struct Polar {
    /// Clockwise from the right.
    pub angle: i16,
    /// In sixteenths of a pixel.
    pub distance: i16,
    /// How far down a tunnel it looks.
    pub depth: i16,
}

pub static POLAR: LazyLock<[Polar; WIDTH * HEIGHT]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let x = (index % WIDTH) as f64 + 0.5 - WIDTH as f64 / 2.0;
        let y = (index / WIDTH) as f64 + 0.5 - HEIGHT as f64 / 2.0;
        let distance = libm::sqrt(x * x + y * y);
        let angle = (libm::atan2(y, x) / TAU).rem_euclid(1.0) * f64::from(TURN);
        Polar { angle: angle as i16, distance: (16.0 * distance) as i16, depth: (20_000.0 / distance) as i16 }
    })
});

pub struct Sines([i16; TURN as usize]);

pub static SINES: LazyLock<Sines> = LazyLock::new(|| {
    Sines(std::array::from_fn(|angle| {
        (1024.0 * libm::sin(TAU * angle as f64 / f64::from(TURN))).round() as i16
    }))
});

impl Sines {
    /// From -1024 to 1024.
    #[inline]
    pub fn sin(&self, angle: i32) -> i32 {
        self.0[(angle & (TURN - 1)) as usize].into()
    }

    #[inline]
    pub fn cos(&self, angle: i32) -> i32 {
        self.sin(angle + TURN / 4)
    }
}

/// The part of so many turns that is left over, as an angle.
pub fn angle(turns: f64) -> i32 {
    (turns.rem_euclid(1.0) * f64::from(TURN)) as i32
}

/// A number from 0 to 255 that looks random, and depends only on these two.
#[inline]
pub fn scatter(first: i32, second: i32) -> i32 {
    let mixed = (first as u32).wrapping_mul(0x9E37_79B1) ^ (second as u32).wrapping_mul(0x85EB_CA77);
    ((mixed ^ mixed >> 15).wrapping_mul(0x2C1B_3C6D) >> 24) as i32
}
