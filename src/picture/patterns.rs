//! Moving patterns. Each gives every pixel a brightness, which a ramp of the palette then colours.

use super::palette::Palette;
use super::polar::{POLAR, SINES, TURN, angle, scatter};
use super::surface::DITHER;
use super::{HEIGHT, Pixels, WIDTH};

/// A brightness that leaves the layer's own pixel. The others are 1 to 255.
const NOTHING: u8 = 0;

pub struct Pattern {
    pub name: &'static str,
    /// The colour that it would have if none is given.
    wish: u32,
    /// For so many beats into the song. Each comes round again within 64, so a song can loop with it.
    shade: fn(&mut Pixels, f64),
}

pub const PATTERNS: [Pattern; 7] = [
    Pattern { name: "plasma", wish: 0xd800cc, shade: plasma },
    Pattern { name: "tunnel", wish: 0x0078f8, shade: tunnel },
    Pattern { name: "checkerboard", wish: 0x00a800, shade: checkerboard },
    Pattern { name: "starfield", wish: 0x4090ff, shade: starfield },
    Pattern { name: "fire", wish: 0xf85000, shade: fire },
    Pattern { name: "copper bars", wish: 0xf87020, shade: copper_bars },
    Pattern { name: "road", wish: 0x8040f0, shade: road },
];

pub fn paint(pattern: &Pattern, pixels: &mut Pixels, beats: f64, palette: &Palette, colour: Option<u8>) {
    let mut shades = [NOTHING; WIDTH * HEIGHT];
    (pattern.shade)(&mut shades, beats);
    let ramp = palette.ramp(colour.map_or(pattern.wish, |colour| palette.colours[usize::from(colour % 16)]));
    let top = ramp.len() - 1;
    for (y, (row, shades)) in pixels.chunks_mut(WIDTH).zip(shades.chunks(WIDTH)).enumerate() {
        // Half of the way between two colours is dithered, which leaves bands of each that are pure.
        let dither = DITHER[y % 4].map(|rank| 68 + 8 * usize::from(rank));
        for (x, (pixel, shade)) in row.iter_mut().zip(shades).enumerate() {
            let colour = ramp[(usize::from(*shade) * top + dither[x % 4]) >> 8];
            *pixel = if *shade == NOTHING { *pixel } else { colour };
        }
    }
}

#[inline]
fn fill(shades: &mut Pixels, shade: impl Fn(usize, usize) -> i32) {
    for (y, row) in shades.chunks_mut(WIDTH).enumerate() {
        row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = shade(x, y).clamp(1, 255) as u8);
    }
}

fn plasma(shades: &mut Pixels, beats: f64) {
    let sines = &*SINES;
    let polar = &*POLAR;
    let [slow, medium, fast] = [16.0, 8.0, 4.0].map(|length| angle(beats / length));
    let across: [i32; WIDTH] = std::array::from_fn(|x| sines.sin(x as i32 * 31 + medium));
    let down: [i32; HEIGHT] = std::array::from_fn(|y| sines.sin(y as i32 * 43 - slow));
    fill(shades, |x, y| {
        let slant = sines.sin(x as i32 * 17 + y as i32 * 27 + 3 * slow);
        let rings = sines.sin(i32::from(polar[y * WIDTH + x].distance) * 3 - medium);
        120 + sines.sin((across[x] + down[y] + slant + rings) * 3 / 4 + fast) / 9
    });
}

fn tunnel(shades: &mut Pixels, beats: f64) {
    let polar = &*POLAR;
    let onward = angle(beats) / 16;
    let twist = angle(beats / 32.0);
    fill(shades, |x, y| {
        let point = polar[y * WIDTH + x];
        let depth = i32::from(point.depth);
        let is_lit =
            ((depth + onward) / 128 + (i32::from(point.angle) + twist + depth / 2) * 12 / TURN) % 2 == 0;
        let light = (i32::from(point.distance) - 130).min(1000);
        light / if is_lit { 5 } else { 14 }
    });
}

fn checkerboard(shades: &mut Pixels, beats: f64) {
    let turn = angle(beats / 32.0);
    let scale = 1024 + SINES.sin(angle(beats / 8.0)) / 3;
    let [sin, cos] = [SINES.sin(turn), SINES.cos(turn)].map(|value| value * scale / 1024);
    let slide = angle(beats / 2.0) * 8;
    fill(shades, |x, y| {
        let x = x as i32 - WIDTH as i32 / 2;
        let y = y as i32 - HEIGHT as i32 / 2;
        let is_lit = ((x * cos + y * sin + slide) ^ (y * cos - x * sin)) >> 14 & 1 == 1;
        if is_lit { 150 - y / 2 } else { 30 + y / 3 }
    });
}

fn starfield(shades: &mut Pixels, beats: f64) {
    for star in 0..260 {
        let distance = 1.0 - (beats / 8.0 + f64::from(star) / 260.0).rem_euclid(1.0);
        // A streak, from where it was a moment ago.
        for step in (0..6).rev() {
            let scale = 0.3 / (distance + 0.02 + 0.004 * f64::from(step));
            let along = |axis: i32, side: usize| {
                (side as f64 / 2.0 + f64::from(scatter(star, axis) - 128) * scale) as isize as usize
            };
            let x = along(1, WIDTH);
            let y = along(2, HEIGHT);
            if x < WIDTH && y < HEIGHT {
                shades[y * WIDTH + x] = (290.0 - 240.0 * distance - 14.0 * f64::from(step)).max(30.0) as u8;
            }
        }
    }
}

/// Smooth noise from 0 to 255, in cells of `side` pixels, moved up by `rise`. It repeats every 32 cells down.
fn billows(side: i32, rise: i32, y: usize) -> [i32; WIDTH] {
    let height = 2 * side;
    let row = (y as i32 + rise) / height;
    let into_row = (y as i32 + rise) % height;
    let corner = |column: i32| {
        scatter(column, row % 32) * (height - into_row) + scatter(column, (row + 1) % 32) * into_row
    };
    let mut values = [0; WIDTH];
    for (column, cell) in (0..).zip(values.chunks_mut(side as usize)) {
        let left = corner(column) / height;
        let slope = (corner(column + 1) / height - left) * 16 / side;
        (0..).zip(cell).for_each(|(x, value)| *value = left + slope * x / 16);
    }
    values
}

fn fire(shades: &mut Pixels, beats: f64) {
    for (y, row) in shades.chunks_mut(WIDTH).enumerate() {
        let large = billows(12, angle(beats / 16.0) * 768 / TURN, y);
        let small = billows(4, angle(beats / 4.0) * 256 / TURN, y);
        for (x, shade) in row.iter_mut().enumerate() {
            let heat = y as i32 * 11 / 4 + large[x] / 2 + small[x] / 3 - 200;
            *shade = if heat < 24 { NOTHING } else { heat.min(255) as u8 };
        }
    }
}

fn copper_bars(shades: &mut Pixels, beats: f64) {
    const BARS: i32 = 7;
    let mut phases: [i32; BARS as usize] =
        std::array::from_fn(|bar| angle(beats / 8.0) + bar as i32 * TURN / 11);
    // They go round an axle, so the far ones are painted first, and darker.
    phases.sort_unstable_by_key(|phase| (SINES.cos(*phase), *phase));
    for phase in phases {
        let middle = HEIGHT as i32 / 2 + SINES.sin(phase) * 48 / 1024;
        let brightest = 200 + SINES.cos(phase) * 55 / 1024;
        for offset in -7..=7 {
            let shade = brightest * (64 - offset * offset) / 64;
            shades[(middle + offset) as usize * WIDTH..][..WIDTH].fill(shade as u8);
        }
    }
}

fn road(shades: &mut Pixels, beats: f64) {
    const HORIZON: usize = 56;
    let bend = SINES.sin(angle(beats / 32.0));
    for (y, row) in shades.chunks_mut(WIDTH).enumerate().skip(HORIZON) {
        let near = (y - HORIZON) as i32 + 3;
        let far = 67 - near;
        let is_lit = (400_000 / near + angle(beats)) / (TURN / 2) % 2 == 0;
        let middle = WIDTH as i32 / 2 + bend * far * far / 80_000;
        let haze = (near * 12).min(256);
        for (x, shade) in (0..).zip(row) {
            let out = (x - middle).abs() * 64 / near;
            let light = match out {
                0..3 if is_lit => 255,
                0..60 => 1,
                60..70 => {
                    if is_lit {
                        255
                    } else {
                        128
                    }
                }
                _ => {
                    if is_lit {
                        128
                    } else {
                        64
                    }
                }
            };
            *shade = ((light * haze + 64 * (256 - haze)) / 256).max(1) as u8;
        }
    }
}
