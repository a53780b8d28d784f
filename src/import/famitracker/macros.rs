//! The tracker's macros as our sequences, whose steps all count from the note.

use super::parse::Macro;
use crate::sound::{Sequence, SequenceKind, sequence};

/// An arpeggio's modes. In the first its steps are notes, and in the second each counts from the one before.
pub const FIXED: i32 = 1;
const RELATIVE: i32 = 2;
/// A loop that never comes back to where it began is written out for this many steps.
const WRITTEN_OUT: usize = sequence::LONGEST / 2;

pub fn convert(source: &Macro, kind: SequenceKind, value: impl Fn(i32) -> i32) -> Sequence {
    let range = kind.range();
    let within = |step: &i32| value(*step).clamp((*range.start()).into(), (*range.end()).into()) as i16;
    let release_at = source.release_at.map(|last| last + 1).filter(|at| *at < source.values.len());
    let loop_at = source.loop_at.filter(|at| release_at.is_none_or(|release| *at < release));
    Sequence { values: source.values.iter().map(within).collect(), loop_at, release_at }
}

/// None once it has ended.
fn step_of(source: &Macro, step: usize) -> Option<i32> {
    let looped = |start: usize| source.values[start + (step - start) % (source.values.len() - start)];
    source.values.get(step).copied().or_else(|| source.loop_at.map(looped))
}

/// The effect 0.
pub fn chord(steps: i32) -> Macro {
    Macro { values: vec![0, steps >> 4, steps & 15], loop_at: Some(0), ..Macro::default() }
}

pub fn from_the_note(arpeggio: &Macro, key: i32) -> Macro {
    let Macro { loop_at, release_at, .. } = *arpeggio;
    let mut values = arpeggio.values.clone();
    if arpeggio.mode == RELATIVE {
        let length = if loop_at.is_some() { WRITTEN_OUT } else { values.len() };
        let sums = (0..length).scan(0, |sum, step| {
            *sum += step_of(arpeggio, step)?;
            Some(*sum)
        });
        return Macro { values: sums.collect(), ..Macro::default() };
    }
    if arpeggio.mode == FIXED && !values.is_empty() {
        values.iter_mut().for_each(|value| *value -= key);
        // When it ends, the note itself plays.
        values.extend((loop_at.is_none() && values.len() < sequence::LONGEST).then_some(0));
    }
    Macro { values, loop_at, release_at, mode: 0 }
}

/// On noise a pitch macro counts in notes too, and the sixteen notes go round where ours stop.
pub fn on_noise(arpeggio: &Macro, pitch: &Macro, key: i32) -> Macro {
    let wrapped = |offset: i32| ((key + offset) & 15) - (key & 15);
    if pitch.values.is_empty() {
        return Macro { values: arpeggio.values.iter().copied().map(wrapped).collect(), ..*arpeggio };
    }
    let loops = arpeggio.loop_at.or(pitch.loop_at).is_some();
    let length = if loops { WRITTEN_OUT } else { arpeggio.values.len().max(pitch.values.len()) };
    let offsets = (0..length).scan(0, |offset, step| {
        *offset = step_of(arpeggio, step).unwrap_or(*offset) + step_of(pitch, step).unwrap_or(0);
        Some(wrapped(*offset))
    });
    Macro { values: offsets.collect(), ..Macro::default() }
}

/// In cents, for a note with this timer. The tracker adds each step to the last.
pub fn bends(fine: &Macro, coarse: &Macro, timer: f64) -> Sequence {
    let comes_back =
        |source: &Macro| source.loop_at.is_none_or(|start| source.values[start..].iter().sum::<i32>() == 0);
    let settles =
        comes_back(fine) && coarse.loop_at.is_none() && (fine.loop_at.is_none() || coarse.values.is_empty());
    let length = if settles { fine.values.len().max(coarse.values.len()) } else { WRITTEN_OUT };
    let mut offset = 0;
    let cents = |step: usize| {
        offset += step_of(fine, step).unwrap_or(0) + 16 * step_of(coarse, step).unwrap_or(0);
        let bent = (timer + f64::from(offset)).clamp(8.0, timer.max(2048.0));
        (1200.0 * (timer / bent).log2()).round().clamp(-4800.0, 4800.0) as i16
    };
    Sequence {
        values: (0..length).map(cents).collect(),
        loop_at: fine.loop_at.filter(|_| settles),
        release_at: None,
    }
}
