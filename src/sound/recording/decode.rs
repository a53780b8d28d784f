//! A sound file's samples, in one channel.

use super::{aiff, resample, wav};
use crate::error::{Error, Result, bail};
use std::io::Cursor;
use std::ops::Range;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error as DecodeError;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;

const ID3V1_BYTES: usize = 128;

/// A stretch of a file.
pub struct Recording {
    pub samples: Vec<f32>,
    pub hertz: f64,
    /// The length of the whole file.
    pub seconds: f64,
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

/// The file as its standard would have it, since the decoder takes nothing else.
fn standard(file: &[u8]) -> Result<Vec<u8>> {
    if file.starts_with(b"FORM") {
        return Ok(aiff::with_true_sizes(file));
    }
    // Taggers put MP3's oldest tag on a FLAC too, where it would pass for a part of the last block.
    let tag_at = file.len().saturating_sub(ID3V1_BYTES);
    let has_tag = !file.starts_with(b"RIFF") && file[tag_at..].starts_with(b"TAG");
    wav::plain(if has_tag { &file[..tag_at] } else { file })
}

/// Keeps what lies between two times, and stops reading after the second.
pub fn decode(file: &[u8], kept: Range<f64>) -> Result<Recording> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(standard(file)?)), Default::default());
    let mut container = symphonia::default::get_probe()
        .probe(&Default::default(), stream, Default::default(), Default::default())
        .map_err(unreadable)?;
    let (mut whole, mut has_more) = decode_stream(&mut *container, kept.clone())?;
    // A chained OGG is several streams, one after another.
    while has_more {
        let next;
        (next, has_more) =
            decode_stream(&mut *container, kept.start - whole.seconds..kept.end - whole.seconds)?;
        whole.seconds += next.seconds;
        if next.hertz == whole.hertz {
            whole.samples.extend(next.samples);
        } else {
            whole.samples.extend(resample::resample(&next.samples, next.hertz / whole.hertz, usize::MAX));
        }
    }
    Ok(whole)
}

fn open_track(container: &dyn FormatReader) -> Result<(Track, f64, Box<dyn AudioDecoder>)> {
    let no_sound = || Error::new("it holds no sound");
    let track = container.default_track(TrackType::Audio).ok_or_else(no_sound)?;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(no_sound)?;
    let hertz = f64::from(codec.sample_rate.unwrap_or(0));
    if !(1000.0..=768_000.0).contains(&hertz) {
        bail!("its rate of {hertz} Hz is outside 1,000 to 768,000");
    }
    let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default());
    Ok((track.clone(), hertz, decoder.map_err(unreadable)?))
}

/// Also says whether another stream follows.
fn decode_stream(container: &mut dyn FormatReader, kept: Range<f64>) -> Result<(Recording, bool)> {
    let (track, hertz, mut decoder) = open_track(container)?;
    let kept = (kept.start * hertz).round() as u64..(kept.end * hertz).round() as u64;
    let mut samples = Vec::new();
    let mut interleaved: Vec<f32> = Vec::new();
    let mut frames = 0;
    let mut has_more = false;
    // It is an error only if nothing at all can be decoded.
    let mut first_fault = None;
    let mut has_sound = false;
    while frames <= kept.end {
        let packet = match container.next_packet() {
            Ok(Some(packet)) if packet.track_id == track.id => packet,
            Ok(Some(_)) => continue,
            Err(DecodeError::ResetRequired) => {
                has_more = true;
                break;
            }
            // A file that was cut short gives what it has.
            Ok(None) | Err(DecodeError::IoError(_)) => break,
            Err(cause) => return Err(unreadable(cause)),
        };
        let channels = match decoder.decode(&packet) {
            Ok(audio) => {
                has_sound = true;
                audio.copy_to_vec_interleaved(&mut interleaved);
                audio.spec().channels().count().max(1)
            }
            // As in any player, a damaged frame is a moment of silence, so that the rest keeps its time.
            Err(cause @ (DecodeError::DecodeError(_) | DecodeError::IoError(_))) => {
                first_fault.get_or_insert(cause);
                interleaved = vec![0.0; packet.dur.get().min(u16::MAX.into()) as usize];
                1
            }
            Err(cause) => return Err(unreadable(cause)),
        };
        for frame in interleaved.chunks(channels) {
            if kept.contains(&frames) {
                samples.push(frame.iter().filter(|value| value.is_finite()).sum::<f32>() / channels as f32);
            }
            frames += 1;
        }
    }
    if let Some(cause) = first_fault.filter(|_| !has_sound) {
        return Err(unreadable(cause));
    }
    if frames > kept.end {
        frames = frames.max(track.num_frames.unwrap_or(0));
    }
    Ok((Recording { samples, hertz, seconds: frames as f64 / hertz }, has_more))
}
