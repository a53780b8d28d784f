//! The picture of an Orca patch, which has no picture operators: its notes, scrolling left.

use crate::apu::Voice;
use crate::picture::{CLEAR, HEIGHT, Screen, WIDTH};
use crate::sound::Driver;

const STEP: i32 = 3;
const LAYER: usize = 1;
const VOICE_COLOURS: [u8; Voice::COUNT] = [7, 4, 8, 13, 2, 11, 5, 3];

pub fn draw(screen: &mut Screen, driver: &Driver) {
    let left = WIDTH as i32 - STEP;
    screen.scroll(LAYER, -STEP, 0);
    screen.brush(LAYER, CLEAR).fill(left, 0, STEP, HEIGHT as i32);
    for (voice, colour) in Voice::ALL.into_iter().zip(VOICE_COLOURS) {
        for pitch in driver.held(voice).iter().flat_map(|held| held.note.pitches()) {
            let height = if voice.is_drum() { 4 + 4 * i32::from(voice == Voice::NOISE) } else { 12 + pitch };
            screen.brush(LAYER, colour).fill(left, HEIGHT as i32 - height, STEP - 1, 2);
        }
    }
}
