//! Mixing the triangle, the noise and the samples, which bend each other's levels.

use super::dmc::{Bits, Dmc};
use super::levels::tnd_level;
use super::noise::Noise;
use super::noise_edges::NoiseEdges;
use super::tnd_mixer::TndMixer;
use super::triangle::{Ramp, Triangle};
use crate::chips::timer::{Channel, NEVER};
use crate::synth::batch::{Batch, Step};
use crate::time::Cycle;
use fearless_simd::dispatch;
use std::ops::Range;

/// The three, or those of them that are heard.
pub struct HeardTnd<'a> {
    pub triangle: Option<&'a mut Triangle>,
    pub noise: Option<&'a mut Noise>,
    pub dmc: Option<&'a mut Dmc>,
}

#[inline(always)]
fn level_of(channel: &Option<&mut impl Channel>) -> u8 {
    channel.as_ref().map_or(0, |channel| channel.level())
}

#[inline(always)]
fn next_edge_of(channel: &Option<&mut impl Channel>) -> Cycle {
    channel.as_ref().map_or(NEVER, |channel| channel.next_edge())
}

impl HeardTnd<'_> {
    fn level(&self) -> f32 {
        tnd_level(level_of(&self.triangle), level_of(&self.noise), level_of(&self.dmc))
    }

    /// Adds every edge in the stretch, and says whether there may have been any.
    #[inline(always)]
    pub fn add_edges(mut self, stretch: &Range<Cycle>, batch: &mut Batch) -> bool {
        self.noise = self.noise.filter(|noise| noise.volume() > 0);
        let next_shift = self.noise.as_ref().map_or(NEVER, |noise| noise.next_shift().1);
        if next_shift.min(next_edge_of(&self.triangle)).min(next_edge_of(&self.dmc)) >= stretch.end {
            return false;
        }
        if self.noise.as_ref().is_none_or(|noise| noise.is_long_loop()) {
            self.mix_long_loop(stretch, batch);
        } else {
            self.mix_metallic(stretch.end, batch);
        }
        true
    }

    #[inline(never)]
    fn mix_long_loop(&mut self, stretch: &Range<Cycle>, batch: &mut Batch) {
        let mixer = TndMixer {
            start: stretch.start,
            ramp: self.triangle.as_mut().map_or(Ramp::SILENT, |triangle| triangle.take_ramp(stretch)),
            bits: self.dmc.as_mut().map_or(Bits::SILENT, |dmc| dmc.take_bits(stretch)),
            noise: self.noise.as_mut().map(|noise| NoiseEdges::take(noise, stretch)),
        };
        dispatch!(batch.instructions, simd => mixer.play(simd, batch));
    }

    /// The short loop has a pitch, so each of its edges is placed exactly.
    #[inline(never)]
    fn mix_metallic(mut self, end: Cycle, batch: &mut Batch) {
        let last = &mut self.level();
        loop {
            let next_step = next_edge_of(&self.triangle);
            let until = next_step.min(next_edge_of(&self.dmc)).min(end);
            if let Some(noise) = &mut self.noise {
                let with = |noise| tnd_level(level_of(&self.triangle), noise, level_of(&self.dmc));
                let levels = [0, noise.volume()].map(with);
                noise.take_edges(until, |at, is_high| batch.step_to(levels[usize::from(is_high)], last, at));
            }
            if until == end {
                return;
            }
            if until == next_step {
                self.triangle.iter_mut().for_each(|triangle| triangle.take_edge());
                batch.step_to(self.level(), last, until);
            } else {
                self.dmc.iter_mut().for_each(|dmc| dmc.take_edge());
                let position = batch.timing.position(until);
                let level = self.level();
                batch.push(Step::Short, position, level - std::mem::replace(last, level));
            }
        }
    }
}
