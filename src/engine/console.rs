//! The chip and the synthesiser, which turn a sequencer's register writes into samples a block at a time.

use super::sequencer::Sequencer;
use crate::apu::{Apu, BLOCK_SAMPLES, LEAD_IN, STATUS, Synth, Voice, Write};
use crate::song::Song;
use crate::time::Cycle;
use std::sync::Arc;

pub(super) struct Console {
    pub apu: Apu,
    pub synth: Synth,
    /// For a stem: the one voice whose writes reach the chip.
    pub only: Option<Voice>,
    /// The song whose filter, gain and samples it has.
    tuned_for: Option<Arc<Song>>,
    block: [f32; BLOCK_SAMPLES],
    /// How many of the block's samples have been given out. It is larger while the lead-in is still to be dropped.
    given: usize,
}

impl Console {
    pub fn new(rate: u32, now: Cycle) -> Self {
        Self { given: BLOCK_SAMPLES + LEAD_IN, ..Self::resume(Apu::new(), Synth::new(rate, now), &[]) }
    }

    /// `waiting` is at most a block of samples, which are given out first.
    pub fn resume(apu: Apu, synth: Synth, waiting: &[f32]) -> Self {
        let given = BLOCK_SAMPLES - waiting.len();
        let mut block = [0.0; BLOCK_SAMPLES];
        block[given..].copy_from_slice(waiting);
        Self { apu, synth, only: None, tuned_for: None, block, given }
    }

    pub fn set_rate(&mut self, rate: u32, now: Cycle) {
        if rate != self.synth.rate() {
            self.synth = Synth::new(rate, now);
            self.tuned_for = None;
        }
    }

    /// The samples that are made but not yet given out.
    pub fn waiting(&self) -> &[f32] {
        self.block.get(self.given..).unwrap_or_default()
    }

    /// Gives out up to `most` samples. It makes a block if none are waiting.
    pub fn take(&mut self, sequencer: &mut Sequencer, most: usize) -> &[f32] {
        if self.given >= BLOCK_SAMPLES {
            self.make_block(sequencer);
        }
        let first = self.given;
        self.given = (first + most).min(BLOCK_SAMPLES);
        &self.block[first..self.given]
    }

    fn make_block(&mut self, sequencer: &mut Sequencer) {
        let end = self.synth.begin_block();
        sequencer.run_until(end);
        let song = &sequencer.song;
        if self.tuned_for.as_ref().is_none_or(|tuned| !Arc::ptr_eq(tuned, song)) {
            self.synth.tune(song.settings.filter, song.settings.gain);
            self.apu.insert_samples(song.kit.banks());
            self.tuned_for = Some(song.clone());
        }
        let writes = sequencer.state.driver.writes();
        while let Some(write) = writes.front().copied().filter(|write| write.at < end) {
            writes.pop_front();
            if let Some(write) = self.only.map_or(Some(write), |voice| only_for(voice, write)) {
                self.apu.write(write, &mut self.synth);
            }
        }
        self.apu.run_until(end, &mut self.synth);
        self.synth.end_block(&mut self.block);
        self.given = self.given.saturating_sub(BLOCK_SAMPLES);
    }
}

fn only_for(voice: Voice, write: Write) -> Option<Write> {
    match Voice::at_address(write.address) {
        Some(owner) => (owner == voice).then_some(write),
        None if write.address == STATUS && voice != Voice::SAMPLE => {
            Some(Write { value: write.value & 0x0F, ..write })
        }
        None => Some(write),
    }
}
