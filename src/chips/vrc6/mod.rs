//! Konami's VRC6: two pulses and a saw, which add up without bending each other.

mod channel;
pub mod writer;

use super::apu::LOUDEST_PULSE;
use super::bus::Group;
use super::square::{Square, mix_squares};
use super::table::Chip;
use super::timer::Channel;
use super::voice::Voice;
use crate::stored::stored;
use crate::synth::batch::Batch;
use crate::time::Cycle;
use channel::Vrc6Channel;
use std::ops::Range;

const CHIP: Chip = Chip::Vrc6;

fn level(output: u8) -> f32 {
    const STEP: f32 = CHIP.spec().level * LOUDEST_PULSE / 15.0;
    STEP * f32::from(output)
}

#[derive(Clone)]
pub struct Vrc6 {
    channels: [Vrc6Channel; 3],
}
stored!(Vrc6 { "channels": channels; });

impl Vrc6 {
    pub fn new() -> Self {
        Self { channels: [false, false, true].map(Vrc6Channel::new) }
    }

    pub fn is_at(&self, now: Cycle) -> bool {
        self.channels.iter().all(|channel| channel.next_edge() >= now)
    }

    pub fn channel(&mut self, index: usize) -> Option<&mut dyn Channel> {
        Some(self.channels.get_mut(index)?)
    }

    /// It has been mixed up to `now`.
    pub fn write(&mut self, address: u16, value: u8, now: Cycle) {
        for (channel, voice) in self.channels.iter_mut().zip(CHIP.added_voices()) {
            let register = address.wrapping_sub(CHIP.voice(voice).registers);
            if register < 3 {
                channel.catch_up(now);
                channel.write(register, value, now);
            } else if address == voice.wide_timer() {
                channel.catch_up(now);
                channel.widen(value);
            }
        }
    }
}

impl Group for Vrc6 {
    fn has(&self, voice: Voice) -> bool {
        voice.added_index().is_some()
    }

    fn level(&self, hears: impl Fn(Voice) -> bool) -> f32 {
        let heard = self.channels.iter().zip(CHIP.added_voices()).filter(|(_, voice)| hears(*voice));
        level(heard.map(|(channel, _)| channel.level()).sum())
    }

    #[inline]
    fn add_edges(
        &mut self,
        stretch: &Range<Cycle>,
        batch: &mut Batch,
        hears: impl Fn(Voice) -> bool,
    ) -> bool {
        let mut has_moved = false;
        for (channel, voice) in self.channels.iter_mut().zip(CHIP.added_voices()) {
            if channel.next_edge() >= stretch.end || !hears(voice) {
                continue;
            }
            has_moved = true;
            if channel.is_saw() {
                let mut last = level(channel.level());
                channel.take_saw_edges(stretch.end, |at, output| batch.step_to(level(output), &mut last, at));
            } else {
                mix_squares([channel.square(), Square::SILENT], level, stretch, batch);
                channel.catch_up(stretch.end);
            }
        }
        has_moved
    }
}
