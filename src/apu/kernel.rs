//! The band-limited step, tabulated, and the loops that add it to a buffer.
//!
//! Every path does the same multiplications and additions on each sample in the same order, with no fused
//! multiply-add, so all CPUs give the same bits.

use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

pub const TAPS: usize = 32;
/// A step shows in the output this many samples after it happens.
pub const DELAY: usize = TAPS / 2 - 1;

const LANES: usize = 8;
const PHASE_BITS: u32 = 8;
const PHASES: usize = 1 << PHASE_BITS;
/// Rough steps use every fourth phase, which keeps their part of the table in the fastest cache.
const ROUGH_PHASE_STRIDE: usize = 4;
/// About 100 dB of stop-band rejection.
const KAISER_BETA: f64 = 10.0;
/// The width of the filter's transition band at that rejection, as a share of the sample rate.
const TRANSITION: f64 = 0.206;
const HEARING_HZ: f64 = 20_000.0;

/// Steps are added to whole, aligned groups of lanes, so that each store feeds the next load directly.
pub const SPAN: usize = TAPS + LANES;
/// A step's position has this many bits below the sample.
pub const FRACTION_BITS: u32 = 22;

#[derive(Clone, Copy)]
pub struct Step {
    pub position: u32,
    pub height: f32,
}

/// For each phase, the step's rise from one sample to the next, with `LANES` zeros on both sides.
pub struct Kernel {
    rows: Vec<[f32; SPAN + LANES]>,
    rough_rows: Vec<[f32; SPAN + LANES]>,
}

fn bessel_i0(x: f64) -> f64 {
    let mut term = 1.0;
    let terms = (1..30).map(|k| {
        term *= x * x / f64::from(4 * k * k);
        term
    });
    1.0 + terms.sum::<f64>()
}

/// A low-pass filter's response `offset` samples from its centre. `cutoff` is a share of the sample rate.
pub fn windowed_sinc(offset: f64, half_width: f64, cutoff: f64) -> f64 {
    let angle = 2.0 * PI * cutoff * offset;
    let sinc = if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle };
    let across = offset / half_width;
    sinc * bessel_i0(KAISER_BETA * (1.0 - across * across).max(0.0).sqrt())
}

impl Kernel {
    /// The table for the usual rate is built once, since stems and batches need many synthesisers.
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
        let (cutoff, half_width) = (stop_edge - TRANSITION / 2.0, (TAPS - 1) as f64 / 2.0);
        let mut step = vec![0.0];
        for slice in 0..(TAPS - 1) * PHASES {
            let offset = (slice as f64 + 0.5) / PHASES as f64 - half_width;
            step.push(step[slice] + windowed_sinc(offset, half_width, cutoff));
        }
        let last = step.len() - 1;
        let risen = |tap: usize, phase: usize| {
            step[(tap * PHASES).saturating_sub(phase + PHASES / 2).min(last)] / step[last]
        };
        let row = |phase: usize| {
            let mut row = [0.0; SPAN + LANES];
            for tap in 0..TAPS {
                // The outermost half sample at each end is below -100 dB; the end taps take it in.
                let before = if tap == 0 { 0.0 } else { risen(tap, phase) };
                let after = if tap == TAPS - 1 { 1.0 } else { risen(tap + 1, phase) };
                row[LANES + tap] = (after - before) as f32;
            }
            row
        };
        let rough_phases = (ROUGH_PHASE_STRIDE / 2..PHASES).step_by(ROUGH_PHASE_STRIDE);
        Self { rows: (0..=PHASES).map(row).collect(), rough_rows: rough_phases.map(row).collect() }
    }

    /// Adds the steps' rises to `buffer`: `exact` ones between two phases, `rough` ones at the nearest.
    pub fn add(&self, exact: &[Step], rough: &[Step], buffer: &mut [f32]) {
        #[cfg(target_arch = "x86_64")]
        if std::arch::is_x86_feature_detected!("avx2") {
            // SAFETY: the CPU has just been seen to have AVX2.
            return unsafe { self.add_with_avx2(exact, rough, buffer) };
        }
        self.add_portably(exact, rough, buffer);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn add_with_avx2(&self, exact: &[Step], rough: &[Step], buffer: &mut [f32]) {
        self.add_portably(exact, rough, buffer);
    }

    #[inline(always)]
    pub(super) fn add_portably(&self, exact: &[Step], rough: &[Step], buffer: &mut [f32]) {
        const BELOW_PHASE: u32 = FRACTION_BITS - PHASE_BITS;
        let locate = |step: &Step| {
            let sample = (step.position >> FRACTION_BITS) as usize;
            (sample / LANES * LANES, LANES - sample % LANES, (step.position >> BELOW_PHASE) as usize % PHASES)
        };
        let span = |row: &[f32]| -> [f32; SPAN] { std::array::from_fn(|tap| row[tap]) };
        for step in exact {
            let (start, skip, phase) = locate(step);
            let late = step.height * (step.position % (1 << BELOW_PHASE)) as f32 / (1 << BELOW_PHASE) as f32;
            let early = step.height - late;
            let (before, after) = (span(&self.rows[phase][skip..]), span(&self.rows[phase + 1][skip..]));
            for (tap, sum) in buffer[start..start + SPAN].iter_mut().enumerate() {
                *sum += before[tap] * early + after[tap] * late;
            }
        }
        // Many rough steps fall in one group of lanes, so their sum stays in registers until the group changes.
        let mut steps = rough.iter().peekable();
        while let Some(first) = steps.peek() {
            let start = locate(first).0;
            let mut sums = span(&buffer[start..]);
            while let Some(step) = steps.next_if(|step| locate(step).0 == start) {
                let (_, skip, phase) = locate(step);
                let rises = span(&self.rough_rows[phase / ROUGH_PHASE_STRIDE][skip..]);
                for (sum, rise) in sums.iter_mut().zip(rises) {
                    *sum += rise * step.height;
                }
            }
            buffer[start..start + SPAN].copy_from_slice(&sums);
        }
    }
}
