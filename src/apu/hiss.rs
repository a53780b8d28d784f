//! The noise channel's edges in its long loop, as the mixer takes them.

use super::lanes::{Floats, Integers, LANES, integers, look_up};
use super::long_loop::LONG_LOOP;
use super::noise::Noise;
use super::pace::Pace;
use super::rounding::{self, RUN};
use super::timing::Blocks;
use crate::time::Cycle;
use fearless_simd::prelude::*;
use std::ops::Range;

/// The long loop through one stretch.
#[derive(Clone, Copy)]
pub struct Hiss {
    shifts: Pace,
    period: Cycle,
    place: usize,
    /// From that place on.
    flips: &'static [u16],
    pub starts_high: bool,
    pub volume: u8,
}

impl Hiss {
    /// Leaves the channel at the stretch's end.
    #[inline(always)]
    pub fn take(noise: &mut Noise, stretch: &Range<Cycle>) -> Self {
        let (register, next_shift) = noise.next_shift();
        let period = noise.period();
        let shifts = Pace::new(next_shift, period, stretch);
        let place = LONG_LOOP.place_of(register);
        noise.skip_to(
            LONG_LOOP.register_at(place + shifts.count),
            next_shift + shifts.count as Cycle * period,
        );
        Self {
            shifts,
            period,
            place,
            flips: &LONG_LOOP.flips[LONG_LOOP.flips_before[place].into()..],
            starts_high: LONG_LOOP.flips_before[place] & 1 == 1,
            volume: noise.volume(),
        }
    }

    /// How many edges the first `shifts` make.
    #[inline(always)]
    fn edges_in(&self, shifts: usize) -> usize {
        (LONG_LOOP.flips_before[self.place + shifts] - LONG_LOOP.flips_before[self.place]).into()
    }

    #[inline(always)]
    pub fn edges(&self) -> usize {
        self.edges_in(self.shifts.count)
    }

    /// 1 for each time after which it is high, and otherwise 0.
    #[inline(always)]
    pub fn outputs<S: Simd>(&self, times: Floats<S>) -> Integers<S> {
        let places = self.shifts.passed(times) + self.place as i32;
        !(look_up(&LONG_LOOP.bits, places >> 3) >> (places & 7)) & 1
    }

    #[inline(always)]
    pub fn times_from<S: Simd>(&self, simd: S, edge: usize) -> Floats<S> {
        self.shifts.times(integers(simd, &self.flips[edge..edge + LANES]) - self.place as i32)
    }

    fn shift_of(&self, edge: usize) -> usize {
        usize::from(self.flips[edge]) - self.place
    }

    pub fn time(&self, edge: usize) -> u32 {
        self.shifts.time(self.shift_of(edge))
    }

    /// An edge's rounded position, with runs of shifts that begin at the time `since`. Times count from `start`.
    pub fn rounded(&self, blocks: Blocks, start: Cycle, edge: usize, since: u32) -> u64 {
        let shift = self.shift_of(edge);
        let first = self.edges_in(shift - (shift - self.shifts.before(since)) % RUN);
        rounding::of_hiss(
            blocks,
            start + Cycle::from(self.time(first)),
            self.period,
            shift - self.shift_of(first),
        )
    }
}
