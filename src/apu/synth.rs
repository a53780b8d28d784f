//! Band-limited synthesis: steps at chip cycles in, samples at any rate out.
//!
//! It works in blocks of a fixed size on a fixed grid, so how a caller asks for samples cannot change them.

use super::filter::{Filter, Filters};
use super::kernel::{BLOCK_SAMPLES, DELAY, FRACTION_BITS, Kernel, Lines, Rises, SPAN};
use crate::cpu;
use crate::error::Result;
use crate::stored::{LARGEST, Stored, stored};
use crate::time::{CPU_HZ, Cycle};
use std::sync::Arc;

/// How many samples at the very start come before time zero.
pub const LEAD_IN: usize = DELAY;

/// Brings a four-voice tune to a few decibels under full scale.
const BASE_GAIN: f64 = 1.5;
/// Short steps this many cycles apart are too few to be worth their own lines.
const SPARSE: Cycle = 128;

#[derive(Clone)]
pub struct Synth {
    rate: u32,
    /// The cycle of sample 0.
    origin: Cycle,
    blocks_made: u64,
    rises: Box<Aligned>,
    lines: Box<Lines>,
    has_lines: bool,
    filters: Filters,
    timing: Timing,
    kernel: Option<Arc<Kernel>>,
}

stored!(Synth {
    "rate": rate where Between(8000.0, 384000.0);
    "origin": origin where AtMost(LARGEST);
    "blocks_made": blocks_made where AtMost(5e10);
    "rises": rises where Between(-100.0, 100.0);
    "filters": filters;
} unstored { lines, has_lines, timing, kernel });

/// A group of lanes that straddles two of the processor's cache lines is several times slower.
#[derive(Clone)]
#[repr(align(64))]
struct Aligned(Rises);

impl Stored for Box<Aligned> {
    fn store(&self) -> serde_json::Value {
        self.0.store()
    }

    fn load(value: &serde_json::Value) -> Result<Self> {
        Rises::load(value).map(|rises| Self::new(Aligned(rises)))
    }
}

/// Where cycles fall in the block being made.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    /// That of cycle 0, which has wrapped round.
    zero: u64,
    pub per_cycle: u64,
}

impl Timing {
    #[inline(always)]
    pub fn position(self, at: Cycle) -> u64 {
        self.zero.wrapping_add(at.wrapping_mul(self.per_cycle))
    }
}

/// The block being made, for adding steps to.
pub struct Block<'a> {
    pub timing: Timing,
    kernel: &'a Kernel,
    rises: &'a mut Rises,
    lines: &'a mut Lines,
    has_lines: &'a mut bool,
}

impl Block<'_> {
    #[inline(always)]
    pub fn step(&mut self, at: Cycle, height: f32) {
        self.kernel.add_step(self.rises, self.timing.position(at), height);
    }

    /// For hiss and samples, whose edges are about `apart` cycles apart. It gives what adds a step, by its position
    /// and its height.
    #[inline(always)]
    pub fn short_steps(&mut self, apart: Cycle) -> impl FnMut(u64, f32) {
        *self.has_lines |= apart < SPARSE;
        let has_lines = *self.has_lines;
        let (kernel, rises, lines) = (self.kernel, &mut *self.rises, &mut *self.lines);
        #[inline(always)]
        move |position, height| match has_lines {
            true => kernel.add_short_step_to_line(lines, position, height),
            false => kernel.add_short_step(rises, position, height),
        }
    }
}

impl Synth {
    pub fn new(rate: u32, origin: Cycle) -> Self {
        Self {
            rate,
            origin,
            blocks_made: 0,
            rises: Box::new(Aligned([0.0; _])),
            lines: Box::default(),
            has_lines: false,
            filters: Filters::default(),
            timing: Timing::default(),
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
        self.rises.0.fill(0.0);
        self.filters = other.filters.emptied();
        self.kernel.clone_from(&other.kernel);
    }

    /// Takes over the sound that another, in step with it, has yet to give out.
    pub(super) fn absorb(&mut self, other: &Self) {
        self.rises.0.iter_mut().zip(&other.rises.0).for_each(|(own, other)| *own += other);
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
        let per_cycle = (u64::from(self.rate) << FRACTION_BITS) / CPU_HZ;
        let first_position = (late << FRACTION_BITS) / CPU_HZ;
        self.timing = Timing { zero: first_position.wrapping_sub(cycle.wrapping_mul(per_cycle)), per_cycle };
        self.start_of(self.blocks_made + 1).0
    }

    #[inline(always)]
    pub(super) fn block(&mut self) -> Block<'_> {
        let kernel = self.kernel.get_or_insert_with(|| Kernel::for_rate(self.rate));
        Block {
            timing: self.timing,
            kernel,
            rises: &mut self.rises.0,
            lines: &mut self.lines,
            has_lines: &mut self.has_lines,
        }
    }

    pub fn end_block(&mut self, samples: &mut [f32; BLOCK_SAMPLES]) {
        cpu::widest(
            #[inline(always)]
            || self.end_block_portably(samples),
        );
    }

    #[inline(always)]
    pub(super) fn end_block_portably(&mut self, samples: &mut [f32; BLOCK_SAMPLES]) {
        let rises = &mut self.rises.0;
        if std::mem::take(&mut self.has_lines) {
            self.lines.move_to(rises);
        }
        self.filters.run(rises.first_chunk().expect("a block is shorter"), samples);
        rises.copy_within(BLOCK_SAMPLES.., 0);
        rises[SPAN..].fill(0.0);
        self.blocks_made += 1;
    }
}
