//! Making our instruments and samples of the tracker's.

use super::channel::Channel;
use super::parse::{Macro, Module};
use crate::apu::Voice;
use crate::grid::cell::VALUES;
use crate::import::piece::{Piece, Sample};
use crate::sound::instrument::DEFAULT_NOISE;
use crate::sound::{Instrument, Sequence, SequenceKind, sequence, tuning};
use crate::time::CPU_HZ;
use std::collections::BTreeMap;

/// All that decides a note's instrument.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Patch {
    pub instrument: i32,
    pub voice: usize,
    /// As the effects 0 and V left them.
    pub arpeggio: i32,
    pub duty: i32,
    /// A pitch macro counts in the chip's timer, so how far it bends depends on the note.
    pub pitch: i32,
}

fn steps_in_a_cycle(voice: Voice) -> f64 {
    match voice {
        Voice::TRIANGLE => 32.0,
        Voice::SAW => 14.0,
        _ => 16.0,
    }
}

pub fn timer_of(voice: Voice, pitch: i32) -> f64 {
    CPU_HZ as f64 / steps_in_a_cycle(voice) / tuning::frequency(pitch.into())
}

pub fn pitch_of(voice: Voice, timer: f64) -> i32 {
    (12.0 * (timer_of(voice, 0) / timer).log2()).round() as i32
}

fn convert(source: &Macro, kind: SequenceKind, value: impl Fn(i32) -> i32) -> Sequence {
    let range = kind.range();
    let within = |step: &i32| value(*step).clamp((*range.start()).into(), (*range.end()).into()) as i16;
    let release_at = source.release_at.map(|last| last + 1).filter(|at| *at < source.values.len());
    let loop_at = source.loop_at.filter(|at| release_at.is_none_or(|release| *at < release));
    Sequence { values: source.values.iter().map(within).collect(), loop_at, release_at }
}

/// The tracker adds each step to the last, so a loop that does not come back to where it began is written out.
fn bends(fine: &Macro, coarse: &Macro, timer: f64) -> Sequence {
    let step_of = |source: &Macro, step: usize| match (source.values.get(step), source.loop_at) {
        (Some(value), _) => *value,
        (None, Some(start)) => source.values[start + (step - start) % (source.values.len() - start)],
        (None, None) => 0,
    };
    let comes_back =
        |source: &Macro| source.loop_at.is_none_or(|start| source.values[start..].iter().sum::<i32>() == 0);
    let settles =
        comes_back(fine) && coarse.loop_at.is_none() && (fine.loop_at.is_none() || coarse.values.is_empty());
    let length = if settles { fine.values.len().max(coarse.values.len()) } else { sequence::LONGEST / 2 };
    let mut offset = 0;
    let cents = |step: usize| {
        offset += step_of(fine, step) + 16 * step_of(coarse, step);
        (1200.0 * (timer / (timer + f64::from(offset)).clamp(8.0, 4096.0)).log2())
            .round()
            .clamp(-4800.0, 4800.0) as i16
    };
    Sequence {
        values: (0..length).map(cents).collect(),
        loop_at: fine.loop_at.filter(|_| settles),
        release_at: None,
    }
}

impl Patch {
    pub fn has_release(&self, module: &Module) -> bool {
        let volume = module.instruments.get(&self.instrument).map(|instrument| &instrument.macros[0]);
        volume.is_some_and(|volume| volume.release_at.is_some_and(|last| last + 1 < volume.values.len()))
    }

    pub fn noise_mode(&self, module: &Module) -> u8 {
        let own = module
            .instruments
            .get(&self.instrument)
            .and_then(|instrument| instrument.macros[4].values.last());
        (own.unwrap_or(&self.duty) & 1) as u8
    }

    fn instrument(&self, module: &Module) -> Instrument {
        let voice = Voice::ALL[self.voice];
        let source = module.instruments.get(&self.instrument);
        let none = Default::default();
        let [volume, arpeggio, fine, coarse, duty] = source.map_or(&none, |source| &source.macros);
        // The VRC6's pulses have eight widths, up to a half.
        let width =
            |duty: i32| if voice.index() >= Voice::PULSE_3.index() { (duty & 7) / 3 } else { duty & 3 };
        let mut lanes = [
            convert(volume, SequenceKind::Volume, |value| value),
            convert(arpeggio, SequenceKind::Arpeggio, |value| value),
            bends(fine, coarse, timer_of(voice, self.pitch)),
            convert(duty, SequenceKind::Duty, width),
        ];
        if self.arpeggio != 0 {
            let values = [0, self.arpeggio >> 4, self.arpeggio & 15].map(|step| step as i16).to_vec();
            lanes[SequenceKind::Arpeggio as usize] = Sequence { values, loop_at: Some(0), release_at: None };
        } else if arpeggio.mode != 0 {
            lanes[SequenceKind::Arpeggio as usize] = Sequence::default();
        }
        if duty.values.is_empty() {
            lanes[SequenceKind::Duty as usize].values = vec![width(self.duty) as i16];
        }
        if matches!(voice, Voice::TRIANGLE | Voice::NOISE | Voice::SAW) {
            lanes[SequenceKind::Duty as usize] = Sequence::default();
        }
        if voice == Voice::NOISE {
            lanes[SequenceKind::Pitch as usize] = Sequence::default();
        }
        let name = source.map(|source| source.name.clone()).unwrap_or_default();
        Instrument { name, lanes, noise: DEFAULT_NOISE, steps_a_second: if module.is_pal { 50 } else { 60 } }
    }
}

/// Gives each note its instrument, and the piece their definitions.
pub fn assign(
    channels: &mut [Channel],
    module: &Module,
    piece: &mut Piece,
    lost: &mut BTreeMap<String, usize>,
) {
    let mut uses: BTreeMap<Patch, usize> = BTreeMap::new();
    for channel in channels.iter().filter(|channel| channel.voice != Voice::SAMPLE) {
        // A bend is made for the middle of each half of an octave, so that a few instruments serve every note.
        channel.notes.iter().for_each(|(_, patch)| *uses.entry(rounded(patch)).or_default() += 1);
    }
    let mut patches: Vec<(Patch, usize)> = uses.into_iter().collect();
    patches.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    // Each of the tracker's instruments gets one name before any gets a second.
    let mut seen = std::collections::BTreeSet::new();
    let (firsts, others): (Vec<_>, Vec<_>) =
        patches.into_iter().partition(|(patch, _)| seen.insert(patch.instrument));
    let mut slots: BTreeMap<Patch, u8> = BTreeMap::new();
    for (patch, count) in firsts.into_iter().chain(others) {
        let instrument = patch.instrument(module);
        let slot = match piece.instruments.iter().find(|(_, known)| *known == instrument) {
            Some((slot, _)) => *slot,
            None if piece.instruments.len() < VALUES => {
                piece.instruments.push((piece.instruments.len() as u8, instrument));
                piece.instruments.len() as u8 - 1
            }
            None => {
                *lost.entry("notes given a near instrument, past the 36 names".into()).or_default() += count;
                let kin = slots.iter().filter(|(other, _)| other.instrument == patch.instrument);
                kin.min_by_key(|(other, _)| (other.pitch - patch.pitch).abs()).map_or(0, |(_, slot)| *slot)
            }
        };
        let macros = module.instruments.get(&patch.instrument).map(|source| &source.macros);
        if macros.is_some_and(|macros| macros[1].mode != 0) {
            *lost.entry("notes' fixed or relative arpeggios".into()).or_default() += count;
        }
        if patch.voice == Voice::NOISE.index() && macros.is_some_and(|macros| !macros[2].values.is_empty()) {
            *lost.entry("pitch macros on noise".into()).or_default() += count;
        }
        slots.insert(patch, slot);
    }
    for channel in channels {
        match channel.voice {
            Voice::SAMPLE => assign_samples(channel, module, piece, lost),
            _ => channel.notes.iter_mut().for_each(|(note, patch)| note.instrument = slots[&rounded(patch)]),
        }
    }
}

fn rounded(patch: &Patch) -> Patch {
    Patch { pitch: patch.pitch / 6 * 6 + 3, ..*patch }
}

fn assign_samples(
    channel: &mut Channel,
    module: &Module,
    piece: &mut Piece,
    lost: &mut BTreeMap<String, usize>,
) {
    let mut known: Vec<(i32, Option<u8>)> = Vec::new();
    channel.notes.retain_mut(|(note, patch)| {
        let Some(key) = module.sample_keys.get(&(patch.instrument, patch.pitch)) else { return false };
        let Some(bytes) = module.samples.get(&key.sample).filter(|bytes| !bytes.is_empty()) else {
            return false;
        };
        let slot = known.iter().position(|other| *other == (key.sample, key.level)).unwrap_or(known.len());
        if key.loops || slot == VALUES {
            *lost
                .entry(if key.loops { "loops of samples" } else { "samples past the 36 names" }.into())
                .or_default() += 1;
        }
        if slot == known.len() && slot < VALUES {
            known.push((key.sample, key.level));
            piece.samples.push(Sample {
                slot: slot as u8,
                bytes: bytes.clone(),
                rate: key.rate,
                level: key.level,
            });
        }
        note.instrument = slot as u8;
        note.pitch = piece.samples.get(slot).filter(|sample| sample.rate != key.rate).map(|_| key.rate);
        slot < VALUES
    });
}
