//! Mixing the triangle with noise and samples, whose edges are many.
//!
//! Merging three streams of edges mispredicts branches. So each voice's are taken eight at a time, and
//! look up what the other two are doing. On one cycle the triangle moves first, then the sample, then the noise.

use super::dmc::Bits;
use super::levels::{NOISE_LOAD, SAMPLE_LOAD, TRIANGLE_LOAD, rise};
use super::noise_edges::NoiseEdges;
use super::triangle::Ramp;
use crate::synth::batch::{Batch, Step};
use crate::synth::simd::{Floats, Integers, WIDTH, counting_from, integers, look_up};
use crate::time::Cycle;
use fearless_simd::prelude::*;

/// The three voices through one stretch. Times count from its start.
#[derive(Clone, Copy)]
pub struct TndMixer<'a> {
    pub start: Cycle,
    pub ramp: Ramp,
    pub bits: Bits<'a>,
    pub noise: Option<NoiseEdges>,
}

#[inline(always)]
fn load<S: Simd>(levels: Integers<S>, each: f32) -> Floats<S> {
    levels.to_float::<Floats<S>>() * each
}

// The loops work from copies, which the compiler can see that nothing changes.
impl TndMixer<'_> {
    #[inline(always)]
    pub fn play<S: Simd>(&self, simd: S, batch: &mut Batch) {
        self.play_triangle(simd, batch);
        self.play_sample(simd, batch);
        if let Some(noise) = &self.noise {
            self.play_noise(simd, noise, batch);
        }
    }

    #[inline(always)]
    fn triangle_load<S: Simd>(self, times: Floats<S>) -> Floats<S> {
        load(self.ramp.levels_after(self.ramp.edges.passed(times)), TRIANGLE_LOAD)
    }

    #[inline(always)]
    fn sample_load<S: Simd>(self, times: Floats<S>) -> Floats<S> {
        match self.bits.edges.count {
            0 => Floats::splat(times.simd, f32::from(self.bits.levels[0]) * SAMPLE_LOAD),
            _ => load(look_up(self.bits.levels, self.bits.edges.passed(times)), SAMPLE_LOAD),
        }
    }

    #[inline(always)]
    fn noise_load<S: Simd>(self, times: Floats<S>) -> Floats<S> {
        match &self.noise {
            None => Floats::splat(times.simd, 0.0),
            Some(noise) => load(noise.outputs(times), f32::from(noise.volume) * NOISE_LOAD),
        }
    }

    #[inline(always)]
    fn play_triangle<S: Simd>(self, simd: S, batch: &mut Batch) {
        let timing = batch.timing;
        batch.push_many(
            Step::Long,
            self.ramp.edges.count,
            #[inline(always)]
            |first| {
                let edges = counting_from(simd, first);
                let times = self.ramp.edges.times(edges);
                let before = self.ramp.levels_after(edges);
                let change = load(self.ramp.levels_after(edges + 1) - before, TRIANGLE_LOAD);
                let others = self.sample_load(times - 1.0) + self.noise_load(times - 1.0);
                (timing.positions(self.start, times), rise(others + load(before, TRIANGLE_LOAD), change))
            },
        );
    }

    #[inline(always)]
    fn play_sample<S: Simd>(&self, simd: S, batch: &mut Batch) {
        let timing = batch.timing;
        let edges = self.bits.edges;
        let mixer = *self;
        batch.push_many(
            Step::Short,
            edges.count,
            #[inline(always)]
            |first| {
                let times = edges.times(counting_from(simd, first));
                let positions = timing.positions(mixer.start, times);
                let levels = &mixer.bits.levels[first..first + 1 + WIDTH];
                let before = integers(simd, levels);
                let change = load(integers(simd, &levels[1..]) - before, SAMPLE_LOAD);
                let others = mixer.triangle_load(times) + mixer.noise_load(times - 1.0);
                (positions, rise(others + load(before, SAMPLE_LOAD), change))
            },
        );
    }

    #[inline(always)]
    fn play_noise<S: Simd>(&self, simd: S, noise: &NoiseEdges, batch: &mut Batch) {
        let timing = batch.timing;
        let (mixer, edges) = (*self, *noise);
        let count = noise.count();
        let change = Floats::splat(simd, f32::from(noise.volume) * NOISE_LOAD);
        let up_and_down = Floats::from_fn(simd, |element| [1.0, -1.0][element % 2]);
        let signs = up_and_down * if noise.starts_high { -1.0 } else { 1.0 };
        batch.push_many(
            Step::Short,
            count,
            #[inline(always)]
            |first| {
                let times = edges.times_from(simd, first);
                let positions = timing.positions(mixer.start, times);
                (positions, rise(mixer.triangle_load(times) + mixer.sample_load(times), change) * signs)
            },
        );
    }
}
