//! Laying a staff's bars in its rows. They flow as text does, so each row keeps its count of bars.

use super::bar::Bar;
use super::passage::Passage;
use super::spelling::spell;
use super::staff::Staff;
use super::tune_score::read_row;
use super::typed_grid::TypedGrid;
use super::writing::rewrite_row;
use crate::error::{Result, bail};
use crate::eval::tune::BAR_LINE;
use crate::grid::cell::EMPTY;
use crate::grid::{Draft, Place, trimmed};
use std::ops::Range;

/// A row that grows is kept about this wide.
const COLUMNS: usize = 72;

/// Empties a stretch of a row, and removes the row if nothing else is in it.
pub fn erase_row(typed: TypedGrid, draft: &mut Draft, y: usize, columns: Range<usize>) {
    columns.for_each(|x| draft.set(Place::new(x, y), EMPTY));
    if trimmed(draft.row(y)).is_empty() && typed.operator_reaching(y).is_none() {
        draft.remove_row(y);
    }
}

impl Passage<'_> {
    /// Those of the grid that hold its bars.
    fn rows(&self) -> Vec<usize> {
        match self.staff {
            Staff::Tune(tune) => tune.rows.iter().map(|row| row.y).collect(),
            Staff::Word(row) => row.extent.iter().map(|(y, _)| *y).collect(),
        }
    }

    /// Writes bars in place of its own. Rows may be added or removed, so write the lowest staff first.
    pub fn write(
        &self,
        typed: TypedGrid,
        draft: &mut Draft,
        bars: &[Bar],
        in_a_row: Option<usize>,
    ) -> Result<()> {
        let staff = self.staff;
        let is_same = |bars: &[Bar], old: &[Bar]| {
            bars.iter().map(|bar| &bar.cells).eq(old.iter().map(|bar| &bar.cells))
        };
        if in_a_row.is_none() && is_same(bars, &self.bars) {
            return Ok(());
        }
        let mut cells = (0..staff.length()).flat_map(|bar| staff.cells_of(bar));
        if let Some(place) = cells.find(|place| typed.analysis.writer(*place).is_some()) {
            bail!("an operator writes at {place}, so the bars there cannot be moved");
        }
        let count_in = |y: usize| (0..staff.length()).filter(|bar| staff.bar(*bar).0 == y).count();
        let mut counts: Vec<usize> =
            self.rows().into_iter().map(|y| in_a_row.unwrap_or_else(|| count_in(y))).collect();
        let widest = bars.iter().map(|bar| bar.cells.len() + 1).max().unwrap_or(1);
        let fitting = if counts.len() == 1 { 1 << (COLUMNS / widest).max(1).ilog2() } else { 1 };
        let most = in_a_row.unwrap_or(counts.iter().copied().fold(fitting, usize::max));
        counts.pop();
        counts.push(most);

        let mut rest = bars;
        let rows: Vec<&[Bar]> =
            counts.iter().filter_map(|count| rest.split_off(..rest.len().min(*count))).collect();
        self.add_rows(typed, draft, rest, most)?;
        rows.into_iter()
            .enumerate()
            .rev()
            .try_for_each(|(index, bars)| self.write_row(typed, draft, index, bars))
    }

    fn add_rows(&self, typed: TypedGrid, draft: &mut Draft, bars: &[Bar], in_a_row: usize) -> Result<()> {
        let at = self.staff.at();
        let below = match self.staff {
            Staff::Tune(tune) => tune.rows.last().map_or(at.y + 1, |row| row.y_below()),
            Staff::Word(row) => row.y_below(),
        };
        // A lane's letter needs a column.
        let margin = EMPTY.to_string().repeat((self.staff.bar(0).1.start - 1 - at.x).max(1));
        let lines = bars.chunks(in_a_row).flat_map(|row| spell(&margin, row, usize::MAX));
        let indent = |line: String| std::iter::repeat_n(EMPTY, at.x).chain(line.chars()).collect();
        let lines: Vec<Vec<char>> = lines.map(indent).collect();
        if let Some(operator) = lines.first().and_then(|_| typed.operator_reaching(below)) {
            bail!("the bars need new rows, which would part the operator at {operator} from its cells");
        }
        draft.replace_rows(below..below, lines);
        Ok(())
    }

    fn write_row(&self, typed: TypedGrid, draft: &mut Draft, index: usize, bars: &[Bar]) -> Result<()> {
        match self.staff {
            Staff::Tune(tune) if bars.is_empty() && index > 0 => {
                let row = &tune.rows[index];
                row.lanes.iter().rev().for_each(|lane| erase_row(typed, draft, lane.y, lane.columns.clone()));
                erase_row(typed, draft, row.y, row.columns.clone());
            }
            Staff::Tune(tune) => {
                let new: Vec<Bar> = bars.iter().map(|bar| Bar { row: index, ..bar.clone() }).collect();
                rewrite_row(typed, draft, tune, index, (&read_row(typed.grid, tune, index), &new), |_| true)?;
            }
            Staff::Word(row) => {
                let (y, columns) = row.extent[index].clone();
                let first_line =
                    columns.clone().find(|x| draft.get(Place::new(*x, y)) == BAR_LINE).unwrap_or(columns.end);
                let text = bars.iter().flat_map(|bar| bar.line(None).chain([BAR_LINE]));
                match bars {
                    [] if index > 0 => erase_row(typed, draft, y, columns),
                    _ => draft.replace(y, first_line + 1..columns.end, &text.collect::<Vec<_>>())?,
                }
            }
        }
        Ok(())
    }
}
