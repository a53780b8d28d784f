//! Chance that can be repeated.

use crate::grid::Place;

/// A number below `count`, which depends only on the seed, the tick and the place.
#[inline(always)]
pub fn random(seed: u64, t: u64, place: Place, count: i32) -> i32 {
    // SplitMix64's finaliser.
    let mix = |mut bits: u64| {
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    };
    let when_and_where = t << 20 | (place.y as u64) << 10 | place.x as u64;
    let bits = mix(mix(seed.wrapping_add(0x9e37_79b9_7f4a_7c15)).wrapping_add(when_and_where));
    (((bits >> 32) * count as u64) >> 32) as i32
}
