//! A working copy of the grid, for a change that takes several moves and must land whole or not at all.

use super::cell::{COMMENT, EMPTY};
use super::{Grid, LIMIT, Place};
use crate::error::{Result, bail};
use std::ops::Range;

pub struct Draft {
    /// They may differ in length. Whatever lies beyond them is empty.
    rows: Vec<Vec<char>>,
    /// They move with the rows that are inserted and removed.
    pub cursor: Place,
    pub anchor: Place,
}

/// The cells up to the last filled one.
pub fn trimmed(cells: &[char]) -> &[char] {
    &cells[..cells.iter().rposition(|cell| *cell != EMPTY).map_or(0, |x| x + 1)]
}

impl Draft {
    pub fn of(grid: &Grid) -> Self {
        let rows = (0..grid.height()).map(|y| trimmed(grid.row(y)).to_vec()).collect();
        Self { rows, cursor: Place::default(), anchor: Place::default() }
    }

    /// It may end before the grid's edge.
    pub fn row(&self, y: usize) -> &[char] {
        self.rows.get(y).map_or(&[], Vec::as_slice)
    }
    pub fn get(&self, place: Place) -> char {
        self.rows.get(place.y).and_then(|row| row.get(place.x)).copied().unwrap_or(EMPTY)
    }

    fn row_mut(&mut self, y: usize, least_width: usize) -> &mut Vec<char> {
        self.rows.resize(self.rows.len().max(y + 1), Vec::new());
        let row = &mut self.rows[y];
        row.resize(row.len().max(least_width), EMPTY);
        row
    }

    pub fn set(&mut self, place: Place, cell: char) {
        self.row_mut(place.y, place.x + 1)[place.x] = cell;
    }

    pub fn cells(&self, y: usize, columns: Range<usize>) -> Vec<char> {
        columns.map(|x| self.get(Place::new(x, y))).collect()
    }

    pub fn put_cursor(&mut self, place: Place) {
        self.cursor = place;
        self.anchor = place;
    }

    /// Puts `cells` in place of `columns`, and moves what follows them. A comment moves only if it is in the way.
    pub fn replace(&mut self, y: usize, columns: Range<usize>, cells: &[char]) -> Result<()> {
        let row = self.row_mut(y, columns.end);
        let comment = (columns.end..row.len()).find(|x| row[*x] == COMMENT).unwrap_or(row.len());
        let room = comment - columns.start;
        let mut moved = trimmed(&[cells, &row[columns.end..comment]].concat()).to_vec();
        let mut between_comments = row[comment..].split(|cell| *cell == COMMENT).step_by(2);
        if moved.len() > room && between_comments.any(|cells| !trimmed(cells).is_empty()) {
            bail!("row {} has no room to grow: move what stands beyond its comment", y + 1);
        }
        moved.resize(moved.len().max(room), EMPTY);
        row.splice(columns.start..comment, moved);
        Ok(())
    }

    /// Moves the whole of a row right, from a column on.
    pub fn insert_cell(&mut self, place: Place) {
        self.row_mut(place.y, place.x).insert(place.x, EMPTY);
    }

    pub fn remove_cell(&mut self, place: Place) {
        self.row_mut(place.y, place.x + 1).remove(place.x);
    }

    pub fn insert_row(&mut self, y: usize) {
        self.row_mut(y, 0);
        self.rows.insert(y, Vec::new());
        for place in [&mut self.cursor, &mut self.anchor] {
            place.y += usize::from(place.y >= y);
        }
    }

    pub fn remove_row(&mut self, y: usize) {
        self.row_mut(y, 0);
        self.rows.remove(y);
        for place in [&mut self.cursor, &mut self.anchor] {
            place.y -= usize::from(place.y >= y && place.y > 0);
        }
    }

    pub fn replace_rows(&mut self, rows: Range<usize>, with: Vec<Vec<char>>) {
        self.row_mut(rows.end, 0);
        for place in [&mut self.cursor, &mut self.anchor].into_iter().filter(|place| place.y >= rows.end) {
            place.y = place.y - rows.len() + with.len();
        }
        self.rows.splice(rows, with);
    }

    fn is_blank(&self, y: usize) -> bool {
        self.rows.get(y).is_none_or(|row| trimmed(row).is_empty())
    }

    /// It grows to hold all that was written.
    pub fn grid(&self, (least_width, least_height): (usize, usize)) -> Result<Grid> {
        let width = self.rows.iter().map(|row| trimmed(row).len()).max().unwrap_or(0);
        let height = (0..self.rows.len()).rfind(|y| !self.is_blank(*y)).map_or(0, |y| y + 1);
        if width.max(height) > LIMIT {
            bail!("that would pass the grid's limit of {LIMIT} × {LIMIT}");
        }
        let mut grid = Grid::blank(width.max(least_width), height.max(least_height));
        let width = grid.width().max(1);
        for (cells, row) in grid.cells_mut().chunks_mut(width).zip(&self.rows) {
            let row = trimmed(row);
            cells[..row.len()].copy_from_slice(row);
        }
        Ok(grid)
    }
}
