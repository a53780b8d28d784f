//! The console's output filters. Source: NESdev wiki, "APU Mixer".

use super::kernel::UNIT;
use super::simd::{PAIR, Pair, RunningSum};
use super::timing::BLOCK_SAMPLES;
use crate::stored::stored;
use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};
use std::array::from_fn;
use std::f64::consts::{PI, TAU};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    /// A high-pass at 37 Hz.
    #[default]
    Famicom,
    /// High-passes at 90 and 440 Hz, and a low-pass at 14 kHz.
    Nes,
    /// Only a high-pass at 2 Hz, below hearing, since the chip's output is never negative.
    None,
}

/// A level this small is silence. Left to decay, it would reach the slow subnormal numbers.
const NEGLIGIBLE: f64 = 1e-12;

/// Turns rises into samples: the first high-pass is a sum that leaks.
#[derive(Clone, Default)]
pub struct Filters {
    leak: f64,
    scale: f64,
    sum: f64,
    nes: Option<[Section; 2]>,
    /// It follows from `leak` and `scale`, and is made when it is first needed.
    response: Option<Response>,
}

/// A plain sum is quicker than one that leaks. So a block's rises are boosted by what will have leaked before each,
/// summed, and faded by the same amounts.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Response {
    boosts: [f32; BLOCK_SAMPLES],
    fades: [f32; BLOCK_SAMPLES],
    /// What is left after a whole block.
    kept: f64,
}

impl Response {
    #[cold]
    fn of(leak: f64, scale: f64) -> Self {
        let mut kept = 1.0;
        let kept_at: [f64; BLOCK_SAMPLES] = from_fn(|_| {
            kept *= leak;
            kept
        });
        Self {
            boosts: kept_at.map(|kept| (kept * UNIT).recip() as f32),
            fades: kept_at.map(|kept| (scale * kept) as f32),
            kept,
        }
    }
}

stored!(Filters {
    "leak": leak where AtMost(1.0);
    "scale": scale where AtMost(100.0);
    "sum": sum where Between(-100.0, 100.0);
    "nes": nes where Between(-100.0, 100.0);
} unstored { response });

/// y[n] = now × x[n] + before × x[n − 1] + pole × y[n − 1]
#[derive(Clone, Default)]
struct Section {
    now: f64,
    before: f64,
    pole: f64,
    carried: f64,
}

stored!(Section {
    "now": now;
    "before": before;
    "pole": pole where Between(-1.0, 1.0);
    "carried": carried;
});

impl Section {
    fn high_pass(hz: f64, rate: f64) -> Self {
        let warped = libm::tan(PI * hz / rate);
        let now = 1.0 / (1.0 + warped);
        Self { now, before: -now, pole: (1.0 - warped) * now, carried: 0.0 }
    }

    /// Matches the analogue filter's gain at 0 Hz and at a third of the rate. The bilinear transform would
    /// instead reach silence at half the rate, and dull the top octave.
    fn low_pass(hz: f64, rate: f64) -> Self {
        let pole = libm::exp(-TAU * hz / rate);
        let above = rate / 3.0 / hz;
        let wanted = (1.0 + pole + pole * pole) / (1.0 + above * above);
        let sum = 1.0 - pole;
        let difference = ((4.0 * wanted - sum * sum) / 3.0).max(0.0).sqrt();
        Self { now: (sum + difference) / 2.0, before: (sum - difference) / 2.0, pole, carried: 0.0 }
    }

    fn pass(&mut self, input: f64) -> f64 {
        let output = self.now * input + self.carried;
        self.carried = self.before * input + self.pole * output;
        output
    }
}

impl Filters {
    /// Changes the response, and keeps the signal that is passing through.
    pub fn tune(&mut self, filter: Filter, gain: f64, rate: u32) {
        let rate = f64::from(rate);
        let corner = match filter {
            Filter::Famicom => 37.0,
            Filter::Nes => 90.0,
            Filter::None => 2.0,
        };
        let first = Section::high_pass(corner, rate);
        self.leak = first.pole;
        self.response = None;
        self.scale = first.now * gain;
        let sections = || [Section::high_pass(440.0, rate), Section::low_pass(14_000.0, rate)];
        self.nes = (filter == Filter::Nes).then(|| self.nes.take().unwrap_or_else(sections));
    }

    /// The same response, with no signal in it.
    pub fn emptied(&self) -> Self {
        let nes =
            self.nes.clone().map(|sections| sections.map(|section| Section { carried: 0.0, ..section }));
        Self { sum: 0.0, nes, ..*self }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.sum += other.sum;
        for (own, other) in self.nes.iter_mut().flatten().zip(other.nes.iter().flatten()) {
            own.carried += other.carried;
        }
    }

    /// It leaves the rises at zero.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        rises: &mut [i32; BLOCK_SAMPLES],
        samples: &mut [f32; BLOCK_SAMPLES],
    ) {
        let response = self.response.get_or_insert_with(|| Response::of(self.leak, self.scale));
        let mut sum = RunningSum::starting_at(simd, self.sum as f32);
        for first in (0..BLOCK_SAMPLES).step_by(PAIR) {
            let rises = &mut rises[first..][..PAIR];
            let taken: Pair<S> = i32x16::from_slice(simd, rises).to_float();
            rises.fill(0);
            let risen = sum.add(taken * Pair::from_slice(simd, &response.boosts[first..][..PAIR]));
            let faded = risen * Pair::from_slice(simd, &response.fades[first..][..PAIR]);
            faded.store_slice(&mut samples[first..][..PAIR]);
        }
        let settled = |level: f64| if level.abs() < NEGLIGIBLE { 0.0 } else { level };
        self.sum = settled(f64::from(sum.total()) * response.kept);
        if let Some([high, low]) = &mut self.nes {
            samples.iter_mut().for_each(|sample| *sample = low.pass(high.pass(f64::from(*sample))) as f32);
            high.carried = settled(high.carried);
            low.carried = settled(low.carried);
        }
    }
}
