//! A pulse's wave while its settings stand still, and mixing one or two of them.

use super::timer::NEVER;
use crate::synth::batch::{Batch, Step};
use crate::synth::edge_times::EdgeTimes;
use crate::synth::simd::{Floats, Integers, counting_from};
use crate::time::Cycle;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Square {
    pub is_high: bool,
    pub volume: u8,
    pub next_edge: Cycle,
    /// From that edge to the one after.
    pub next_run: Cycle,
    pub wavelength: Cycle,
}

/// A square through one stretch.
#[derive(Clone, Copy)]
struct Edges {
    /// The first edge with every second one after it, and the others.
    even: EdgeTimes,
    odd: EdgeTimes,
    starts_high: bool,
    volume: u8,
}

impl Square {
    pub const SILENT: Self = Self { is_high: false, volume: 0, next_edge: NEVER, next_run: 0, wavelength: 0 };

    #[inline(always)]
    fn edges(self, stretch: &Range<Cycle>) -> Edges {
        Edges {
            even: EdgeTimes::new(self.next_edge, self.wavelength, stretch),
            odd: EdgeTimes::new(self.next_edge.saturating_add(self.next_run), self.wavelength, stretch),
            starts_high: self.is_high,
            volume: self.volume,
        }
    }
}

/// Adds every edge in the stretch, of two squares that bend each other. `mix` gives the level for the sum of theirs.
#[inline(never)]
pub fn mix_squares(squares: [Square; 2], mix: fn(u8) -> f32, stretch: &Range<Cycle>, batch: &mut Batch) {
    let first = squares[0].edges(stretch);
    let second = squares[1].edges(stretch);
    let alone = [first.volume, second.volume].map(mix);
    let together = mix(first.volume + second.volume);
    dispatch!(batch.instructions, simd => {
        // On one cycle the first moves before the second.
        first.play(simd, [alone[0], together - alone[1]], second, 1.0, stretch.start, batch);
        second.play(simd, [alone[1], together - alone[0]], first, 0.0, stretch.start, batch);
    });
}

impl Edges {
    /// `rises` are its heights while the other was low, and high, `lag` cycles before.
    #[inline(always)]
    fn play<S: Simd>(self, simd: S, rises: [f32; 2], other: Self, lag: f32, start: Cycle, batch: &mut Batch) {
        let timing = batch.timing;
        let is_even = (counting_from(simd, 0) & 1).simd_eq(0);
        let first_sign = Floats::splat(simd, if self.starts_high { -1.0 } else { 1.0 });
        let signs = is_even.select(first_sign, -first_sign);
        batch.push_many(
            Step::Long,
            self.even.count + self.odd.count,
            #[inline(always)]
            |first| {
                let waves: Integers<S> = counting_from(simd, first) >> 1;
                let times = is_even.select(self.even.times(waves), self.odd.times(waves));
                let flips = other.even.passed(times - lag) + other.odd.passed(times - lag);
                let other_is_low = (flips & 1).simd_eq(i32::from(other.starts_high));
                (timing.positions(start, times), other_is_low.select(signs * rises[0], signs * rises[1]))
            },
        );
    }
}
