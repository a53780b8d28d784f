//! The band-limited step, tabulated, and the loops that add it to a buffer.

use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

pub const TAPS: usize = 32;
/// A step shows in the output this many samples after it happens.
pub const DELAY: usize = TAPS / 2 - 1;

const LANES: usize = 8;
const PHASE_BITS: u32 = 8;
const PHASES: usize = 1 << PHASE_BITS;
/// About 100 dB of stop-band rejection.
const KAISER_BETA: f64 = 10.0;
/// What is left of hiss above the band only folds back as more hiss. So its step is half as long, with the same
/// band and 54 dB of rejection, and takes the nearest of fewer phases.
const HISS_TAPS: usize = TAPS / 2;
const HISS_BETA: f64 = 5.0;
const HISS_PHASES: usize = 64;
const HISS_SPAN: usize = HISS_TAPS + LANES;
/// The width of the filter's transition band at that rejection, as a share of the sample rate.
const TRANSITION: f64 = 0.206;
const HEARING_HZ: f64 = 20_000.0;

/// Steps are added to whole, aligned groups of lanes, so that each store feeds the next load directly.
pub const SPAN: usize = TAPS + LANES;
/// A step's position has this many bits below the sample.
pub const FRACTION_BITS: u32 = 22;
const BELOW_PHASE: u32 = FRACTION_BITS - PHASE_BITS;

#[derive(Clone, Copy)]
pub struct Step {
    pub position: u32,
    pub height: f32,
}

/// Steps up and down by turns, a stride apart: one for each bit that is set in `edges`.
#[derive(Clone, Copy)]
pub struct Hiss {
    pub first: Step,
    pub stride: u32,
    pub edges: u64,
}

/// For each phase, the step's rise from one sample to the next, with `LANES` zeros on both sides.
pub struct Kernel {
    rows: Box<[[f32; SPAN + LANES]; PHASES + 1]>,
    hiss_rows: Box<[[f32; HISS_SPAN + LANES]; HISS_PHASES]>,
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
    kaiser_sinc(offset, half_width, cutoff, KAISER_BETA)
}

fn kaiser_sinc(offset: f64, half_width: f64, cutoff: f64, beta: f64) -> f64 {
    let angle = 2.0 * PI * cutoff * offset;
    let sinc = if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle };
    let across = offset / half_width;
    sinc * bessel_i0(beta * (1.0 - across * across).max(0.0).sqrt())
}

/// Gives a step's row for each phase from 0 to `PHASES`. `ROW` counts the zeros too.
fn rows<const ROW: usize>(cutoff: f64, beta: f64) -> impl Fn(usize) -> [f32; ROW] {
    let taps = ROW - 2 * LANES;
    let half_width = (taps - 1) as f64 / 2.0;
    let mut step = vec![0.0];
    for slice in 0..(taps - 1) * PHASES {
        let offset = (slice as f64 + 0.5) / PHASES as f64 - half_width;
        step.push(step[slice] + kaiser_sinc(offset, half_width, cutoff, beta));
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
            row[LANES + tap] = (after - before) as f32;
        }
        row
    }
}

/// The first sample of a position's group of lanes, and how many zeros of a row to skip to start there.
#[inline(always)]
fn group_and_skip(position: u32) -> (usize, usize) {
    let sample = (position >> FRACTION_BITS) as usize;
    (sample / LANES * LANES, LANES - sample % LANES)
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
        let cutoff = stop_edge - TRANSITION / 2.0;
        let stride = PHASES / HISS_PHASES;
        let hiss_row = rows(cutoff, HISS_BETA);
        Self {
            rows: Box::new(std::array::from_fn(rows(cutoff, KAISER_BETA))),
            hiss_rows: Box::new(std::array::from_fn(|phase| hiss_row(stride * phase + stride / 2))),
        }
    }

    /// Adds the rises to `buffer`.
    #[inline(always)]
    pub fn add(&self, steps: &[Step], hiss: &[Hiss], buffer: &mut [f32]) {
        self.add_steps(steps, buffer);
        // The shorter step starts later, so that the two have their centres together.
        self.add_hiss(hiss, &mut buffer[(TAPS - HISS_TAPS) / 2..]);
    }

    /// Each is placed exactly, between two phases.
    #[inline(always)]
    fn add_steps(&self, steps: &[Step], buffer: &mut [f32]) {
        for step in steps {
            let (start, skip) = group_and_skip(step.position);
            let phase = (step.position >> BELOW_PHASE) as usize % PHASES;
            let late = step.height * (step.position % (1 << BELOW_PHASE)) as f32 / (1 << BELOW_PHASE) as f32;
            let early = step.height - late;
            let before = &self.rows[phase][skip..][..SPAN];
            let after = &self.rows[phase + 1][skip..][..SPAN];
            let sums = &mut buffer[start..][..SPAN];
            let mut rises = [0.0; SPAN];
            for tap in 0..SPAN {
                rises[tap] = sums[tap] + (before[tap] * early + after[tap] * late);
            }
            sums.copy_from_slice(&rises);
        }
    }

    /// Many edges fall in one group of lanes, so their sum stays in registers until the group changes.
    #[inline(always)]
    fn add_hiss(&self, hiss: &[Hiss], buffer: &mut [f32]) {
        let mut start = 0;
        let mut sums = [0.0; HISS_SPAN];
        sums.copy_from_slice(&buffer[..HISS_SPAN]);
        for &Hiss { first, stride, mut edges } in hiss {
            let mut height = first.height;
            while edges != 0 {
                let position = first.position + edges.trailing_zeros() * stride;
                let (group, skip) = group_and_skip(position);
                if group != start {
                    buffer[start..][..HISS_SPAN].copy_from_slice(&sums);
                    sums.copy_from_slice(&buffer[group..][..HISS_SPAN]);
                    start = group;
                }
                let phase = (position >> BELOW_PHASE) as usize % PHASES / (PHASES / HISS_PHASES);
                let rises = &self.hiss_rows[phase][skip..][..HISS_SPAN];
                for tap in 0..HISS_SPAN {
                    sums[tap] += rises[tap] * height;
                }
                edges = edges & (edges - 1);
                height = -height;
            }
        }
        buffer[start..][..HISS_SPAN].copy_from_slice(&sums);
    }
}
