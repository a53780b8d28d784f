//! The noise channel's LFSR in its long loop, tabulated. Hi-hats make most of a song's edges, and looking them up is
//! several times quicker than shifting for them.

use crate::synth::simd::WINDOW;
use crate::synth::timing::LONGEST_STRETCH;

/// In shifts.
pub const LENGTH: usize = 32_767;
/// In cycles.
pub const FASTEST_SHIFT: usize = 4;
/// Places go on past the loop's end, for the longest stretch and a little more, so that the mixer need not wrap.
const PLACES: usize = LENGTH + LONGEST_STRETCH as usize / FASTEST_SHIFT + 8 * (WINDOW + 1);

/// A place is a number of shifts from where the register is 1.
pub struct LfsrTable {
    /// By the register's value.
    places: [u16; LENGTH + 1],
    /// The register's lowest bit at each place, eight to a byte. The output is high while it is 0.
    pub bits: [u8; PLACES.div_ceil(8)],
    /// By place.
    pub flips_before: [u16; PLACES],
    /// The places from which a shift flips the output.
    pub flips: [u16; PLACES / 2 + 128],
}

pub static LFSR_TABLE: LfsrTable = {
    let mut table = LfsrTable { places: [0; _], bits: [0; _], flips_before: [0; _], flips: [0; _] };
    let (mut register, mut count, mut place) = (1, 0, 0);
    while place < PLACES {
        table.places[register] = (place % LENGTH) as u16;
        table.bits[place / 8] |= (register as u8 & 1) << (place % 8);
        table.flips_before[place] = count as u16;
        // This entry stands only if the count then moves on.
        table.flips[count] = place as u16;
        let flips = (register ^ register >> 1) & 1;
        count += flips;
        register = register >> 1 | flips << 14;
        place += 1;
    }
    table
};

impl LfsrTable {
    #[inline(always)]
    pub fn place_of(&self, register: u32) -> usize {
        self.places[register as usize & LENGTH].into()
    }

    /// The register holds its own next 15 lowest bits.
    #[inline(always)]
    pub fn register_at(&self, place: usize) -> u32 {
        let ahead = u32::from_le_bytes(*self.bits[place / 8..].first_chunk().expect("the table runs on"));
        ahead >> (place % 8) & LENGTH as u32
    }
}
