//! Eight numbers side by side, which the processor works on at once.
//!
//! Only what is inlined into a `dispatch!` gets the wide instructions, hence the `#[inline(always)]` on all that takes
//! these. Every processor does the same sums in the same order, with no fused multiply-add, so all give the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u8x16, u8x32, u32x8};

pub const LANES: usize = 8;
/// How many bytes of a table the processor can pick from in one go.
pub const WINDOW: usize = 16;

pub type Floats<S> = f32x8<S>;
pub type Integers<S> = i32x8<S>;
pub type Unsigned<S> = u32x8<S>;

#[inline(always)]
pub fn floats<S: Simd>(simd: S, from: &[f32]) -> Floats<S> {
    Floats::from_slice(simd, &from[..LANES])
}

#[inline(always)]
pub fn integers<S: Simd>(simd: S, from: &[impl Copy + Into<i32>]) -> Integers<S> {
    let from = &from[..LANES];
    Integers::from_fn(simd, |lane| from[lane].into())
}

/// `first`, and the seven numbers after it.
#[inline(always)]
pub fn counting_from<S: Simd>(simd: S, first: usize) -> Integers<S> {
    Integers::from_fn(simd, |lane| lane as i32) + first as i32
}

/// A table's entry for each index. The indices never fall, and the table runs on for a `WINDOW` after them.
#[inline(always)]
pub fn look_up<S: Simd>(table: &[u8], indices: Integers<S>) -> Integers<S> {
    let simd = indices.simd;
    let offsets = indices - indices[0];
    if offsets.simd_ge(WINDOW as i32).any_true() {
        return Integers::from_fn(simd, |lane| table[indices[lane] as usize].into());
    }
    let first = indices[0] as u32 as usize;
    let window = u8x32::block_splat(u8x16::from_slice(simd, &table[first..first + WINDOW]));
    Integers::from_bytes(window.swizzle_dyn_within_blocks(offsets.to_bytes())) & 0xFF
}

/// Each lane with all those before it added.
#[inline(always)]
pub fn running_sum<S: Simd>(values: Floats<S>) -> Floats<S> {
    let zero = Floats::splat(values.simd, 0.0);
    // Each half is summed alone first, since moves within a half are quicker.
    let in_twos = values + zero.slide_within_blocks::<3>(values);
    let in_fours = in_twos + zero.slide_within_blocks::<2>(in_twos);
    in_fours + zero.slide::<4>(Floats::splat(values.simd, in_fours[3]))
}
