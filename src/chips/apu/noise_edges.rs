//! The noise channel's edges in its long loop, as the mixer takes them.

use super::lfsr_table::LFSR_TABLE;
use super::noise::Noise;
use crate::synth::edge_times::EdgeTimes;
use crate::synth::simd::{Floats, Integers, WIDTH, integers, look_up};
use crate::time::Cycle;
use fearless_simd::prelude::*;
use std::ops::Range;

/// The long loop through one stretch.
#[derive(Clone, Copy)]
pub struct NoiseEdges {
    shifts: EdgeTimes,
    place: usize,
    /// From that place on.
    flips: &'static [u16],
    pub starts_high: bool,
    pub volume: u8,
}

impl NoiseEdges {
    /// Leaves the channel at the stretch's end.
    #[inline(always)]
    pub fn take(noise: &mut Noise, stretch: &Range<Cycle>) -> Self {
        let (register, next_shift) = noise.next_shift();
        let period = noise.period();
        let shifts = EdgeTimes::new(next_shift, period, stretch);
        let place = LFSR_TABLE.place_of(register);
        noise.skip_to(
            LFSR_TABLE.register_at(place + shifts.count),
            next_shift + shifts.count as Cycle * period,
        );
        Self {
            shifts,
            place,
            flips: &LFSR_TABLE.flips[LFSR_TABLE.flips_before[place].into()..],
            starts_high: LFSR_TABLE.flips_before[place] & 1 == 1,
            volume: noise.volume(),
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        (LFSR_TABLE.flips_before[self.place + self.shifts.count] - LFSR_TABLE.flips_before[self.place]).into()
    }

    /// 1 for each time after which it is high, and otherwise 0.
    #[inline(always)]
    pub fn outputs<S: Simd>(&self, times: Floats<S>) -> Integers<S> {
        let places = self.shifts.passed(times) + self.place as i32;
        !(look_up(&LFSR_TABLE.bits, places >> 3) >> (places & 7)) & 1
    }

    #[inline(always)]
    pub fn times_from<S: Simd>(&self, simd: S, edge: usize) -> Floats<S> {
        self.shifts.times(integers(simd, &self.flips[edge..edge + WIDTH]) - self.place as i32)
    }
}
