//! The 2A03's registers.

use crate::chips::table::Chip;
use crate::chips::voice::Voice;

/// Where in its bank the next sample starts, in 64s of bytes.
pub const SAMPLE_ADDRESS: u16 = 0x4012;
pub const STATUS: u16 = 0x4015;
pub const FRAME_COUNTER: u16 = 0x4017;
/// The NSF mapper's register for the bank at $C000, where samples are read.
pub const SAMPLE_BANK: u16 = 0x5FFC;

/// Each voice has four in a row.
pub fn first_register(voice: Voice) -> u16 {
    Chip::Nes.voice(voice).registers
}

/// The voice that decodes an address.
#[inline]
pub fn voice_at(address: u16) -> Option<Voice> {
    Chip::Nes.voices().find(|voice| first_register(*voice) == address & !3 || voice.wide_timer() == address)
}
