//! Which phase a short step takes when it falls just past the start of one.
//!
//! Stored songs must play as they always have. So such a step's position is rounded down as it always was, which may
//! reach back into the phase before. That is one step in a thousand.

use super::kernel::HISS_PHASE_BITS;
use super::lanes::{LANES, Unsigned};
use super::timing::{Blocks, FRACTION_BITS, Position};
use crate::time::{CPU_HZ, Cycle};
use fearless_simd::prelude::*;

/// A rounded position counts from its block's start, and has this many bits below the sample.
const BITS: u32 = 40;
/// Hiss is counted in strides from the first edge in its run, which has at most this many shifts.
pub const RUN: usize = 49;
const PHASE: Position = 1 << (FRACTION_BITS - HISS_PHASE_BITS);
/// Rounding moves a step back by less than this.
const REACH: Position = PHASE / 1024;

fn per_cycle(blocks: Blocks) -> u64 {
    (u64::from(blocks.rate) << BITS) / CPU_HZ
}

/// The rounded position of a sample's bit.
pub fn of_bit(blocks: Blocks, at: Cycle) -> u64 {
    let (start, late) = blocks.start_of(blocks.holding(at));
    (late << BITS) / CPU_HZ + (at - start) * per_cycle(blocks)
}

/// That of the edge of hiss that is so many shifts after the first in its run.
pub fn of_hiss(blocks: Blocks, first: Cycle, period: Cycle, shifts: usize) -> u64 {
    let shortened = |position: u64| position >> 18 << 18;
    shortened(of_bit(blocks, first)) + shifts as u64 * shortened(period * per_cycle(blocks))
}

/// Moves a position back if its rounded one is in the phase before.
#[inline(always)]
pub fn settle(position: Position, rounded: impl FnOnce() -> u64) -> Position {
    let is_late_in_its_phase = |rounded: u64| rounded >> (BITS - HISS_PHASE_BITS - 1) & 1 == 1;
    if position % PHASE < REACH && is_late_in_its_phase(rounded()) { position - REACH } else { position }
}

/// The same for the first `count` lanes. `rounded` is given a lane.
#[inline(always)]
pub fn settle_lanes<S: Simd>(
    positions: Unsigned<S>,
    count: usize,
    rounded: impl Fn(usize) -> u64,
) -> Unsigned<S> {
    if (positions & (PHASE - REACH)).simd_eq(0).any_true() {
        return Unsigned::load_array(positions.simd, settle_each(positions.to_array(), count, &rounded));
    }
    positions
}

#[cold]
#[inline(never)]
fn settle_each(
    mut positions: [Position; LANES],
    count: usize,
    rounded: &dyn Fn(usize) -> u64,
) -> [Position; LANES] {
    for (lane, position) in positions.iter_mut().enumerate().take(count) {
        *position = settle(*position, || rounded(lane));
    }
    positions
}
