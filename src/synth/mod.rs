//! Band-limited synthesis: steps at chip cycles in, samples at any rate out.
//!
//! It works in blocks of a fixed size on a fixed grid, so how a caller asks for samples cannot change them.

pub mod batch;
pub mod edge_times;
mod filter;
mod kernel;
pub mod simd;
pub mod timing;

pub use filter::Filter;
pub use kernel::windowed_sinc;
pub use timing::{BATCH_BLOCKS, BLOCK_SAMPLES};

use crate::stored::{LARGEST, stored};
use crate::time::Cycle;
use batch::{Batch, Step};
use fearless_simd::dispatch;
use filter::Filters;
use kernel::DELAY;
use kernel::Kernel;
use timing::{Blocks, Timing};

/// How many samples at the very start come before time zero.
pub const LEAD_IN: usize = DELAY;

/// Brings a four-voice tune to a few decibels under full scale.
const BASE_GAIN: f64 = 1.5;

pub type Block = [f32; BLOCK_SAMPLES];

#[derive(Clone)]
pub struct Synth {
    rate: u32,
    /// The cycle of sample 0.
    origin: Cycle,
    blocks_made: u64,
    pub batch: Box<Batch>,
    filters: Filters,
}

stored!(Synth {
    "rate": rate where Between(8000.0, 384000.0);
    "origin": origin where AtMost(LARGEST);
    "blocks_made": blocks_made where AtMost(5e10);
    "rises": batch where Between(-100.0, 100.0);
    "filters": filters;
});

impl Synth {
    pub fn new(rate: u32, origin: Cycle) -> Self {
        Self { rate, origin, blocks_made: 0, batch: Box::new(Batch::new()), filters: Filters::default() }
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    pub fn tune(&mut self, filter: Filter, gain_db: f64) {
        self.filters.tune(filter, BASE_GAIN * libm::pow(10.0, gain_db / 20.0), self.rate);
    }

    pub fn is_new(&self) -> bool {
        self.blocks_made == 0
    }

    /// Starts afresh, in step with another that is between two batches.
    pub fn start_beside(&mut self, other: &Self) {
        self.rate = other.rate;
        self.origin = other.origin;
        self.blocks_made = other.blocks_made;
        self.batch.rises.fill(0);
        self.batch.kernel.clone_from(&other.batch.kernel);
        self.filters = other.filters.emptied();
    }

    /// Takes over the sound that another, in step with it, has yet to give out.
    pub fn absorb(&mut self, other: &Self) {
        for (own, other) in self.batch.rises.iter_mut().zip(&other.batch.rises) {
            *own = own.wrapping_add(*other);
        }
        self.filters.absorb(&other.filters);
    }

    fn blocks(&self) -> Blocks {
        Blocks { rate: self.rate, origin: self.origin }
    }

    /// The cycle at which so many more blocks end.
    pub fn end_of(&self, blocks: usize) -> Cycle {
        self.blocks().start_of(self.blocks_made + blocks as u64).0
    }

    /// How many more blocks end before the one that holds a cycle.
    pub fn blocks_before(&self, at: Cycle) -> usize {
        (self.blocks().holding(at) - self.blocks_made) as usize
    }

    /// Whether the next block starts at `now`.
    pub fn is_at(&self, now: Cycle) -> bool {
        self.end_of(0) == now
    }

    /// Gives how many blocks it may have.
    pub fn begin_batch(&mut self) -> usize {
        self.batch.timing = Timing::new(self.blocks(), self.blocks_made);
        self.batch.kernel.get_or_insert_with(|| Kernel::for_rate(self.rate));
        let whole = self.blocks().in_a_batch();
        (whole - self.blocks_made % whole) as usize
    }

    /// The chip must have played to the end of these blocks, and no further.
    pub fn end_batch(&mut self, blocks: &mut [Block]) {
        let batch = &mut *self.batch;
        batch.add_steps(Step::Long);
        batch.add_steps(Step::Short);
        dispatch!(batch.instructions, simd => {
            for (rises, samples) in batch.rises.as_chunks_mut().0.iter_mut().zip(blocks.iter_mut()) {
                self.filters.run(simd, rises, samples);
            }
        });
        batch.move_on(blocks.len() * BLOCK_SAMPLES);
        self.blocks_made += blocks.len() as u64;
    }
}
