//! The echo. It answers on the left and then on the right, each time softer and duller.

use crate::error::{Error, Result};
use crate::stored::{LARGEST, Stored, stored};
use crate::synth::{BLOCK_SAMPLES, Block};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

pub const LONGEST_SECONDS: f64 = 2.0;
/// A change of time fades from the old to the new, since sliding would bend the pitch.
const CROSSFADE_SECONDS: f32 = 0.05;
const DAMPING_HERTZ: f32 = 6000.0;
/// -120 dB
const SILENCE: f32 = 1e-6;
/// Whatever is fed in, the lines never hold more.
const LOUDEST: f32 = 4.0;

#[derive(Clone, Default)]
struct Line(Vec<f32>);

/// As little-endian floats in base 64, since a list of numbers would take megabytes.
impl Stored for Line {
    fn store(&self) -> serde_json::Value {
        BASE64_STANDARD
            .encode(self.0.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<u8>>())
            .into()
    }

    fn load(value: &serde_json::Value) -> Result<Self> {
        let bytes = value.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
        let samples = bytes
            .map(|bytes| bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect::<Vec<_>>());
        let samples = samples.filter(|samples| samples.iter().all(|sample| sample.abs() <= LOUDEST));
        samples.map(Self).ok_or_else(|| Error::new("it is not a line of samples"))
    }
}

#[derive(Clone)]
pub struct Echo {
    /// Left and right by turns. It is empty while there is no echo.
    line: Line,
    /// Times are in samples.
    position: usize,
    delay: usize,
    old_delay: usize,
    /// How much of the old delay is still heard.
    old_share: f32,
    damped: [f32; 2],
    silent_for: usize,
}

stored!(Echo {
    "line": line;
    "position": position where AtMost(1e6);
    "delay": delay where AtMost(1e6);
    "old_delay": old_delay where AtMost(1e6);
    "old_share": old_share where AtMost(1.0);
    "damped": damped where Between(-8.0, 8.0);
    "silent_for": silent_for where AtMost(LARGEST);
});

fn length(rate: u32) -> usize {
    (LONGEST_SECONDS * f64::from(rate)) as usize + 1
}

impl Echo {
    pub fn new(rate: u32) -> Self {
        Self::around(Line(Vec::with_capacity(2 * length(rate))))
    }

    fn around(line: Line) -> Self {
        Self { line, position: 0, delay: 0, old_delay: 0, old_share: 0.0, damped: [0.0; 2], silent_for: 0 }
    }

    pub fn is_ringing(&self) -> bool {
        !self.line.0.is_empty()
    }

    pub fn hush(&mut self) {
        self.line.0.clear();
    }

    /// Adds the echoes of what was `sent` to the two sides.
    pub fn run(&mut self, sent: &Block, sides: &mut [Block; 2], seconds: f64, feedback: f32, rate: u32) {
        let length = length(rate);
        let wanted = ((seconds * f64::from(rate)).round() as usize).clamp(1, length - 1);
        if !self.is_ringing() {
            if sent.iter().all(|sample| sample.abs() < SILENCE) {
                return;
            }
            *self = Self { delay: wanted, ..Self::around(std::mem::take(&mut self.line)) };
        }
        self.line.0.resize(2 * length, 0.0);
        if wanted != self.delay && self.old_share == 0.0 {
            self.old_delay = std::mem::replace(&mut self.delay, wanted);
            self.old_share = 1.0;
        }
        let fade_step = 1.0 / (CROSSFADE_SECONDS * rate as f32);
        let damping = 1.0 - libm::expf(-std::f32::consts::TAU * DAMPING_HERTZ / rate as f32);
        let line = self.line.0.as_chunks_mut::<2>().0;
        for index in 0..BLOCK_SAMPLES {
            self.position = (self.position + 1) % length;
            let [new, old] = [self.delay, self.old_delay]
                .map(|delay| line[(self.position + length - delay % length) % length]);
            for side in 0..2 {
                let heard = new[side] + self.old_share * (old[side] - new[side]);
                sides[side][index] += heard;
                self.damped[side] = settled(self.damped[side] + damping * (heard - self.damped[side]));
            }
            let fed = [sent[index] + feedback * self.damped[1], feedback * self.damped[0]];
            line[self.position] = fed.map(|sample| settled(sample).clamp(-LOUDEST, LOUDEST));
            self.old_share = (self.old_share - fade_step).max(0.0);
            self.silent_for =
                if fed.iter().all(|sample| sample.abs() < SILENCE) { self.silent_for + 1 } else { 0 };
        }
        if self.silent_for > length {
            self.hush();
        }
    }
}

/// Left to decay, a level would reach the slow subnormal numbers.
pub fn settled(level: f32) -> f32 {
    if level.abs() < 1e-12 { 0.0 } else { level }
}
