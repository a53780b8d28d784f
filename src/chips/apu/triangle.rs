//! The triangle channel and its linear counter. Source: NESdev wiki, "APU Triangle".

use super::counters::Length;
use super::frame::FrameClocks;
use crate::chips::timer::{Channel, NEVER};
use crate::chips::timer::{Timer, with_high, with_low};
use crate::stored::stored;
use crate::synth::edge_times::EdgeTimes;
use crate::synth::simd::Integers;
use crate::time::Cycle;
use fearless_simd::prelude::*;
use std::ops::Range;

#[derive(Clone, Default)]
pub struct Triangle {
    control: u8,
    linear: u8,
    linear_restart: bool,
    step: u8,
    reload: u32,
    timer: Timer,
    pub length: Length,
}

stored!(Triangle {
    "control": control;
    "linear": linear where AtMost(127.0);
    "linear_restart": linear_restart;
    "step": step where AtMost(31.0);
    "reload": reload where AtMost(65535.0);
    "timer": timer;
    "length": length;
});

impl Triangle {
    pub fn write(&mut self, register: u16, value: u8) {
        match register {
            0 => self.control = value,
            1 => {}
            2 => self.reload = with_low(self.reload, value),
            _ => {
                self.widen(value & 7);
                self.length.load(value);
                self.linear_restart = true;
            }
        }
    }

    pub fn widen(&mut self, high: u8) {
        self.reload = with_high(self.reload, high);
    }

    fn halted(&self) -> bool {
        self.control & 0x80 != 0
    }

    pub fn is_steady(&self) -> bool {
        let is_reloaded_alike = self.halted() && self.linear_restart && self.linear == self.control & 0x7F;
        is_reloaded_alike || !self.length.running()
    }

    #[inline(always)]
    pub fn take_clocks(&mut self, clocks: FrameClocks) {
        let mut steps = clocks.quarters;
        if self.linear_restart && steps > 0 {
            self.linear = self.control & 0x7F;
            // While it is halted, every clock reloads it.
            self.linear_restart = self.halted();
            steps = if self.halted() { 0 } else { steps - 1 };
        }
        self.linear = u32::from(self.linear).saturating_sub(steps) as u8;
        self.length.clock(self.halted(), clocks.halves);
    }

    fn period(&self) -> Cycle {
        Cycle::from(self.reload) + 1
    }

    /// Leaves the channel at the stretch's end.
    #[inline(always)]
    pub fn take_ramp(&mut self, stretch: &Range<Cycle>) -> Ramp {
        let ramp = Ramp { edges: EdgeTimes::new(self.next_edge(), self.period(), stretch), step: self.step };
        self.timer.next += ramp.edges.count as Cycle * self.period();
        self.step = ((usize::from(self.step) + ramp.edges.count) % 32) as u8;
        ramp
    }
}

/// The triangle through one stretch.
#[derive(Clone, Copy)]
pub struct Ramp {
    pub edges: EdgeTimes,
    step: u8,
}

impl Ramp {
    pub const SILENT: Self = Self { edges: EdgeTimes::NONE, step: 16 };

    /// The level after each number of edges.
    #[inline(always)]
    pub fn levels_after<S: Simd>(&self, edges: Integers<S>) -> Integers<S> {
        let steps = (edges + i32::from(self.step)) & 31;
        (steps - 16).max(-steps + 15)
    }
}

impl Channel for Triangle {
    /// A stopped triangle holds its level, which is why it stops without a click.
    fn level(&self) -> u8 {
        (if self.step < 16 { !self.step } else { self.step }) & 15
    }

    fn next_edge(&self) -> Cycle {
        if self.linear > 0 && self.length.running() { self.timer.next } else { NEVER }
    }

    fn take_edge(&mut self) {
        self.timer.next += self.period();
        self.step = (self.step + 1) % 32;
    }

    fn catch_up(&mut self, now: Cycle) {
        let running = self.next_edge() != NEVER;
        let steps = self.timer.catch_up(now, self.period());
        if running {
            self.step = ((u64::from(self.step) + steps) % 32) as u8;
        }
    }
}
