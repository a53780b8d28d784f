//! Where the chip's cycles fall among the samples.

use super::simd::{Floats, Integers, Unsigned};
use crate::time::{CPU_HZ, Cycle};
use fearless_simd::prelude::*;

pub const BLOCK_SAMPLES: usize = 128;
/// Blocks are made up to this many at a time.
pub const BATCH_BLOCKS: usize = 8;
pub const BATCH_SAMPLES: usize = BATCH_BLOCKS * BLOCK_SAMPLES;
/// No batch has more cycles, so no stretch of mixing has.
pub const LONGEST_STRETCH: Cycle = 3 << 14;

/// A sample of a batch in the top bits, and a fraction of one in the rest.
pub type Position = u32;
pub const FRACTION_BITS: u32 = Position::BITS - BATCH_SAMPLES.ilog2();
/// Positions are worked out with this many bits more, so that rounding never takes a cycle out of its sample.
const FINE_BITS: u32 = 16;

/// The fixed grid of blocks.
#[derive(Clone, Copy, Default)]
pub struct Blocks {
    pub rate: u32,
    /// The cycle of sample 0.
    pub origin: Cycle,
}

impl Blocks {
    /// A block's first cycle, and how far into its first sample that falls, in 1 / CPU_HZ.
    pub fn start_of(self, block: u64) -> (Cycle, u64) {
        let exact = block * BLOCK_SAMPLES as u64 * CPU_HZ;
        let cycle = exact.div_ceil(self.rate.into());
        (self.origin + cycle, cycle * u64::from(self.rate) - exact)
    }

    /// How many a whole batch has. A batch never runs past a multiple of it.
    pub fn in_a_batch(self) -> u64 {
        ((LONGEST_STRETCH - 1) * u64::from(self.rate) / (BLOCK_SAMPLES as u64 * CPU_HZ))
            .min(BATCH_BLOCKS as u64)
    }

    pub fn holding(self, at: Cycle) -> u64 {
        (at - self.origin) * u64::from(self.rate) / (BLOCK_SAMPLES as u64 * CPU_HZ)
    }
}

/// Positions in one batch.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    /// The fine position of cycle 0, which has wrapped round.
    zero: u64,
    per_cycle: u64,
}

impl Timing {
    /// It reckons from where a whole batch would start, so that every batch gives a cycle the same fraction.
    pub fn new(blocks: Blocks, first_block: u64) -> Self {
        const BITS: u32 = FRACTION_BITS + FINE_BITS;
        let fine = |time: u64| (time << BITS).div_ceil(CPU_HZ);
        let skipped = first_block % blocks.in_a_batch();
        let (cycle, late) = blocks.start_of(first_block - skipped);
        let per_cycle = fine(blocks.rate.into());
        let first = fine(late).wrapping_sub((skipped * BLOCK_SAMPLES as u64) << BITS);
        Self { zero: first.wrapping_sub(cycle.wrapping_mul(per_cycle)), per_cycle }
    }

    #[inline(always)]
    fn fine_position(&self, at: Cycle) -> u64 {
        self.zero.wrapping_add(at.wrapping_mul(self.per_cycle))
    }

    #[inline(always)]
    pub fn position(&self, at: Cycle) -> Position {
        (self.fine_position(at) >> FINE_BITS) as Position
    }

    /// The same for times that count from `start`, within one stretch.
    #[inline(always)]
    pub fn positions<S: Simd>(&self, start: Cycle, times: Floats<S>) -> Unsigned<S> {
        let coarse = |fine: u64| (fine >> FINE_BITS) as Position;
        let rest = |fine: u64| (fine % (1 << FINE_BITS)) as u32;
        let start = self.fine_position(start);
        let times = times.to_int::<Integers<S>>().cast_unsigned();
        let carried = (times * rest(self.per_cycle) + rest(start)) >> FINE_BITS;
        times * coarse(self.per_cycle) + coarse(start) + carried
    }
}
