//! Every chip and its voices, declared once. The rest of the program asks here, and names no chip's voice.

use crate::stored::stored_as_serde;
use serde::{Deserialize, Serialize};

/// The console's own 2A03, alone or with one expansion chip beside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Chip {
    #[default]
    #[serde(rename = "2a03", alias = "nes")]
    Nes,
    #[serde(rename = "vrc6")]
    Vrc6,
}
stored_as_serde!(Chip);

pub struct ChipSpec {
    /// As a song's `chip` gives it.
    pub name: &'static str,
    /// Those that it adds to the console's five.
    pub added_voices: &'static [VoiceSpec],
    /// Its loudest square wave, as a multiple of a console pulse's.
    pub level: f32,
    /// Its bit in an NSF's byte of expansion chips.
    pub nsf_bit: u8,
    /// The iNES number of the board that a cartridge of it uses.
    pub mapper: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VoiceKind {
    Pulse,
    Triangle,
    Saw,
    Noise,
    Sample,
}

pub struct VoiceSpec {
    pub name: &'static str,
    /// Two letters, for a cartridge's meters.
    pub label: &'static str,
    pub kind: VoiceKind,
    /// Its colour in the picture's roll, from the screen's palette.
    pub colour: u8,
    pub timer: TimerRange,
    /// The address of its first register.
    pub registers: u16,
    /// The register that lets it sound, counted from the first, and the bits of it that do.
    pub gate: (u16, u8),
    /// The highest level that it puts out.
    pub full_scale: u8,
}

/// A voice's pitch is the CPU's clock / (`steps` × (timer + 1)).
#[derive(Clone, Copy)]
pub struct TimerRange {
    pub steps: u8,
    /// Below this a pulse is muted, and the triangle is ultrasonic.
    pub shortest: u32,
    /// The most that the real chip holds.
    pub longest: u32,
}

const PULSE: VoiceSpec = VoiceSpec {
    name: "pulse 1",
    label: "P1",
    kind: VoiceKind::Pulse,
    colour: 7,
    timer: TimerRange { steps: 16, shortest: 8, longest: 0x7FF },
    registers: 0x4000,
    gate: (0, 0x0F),
    full_scale: 15,
};

pub(super) const CONSOLE_VOICES: [VoiceSpec; 5] = [
    PULSE,
    VoiceSpec { name: "pulse 2", label: "P2", colour: 3, registers: 0x4004, ..PULSE },
    VoiceSpec {
        name: "triangle",
        label: "TR",
        kind: VoiceKind::Triangle,
        colour: 11,
        timer: TimerRange { steps: 32, shortest: 2, ..PULSE.timer },
        registers: 0x4008,
        ..PULSE
    },
    VoiceSpec { name: "noise", label: "NO", kind: VoiceKind::Noise, colour: 13, registers: 0x400C, ..PULSE },
    VoiceSpec {
        name: "sample",
        label: "SA",
        kind: VoiceKind::Sample,
        colour: 2,
        registers: 0x4010,
        full_scale: 127,
        ..PULSE
    },
];

const VRC6_PULSE: VoiceSpec = VoiceSpec {
    name: "pulse 3",
    label: "P3",
    colour: 5,
    timer: TimerRange { longest: 0xFFF, ..PULSE.timer },
    registers: 0x9000,
    gate: (2, 0x80),
    ..PULSE
};

const VRC6_VOICES: [VoiceSpec; 3] = [
    VRC6_PULSE,
    VoiceSpec { name: "pulse 4", label: "P4", colour: 1, registers: 0xA000, ..VRC6_PULSE },
    VoiceSpec {
        name: "saw",
        label: "SW",
        kind: VoiceKind::Saw,
        colour: 10,
        timer: TimerRange { steps: 14, ..VRC6_PULSE.timer },
        registers: 0xB000,
        full_scale: 31,
        ..VRC6_PULSE
    },
];

impl Chip {
    pub const ALL: [Self; 2] = [Self::Nes, Self::Vrc6];

    pub const fn spec(self) -> &'static ChipSpec {
        match self {
            Self::Nes => &ChipSpec { name: "2a03", added_voices: &[], level: 1.0, nsf_bit: 0, mapper: 4 },
            Self::Vrc6 => {
                &ChipSpec { name: "vrc6", added_voices: &VRC6_VOICES, level: 1.0, nsf_bit: 1, mapper: 24 }
            }
        }
    }

    pub const NAMES: [&str; Self::ALL.len()] = {
        let mut names = [""; _];
        let mut index = 0;
        while index < names.len() {
            names[index] = Self::ALL[index].spec().name;
            index += 1;
        }
        names
    };

    /// The most voices that any chip has.
    pub const MOST_VOICES: usize = {
        let (mut most, mut index) = (0, 0);
        while index < Self::ALL.len() {
            let count = Self::ALL[index].voice_count();
            most = if count > most { count } else { most };
            index += 1;
        }
        most
    };

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|chip| chip.spec().name.eq_ignore_ascii_case(name))
    }

    pub const fn voice_count(self) -> usize {
        CONSOLE_VOICES.len() + self.spec().added_voices.len()
    }
}

impl VoiceKind {
    /// For the noise, that is its mode.
    pub fn has_duty(self) -> bool {
        matches!(self, Self::Pulse | Self::Noise)
    }

    pub fn is_bass(self) -> bool {
        matches!(self, Self::Triangle | Self::Saw)
    }
}
