//! A working copy of the grid, for a change that takes several moves and must land whole or not at all.

use super::{Edit, Model};
use crate::error::{Result, bail};
use crate::eval::tune::TUNE;
use crate::grid::cell::{COMMENT, EMPTY};
use crate::grid::{Grid, LIMIT, Patch, Place};
use crate::song::Source;
use std::ops::Range;

pub struct Draft {
    /// They may differ in length. Whatever lies beyond them is empty.
    rows: Vec<Vec<char>>,
    pub cursor: Place,
    pub anchor: Place,
    /// The rest of the song, if that changes too.
    pub song: Option<Source>,
}

/// The cells up to the last filled one.
pub fn trimmed(cells: &[char]) -> &[char] {
    &cells[..cells.iter().rposition(|cell| *cell != EMPTY).map_or(0, |x| x + 1)]
}

impl Draft {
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

    pub fn is_blank(&self, y: usize) -> bool {
        self.rows.get(y).is_none_or(|row| trimmed(row).is_empty())
    }

    fn grid(&self, (least_width, least_height): (usize, usize)) -> Result<Grid> {
        let width = self.rows.iter().map(|row| trimmed(row).len()).max().unwrap_or(0);
        let height = (0..self.rows.len()).rfind(|y| !self.is_blank(*y)).map_or(0, |y| y + 1);
        if width.max(height) > LIMIT {
            bail!("that would pass the grid's limit of {LIMIT} × {LIMIT}");
        }
        let mut grid = Grid::blank(width.max(least_width), height.max(least_height));
        for (y, row) in self.rows.iter().enumerate() {
            for (x, cell) in row.iter().enumerate() {
                grid.set(Place::new(x, y), *cell);
            }
        }
        Ok(grid)
    }
}

impl Model {
    pub(super) fn draft(&self) -> Draft {
        let grid = &self.document().grid;
        Draft {
            rows: (0..grid.height()).map(|y| grid.row(y).to_vec()).collect(),
            cursor: self.cursor.place,
            anchor: self.cursor.anchor,
            song: None,
        }
    }

    /// Makes it the song, as one undo step. The grid grows to hold it.
    pub(super) fn commit_draft(&mut self, draft: Draft) -> Result<()> {
        let old = &self.document().grid;
        let cells = Some(Patch::between(old, &draft.grid(old.size())?));
        self.commit(Edit { cells, song: draft.song })?;
        let margin = self.cursor.margin;
        self.cursor.anchor = draft.anchor;
        self.go_to(draft.cursor, true);
        self.cursor.margin = margin.min(draft.cursor.x);
        Ok(())
    }

    /// An operator above row `y` that reads or writes that row, so that no row may come between. A tune does not mind.
    pub(super) fn operator_reaching(&self, y: usize) -> Option<Place> {
        let analysis = self.analysis();
        let row = (0..analysis.grid().width()).map(|x| Place::new(x, y));
        let users = row.flat_map(|place| {
            [analysis.writer(place).map(|(at, _)| at), analysis.reader(place).map(|reading| reading.at)]
        });
        users.flatten().find(|at| at.y < y && analysis.grid().get(*at) != TUNE.glyph)
    }

    /// Makes row `y` empty from column `x` on, by inserting a row unless that would part an operator from its cells.
    pub(super) fn open_row(&self, draft: &mut Draft, Place { x, y }: Place) -> Result<()> {
        let Some(operator) = self.operator_reaching(y) else {
            draft.insert_row(y);
            return Ok(());
        };
        if !(x..self.document().grid.width()).all(|x| self.is_free(Place::new(x, y))) {
            bail!(
                "a new row {} would part the operator at {operator} from its cells; make room first",
                y + 1
            );
        }
        Ok(())
    }

    /// Nothing is typed there, and no operator reads or writes it.
    pub(super) fn is_free(&self, place: Place) -> bool {
        let analysis = self.analysis();
        self.document().grid.get(place) == EMPTY
            && analysis.reader(place).is_none()
            && analysis.writer(place).is_none()
    }
}
