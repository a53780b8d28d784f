//! Commenting cells out and back in, with no cell lost.

use super::{Model, places};
use crate::error::{Result, bail};
use crate::grid::Place;
use crate::grid::cell::EMPTY;
use crate::view::Area;
use std::ops::Range;

const HASH: char = '#';

/// A comment with its two #, or what lies between comments.
struct Stretch {
    columns: Range<usize>,
    is_comment: bool,
}

fn stretches(row: &[char]) -> Vec<Stretch> {
    let mut found = Vec::new();
    let mut start = 0;
    for x in (0..row.len()).filter(|x| row[*x] == HASH) {
        let is_comment = found.len() % 2 == 1;
        let end = x + usize::from(is_comment);
        found.push(Stretch { columns: std::mem::replace(&mut start, end)..end, is_comment });
    }
    found.push(Stretch { columns: start..usize::MAX, is_comment: found.len() % 2 == 1 });
    found
}

impl Model {
    /// With no selection it takes the row, or the part of it that is nearest the cursor if it has comments.
    pub fn comment_out(&mut self) -> Result<()> {
        if self.comment_tune()? {
            return Ok(());
        }
        let selection = self.cursor.selection();
        let grid = &self.document().grid;
        let mut marks = Vec::new();
        for y in selection.y..selection.bottom().min(grid.height()) {
            marks.extend(self.marks_in_row(y)?.into_iter().map(|(x, cell)| (x, y, cell)));
        }
        // A row that is filled from the edge has no room for its #, so the whole grid makes some.
        let shift = usize::from(marks.iter().any(|(x, ..)| *x < 0));
        let everything = places(Area::new(0, 0, shift * (grid.width() + 1), grid.height()));
        let shifted =
            everything.map(|place| (place, place.offset(-1, 0).map_or(EMPTY, |from| grid.get(from))));
        let marks = marks.iter().map(|&(x, y, cell)| (Place::new((x + shift as isize) as usize, y), cell));
        let cells: Vec<_> = shifted.chain(marks).collect();
        self.write(cells)?;
        if shift > 0 {
            self.cursor.anchor.x += 1;
            self.walk((1, 0), 1, true)?;
            self.say("moved the grid a column right, to make room for the #");
        }
        Ok(())
    }

    /// The # to put in a row or to take from it, by column.
    fn marks_in_row(&self, y: usize) -> Result<Vec<(isize, char)>> {
        let row = self.document().grid.row(y);
        let selection = self.cursor.selection();
        let analysis = self.analysis();
        let is_one_cell = self.cursor.anchor == self.cursor.place;
        let chosen = if is_one_cell { 0..row.len() } else { selection.x..selection.right().min(row.len()) };
        let filled = |stretch: &Stretch| {
            let mut filled = chosen.clone().filter(|x| stretch.columns.contains(x) && row[*x] != EMPTY);
            let first = filled.next()?;
            Some((first, filled.next_back().unwrap_or(first)))
        };
        let mut touched: Vec<_> =
            stretches(row).into_iter().filter_map(|it| Some((filled(&it)?, it))).collect();
        if is_one_cell {
            touched.sort_by_key(|&((first, last), _)| {
                self.cursor.place.x.abs_diff(self.cursor.place.x.clamp(first, last))
            });
            touched.truncate(1);
        }
        if touched.iter().all(|(_, stretch)| stretch.is_comment) {
            let ends =
                touched.iter().flat_map(|(_, Stretch { columns, .. })| [columns.start, columns.end - 1]);
            return Ok(ends.filter(|x| *x < row.len()).map(|x| (x as isize, EMPTY)).collect());
        }
        // An operator in a row above would write over a # in its result's place.
        let is_free = |x: &usize| {
            row.get(*x).is_none_or(|cell| *cell == EMPTY)
                && analysis.writer(Place::new(*x, y)).is_none_or(|(writer, _)| writer.y == y)
        };
        let mut marks = Vec::new();
        for ((first, last), Stretch { columns, .. }) in touched.into_iter().filter(|(_, it)| !it.is_comment) {
            let left = (columns.start..first).rev().find(is_free).map(|x| x as isize);
            let left = left.or((columns.start == 0).then_some(-1));
            let right = (last + 1..columns.end).find(is_free);
            let Some((left, right)) = left.zip(right) else {
                bail!("row {} has no empty cell for a # beside its comment; insert a column first", y + 1)
            };
            marks.extend([(left, HASH), (right as isize, HASH)]);
        }
        Ok(marks)
    }
}
