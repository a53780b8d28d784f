//! Band-limited synthesis: steps at chip cycles in, samples at any rate out.
//!
//! It works in blocks of a fixed size on a fixed grid, so how a caller asks for samples cannot change them.

use super::filter::{Filter, Filters};
use super::kernel::{DELAY, FRACTION_BITS, Hiss, Kernel, SPAN, Step};
use crate::stored::{LARGEST, stored};
use crate::time::{CPU_HZ, Cycle};
use std::sync::Arc;

pub const BLOCK_SAMPLES: usize = 128;
/// How many samples at the very start come before time zero.
pub const LEAD_IN: usize = DELAY;

/// Brings a four-voice tune to a few decibels under full scale.
const BASE_GAIN: f64 = 1.5;

#[derive(Clone)]
pub struct Synth {
    rate: u32,
    /// The cycle of sample 0.
    origin: Cycle,
    blocks_made: u64,
    rises: Vec<f32>,
    filters: Filters,
    block: Block,
    kernel: Option<Arc<Kernel>>,
}

stored!(Synth {
    "rate": rate where Between(8000.0, 384000.0);
    "origin": origin where AtMost(LARGEST);
    "blocks_made": blocks_made where AtMost(5e10);
    "rises": rises where Between(-100.0, 100.0), Length(BLOCK_SAMPLES+SPAN);
    "filters": filters;
} unstored { block, kernel });

/// The block being made. Positions are in 2⁻⁴⁰ of a sample.
#[derive(Clone)]
struct Block {
    first_cycle: Cycle,
    first_position: u64,
    per_cycle: u64,
    steps: Vec<Step>,
    hiss: Vec<Hiss>,
}

impl Default for Block {
    /// With room for the edges of the busiest block at the usual rates, so that a new peak allocates nothing.
    fn default() -> Self {
        Self {
            first_cycle: 0,
            first_position: 0,
            per_cycle: 0,
            steps: Vec::with_capacity(2048),
            hiss: Vec::with_capacity(512),
        }
    }
}

/// Drops the bits of a position that the kernel has no use for.
#[inline(always)]
fn for_kernel(position: u64) -> u32 {
    (position >> (40 - FRACTION_BITS)) as u32
}

impl Block {
    #[inline(always)]
    fn step(&self, at: Cycle, height: f32) -> Step {
        let position = self.first_position + (at - self.first_cycle) * self.per_cycle;
        Step { position: for_kernel(position), height }
    }
}

impl Synth {
    pub fn new(rate: u32, origin: Cycle) -> Self {
        Self {
            rate,
            origin,
            blocks_made: 0,
            rises: vec![0.0; BLOCK_SAMPLES + SPAN],
            filters: Filters::default(),
            block: Block::default(),
            kernel: None,
        }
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

    /// Starts afresh, in step with another that is between two blocks.
    pub(super) fn start_beside(&mut self, other: &Self) {
        self.rate = other.rate;
        self.origin = other.origin;
        self.blocks_made = other.blocks_made;
        self.rises.fill(0.0);
        self.filters = other.filters.emptied();
        self.kernel.clone_from(&other.kernel);
    }

    /// Takes over the sound that another, in step with it, has yet to give out.
    pub(super) fn absorb(&mut self, other: &Self) {
        self.rises.iter_mut().zip(&other.rises).for_each(|(own, other)| *own += other);
        self.filters.absorb(&other.filters);
    }

    /// The first cycle of a block, and how far into the block's first sample it falls, in 1 / CPU_HZ.
    fn start_of(&self, block: u64) -> (Cycle, u64) {
        let exact = block * BLOCK_SAMPLES as u64 * CPU_HZ;
        let cycle = exact.div_ceil(self.rate.into());
        (self.origin + cycle, cycle * u64::from(self.rate) - exact)
    }

    /// Whether the next block starts at `now`.
    pub fn is_at(&self, now: Cycle) -> bool {
        self.start_of(self.blocks_made).0 == now
    }

    /// Starts the next block, and gives the cycle at which it ends.
    pub fn begin_block(&mut self) -> Cycle {
        let (cycle, late) = self.start_of(self.blocks_made);
        self.block.first_cycle = cycle;
        self.block.first_position = (late << 40) / CPU_HZ;
        self.block.per_cycle = (u64::from(self.rate) << 40) / CPU_HZ;
        self.start_of(self.blocks_made + 1).0
    }

    #[inline(always)]
    pub fn step(&mut self, at: Cycle, height: f32) {
        self.block.steps.push(self.block.step(at, height));
    }

    /// Steps up and down by turns, `period` apart from `at`: one for each bit that is set in `edges`.
    #[inline(always)]
    pub fn hiss(&mut self, at: Cycle, period: Cycle, edges: u64, height: f32) {
        let stride = for_kernel(period * self.block.per_cycle);
        self.block.hiss.push(Hiss { first: self.block.step(at, height), stride, edges });
    }

    /// Every path does the same multiplications and additions on each sample in the same order, with no fused
    /// multiply-add, so all CPUs give the same bits.
    pub fn end_block(&mut self, samples: &mut [f32; BLOCK_SAMPLES]) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") {
            // SAFETY: the CPU has just been seen to have both.
            return unsafe { self.end_block_with_avx2(samples) };
        }
        self.end_block_portably(samples);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1")]
    fn end_block_with_avx2(&mut self, samples: &mut [f32; BLOCK_SAMPLES]) {
        self.end_block_portably(samples);
    }

    #[inline(always)]
    pub(super) fn end_block_portably(&mut self, samples: &mut [f32; BLOCK_SAMPLES]) {
        let kernel = self.kernel.get_or_insert_with(|| Kernel::for_rate(self.rate));
        kernel.add(&self.block.steps, &self.block.hiss, &mut self.rises);
        self.block.steps.clear();
        self.block.hiss.clear();
        let rises: &mut [f32; BLOCK_SAMPLES + SPAN] =
            self.rises.first_chunk_mut().expect("it is made that long");
        self.filters.run(rises.first_chunk().expect("a block is shorter"), samples);
        rises.copy_within(BLOCK_SAMPLES.., 0);
        rises[SPAN..].fill(0.0);
        self.blocks_made += 1;
    }
}
