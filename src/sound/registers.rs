//! From tones to register writes, in the order and with the care that keeps a real console from clicking.

use super::kit::{DRAIN, DRAIN_SLOT};
use super::{Kit, Sample, tuning};
use crate::apu::{FRAME_COUNTER, SAMPLE_BANK, STATUS, Voice, Write};
use crate::stored::{LARGEST, stored};
use crate::time::Cycle;
use std::collections::VecDeque;

/// A 6502 cannot write faster, and the sweep trick needs the time.
const WRITE_SPACING: Cycle = 8;
/// Disabled, and negated so that the sweep unit does not mute low notes.
const SWEEP_OFF: u8 = 0x08;
/// Length counter halted, constant volume.
const SOFTWARE_VOLUME: u8 = 0x30;
const CLOCK_UNITS_NOW: u8 = 0xC0;
const ALL_BUT_SAMPLE: u8 = 0x0F;
/// A silent pulse idles this fast, so that the next note does not wait for a slow timer to run out.
const PARKED: u32 = 8;
/// The VRC6's nearest to each of the console's duties. 75% is 25% upside down.
const VRC6_DUTIES: [u8; 4] = [1, 3, 7, 3];
/// Above this the saw's accumulator wraps.
const LOUDEST_SAW: u16 = 42;
/// It brings the highest level down in 7 ms, which is too slow to click.
const DRAIN_RATE: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Pitched { timer: u32, duty: u8, volume: u8 },
    Noise { pitch: u8, metallic: bool, volume: u8 },
    Sample { slot: u8, rate: u8, fresh: bool },
}

/// What a voice's registers hold, as far as is known.
#[derive(Clone, Copy, Default)]
struct Shadow {
    control: Option<u8>,
    timer: Option<u32>,
    on: bool,
}

stored!(Shadow {
    "control": control;
    "timer": timer where AtMost(65535.0);
    "on": on;
});

#[derive(Clone, Default)]
pub struct Registers {
    pub writes: VecDeque<Write>,
    free_from: Cycle,
    shadows: [Shadow; Voice::COUNT],
    /// When the sample being played will have brought the level back to 0.
    settles_at: Cycle,
}

stored!(Registers {
    "writes": writes;
    "free_from": free_from where AtMost(LARGEST);
    "shadows": shadows;
    "settles_at": settles_at;
});

impl Registers {
    /// Puts the chip in a known, silent state, and forgets what it held.
    pub fn reset(&mut self, now: Cycle, with_vrc6: bool) {
        self.free_from = self.free_from.max(now);
        self.shadows = Default::default();
        self.write(STATUS, ALL_BUT_SAMPLE);
        for pulse in [Voice::PULSE_1, Voice::PULSE_2] {
            self.write(pulse.registers() + 1, SWEEP_OFF);
        }
        // These load the length counters, which then stay halted, and set the linear counter to follow $4008.
        self.set_control(Voice::NOISE, SOFTWARE_VOLUME);
        self.write(Voice::NOISE.registers() + 3, 0);
        for voice in Voice::ALL.into_iter().filter(|voice| with_vrc6 || !voice.is_vrc6()) {
            self.silence(voice);
        }
    }

    fn write(&mut self, address: u16, value: u8) {
        self.writes.push_back(Write { at: self.free_from, address, value });
        self.free_from += WRITE_SPACING;
    }

    /// Says whether that changed it.
    fn set_control(&mut self, voice: Voice, value: u8) -> bool {
        let changes = self.shadows[voice.index()].control.replace(value) != Some(value);
        if changes {
            self.write(voice.registers(), value);
        }
        changes
    }

    pub fn play(&mut self, voice: Voice, tone: Option<Tone>, kit: &Kit, now: Cycle) {
        self.free_from = self.free_from.max(now);
        let was_on = std::mem::replace(&mut self.shadows[voice.index()].on, tone.is_some());
        match (tone, voice) {
            (None, _) if was_on => self.silence(voice),
            (None, _) => {}
            (Some(Tone::Pitched { timer, duty, volume }), Voice::PULSE_1 | Voice::PULSE_2) => {
                self.tune_pulse(voice, timer, was_on);
                self.set_control(voice, duty << 6 | SOFTWARE_VOLUME | volume);
            }
            (Some(Tone::Pitched { timer, volume, .. }), Voice::TRIANGLE) => {
                self.tune_freely(voice, timer, 0, false);
                self.gate_triangle(volume > 0);
            }
            (Some(Tone::Pitched { timer, duty, volume }), _) => {
                let saw_rate = (u16::from(volume) * LOUDEST_SAW / 15) as u8;
                let pulse = VRC6_DUTIES[usize::from(duty)] << 4 | volume;
                self.set_control(voice, if voice == Voice::SAW { saw_rate } else { pulse });
                self.tune_freely(voice, timer, 0x80, !was_on);
            }
            (Some(Tone::Noise { pitch, metallic, volume }), _) => {
                let setting = u8::from(metallic) << 7 | pitch;
                if self.shadows[voice.index()].timer.replace(setting.into()) != Some(setting.into()) {
                    self.write(voice.registers() + 2, setting);
                }
                self.set_control(voice, SOFTWARE_VOLUME | volume);
            }
            (Some(Tone::Sample { slot, rate, fresh: true }), _) => {
                if let Some(sample) = kit.sample(slot) {
                    self.start_sample(slot, rate, sample);
                }
            }
            (Some(Tone::Sample { .. }), _) => {}
        }
    }

    fn silence(&mut self, voice: Voice) {
        match voice {
            Voice::PULSE_1 | Voice::PULSE_2 => {
                self.set_control(voice, SOFTWARE_VOLUME);
                self.tune_pulse(voice, PARKED, false);
            }
            Voice::TRIANGLE => self.gate_triangle(false),
            Voice::NOISE => drop(self.set_control(voice, SOFTWARE_VOLUME)),
            // A level left high would make the triangle and the noise quieter from then on.
            Voice::SAMPLE if self.free_from < self.settles_at => {
                self.start_sample(DRAIN_SLOT, DRAIN_RATE, &DRAIN)
            }
            Voice::SAMPLE => self.write(STATUS, ALL_BUT_SAMPLE),
            _ => self.write(voice.registers() + 2, 0),
        }
    }

    /// The linear counter stops the triangle where it stands, with no step in its level.
    fn gate_triangle(&mut self, open: bool) {
        if self.set_control(Voice::TRIANGLE, if open { 0xFF } else { 0x80 }) {
            self.write(FRAME_COUNTER, CLOCK_UNITS_NOW);
        }
    }

    /// Writing a pulse's high timer bits restarts its wave, which clicks. So while it sounds, the sweep unit is
    /// made to carry or borrow into them instead, a page at a time: blargg's trick.
    fn tune_pulse(&mut self, voice: Voice, timer: u32, sounding: bool) {
        let sweep = voice.registers() + 1;
        let low = voice.registers() + 2;
        let high = voice.registers() + 3;
        let page = timer >> 8;
        let old = self.shadows[voice.index()].timer.replace(timer).filter(|_| sounding);
        if old == Some(timer) {
            return;
        }
        let wide = timer.max(old.unwrap_or(0)) > tuning::longest_timer(voice);
        if let Some(old_page) = old.map(|old| old >> 8).filter(|&old_page| old_page != page && !wide) {
            let (edge, direction) = if page > old_page { (0xFF, 0x87) } else { (0x00, 0x8F) };
            self.write(FRAME_COUNTER, 0x40);
            self.write(sweep, direction);
            for _ in 0..page.abs_diff(old_page) {
                self.write(low, edge);
                self.write(FRAME_COUNTER, CLOCK_UNITS_NOW);
            }
            self.write(sweep, SWEEP_OFF);
        }
        self.write(low, timer as u8);
        if old.is_none() {
            self.write(high, page as u8 & 7);
        }
        if wide && old.map(|old| old >> 8) != Some(page) {
            self.write(voice.wide_timer(), page as u8);
        }
    }

    /// For the voices whose high timer bits can be written at any time.
    fn tune_freely(&mut self, voice: Voice, timer: u32, flags: u8, enabling: bool) {
        let low = voice.registers() + if voice.is_vrc6() { 1 } else { 2 };
        let old = self.shadows[voice.index()].timer.replace(timer);
        let page = timer >> 8;
        let longest = tuning::longest_timer(voice);
        let turns_page = enabling || old.map(|old| old >> 8) != Some(page);
        // Leaving page 0, the page goes first, so that the triangle is never ultrasonic in between.
        let page_first = !enabling && old.is_some_and(|old| old >> 8 == 0);
        let write_low = |registers: &mut Self| {
            if old.map(|old| old as u8) != Some(timer as u8) {
                registers.write(low, timer as u8);
            }
        };
        if !page_first {
            write_low(self);
        }
        if turns_page {
            self.write(low + 1, flags | page.min(longest >> 8) as u8);
            if timer > longest {
                self.write(voice.wide_timer(), page as u8);
            }
        }
        if page_first {
            write_low(self);
        }
    }

    fn start_sample(&mut self, slot: u8, rate: u8, sample: &Sample) {
        self.settles_at = if sample.level == Some(0) { self.free_from + sample.duration(rate) } else { 0 };
        let base = Voice::SAMPLE.registers();
        self.write(STATUS, ALL_BUT_SAMPLE);
        self.write(SAMPLE_BANK, slot);
        self.write(base, rate);
        if let Some(level) = sample.level {
            self.write(base + 1, level);
        }
        self.write(base + 2, 0);
        self.write(base + 3, (sample.bytes.len() / 16) as u8);
        self.write(STATUS, 0x10 | ALL_BUT_SAMPLE);
    }
}
