//! The 160 × 120 screen: three layers of colour numbers over a background. docs/picture.md has the rules.
//!
//! Operators give the `screen` strokes, which change a layer, and looks, which last a tick. A frame is worked out from
//! those and the time alone, so it is painted only if someone looks, and on their thread.

mod art;
pub mod flashing;
pub mod font;
mod looks;
mod meters;
mod motion;
pub mod palette;
mod patterns;
mod polar;
mod screen;
mod shapes;
mod sprite;
mod stroke;
mod surface;
pub mod tilemap;

pub use art::Art;
pub use looks::Look;
pub use meters::{Tone, Tones, Wave};
pub use motion::{Clock, Glide, Motion, frame_start};
pub use patterns::PATTERNS;
pub use screen::Screen;
pub use sprite::{INK, SPRITE_SIDE, Sprite};
pub use stroke::{Change, Shape};

pub const WIDTH: usize = 160;
pub const HEIGHT: usize = 120;
/// Positions count in blocks of this many pixels.
pub const BLOCK_PIXELS: i32 = 5;
pub const COLUMNS: i32 = WIDTH as i32 / BLOCK_PIXELS;
pub const ROWS: i32 = HEIGHT as i32 / BLOCK_PIXELS;
pub const LAYERS: usize = 3;
/// A layer's pixel that shows what is behind it.
pub const CLEAR: u8 = 0xFF;

/// Colour numbers, in reading order.
pub type Pixels = [u8; WIDTH * HEIGHT];

/// The screen as it is seen.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub pixels: Pixels,
    /// 0xRRGGBB
    pub palette: [u32; palette::COLOURS],
}

impl Picture {
    pub const BLACK: Self = Self { pixels: [0; WIDTH * HEIGHT], palette: [0; palette::COLOURS] };

    pub fn colours(&self) -> impl Iterator<Item = u32> + '_ {
        self.pixels.iter().map(|pixel| self.palette[usize::from(*pixel) % palette::COLOURS])
    }
}
