//! Reading and measuring sound.

use rustfft::{FftPlanner, num_complex::Complex};
use std::f64::consts::TAU;
use std::path::Path;

pub const CPU_HZ: f64 = 1_789_773.0;

/// Equal temperament, for a MIDI key.
pub fn hertz(key: f64) -> f64 {
    440.0 * ((key - 69.0) / 12.0).exp2()
}

pub fn decibels(ratio: f64) -> f64 {
    20.0 * ratio.log10()
}

/// The pitch of the chip's nearest timer, for a wave of so many steps: 16 for a pulse, 32 for the triangle.
pub fn chip_hertz(key: f64, steps: f64) -> f64 {
    CPU_HZ / steps / (CPU_HZ / steps / hertz(key)).round()
}

/// The mixer's formula for the pulses' summed volume. Source: NESdev wiki, "APU Mixer".
pub fn pulse_level(volume: f64) -> f64 {
    95.88 / (8128.0 / volume + 100.0)
}

/// One channel.
#[derive(Clone, PartialEq)]
pub struct Sound {
    pub samples: Vec<f64>,
    pub rate: f64,
}

impl Sound {
    /// A WAV's first channel.
    pub fn read(path: &Path) -> Self {
        let reader = hound::WavReader::open(path).unwrap_or_else(|cause| panic!("{path:?}: {cause}"));
        let spec = reader.spec();
        let full_scale = f64::from(spec.bits_per_sample - 1).exp2();
        let all: Vec<f64> = match spec.sample_format {
            hound::SampleFormat::Float => reader.into_samples::<f32>().map(|s| s.unwrap().into()).collect(),
            hound::SampleFormat::Int => {
                reader.into_samples::<i32>().map(|s| f64::from(s.unwrap()) / full_scale).collect()
            }
        };
        Self {
            samples: all.into_iter().step_by(spec.channels.into()).collect(),
            rate: spec.sample_rate.into(),
        }
    }

    pub fn from_engine(engine: &mut chipgrid::Engine, rate: u32, seconds: f64) -> Self {
        let mut samples = vec![0.0; (seconds * f64::from(rate)).round() as usize];
        engine.render(&mut samples);
        Self { samples: samples.into_iter().map(f64::from).collect(), rate: rate.into() }
    }

    /// Undoes the 2 Hz high-pass that `filter = "none"` keeps, so that a held level stays where it is.
    pub fn without_drift(mut self) -> Self {
        let leak = TAU * 2.0 / self.rate;
        let mut lost = 0.0;
        for sample in &mut self.samples {
            (*sample, lost) = (*sample * (1.0 + leak / 2.0) + lost, lost + *sample * leak);
        }
        self
    }

    pub fn seconds(&self) -> f64 {
        self.samples.len() as f64 / self.rate
    }

    pub fn between(&self, from: f64, to: f64) -> Self {
        let index = |seconds: f64| (seconds * self.rate).round() as usize;
        Self { samples: self.samples[index(from)..index(to)].to_vec(), rate: self.rate }
    }

    /// The sound cut into steps of equal length, each without its first and last millisecond.
    pub fn steps(&self, length: f64) -> impl Iterator<Item = Self> {
        let starts = (0..(self.seconds() / length + 1e-6) as usize).map(move |step| step as f64 * length);
        starts.map(move |start| self.between(start + 0.001, start + length - 0.001))
    }

    pub fn peak(&self) -> f64 {
        self.samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    pub fn mean(&self) -> f64 {
        self.samples.iter().sum::<f64>() / self.samples.len() as f64
    }

    /// Around the mean, so that a held level is silence.
    pub fn rms(&self) -> f64 {
        let mean = self.mean();
        (self.samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / self.samples.len() as f64)
            .sqrt()
    }

    pub fn is_silent(&self) -> bool {
        self.largest_step() < 1e-3
    }

    pub fn largest_step(&self) -> f64 {
        self.samples.windows(2).fold(0.0, |step, pair| (pair[1] - pair[0]).abs().max(step))
    }

    pub fn largest_difference(&self, other: &Self) -> f64 {
        assert_eq!(self.samples.len(), other.samples.len());
        self.samples.iter().zip(&other.samples).fold(0.0, |most, (a, b)| (a - b).abs().max(most))
    }

    fn range(&self) -> (f64, f64) {
        self.samples.iter().fold((f64::MAX, f64::MIN), |(low, high), s| (s.min(low), s.max(high)))
    }

    /// The share of the time that an unfiltered pulse is high.
    pub fn duty(&self) -> f64 {
        let (low, high) = self.range();
        self.samples.iter().filter(|s| **s > (low + high) / 2.0).count() as f64 / self.samples.len() as f64
    }

    /// The times at which the wave rises through the middle of its range, having been well below it.
    pub fn rises(&self) -> Vec<f64> {
        let (low, high) = self.range();
        let middle = (low + high) / 2.0;
        let mut was_low = false;
        let mut times = Vec::new();
        for (index, pair) in self.samples.windows(2).enumerate() {
            was_low |= pair[0] < middle - (high - low) / 8.0;
            if was_low && pair[1] >= middle {
                times.push((index as f64 + (middle - pair[0]) / (pair[1] - pair[0])) / self.rate);
                was_low = false;
            }
        }
        times
    }

    /// The length of each cycle of a lone voice, in seconds.
    pub fn periods(&self) -> Vec<f64> {
        self.rises().windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    /// A lone voice's pitch in Hz.
    #[track_caller]
    pub fn pitch(&self) -> f64 {
        let periods = self.periods();
        assert!(!self.is_silent() && !periods.is_empty(), "there is no pitch to measure");
        periods.len() as f64 / periods.iter().sum::<f64>()
    }

    /// A lone voice's pitch as a MIDI key, with a fraction.
    #[track_caller]
    pub fn key(&self) -> f64 {
        69.0 + 12.0 * (self.pitch() / 440.0).log2()
    }

    /// The nearest MIDI key in each step, and 0 for silence.
    pub fn keys(&self, step: f64) -> Vec<i32> {
        self.steps(step).map(|step| if step.is_silent() { 0 } else { step.key().round() as i32 }).collect()
    }

    /// When each stretch of sound starts and ends. Stretches are at least `gap` seconds apart.
    pub fn bursts(&self, gap: f64) -> Vec<(f64, f64)> {
        let mut bursts: Vec<(f64, f64)> = Vec::new();
        let moves = self.samples.windows(2).enumerate().filter(|(_, pair)| (pair[1] - pair[0]).abs() > 0.005);
        for time in moves.map(|(index, _)| index as f64 / self.rate) {
            match bursts.last_mut() {
                Some((_, end)) if time - *end < gap => *end = time,
                _ => bursts.push((time, time)),
            }
        }
        bursts
    }

    pub fn onsets(&self) -> Vec<f64> {
        self.bursts(0.01).into_iter().map(|(start, _)| start).collect()
    }

    /// Under a seven-term Blackman-Harris window, whose side lobes are at -180 dB.
    fn windowed(&self) -> Vec<f64> {
        const TERMS: [f64; 7] = [
            0.271_051_400_693_42,
            -0.433_297_939_234_48,
            0.218_122_999_543_11,
            -0.065_925_446_388_03,
            0.010_811_742_098_37,
            -0.000_776_584_825_22,
            0.000_013_887_217_35,
        ];
        let length = self.samples.len() as f64;
        let weight = |at: f64| (0..7).map(|k| TERMS[k] * (TAU * k as f64 * at / length).cos()).sum::<f64>();
        let scale = 2.0 / TERMS[0] / length;
        self.samples.iter().enumerate().map(|(at, sample)| sample * weight(at as f64) * scale).collect()
    }

    /// The amplitude of the sine at exactly this frequency.
    pub fn level_at(&self, hertz: f64) -> f64 {
        let turn =
            |(at, sample): (usize, f64)| Complex::from_polar(sample, TAU * hertz * at as f64 / self.rate);
        self.windowed().into_iter().enumerate().map(turn).sum::<Complex<f64>>().norm()
    }

    /// Frequencies and their amplitudes. A sine spreads over seven bins on each side.
    pub fn spectrum(&self) -> Vec<(f64, f64)> {
        let mut bins: Vec<Complex<f64>> = self.windowed().into_iter().map(Complex::from).collect();
        FftPlanner::new().plan_fft_forward(bins.len()).process(&mut bins);
        (0..bins.len() / 2).map(|bin| (bin as f64 / self.seconds(), bins[bin].norm())).collect()
    }

    /// The frequency of the strongest sine above 50 Hz, clear of any held level.
    pub fn strongest(&self) -> f64 {
        let lowest = f64::max(50.0, 8.0 / self.seconds());
        self.spectrum().into_iter().filter(|bin| bin.0 > lowest).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
    }

    /// Which of some MIDI keys sound, within 10 dB of the loudest.
    pub fn keys_among(&self, keys: &[i32]) -> Vec<i32> {
        let level = |key: &i32| self.level_at(hertz((*key).into()));
        let floor = keys.iter().map(level).fold(0.01, f64::max) * 0.316;
        keys.iter().copied().filter(|key| level(key) > floor).collect()
    }
}
