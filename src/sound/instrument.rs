//! Instruments: four sequences, stepped 50 times a second.

use super::sequence::Sequence;
use std::ops::RangeInclusive;

pub const STEPS_A_SECOND: u64 = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SequenceKind {
    Volume,
    Arpeggio,
    Pitch,
    Duty,
}

impl SequenceKind {
    pub const ALL: [Self; 4] = [Self::Volume, Self::Arpeggio, Self::Pitch, Self::Duty];

    pub fn key(self) -> &'static str {
        ["volume", "arpeggio", "pitch", "duty"][self as usize]
    }

    pub fn range(self) -> RangeInclusive<i16> {
        [0..=15, -96..=96, -4800..=4800, 0..=3][self as usize].clone()
    }

    /// What an instrument without this sequence plays.
    pub fn default_value(self) -> i16 {
        [15, 0, 0, 2][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instrument {
    pub name: String,
    /// Indexed by [`SequenceKind`].
    pub lanes: [Sequence; 4],
    /// The pitch that `N` plays when it is given none.
    pub noise: u8,
}

pub const PLAIN: u8 = 0;
pub const PLUCK: u8 = 1;
pub const LEAD: u8 = 2;
pub const KICK: u8 = 5;
pub const SNARE: u8 = 6;
pub const HAT: u8 = 7;
pub const CRASH: u8 = 8;

pub const DEFAULT_NOISE: u8 = 4;

/// Name, noise pitch, and the lanes in order.
const BUILT_IN: [(&str, u8, [&str; 4]); 10] = [
    ("plain", DEFAULT_NOISE, ["", "", "", ""]),
    ("pluck", DEFAULT_NOISE, ["15 13 11 9 8 7 6 5 5 4 4 3 3 3 2 2 2 1 1 1 0", "", "", ""]),
    (
        "lead",
        DEFAULT_NOISE,
        ["14 13 12 12 11 11 11 10 / 6 4 2 1", "", "0 0 0 0 0 0 0 0 0 0 | 0 11 16 11 0 -11 -16 -11", "2 1"],
    ),
    ("swell", 6, ["1 2 3 4 5 6 7 7 8 8 9 9 10 10 11 / 9 8 7 6 5 4 3 3 2 2 1 1", "", "", ""]),
    ("echo", DEFAULT_NOISE, ["14 12 10 9 8 7 / 2 1 1 7 6 4 2 1 1 4 3 2 1 0 0 2 2 1 1", "", "", "1"]),
    ("kick", 13, ["15 15 12 8 4 1 0", "9 3 0 -2 -4 -6", "", ""]),
    ("snare", 5, ["15 12 10 8 6 5 4 3 2 1 0", "-4 0 1", "", ""]),
    ("hat", 1, ["8 4 2 1 0", "", "", ""]),
    (
        "crash",
        3,
        [
            "15 13 12 11 10 9 / 9 8 8 7 7 7 6 6 6 5 5 5 5 4 4 4 4 3 3 3 3 3 2 2 2 2 2 1 1 1 1 1 1",
            "-2 0",
            "",
            "",
        ],
    ),
    ("zap", 11, ["15 14 13 11 9 7 5 3 1 0", "24 17 12 7 3 0 -3 -6 -9 -12", "", "0 1 2"]),
];

impl Instrument {
    pub fn built_in(slot: usize) -> Option<Self> {
        let (name, noise, lanes) = BUILT_IN.get(slot)?;
        let parse = |lane: SequenceKind| {
            Sequence::parse(lanes[lane as usize], lane.range()).expect("built-ins are valid")
        };
        Some(Self { name: name.to_string(), lanes: SequenceKind::ALL.map(parse), noise: *noise })
    }

    pub fn default_name(slot: u8) -> String {
        format!("instrument {}", crate::grid::cell::digit(slot.into()))
    }

    pub fn lane(&self, lane: SequenceKind) -> &Sequence {
        &self.lanes[lane as usize]
    }

    pub fn value(&self, lane: SequenceKind, step: usize, released: Option<usize>) -> i32 {
        self.lane(lane).at(step, released).unwrap_or(lane.default_value().into())
    }
}
