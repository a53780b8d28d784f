//! Drawing on one layer. Positions are in pixels, and everything is cut at the edges.

use super::sprite::{INK, SPRITE_SIDE, Sprite};
use super::{CLEAR, HEIGHT, WIDTH, font};

pub struct Brush<'a> {
    pub pixels: &'a mut [u8],
    pub colour: u8,
}

impl Brush<'_> {
    fn dot(&mut self, x: i32, y: i32) {
        if (0..WIDTH as i32).contains(&x) && (0..HEIGHT as i32).contains(&y) {
            self.pixels[y as usize * WIDTH + x as usize] = self.colour;
        }
    }

    pub fn fill(&mut self, x: i32, y: i32, width: i32, height: i32) {
        let cut = |from: i32, size: i32, limit: usize| {
            from.clamp(0, limit as i32) as usize..(from + size).clamp(0, limit as i32) as usize
        };
        for row in cut(y, height, HEIGHT) {
            self.pixels[row * WIDTH..][cut(x, width, WIDTH)].fill(self.colour);
        }
    }

    /// The same pixels whichever end comes first, so that a line can be erased from either.
    pub fn line(&mut self, from: (i32, i32), to: (i32, i32)) {
        let (x, y) = from.min(to);
        let (end_x, end_y) = from.max(to);
        let steps = (end_x - x).abs().max((end_y - y).abs()).max(1);
        let part = |distance: i32, step: i32| (2 * distance * step + steps).div_euclid(2 * steps);
        (0..=steps).for_each(|step| self.dot(x + part(end_x - x, step), y + part(end_y - y, step)));
    }

    pub fn ring(&mut self, (x, y): (i32, i32), radius: i32) {
        for near in 0..=radius {
            let far = ((4 * (radius * radius - near * near)).isqrt() + 1) / 2;
            if far < near {
                break;
            }
            for (across, down) in [(near, far), (far, near)] {
                for (right, below) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
                    self.dot(x + right * across, y + below * down);
                }
            }
        }
    }

    /// Fills what lies within one radius and not within the other. With no inner one it is a disc.
    pub fn band(&mut self, (x, y): (i32, i32), outer: i32, inner: i32) {
        let half_width = |radius: i32, down: i32| (radius * radius + radius - down * down).isqrt();
        for down in (-outer..=outer).filter(|down| (0..HEIGHT as i32).contains(&(y + down))) {
            let outside = half_width(outer, down);
            let inside = if inner > 0 && down.abs() <= inner { half_width(inner, down) } else { -1 };
            self.fill(x - outside, y + down, outside - inside, 1);
            self.fill(x + inside + 1, y + down, outside - inside, 1);
        }
    }

    /// Each of its dots is `size` pixels square. Bit 0 of `flip` mirrors left to right, and bit 1 top to bottom.
    pub fn sprite(&mut self, x: i32, y: i32, sprite: &Sprite, flip: i32, size: i32) {
        let ink = self.colour;
        let last = SPRITE_SIDE as i32 - 1;
        for (index, &pixel) in sprite.pixels.iter().enumerate().filter(|(_, pixel)| **pixel != CLEAR) {
            let column = (index % SPRITE_SIDE) as i32;
            let row = (index / SPRITE_SIDE) as i32;
            let column = if flip & 1 == 0 { column } else { last - column };
            let row = if flip & 2 == 0 { row } else { last - row };
            self.colour = if pixel == INK || ink == CLEAR { ink } else { pixel };
            self.fill(x + size * column, y + size * row, size, size);
        }
        self.colour = ink;
    }

    pub fn text(&mut self, x: i32, y: i32, text: impl Iterator<Item = char>) {
        for (left, letter) in (x..WIDTH as i32).step_by(8).zip(text) {
            for (row, bits) in (0..).zip(font::glyph(letter)) {
                (0..8).filter(|bit| bits >> bit & 1 == 1).for_each(|bit| self.dot(left + bit, y + row));
            }
        }
    }
}
