//! Where the song is among its bars, and what the words make of each bar's length, tempo and swing.

use super::Sequencer;
use crate::bars::{BarMap, BarPlace, Groove, TimeSignature};
use crate::eval::tune::words::{Value, Word, WordReader};
use crate::eval::{LiveOrigins, Moment};
use crate::harmony::Key;
use crate::time::{Decimal, SWING};

impl Sequencer {
    /// As the grid has been edited.
    pub fn bars(&self) -> &BarMap {
        &self.outline.extent.map
    }

    /// Of the next tick.
    pub fn bar(&self) -> BarPlace {
        self.outline.bar(&self.state)
    }

    /// Of the tick that is playing, or while stopped the one that will.
    pub fn bar_shown(&self) -> BarPlace {
        match self.bar() {
            bar if self.state.playing && bar.tick > 0 => BarPlace { tick: bar.tick - 1, ..bar },
            _ if self.state.playing => self.bars().place_of(self.state.tick_shown()),
            bar => bar,
        }
    }

    /// The ticks that so many bars take, from this one on.
    pub(super) fn ticks_over(&self, bars: u32) -> u64 {
        let first = self.bar().number;
        self.bars().start_of(first + u64::from(bars.min(crate::time::MOST_BARS)))
            - self.bars().start_of(first)
    }

    pub fn words(&self, bar: BarPlace) -> WordReader<'_, LiveOrigins<'_>> {
        let seed = self.song.settings.seed.into();
        let moment = Moment { bar, seed, ordered_parts: self.outline.ordered_parts, ..Moment::default() };
        self.state.machine.words(&self.outline.tunes, self.bars(), &moment)
    }

    /// The semitones by which the section and the performer move every pitched voice.
    pub fn transposition(&self) -> i16 {
        let section = self.song.order.as_ref().zip(self.state.section);
        let section =
            section.and_then(|(order, section)| order.sections.get(section.index).or(order.sections.last()));
        i16::from(self.state.transposition) + section.map_or(0, |section| section.transposition.into())
    }

    /// The metre and the key of the next tick, as they sound.
    pub(super) fn signatures(&self) -> (TimeSignature, Option<Key>) {
        let bar = self.bar();
        let words = self.words(bar);
        let key = words.key(bar.into()).map(|key| key.transposed(self.transposition().into()));
        (words.metre(bar.number as i64, self.song.meter).0, key)
    }

    /// Settles the length of the bar that begins, and this tick's tempo.
    pub(super) fn follow_words(&mut self) {
        let mut bar = self.bar();
        if bar.tick == 0 && self.bars().has_metres {
            bar.ticks = self.words(bar).metre(bar.number as i64, self.song.meter).1;
        }
        let has_tempo = self.outline.tunes.rows_of(Word::Tempo).len() > 0;
        let tempo = has_tempo.then(|| self.words(bar).tempo(bar)).flatten();
        let state = &mut self.state;
        state.bar = Some(bar);
        state.tempo.bpm = state.written_tempo.step(state.tempo.bpm, tempo, state.now);
    }

    /// The swing that is asked for now, and the ticks in half a pair.
    pub fn swing(&self, bar: BarPlace) -> (Decimal, u64) {
        let has_swing = self.outline.tunes.rows_of(Word::Swing).len() > 0;
        match has_swing
            .then(|| self.words(bar).of_song(Word::Swing, bar.into()))
            .flatten()
            .map(|entry| entry.value)
        {
            Some(Value::Swing { percent, of_eighths }) => {
                let eighth = self.song.meter.ticks_in_an_eighth().filter(|_| of_eighths);
                (Decimal::clamped(percent, SWING), eighth.unwrap_or(1))
            }
            _ => (self.state.tempo.swing, 1),
        }
    }

    /// Around the next tick, with so many ticks in half a pair.
    fn groove_with(&self, half: u64) -> Groove {
        let state = &self.state;
        let stretch = state.pair_swing.value() / 50.0 - 1.0;
        if !state.playing && !state.stepping {
            // The position stands still, so the swing alternates by the ticks that pass instead.
            Groove { stretch, half: 1, at: state.odd_elapsed.into(), bar_ticks: None }
        } else if half > 1 || self.bars().has_metres {
            let bar = self.bar();
            Groove { stretch, half, at: bar.tick as i64, bar_ticks: Some(bar.ticks) }
        } else {
            Groove { stretch, half, at: state.t as i64, bar_ticks: None }
        }
    }

    pub(super) fn groove(&self) -> Groove {
        self.groove_with(self.state.pair_half)
    }

    /// A change of swing waits for the next pair, or the beat would move.
    pub(super) fn take_up_swing(&mut self) {
        let (swing, half) = self.swing(self.bar());
        if self.groove_with(half.max(self.state.pair_half)).in_pair(0).is_none_or(|tick| tick == 0) {
            self.state.pair_swing = swing;
            self.state.pair_half = half;
        }
    }

    /// Goes on from a tick that has been played. Gives how far that is on the map of bars, which is one tick unless a
    /// part that was switched by hand has given the bar another length.
    pub(super) fn advance(&mut self) -> u64 {
        let before = self.outline.tick_on_map(&self.state);
        let bar = self.bar();
        let map = &self.outline.extent.map;
        if bar.tick + 1 < bar.ticks {
            self.state.t += 1;
            self.state.bar = Some(BarPlace { tick: bar.tick + 1, ..bar });
        } else {
            self.state.t = map.start_of(bar.number + 1);
            self.state.bar = Some(map.place_of(self.state.t));
        }
        self.outline.tick_on_map(&self.state).saturating_sub(before)
    }
}
