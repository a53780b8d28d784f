//! A change to a song, as a value, and the history of such changes.

use crate::grid::{Patch, Place};
use crate::song::{Amendment, Song};
use std::collections::VecDeque;
use std::sync::Arc;

const MOST_STEPS: usize = 100_000;

/// A change to the grid, to the rest of the song, or to both. Making one gives its inverse, which is another.
#[derive(Clone, Default)]
pub struct Edit {
    pub cells: Option<Patch>,
    pub song: Option<SongEdit>,
}

#[derive(Clone)]
pub enum SongEdit {
    /// One instrument, sprite or setting. No text is read, and the engine is sent only this.
    Amend(Amendment),
    /// All but the grid.
    Replace(Arc<Song>),
}

impl Edit {
    pub fn of_cells(patch: Patch) -> Self {
        Self { cells: Some(patch), song: None }
    }

    pub fn amending(amendment: Amendment) -> Self {
        Self { cells: None, song: Some(SongEdit::Amend(amendment)) }
    }

    pub fn is_same_amendment(&self, other: &Self) -> bool {
        match (&self.cells, &self.song, &other.song) {
            (None, Some(SongEdit::Amend(one)), Some(SongEdit::Amend(other))) => one == other,
            _ => false,
        }
    }
}

/// What one undo takes back.
pub struct Step {
    /// They take the document across this step, in the direction that it can go from here. The last is made first.
    pub edits: Vec<Edit>,
    /// Where the cursor was before it.
    pub cursor: Place,
    /// It tells this state of the document from every other.
    pub number: u64,
    /// Edits that come with the same gesture, such as one drag, join this step.
    pub gesture: Option<u64>,
}

#[derive(Default)]
pub struct History {
    pub done: VecDeque<Step>,
    pub undone: Vec<Step>,
    /// The number of the state before the oldest step that is kept.
    oldest: u64,
}

impl History {
    pub fn record(&mut self, step: Step) {
        self.undone.clear();
        match self.done.back_mut().filter(|last| step.gesture.is_some() && last.gesture == step.gesture) {
            Some(last) => {
                last.edits.extend(step.edits);
                last.number = step.number;
            }
            None => self.done.push_back(step),
        }
        if self.done.len() > MOST_STEPS {
            self.oldest = self.done.pop_front().map_or(0, |step| step.number);
        }
    }

    /// The number of the state that the document is in.
    pub fn state(&self) -> u64 {
        self.done.back().map_or(self.oldest, |step| step.number)
    }
}
