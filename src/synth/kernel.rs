//! The band-limited step, tabulated.

use super::simd::WIDTH;
use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

pub const TAPS: usize = 32;
/// A step shows in the output this many samples after it happens.
pub const DELAY: usize = TAPS / 2 - 1;

/// Half as many phases would render a little sooner, with 6 to 10 dB more aliasing.
pub const PHASE_BITS: u32 = 8;
const PHASES: usize = 1 << PHASE_BITS;
/// About 100 dB of stop-band rejection.
const KAISER_BETA: f64 = 10.0;
/// What is left of noise above the band only folds back as more noise. So its step is half as long, with the same
/// band and 54 dB of rejection, and takes the nearest of fewer phases.
const SHORT_TAPS: usize = TAPS / 2;
/// It starts later, so that the two have their centres together.
pub const SHORT_DELAY: usize = (TAPS - SHORT_TAPS) / 2;
const SHORT_BETA: f64 = 5.0;
pub const SHORT_PHASE_BITS: u32 = 6;
const SHORT_PHASES: usize = 1 << SHORT_PHASE_BITS;
/// The width of the filter's transition band at that rejection, as a share of the sample rate.
const TRANSITION: f64 = 0.206;
const HEARING_HZ: f64 = 20_000.0;

/// A step's rises add up to this, which leaves room in 32 bits for all the voices at once.
pub const UNIT: f64 = (1 << 29) as f64;
/// Short steps crowd together. So they are added to whole, aligned vectors, and each store feeds the next load.
pub const SHORT_SPAN: usize = SHORT_TAPS + WIDTH;
pub const SHORT_ROW: usize = 2 * SHORT_TAPS;

/// For each phase, the step's rise from one sample to the next.
#[repr(C, align(64))]
pub struct Kernel {
    /// A row is zeros and then its taps, which fill one cache line. It is read on into the next row's zeros.
    pub short_rows: [[f32; SHORT_ROW]; SHORT_PHASES + 1],
    /// The last is there for the steps that fall after the last phase.
    pub rows: [[f32; TAPS]; PHASES + 1],
}

fn bessel_i0(x: f64) -> f64 {
    let mut term = 1.0;
    let mut sum = 0.0;
    for k in 1..30 {
        term *= x * x / f64::from(4 * k * k);
        if sum + term == sum {
            break;
        }
        sum += term;
    }
    1.0 + sum
}

/// A low-pass filter's response `offset` samples from its centre. `cutoff` is a share of the sample rate.
pub fn windowed_sinc(offset: f64, half_width: f64, cutoff: f64) -> f64 {
    kaiser_sinc(offset, half_width, cutoff, KAISER_BETA)
}

fn kaiser_sinc(offset: f64, half_width: f64, cutoff: f64, beta: f64) -> f64 {
    let angle = 2.0 * PI * cutoff * offset;
    let sinc = if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle };
    let across = offset / half_width;
    sinc * bessel_i0(beta * (1.0 - across * across).max(0.0).sqrt())
}

/// Gives a step's row for each phase. The taps are at its end.
fn rows<const ROW: usize>(taps: usize, cutoff: f64, beta: f64) -> impl Fn(usize) -> [f32; ROW] {
    let half_width = (taps - 1) as f64 / 2.0;
    let response =
        |slice| kaiser_sinc((slice as f64 + 0.5) / PHASES as f64 - half_width, half_width, cutoff, beta);
    let first_half: Vec<f64> = (0..(taps - 1) * PHASES / 2).map(response).collect();
    let mut step = Vec::with_capacity(2 * first_half.len() + 1);
    step.push(0.0);
    for (slice, rise) in first_half.iter().chain(first_half.iter().rev()).enumerate() {
        step.push(step[slice] + rise);
    }
    move |phase| {
        let last = step.len() - 1;
        let risen =
            |tap: usize| step[(tap * PHASES).saturating_sub(phase + PHASES / 2).min(last)] / step[last];
        let mut row = [0.0; ROW];
        for tap in 0..taps {
            // The outermost half sample at each end is below the rejection; the end taps take it in.
            let before = if tap == 0 { 0.0 } else { risen(tap) };
            let after = if tap == taps - 1 { 1.0 } else { risen(tap + 1) };
            row[ROW - taps + tap] = (UNIT * (after - before)) as f32;
        }
        row
    }
}

impl Kernel {
    /// The table for the usual rate is built once, since stems and batches need many synthesisers.
    #[cold]
    #[inline(never)]
    pub fn for_rate(rate: u32) -> Arc<Self> {
        static FIRST: OnceLock<(u32, Arc<Kernel>)> = OnceLock::new();
        match FIRST.get_or_init(|| (rate, Arc::new(Self::new(rate)))) {
            (first_rate, kernel) if *first_rate == rate => kernel.clone(),
            _ => Arc::new(Self::new(rate)),
        }
    }

    fn new(rate: u32) -> Self {
        // What lies between half the rate and this edge folds back above hearing.
        let stop_edge = (1.0 - HEARING_HZ / f64::from(rate)).clamp(0.5, 0.6);
        let cutoff = stop_edge - TRANSITION / 2.0;
        let stride = PHASES / SHORT_PHASES;
        let short_row = rows(SHORT_TAPS, cutoff, SHORT_BETA);
        Self {
            rows: std::array::from_fn(rows(TAPS, cutoff, KAISER_BETA)),
            short_rows: std::array::from_fn(|phase| short_row(stride * phase + stride / 2)),
        }
    }
}
