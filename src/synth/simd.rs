//! SIMD vectors of eight numbers, which the processor works on at once.
//!
//! Only what is inlined into a `dispatch!` gets the wide instructions, hence the `#[inline(always)]` on all that takes
//! these. Every processor does the same sums in the same order, with no fused multiply-add, so all give the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, f32x16, i32x8, u8x16, u8x32, u32x8};

pub const WIDTH: usize = 8;
/// How many bytes of a table the processor can pick from in one go.
pub const WINDOW: usize = 16;

pub type Floats<S> = f32x8<S>;
pub type Integers<S> = i32x8<S>;
pub type Unsigned<S> = u32x8<S>;
/// Two vectors, for a loop whose own upkeep would otherwise count.
pub type Pair<S> = f32x16<S>;
pub const PAIR: usize = 2 * WIDTH;

/// The quickest that the processor has. AVX-512 is passed over, since using it slows all else on the core.
#[inline]
pub fn instructions() -> Level {
    let widest = Level::new();
    #[cfg(target_arch = "x86_64")]
    let widest = widest.as_avx2().map_or(widest, Level::Avx2);
    widest
}

#[inline(always)]
pub fn floats<S: Simd>(simd: S, from: &[f32]) -> Floats<S> {
    Floats::from_slice(simd, &from[..WIDTH])
}

#[inline(always)]
pub fn integers<S: Simd>(simd: S, from: &[impl Copy + Into<i32>]) -> Integers<S> {
    let from = &from[..WIDTH];
    Integers::from_fn(simd, |element| from[element].into())
}

/// `first`, and the seven numbers after it.
#[inline(always)]
pub fn counting_from<S: Simd>(simd: S, first: usize) -> Integers<S> {
    Integers::from_fn(simd, |element| element as i32) + first as i32
}

/// A table's entry for each index. The indices never fall, and the table runs on for a `WINDOW` after them.
#[inline(always)]
pub fn look_up<S: Simd>(table: &[u8], indices: Integers<S>) -> Integers<S> {
    let simd = indices.simd;
    let offsets = indices - indices[0];
    if offsets.simd_ge(WINDOW as i32).any_true() {
        return Integers::from_fn(simd, |element| table[indices[element] as usize].into());
    }
    let first = indices[0] as u32 as usize;
    let window = u8x32::block_splat(u8x16::from_slice(simd, &table[first..first + WINDOW]));
    Integers::from_bytes(window.swizzle_dyn_within_blocks(offsets.to_bytes())) & 0xFF
}

/// Adds up numbers that come a pair of vectors at a time.
pub struct RunningSum<S: Simd> {
    /// For the last pair, the sums of the one, two and four numbers that end in each element.
    ones: Pair<S>,
    twos: Pair<S>,
    fours: Pair<S>,
    /// For the last vector, the sums of all.
    all: Floats<S>,
}

impl<S: Simd> RunningSum<S> {
    #[inline(always)]
    pub fn starting_at(simd: S, start: f32) -> Self {
        let zero = Pair::splat(simd, 0.0);
        Self { ones: zero, twos: zero, fours: zero, all: Floats::splat(simd, start) }
    }

    /// Gives each of them with all those before it added.
    #[inline(always)]
    pub fn add(&mut self, ones: Pair<S>) -> Pair<S> {
        let twos = ones + self.ones.slide::<{ PAIR - 1 }>(ones);
        let fours = twos + self.twos.slide::<{ PAIR - 2 }>(twos);
        let eights = fours + self.fours.slide::<{ PAIR - 4 }>(fours);
        let (first, second) = eights.split();
        let first = self.all + first;
        *self = Self { ones, twos, fours, all: first + second };
        first.combine(self.all)
    }

    /// If the last element is read in place, the compiler keeps it apart from the others, and `add` takes twice as long.
    #[inline(always)]
    pub fn total(&self) -> f32 {
        self.all.reverse()[0]
    }
}
