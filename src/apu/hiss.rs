//! The noise channel's long loop, worked out once. Hi-hats make most of a song's edges, and looking them up is
//! several times quicker than shifting for them.

use super::lanes::{Floats, Integers, LANES, WINDOW, integers, look_up};
use super::noise::Noise;
use super::pace::Pace;
use super::rounding::{self, RUN};
use super::timing::Blocks;
use super::{DIVIDERS, LONGEST_STRETCH};
use crate::time::Cycle;
use fearless_simd::prelude::*;
use std::ops::Range;

/// In shifts.
const LENGTH: usize = 32_767;
/// Places go on past the loop's end, for the longest stretch and a little more, so that the mixer need not wrap.
const PLACES: usize = LENGTH + LONGEST_STRETCH as usize / DIVIDERS[0] as usize + 8 * (WINDOW + 1);

/// A place is a number of shifts from where the register is 1.
struct LongLoop {
    /// By the register's value.
    places: [u16; LENGTH + 1],
    /// The register's lowest bit at each place, eight to a byte. The output is high while it is 0.
    bits: [u8; PLACES.div_ceil(8)],
    /// By place.
    flips_before: [u16; PLACES],
    /// The places from which a shift flips the output.
    flips: [u16; PLACES / 2 + 128],
}

static LONG_LOOP: LongLoop = {
    let mut table = LongLoop { places: [0; _], bits: [0; _], flips_before: [0; _], flips: [0; _] };
    let (mut register, mut count, mut place) = (1, 0, 0);
    while place < PLACES {
        table.places[register] = (place % LENGTH) as u16;
        table.bits[place / 8] |= (register as u8 & 1) << (place % 8);
        table.flips_before[place] = count as u16;
        // This entry stands only if the count then moves on.
        table.flips[count] = place as u16;
        let flips = (register ^ register >> 1) & 1;
        count += flips;
        register = register >> 1 | flips << 14;
        place += 1;
    }
    table
};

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
        let place = usize::from(LONG_LOOP.places[register as usize & LENGTH]);
        let end = place + shifts.count;
        // The register holds its own next 15 lowest bits.
        let ahead = u32::from_le_bytes(*LONG_LOOP.bits[end / 8..].first_chunk().expect("the table runs on"));
        noise.skip_to(ahead >> (end % 8) & LENGTH as u32, next_shift + shifts.count as Cycle * period);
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
