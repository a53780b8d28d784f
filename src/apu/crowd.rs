//! Mixing the triangle with hiss and samples, whose edges come in crowds.
//!
//! Taking the edges in order of time would be a guess at every turn. So each voice's are taken eight at a time, and
//! look up what the other two are doing. On one cycle the triangle moves first, then the sample, then the hiss.

use super::batch::{Batch, Step};
use super::dmc::Bits;
use super::hiss::Hiss;
use super::lanes::{Floats, Integers, LANES, counting_from, integers, look_up};
use super::levels::{NOISE_LOAD, SAMPLE_LOAD, TRIANGLE_LOAD, rise};
use super::rounding::{self, settle_lanes};
use super::timing::Blocks;
use super::triangle::Ramp;
use crate::time::Cycle;
use fearless_simd::prelude::*;

/// The three voices through one stretch. Times count from its start.
#[derive(Clone, Copy)]
pub struct Crowd<'a> {
    pub start: Cycle,
    pub blocks: Blocks,
    /// The cycles of the beats and the writes within it.
    pub stops: &'a [Cycle],
    pub ramp: Ramp,
    pub bits: Bits<'a>,
    pub hiss: Option<Hiss>,
}

#[inline(always)]
fn load<S: Simd>(levels: Integers<S>, each: f32) -> Floats<S> {
    levels.to_float::<Floats<S>>() * each
}

// The loops work from copies, which the compiler can see that nothing changes.
impl Crowd<'_> {
    #[inline(always)]
    pub fn play<S: Simd>(&self, simd: S, batch: &mut Batch) {
        self.play_triangle(simd, batch);
        self.play_sample(simd, batch);
        if let Some(hiss) = &self.hiss {
            self.play_hiss(simd, hiss, batch);
        }
    }

    #[inline(always)]
    fn triangle_load<S: Simd>(self, times: Floats<S>) -> Floats<S> {
        load(self.ramp.levels_after(self.ramp.pace.passed(times)), TRIANGLE_LOAD)
    }

    #[inline(always)]
    fn sample_load<S: Simd>(self, times: Floats<S>) -> Floats<S> {
        match self.bits.pace.count {
            0 => Floats::splat(times.simd, f32::from(self.bits.levels[0]) * SAMPLE_LOAD),
            _ => load(look_up(self.bits.levels, self.bits.pace.passed(times)), SAMPLE_LOAD),
        }
    }

    #[inline(always)]
    fn hiss_load<S: Simd>(self, times: Floats<S>) -> Floats<S> {
        match &self.hiss {
            None => Floats::splat(times.simd, 0.0),
            Some(hiss) => load(hiss.outputs(times), f32::from(hiss.volume) * NOISE_LOAD),
        }
    }

    #[inline(always)]
    fn play_triangle<S: Simd>(self, simd: S, batch: &mut Batch) {
        let timing = batch.timing;
        batch.push_many(
            Step::Long,
            self.ramp.pace.count,
            #[inline(always)]
            |first| {
                let edges = counting_from(simd, first);
                let times = self.ramp.pace.times(edges);
                let before = self.ramp.levels_after(edges);
                let change = load(self.ramp.levels_after(edges + 1) - before, TRIANGLE_LOAD);
                let others = self.sample_load(times - 1.0) + self.hiss_load(times - 1.0);
                (timing.positions(self.start, times), rise(others + load(before, TRIANGLE_LOAD), change))
            },
        );
    }

    #[inline(always)]
    fn play_sample<S: Simd>(&self, simd: S, batch: &mut Batch) {
        let timing = batch.timing;
        let pace = self.bits.pace;
        let crowd = *self;
        batch.push_many(
            Step::Short,
            pace.count,
            #[inline(always)]
            |first| {
                let times = pace.times(counting_from(simd, first));
                let rounded = move |lane| self.rounded_bit(first + lane);
                let positions =
                    settle_lanes(timing.positions(crowd.start, times), pace.count - first, rounded);
                let levels = &crowd.bits.levels[first..first + 1 + LANES];
                let before = integers(simd, levels);
                let change = load(integers(simd, &levels[1..]) - before, SAMPLE_LOAD);
                let others = crowd.triangle_load(times) + crowd.hiss_load(times - 1.0);
                (positions, rise(others + load(before, SAMPLE_LOAD), change))
            },
        );
    }

    #[inline(always)]
    fn play_hiss<S: Simd>(&self, simd: S, hiss: &Hiss, batch: &mut Batch) {
        let timing = batch.timing;
        let (crowd, edges) = (*self, *hiss);
        let count = hiss.edges();
        let change = Floats::splat(simd, f32::from(hiss.volume) * NOISE_LOAD);
        let up_and_down = Floats::from_fn(simd, |lane| [1.0, -1.0][lane % 2]);
        let signs = up_and_down * if hiss.starts_high { -1.0 } else { 1.0 };
        batch.push_many(
            Step::Short,
            count,
            #[inline(always)]
            |first| {
                let times = edges.times_from(simd, first);
                let rounded = move |lane| self.rounded_hiss(hiss, first + lane);
                let positions = settle_lanes(timing.positions(crowd.start, times), count - first, rounded);
                (positions, rise(crowd.triangle_load(times) + crowd.sample_load(times), change) * signs)
            },
        );
    }

    fn rounded_bit(&self, bit: usize) -> u64 {
        rounding::of_bit(self.blocks, self.start + Cycle::from(self.bits.pace.time(bit)))
    }

    /// Runs of shifts begin afresh with each write, block and beat, and each edge of the other two voices.
    fn rounded_hiss(&self, hiss: &Hiss, edge: usize) -> u64 {
        let blocks = self.blocks;
        let time = hiss.time(edge);
        let at = self.start + Cycle::from(time);
        let (block_start, _) = blocks.start_of(blocks.holding(at));
        let stop = self.stops.iter().copied().rfind(|stop| *stop <= at).unwrap_or(0);
        let stop = block_start.max(stop).saturating_sub(self.start) as u32;
        let since = stop.max(self.ramp.pace.latest(time)).max(self.bits.pace.latest(time));
        hiss.rounded(blocks, self.start, edge, since)
    }
}
