//! The delta-modulation channel. Source: NESdev wiki, "APU DMC".

use super::counters::Timer;
use super::{Channel, NEVER};
use crate::stored::stored;
use crate::time::Cycle;
use std::sync::Arc;

/// Cycles for each bit, by rate.
pub const BIT_PERIODS: [u16; 16] =
    [428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72, 54];

/// The longest sample that the length register can name.
pub const LONGEST_SAMPLE: usize = 16 * 255 + 1;

/// What the cartridge can map at $C000: one sample a bank.
pub type Banks = Arc<Vec<Vec<u8>>>;

#[derive(Clone, Default)]
pub struct Dmc {
    pub banks: Banks,
    pub bank: u8,
    control: u8,
    level: u8,
    start: u8,
    length: u8,
    address: u16,
    bytes_left: u16,
    buffer: Option<u8>,
    /// The byte being played; none while the output unit is silent.
    shifter: Option<u8>,
    bits_played: u8,
    timer: Timer,
}

stored!(Dmc {
    "bank": bank;
    "control": control;
    "level": level where AtMost(127.0);
    "start": start;
    "length": length;
    "address": address;
    "bytes_left": bytes_left where AtMost(4081.0);
    "buffer": buffer;
    "shifter": shifter;
    "bits_played": bits_played where AtMost(7.0);
    "timer": timer;
} unstored { banks });

impl Dmc {
    pub fn write(&mut self, register: u16, value: u8) {
        match register {
            0 => self.control = value,
            1 => self.level = value & 0x7F,
            2 => self.start = value,
            _ => self.length = value,
        }
    }

    pub fn enable(&mut self, enabled: bool) {
        if !enabled {
            self.bytes_left = 0;
        } else if self.bytes_left == 0 {
            self.rewind();
            self.fetch();
        }
    }

    fn rewind(&mut self) {
        self.address = 64 * u16::from(self.start);
        self.bytes_left = 16 * u16::from(self.length) + 1;
    }

    fn fetch(&mut self) {
        if self.buffer.is_some() || self.bytes_left == 0 {
            return;
        }
        let bank = self.banks.get(usize::from(self.bank));
        self.buffer = Some(bank.and_then(|bank| bank.get(usize::from(self.address))).copied().unwrap_or(0));
        self.address = self.address.wrapping_add(1);
        self.bytes_left -= 1;
        if self.bytes_left == 0 && self.control & 0x40 != 0 {
            self.rewind();
        }
    }

    /// Takes every edge before `end`, and tells `edge` when it is and the level that it leaves.
    #[inline(always)]
    pub fn take_edges(&mut self, end: Cycle, mut edge: impl FnMut(Cycle, u8)) {
        let period = self.period();
        while self.next_edge() < end {
            // All but a byte's last bit touch nothing else, so they are played from locals.
            if let Some(mut byte) = self.shifter {
                let (mut at, mut level, mut played) = (self.timer.next, self.level, self.bits_played);
                while played < 7 && at < end {
                    level = stepped(level, byte);
                    edge(at, level);
                    byte >>= 1;
                    at += period;
                    played += 1;
                }
                (self.timer.next, self.level, self.bits_played, self.shifter) =
                    (at, level, played, Some(byte));
            }
            let at = self.timer.next;
            if at < end {
                self.take_edge();
                edge(at, self.level);
            }
        }
    }

    pub fn period(&self) -> Cycle {
        BIT_PERIODS[usize::from(self.control & 15)].into()
    }
}

/// A step that would leave 0 to 127 is not made. The bits are as good as random, so there is no branch.
#[inline(always)]
fn stepped(level: u8, byte: u8) -> u8 {
    let stepped = (level + 4 * (byte & 1)).wrapping_sub(2);
    std::hint::select_unpredictable(stepped < 128, stepped, level)
}

impl Channel for Dmc {
    fn level(&self) -> u8 {
        self.level & 0x7F
    }

    fn next_edge(&self) -> Cycle {
        if self.shifter.is_some() || self.buffer.is_some() { self.timer.next } else { NEVER }
    }

    #[inline(always)]
    fn take_edge(&mut self) {
        self.timer.next += self.period();
        if let Some(byte) = &mut self.shifter {
            self.level = stepped(self.level, *byte);
            *byte >>= 1;
        }
        self.bits_played = (self.bits_played + 1) % 8;
        if self.bits_played == 0 {
            self.shifter = self.buffer.take();
            self.fetch();
        }
    }

    fn catch_up(&mut self, now: Cycle) {
        self.skip_edges(now);
        self.bits_played =
            ((u64::from(self.bits_played) + self.timer.catch_up(now, self.period())) % 8) as u8;
    }
}
