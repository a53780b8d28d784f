//! Changes to the whole of a layer.

use super::palette::COLOURS;
use super::{CLEAR, HEIGHT, Pixels, WIDTH};

/// The order in which a dither takes the pixels of a 4 × 4 tile.
pub const DITHER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

pub struct Surface<'a> {
    pub pixels: &'a mut Pixels,
    /// How far its dissolving has gone, in sixteenths.
    pub dissolved: &'a mut u8,
    /// How far right and down it has scrolled, within one tile of the dither.
    pub scrolled: &'a mut (usize, usize),
}

/// Moves pixels right and down. What leaves one edge comes back at the other, or else is lost.
pub fn shift(pixels: &mut Pixels, right: i32, down: i32, wraps: bool) {
    /// The places in a line that a move by so much leaves behind.
    fn vacated(by: i32, length: usize) -> std::ops::Range<usize> {
        let count = (by.unsigned_abs() as usize).min(length);
        if by > 0 { 0..count } else { length - count..length }
    }
    pixels.rotate_right(down.rem_euclid(HEIGHT as i32) as usize * WIDTH);
    for row in pixels.chunks_mut(WIDTH).filter(|_| right != 0) {
        row.rotate_right(right.rem_euclid(WIDTH as i32) as usize);
        row[vacated(if wraps { 0 } else { right }, WIDTH)].fill(CLEAR);
    }
    let rows = vacated(if wraps { 0 } else { down }, HEIGHT);
    pixels[rows.start * WIDTH..rows.end * WIDTH].fill(CLEAR);
}

/// Gives each pixel what lay at another place. A place off the screen is clear.
pub fn resample(pixels: &mut Pixels, source: impl Fn(usize, usize) -> (i32, i32)) {
    let old = *pixels;
    for (y, row) in pixels.chunks_mut(WIDTH).enumerate() {
        for (x, pixel) in row.iter_mut().enumerate() {
            let (from_x, from_y) = source(x, y);
            let is_inside = (from_x as usize) < WIDTH && (from_y as usize) < HEIGHT;
            *pixel = if is_inside { old[from_y as usize * WIDTH + from_x as usize] } else { CLEAR };
        }
    }
}

impl Surface<'_> {
    pub fn scroll(&mut self, right: i32, down: i32, wraps: bool) {
        let (x, y) = self.scrolled;
        *x = (*x + right.rem_euclid(4) as usize) % 4;
        *y = (*y + down.rem_euclid(4) as usize) % 4;
        shift(self.pixels, right, down, wraps);
    }

    /// For 16 pixels of a row, their turns in the dither from 0 to 255, counted from `first` sixteenths in.
    /// The pattern travels with the layer, or scrolling could keep pixels out of its way.
    fn turns(&self, y: usize, first: u8) -> [u8; 16] {
        let y = y + 4 - self.scrolled.1 % 4;
        std::array::from_fn(|x| {
            let x = x + 4 - self.scrolled.0 % 4;
            (DITHER[y % 4][x % 4] + 16 - first % 16) % 16 * 16 + DITHER[y / 4 % 4][x / 4 % 4]
        })
    }

    /// Clears `amount` pixels in every 16, evenly. The next call takes the ones after, so a layer is gone
    /// after 16 / amount calls.
    pub fn dissolve(&mut self, amount: u8, progress: f64) {
        let reach = (f64::from(amount.min(16)) * 16.0 * progress) as u16;
        let mask =
            |y| self.turns(y, *self.dissolved).map(|turn| if u16::from(turn) < reach { CLEAR } else { 0 });
        let masks: [[u8; 16]; 16] = std::array::from_fn(mask);
        for (row, mask) in self.pixels.chunks_mut(WIDTH).zip(masks.iter().cycle()) {
            for sixteen in row.as_chunks_mut::<16>().0 {
                sixteen.iter_mut().zip(mask).for_each(|(pixel, mask)| *pixel |= mask);
            }
        }
        *self.dissolved = self.dissolved.wrapping_add(amount);
    }

    /// Takes `amount` pixels in every 16 one step down their ramp. Past 16, they take further steps.
    pub fn darken(&mut self, amount: u8, first: u8, progress: f64, darker: &[u8; COLOURS]) {
        let reach = (f64::from(amount) * 16.0 * progress) as u16;
        for y in 0..HEIGHT {
            let steps = self.turns(y, first).map(|turn| (reach + 255 - u16::from(turn)) / 256);
            for (pixel, steps) in self.pixels[y * WIDTH..][..WIDTH].iter_mut().zip(steps.iter().cycle()) {
                for _ in 0..*steps {
                    *pixel = darker.get(usize::from(*pixel)).copied().unwrap_or(CLEAR);
                }
            }
        }
    }

    /// Enlarges and turns it clockwise about the middle. `nudge` is under half a pixel: without one that differs
    /// from time to time, pixels near the middle lines would never move.
    pub fn spin(&mut self, scale: f64, degrees: f64, nudge: f64) {
        const ONE: f64 = 65536.0;
        let (sin, cos) = libm::sincos(degrees.to_radians());
        let [sin, cos] = [sin, cos].map(|value| (value / scale * ONE).round() as i32);
        let [middle_x, middle_y] = [WIDTH, HEIGHT].map(|side| ((side as f64 / 2.0 + nudge) * ONE) as i32);
        resample(self.pixels, |x, y| {
            // In halves of a pixel, since the middle lies between two.
            let x = 2 * x as i32 + 1 - WIDTH as i32;
            let y = 2 * y as i32 + 1 - HEIGHT as i32;
            ((middle_x + ((x * cos + y * sin) >> 1)) >> 16, (middle_y + ((y * cos - x * sin) >> 1)) >> 16)
        });
    }
}
