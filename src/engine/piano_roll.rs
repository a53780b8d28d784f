//! The picture of an Orca patch, which has no picture operators: its notes, scrolling left.

use crate::chips::Voice;
use crate::grid::Place;
use crate::picture::{Art, Change, Glide, HEIGHT, Screen, Shape, WIDTH};
use crate::sound::Driver;

const STEP: i32 = 3;
const LAYER: usize = 1;
const VOICE_COLOURS: [u8; 8] = [7, 4, 8, 13, 2, 11, 5, 3];

pub fn draw(screen: &mut Screen, driver: &Driver, art: &Art) {
    let left = WIDTH as i32 - STEP;
    screen.change(Place::default(), LAYER, Change::Scroll { right: -STEP as i8, down: 0, wraps: false }, art);
    for (voice, colour) in Voice::ALL.into_iter().zip(VOICE_COLOURS.into_iter().cycle()) {
        for pitch in driver.held(voice).iter().flat_map(|held| held.note.pitches()) {
            let height = if voice.is_drum() { 4 + 4 * i32::from(voice == Voice::NOISE) } else { 12 + pitch };
            let pose = [left, HEIGHT as i32 - height, STEP - 1, 2];
            screen.draw(LAYER, Shape::Box, colour, Glide::still(pose.map(f64::from)), art);
        }
    }
}
