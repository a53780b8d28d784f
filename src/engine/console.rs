//! The chip, the synthesiser and the desk, which turn a sequencer's register writes into blocks of samples.

use super::desk::Desk;
use super::sequencer::Sequencer;
use crate::apu::{Apu, BATCH_BLOCKS, BLOCK_SAMPLES, Block, LEAD_IN, STATUS, Sink, Synth, Voice, Write};
use crate::song::Song;
use crate::time::Cycle;
use std::ops::Range;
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
    /// The last batch. With a desk it is one block, and the right side is in the second.
    blocks: Box<[Block; BATCH_BLOCKS]>,
    /// Where its right side starts, and how many samples it has on each side.
    right: usize,
    made: usize,
    /// How many of them have been given out. It is larger while the lead-in is still to be dropped.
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
        let mut blocks = Box::new([[0.0; BLOCK_SAMPLES]; BATCH_BLOCKS]);
        for (block, side) in blocks.iter_mut().zip(waiting) {
            block[given..].copy_from_slice(side);
        }
        let (right, made) = (BLOCK_SAMPLES, BLOCK_SAMPLES);
        Self {
            apu,
            synth,
            desk,
            only: None,
            tuned_for: None,
            revision_seen: None,
            blocks,
            right,
            made,
            given,
        }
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
        self.sides(self.given.min(self.made)..self.made)
    }

    fn sides(&self, samples: Range<usize>) -> Sides<'_> {
        [0, self.right].map(|side| &self.blocks.as_flattened()[side..][samples.clone()])
    }

    /// Gives out up to `most` samples. If none are waiting it makes some, but no block that is not needed for those.
    pub fn take(&mut self, sequencer: &mut Sequencer, most: usize) -> Sides<'_> {
        if self.given >= self.made {
            self.given -= self.made;
            self.made = BLOCK_SAMPLES * self.make_blocks(sequencer, most.div_ceil(BLOCK_SAMPLES));
        }
        let first = self.given;
        self.given = first + most.min(self.made - first);
        self.sides(first..self.given)
    }

    /// Makes from one to `most` blocks, and gives how many.
    fn make_blocks(&mut self, sequencer: &mut Sequencer, most: usize) -> usize {
        let most = most.min(self.synth.begin_batch());
        let end = self.synth.end_of(1);
        sequencer.run_until(end);
        self.tune_for(&sequencer.song);
        let rate = self.synth.rate();
        let hushes = std::mem::take(&mut sequencer.state.transitions.hushes_echo);
        if self.desk.is_none() && self.needs_desk(sequencer) {
            self.desk = Some(Desk::new(rate));
        }
        self.revision_seen = Some(sequencer.revision);
        let Some(desk) = &mut self.desk else {
            let count = self.run_on(sequencer, most);
            play_writes(sequencer, self.only, &mut self.apu, self.synth.end_of(count), &mut self.synth);
            self.synth.end_batch(&mut self.blocks[..count]);
            self.right = 0;
            return count;
        };
        let setting = sequencer.desk_setting();
        let mut buses = desk.begin_block(&mut self.apu, &mut self.synth, &setting);
        play_writes(sequencer, self.only, &mut self.apu, end, &mut buses);
        let sides = self.blocks.first_chunk_mut::<2>().expect("a batch is longer");
        self.synth.end_batch(&mut sides[..1]);
        sides[1] = sides[0];
        if hushes {
            desk.echo.hush();
        }
        desk.end_block(sides, &setting, rate);
        self.right = BLOCK_SAMPLES;
        1
    }

    /// Only a tick or an input can touch the desk, and those count as revisions.
    fn needs_desk(&self, sequencer: &Sequencer) -> bool {
        self.revision_seen != Some(sequencer.revision) && sequencer.touches_desk()
    }

    /// Runs the sequencer on through a batch of up to `most` blocks, which is much quicker to make than its blocks one
    /// by one. It stops short of a block that has another song or needs the desk. Gives how many it has.
    fn run_on(&mut self, sequencer: &mut Sequencer, most: usize) -> usize {
        let end = self.synth.end_of(most);
        while sequencer.step_before(end) {
            if !self.is_tuned_for(&sequencer.song) || self.needs_desk(sequencer) {
                return self.synth.blocks_before(sequencer.state.now);
            }
            self.revision_seen = Some(sequencer.revision);
        }
        sequencer.run_until(end);
        sequencer.state.transitions.hushes_echo = false;
        most
    }

    fn is_tuned_for(&self, song: &Arc<Song>) -> bool {
        self.tuned_for.as_ref().is_some_and(|tuned| Arc::ptr_eq(tuned, song))
    }

    fn tune_for(&mut self, song: &Arc<Song>) {
        if self.is_tuned_for(song) {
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
