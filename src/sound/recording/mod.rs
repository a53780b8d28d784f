//! Sound files: decoded, trimmed and brought to the rate of the chip's sample voice.

mod resample;
mod wav;

use super::delta;
use super::dpcm::{self, FASTEST_RATE, MOST_BITS, Sample};
use crate::apu::LONGEST_SAMPLE;
use crate::error::{Error, Result, bail};
use std::io::Cursor;
use symphonia::core::errors::Error as DecodeError;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

/// Below -60 dBFS a recording is only its own dither, which is not worth raising.
const FAINTEST_PEAK: f32 = 0.001;

/// What a song asks to be done to a recording.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Treatment {
    /// In seconds of the file.
    pub start: f64,
    pub end: Option<f64>,
    /// In dB, after any normalising.
    pub gain: f64,
    pub normalize: bool,
    pub rate: Rate,
}

/// The chip's rate at which a sample has its own pitch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rate {
    Fixed(u8),
    /// The fastest at which all of it fits.
    Fit,
}

impl Default for Rate {
    fn default() -> Self {
        Self::Fixed(FASTEST_RATE)
    }
}

impl Rate {
    pub fn for_length(self, seconds: f64) -> u8 {
        match self {
            Self::Fixed(rate) => rate,
            Self::Fit => {
                (0..=FASTEST_RATE).rfind(|rate| seconds <= dpcm::longest_seconds(*rate)).unwrap_or(0)
            }
        }
    }
}

/// A stretch of a file, mixed down to one channel.
struct Recording {
    samples: Vec<f32>,
    hertz: f64,
    /// The length of the whole file.
    seconds: f64,
}

/// Turns a WAV, FLAC, AIFF, OGG or MP3 file into a sample.
pub fn convert(name: &str, file: &[u8], treatment: Treatment) -> Result<Sample> {
    let longest_kept = treatment.start + dpcm::longest_seconds(0);
    let recording = decode(file, treatment.start, treatment.end.unwrap_or(f64::MAX).min(longest_kept))?;
    if recording.samples.is_empty() && treatment.start > 0.0 {
        bail!("`start` is past its end, at {:.2} s", recording.seconds);
    }
    if recording.samples.is_empty() {
        bail!("it holds no sound");
    }
    let seconds = recording.seconds.min(treatment.end.unwrap_or(f64::MAX)) - treatment.start;
    let rate = treatment.rate.for_length(seconds);
    let mut wave = resample::resample(&recording.samples, recording.hertz / dpcm::hertz(rate), MOST_BITS);

    let peak = wave.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
    let mut gain = libm::pow(10.0, treatment.gain / 20.0) as f32;
    if treatment.normalize && peak > FAINTEST_PEAK {
        gain /= peak;
    }
    wave.iter_mut().for_each(|sample| *sample *= gain);
    let cut_from = (seconds > dpcm::longest_seconds(rate)).then_some(seconds);
    Ok(Sample { rate, cut_from, ..Sample::from_steps(name, delta::encode(&wave, LONGEST_SAMPLE)) })
}

fn unreadable(cause: DecodeError) -> Error {
    match cause {
        DecodeError::Unsupported(what) if what.contains("probe") => {
            Error::new("it is not a WAV, FLAC, AIFF, OGG Vorbis or MP3 file")
        }
        DecodeError::Unsupported(what) => {
            Error::new(format!("its encoding is not supported ({what}); save it as a plain WAV"))
        }
        other => Error::new(format!("it is damaged ({other})")),
    }
}

/// Keeps what lies between two times, and stops reading after the second.
fn decode(file: &[u8], start: f64, end: f64) -> Result<Recording> {
    let bytes = wav::plain(file)?;
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut container = symphonia::default::get_probe()
        .probe(&Default::default(), stream, Default::default(), Default::default())
        .map_err(unreadable)?;
    let no_sound = || Error::new("it holds no sound");
    let track = container.default_track(TrackType::Audio).ok_or_else(no_sound)?.clone();
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(no_sound)?;
    let hertz = f64::from(codec.sample_rate.unwrap_or(0));
    if !(1000.0..=768_000.0).contains(&hertz) {
        bail!("its rate of {hertz} Hz is outside 1,000 to 768,000");
    }
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(codec, &Default::default())
        .map_err(unreadable)?;

    let kept = (start * hertz).round() as u64..(end * hertz).round() as u64;
    let mut samples = Vec::new();
    let mut interleaved: Vec<f32> = Vec::new();
    let mut frames = 0;
    while frames <= kept.end {
        let packet = match container.next_packet() {
            Ok(Some(packet)) if packet.track_id == track.id => packet,
            Ok(Some(_)) => continue,
            // A file that was cut short gives what it has.
            Ok(None) | Err(DecodeError::IoError(_)) => break,
            Err(cause) => return Err(unreadable(cause)),
        };
        let audio = decoder.decode(&packet).map_err(unreadable)?;
        let channels = audio.spec().channels().count().max(1);
        audio.copy_to_vec_interleaved(&mut interleaved);
        for frame in interleaved.chunks(channels) {
            if kept.contains(&frames) {
                samples.push(frame.iter().filter(|value| value.is_finite()).sum::<f32>() / channels as f32);
            }
            frames += 1;
        }
    }
    if frames > kept.end {
        frames = frames.max(track.num_frames.unwrap_or(0));
    }
    Ok(Recording { samples, hertz, seconds: frames as f64 / hertz })
}
