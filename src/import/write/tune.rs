//! Spelling bars as a tune: its inputs, its rows, and only the lanes that it needs.

use super::bars::{Bar, Cell, Sound};
use crate::chips::Voice;
use crate::eval::tune::Lane;
use crate::grid::cell::{self, EMPTY, OFF};
use crate::score;
use std::collections::BTreeMap;

/// The marks that last.
#[derive(Clone, Copy, PartialEq)]
struct Lasting {
    instrument: u8,
    volume: u8,
    duty: Option<u8>,
    vibrato: u8,
}

struct Speller {
    voice: Voice,
    /// The lowest pitch of the twelve that need no mark in the `o` lane.
    lowest: u8,
    inputs: Lasting,
}

fn sounds(bars: &[Bar]) -> impl Iterator<Item = &Sound> {
    bars.iter().flatten().filter_map(|cell| match cell {
        Cell::Note(sound) | Cell::Change(sound) => Some(sound),
        _ => None,
    })
}

fn digit(value: u8) -> char {
    cell::digit(value.into())
}

impl Speller {
    fn lasting(&self, sound: &Sound) -> Lasting {
        let instrument = if self.voice.is_drum() { 0 } else { sound.instrument };
        Lasting { instrument, volume: sound.volume, duty: sound.duty, vibrato: sound.vibrato }
    }

    fn head(&self) -> String {
        let Lasting { instrument, volume, duty, .. } = self.inputs;
        let given = |is_given: bool, cell: char| if is_given { cell } else { EMPTY };
        let is_pitched = !self.voice.is_drum();
        let inputs = [
            digit(self.voice.index() as u8),
            given(is_pitched, digit(instrument)),
            given(is_pitched, digit(self.lowest / 12)),
            given(is_pitched && !self.lowest.is_multiple_of(12), cell::spell(self.lowest.into())),
            given(volume != 15, digit(volume)),
            duty.map_or(EMPTY, digit),
        ];
        format!("`{}", String::from_iter(inputs).trim_end_matches(EMPTY))
    }

    /// `state` is what holds at the bar's start, and then at its end. A bar that is repeated must set what it changes.
    fn spell(&self, bar: &Bar, state: &mut Lasting, is_repeated: bool) -> score::Bar {
        let mut written = score::Bar::new(vec![score::Cell::EMPTY; bar.len()]);
        let at_end = sounds(std::slice::from_ref(bar)).last().map(|sound| self.lasting(sound));
        let mut also_from = at_end.filter(|_| is_repeated);
        for (cell, written) in bar.iter().zip(&mut written.cells) {
            let (Cell::Note(sound) | Cell::Change(sound)) = cell else {
                written.sign = if *cell == Cell::Off { OFF } else { EMPTY };
                continue;
            };
            let mut mark = |lane: Lane, value: Option<u8>| written.set_mark(lane, value.map_or(EMPTY, digit));
            let wanted = self.lasting(sound);
            let befores = [*state, also_from.take().unwrap_or(*state)];
            let mut lasting = |lane, of: fn(&Lasting) -> Option<u8>| {
                mark(lane, of(&wanted).filter(|_| befores.iter().any(|before| of(before) != of(&wanted))));
            };
            lasting(Lane::Instrument, |marks| Some(marks.instrument));
            lasting(Lane::Volume, |marks| Some(marks.volume));
            lasting(Lane::Duty, |marks| marks.duty);
            lasting(Lane::Vibrato, |marks| Some(marks.vibrato));
            *state = wanted;
            if matches!(cell, Cell::Change(_)) {
                continue;
            }
            let pitch = sound.pitch.unwrap_or(0);
            let octave = (!(self.lowest..self.lowest + 12).contains(&pitch)).then_some(pitch / 12);
            mark(Lane::Octave, if self.voice.is_drum() { sound.pitch } else { octave });
            mark(Lane::Chord, sound.chord);
            mark(Lane::Slide, sound.slide);
            mark(Lane::Delay, (sound.delay > 0).then_some(sound.delay));
            written.sign =
                if self.voice.is_drum() { digit(sound.instrument) } else { cell::spell(pitch.into()) };
        }
        written
    }
}

/// The rows of a tune, none wider than `width` unless one bar is. With no notes there are none.
pub fn spell(voice: Voice, bars: &[Bar], holds_noise: bool, width: usize) -> Vec<String> {
    let Some(first) = sounds(bars).next() else { return Vec::new() };
    let mut counts = BTreeMap::new();
    sounds(bars).filter_map(|sound| sound.pitch).for_each(|pitch| *counts.entry(pitch).or_insert(0) += 1);
    let covered = |lowest: &u8| {
        (counts.range(*lowest..lowest + 12).map(|(_, count)| count).sum::<usize>(), lowest.is_multiple_of(12))
    };
    let lowest = (0..=cell::HIGHEST_PITCH as u8).max_by_key(covered).unwrap_or(0);
    let mut speller =
        Speller { voice, lowest, inputs: Lasting { instrument: 0, volume: 15, duty: None, vibrato: 0 } };
    speller.inputs = Lasting { vibrato: 0, ..speller.lasting(first) };

    // A tune repeats by itself, so bars that are all the same are written once.
    let bars = if bars.iter().all(|bar| *bar == bars[0]) { &bars[..1] } else { bars };
    let mut state = speller.inputs;
    let mut written = Vec::new();
    for (index, bar) in bars.iter().enumerate() {
        written.push(if index > 0 && bars[index - 1] == *bar && bar.len() > 1 {
            score::Bar::repeat()
        } else {
            speller.spell(bar, &mut state, bars.get(index + 1) == Some(bar))
        });
    }
    // Noise lasts a tick unless a length of 0 holds it.
    if holds_noise {
        written[0].cells[0].set_mark(Lane::Length, '0');
    }
    score::spell(&speller.head(), &written, width)
}
