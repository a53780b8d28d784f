//! One lasting change to a layer, which can be painted as it stands at any time.

use super::motion::{Glide, Pose};
use super::shapes::Brush;
use super::surface::Surface;
use super::{Art, HEIGHT, WIDTH};
use crate::stored::{stored, stored_as_serde};
use serde::{Deserialize, Serialize};

/// Each with what its pose means.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// x, y, width, height
    Box,
    /// x, y, x, y
    Line,
    /// x, y, radius
    Ring { thickness: u8 },
    /// x, y
    Sprite { slot: u8, flip: u8, size: u8 },
    /// x, y
    Text([char; WIDTH / 8]),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Draw {
        shape: Shape,
        colour: u8,
    },
    /// The pose is its camera.
    Map {
        slot: u8,
        plane: Option<u8>,
    },
    Scroll {
        right: i8,
        down: i8,
        wraps: bool,
    },
    Dissolve(u8),
    Darken(u8),
    /// In percent. Less than 0 is outward.
    Zoom(i8),
    /// In degrees, clockwise.
    Rotate(i8),
}

stored_as_serde!(Change);

#[derive(Clone, Copy)]
pub struct Stroke {
    pub change: Change,
    pub glide: Glide,
    /// How often its operator had been banged before.
    pub bangs: u8,
}

stored!(Stroke {
    "change": change;
    "glide": glide;
    "bangs": bangs;
});

impl Stroke {
    /// In about quarters of a microsecond.
    pub fn cost(&self) -> u32 {
        let [_, _, width, height] = self.glide.to.map(|side| side.clamp(0.0, WIDTH as f64) as u32);
        match self.change {
            Change::Draw { shape: Shape::Box, .. } => 1 + height.min(HEIGHT as u32) * width / 2000,
            Change::Draw { shape: Shape::Ring { .. }, .. } => 2 + width / 8,
            Change::Draw { .. } => 4,
            Change::Scroll { .. } | Change::Dissolve(_) => 16,
            Change::Darken(_) | Change::Zoom(_) | Change::Rotate(_) => 160,
            Change::Map { .. } => 240,
        }
    }

    pub fn paint(&self, mut surface: Surface, time: f64, art: &Art, palette: u8) {
        const NUDGES: [f64; 7] = [0.0, 0.43, -0.29, 0.14, -0.43, 0.29, -0.14];
        let nudge = NUDGES[usize::from(self.bangs) % NUDGES.len()];
        let progress = self.glide.span.progress(time);
        let part = |whole: i8| f64::from(whole) * progress;
        match self.change {
            Change::Draw { shape, colour } => {
                draw(Brush { pixels: surface.pixels, colour }, shape, self.glide.at(time), art)
            }
            Change::Map { slot, plane } => {
                let [x, y, ..] = self.glide.at(time).map(|pixels| (pixels + 0.5).floor() as i64);
                if let Some(map) = art.map(slot) {
                    map.draw(plane.map(usize::from), (x, y), surface.pixels);
                }
            }
            Change::Scroll { right, down, wraps } => {
                surface.scroll(part(right).round() as i32, part(down).round() as i32, wraps)
            }
            Change::Dissolve(amount) => surface.dissolve(amount, progress),
            Change::Darken(amount) => surface.darken(
                amount,
                self.bangs.wrapping_mul(amount),
                progress,
                &art.palette(palette).darker(),
            ),
            Change::Zoom(percent) => {
                let factor = 1.0 + f64::from(percent).abs() / 100.0;
                surface.spin(libm::pow(factor, part(percent.signum())), 0.0, nudge)
            }
            Change::Rotate(degrees) => surface.spin(1.0, part(degrees), nudge),
        }
    }
}

fn draw(mut brush: Brush, shape: Shape, pose: Pose, art: &Art) {
    let [x, y, third, fourth] = pose.map(|pixels| pixels.clamp(-512.0, 512.0).round() as i32);
    match shape {
        Shape::Box => brush.fill(x, y, third.max(0), fourth.max(0)),
        Shape::Line => brush.line((x, y), (third, fourth)),
        Shape::Ring { thickness: 0 } => brush.ring((x, y), third),
        Shape::Ring { thickness } => brush.band((x, y), third, third - i32::from(thickness)),
        Shape::Sprite { slot, flip, size } => {
            brush.sprite(x, y, &art.sprites[usize::from(slot) % art.sprites.len()], flip.into(), size.into())
        }
        Shape::Text(letters) => brush.text(x, y, letters.into_iter()),
    }
}
