//! Where a tune's rows, bars and lanes lie in the grid.

use super::lane::{LANES, Lane, Lasts};
use super::reader::Input;
use crate::grid::cell::{self, COMMENT, EMPTY};
use crate::grid::{Grid, Place};
use std::ops::Range;

pub const BAR_LINE: char = '|';
pub const REPEAT: char = '%';
const FOLLOW: char = '=';

/// For each lane, the index of a cell in the grid.
pub(super) type Marks = [Option<u32>; Lane::COUNT];

#[derive(Clone, Debug)]
pub struct Tune {
    /// The backtick.
    pub at: Place,
    pub part: Option<u8>,
    /// How many cells lie between the backtick and the first bar line.
    pub inputs: usize,
    /// The backtick's own row comes first.
    pub rows: Vec<Row>,
    pub bars: Vec<Bar>,
    /// Its only bar is `|=|`.
    pub is_follower: bool,
    /// Whether any of its rows has each lane.
    pub(super) has_lane: [bool; Lane::COUNT],
    /// Which of the grid's words stand under it.
    pub(super) words: Vec<usize>,
}

/// A row of bars.
#[derive(Clone, Debug)]
pub struct Row {
    pub y: usize,
    /// From its first bar line to a `#` or to the grid's edge.
    pub columns: Range<usize>,
    /// Which of the tune's bars are in it.
    pub bars: Range<usize>,
    pub lanes: Vec<LaneRow>,
}

#[derive(Clone, Debug)]
pub struct LaneRow {
    pub lane: Lane,
    pub y: usize,
    /// From its letter to a `#` or to the grid's edge.
    pub columns: Range<usize>,
}

impl Row {
    /// Its own row of the grid, and then its lanes'.
    pub fn ys(&self) -> impl Iterator<Item = usize> + '_ {
        std::iter::once(self.y).chain(self.lanes.iter().map(|lane| lane.y))
    }

    /// The first row of the grid after its lanes.
    pub fn y_below(&self) -> usize {
        self.lanes.last().map_or(self.y, |lane| lane.y) + 1
    }
}

impl LaneRow {
    /// Whether a mark in this column is read.
    pub fn holds(&self, x: usize) -> bool {
        self.columns.start < x && x < self.columns.end
    }
}

#[derive(Clone, Debug)]
pub struct Bar {
    /// Which of the tune's rows it is in.
    pub row: usize,
    /// Between its bar lines. It is empty for `||`.
    pub columns: Range<usize>,
    /// The bar whose cells it plays: itself, or for `%` an earlier one.
    pub plays: usize,
    /// Marks under a `%`, this one or one that it repeats. They stand for those under the first cell.
    pub(super) first_marks: Marks,
    /// The last mark before this bar, in each lane whose marks last.
    pub(super) carried: Marks,
}

/// What a cell is to its tune.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spot {
    Backtick,
    Input(Input),
    /// In a row of bars, or in a lane.
    BarLine,
    Cell {
        bar: usize,
        cell: usize,
    },
    LaneLetter(Lane),
    /// With the bar and the cell above it.
    Mark {
        lane: Lane,
        bar: usize,
        cell: usize,
    },
    /// Held, and silent.
    Spare,
}

/// The first `#` from a column on, or else the grid's edge.
fn end_of(row: &[char], from: usize) -> usize {
    from + row[from..].iter().position(|cell| *cell == COMMENT).unwrap_or(row.len() - from)
}

/// A row's filled cells from a column on, but for its comments.
pub(super) fn filled_from(row: &[char], first: usize) -> impl Iterator<Item = (usize, char)> + '_ {
    let mut in_comment = false;
    row.iter().copied().enumerate().filter(move |(x, cell)| {
        in_comment ^= *cell == COMMENT;
        *x >= first && !in_comment && !matches!(*cell, EMPTY | COMMENT)
    })
}

impl Tune {
    pub fn read(grid: &Grid, at: Place, part: Option<u8>) -> Self {
        let head = grid.row(at.y);
        let end = end_of(head, at.x);
        let first_line = (at.x..end).find(|x| head[*x] == BAR_LINE).unwrap_or(end);
        let mut tune = Self {
            at,
            part,
            inputs: first_line - at.x - 1,
            rows: Vec::new(),
            bars: Vec::new(),
            is_follower: false,
            has_lane: [false; Lane::COUNT],
            words: Vec::new(),
        };
        tune.add_row(grid, at.y, first_line..end);
        for y in at.y + 1..grid.height() {
            let row = grid.row(y);
            let mut filled = filled_from(row, at.x);
            let Some((x, first)) = filled.next() else { continue };
            let columns = x..end_of(row, x);
            let bar_line_follows =
                filled.next().is_some_and(|(x, cell)| cell == BAR_LINE && columns.contains(&x));
            match (Lane::with_letter(first), tune.rows.last_mut()) {
                _ if first == BAR_LINE => tune.add_row(grid, y, columns),
                (Some(lane), Some(row)) if bar_line_follows => {
                    row.lanes.push(LaneRow { lane, y, columns });
                    tune.has_lane[lane as usize] = true;
                }
                _ => break,
            }
        }
        tune.is_follower = tune.bars.len() == 1 && tune.is_only(grid, 0, FOLLOW);
        (0..tune.bars.len()).for_each(|bar| tune.resolve(grid, bar));
        tune
    }

    /// It has nothing to play yet.
    pub fn is_empty(&self) -> bool {
        self.bars.is_empty()
    }

    fn add_row(&mut self, grid: &Grid, y: usize, columns: Range<usize>) {
        let lines: Vec<usize> = columns.clone().filter(|x| grid.row(y)[*x] == BAR_LINE).collect();
        let first = self.bars.len();
        for pair in lines.windows(2) {
            let no_marks = [None; Lane::COUNT];
            let row = self.rows.len();
            let plays = self.bars.len();
            self.bars.push(Bar {
                row,
                columns: pair[0] + 1..pair[1],
                plays,
                first_marks: no_marks,
                carried: no_marks,
            });
        }
        self.rows.push(Row { y, columns, bars: first..self.bars.len(), lanes: Vec::new() });
    }

    fn is_only(&self, grid: &Grid, bar: usize, sign: char) -> bool {
        self.bars[bar].columns.len() == 1 && grid.get(self.place(bar, 0)) == sign
    }

    /// Works out what a bar repeats, and which marks reach it. The bars before it must have had their turn.
    fn resolve(&mut self, grid: &Grid, index: usize) {
        let Some(before) = index.checked_sub(1) else { return };
        let last_cell = self.cells_in(before) - 1;
        let lasting = LANES.iter().filter(|info| info.lasts == Lasts::UntilTheNextMark);
        for info in lasting {
            self.bars[index].carried[info.lane as usize] = self.last_mark(grid, info.lane, before, last_cell);
        }
        if self.is_only(grid, index, REPEAT) {
            let own = |lane: usize| self.written_mark(grid, LANES[lane].lane, index, 0);
            let first_marks = std::array::from_fn(|lane| own(lane).or(self.bars[before].first_marks[lane]));
            self.bars[index].first_marks = first_marks;
            self.bars[index].plays = self.bars[before].plays;
        }
    }

    /// How many cells a bar plays. `||` counts as `|.|`.
    pub fn cells_in(&self, bar: usize) -> usize {
        self.bars[self.bars[bar].plays].columns.len().max(1)
    }

    /// Where a cell is written, in the bar itself and not in one that it repeats.
    pub fn place(&self, bar: usize, cell: usize) -> Place {
        let bar = &self.bars[bar];
        Place::new(bar.columns.start + cell, self.rows[bar.row].y)
    }

    fn written_mark(&self, grid: &Grid, lane: Lane, bar: usize, cell: usize) -> Option<u32> {
        let x = self.bars[bar].columns.start + cell;
        let rows = self.rows[self.bars[bar].row].lanes.iter().filter(|row| row.lane == lane);
        let places = rows.filter(|row| row.holds(x)).map(|row| Place::new(x, row.y));
        let marked = places.rev().find(|place| cell::value(grid.get(*place)).is_some())?;
        grid.index(marked).map(|index| index as u32)
    }

    /// The mark that stands for one under a cell.
    pub(super) fn mark(&self, grid: &Grid, lane: Lane, bar: usize, cell: usize) -> Option<u32> {
        let under_repeat = self.bars[bar].first_marks[lane as usize].filter(|_| cell == 0);
        under_repeat.or_else(|| self.written_mark(grid, lane, self.bars[bar].plays, cell))
    }

    /// The last mark at or before a cell. It looks no further than the bar's start.
    pub(super) fn last_mark(&self, grid: &Grid, lane: Lane, bar: usize, cell: usize) -> Option<u32> {
        let row = &self.rows[self.bars[self.bars[bar].plays].row];
        let reach = if row.lanes.iter().any(|row| row.lane == lane) { cell } else { 0 };
        let in_bar = (0..=reach).rev().find_map(|cell| self.mark(grid, lane, bar, cell));
        in_bar.or(self.bars[bar].carried[lane as usize])
    }

    /// Each stretch of a row that it holds.
    pub fn extent(&self) -> impl Iterator<Item = (usize, Range<usize>)> + '_ {
        let head = (self.at.y, self.at.x..self.at.x + 1 + self.inputs);
        let rows = self.rows.iter().flat_map(|row| {
            std::iter::once((row.y, row.columns.clone()))
                .chain(row.lanes.iter().map(|lane| (lane.y, lane.columns.clone())))
        });
        std::iter::once(head).chain(rows)
    }

    /// The row of bars that a row of the grid is, or is a lane of.
    pub fn row_at(&self, y: usize) -> Option<&Row> {
        let row = self.rows[..self.rows.partition_point(|row| row.y <= y)].last()?;
        (row.y == y || row.lanes.iter().any(|lane| lane.y == y)).then_some(row)
    }

    pub fn spot(&self, grid: &Grid, place: Place) -> Option<Spot> {
        if place.y == self.at.y && (self.at.x..=self.at.x + self.inputs).contains(&place.x) {
            let Some(index) = (place.x - self.at.x).checked_sub(1) else { return Some(Spot::Backtick) };
            return Some(Input::ALL.get(index).map_or(Spot::Spare, |input| Spot::Input(*input)));
        }
        let row = self.row_at(place.y)?;
        let lane = row.lanes.iter().find(|lane| lane.y == place.y);
        if !lane.map_or(&row.columns, |lane| &lane.columns).contains(&place.x) {
            return None;
        }
        let bar = row.bars.clone().find(|bar| self.bars[*bar].columns.contains(&place.x));
        let above = bar.map(|bar| (bar, place.x - self.bars[bar].columns.start));
        Some(match (lane, above) {
            (Some(lane), _) if place.x == lane.columns.start => Spot::LaneLetter(lane.lane),
            (None, Some((bar, cell))) => Spot::Cell { bar, cell },
            _ if grid.get(place) == BAR_LINE => Spot::BarLine,
            (Some(lane), Some((bar, cell))) => Spot::Mark { lane: lane.lane, bar, cell },
            (_, None) => Spot::Spare,
        })
    }
}
