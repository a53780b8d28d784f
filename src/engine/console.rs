//! The chip, the synthesiser and the desk, which turn a sequencer's register writes into samples a block at a time.

use super::desk::{Block, Desk};
use super::sequencer::Sequencer;
use crate::apu::{Apu, BLOCK_SAMPLES, LEAD_IN, STATUS, Sink, Synth, Voice, Write};
use crate::song::Song;
use crate::time::Cycle;
use std::sync::Arc;

/// A stretch of sound: left, and right. Until the desk is touched, the two are one.
pub type Sides<'a> = [&'a [f32]; 2];

pub(super) struct Console {
    pub apu: Apu,
    pub synth: Synth,
    /// It is made when it is first needed.
    pub desk: Option<Box<Desk>>,
    /// For a stem: the one voice whose writes reach the chip.
    pub only: Option<Voice>,
    /// The song whose filter, gain and samples it has.
    tuned_for: Option<Arc<Song>>,
    revision_seen: Option<u64>,
    blocks: [Block; 2],
    /// Which of them is the right side.
    right: usize,
    /// How many of the block's samples have been given out. It is larger while the lead-in is still to be dropped.
    given: usize,
}

impl Console {
    pub fn new(rate: u32, now: Cycle) -> Self {
        Self {
            given: BLOCK_SAMPLES + LEAD_IN,
            ..Self::resume(Apu::new(), Synth::new(rate, now), None, [&[]; 2])
        }
    }

    /// `waiting` is at most a block of samples, which are given out first.
    pub fn resume(apu: Apu, synth: Synth, desk: Option<Box<Desk>>, waiting: Sides) -> Self {
        let given = BLOCK_SAMPLES - waiting[0].len();
        let mut blocks = [[0.0; BLOCK_SAMPLES]; 2];
        for (block, side) in blocks.iter_mut().zip(waiting) {
            block[given..].copy_from_slice(side);
        }
        Self { apu, synth, desk, only: None, tuned_for: None, revision_seen: None, blocks, right: 1, given }
    }

    pub fn set_rate(&mut self, rate: u32, now: Cycle) {
        if rate != self.synth.rate() {
            self.synth = Synth::new(rate, now);
            self.tuned_for = None;
            self.revision_seen = None;
            if self.desk.take().is_some() {
                self.apu.rejoin_voices();
            }
        }
    }

    /// The samples that are made but not yet given out.
    pub fn waiting(&self) -> Sides<'_> {
        [0, self.right].map(|side| self.blocks[side].get(self.given..).unwrap_or_default())
    }

    /// Gives out up to `most` samples. It makes a block if none are waiting.
    pub fn take(&mut self, sequencer: &mut Sequencer, most: usize) -> Sides<'_> {
        if self.given >= BLOCK_SAMPLES {
            self.make_block(sequencer);
        }
        let first = self.given;
        self.given = (first + most).min(BLOCK_SAMPLES);
        [&self.blocks[0][first..self.given], &self.blocks[self.right][first..self.given]]
    }

    fn make_block(&mut self, sequencer: &mut Sequencer) {
        let end = self.synth.begin_block();
        sequencer.run_until(end);
        self.tune_for(&sequencer.song);
        let rate = self.synth.rate();
        let hushes = std::mem::take(&mut sequencer.state.transitions.hushes_echo);
        // Only a tick or an input can touch the desk, and those count as revisions.
        let has_changed = self.revision_seen.replace(sequencer.revision) != Some(sequencer.revision);
        if self.desk.is_none() && has_changed && sequencer.touches_desk() {
            self.desk = Some(Desk::new(rate));
        }
        if let Some(desk) = &mut self.desk {
            let setting = sequencer.desk_setting();
            let mut buses = desk.begin_block(&mut self.apu, &mut self.synth, &setting);
            play_writes(sequencer, self.only, &mut self.apu, end, &mut buses);
            self.synth.end_block(&mut self.blocks[0]);
            self.blocks[1] = self.blocks[0];
            if hushes {
                desk.echo.hush();
            }
            desk.end_block(&mut self.blocks, &setting, rate);
        } else {
            play_writes(sequencer, self.only, &mut self.apu, end, &mut self.synth);
            self.synth.end_block(&mut self.blocks[0]);
        }
        self.right = self.desk.is_some().into();
        self.given = self.given.saturating_sub(BLOCK_SAMPLES);
    }

    fn tune_for(&mut self, song: &Arc<Song>) {
        if self.tuned_for.as_ref().is_some_and(|tuned| Arc::ptr_eq(tuned, song)) {
            return;
        }
        for synth in self.desk.iter_mut().flat_map(|desk| desk.synths()).chain([&mut self.synth]) {
            synth.tune(song.settings.filter, song.settings.gain);
        }
        self.apu.insert_samples(song.kit.banks());
        self.tuned_for = Some(song.clone());
    }
}

fn play_writes(
    sequencer: &mut Sequencer,
    only: Option<Voice>,
    apu: &mut Apu,
    end: Cycle,
    sink: &mut impl Sink,
) {
    let writes = sequencer.state.driver.writes();
    while let Some(write) = writes.front().copied().filter(|write| write.at < end) {
        writes.pop_front();
        if let Some(write) = only.map_or(Some(write), |voice| only_for(voice, write)) {
            apu.write(write, sink);
        }
    }
    apu.run_until(end, sink);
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
