//! The 2A03's two groups of channels. Channels bend each other's levels only within a group, so each is mixed on its
//! own, and only when it has to be.

use super::dmc::Dmc;
use super::levels::{pulse_level, tnd_level};
use super::noise::Noise;
use super::pulse::Pulse;
use super::tnd::HeardTnd;
use super::triangle::Triangle;
use crate::chips::bus::Group;
use crate::chips::square::{Square, mix_squares};
use crate::chips::timer::Channel;
use crate::chips::voice::Voice;
use crate::stored::stored;
use crate::synth::batch::Batch;
use crate::time::Cycle;
use std::ops::Range;

const PULSE_VOICES: [Voice; 2] = [Voice::PULSE_1, Voice::PULSE_2];

impl Group for [Pulse; 2] {
    fn has(&self, voice: Voice) -> bool {
        PULSE_VOICES.contains(&voice)
    }

    #[inline(always)]
    fn level(&self, hears: impl Fn(Voice) -> bool) -> f32 {
        let heard = |index: usize| if hears(PULSE_VOICES[index]) { self[index].level() } else { 0 };
        pulse_level(heard(0) + heard(1))
    }

    #[inline(always)]
    fn add_edges(
        &mut self,
        stretch: &Range<Cycle>,
        batch: &mut Batch,
        hears: impl Fn(Voice) -> bool,
    ) -> bool {
        let square =
            |index: usize| if hears(PULSE_VOICES[index]) { self[index].square() } else { Square::SILENT };
        let squares = [square(0), square(1)];
        let moves = squares.map(|square| square.next_edge < stretch.end);
        if moves == [false; 2] {
            return false;
        }
        mix_squares(squares, pulse_level, stretch, batch);
        for (pulse, _) in self.iter_mut().zip(moves).filter(|(_, moves)| *moves) {
            pulse.catch_up(stretch.end);
        }
        true
    }
}

/// The triangle, the noise and the DMC, as the NESdev wiki calls them.
#[derive(Clone)]
pub struct Tnd {
    pub triangle: Triangle,
    pub noise: Noise,
    pub dmc: Dmc,
}
stored!(Tnd { "triangle": triangle; "noise": noise; "dmc": dmc; });

impl Group for Tnd {
    fn has(&self, voice: Voice) -> bool {
        matches!(voice, Voice::TRIANGLE | Voice::NOISE | Voice::SAMPLE)
    }

    #[inline(always)]
    fn level(&self, hears: impl Fn(Voice) -> bool) -> f32 {
        let heard = |voice, level| if hears(voice) { level } else { 0 };
        tnd_level(
            heard(Voice::TRIANGLE, self.triangle.level()),
            heard(Voice::NOISE, self.noise.level()),
            heard(Voice::SAMPLE, self.dmc.level()),
        )
    }

    #[inline(always)]
    fn add_edges(
        &mut self,
        stretch: &Range<Cycle>,
        batch: &mut Batch,
        hears: impl Fn(Voice) -> bool,
    ) -> bool {
        let heard = HeardTnd {
            triangle: hears(Voice::TRIANGLE).then_some(&mut self.triangle),
            noise: hears(Voice::NOISE).then_some(&mut self.noise),
            dmc: hears(Voice::SAMPLE).then_some(&mut self.dmc),
        };
        heard.add_edges(stretch, batch)
    }
}
