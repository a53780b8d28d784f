//! Writing scores back into the grid. Only what differs is touched, and each lane stays under its notes.

use super::bar::Bar;
use super::tune_score::{Score, read_row};
use super::typed_grid::TypedGrid;
use crate::error::{Result, bail};
use crate::eval::tune::{BAR_LINE, LANES, Lane, LaneRow, Row, Tune};
use crate::grid::cell::EMPTY;
use crate::grid::{Draft, Place};
use std::cmp::Reverse;
use std::ops::Range;

/// `draft` is of the grid that the scores were read from. Rows may be added or removed, so call it last.
pub fn write(scores: &[Score], typed: TypedGrid, draft: &mut Draft) -> Result<()> {
    let mut rows = Vec::new();
    for score in scores {
        rows.extend((0..score.written.tune.rows.len()).map(|row| (score, row)));
    }
    // From the bottom up, so that the rows still to come stay where they are.
    rows.sort_by_key(|(score, row)| Reverse(score.written.tune.rows[*row].y));
    for (score, row) in rows {
        let tune = score.written.tune;
        let old = read_row(typed.grid, tune, row);
        let new = &score.bars[score.bars.partition_point(|bar| bar.row < row)
            ..score.bars.partition_point(|bar| bar.row <= row)];
        // The `o` lane comes and goes with the pitches that need it. Any other is the musician's to remove.
        rewrite_row(typed, draft, tune, row, (&old, new), |lane| lane == Lane::Octave)?;
    }
    Ok(())
}

/// Changes one row's bars from the old to the new. A lane that loses its last mark is removed if it `may_go`.
pub(super) fn rewrite_row(
    typed: TypedGrid,
    draft: &mut Draft,
    tune: &Tune,
    row: usize,
    (old, new): (&[Bar], &[Bar]),
    may_go: fn(Lane) -> bool,
) -> Result<()> {
    if old == new {
        return Ok(());
    }
    let mut writer = RowWriter { typed, draft, tune, row: tune.rows[row].clone() };
    writer.write(old, new)?;
    let uses = |bars: &[Bar], lane| bars.iter().any(|bar| bar.uses(lane));
    writer.remove_lanes(|lane| may_go(lane) && uses(old, lane) && !uses(new, lane));
    Ok(())
}

/// Puts an empty lane under a row of bars and its other lanes.
pub fn open_lane(typed: TypedGrid, draft: &mut Draft, tune: &Tune, row: &Row, lane: Lane) -> Result<LaneRow> {
    let y = row.y_below();
    if row.columns.start == tune.at.x {
        bail!("row {} needs an empty cell before its first bar line, for the lane's letter", row.y + 1);
    }
    typed.open_row(draft, Place::new(tune.at.x, y))?;
    draft.set(Place::new(tune.at.x, y), lane.info().letter);
    let ends = tune.bars[row.bars.clone()].iter().map(|bar| bar.columns.end);
    ends.chain([row.columns.start]).for_each(|x| draft.set(Place::new(x, y), BAR_LINE));
    Ok(LaneRow { lane, y, columns: tune.at.x..typed.grid.width() })
}

struct RowWriter<'a> {
    typed: TypedGrid<'a>,
    draft: &'a mut Draft,
    tune: &'a Tune,
    /// As it was read, with the lanes that have been opened since.
    row: Row,
}

impl RowWriter<'_> {
    fn write(&mut self, old: &[Bar], new: &[Bar]) -> Result<()> {
        // Each is some of the old bars, and those that take their place.
        let changes: Vec<(Range<usize>, &[Bar])> = if old.len() == new.len() {
            (0..old.len())
                .filter(|bar| old[*bar] != new[*bar])
                .map(|bar| (bar..bar + 1, &new[bar..=bar]))
                .collect()
        } else {
            let first = old.iter().zip(new).take_while(|(old, new)| old == new).count();
            let last = old[first..]
                .iter()
                .rev()
                .zip(new[first..].iter().rev())
                .take_while(|(old, new)| old == new)
                .count();
            vec![(first..old.len() - last, &new[first..new.len() - last])]
        };
        let lacks_room = |lane: &Lane| {
            changes.iter().any(|(bars, with)| {
                with.iter().any(|bar| bar.uses(*lane))
                    && self.row_for(*lane, &self.columns_of(bars)).is_none()
            })
        };
        let missing: Vec<Lane> = LANES.iter().map(|info| info.lane).filter(lacks_room).collect();
        // Each is opened just under the old lanes, and pushes down those opened before it.
        let mut opened = Vec::new();
        for (index, lane) in missing.into_iter().enumerate().rev() {
            let row = open_lane(self.typed, self.draft, self.tune, &self.row, lane)?;
            opened.insert(0, LaneRow { y: row.y + index, ..row });
        }
        self.row.lanes.extend(opened);
        // From the right, so that the columns still to come stay where they are.
        for (bars, with) in changes.into_iter().rev() {
            match (&old[bars.clone()], with) {
                ([old], [new]) if old.cells.len() == new.cells.len() => {
                    self.overwrite(self.columns_of(&bars), old, new)
                }
                _ => self.replace(self.columns_of(&bars), with)?,
            }
        }
        Ok(())
    }

    /// Those of some of the row's bars, each with the line that closes it.
    fn columns_of(&self, bars: &Range<usize>) -> Range<usize> {
        let start_of = |bar: usize| match bar {
            0 => self.row.columns.start + 1,
            _ => self.tune.bars[self.row.bars.start + bar - 1].columns.end + 1,
        };
        start_of(bars.start)..start_of(bars.end)
    }

    /// The row that takes a lane's marks in some columns: the last that lies under them all.
    fn row_for(&self, lane: Lane, columns: &Range<usize>) -> Option<usize> {
        let is_under = |row: &&LaneRow| row.columns.start < columns.start && columns.end <= self.end_of(row);
        self.row.lanes.iter().filter(is_under).rfind(|row| row.lane == lane).map(|row| row.y)
    }

    /// Where a comment ends a lane. With none, it goes on past the grid's edge.
    fn end_of(&self, lane: &LaneRow) -> usize {
        if lane.columns.end < self.typed.grid.width() { lane.columns.end } else { usize::MAX }
    }

    /// For a bar that keeps its length. Nothing moves.
    fn overwrite(&mut self, columns: Range<usize>, old: &Bar, new: &Bar) {
        for ((x, old), new) in columns.clone().zip(&old.cells).zip(&new.cells) {
            self.draft.set(Place::new(x, self.row.y), new.sign);
            for lane in self.row.lanes.iter().filter(|lane| old.mark(lane.lane) != new.mark(lane.lane)) {
                let takes_it = self.row_for(lane.lane, &columns) == Some(lane.y);
                if takes_it || lane.holds(x) {
                    self.draft.set(Place::new(x, lane.y), if takes_it { new.mark(lane.lane) } else { EMPTY });
                }
            }
        }
    }

    /// What follows the bars moves, in their row and in each lane.
    fn replace(&mut self, columns: Range<usize>, bars: &[Bar]) -> Result<()> {
        let spelled = |lane| bars.iter().flat_map(move |bar| bar.line(lane).chain([BAR_LINE]));
        self.draft.replace(self.row.y, columns.clone(), &spelled(None).collect::<Vec<_>>())?;
        for lane in &self.row.lanes {
            let end = self.end_of(lane);
            if columns.start <= lane.columns.start && lane.columns.start < columns.end {
                bail!(
                    "the letter of the lane in row {} is under a bar; move it before the first bar line",
                    lane.y + 1
                );
            } else if end < columns.end {
                // A comment cuts this lane short, so another has been opened for any marks from here on.
                (columns.start..end).for_each(|x| self.draft.set(Place::new(x, lane.y), EMPTY));
                continue;
            }
            let takes_marks = self.row_for(lane.lane, &columns) == Some(lane.y);
            let has_begun = lane.columns.start < columns.start;
            let is_kept = |cell: char| takes_marks || (cell == BAR_LINE && has_begun);
            let cells: Vec<char> =
                spelled(Some(lane.lane)).map(|cell| if is_kept(cell) { cell } else { EMPTY }).collect();
            self.draft.replace(lane.y, columns.clone(), &cells)?;
        }
        Ok(())
    }

    /// Unless something else is in its row.
    fn remove_lanes(&mut self, goes: impl Fn(Lane) -> bool) {
        for lane in self.row.lanes.iter().rev().filter(|lane| goes(lane.lane)) {
            let filled = self.draft.row(lane.y).iter().filter(|cell| !matches!(**cell, EMPTY | BAR_LINE));
            if filled.count() == 1 && self.typed.operator_reaching(lane.y).is_none() {
                self.draft.remove_row(lane.y);
            }
        }
    }
}
