//! The rectangle of cells, and its text form.

pub mod cell;
mod draft;
mod patch;

pub use draft::{Draft, trimmed};
pub use patch::Patch;

use crate::error::{Error, Result};
use crate::stored::stored_as_serde;
use cell::EMPTY;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The most columns, and the most rows.
pub const LIMIT: usize = 512;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub y: usize,
    pub x: usize,
}

impl Place {
    pub const fn new(x: usize, y: usize) -> Self {
        Self { x, y }
    }

    /// The place at an offset, unless that is left of or above the grid.
    pub fn offset(self, dx: i32, dy: i32) -> Option<Self> {
        Some(Self::new(self.x.checked_add_signed(dx as isize)?, self.y.checked_add_signed(dy as isize)?))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}, column {}", self.y + 1, self.x + 1)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Grid {
    width: usize,
    height: usize,
    cells: Vec<char>,
}

/// The rows of a grid's text, and how many blank lines came before them.
fn rows_of(text: &str) -> (Vec<&str>, usize) {
    let skipped = text.split('\n').take_while(|line| line.trim_end().is_empty()).count();
    (text.trim_end().split('\n').skip(skipped).map(str::trim_end).take(LIMIT + 1).collect(), skipped)
}

impl Grid {
    pub fn blank(width: usize, height: usize) -> Self {
        Self { width, height, cells: vec![EMPTY; width * height] }
    }

    /// Reads rows whose text starts on `first_line` of a file. Also gives the line of row 0.
    pub fn parse(text: &str, first_line: usize) -> Result<(Self, usize)> {
        let (rows, skipped) = rows_of(text);
        let first_line = first_line + skipped;
        let fault = |cause: String, x: usize, y: usize| Err(Error::new(cause).at(first_line + y, x + 1));
        if rows.len() > LIMIT {
            return fault(format!("the grid is taller than the limit of {LIMIT} rows"), 0, LIMIT);
        }
        let width = rows.iter().map(|row| row.chars().take(LIMIT).count()).max().unwrap_or(0);
        let mut grid = Self::blank(width, rows.len());
        for (y, row) in rows.iter().enumerate() {
            for (x, cell) in row.chars().enumerate() {
                match cell {
                    '\t' => return fault("a tab has no known width in a grid; use dots".into(), x, y),
                    _ if cell.is_control() => {
                        let code = cell as u32;
                        return fault(
                            format!("U+{code:04X} is a control character; is this a text file?"),
                            x,
                            y,
                        );
                    }
                    _ if x == LIMIT => {
                        return fault(format!("the grid is wider than the limit of {LIMIT} columns"), x, y);
                    }
                    _ if cell.is_whitespace() => {}
                    _ => grid.set(Place::new(x, y), cell),
                }
            }
        }
        Ok((grid, first_line))
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// Every cell, in reading order.
    #[inline]
    pub fn cells(&self) -> &[char] {
        &self.cells
    }

    #[inline]
    pub fn cells_mut(&mut self) -> &mut [char] {
        &mut self.cells
    }

    pub fn row(&self, y: usize) -> &[char] {
        if y < self.height { &self.cells[y * self.width..][..self.width] } else { &[] }
    }

    #[inline]
    pub fn index(&self, place: Place) -> Option<usize> {
        (place.x < self.width && place.y < self.height).then(|| place.y * self.width + place.x)
    }

    pub fn place(&self, index: usize) -> Place {
        Place::new(index % self.width, index / self.width)
    }

    #[inline]
    pub fn get(&self, place: Place) -> char {
        self.index(place).map_or(EMPTY, |index| self.cells[index])
    }

    pub fn set(&mut self, place: Place, cell: char) {
        if let Some(index) = self.index(place) {
            self.cells[index] = cell;
        }
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = (Place, char)> + '_ {
        let filled = self.cells.iter().enumerate().filter(|(_, cell)| **cell != EMPTY);
        filled.map(|(index, &cell)| (self.place(index), cell))
    }

    /// The smallest size that holds every filled cell.
    pub fn used_size(&self) -> (usize, usize) {
        self.filled().fold((0, 0), |(width, _), (place, _)| (width.max(place.x + 1), place.y + 1))
    }

    pub fn resized(&self, width: usize, height: usize) -> Self {
        let mut grid = Self::blank(width, height);
        let kept = width.min(self.width);
        for y in 0..height.min(self.height) {
            grid.cells[y * width..][..kept].copy_from_slice(&self.row(y)[..kept]);
        }
        grid
    }

    pub fn grown_to(&self, (width, height): (usize, usize)) -> Self {
        self.resized(self.width.max(width), self.height.max(height))
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.height).try_for_each(|y| writeln!(f, "{}", String::from_iter(self.row(y))))
    }
}

impl From<Grid> for String {
    fn from(grid: Grid) -> Self {
        grid.to_string()
    }
}

impl TryFrom<String> for Grid {
    type Error = Error;
    fn try_from(text: String) -> Result<Self> {
        Ok(Self::parse(&text, 1)?.0)
    }
}

stored_as_serde!(Place, Grid, Patch);
