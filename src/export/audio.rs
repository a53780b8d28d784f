//! The sound of a plan, a piece at a time, with its fade, gain and seam.

use super::Export;
use crate::cpu;
use crate::engine::Stem;
use crate::error::Result;
use crate::time::{Exact, clock_face};

const PIECE: usize = 32_768;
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

/// Sixteen peaks are kept side by side, and compared without `max`, so that it vectorises.
#[inline(always)]
fn peak(samples: &[f32]) -> f32 {
    let (groups, rest) = samples.as_chunks::<16>();
    let mut peaks = [0.0f32; 16];
    for group in groups {
        for (peak, sample) in peaks.iter_mut().zip(group) {
            *peak = if sample.abs() > *peak { sample.abs() } else { *peak };
        }
    }
    peaks.iter().chain(rest).fold(0.0, |peak, sample| sample.abs().max(peak))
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
        let mut render = |samples: &mut [f32]| match channels {
            1 => engine.render(samples),
            _ => engine.render_stereo(samples.as_chunks_mut().0),
        };
        let mut buffer = vec![0.0; PIECE * channels];

        // A seamless loop ends by turning into what led up to its start, so the wave runs on unbroken.
        let skipped = self.plan.from.samples(rate);
        let seam_seconds = if self.plan.is_seamless { SEAM_SECONDS } else { 0.0 };
        let seam = ((seam_seconds * f64::from(rate)) as u64).min(skipped).min(total);
        let mut lead_up = vec![0.0; seam as usize * channels];
        let unheard = skipped - seam;
        for start in (0..unheard).step_by(PIECE) {
            self.progress.report(0.0)?;
            render(&mut buffer[..(unheard - start).min(PIECE as u64) as usize * channels]);
        }
        render(&mut lead_up);

        let fading = ((self.options.fade.unwrap_or(0.0) * f64::from(rate)) as u64).min(total).max(seam);
        let mut peaks = Peaks::default();
        for start in (0..total).step_by(PIECE) {
            self.progress.report(start as f64 / total as f64)?;
            let piece = &mut buffer[..(total - start).min(PIECE as u64) as usize * channels];
            render(piece);
            let unfaded = (total - fading).saturating_sub(start) as usize;
            for (index, sample) in piece.iter_mut().enumerate().skip(unfaded.saturating_mul(channels)) {
                let into_fade = start + (index / channels) as u64 - (total - fading);
                let kept =
                    0.5 + 0.5 * libm::cosf(std::f32::consts::PI * (into_fade + 1) as f32 / fading as f32);
                *sample = kept * *sample
                    + (1.0 - kept)
                        * lead_up.get(into_fade as usize * channels + index % channels).unwrap_or(&0.0);
            }
            if gain != 1.0 {
                piece.iter_mut().for_each(|sample| *sample *= gain);
            }
            peaks.peak = peaks.peak.max(cpu::widest(
                #[inline(always)]
                || peak(piece),
            ));
            if peaks.peak > 1.0 && peaks.first_over.is_none() {
                peaks.first_over = piece
                    .iter()
                    .position(|sample| sample.abs() > 1.0)
                    .map(|index| start + (index / channels) as u64);
            }
            sink(piece)?;
        }
        self.warn_all(engine.take_warnings());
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
