//! The noise channel's long loop, worked out once. Hi-hats make most of a song's edges, and looking them up is
//! several times quicker than shifting for them.

use super::counters::Divisor;
use super::kernel::is_just_past_a_phase;
use super::noise::Noise;
use super::synth::{Block, Timing};
use super::{DIVIDERS, LONGEST_STRETCH};
use crate::time::Cycle;
use std::sync::LazyLock;

/// In shifts.
const LENGTH: usize = 32_767;
/// The most shifts that are mixed in one go.
const MOST_SHIFTS: usize = LONGEST_STRETCH as usize / DIVIDERS[0] as usize;

/// A place is a number of shifts from where the register is 1. Places go on past the loop's end, so that the mixer
/// need not wrap.
struct LongLoop {
    /// By the register's value.
    places: [u16; LENGTH + 1],
    /// By place.
    flips_before: [u16; LENGTH + MOST_SHIFTS + 16],
    /// The places from which a shift flips the output.
    flips: [u16; (LENGTH + MOST_SHIFTS) / 2 + 128],
}

static LONG_LOOP: LazyLock<LongLoop> = LazyLock::new(|| {
    let mut table = LongLoop { places: [0; _], flips_before: [0; _], flips: [0; _] };
    let mut register = 1;
    let mut count = 0;
    for place in 0..table.flips_before.len() {
        table.places[register] = (place % LENGTH) as u16;
        table.flips_before[place] = count;
        // This entry stands only if the count then moves on.
        table.flips[usize::from(count)] = place as u16;
        let flips = (register ^ register >> 1) & 1;
        count += flips as u16;
        register = register >> 1 | flips << 14;
    }
    table
});

/// The long loop as it plays.
pub struct Hiss {
    table: &'static LongLoop,
    period: Divisor,
    place: usize,
    next_shift: Cycle,
}

impl Hiss {
    #[inline(always)]
    pub fn of(noise: &Noise) -> Self {
        let table = &*LONG_LOOP;
        let (register, next_shift) = noise.next_shift();
        let place = table.places[register as usize & LENGTH].into();
        Self { table, period: Divisor::new(noise.period()), place, next_shift }
    }

    /// The register holds the next 15 outputs.
    #[inline(always)]
    pub fn leave_in(self, noise: &mut Noise) {
        let ahead = self.table.flips_before[self.place..][..16].iter().enumerate();
        let register = ahead.fold(0, |register, (bit, flips)| register | (!flips & 1) << bit);
        noise.skip_to(u32::from(register) & LENGTH as u32, self.next_shift);
    }

    /// Where the shifts before `time` will leave it.
    #[inline(always)]
    fn place_at(&self, time: Cycle) -> usize {
        self.place + self.period.count(self.next_shift, time)
    }

    #[inline(always)]
    fn time_of(&self, place: usize) -> Cycle {
        self.next_shift + (place - self.place) as Cycle * self.period.get()
    }

    /// At place 0 it is low.
    #[inline(always)]
    pub fn is_high(&self) -> bool {
        self.table.flips_before[self.place] & 1 == 1
    }

    #[inline(always)]
    pub fn is_high_at(&self, time: Cycle) -> bool {
        self.table.flips_before[self.place_at(time)] & 1 == 1
    }

    /// Adds its edges before `end`. For an edge's time, `rise` gives how far the hiss then rises, and `since` when that
    /// last changed, or 0.
    #[inline(always)]
    pub fn play(
        &mut self,
        block: &mut Block,
        end: Cycle,
        rise: impl Fn(Cycle) -> f32,
        since: impl Fn(Cycle) -> Cycle,
    ) {
        let end_place = self.place_at(end);
        let [first, last] = [self.place, end_place].map(|place| usize::from(self.table.flips_before[place]));
        if first < last {
            let timing = block.timing;
            // Half of the shifts flip it.
            let mut add = block.short_steps(2 * self.period.get());
            let mut sign = if self.is_high() { -1.0 } else { 1.0 };
            for place in self.table.flips[first..last].iter().map(|place| usize::from(*place)) {
                let at = self.time_of(place);
                let mut position = timing.position(at);
                if is_just_past_a_phase(position) {
                    position = self.position_in_run(timing, place, since(at));
                }
                add(position, sign * rise(at));
                sign = -sign;
            }
        }
        self.next_shift = self.time_of(end_place);
        self.place = end_place;
    }

    /// Stored songs must play as they always have, and so an edge's position is counted from the first in its run of
    /// shifts, in rounded strides. It makes a difference only where that reaches back into the phase before.
    #[cold]
    #[inline(always)]
    fn position_in_run(&self, timing: Timing, place: usize, since: Cycle) -> u64 {
        const RUN: usize = 49;
        let rounded = |position: u64| position >> 18 << 18;
        let run = place - (place - self.place_at(since)) % RUN;
        let first = usize::from(self.table.flips[usize::from(self.table.flips_before[run])]);
        let stride = rounded(self.period.get() * timing.per_cycle);
        rounded(timing.position(self.time_of(first))) + (place - first) as u64 * stride
    }
}
