//! Writing WAV. It is done here because no crate writes tags and loop points to a pipe.

use super::options::SampleFormat;
use crate::error::printable;
use crate::synth::simd::instructions;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, i32x8};

/// Room for the header within the format's 32-bit sizes.
const LARGEST_DATA: u64 = u32::MAX as u64 - 0x10000;
const LONGEST_TAG: usize = 1000;
/// In 16 bits.
const FULL_SCALE: f32 = 32_768.0;

#[derive(Clone, Copy)]
pub struct WavFormat {
    pub rate: u32,
    pub channels: u16,
    pub format: SampleFormat,
}

fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes()[..], body, &[0][..body.len() % 2]].concat()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

impl WavFormat {
    fn sample_bytes(self) -> usize {
        [2, 3, 4][self.format as usize]
    }

    pub fn frame_bytes(self) -> u64 {
        self.sample_bytes() as u64 * u64::from(self.channels)
    }

    pub fn most_frames(self) -> u64 {
        LARGEST_DATA / self.frame_bytes()
    }

    /// All that comes before the samples. `repeat` is the loop's first frame, and the one after its last.
    pub fn header(self, frames: u64, title: &str, author: &str, repeat: Option<(u64, u64)>) -> Vec<u8> {
        let is_float = self.format == SampleFormat::F32;
        let frame = self.frame_bytes() as u32;
        let data = frames * self.frame_bytes();
        let pair = |low: u32, high: u32| low | high << 16;
        let encoding = if is_float { 3 } else { 1 };
        let bits = 8 * self.sample_bytes() as u32;
        let mut format =
            words(&[pair(encoding, self.channels.into()), self.rate, self.rate * frame, pair(frame, bits)]);
        format.extend(if is_float { &[0, 0][..] } else { &[] });
        let mut chunks = chunk(b"fmt ", &format);
        if is_float {
            chunks.extend(chunk(b"fact", &words(&[frames as u32])));
        }
        // The text is padded within its chunk, since some readers do not skip a pad byte after it.
        let tag = |(name, text): (&[u8; 4], &str)| {
            let mut text = printable(text).chars().take(LONGEST_TAG).collect::<String>().into_bytes();
            text.resize((text.len() + 1).next_multiple_of(2), 0);
            chunk(name, &text)
        };
        let tags: Vec<u8> = [(b"INAM", title), (b"IART", author)]
            .into_iter()
            .filter(|tag| !tag.1.is_empty())
            .flat_map(tag)
            .collect();
        if !tags.is_empty() {
            chunks.extend(chunk(b"LIST", &[b"INFO", &tags[..]].concat()));
        }
        if let Some((first, end)) = repeat.filter(|(first, end)| first < end) {
            let sampler = [0, 0, 1_000_000_000 / self.rate, 60, 0, 0, 0, 1, 0];
            let forward_for_ever = [0, 0, first as u32, end.min(frames) as u32 - 1, 0, 0];
            chunks.extend(chunk(b"smpl", &[words(&sampler), words(&forward_for_ever)].concat()));
        }
        let whole = 12 + chunks.len() as u64 + data.next_multiple_of(2);
        [b"RIFF", &words(&[whole as u32])[..], b"WAVE", &chunks, b"data", &words(&[data as u32])].concat()
    }

    /// The pad byte that follows an odd number of bytes.
    pub fn trailer(self, frames: u64) -> &'static [u8] {
        &[0][..(frames * self.frame_bytes() % 2) as usize]
    }

    /// Adds the samples' encoding to `bytes`. Those of two channels come by turns.
    pub fn encode(self, samples: &[f32], bytes: &mut Vec<u8>) {
        match self.format {
            SampleFormat::S16 => dispatch!(instructions(), simd => encode_16_bits(simd, samples, bytes)),
            SampleFormat::S24 => encode_each(samples, bytes, |sample| {
                let [low, middle, high, _] =
                    ((sample * 8_388_608.0).round().clamp(-8_388_608.0, 8_388_607.0) as i32).to_le_bytes();
                [low, middle, high]
            }),
            SampleFormat::F32 => encode_each(samples, bytes, f32::to_le_bytes),
        }
    }
}

fn encode_each<const N: usize>(samples: &[f32], bytes: &mut Vec<u8>, encode: impl Fn(f32) -> [u8; N]) {
    let first = bytes.len();
    bytes.resize(first + samples.len() * N, 0);
    let slots = bytes[first..].as_chunks_mut::<N>().0;
    dispatch!(instructions(), _ => {
        for (slot, sample) in slots.iter_mut().zip(samples) {
            *slot = encode(*sample);
        }
    });
}

#[inline(always)]
fn rounded<S: Simd>(simd: S, samples: &[f32]) -> i32x8<S> {
    (f32x8::from_slice(simd, samples) * FULL_SCALE).round_ties_even().to_int()
}

/// This is the usual format, so it does many samples at once.
#[inline(always)]
fn encode_16_bits<S: Simd>(simd: S, samples: &[f32], bytes: &mut Vec<u8>) {
    let (groups, rest) = samples.as_chunks::<64>();
    for group in groups {
        let mut encoded = [[0; 2]; 64];
        for (samples, encoded) in group.as_chunks::<16>().0.iter().zip(encoded.as_chunks_mut().0) {
            let narrow = rounded(simd, &samples[..8]).saturating_narrow(rounded(simd, &samples[8..]));
            *encoded = narrow.to_array().map(i16::to_le_bytes);
        }
        bytes.extend_from_slice(encoded.as_flattened());
    }
    for sample in rest {
        bytes.extend(((sample * FULL_SCALE).round_ties_even() as i16).to_le_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sixteen_bits_round_to_the_nearest_and_stop_at_full_scale_wherever_a_sample_falls() {
        let cases: [(f32, i16); 9] = [
            (0.49, 0),
            (0.5, 0),
            (1.5, 2),
            (-0.51, -1),
            (12_345.6, 12_346),
            (32_767.6, 32_767),
            (-32_768.0, -32_768),
            (99_999.0, 32_767),
            (-99_999.0, -32_768),
        ];
        let format = WavFormat { rate: 48_000, channels: 1, format: SampleFormat::S16 };
        for count in 0..200 {
            let cases = cases.iter().cycle().take(count);
            let samples: Vec<f32> = cases.clone().map(|(steps, _)| steps / 32_768.0).collect();
            let mut bytes = Vec::new();
            format.encode(&samples, &mut bytes);
            assert_eq!(bytes, cases.flat_map(|(_, wanted)| wanted.to_le_bytes()).collect::<Vec<_>>());
        }
    }
}
