//! Konami's VRC6: two pulses and a saw. Source: NESdev wiki, "VRC6 audio".

use super::counters::{Timer, with_high, with_low};
use super::{Channel, NEVER};
use crate::stored::stored;
use crate::time::Cycle;

#[derive(Clone, Default)]
pub struct Vrc6Channel {
    saw: bool,
    control: u8,
    enabled: bool,
    reload: u32,
    timer: Timer,
    step: u8,
    accumulator: u8,
}

stored!(Vrc6Channel {
    "saw": saw;
    "control": control;
    "enabled": enabled;
    "reload": reload where AtMost(65535.0);
    "timer": timer;
    "step": step where AtMost(15.0);
    "accumulator": accumulator;
});

impl Vrc6Channel {
    pub fn new(saw: bool) -> Self {
        Self { saw, ..Self::default() }
    }

    pub fn write(&mut self, register: u16, value: u8, now: Cycle) {
        match register {
            0 => self.control = value,
            1 => self.reload = with_low(self.reload, value),
            _ => {
                self.widen(value & 15);
                if !self.enabled {
                    self.timer.next = now + self.period();
                }
                self.enabled = value & 0x80 != 0;
                if !self.enabled {
                    self.step = 0;
                    self.accumulator = 0;
                }
            }
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    pub fn is_at(&self, now: Cycle) -> bool {
        self.next_edge() >= now
    }

    pub fn widen(&mut self, high: u8) {
        self.reload = with_high(self.reload, high);
    }

    /// The saw acts on every second output of its timer.
    fn period(&self) -> Cycle {
        (Cycle::from(self.reload) + 1) << u8::from(self.saw)
    }

    /// A pulse is high for the last of its 16 steps, from this one on.
    fn first_high_step(&self) -> u8 {
        if self.control & 0x80 != 0 { 0 } else { 15 - (self.control >> 4) }
    }

    fn steps_to_edge(&self) -> u64 {
        let edge = if self.step < self.first_high_step() { self.first_high_step() } else { 16 };
        if self.saw { 1 } else { (edge - self.step % 16).into() }
    }
}

impl Channel for Vrc6Channel {
    fn level(&self) -> u8 {
        match (self.enabled, self.saw) {
            (true, true) => self.accumulator >> 3,
            (true, false) if self.step >= self.first_high_step() => self.control & 15,
            _ => 0,
        }
    }

    fn next_edge(&self) -> Cycle {
        if self.enabled { self.timer.after(self.steps_to_edge(), self.period()) } else { NEVER }
    }

    fn take_edge(&mut self) {
        let steps = self.steps_to_edge();
        self.timer.next += steps * self.period();
        self.step += steps as u8;
        if self.step >= if self.saw { 7 } else { 16 } {
            self.step = 0;
        }
        self.accumulator =
            if self.step == 0 { 0 } else { self.accumulator.wrapping_add(self.control & 0x3F) };
    }

    fn catch_up(&mut self, now: Cycle) {
        if self.enabled {
            self.skip_edges(now);
            self.step += self.timer.catch_up(now, self.period()) as u8;
        }
    }
}
