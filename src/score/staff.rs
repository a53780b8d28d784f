//! A staff is a tune or a word that has bars of its own. Edits by the bar treat both alike.

use crate::eval::tune::words::{Word, WordRow};
use crate::eval::tune::{Tune, Tunes};
use crate::grid::Place;
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Staff<'a> {
    Tune(&'a Tune),
    Word(&'a WordRow),
}

/// In reading order. A follower has no bars, and `step` passes over its tune's.
pub fn staves(tunes: &Tunes) -> Vec<Staff<'_>> {
    let has_bars = |tune: &&Tune| !tune.is_follower && !tune.is_empty() && !tunes.is_stepped(tune);
    let words = tunes.words().iter().filter(|row| row.length() > 0 && row.word != Some(Word::Step));
    let mut staves: Vec<Staff> =
        tunes.all().iter().filter(has_bars).map(Staff::Tune).chain(words.map(Staff::Word)).collect();
    staves.sort_by_key(|staff| staff.at());
    staves
}

impl Staff<'_> {
    /// The backtick.
    pub fn at(self) -> Place {
        match self {
            Self::Tune(tune) => tune.at,
            Self::Word(row) => row.at,
        }
    }

    pub fn part(self) -> Option<u8> {
        match self {
            Self::Tune(tune) => tune.part,
            Self::Word(row) => row.part,
        }
    }

    /// In bars. It is never 0.
    pub fn length(self) -> usize {
        match self {
            Self::Tune(tune) => tune.bars.len(),
            Self::Word(row) => row.bars.len(),
        }
    }

    /// A bar's row of the grid, and the columns between its bar lines.
    pub fn bar(self, bar: usize) -> (usize, Range<usize>) {
        match self {
            Self::Tune(tune) => (tune.rows[tune.bars[bar].row].y, tune.bars[bar].columns.clone()),
            Self::Word(row) => (row.bars[bar].y, row.bars[bar].columns.clone()),
        }
    }

    /// Those of a bar, and of the marks under it.
    pub fn cells_of(self, bar: usize) -> impl Iterator<Item = Place> + use<> {
        let (y, columns) = self.bar(bar);
        let ys: Vec<usize> = match self {
            Self::Tune(tune) => tune.rows[tune.bars[bar].row].ys().collect(),
            Self::Word(_) => vec![y],
        };
        ys.into_iter().flat_map(move |y| columns.clone().map(move |x| Place::new(x, y)))
    }

    /// The cell of a moment. `through` is how much of the bar has passed. Past its end, the staff repeats.
    pub fn place_of(self, bar: usize, through: f64) -> Place {
        let (y, columns) = self.bar(bar % self.length());
        Place::new(columns.start + share_at(through, columns.len()), y)
    }

    /// The moment nearest to a place in one of its rows. A bar line belongs to the bar that it closes.
    pub fn moment_at(self, place: Place) -> Option<(usize, f64)> {
        let y = match self {
            Self::Tune(tune) => tune.row_at(place.y)?.y,
            Self::Word(_) => place.y,
        };
        let mut in_row = (0..self.length()).filter(|bar| self.bar(*bar).0 == y);
        let bar = in_row.clone().rfind(|bar| self.bar(*bar).1.start <= place.x).or_else(|| in_row.next())?;
        let columns = self.bar(bar).1;
        let cells = columns.len().max(1);
        Some((bar, place.x.saturating_sub(columns.start).min(cells - 1) as f64 / cells as f64))
    }
}

/// Which of a bar's equal shares a moment falls in.
pub fn share_at(through: f64, shares: usize) -> usize {
    // A moment on a share's very start must not be rounded into the one before.
    (through * shares as f64 + 1e-9) as usize
}
