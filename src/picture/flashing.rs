//! Flashes that can bring on a seizure: finding them, and taming them.
//!
//! As in WCAG 2, a flash is a pair of opposite changes of a tenth or more in relative luminance, and more than three
//! in a second are too many. Here they count when they cover more than half of the screen.

use super::palette::{luminance, rgb};
use super::{BLOCK_PIXELS, COLUMNS, Picture, ROWS, WIDTH};
use std::collections::VecDeque;

const BLOCKS: usize = (COLUMNS * ROWS) as usize;
const LEAST_CHANGE: f32 = 0.1;
const MOST_CHANGES_IN_A_SECOND: usize = 6;

fn block_of(pixel: usize) -> usize {
    let side = BLOCK_PIXELS as usize;
    pixel / WIDTH / side * COLUMNS as usize + pixel % WIDTH / side
}

fn blocks(luminances: impl Iterator<Item = f32>) -> [f32; BLOCKS] {
    let mut blocks = [0.0; BLOCKS];
    for (pixel, luminance) in luminances.enumerate() {
        blocks[block_of(pixel)] += luminance / (BLOCK_PIXELS * BLOCK_PIXELS) as f32;
    }
    blocks
}

fn brightness(picture: &Picture) -> [f32; BLOCKS] {
    let table = picture.palette.map(luminance);
    blocks(picture.pixels.iter().map(|pixel| table[usize::from(pixel % 16)]))
}

#[derive(Default)]
pub struct FlashCounter {
    /// Each block's darkest and brightest since the last change.
    extremes: Option<[[f32; BLOCKS]; 2]>,
    last_rose: Option<bool>,
    /// The times of the changes in the last second.
    changes: VecDeque<f64>,
}

impl FlashCounter {
    /// Takes the next frame. Says whether the second that it ends has too many flashes.
    pub fn is_too_much(&mut self, picture: &Picture, seconds: f64) -> bool {
        let now = brightness(picture);
        let [darkest, brightest] = self.extremes.get_or_insert([now; 2]);
        let mut risen = 0;
        let mut fallen = 0;
        for (block, now) in now.iter().enumerate() {
            darkest[block] = darkest[block].min(*now);
            brightest[block] = brightest[block].max(*now);
            risen += usize::from(now - darkest[block] >= LEAST_CHANGE);
            fallen += usize::from(brightest[block] - now >= LEAST_CHANGE);
        }
        let rose = risen > fallen;
        if risen.max(fallen) > BLOCKS / 2 {
            self.extremes = Some([now; 2]);
            if self.last_rose.replace(rose) != Some(rose) {
                self.changes.push_back(seconds);
            }
        }
        self.changes.retain(|time| seconds - time < 0.999);
        self.changes.len() > MOST_CHANGES_IN_A_SECOND
    }
}

/// Turns a change of most of the screen into a fade. Smaller things move as they did.
#[derive(Default)]
pub struct Tamer {
    /// Red, green and blue for each pixel, as light and not as stored.
    shown: Vec<[f32; 3]>,
}

impl Tamer {
    /// At this rate a tenth takes a fifth of a second, so at most two and a half flashes fit in one.
    const CHANGE_A_SECOND: f32 = 0.5;

    /// What to show, so many seconds after the last call. Each pixel is 0xRRGGBB.
    pub fn tame(&mut self, picture: &Picture, seconds: f32) -> Vec<u32> {
        let lights = picture.palette.map(|colour| rgb(colour).map(|part| (f32::from(part) / 255.0).powi(2)));
        let wanted = picture.pixels.iter().map(|pixel| lights[usize::from(pixel % 16)]);
        if self.shown.is_empty() {
            self.shown = wanted.clone().collect();
        }
        let weigh = |[red, green, blue]: [f32; 3]| 0.2126 * red + 0.7152 * green + 0.0722 * blue;
        let mut changes = blocks(wanted.clone().zip(&self.shown).map(|(new, old)| weigh(new) - weigh(*old)));
        changes.sort_unstable_by(f32::total_cmp);
        // The change that two fifths of the screen reach, either way.
        let change = changes[BLOCKS * 3 / 5].max(-changes[BLOCKS * 2 / 5]);
        let allowed = Self::CHANGE_A_SECOND * seconds;
        let share = if change > allowed { allowed / change } else { 1.0 };
        let blend = |(old, new): (&mut [f32; 3], [f32; 3])| {
            *old = std::array::from_fn(|part| old[part] + (new[part] - old[part]) * share);
            old.iter().fold(0, |colour, light| colour << 8 | (light.sqrt() * 255.0).round() as u32)
        };
        self.shown.iter_mut().zip(wanted).map(blend).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::HEIGHT;
    use crate::picture::palette::PALETTES;

    /// Black, with so many rows of white.
    fn lit(rows: usize) -> Picture {
        Picture {
            pixels: std::array::from_fn(|index| u8::from(index / WIDTH < rows)),
            palette: PALETTES[0].colours,
        }
    }

    /// How far the first pixel's luminance swings in the third second of five flashes a second.
    fn swing(rows: usize) -> f32 {
        let mut tamer = Tamer::default();
        let frame = |index: usize| luminance(tamer.tame(&lit(rows * (index / 6 % 2)), 1.0 / 60.0)[0]);
        let lights: Vec<f32> = (0..180).map(frame).collect();
        lights[120..].iter().copied().fold(0.0, f32::max) - lights[120..].iter().copied().fold(1.0, f32::min)
    }

    #[test]
    fn a_strobe_is_tamed_to_less_than_a_flash_and_a_small_light_is_left_alone() {
        assert!(swing(HEIGHT) < LEAST_CHANGE);
        assert!(swing(HEIGHT / 4) > 0.95);
    }
}
