//! The noise channel: a 15-bit linear-feedback shift register (LFSR). Source: NESdev wiki, "APU Noise".

use super::counters::{Envelope, Length};
use super::frame::FrameClocks;
use super::lfsr_table::{FASTEST_SHIFT, LENGTH, LFSR_TABLE};
use crate::chips::timer::Timer;
use crate::chips::timer::{Channel, NEVER};
use crate::stored::{LARGEST, stored};
use crate::time::Cycle;

/// Cycles for each shift, by pitch.
pub const DIVIDERS: [u16; 16] =
    [FASTEST_SHIFT as u16, 8, 16, 32, 64, 96, 128, 160, 202, 254, 380, 508, 762, 1016, 2034, 4068];
/// In shifts.
const SHORT_LOOP: u64 = 93;

#[derive(Clone)]
pub struct Noise {
    register: u32,
    /// Shifts that fell due in silence. They are made only once they can be heard.
    owed: u64,
    metallic: bool,
    pitch: u8,
    timer: Timer,
    envelope: Envelope,
    pub length: Length,
}

stored!(Noise {
    "register": register where AtMost(32767.0);
    "owed": owed where AtMost(LARGEST);
    "metallic": metallic;
    "pitch": pitch where AtMost(15.0);
    "timer": timer;
    "envelope": envelope;
    "length": length;
});

/// Shifts `count` times at once, which is right while `count + tap` is at most 15.
#[inline(always)]
fn shift(register: u32, tap: u32, count: u32) -> u32 {
    (register >> count | (register ^ register >> tap) << (15 - count)) & 0x7FFF
}

/// Shifts until the output flips, or as many as can be made at once.
#[inline(always)]
fn run_length(register: u32, tap: u32) -> u32 {
    ((register ^ register >> 1) | 1 << (14 - tap)).trailing_zeros() + 1
}

impl Noise {
    pub fn new() -> Self {
        Self {
            register: 1,
            owed: 0,
            metallic: false,
            pitch: 0,
            timer: Timer::default(),
            envelope: Envelope::default(),
            length: Length::default(),
        }
    }

    pub fn write(&mut self, register: u16, value: u8) {
        match register {
            0 => self.envelope.write(value),
            1 => {}
            2 => {
                self.pay_shifts();
                self.metallic = value & 0x80 != 0;
                self.pitch = value & 15;
            }
            _ => {
                self.length.load(value);
                self.envelope.restart();
            }
        }
        self.wake();
    }

    pub fn is_steady(&self) -> bool {
        self.envelope.is_steady() || !self.length.running()
    }

    #[inline(always)]
    pub fn take_clocks(&mut self, clocks: FrameClocks) {
        self.envelope.clock(clocks.quarters);
        self.wake();
        self.length.clock(self.envelope.loops(), clocks.halves);
    }

    fn wake(&mut self) {
        if self.volume() > 0 {
            self.pay_shifts();
        }
    }

    fn pay_shifts(&mut self) {
        let owed = std::mem::take(&mut self.owed);
        if self.is_long_loop() && owed > 0 {
            let place = (LFSR_TABLE.place_of(self.register) as u64 + owed) % LENGTH as u64;
            self.register = LFSR_TABLE.register_at(place as usize);
            return;
        }
        let mut owed = (owed % SHORT_LOOP) as u32;
        while owed > 0 {
            let count = owed.min(15 - self.tap());
            self.register = shift(self.register, self.tap(), count);
            owed -= count;
        }
    }

    fn tap(&self) -> u32 {
        if self.metallic { 6 } else { 1 }
    }

    pub fn period(&self) -> Cycle {
        DIVIDERS[usize::from(self.pitch & 15)].into()
    }

    pub fn volume(&self) -> u8 {
        if self.length.running() { self.envelope.volume() } else { 0 }
    }

    /// The long loop has no pitch, so a tiny error in an edge is only more of the same noise.
    pub fn is_long_loop(&self) -> bool {
        !self.metallic
    }

    pub fn is_at(&self, now: Cycle) -> bool {
        self.next_edge() >= now && (self.volume() == 0 || self.metallic || self.timer.next >= now)
    }

    pub fn is_high(&self) -> bool {
        self.register & 1 == 0
    }

    /// The register, and when it next shifts.
    pub fn next_shift(&self) -> (u32, Cycle) {
        (self.register, self.timer.next)
    }

    /// Passes shifts that have been mixed.
    pub fn skip_to(&mut self, register: u32, next_shift: Cycle) {
        self.register = register;
        self.timer.next = next_shift;
    }

    /// Takes every edge before `end`, and tells `edge` when it is and whether the output is then high.
    #[inline(always)]
    pub fn take_edges(&mut self, end: Cycle, mut edge: impl FnMut(Cycle, bool)) {
        let tap = self.tap();
        let period = self.period();
        let mut register = self.register;
        let mut next = self.timer.next;
        loop {
            let count = run_length(register, tap);
            let at = next + Cycle::from(count - 1) * period;
            if at >= end {
                break;
            }
            register = shift(register, tap, count);
            next = at + period;
            edge(at, register & 1 == 0);
        }
        self.register = register;
        self.timer.next = next;
    }
}

impl Channel for Noise {
    fn level(&self) -> u8 {
        u8::from(self.is_high()) * self.volume()
    }

    fn next_edge(&self) -> Cycle {
        if self.volume() == 0 {
            NEVER
        } else {
            self.timer.after(run_length(self.register, self.tap()).into(), self.period())
        }
    }

    fn take_edge(&mut self) {
        self.take_edges(self.next_edge() + 1, |_, _| {});
    }

    fn catch_up(&mut self, now: Cycle) {
        self.owed += self.timer.catch_up(now, self.period());
        self.wake();
    }
}
