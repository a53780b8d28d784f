//! The sound of a plan, a piece at a time, with its fade, gain and seam.

use super::Export;
use crate::apu::instructions;
use crate::engine::{Engine, Stem};
use crate::error::Result;
use crate::time::{Exact, clock_face};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, u32x16};

const SEAM_SECONDS: f64 = 0.01;
/// -80 dBFS
const SILENCE: f32 = 1e-4;
/// -1 dBFS
const NORMAL_PEAK: f32 = 0.891_250_9;

#[derive(Default)]
pub struct Peaks {
    pub peak: f32,
    first_over: Option<u64>,
}

impl Peaks {
    pub fn normalizing_gain(&self) -> f32 {
        if self.peak > 0.0 { NORMAL_PEAK / self.peak } else { 1.0 }
    }

    pub fn clipping(&self, rate: u32) -> Option<String> {
        let time = clock_face(self.first_over? as f64 / f64::from(rate));
        let decibels = 20.0 * self.peak.log10();
        Some(format!(
            "the sound clips, first at {time}, and peaks at +{decibels:.1} dBFS; lower `gain` or use --normalize"
        ))
    }
}

#[inline(always)]
fn peak<S: Simd>(simd: S, samples: &[f32]) -> f32 {
    // The bits of a number that is not negative grow as it does, and whole numbers are quicker to compare.
    let (groups, rest) = samples.as_chunks();
    let mut peaks = u32x16::splat(simd, 0);
    for group in groups {
        peaks = peaks.max(f32x16::load_array_ref(simd, group).abs().bitcast::<u32x16<S>>());
    }
    rest.iter().fold(f32::from_bits(peaks.reduce_max()), |peak, sample| sample.abs().max(peak))
}

/// An engine's sound, with its two sides by turns or as one.
struct Source {
    engine: Engine,
    channels: usize,
    buffer: Vec<f32>,
}

impl Source {
    /// From one frame to `most`.
    fn next(&mut self, most: u64) -> &[f32] {
        let [left, right] = self.engine.next_samples(most.try_into().unwrap_or(usize::MAX));
        let frames = left.iter().zip(right);
        self.buffer.clear();
        match self.channels {
            1 if std::ptr::eq(left, right) => return left,
            1 => self.buffer.extend(frames.map(|(left, right)| (left + right) / 2.0)),
            _ => self.buffer.extend(frames.flat_map(|(left, right)| [left, right])),
        }
        &self.buffer
    }
}

impl Export<'_> {
    pub fn samples(&self) -> u64 {
        self.plan.duration().samples(self.options.rate)
    }

    pub fn stream_sound(
        &self,
        only: Option<Stem>,
        gain: f32,
        mut sink: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<Peaks> {
        let rate = self.options.rate;
        let total = self.samples();
        let mut engine = self.plan.engine(rate);
        engine.isolate(only);
        let channels = usize::from(self.wav_format().channels);
        let mut source = Source { engine, channels, buffer: Vec::new() };

        // A seamless loop ends by turning into what led up to its start, so the wave runs on unbroken.
        let skipped = self.plan.from.samples(rate);
        let seam_seconds = if self.plan.is_seamless { SEAM_SECONDS } else { 0.0 };
        let seam = ((seam_seconds * f64::from(rate)) as u64).min(skipped).min(total);
        let mut lead_up = Vec::new();
        let mut left = skipped;
        while left > 0 {
            self.progress.report(0.0)?;
            let is_lead_up = left <= seam;
            let piece = source.next(if is_lead_up { left } else { left - seam });
            left -= (piece.len() / channels) as u64;
            lead_up.extend(piece.iter().filter(|_| is_lead_up));
        }

        let fading = ((self.options.fade.unwrap_or(0.0) * f64::from(rate)) as u64).min(total).max(seam);
        let mut peaks = Peaks::default();
        let mut shaped = Vec::new();
        let mut start = 0;
        while start < total {
            self.progress.report(start as f64 / total as f64)?;
            let mut piece = source.next(total - start);
            let end = start + (piece.len() / channels) as u64;
            if end > total - fading || gain != 1.0 {
                let shape = |(index, sample): (usize, &f32)| {
                    let Some(into_fade) = (start + (index / channels) as u64).checked_sub(total - fading)
                    else {
                        return sample * gain;
                    };
                    let kept =
                        0.5 + 0.5 * libm::cosf(std::f32::consts::PI * (into_fade + 1) as f32 / fading as f32);
                    let led_up =
                        lead_up.get(into_fade as usize * channels + index % channels).unwrap_or(&0.0);
                    (kept * sample + (1.0 - kept) * led_up) * gain
                };
                shaped.clear();
                shaped.extend(piece.iter().enumerate().map(shape));
                piece = &shaped;
            }
            peaks.peak = peaks.peak.max(dispatch!(instructions(), simd => peak(simd, piece)));
            if peaks.peak > 1.0 && peaks.first_over.is_none() {
                peaks.first_over = piece
                    .iter()
                    .position(|sample| sample.abs() > 1.0)
                    .map(|index| start + (index / channels) as u64);
            }
            sink(piece)?;
            start = end;
        }
        self.warn_all(source.engine.take_warnings());
        self.progress.finish_pass();
        Ok(peaks)
    }

    /// Ends the plan with its last sound, or with its loop. That takes a pass of its own to find.
    pub fn trim(&mut self) -> Result<()> {
        let mut samples = 0;
        let mut last_sound = 0;
        self.stream_sound(None, 1.0, |piece| {
            last_sound = piece
                .iter()
                .rposition(|sample| sample.abs() > SILENCE)
                .map_or(last_sound, |at| samples + at as u64);
            samples += piece.len() as u64;
            Ok(())
        })?;
        let frames = last_sound / u64::from(self.wav_format().channels) + 1;
        let end = self.plan.from + Exact::from_seconds(frames as f64 / f64::from(self.options.rate));
        // A fade counts back from the end, and must stay clear of the loop.
        let fade = Exact::from_seconds(self.options.fade.unwrap_or(0.0));
        let end = self.plan.repeat.map_or(end, |(_, loop_end)| end.max(loop_end + fade));
        self.plan.to = self.plan.to.min(end);
        Ok(())
    }

    /// The gain that `--normalize` asks for, which takes a pass of its own to find.
    pub fn gain(&self) -> Result<f32> {
        if self.options.normalize {
            Ok(self.stream_sound(None, 1.0, |_| Ok(()))?.normalizing_gain())
        } else {
            Ok(1.0)
        }
    }
}
