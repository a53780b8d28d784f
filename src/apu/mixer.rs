//! Turning the channels' edges into steps of the mix.
//!
//! Channels bend each other only within a group, so each group is mixed on its own, and only when it has to be.

use super::batch::Batch;
use super::levels::{pulse_level, tnd_level, vrc6_level};
use super::square::{Square, mix_squares};
use super::tnd::Tnd;
use super::{Apu, Channel, Voice};
use crate::stored::stored;
use crate::time::Cycle;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Pulses,
    /// The triangle, the noise and the samples.
    Tnd,
    Pulse3,
    Pulse4,
    Saw,
}

impl Group {
    pub const ALL: [Self; 5] = [Self::Pulses, Self::Tnd, Self::Pulse3, Self::Pulse4, Self::Saw];

    pub fn of(voice: Voice) -> Self {
        use Group::*;
        [Pulses, Pulses, Tnd, Tnd, Tnd, Pulse3, Pulse4, Saw][voice.index()]
    }

    /// Which of the VRC6's channels it is.
    fn vrc6(self) -> usize {
        self as usize - Self::Pulse3 as usize
    }

    fn vrc6_voice(self) -> Voice {
        [Voice::PULSE_3, Voice::PULSE_4, Voice::SAW][self.vrc6()]
    }
}

/// Each group's output as last sent to the synthesiser.
#[derive(Clone, Copy)]
pub struct GroupLevels {
    pulses: f32,
    tnd: f32,
    vrc6: [f32; 3],
}

stored!(GroupLevels {
    "pulses": pulses where AtMost(1.0);
    "tnd": tnd where AtMost(1.0);
    "vrc6": vrc6 where AtMost(1.0);
});

impl GroupLevels {
    /// The triangle wakes at its top step. Starting from there keeps the power-on thump out.
    pub fn at_power_on() -> Self {
        Self { pulses: 0.0, tnd: tnd_level(15, 0, 0), vrc6: [0.0; 3] }
    }

    #[inline(always)]
    pub fn of(&mut self, group: Group) -> &mut f32 {
        match group {
            Group::Pulses => &mut self.pulses,
            Group::Tnd => &mut self.tnd,
            _ => &mut self.vrc6[group.vrc6()],
        }
    }
}

impl Apu {
    /// A group's level, with only the voices that are heard.
    #[inline(always)]
    pub(super) fn level_of(&self, group: Group, hears: impl Fn(Voice) -> bool) -> f32 {
        let heard = |voice, level| if hears(voice) { level } else { 0 };
        let [first, second] = &self.pulses;
        match group {
            Group::Pulses => {
                pulse_level(heard(Voice::PULSE_1, first.level()) + heard(Voice::PULSE_2, second.level()))
            }
            Group::Tnd => tnd_level(
                heard(Voice::TRIANGLE, self.triangle.level()),
                heard(Voice::NOISE, self.noise.level()),
                heard(Voice::SAMPLE, self.dmc.level()),
            ),
            _ => vrc6_level(heard(group.vrc6_voice(), self.vrc6[group.vrc6()].level())),
        }
    }

    pub(super) fn levels_of(&self, hears: impl Fn(Voice) -> bool) -> GroupLevels {
        let [pulses, tnd, vrc6 @ ..] = Group::ALL.map(|group| self.level_of(group, &hears));
        GroupLevels { pulses, tnd, vrc6 }
    }

    /// Adds every change of a group's level from `last` through a stretch, and gives the level reached. A voice that
    /// it does not hear is left where it is, for another call.
    #[inline(always)]
    pub(super) fn mix(
        &mut self,
        group: Group,
        stretch: &Range<Cycle>,
        batch: &mut Batch,
        mut last: f32,
        hears: impl Fn(Voice) -> bool,
    ) -> f32 {
        batch.step_to(self.level_of(group, &hears), &mut last, stretch.start);
        let has_moved = match group {
            Group::Pulses => self.mix_pulses(stretch, batch, [hears(Voice::PULSE_1), hears(Voice::PULSE_2)]),
            Group::Tnd => {
                let tnd = Tnd {
                    triangle: hears(Voice::TRIANGLE).then_some(&mut self.triangle),
                    noise: hears(Voice::NOISE).then_some(&mut self.noise),
                    dmc: hears(Voice::SAMPLE).then_some(&mut self.dmc),
                };
                tnd.mix(stretch, &self.stops, batch, last)
            }
            _ => hears(group.vrc6_voice()) && self.mix_vrc6(group, stretch, batch, last),
        };
        if has_moved { self.level_of(group, hears) } else { last }
    }

    /// Says whether there were any edges.
    #[inline(always)]
    fn mix_pulses(&mut self, stretch: &Range<Cycle>, batch: &mut Batch, heard: [bool; 2]) -> bool {
        let square = |index: usize| if heard[index] { self.pulses[index].square() } else { Square::SILENT };
        let squares = [square(0), square(1)];
        let moves = squares.map(|square| square.next_edge < stretch.end);
        if moves == [false; 2] {
            return false;
        }
        mix_squares(squares, pulse_level, stretch, batch);
        for (pulse, _) in self.pulses.iter_mut().zip(moves).filter(|(_, moves)| *moves) {
            pulse.catch_up(stretch.end);
        }
        true
    }

    /// Says whether there were any edges.
    #[inline(always)]
    fn mix_vrc6(&mut self, group: Group, stretch: &Range<Cycle>, batch: &mut Batch, mut last: f32) -> bool {
        let channel = &mut self.vrc6[group.vrc6()];
        if channel.next_edge() >= stretch.end {
            return false;
        }
        if channel.is_saw() {
            channel.take_saw_edges(stretch.end, |at, level| batch.step_to(vrc6_level(level), &mut last, at));
        } else {
            mix_squares([channel.square(), Square::SILENT], vrc6_level, stretch, batch);
            channel.catch_up(stretch.end);
        }
        true
    }

    /// One voice's level, from 0 to 1, at `points` instants spaced `apart` from now, as if nothing more were written.
    pub fn trace(&self, voice: Voice, points: usize, apart: Cycle) -> Vec<f32> {
        let mut apu = self.clone();
        let full_scale = match voice {
            Voice::SAMPLE => 127.0,
            Voice::SAW => 31.0,
            _ => 15.0,
        };
        let channel = apu.channel(voice);
        let level_at = |point| {
            channel.skip_edges(self.now + point as Cycle * apart);
            f32::from(channel.level()) / full_scale
        };
        (0..points).map(level_at).collect()
    }
}
