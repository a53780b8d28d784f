//! One of the VRC6's pulses, or its saw. Source: NESdev wiki, "VRC6 audio".

use crate::chips::square::Square;
use crate::chips::timer::{Channel, NEVER};
use crate::chips::timer::{Timer, with_high, with_low};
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

    pub fn is_saw(&self) -> bool {
        self.saw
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

    /// A pulse's wave.
    pub fn square(&self) -> Square {
        let low_steps = Cycle::from(self.first_high_step());
        let volume = self.control & 15;
        if volume == 0 || low_steps == 0 {
            return Square::SILENT;
        }
        let is_high = self.level() > 0;
        let next_run = if is_high { low_steps } else { 16 - low_steps } * self.period();
        Square { is_high, volume, next_edge: self.next_edge(), next_run, wavelength: 16 * self.period() }
    }

    /// Takes each of the saw's edges before `end`, and tells `edge` when it is and the level that it leaves.
    #[inline(always)]
    pub fn take_saw_edges(&mut self, end: Cycle, mut edge: impl FnMut(Cycle, u8)) {
        let (period, rate) = (self.period(), self.control & 0x3F);
        let (mut at, mut step, mut accumulator) = (self.timer.next, self.step, self.accumulator);
        while at < end {
            (step, accumulator) = if step >= 6 { (0, 0) } else { (step + 1, accumulator.wrapping_add(rate)) };
            edge(at, accumulator >> 3);
            at += period;
        }
        (self.timer.next, self.step, self.accumulator) = (at, step, accumulator);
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
        self.catch_up(self.next_edge() + 1);
    }

    fn catch_up(&mut self, now: Cycle) {
        match (self.enabled, self.saw) {
            (false, _) => {}
            (true, false) => {
                self.step = ((u64::from(self.step) + self.timer.catch_up(now, self.period())) % 16) as u8
            }
            (true, true) => self.take_saw_edges(now, |_, _| {}),
        }
    }
}
