//! The delta-modulation channel. Source: NESdev wiki, "APU DMC".

use crate::chips::timer::Timer;
use crate::chips::timer::{Channel, NEVER};
use crate::stored::stored;
use crate::synth::edge_times::EdgeTimes;
use crate::synth::simd::WINDOW;
use crate::synth::timing::LONGEST_STRETCH;
use crate::time::Cycle;
use std::ops::Range;
use std::sync::Arc;

/// Cycles for each bit, by rate.
pub const BIT_PERIODS: [u16; 16] =
    [428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72, 54];

/// The longest sample that the length register can name.
pub const LONGEST_SAMPLE: usize = 16 * 255 + 1;

/// What the cartridge can map at $C000: one sample a bank.
pub type Banks = Arc<[Arc<[u8]>]>;

/// The most bits that are mixed in one go.
const MOST_BITS: usize = LONGEST_STRETCH as usize / BIT_PERIODS[15] as usize + 1;

/// A byte of a `u64` for each of a sample's eight bits.
const EACH_BIT: u64 = u64::from_le_bytes([1; 8]);
const TOP_BITS: u64 = 128 * EACH_BIT;

/// For each byte, 128 and how far the level has moved after each of its bits.
const WALKS: [u64; 256] = {
    let mut walks = [0; 256];
    let mut index = 0usize;
    while index < 8 * 256 {
        let (byte, bit) = (index / 8, index as u64 % 8);
        let ones = (byte % (2 << bit)).count_ones() as u64;
        walks[byte] |= (128 + 4 * ones - 2 * (bit + 1)) << (8 * bit);
        index += 1;
    }
    walks
};

/// The sample through one stretch.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    pub edges: EdgeTimes,
    pub levels: &'a Levels,
}

/// After each number of bits.
type Levels = [u8; MOST_BITS + WINDOW];

impl Bits<'_> {
    pub const SILENT: Self = Self { edges: EdgeTimes::NONE, levels: &[0; _] };
}

/// The channel keeps the levels of the last stretch, so that each need not clear its own.
#[derive(Clone)]
struct Kept(Levels);

impl Default for Kept {
    fn default() -> Self {
        Self([0; _])
    }
}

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
    levels: Kept,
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
} unstored { banks, levels });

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

    /// Leaves the channel at the stretch's end.
    pub fn take_bits(&mut self, stretch: &Range<Cycle>) -> Bits<'_> {
        let mut edges = EdgeTimes::new(self.next_edge(), self.period(), stretch);
        self.levels.0[0] = self.level;
        let mut taken = 0;
        while taken < edges.count && self.next_edge() != NEVER {
            let count = (edges.count - taken).min(8 - usize::from(self.bits_played));
            let levels = self.shifter.map_or([self.level; 8], |byte| walk(self.level, byte).to_le_bytes());
            self.levels.0[taken + 1..][..8].copy_from_slice(&levels);
            taken += count;
            self.pass_bits(count as u8, self.levels.0[taken]);
            taken += 8 * self.take_bytes(taken, (edges.count - taken) / 8);
        }
        edges.count = taken;
        Bits { edges, levels: &self.levels.0 }
    }

    /// A quick way through the middle of a sample, from the start of a byte. Gives how many bytes it took.
    fn take_bytes(&mut self, taken: usize, most: usize) -> usize {
        let (Some(mut playing), Some(mut next)) = (self.shifter, self.buffer) else { return 0 };
        let bank = self.banks.get(usize::from(self.bank));
        let bytes = bank.and_then(|bank| bank.get(usize::from(self.address)..)).unwrap_or_default();
        let count = most.min(bytes.len()).min(self.bytes_left.saturating_sub(1).into());
        let mut level = self.level;
        for (byte, levels) in bytes[..count].iter().zip(self.levels.0[taken + 1..].as_chunks_mut().0) {
            let walked = walk(level, playing);
            *levels = walked.to_le_bytes();
            (level, playing, next) = ((walked >> 56) as u8, next, *byte);
        }
        (self.level, self.shifter, self.buffer) = (level, Some(playing), Some(next));
        self.address += count as u16;
        self.bytes_left -= count as u16;
        self.timer.next += 8 * count as Cycle * self.period();
        count
    }

    /// They must be within one byte.
    #[inline(always)]
    fn pass_bits(&mut self, count: u8, level: u8) {
        self.level = level;
        self.timer.next += Cycle::from(count) * self.period();
        self.bits_played = (self.bits_played + count) % 8;
        if self.bits_played == 0 {
            self.shifter = self.buffer.take();
            self.fetch();
        } else if let Some(byte) = &mut self.shifter {
            *byte >>= count;
        }
    }

    fn period(&self) -> Cycle {
        BIT_PERIODS[usize::from(self.control & 15)].into()
    }
}

/// The level after each of a byte's bits, from the lowest byte up.
#[inline(always)]
fn walk(mut level: u8, byte: u8) -> u64 {
    let walked = (u64::from(level) * EACH_BIT).wrapping_add(WALKS[usize::from(byte)]);
    // A top bit is clear where the level would leave its range.
    if walked & TOP_BITS == TOP_BITS {
        return walked ^ TOP_BITS;
    }
    let mut levels = 0;
    for bit in 0..8 {
        level = stepped(level, byte >> bit);
        levels |= u64::from(level) << (8 * bit);
    }
    levels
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

    fn take_edge(&mut self) {
        self.pass_bits(1, self.shifter.map_or(self.level, |byte| stepped(self.level, byte)));
    }

    fn catch_up(&mut self, now: Cycle) {
        self.skip_edges(now);
        self.bits_played =
            ((u64::from(self.bits_played) + self.timer.catch_up(now, self.period())) % 8) as u8;
    }
}
