//! A player that is run by the block. The worklet has one for the sound. The page has another, which it feeds the same
//! messages at the same blocks, so that drawing and recording cost the audio thread nothing.

use crate::engine::{Input, Performance};
use crate::player::{Message, Player, Setup};
use crate::synth::BLOCK_SAMPLES;

/// The browser converts it if the device has another.
pub const RATE: u32 = 48_000;
/// A count and not a time, so that both players land a seek on the same block.
const SEEKING_TICKS_A_BLOCK: usize = 8;

pub struct BlockPlayer {
    pub player: Player,
    pub block: [[f32; 2]; BLOCK_SAMPLES],
    pub blocks_played: u64,
}

impl BlockPlayer {
    pub fn starting_with(message: Message) -> Option<Self> {
        let Message::Editor(Input::Song(_, song), _) = message else { return None };
        let player = Player::new(&Performance::of(song), RATE, Setup::default());
        Some(Self { player, block: [[0.0; 2]; BLOCK_SAMPLES], blocks_played: 0 })
    }

    pub fn play_block(&mut self) {
        // The very first is short, and starts with silence.
        let count = self.player.next_block(&mut self.block).len();
        self.block.rotate_left(count);
        (0..SEEKING_TICKS_A_BLOCK).all(|_| self.player.work_ahead());
        self.blocks_played += 1;
    }
}
