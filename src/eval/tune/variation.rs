//! What a tune's words make of its bars: first those of time, then those of pitch.

use super::reader::{Sound, Step, TuneReader};
use super::shape::Tune;
use super::words::{Origins, Scope, When, Word, WordReader, WordRow};
use crate::chips::Voice;
use crate::eval::scan::chance;
use crate::grid::cell::HIGHEST_PITCH;
use crate::harmony::{Chord, Key};
use crate::sound::{Arpeggio, Note};
use crate::stored::stored_as_serde;
use serde::{Deserialize, Serialize};

pub const TWELFTHS: u64 = 12;
/// A `fast` that would give a bar more is left out.
const MOST_SLOTS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Plays {
    AsWritten,
    /// Its note is left out, and its marks stay.
    Dot,
    Rest,
    /// The cell began in an earlier slot.
    Nothing,
}

stored_as_serde!(Plays);

/// One of the equal shares of a bar as it is played, and the cell that falls there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub step: Step,
    pub plays: Plays,
    /// How many slots its cell takes.
    pub length: u64,
    /// A dot that began its bar, and has been moved. It stands for the note, or the rest, that it went on with.
    is_carried: bool,
}

impl Slot {
    pub fn of(step: Step) -> Self {
        Self { step, plays: Plays::AsWritten, length: 1, is_carried: false }
    }
}

/// A bar's slots. It is kept from tick to tick, so that a tick allocates nothing.
#[derive(Clone, Default)]
pub struct Slots {
    pub list: Vec<Slot>,
    spare: Vec<Slot>,
}

/// A tune with its words. A follower has its leader's, and then its own.
pub struct Variation<'a, O> {
    pub reader: TuneReader<'a>,
    pub words: &'a WordReader<'a, O>,
    pub voice: Voice,
    /// The bar of the song from which it counts.
    pub origin: i64,
    /// Whether the `p` lane's chances are thrown before the words act.
    pub throws_chances: bool,
}

impl<'a, O: Origins> Variation<'a, O> {
    pub fn new(reader: TuneReader<'a>, words: &'a WordReader<'a, O>, voice: Voice) -> Self {
        Self { reader, words, voice, origin: words.origin_of(reader.tune.part), throws_chances: true }
    }

    fn rows(
        &self,
        tune: &'a Tune,
        scope: Scope,
    ) -> impl Iterator<Item = (Word, &'a WordRow)> + Clone + use<'a, O> {
        let rows = self.words.tunes.words_under(tune).filter_map(|row| Some((row.word?, row)));
        rows.filter(move |(word, _)| word.info().scope == scope)
    }

    /// The words of time that are on in a bar of the song, with their values.
    fn in_time(&self, bar: i64) -> impl Iterator<Item = (Word, &'a WordRow, i32)> + Clone + '_ {
        let TuneReader { tune, leader, .. } = self.reader;
        let rows = self
            .rows(leader, Scope::Time)
            .chain(self.rows(tune, Scope::Time).filter(move |_| tune.is_follower));
        rows.filter_map(move |(word, row)| {
            let value = self.words.value(row, self.origin, When { bar, through: 0.0 })?;
            Some((word, row, value.number().unwrap_or(1)))
        })
    }

    /// Lays out a bar of the song, which has so many ticks.
    pub fn lay_out(&self, bar: i64, ticks: u64, Slots { list, spare }: &mut Slots) {
        let words = self.in_time(bar);
        match words.clone().enumerate().find(|(_, (word, ..))| *word == Word::Step) {
            None => {
                self.write_out(
                    (bar - self.origin).rem_euclid(self.reader.leader.bars.len() as i64) as usize,
                    bar,
                    list,
                );
                self.vary(words, bar, list);
            }
            Some((above, (.., ticks_each))) => {
                self.step_through(words.clone().take(above), bar, (ticks, ticks_each.into()), list, spare);
                self.vary(words.skip(above + 1), bar, list);
            }
        }
    }

    /// One of the tune's own bars, as it falls in a bar of the song.
    fn write_out(&self, own_bar: usize, bar: i64, slots: &mut Vec<Slot>) {
        slots.clear();
        for step in (0..self.reader.leader.cells_in(own_bar)).map(|cell| Step { bar: own_bar, cell }) {
            let is_left_out = self.throws_chances
                && self.reader.loses_chance(step, self.words.seed, || self.words.start_of(bar));
            slots.push(Slot {
                plays: if is_left_out { Plays::Dot } else { Plays::AsWritten },
                ..Slot::of(step)
            });
        }
    }

    /// A slot for each tick, from the tune's cells laid end to end since its part came on.
    fn step_through(
        &self,
        above: impl Iterator<Item = (Word, &'a WordRow, i32)> + Clone,
        bar: i64,
        (ticks, ticks_each): (u64, i64),
        slots: &mut Vec<Slot>,
        own_slots: &mut Vec<Slot>,
    ) {
        let leader = self.reader.leader;
        let count_in = |own_bar: usize| {
            let times =
                above.clone().filter(|(word, ..)| *word == Word::Fast).map(|(.., times)| times as usize);
            times.fold(leader.cells_in(own_bar), |count, times| {
                if count * times > MOST_SLOTS { count } else { count * times }
            })
        };
        let total: usize = (0..leader.bars.len()).map(count_in).sum();
        let first_tick = self.words.start_of(bar) as i64 - self.words.start_of(self.origin) as i64;
        let mut cell = first_tick.div_euclid(ticks_each).rem_euclid(total as i64) as usize;
        let mut own_bar = 0;
        while cell >= count_in(own_bar) {
            cell -= count_in(own_bar);
            own_bar += 1;
        }
        slots.clear();
        own_slots.clear();
        for tick in first_tick..first_tick + ticks as i64 {
            let starts = tick.rem_euclid(ticks_each) == 0;
            cell += usize::from(starts && tick > first_tick);
            if cell == count_in(own_bar) {
                (own_bar, cell) = ((own_bar + 1) % leader.bars.len(), 0);
                own_slots.clear();
            }
            if own_slots.is_empty() {
                self.write_out(own_bar, bar, own_slots);
                self.vary(above.clone(), bar, own_slots);
            }
            let slot = Slot { length: ticks_each as u64, ..own_slots[cell] };
            slots.push(if starts { slot } else { Slot { plays: Plays::Nothing, is_carried: false, ..slot } });
        }
    }

    fn vary(&self, words: impl Iterator<Item = (Word, &'a WordRow, i32)>, bar: i64, slots: &mut Vec<Slot>) {
        for (word, row, amount) in words {
            let count = slots.len();
            match word {
                Word::Reverse => self.reverse(slots),
                Word::Rotate => {
                    let by = i64::from(amount) * slots[0].length as i64;
                    slots.rotate_left(by.rem_euclid(count as i64) as usize);
                }
                Word::Fast if count * amount as usize <= MOST_SLOTS => {
                    (1..amount).for_each(|_| slots.extend_from_within(..count))
                }
                Word::Thin => {
                    let start = self.words.start_of(bar);
                    for (index, slot) in (0u64..).zip(slots.iter_mut()) {
                        let throw =
                            chance::random(self.words.seed ^ index << 32, start, row.at, TWELFTHS as i32);
                        let note = self.resolved(*slot);
                        if throw < amount && note.plays == Plays::AsWritten && self.reader.is_note(note.step)
                        {
                            *slot = Slot { plays: Plays::Dot, is_carried: false, ..*slot };
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether a note or a rest begins in it.
    pub fn begins_something(&self, slot: &Slot) -> bool {
        slot.is_carried || (slot.plays == Plays::AsWritten && !self.reader.is_dot(slot.step))
    }

    /// Mirrors each note's span. The dots within one keep their order, so a swell is still a swell.
    fn reverse(&self, slots: &mut [Slot]) {
        slots[0].is_carried |= !self.begins_something(&slots[0]);
        slots.reverse();
        slots.split_inclusive_mut(|slot| self.begins_something(slot)).for_each(<[Slot]>::reverse);
        slots[0].is_carried = false;
    }

    /// A slot as it sounds: a carried one is the note that it went on with, struck again. A drum is not.
    pub fn resolved(&self, slot: Slot) -> Slot {
        if !slot.is_carried || self.voice.is_drum() {
            return slot;
        }
        let leader = self.reader.leader;
        let bars = leader.bars.len();
        let in_bar = |bar: usize, end: usize| (0..end).rev().map(move |cell| Step { bar, cell });
        let earlier_bars = (1..=bars).map(|back| (slot.step.bar + bars - back) % bars);
        let mut earlier = in_bar(slot.step.bar, slot.step.cell + usize::from(slot.plays == Plays::Nothing))
            .chain(earlier_bars.flat_map(|bar| in_bar(bar, leader.cells_in(bar))));
        match earlier.find(|step| !self.reader.is_dot(*step)).filter(|step| self.reader.is_note(*step)) {
            Some(step) => Slot { step, plays: Plays::AsWritten, ..slot },
            None => Slot { plays: Plays::Rest, ..slot },
        }
    }

    /// The words of pitch under a tune, from the top down.
    pub fn pitch_rows(&self, tune: &'a Tune) -> impl Iterator<Item = (Word, &'a WordRow)> + use<'a, O> {
        let is_drum = self.reader.voice_of(tune).is_some_and(Voice::is_drum);
        self.rows(tune, Scope::Pitch).filter(move |_| !is_drum)
    }

    /// Applies one word of pitch to a note that starts at a moment. `tune` is the one that the word stands under.
    pub fn apply(&self, (word, row): (Word, &WordRow), tune: &Tune, when: When, note: &mut Note) {
        let Some(value) = self.words.value(row, self.origin, when) else { return };
        let pitch = i32::from(note.pitch);
        let amount = value.number().unwrap_or(0);
        let key = || self.words.key(when).unwrap_or(Key::C);
        let chord = self.words.chord(when);
        note.pitch = match (word, chord) {
            (Word::Transpose, _) => pitch + amount,
            (Word::Shift, _) => key().scale_under(chord).shift(pitch, amount),
            (Word::Follow, Some(chord)) => {
                let written_over =
                    value.chord().or_else(|| self.words.tunes.first_chord_for(tune.part)?.value.chord());
                let is_bass = self.reader.voice_of(tune) == Some(Voice::TRIANGLE);
                written_over.map_or(pitch, |old| old.carry(pitch, chord, key(), is_bass))
            }
            (Word::Arpeggio, Some(chord)) if note.chord.is_empty() => {
                note.arpeggio = Some(Arpeggio { from: note.pitch, lowest: note.pitch });
                return spread(note, chord);
            }
            (Word::Detune, _) => return note.cents = (note.cents + amount as i16).clamp(-1200, 1200),
            _ => pitch,
        }
        .clamp(-2 * HIGHEST_PITCH, 3 * HIGHEST_PITCH) as i16;
    }

    /// What a cell sounds at a moment, with its words of pitch, and each tune's own transposition after its words.
    pub fn sound(&self, step: Step, when: When, kit: &crate::sound::Kit) -> Sound {
        let mut sound = self.reader.sound(step, self.voice, kit);
        let (Sound::Note(note), Some(written), false) =
            (&mut sound, self.reader.written_pitch(step), self.voice.is_drum())
        else {
            return sound;
        };
        note.pitch = written as i16;
        let TuneReader { tune, leader, .. } = self.reader;
        let [of_leader, own] = self.reader.transpositions(step);
        for (tune, semitones) in
            [(leader, of_leader)].into_iter().chain(tune.is_follower.then_some((tune, own)))
        {
            self.pitch_rows(tune).for_each(|row| self.apply(row, tune, when, note));
            note.pitch += semitones as i16;
        }
        note.pitch = note.pitch.clamp(0, HIGHEST_PITCH as i16);
        sound
    }

    /// The tune's own knobs that are on, from the top down.
    pub fn knobs(&self, when: When) -> impl Iterator<Item = (Word, u8)> + '_ {
        let rows = self.rows(self.reader.tune, Scope::Knob);
        rows.filter_map(move |(word, row)| Some((word, self.words.knob(row, self.origin, when)?)))
    }

    /// The ticks from the start of a slot until the next note or rest, or as far as it looks.
    pub fn ticks_to_next(&self, bar: i64, ticks: u64, slot: usize, slots: &mut Slots) -> f64 {
        const MOST_BARS_AHEAD: i64 = 16;
        let mut passed = 0.0;
        for ahead in 0..MOST_BARS_AHEAD {
            let ticks =
                if ahead == 0 { ticks } else { self.words.bars.ticks_in((bar + ahead).max(1) as u64) };
            self.lay_out(bar + ahead, ticks, slots);
            let (from, first) = if ahead == 0 { (slot, slot + 1) } else { (0, 0) };
            let count = slots.list.len();
            let next = (first..count).find(|index| self.begins_something(&slots.list[*index]));
            passed += (next.unwrap_or(count) - from) as f64 * ticks as f64 / count as f64;
            if next.is_some() {
                break;
            }
        }
        passed
    }
}

/// Makes an arpeggio's note the tones of a chord. Whatever has moved it since the word did still holds.
pub fn spread(note: &mut Note, chord: Chord) {
    let Some(arpeggio) = &mut note.arpeggio else { return };
    let pitches = chord.voiced_from(arpeggio.from.into());
    let lowest = pitches[0] as i16;
    note.pitch = (note.pitch + lowest - std::mem::replace(&mut arpeggio.lowest, lowest))
        .clamp(0, HIGHEST_PITCH as i16);
    note.chord = pitches.iter().map(|pitch| *pitch as i16 - lowest).collect();
}
