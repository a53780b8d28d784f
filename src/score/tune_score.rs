//! Reading a tune's bars, and changing its notes by their pitches.

use super::bar::{Bar, Cell};
use super::typed_grid::TypedGrid;
use crate::error::{Result, bail};
use crate::eval::tune::{BAR_LINE, Lane, Step, Tune, TuneReader};
use crate::grid::cell::{self, EMPTY, HIGHEST_PITCH};
use crate::grid::{Grid, Place};
use std::ops::{Index, IndexMut};

pub struct Score<'a> {
    /// The tune as it is in the grid, whatever is done to `bars`.
    pub written: TuneReader<'a>,
    pub bars: Vec<Bar>,
}

/// The bars of one of a tune's rows.
pub(super) fn read_row(grid: &Grid, tune: &Tune, row: usize) -> Vec<Bar> {
    let lanes = &tune.rows[row].lanes;
    let read_cell = |x: usize| {
        let mut read = Cell::of(grid.get(Place::new(x, tune.rows[row].y)));
        // Where a row has one lane twice, the last mark that has a value counts.
        for lane in lanes.iter().filter(|lane| lane.holds(x)) {
            let mark = grid.get(Place::new(x, lane.y));
            if cell::value(mark).is_some() || (mark != BAR_LINE && read.mark(lane.lane) == EMPTY) {
                read.set_mark(lane.lane, mark);
            }
        }
        read
    };
    let bars = &tune.bars[tune.rows[row].bars.clone()];
    bars.iter().map(|bar| Bar { row, cells: bar.columns.clone().map(read_cell).collect() }).collect()
}

impl<'a> Score<'a> {
    /// Of the tune whose backtick is at a place. A follower with no tune above has none.
    pub fn read(typed: TypedGrid<'a>, at: Place) -> Option<Self> {
        let written = TuneReader::new(typed.analysis.tunes(), typed.grid, at)?;
        let rows = 0..written.tune.rows.len();
        Some(Self { written, bars: rows.flat_map(|row| read_row(typed.grid, written.tune, row)).collect() })
    }

    fn marked_octave(&self, step: Step) -> Option<i32> {
        Lane::Octave.value_of(self[step].mark(Lane::Octave)).map(i32::from)
    }

    /// In semitones above C0, before any transposition. None if the cell is no note.
    pub fn pitch(&self, step: Step) -> Option<i32> {
        let semitone = cell::semitone(self[step].sign)?;
        Some(cell::pitch(
            self.marked_octave(step).unwrap_or_else(|| self.written.usual_octave(semitone)),
            semitone,
        ))
    }

    /// Writes the note's letter, and its octave only if that is not the usual one. A mark that is right already stays.
    pub fn set_pitch(&mut self, step: Step, pitch: i32) {
        let octave = pitch / 12;
        let is_marked =
            self.written.usual_octave(pitch % 12) != octave || self.marked_octave(step) == Some(octave);
        self[step].sign = cell::spell(pitch);
        self[step].set_mark(Lane::Octave, if is_marked { cell::digit(octave) } else { EMPTY });
    }

    /// A cell that is no note stays as it is.
    pub fn transpose(&mut self, step: Step, semitones: i32) -> Result<()> {
        let Some((pitch, semitone)) = self.pitch(step).zip(cell::semitone(self[step].sign)) else {
            return Ok(());
        };
        if !(0..=HIGHEST_PITCH).contains(&(pitch + semitones)) {
            bail!("the note at {} would leave the range of C0 to B8", self.written.place(step));
        }
        self.set_pitch(step, pitch + semitones);
        // A `%` may have an octave of its own for the bar's first note.
        let tune = self.written.tune;
        let repeats = (step.bar + 1..tune.bars.len())
            .take_while(|bar| step.cell == 0 && tune.bars[*bar].plays == step.bar);
        for sign in repeats.map(|bar| Step { bar, cell: 0 }) {
            if let Some(octave) = self.marked_octave(sign) {
                let pitch = (cell::pitch(octave, semitone) + semitones).clamp(0, HIGHEST_PITCH);
                self[sign].set_mark(Lane::Octave, cell::digit(pitch / 12));
            }
        }
        Ok(())
    }
}

impl Index<Step> for Score<'_> {
    type Output = Cell;

    fn index(&self, step: Step) -> &Cell {
        &self.bars[step.bar].cells[step.cell]
    }
}

impl IndexMut<Step> for Score<'_> {
    fn index_mut(&mut self, step: Step) -> &mut Cell {
        &mut self.bars[step.bar].cells[step.cell]
    }
}
