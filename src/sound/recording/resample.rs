//! Changing a recording's rate. It is done here because a song must give the same bits on every CPU.

use crate::synth::windowed_sinc;

const HALF_WIDTH: usize = 16;
/// Entries of the filter's table for each sample.
const FINENESS: usize = 256;
/// As a share of the lower of the two rates.
const CUTOFF: f64 = 0.45;

/// `stride` input samples become one, and at most `most` come out. The level stays as it is.
pub fn resample(input: &[f32], stride: f64, most: usize) -> Vec<f32> {
    let response = |offset: f64| windowed_sinc(offset, HALF_WIDTH as f64, CUTOFF);
    let peak = response(0.0);
    let table: Vec<f64> =
        (0..=HALF_WIDTH * FINENESS).map(|index| response(index as f64 / FINENESS as f64) / peak).collect();
    let stretch = stride.max(1.0);
    let reach = HALF_WIDTH as f64 * stretch;
    let output = |index: usize| {
        let centre = index as f64 * stride;
        let first = (centre - reach).ceil().max(0.0) as usize;
        let near = input.get(first..((centre + reach) as usize).min(input.len())).unwrap_or_default();
        // Floats turn into small whole numbers, and back, much more quickly than into wide ones.
        let weight =
            |at: i32| table[usize::from(((f64::from(at) - centre).abs() / stretch * FINENESS as f64) as u16)];
        let weighted = near.iter().zip(first as i32..).map(|(sample, at)| f64::from(*sample) * weight(at));
        (weighted.sum::<f64>() * 2.0 * CUTOFF / stretch) as f32
    };
    (0..((input.len() as f64 / stride).ceil() as usize).min(most)).map(output).collect()
}
