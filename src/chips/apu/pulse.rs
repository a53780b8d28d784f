//! A pulse channel and its sweep unit. Source: NESdev wiki, "APU Pulse" and "APU Sweep".

use super::counters::{Envelope, Length, divide};
use super::frame::FrameClocks;
use crate::chips::square::Square;
use crate::chips::timer::{Channel, NEVER};
use crate::chips::timer::{Timer, with_high, with_low};
use crate::stored::stored;
use crate::time::Cycle;

/// Bit n is the output n steps after a restart.
const WAVES: [u8; 4] = [0b0000_0010, 0b0000_0110, 0b0001_1110, 0b1111_1001];

#[derive(Clone, Default)]
pub struct Pulse {
    /// The first pulse negates in ones' complement, and so sweeps one further.
    first: bool,
    duty: u8,
    step: u8,
    reload: u32,
    timer: Timer,
    envelope: Envelope,
    pub length: Length,
    sweep: u8,
    sweep_divider: u8,
    sweep_restart: bool,
}

stored!(Pulse {
    "first": first;
    "duty": duty where AtMost(3.0);
    "step": step where AtMost(7.0);
    "reload": reload where AtMost(65535.0);
    "timer": timer;
    "envelope": envelope;
    "length": length;
    "sweep": sweep;
    "sweep_divider": sweep_divider where AtMost(7.0);
    "sweep_restart": sweep_restart;
});

impl Pulse {
    pub fn new(first: bool) -> Self {
        Self { first, ..Self::default() }
    }

    pub fn write(&mut self, register: u16, value: u8) {
        match register {
            0 => {
                self.duty = value >> 6;
                self.envelope.write(value);
            }
            1 => {
                self.sweep = value;
                self.sweep_restart = true;
            }
            2 => self.reload = with_low(self.reload, value),
            _ => {
                self.widen(value & 7);
                self.length.load(value);
                self.envelope.restart();
                self.step = 0;
            }
        }
    }

    pub fn widen(&mut self, high: u8) {
        self.reload = with_high(self.reload, high);
    }

    pub fn is_steady(&self) -> bool {
        self.sweep & 0x80 == 0 && (self.envelope.is_steady() || !self.length.running())
    }

    /// With the sweep enabled it takes one clock at a time.
    #[inline(always)]
    pub fn take_clocks(&mut self, clocks: FrameClocks) {
        self.envelope.clock(clocks.quarters);
        self.length.clock(self.envelope.loops(), clocks.halves);
        let is_sweeping = self.sweep & 0x80 != 0 && self.sweep & 7 != 0;
        if is_sweeping && clocks.halves > 0 && self.sweep_divider == 0 && !self.muted() {
            self.reload = self.sweep_target();
        }
        divide(&mut self.sweep_divider, &mut self.sweep_restart, self.sweep >> 4 & 7, clocks.halves);
    }

    fn sweeps_down(&self) -> bool {
        self.sweep & 8 != 0
    }

    fn sweep_target(&self) -> u32 {
        let change = self.reload >> (self.sweep & 7);
        if self.sweeps_down() {
            self.reload.saturating_sub(change + u32::from(self.first))
        } else {
            self.reload + change
        }
    }

    /// The sweep unit mutes even while it is disabled.
    fn muted(&self) -> bool {
        self.reload < 8 || (!self.sweeps_down() && self.sweep_target() > 0x7FF)
    }

    fn volume(&self) -> u8 {
        if self.length.running() && !self.muted() { self.envelope.volume() } else { 0 }
    }

    fn period(&self) -> Cycle {
        2 * (Cycle::from(self.reload) + 1)
    }

    /// The wave from the current step on.
    fn wave(&self) -> u8 {
        WAVES[usize::from(self.duty & 3)].rotate_right(u32::from(self.step))
    }

    fn steps_to_edge(&self) -> u64 {
        let wave = self.wave();
        u64::from(if wave & 1 == 1 { wave.trailing_ones() } else { wave.trailing_zeros() })
    }

    #[inline(always)]
    pub fn square(&self) -> Square {
        let volume = self.volume();
        if volume == 0 {
            return Square::SILENT;
        }
        let is_high = self.wave() & 1 == 1;
        let high_steps = Cycle::from(self.wave().count_ones());
        Square {
            is_high,
            volume,
            next_edge: self.timer.after(self.steps_to_edge(), self.period()),
            next_run: if is_high { 8 - high_steps } else { high_steps } * self.period(),
            wavelength: 8 * self.period(),
        }
    }
}

impl Channel for Pulse {
    fn level(&self) -> u8 {
        (self.wave() & 1) * self.volume()
    }

    fn next_edge(&self) -> Cycle {
        if self.volume() == 0 { NEVER } else { self.timer.after(self.steps_to_edge(), self.period()) }
    }

    fn take_edge(&mut self) {
        let steps = self.steps_to_edge();
        self.timer.next += steps * self.period();
        self.step = (self.step + steps as u8) % 8;
    }

    fn catch_up(&mut self, now: Cycle) {
        self.step = ((u64::from(self.step) + self.timer.catch_up(now, self.period())) % 8) as u8;
    }
}
