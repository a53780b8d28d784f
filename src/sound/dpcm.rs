//! Turning ordinary sound into the chip's one-bit delta samples.

use crate::apu::{BIT_PERIODS, LONGEST_SAMPLE, windowed_sinc};
use crate::error::{Error, Result, bail};
use crate::time::{CPU_HZ, Cycle};

/// Converted sound plays at its own pitch at the top rate.
pub const NATIVE_HZ: f64 = CPU_HZ as f64 / BIT_PERIODS[15] as f64;
const MOST_BITS: usize = LONGEST_SAMPLE * 8;
/// How many of the 128 levels a full-scale wave reaches on each side of its centre.
const SWING: f32 = 40.0;
/// The WAV format's tag for floating-point samples.
const FLOAT: u8 = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub name: String,
    /// 16 n + 1 bytes, as the chip counts.
    pub bytes: Vec<u8>,
    /// It starts and ends at level 0, so the driver can set that level first. A `.dmc` file promises nothing.
    pub starts_at_zero: bool,
    /// How many seconds long it was, if it had to be cut.
    pub cut_from: Option<f64>,
}

impl Sample {
    pub fn from_dmc(name: &str, bytes: &[u8]) -> Result<Self> {
        if bytes.is_empty() {
            bail!("it is empty");
        }
        let cut_from = (bytes.len() > LONGEST_SAMPLE + 15).then(|| bytes.len() as f64 * 8.0 / NATIVE_HZ);
        let mut bytes = bytes[..bytes.len().min(LONGEST_SAMPLE)].to_vec();
        // Alternating bits leave the level where it is.
        bytes.resize((bytes.len() - 1).next_multiple_of(16) + 1, 0x55);
        Ok(Self { name: name.into(), bytes, starts_at_zero: false, cut_from })
    }

    pub fn from_wav(name: &str, file: &[u8]) -> Result<Self> {
        let unreadable = |cause| Error::new(format!("it is not a PCM or float WAV ({cause})"));
        let file = essential_chunks(file).ok_or_else(|| Error::new("it is not a WAV file"))?;
        let reader = hound::WavReader::new(file.as_slice()).map_err(unreadable)?;
        let spec = reader.spec();
        if !(1000..=768_000).contains(&spec.sample_rate) {
            bail!("its rate of {} Hz is outside 1,000 to 768,000", spec.sample_rate);
        }
        let (rate, channels) = (f64::from(spec.sample_rate), usize::from(spec.channels));
        let seconds = f64::from(reader.duration()) / rate;
        let wanted = spec.sample_rate as usize * channels;
        let values: hound::Result<Vec<f32>> = match spec.sample_format {
            hound::SampleFormat::Float => reader.into_samples().take(wanted).collect(),
            hound::SampleFormat::Int => {
                let full_scale = 2f32.powi(i32::from(spec.bits_per_sample) - 1);
                reader
                    .into_samples::<i32>()
                    .take(wanted)
                    .map(|value| Ok(value? as f32 / full_scale))
                    .collect()
            }
        };
        let mix =
            |frame: &[f32]| frame.iter().filter(|value| value.is_finite()).sum::<f32>() / channels as f32;
        let mono: Vec<f32> = values.map_err(unreadable)?.chunks(channels).map(mix).collect();
        if mono.is_empty() {
            bail!("it holds no sound");
        }
        let cut_from = (seconds * NATIVE_HZ > MOST_BITS as f64).then_some(seconds);
        Ok(Self { cut_from, ..Self::from_wave(name, &resample(&mono, rate / NATIVE_HZ)) })
    }

    /// `wave` runs at `NATIVE_HZ`, from -1 to 1.
    pub fn from_wave(name: &str, wave: &[f32]) -> Self {
        let targets = lift(wave);
        let mut bytes = vec![0; targets.len().div_ceil(8).next_multiple_of(16).min(LONGEST_SAMPLE - 1) + 1];
        let mut level = 0.0;
        for (bit, target) in targets.iter().enumerate() {
            // At level 0 a falling bit changes nothing, so silence there is free of the idle whine.
            let rises = *target > f32::max(level, 1.0) && level < 126.0;
            bytes[bit / 8] |= u8::from(rises) << (bit % 8);
            level = if rises { level + 2.0 } else { f32::max(level - 2.0, 0.0) };
        }
        Self { name: name.into(), bytes, starts_at_zero: true, cut_from: None }
    }

    pub fn duration(&self, rate: u8) -> Cycle {
        self.bytes.len() as Cycle * 8 * Cycle::from(BIT_PERIODS[usize::from(rate & 15)])
    }

    /// How far the level swings, 0 to 15, over the 16 ms that start `age` into the sample.
    pub fn loudness(&self, rate: u8, age: Cycle) -> u8 {
        let first = (age * self.bytes.len() as Cycle / self.duration(rate)) as usize;
        let bits =
            self.bytes.iter().skip(first).take(64).flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1));
        let (mut level, mut highest, mut risen) = (0i32, 0, 0);
        for bit in bits {
            level = (level + 2 * i32::from(bit) - 1).max(0);
            highest = highest.max(level);
            risen += i32::from(bit);
        }
        if risen == 0 { 0 } else { (highest / 2).clamp(1, 15) as u8 }
    }
}

/// The file with only its `fmt ` and `data` chunks, and true sizes. Recorders and pipes leave odd chunks and
/// unfinished sizes, which the reader would refuse.
fn essential_chunks(file: &[u8]) -> Option<Vec<u8>> {
    let mut rest = file.strip_prefix(b"RIFF")?.get(4..)?.strip_prefix(b"WAVE")?;
    let (mut format, mut data) = (None, None);
    while let Some((head, body)) = rest.split_first_chunk::<8>() {
        let stated = u32::from_le_bytes([head[4], head[5], head[6], head[7]]) as usize;
        let size = if stated == 0 && head.starts_with(b"data") { body.len() } else { stated.min(body.len()) };
        match &head[..4] {
            b"fmt " => format = Some(&body[..size]),
            b"data" => data = data.or(Some(&body[..size])),
            _ => {}
        }
        rest = body.get(size + size % 2..).unwrap_or_default();
    }
    let (format, data) = (format?, data?);
    let frame = usize::from(u16::from_le_bytes([*format.get(12)?, *format.get(13)?]));
    let data = &data[..data.len() - data.len().checked_rem(frame)?];
    let extensible = format.starts_with(&[0xFE, 0xFF]);
    let (mut format, mut data) = (format.get(..if extensible { 40 } else { 16 })?.to_vec(), data.to_vec());
    if format[if extensible { 24 } else { 0 }] == FLOAT && format[14] == 64 {
        narrow_to_32_bits(&mut format, &mut data);
    }
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    let total = size(20 + format.len() + data.len());
    Some(
        [b"RIFF", &total[..], b"WAVEfmt ", &size(format.len()), &format, b"data", &size(data.len()), &data]
            .concat(),
    )
}

/// The reader knows no wider float.
fn narrow_to_32_bits(format: &mut [u8], data: &mut Vec<u8>) {
    let narrow = |bytes: &[u8; 8]| (f64::from_le_bytes(*bytes) as f32).to_le_bytes();
    *data = data.as_chunks().0.iter().flat_map(narrow).collect();
    // Bytes a second, bytes a frame, bits a sample, and how many of those are valid.
    for place in [8..12, 12..14, 14..16, 18..20] {
        if let Some(field) = format.get_mut(place) {
            let value = field.iter().rev().fold(0, |value, byte| value << 8 | u32::from(*byte));
            field.copy_from_slice(&(value / 2).to_le_bytes()[..field.len()]);
        }
    }
}

/// `stride` input samples become one.
fn resample(input: &[f32], stride: f64) -> Vec<f32> {
    const HALF_WIDTH: usize = 16;
    const FINENESS: usize = 256;
    let offsets = (0..=HALF_WIDTH * FINENESS).map(|index| index as f64 / FINENESS as f64);
    let table: Vec<f64> = offsets.map(|offset| windowed_sinc(offset, HALF_WIDTH as f64, 0.45)).collect();
    let stretch = stride.max(1.0);
    let reach = HALF_WIDTH as f64 * stretch;
    let output = |index: usize| {
        let centre = index as f64 * stride;
        let near = (centre - reach).ceil().max(0.0) as usize..((centre + reach) as usize).min(input.len());
        let weight = |at: usize| table[((at as f64 - centre).abs() / stretch * FINENESS as f64) as usize];
        (near.map(|at| f64::from(input[at]) * weight(at)).sum::<f64>() * 0.9 / stretch) as f32
    };
    (0..((input.len() as f64 / stride).ceil() as usize).min(MOST_BITS)).map(output).collect()
}

/// The levels to aim for. The chip has no negative ones, and a level left high would make the triangle and the
/// noise quieter, so the wave rides on a floor that follows its troughs and comes back to 0.
fn lift(wave: &[f32]) -> Vec<f32> {
    const FLOOR_RISE: f32 = 0.1;
    const FLOOR_FALL: f32 = 0.012;
    const FADE_BITS: usize = 320;
    let mut levels: Vec<f32> = wave.iter().map(|value| value.clamp(-1.0, 1.0) * SWING).collect();
    let mut floors = Vec::with_capacity(levels.len());
    let mut floor = 0f32;
    while floors.len() < MOST_BITS && (floors.len() < levels.len() || floor > 0.0) {
        floor = (floor - FLOOR_FALL).max(levels.get(floors.len()).map_or(0.0, |level| -level)).max(0.0);
        floors.push(floor);
    }
    levels.resize(floors.len(), 0.0);
    for (bit, level) in levels.iter_mut().enumerate().rev() {
        floor = (floor - FLOOR_RISE).max(floors[bit]);
        *level = (*level + floor) * ((MOST_BITS - bit).saturating_sub(64) as f32 / FADE_BITS as f32).min(1.0);
    }
    levels.resize((levels.len() + 64).min(MOST_BITS), 0.0);
    levels
}
