//! What a chip's writer is given, and what it makes.

use super::voice::{PerVoice, Voice};
use crate::stored::{LARGEST, stored};
use crate::time::Cycle;
use std::collections::VecDeque;

/// A 6502 cannot write faster, and the sweep trick needs the time.
const WRITE_SPACING: Cycle = 8;

/// What a voice is to play now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Pitched {
        timer: u32,
        duty: u8,
        volume: u8,
    },
    Noise {
        pitch: u8,
        metallic: bool,
        volume: u8,
    },
    /// With None, the last one plays on.
    Sample(Option<SampleStart>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleStart {
    pub bank: u8,
    pub rate: u8,
    pub bytes: u16,
    /// The level at which it starts and ends, if it sets one.
    pub level: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Write {
    pub at: Cycle,
    /// The voice that it is made for, which its address may not tell. None is for the whole chip.
    pub voice: Option<Voice>,
    pub address: u16,
    pub value: u8,
}
stored!(Write { "at": at where AtMost(LARGEST); "voice": voice; "address": address; "value": value; });

/// What a voice's registers hold, as far as is known.
#[derive(Clone, Copy, Default)]
pub struct Shadow {
    pub control: Option<u8>,
    pub timer: Option<u32>,
    pub on: bool,
}
stored!(Shadow { "control": control; "timer": timer where AtMost(65535.0); "on": on; });

/// Writes in order of time, no closer together than a console could make them.
#[derive(Clone, Default)]
pub struct WriteQueue {
    pub writes: VecDeque<Write>,
    pub free_from: Cycle,
    pub shadows: PerVoice<Shadow>,
    /// When the sample being played will have brought the level back to 0.
    pub settles_at: Cycle,
}
stored!(WriteQueue {
    "writes": writes; "free_from": free_from where AtMost(LARGEST); "shadows": shadows; "settles_at": settles_at;
});

impl WriteQueue {
    pub fn push(&mut self, voice: Option<Voice>, address: u16, value: u8) {
        self.writes.push_back(Write { at: self.free_from, voice, address, value });
        self.free_from += WRITE_SPACING;
    }
}

/// Writes for one voice, and leaves out those that would change nothing.
pub struct VoiceWriter<'a> {
    pub queue: &'a mut WriteQueue,
    pub voice: Voice,
    pub spec: &'static super::table::VoiceSpec,
}

impl VoiceWriter<'_> {
    pub fn write(&mut self, address: u16, value: u8) {
        self.queue.push(Some(self.voice), address, value);
    }

    /// The voice's own registers count from 0.
    pub fn set(&mut self, register: u16, value: u8) {
        self.write(self.spec.registers + register, value);
    }

    pub fn shadow(&mut self) -> &mut Shadow {
        &mut self.queue.shadows[self.voice]
    }

    /// Sets its first register, and says whether that changed it.
    pub fn set_control(&mut self, value: u8) -> bool {
        let changes = self.shadow().control.replace(value) != Some(value);
        if changes {
            self.set(0, value);
        }
        changes
    }

    /// For a timer in the register `low` and the next, whose high byte can be written at any time. That byte also
    /// holds `flags`, so it is always written when the voice is `enabling`.
    pub fn set_timer(&mut self, low: u16, timer: u32, flags: u8, enabling: bool) {
        let old = self.shadow().timer.replace(timer);
        let high = timer >> 8;
        let longest = self.spec.timer.longest;
        let low_changes = old.map(|old| old as u8) != Some(timer as u8);
        let high_changes = enabling || old.map(|old| old >> 8) != Some(high);
        // Leaving a high byte of 0, that byte goes first, so that the triangle is never ultrasonic in between.
        let high_first = !enabling && old.is_some_and(|old| old >> 8 == 0);
        if low_changes && !high_first {
            self.set(low, timer as u8);
        }
        if high_changes {
            self.set(low + 1, flags | high.min(longest >> 8) as u8);
            if timer > longest {
                self.write(self.voice.wide_timer(), high as u8);
            }
        }
        if low_changes && high_first {
            self.set(low, timer as u8);
        }
    }
}
