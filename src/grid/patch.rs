//! An edit: the cells to write, and the size that the grid then has.

use super::{Grid, LIMIT, Place};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    size: (usize, usize),
    /// Column, row, and the cells from there rightward.
    runs: Vec<(usize, usize, String)>,
}

impl Patch {
    /// Writes `cells` into a grid of `size`, which grows to hold them, up to the limit.
    pub fn new(size: (usize, usize), cells: impl IntoIterator<Item = (Place, char)>) -> Self {
        let mut patch = Self { size, runs: Vec::new() };
        let mut next = None;
        for (place, cell) in cells.into_iter().filter(|(place, _)| place.x < LIMIT && place.y < LIMIT) {
            if cell != super::EMPTY {
                patch.size = (patch.size.0.max(place.x + 1), patch.size.1.max(place.y + 1));
            }
            match patch.runs.last_mut() {
                Some((_, _, run)) if next == Some(place) => run.push(cell),
                _ => patch.runs.push((place.x, place.y, cell.to_string())),
            }
            next = place.offset(1, 0);
        }
        patch
    }

    /// The least patch that turns `old` into `new`.
    pub fn between(old: &Grid, new: &Grid) -> Self {
        let rows = (0..new.height()).filter(|y| old.row(*y) != new.row(*y));
        let cells =
            rows.flat_map(|y| new.row(y).iter().enumerate().map(move |(x, cell)| (Place::new(x, y), *cell)));
        Self::new(new.size(), cells.filter(|&(place, cell)| old.get(place) != cell))
    }

    pub fn size(&self) -> (usize, usize) {
        (self.size.0.min(LIMIT), self.size.1.min(LIMIT))
    }

    pub fn cells(&self) -> impl Iterator<Item = (Place, char)> + '_ {
        self.runs.iter().flat_map(|(x, y, run)| {
            let cells = (*x..LIMIT).zip(run.chars()).filter(|(_, c)| !c.is_control() && !c.is_whitespace());
            cells.map(move |(x, cell)| (Place::new(x, *y), cell))
        })
    }

    pub fn changes(&self, grid: &Grid) -> bool {
        self.size() != grid.size() || self.cells().any(|(place, cell)| grid.get(place) != cell)
    }

    pub fn apply(&self, grid: &mut Grid) {
        if grid.size() != self.size() {
            *grid = grid.resized(self.size().0, self.size().1);
        }
        self.cells().for_each(|(place, cell)| grid.set(place, cell));
    }

    /// The patch that undoes this one, given the grid as it is beforehand.
    pub fn inverse(&self, grid: &Grid) -> Self {
        let (width, height) = self.size();
        let overwritten = self.cells().map(|(place, _)| (place, grid.get(place)));
        let shrinks = width < grid.width() || height < grid.height();
        let cut_off =
            shrinks.then(|| grid.filled().filter(|(place, _)| place.x >= width || place.y >= height));
        Self::new(grid.size(), overwritten.chain(cut_off.into_iter().flatten()))
    }
}
