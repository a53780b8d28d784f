//! The band-limited step, tabulated, and the loops that add it to a buffer.

use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

pub const TAPS: usize = 32;
/// A step shows in the output this many samples after it happens.
pub const DELAY: usize = TAPS / 2 - 1;

const LANES: usize = 8;
/// Half as many phases would render a little sooner, with 6 to 10 dB more aliasing.
const PHASE_BITS: u32 = 8;
const PHASES: usize = 1 << PHASE_BITS;
/// About 100 dB of stop-band rejection.
const KAISER_BETA: f64 = 10.0;
/// What is left of hiss above the band only folds back as more hiss. So its step is half as long, with the same
/// band and 54 dB of rejection, and takes the nearest of fewer phases.
const HISS_TAPS: usize = TAPS / 2;
/// It starts later, so that the two have their centres together.
const HISS_DELAY: usize = (TAPS - HISS_TAPS) / 2;
const HISS_BETA: f64 = 5.0;
const HISS_PHASE_BITS: u32 = 6;
const HISS_PHASES: usize = 1 << HISS_PHASE_BITS;
/// The width of the filter's transition band at that rejection, as a share of the sample rate.
const TRANSITION: f64 = 0.206;
const HEARING_HZ: f64 = 20_000.0;

/// Steps are added to whole, aligned groups of lanes, so that each store feeds the next load directly.
pub const SPAN: usize = TAPS + LANES;
pub const BLOCK_SAMPLES: usize = 128;
/// A position in a block has this many bits below the sample.
pub const FRACTION_BITS: u32 = 40;

/// A block's rises from sample to sample, and those that its last steps leave for the next.
pub type Rises = [f32; BLOCK_SAMPLES + SPAN];

/// For each phase, the step's rise from one sample to the next. A row is zeros and then its taps. It is read on into
/// the next row's zeros, so one more row ends each table.
#[repr(C, align(64))]
pub struct Kernel {
    /// Their taps fill one cache line each.
    hiss_rows: [[f32; 2 * HISS_TAPS]; HISS_PHASES + 1],
    rows: [[f32; SPAN]; PHASES + 2],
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

/// Gives a step's row for each phase. The taps are at its end.
fn rows<const ROW: usize>(taps: usize, cutoff: f64, beta: f64) -> impl Fn(usize) -> [f32; ROW] {
    let half_width = (taps - 1) as f64 / 2.0;
    let response =
        |slice| kaiser_sinc((slice as f64 + 0.5) / PHASES as f64 - half_width, half_width, cutoff, beta);
    let first_half: Vec<f64> = (0..(taps - 1) * PHASES / 2).map(response).collect();
    let mut step = vec![0.0];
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
            row[ROW - taps + tap] = (after - before) as f32;
        }
        row
    }
}

/// The first sample of a position's group of lanes.
#[inline(always)]
fn group_of(position: u64) -> usize {
    (position >> FRACTION_BITS) as usize % BLOCK_SAMPLES / LANES * LANES
}

/// How many zeros of a row to skip, to start at that sample.
#[inline(always)]
fn skip_of(position: u64) -> usize {
    LANES - (position >> FRACTION_BITS) as usize % LANES
}

/// Whether it is in the first thousandth of one of the short step's phases.
#[inline(always)]
pub fn is_just_past_a_phase(position: u64) -> bool {
    const PHASE: u64 = 1 << (FRACTION_BITS - HISS_PHASE_BITS);
    position % PHASE < PHASE / 1024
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
        let stride = PHASES / HISS_PHASES;
        let hiss_row = rows(HISS_TAPS, cutoff, HISS_BETA);
        Self {
            rows: std::array::from_fn(rows(TAPS, cutoff, KAISER_BETA)),
            hiss_rows: std::array::from_fn(|phase| hiss_row(stride * phase + stride / 2)),
        }
    }

    /// It is placed exactly, between two phases.
    #[inline(always)]
    pub fn add_step(&self, rises: &mut Rises, position: u64, height: f32) {
        const KEPT_BITS: u32 = 16;
        let fine = (position >> (FRACTION_BITS - PHASE_BITS - KEPT_BITS)) as u32;
        let phase = (fine >> KEPT_BITS) as usize % PHASES;
        let late = height * (f32::from(fine as u16) / (1 << KEPT_BITS) as f32);
        let early = height - late;
        let (before, after) = self.rows.as_flattened()[SPAN * phase + skip_of(position)..].split_at(SPAN);
        let rises = &mut rises[group_of(position)..][..SPAN];
        let mut sums = [0.0; SPAN];
        for tap in 0..SPAN {
            sums[tap] = rises[tap] + (before[tap] * early + after[tap] * late);
        }
        rises.copy_from_slice(&sums);
    }

    /// A short step takes the nearest phase. Its taps are `LANES` into this.
    #[inline(always)]
    fn hiss_row(&self, position: u64) -> &[f32] {
        let phase = (position >> (FRACTION_BITS - HISS_PHASE_BITS)) as usize % HISS_PHASES;
        &self.hiss_rows.as_flattened()[2 * HISS_TAPS * phase + HISS_TAPS - LANES..][..HISS_TAPS + 2 * LANES]
    }

    #[inline(always)]
    pub fn add_short_step(&self, rises: &mut Rises, position: u64, height: f32) {
        let row = &self.hiss_row(position)[skip_of(position)..];
        add_row::<{ HISS_TAPS + LANES }>(&mut rises[group_of(position) + HISS_DELAY..], row, height);
    }

    #[inline(always)]
    pub fn add_short_step_to_line(&self, lines: &mut Lines, position: u64, height: f32) {
        let line = &mut lines.0[(position >> FRACTION_BITS) as usize % LANES];
        let row = &self.hiss_row(position)[LANES..];
        add_row::<HISS_TAPS>(&mut line[LANES + group_of(position)..], row, height);
    }
}

#[inline(always)]
fn add_row<const N: usize>(rises: &mut [f32], row: &[f32], height: f32) {
    let (rises, row) = (&mut rises[..N], &row[..N]);
    let mut sums = [0.0; N];
    for tap in 0..N {
        sums[tap] = rises[tap] + row[tap] * height;
    }
    rises.copy_from_slice(&sums);
}

/// Where short steps are many, each is added at the start of its group of lanes, which is quickest. There is a line
/// for each lane, and the lines are moved into place once a block. Each has `LANES` zeros on both sides.
#[derive(Clone)]
#[repr(align(64))]
pub struct Lines([[f32; BLOCK_SAMPLES + HISS_TAPS + 2 * LANES]; LANES]);

impl Default for Lines {
    fn default() -> Self {
        Self([[0.0; _]; _])
    }
}

impl Lines {
    #[inline(always)]
    pub fn move_to(&mut self, rises: &mut Rises) {
        let rises = &mut rises[HISS_DELAY..][..BLOCK_SAMPLES + HISS_TAPS];
        for (group, rises) in rises.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut sums = *rises;
            for (lane, line) in self.0.iter().enumerate() {
                let moved = &line[LANES * (group + 1) - lane..][..LANES];
                sums = std::array::from_fn(|index| sums[index] + moved[index]);
            }
            *rises = sums;
        }
        *self = Self::default();
    }
}
