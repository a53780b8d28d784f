//! A bar that does not depend on those before it, so that it can be moved.
//!
//! As it is written, a bar leans on its neighbours: a note is tied over, a mark lasts, and `%` repeats. Here each of
//! its moments says all that holds then. `spelt_after` works out again what must be written in the new place.

use super::bar::{Bar, Cell};
use crate::eval::tune::{LANES, Lane, Lasts};
use crate::grid::cell::{self, EMPTY, OFF};

/// In a lane whose marks last, it stands for the mark that does what none does.
pub(super) const UNMARKED: char = '~';
/// They say which note it is, so they go on under its dots.
const PITCH_LANES: [Lane; 2] = [Lane::Octave, Lane::Chord];

/// One share of a bar's time: a tune's cell, or one of a word's values.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Share {
    /// For a word its sign is only a 1, a `-` or a dot.
    pub cell: Cell,
    /// A word's, as it is written.
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Onset {
    Starts,
    /// It is struck again if something else has come before it.
    Tied,
    /// A plain dot, which holds whatever comes before it.
    Loose,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Moment {
    /// What is sounding, with every mark that holds.
    pub share: Share,
    pub onset: Onset,
}

#[derive(Clone, Debug)]
pub struct PlayedBar {
    pub(super) moments: Vec<Moment>,
    /// None once it has been changed.
    pub(super) written: Option<Written>,
    /// It is to be a `%` wherever it can be.
    pub(super) may_repeat: bool,
}

/// How a bar was typed. That is kept wherever it still means the same.
#[derive(Clone, Debug)]
pub(super) struct Written {
    /// Which of its staff's bars it was.
    pub index: usize,
    /// With a `%` written out.
    pub text: Bar,
    /// What `spelt_after` gave in its old place.
    pub spelling: Vec<Share>,
}

pub(super) fn lasting_lanes() -> impl Iterator<Item = Lane> {
    LANES.iter().filter(|info| info.lasts == Lasts::UntilTheNextMark).map(|info| info.lane)
}

impl Share {
    pub fn of(sign: char) -> Self {
        Self { cell: Cell::of(sign), value: String::new() }
    }

    pub fn is_note(&self) -> bool {
        cell::value(self.cell.sign).is_some()
    }

    pub fn take_note(&mut self, other: &Self) {
        self.cell.sign = other.cell.sign;
        self.value.clone_from(&other.value);
        PITCH_LANES.into_iter().for_each(|lane| self.cell.set_mark(lane, other.cell.mark(lane)));
    }

    fn has_note_of(&self, other: &Self) -> bool {
        (self.cell.sign, &self.value) == (other.cell.sign, &other.value)
            && PITCH_LANES.into_iter().all(|lane| self.cell.mark(lane) == other.cell.mark(lane))
    }

    /// What of it goes on into the next cell. A drum ends by itself, and so does a note with a length.
    pub fn held(&self, is_drum: bool) -> Self {
        let mut held = Self::of(OFF);
        let has_length = cell::value(self.cell.mark(Lane::Length)).is_some_and(|length| length > 0);
        if self.is_note() && !is_drum && !has_length {
            held.take_note(self);
        }
        lasting_lanes().for_each(|lane| held.cell.set_mark(lane, self.cell.mark(lane)));
        held
    }
}

impl Moment {
    /// `holding` is what the cells before it left, and is brought up to date.
    pub(super) fn read(mut share: Share, holding: &mut Share, is_drum: bool) -> Self {
        let starts = share.is_note() || share.cell.sign == OFF;
        if !starts {
            share.take_note(holding);
        }
        for lane in lasting_lanes() {
            if cell::value(share.cell.mark(lane)).is_none() {
                share.cell.set_mark(lane, holding.cell.mark(lane));
            }
        }
        *holding = share.held(is_drum);
        Self { share, onset: if starts { Onset::Starts } else { Onset::Tied } }
    }

    fn spelt_after(&self, holding: &mut Share, is_drum: bool) -> Share {
        let mut sounding = self.share.clone();
        let mut spelt = self.share.clone();
        let is_struck =
            self.onset == Onset::Starts || (self.onset == Onset::Tied && !spelt.has_note_of(holding));
        if !is_struck {
            sounding.take_note(holding);
            spelt.take_note(&Share::of(EMPTY));
        }
        for lane in lasting_lanes() {
            match spelt.cell.mark(lane) {
                mark if mark == holding.cell.mark(lane) => spelt.cell.set_mark(lane, EMPTY),
                EMPTY => spelt.cell.set_mark(lane, UNMARKED),
                _ => {}
            }
        }
        *holding = sounding.held(is_drum);
        spelt
    }
}

impl PlayedBar {
    pub(super) fn of(moments: Vec<Moment>) -> Self {
        Self { moments, written: None, may_repeat: false }
    }

    /// The least that must be written for it to play as it does.
    pub(super) fn spelt_after(&self, holding: &mut Share, is_drum: bool) -> Vec<Share> {
        self.moments.iter().map(|moment| moment.spelt_after(holding, is_drum)).collect()
    }

    /// Nothing sounds in it, and a word is off.
    pub fn silenced(&self) -> Self {
        let silence = |moment: &Moment| Moment { share: moment.share.held(true), onset: Onset::Tied };
        Self::of(self.moments.iter().map(silence).collect())
    }

    /// For another staff, in which it must be spelt afresh.
    pub fn detached(self) -> Self {
        Self { written: None, ..self }
    }
}
