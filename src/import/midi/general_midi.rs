//! Which built-in instruments and samples stand for General MIDI's.

use crate::chips::Voice;

pub struct Family {
    pub name: &'static str,
    pub instrument: char,
}

/// Each has eight programs.
const FAMILIES: [(&str, char); 16] = [
    ("piano", 'o'),
    ("mallets", 'n'),
    ("organ", 'r'),
    ("guitar", 'k'),
    ("bass", 'a'),
    ("strings", 'j'),
    ("ensemble", 'r'),
    ("brass", 'i'),
    ("reed", 'g'),
    ("pipe", 'h'),
    ("lead", 'f'),
    ("pad", 'q'),
    ("effects", 's'),
    ("plucked", 'p'),
    ("percussion", '1'),
    ("noises", '1'),
];

pub fn family(program: u8) -> Family {
    const HARPSICHORD: u8 = 6;
    let (name, instrument) = FAMILIES[usize::from(program / 8) % FAMILIES.len()];
    Family { name, instrument: if program == HARPSICHORD { 'p' } else { instrument } }
}

pub fn is_bass(program: u8) -> bool {
    program / 8 == 4
}

/// A drum's voice, and its sample or instrument. Of those struck together, the one with the lowest rank is kept.
pub fn drum(key: u8) -> (Voice, char, u8) {
    match key {
        37 | 75..=77 => (Voice::SAMPLE, '5', 4),
        38 | 40 => (Voice::SAMPLE, '1', 0),
        35 | 36 => (Voice::SAMPLE, '0', 1),
        39 => (Voice::SAMPLE, '2', 2),
        41 | 43 | 45 | 61 | 64 | 66 => (Voice::SAMPLE, '3', 3),
        47 | 48 | 50 | 60 | 62 | 63 | 65 => (Voice::SAMPLE, '4', 3),
        56 | 67 | 68 => (Voice::SAMPLE, '6', 4),
        49 | 52 | 55 | 57 => (Voice::NOISE, '8', 0),
        46 => (Voice::NOISE, 'v', 1),
        42 | 44 | 51 | 53 | 59 => (Voice::NOISE, '7', 2),
        _ => (Voice::NOISE, 'w', 3),
    }
}
