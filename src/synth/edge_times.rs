//! A timer's outputs within one stretch of mixing. Times count from the stretch's start.

use super::simd::{Floats, Integers};
use super::timing::LONGEST_STRETCH;
use crate::time::Cycle;
use fearless_simd::prelude::*;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct EdgeTimes {
    first: u32,
    period: u32,
    pub count: usize,
    /// For counting outputs with a multiplication. Half a cycle's margin covers the rounding.
    rate: f32,
    head_start: f32,
}

impl EdgeTimes {
    pub const NONE: Self = Self { first: 0, period: 1, count: 0, rate: 0.0, head_start: 0.0 };

    #[inline(always)]
    pub fn new(first: Cycle, period: Cycle, stretch: &Range<Cycle>) -> Self {
        if first >= stretch.end {
            return Self::NONE;
        }
        // Any longer period gives one output too, and would leave less margin.
        let period = period.min(LONGEST_STRETCH) as u32;
        let count = ((stretch.end - 1 - first) as u32 / period) as usize + 1;
        let first = (first - stretch.start) as u32;
        Self {
            first,
            period,
            count,
            rate: 1.0 / period as f32,
            head_start: period as f32 - first as f32 + 0.5,
        }
    }

    #[inline(always)]
    pub fn times<S: Simd>(&self, outputs: Integers<S>) -> Floats<S> {
        outputs.to_float::<Floats<S>>() * self.period as f32 + self.first as f32
    }

    /// How many outputs have come by each time, those at that very time included.
    #[inline(always)]
    pub fn passed<S: Simd>(&self, times: Floats<S>) -> Integers<S> {
        ((times + self.head_start) * self.rate).max(0.0).min(self.count as i32 as f32).to_int()
    }
}
