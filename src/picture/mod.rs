//! The 160 × 120 screen: three layers of colour numbers over a background.

pub mod font;
pub mod palette;
mod shapes;
mod sprite;
pub mod tilemap;

pub use shapes::Brush;
pub use sprite::{INK, SPRITE_SIDE, Sprite};

use crate::stored::stored;
use palette::{COLOURS, PALETTES};

pub const WIDTH: usize = 160;
pub const HEIGHT: usize = 120;
/// Positions count in blocks of this many pixels.
pub const BLOCK_PIXELS: i32 = 5;
pub const COLUMNS: i32 = WIDTH as i32 / BLOCK_PIXELS;
pub const ROWS: i32 = HEIGHT as i32 / BLOCK_PIXELS;
pub const LAYERS: usize = 3;
/// A layer's pixel that shows what is behind it.
pub const CLEAR: u8 = 0xFF;

type Layer = Box<[u8; WIDTH * HEIGHT]>;

#[derive(Clone)]
pub struct Screen {
    layers: [Layer; LAYERS],
    pub palette: u8,
    pub background: u8,
    /// How far each layer's dissolving has gone, in sixteenths.
    dissolved: [u8; LAYERS],
    /// How far right and down each layer has scrolled, within one tile of the dissolve's pattern.
    scrolled: [(usize, usize); LAYERS],
}

stored!(Screen {
    "layers": layers;
    "palette": palette;
    "background": background;
    "dissolved": dissolved;
    "scrolled": scrolled where AtMost(3.0);
});

/// The screen as it is seen. Each pixel is 16 × its palette + its colour number, an index into [`colour_table`].
#[derive(Clone, PartialEq)]
pub struct Picture(pub Vec<u8>);

/// Every colour of every palette, as 0xRRGGBB.
pub fn colour_table() -> [u32; PALETTES.len() * COLOURS] {
    std::array::from_fn(|index| PALETTES[index / COLOURS].colours[index % COLOURS])
}

impl Picture {
    pub fn colours(&self) -> impl Iterator<Item = u32> + '_ {
        let table = colour_table();
        self.0.iter().map(move |&pixel| table[usize::from(pixel)])
    }
}

impl Screen {
    pub fn new() -> Self {
        Self {
            layers: std::array::from_fn(|_| Box::new([CLEAR; WIDTH * HEIGHT])),
            palette: 0,
            background: 0,
            dissolved: [0; LAYERS],
            scrolled: [(0, 0); LAYERS],
        }
    }

    pub fn picture(&self) -> Picture {
        Picture(self.seen().collect())
    }

    /// The pixels of a [`Picture`].
    pub fn seen(&self) -> impl Iterator<Item = u8> + '_ {
        let [back, middle, front] = &self.layers;
        let first = self.palette % PALETTES.len() as u8 * COLOURS as u8;
        let over = |top: u8, under: u8| if top == CLEAR { under } else { top };
        let seen = move |((&back, &middle), &front)| {
            first + over(front, over(middle, over(back, self.background))) % 16
        };
        back.iter().zip(middle.iter()).zip(front.iter()).map(seen)
    }

    pub fn layer(&mut self, layer: usize) -> &mut [u8] {
        &mut self.layers[layer % LAYERS][..]
    }

    /// Paints on a layer in a colour, which may be `CLEAR`.
    pub fn brush(&mut self, layer: usize, colour: u8) -> Brush<'_> {
        Brush { pixels: self.layer(layer), colour }
    }

    /// Moves a layer right and down, wrapping.
    pub fn scroll(&mut self, layer: usize, right: i32, down: i32) {
        let (x, y) = &mut self.scrolled[layer % LAYERS];
        *x = (*x + right.rem_euclid(4) as usize) % 4;
        *y = (*y + down.rem_euclid(4) as usize) % 4;
        let pixels = self.layer(layer);
        pixels.rotate_right(down.rem_euclid(HEIGHT as i32) as usize * WIDTH);
        pixels.chunks_mut(WIDTH).for_each(|row| row.rotate_right(right.rem_euclid(WIDTH as i32) as usize));
    }

    /// Clears `amount` pixels in every 16, evenly. The next call takes the ones after, so a layer is gone
    /// after 16 / amount calls. The pattern travels with the layer, or scrolling could keep pixels out of its way.
    pub fn dissolve(&mut self, layer: usize, amount: u8) {
        let turn = self.dissolved[layer % LAYERS];
        self.dissolved[layer % LAYERS] = turn.wrapping_add(amount);
        const ORDER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
        let (right, down) = self.scrolled[layer % LAYERS];
        let mut order = ORDER;
        order.rotate_right(down % 4);
        order.iter_mut().for_each(|row| row.rotate_right(right % 4));
        for (y, row) in self.layer(layer).chunks_mut(WIDTH).enumerate() {
            let masks =
                order[y % 4].map(|rank| if (rank + 16 - turn % 16) % 16 < amount { CLEAR } else { 0 });
            for four in row.as_chunks_mut::<4>().0 {
                four.iter_mut().zip(masks).for_each(|(pixel, mask)| *pixel |= mask);
            }
        }
    }
}
