//! A bar, as it is written.

use crate::eval::tune::{Lane, REPEAT};
use crate::grid::cell::EMPTY;

/// One cell of a bar, and what stands under it in each lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// A note, a drum, a `-`, or a dot.
    pub sign: char,
    marks: [char; Lane::COUNT],
}

impl Cell {
    pub const EMPTY: Self = Self::of(EMPTY);

    pub const fn of(sign: char) -> Self {
        Self { sign, marks: [EMPTY; Lane::COUNT] }
    }

    /// A dot if there is none.
    pub fn mark(&self, lane: Lane) -> char {
        self.marks[lane as usize]
    }

    pub fn set_mark(&mut self, lane: Lane, mark: char) {
        self.marks[lane as usize] = mark;
    }

    /// Its sign, or else its first mark.
    pub fn first_filled(&self) -> Option<char> {
        std::iter::once(self.sign).chain(self.marks).find(|cell| *cell != EMPTY)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    /// Which of the tune's rows it stands in. It never falls from one bar to the next.
    pub row: usize,
    /// They share the bar's time equally. `||` has none, and `|%|` has one.
    pub cells: Vec<Cell>,
}

impl Bar {
    pub fn new(cells: Vec<Cell>) -> Self {
        Self { row: 0, cells }
    }

    /// `%`, which plays the bar before again.
    pub fn repeat() -> Self {
        Self::new(vec![Cell::of(REPEAT)])
    }

    /// Its cells' signs, or with a lane their marks in that.
    pub fn line(&self, lane: Option<Lane>) -> impl Iterator<Item = char> + '_ {
        self.cells.iter().map(move |cell| lane.map_or(cell.sign, |lane| cell.mark(lane)))
    }

    pub fn uses(&self, lane: Lane) -> bool {
        self.cells.iter().any(|cell| cell.mark(lane) != EMPTY)
    }
}
