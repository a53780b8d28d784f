//! The built-in samples, which `build.rs` here synthesises.

use super::dpcm::Sample;
use std::sync::{Arc, LazyLock};

pub const KICK: u8 = 0;
pub const SNARE: u8 = 1;
pub const CLAP: u8 = 2;
pub const LOW_TOM: u8 = 3;
pub const HIGH_TOM: u8 = 4;
pub const RIM: u8 = 5;
pub const COWBELL: u8 = 6;

/// Name, General MIDI key and steps, in slot order.
static DRUMS: &[(&str, u8, &[u8])] = include!(concat!(env!("OUT_DIR"), "/drums.rs"));

pub static BUILT_IN: LazyLock<Vec<Arc<Sample>>> = LazyLock::new(|| {
    DRUMS.iter().map(|(name, _, steps)| Arc::new(Sample::from_steps(name, steps.to_vec()))).collect()
});

/// The General MIDI drum that a sample slot stands for. Slots past the built-in ones count up from key 60.
pub fn midi_key(slot: u8) -> u8 {
    DRUMS.get(usize::from(slot)).map_or(53 + slot, |drum| drum.1)
}
