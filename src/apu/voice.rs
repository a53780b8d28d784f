//! The chips and their voices, and the addresses at which they listen.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Chip {
    #[default]
    #[serde(rename = "2a03", alias = "nes")]
    Nes,
    #[serde(rename = "vrc6")]
    Vrc6,
}

impl Chip {
    pub fn voices(self) -> impl Iterator<Item = Voice> + Clone {
        Voice::ALL.into_iter().filter(move |voice| self.has(*voice))
    }

    pub fn has(self, voice: Voice) -> bool {
        self == Self::Vrc6 || !voice.is_vrc6()
    }
}

/// One of the eight voices, numbered as the language numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Voice(u8);

impl Voice {
    pub const PULSE_1: Self = Self(0);
    pub const PULSE_2: Self = Self(1);
    pub const TRIANGLE: Self = Self(2);
    pub const NOISE: Self = Self(3);
    pub const SAMPLE: Self = Self(4);
    pub const PULSE_3: Self = Self(5);
    pub const PULSE_4: Self = Self(6);
    pub const SAW: Self = Self(7);
    pub const COUNT: usize = 8;
    pub const ALL: [Self; Self::COUNT] =
        [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7)];

    pub fn new(number: i32) -> Option<Self> {
        Self::ALL.get(usize::try_from(number).ok()?).copied()
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn name(self) -> &'static str {
        ["pulse 1", "pulse 2", "triangle", "noise", "sample", "pulse 3", "pulse 4", "saw"][self.index()]
    }

    pub fn is_vrc6(self) -> bool {
        self >= Self::PULSE_3
    }

    pub fn is_drum(self) -> bool {
        matches!(self, Self::NOISE | Self::SAMPLE)
    }

    /// For the noise, that is its mode.
    pub fn has_duty(self) -> bool {
        !matches!(self, Self::TRIANGLE | Self::SAMPLE | Self::SAW)
    }

    /// The address of the voice's first register.
    pub fn registers(self) -> u16 {
        [0x4000, 0x4004, 0x4008, 0x400C, 0x4010, 0x9000, 0xA000, 0xB000][self.index()]
    }

    /// The voice that a register belongs to.
    pub fn at_address(address: u16) -> Option<Self> {
        Self::ALL.into_iter().find(|voice| voice.registers() == address & !3 || voice.wide_timer() == address)
    }

    /// A register that no console has: it sets all but the low byte of the timer, for notes below the chip's range.
    pub fn wide_timer(self) -> u16 {
        0x4100 + u16::from(self.0)
    }
}

impl TryFrom<u8> for Voice {
    type Error = &'static str;
    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Self::new(number.into()).ok_or("a voice is 0 to 7")
    }
}
