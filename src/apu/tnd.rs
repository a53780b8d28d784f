//! Mixing the triangle, the noise and the samples, which bend each other's levels.

use super::batch::{Batch, Step};
use super::crowd::Crowd;
use super::dmc::{Bits, Dmc};
use super::hiss::Hiss;
use super::levels::tnd_level;
use super::noise::Noise;
use super::triangle::{Ramp, Triangle};
use super::{Channel, NEVER, rounding};
use crate::time::Cycle;
use fearless_simd::dispatch;
use std::ops::Range;

/// The three, or those of them that are heard.
pub struct Tnd<'a> {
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

impl Tnd<'_> {
    fn level(&self) -> f32 {
        tnd_level(level_of(&self.triangle), level_of(&self.noise), level_of(&self.dmc))
    }

    /// Adds every edge in the stretch, from the level `last`, and says whether there may have been any.
    #[inline(always)]
    pub fn mix(mut self, stretch: &Range<Cycle>, stops: &[Cycle], batch: &mut Batch, mut last: f32) -> bool {
        self.noise = self.noise.filter(|noise| noise.volume() > 0);
        let next_shift = self.noise.as_ref().map_or(NEVER, |noise| noise.next_shift().1);
        if next_shift.min(next_edge_of(&self.triangle)).min(next_edge_of(&self.dmc)) >= stretch.end {
            return false;
        }
        if self.noise.as_ref().is_none_or(|noise| noise.is_hiss()) {
            self.mix_crowd(stretch, stops, batch);
        } else {
            self.mix_metallic(stretch.end, batch, &mut last);
        }
        true
    }

    #[inline(never)]
    fn mix_crowd(&mut self, stretch: &Range<Cycle>, stops: &[Cycle], batch: &mut Batch) {
        let crowd = Crowd {
            start: stretch.start,
            blocks: batch.timing.blocks,
            stops,
            ramp: self.triangle.as_mut().map_or(Ramp::SILENT, |triangle| triangle.take_ramp(stretch)),
            bits: self.dmc.as_mut().map_or(Bits::SILENT, |dmc| dmc.take_bits(stretch)),
            hiss: self.noise.as_mut().map(|noise| Hiss::take(noise, stretch)),
        };
        dispatch!(batch.instructions, simd => crowd.play(simd, batch));
    }

    /// The short loop has a pitch, so each of its edges is placed exactly.
    #[inline(never)]
    fn mix_metallic(mut self, end: Cycle, batch: &mut Batch, last: &mut f32) {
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
                let timing = batch.timing;
                let position =
                    rounding::settle(timing.position(until), || rounding::of_bit(timing.blocks, until));
                let level = self.level();
                batch.push(Step::Short, position, level - std::mem::replace(last, level));
            }
        }
    }
}
