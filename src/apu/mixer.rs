//! The console's non-linear mix of its channels. Source: NESdev wiki, "APU Mixer".
//!
//! Channels bend each other only within a group, so each group jumps from edge to edge on its own.

use super::square::Square;
use super::synth::{Block, Synth};
use super::tnd::tnd_level;
use super::vrc6::Vrc6Channel;
use super::{Apu, Channel, Voice};
use crate::stored::stored;
use crate::time::Cycle;

/// One step of a VRC6 channel, such that its pulses are as loud as the console's.
const VRC6_STEP: f32 = pulse_level(15) / 15.0;

const VRC6_VOICES: [Voice; 3] = [Voice::PULSE_3, Voice::PULSE_4, Voice::SAW];

pub const fn pulse_level(sum: u8) -> f32 {
    95.88 * sum as f32 / (8128.0 + 100.0 * sum as f32)
}

const PULSE_LEVELS: [f32; 32] = {
    let mut levels = [0.0; 32];
    let mut sum = 0;
    while sum < 32 {
        levels[sum] = pulse_level(sum as u8);
        sum += 1;
    }
    levels
};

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
}

#[inline(always)]
fn step_to(level: f32, last: &mut f32, at: Cycle, block: &mut Block) {
    if level != *last {
        block.step(at, level - *last);
        *last = level;
    }
}

/// Gives the level reached.
#[inline(always)]
fn mix_vrc6(channel: &mut Vrc6Channel, now: Cycle, end: Cycle, block: &mut Block, mut last: f32) -> f32 {
    // A copy can stay in the processor's registers.
    let mut playing = channel.clone();
    let mut at = now;
    loop {
        step_to(VRC6_STEP * f32::from(playing.level()), &mut last, at, block);
        at = playing.next_edge();
        if at >= end {
            *channel = playing;
            return last;
        }
        playing.take_edge();
    }
}

impl Apu {
    /// The level of each group, with only the voices that are heard.
    pub(super) fn levels_of(&self, hears: impl Fn(Voice) -> bool) -> GroupLevels {
        let heard = |voice, level| if hears(voice) { level } else { 0 };
        let pulses =
            heard(Voice::PULSE_1, self.pulses[0].level()) + heard(Voice::PULSE_2, self.pulses[1].level());
        let noise = heard(Voice::NOISE, self.noise.level());
        GroupLevels {
            pulses: PULSE_LEVELS[usize::from(pulses) % 32],
            tnd: tnd_level(
                heard(Voice::TRIANGLE, self.triangle.level()),
                noise,
                heard(Voice::SAMPLE, self.dmc.level()),
            ),
            vrc6: std::array::from_fn(|index| {
                VRC6_STEP * f32::from(heard(VRC6_VOICES[index], self.vrc6[index].level()))
            }),
        }
    }

    /// Sends the synthesiser every change of level from now until `end`, and gives the levels reached.
    /// A voice that it does not hear is left where it is, for another call.
    #[inline(always)]
    pub(super) fn mix_until(
        &mut self,
        end: Cycle,
        synth: &mut Synth,
        mut levels: GroupLevels,
        hears: impl Fn(Voice) -> bool,
    ) -> GroupLevels {
        let block = &mut synth.block();
        self.mix_pulses(end, block, &mut levels.pulses, [hears(Voice::PULSE_1), hears(Voice::PULSE_2)]);
        levels.tnd = self.mix_tnd(
            end,
            block,
            levels.tnd,
            [hears(Voice::TRIANGLE), hears(Voice::NOISE), hears(Voice::SAMPLE)],
        );
        for (index, voice) in VRC6_VOICES.into_iter().enumerate() {
            let (channel, last) = (&mut self.vrc6[index], &mut levels.vrc6[index]);
            if hears(voice) && (channel.is_enabled() || *last != 0.0) {
                *last = mix_vrc6(channel, self.now, end, block, *last);
            }
        }
        levels
    }

    #[inline(always)]
    fn mix_pulses(&mut self, end: Cycle, block: &mut Block, last: &mut f32, heard: [bool; 2]) {
        let mut first = if heard[0] { self.pulses[0].square() } else { Square::SILENT };
        let mut second = if heard[1] { self.pulses[1].square() } else { Square::SILENT };
        let moves = [first.next_edge < end, second.next_edge < end];
        let mut at = self.now;
        loop {
            step_to(PULSE_LEVELS[usize::from(first.level + second.level) % 32], last, at, block);
            at = first.next_edge.min(second.next_edge);
            if at >= end {
                break;
            }
            let is_first = first.next_edge == at;
            first.take_edge_if(is_first);
            second.take_edge_if(!is_first);
        }
        if moves[0] {
            self.pulses[0].skip_to(first);
        }
        if moves[1] {
            self.pulses[1].skip_to(second);
        }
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
