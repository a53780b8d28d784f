//! Changing a tune's shape: its lanes, and how many cells its bars have.

use super::Model;
use super::draft::Draft;
use super::tune_typing::{InTune, row_after, with_lanes};
use crate::command::Command;
use crate::error::{Result, bail, excerpt};
use crate::eval::tune::{BAR_LINE, LANES, Lane, Row, Step, Tune, swings};
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY};
use crate::time::SWING;
use std::ops::Range;

const LARGEST_FACTOR: usize = 8;

impl InTune {
    /// A bar line belongs to the bar that it closes.
    fn bars_touching(&self, columns: Range<usize>) -> Vec<usize> {
        let touches = |bar: &usize| {
            let own = &self.tune.bars[*bar].columns;
            columns.start <= own.end && own.start < columns.end
        };
        self.row.bars.clone().filter(touches).collect()
    }
}

impl Model {
    /// Puts an empty lane under a row of bars and its other lanes, and gives the row that it is in.
    pub(super) fn open_lane(&self, draft: &mut Draft, tune: &Tune, row: &Row, lane: Lane) -> Result<usize> {
        let y = row_after(row);
        if row.columns.start == tune.at.x {
            bail!("row {} needs an empty cell before its first bar line, for the lane's letter", row.y + 1);
        }
        self.open_row(draft, Place::new(tune.at.x, y))?;
        draft.set(Place::new(tune.at.x, y), lane.info().letter);
        for x in row.columns.start..=last_line(draft, row) {
            if draft.get(Place::new(x, row.y)) == BAR_LINE {
                draft.set(Place::new(x, y), BAR_LINE);
            }
        }
        Ok(y)
    }

    /// Goes to a lane of the cursor's row, and adds it if need be.
    pub fn add_lane(&mut self, name: &str) -> Result<()> {
        let name = name.to_lowercase();
        let Some(info) =
            LANES.iter().find(|info| info.name == name || cell::single(&name) == Some(info.letter))
        else {
            let known: Vec<String> =
                LANES.iter().map(|info| format!("{} {}", info.letter, info.name)).collect();
            bail!("`{}` is not a lane; they are {}", excerpt(&name), known.join(", "))
        };
        let here = self.tune_at_cursor()?;
        let mut draft = self.draft();
        let y = match here.row.lanes.iter().rfind(|row| row.lane == info.lane) {
            Some(row) => row.y,
            None => self.open_lane(&mut draft, &here.tune, &here.row, info.lane)?,
        };
        let is_on_cell = here.row.bars.clone().any(|bar| here.tune.bars[bar].columns.contains(&here.place.x));
        draft.put_cursor(Place::new(if is_on_cell { here.place.x } else { here.row.columns.start + 1 }, y));
        self.commit_draft(draft)?;
        self.say(format!("{} {} · {}", info.letter, info.name, info.summary));
        Ok(())
    }

    /// Doubles the cells of the selected bars of the cursor's row, or halves them.
    pub fn change_grain(&mut self, finer: bool) -> Result<()> {
        let here = self.tune_at_cursor()?;
        let selection = self.cursor.selection();
        // Just after a row's last line is where typing leaves the cursor.
        let mut bars = here.bars_touching(selection.x.min(here.last_bar_line())..selection.right());
        bars.retain(|bar| here.tune.bars[*bar].plays == *bar && !here.tune.is_follower);
        if bars.is_empty() {
            bail!("put the cursor in a bar that has cells of its own");
        }
        let mut draft = self.draft();
        let mut factor = 2;
        for &bar in bars.iter().rev() {
            let columns = here.tune.bars[bar].columns.clone();
            factor = self.grain_factor(&here, bar, finer)?;
            for y in with_lanes(&here.row) {
                let cells = draft.cells(y, columns.clone());
                let lost = (0..cells.len()).find(|index| index % factor > 0 && cells[*index] != EMPTY);
                let spread =
                    |cell: &char| std::iter::once(*cell).chain(std::iter::repeat_n(EMPTY, factor - 1));
                let changed: Vec<char> = match lost {
                    _ if finer => cells.iter().flat_map(spread).collect(),
                    Some(index) => {
                        let place = Place::new(columns.start + index, y);
                        bail!("coarser would lose the {} at {place}; move it or erase it first", cells[index])
                    }
                    None => cells.iter().copied().step_by(factor).collect(),
                };
                draft.replace(y, columns.clone(), &changed)?;
            }
            for place in [&mut draft.cursor, &mut draft.anchor] {
                let passed = place.x.clamp(columns.start, columns.end) - columns.start;
                place.x = place.x - passed + if finer { passed * factor } else { passed / factor };
            }
        }
        if factor != 2 {
            self.say(format!("by {factor} and not by 2, which would have changed the swing"));
        }
        let counts_in_cells = bars.iter().any(|bar| self.has_marks_in_cells(&here.tune, *bar));
        self.commit_draft(draft)?;
        if counts_in_cells {
            self.complain("the d, r and l lanes count in cells, so their marks here now have another length");
        }
        Ok(())
    }

    /// It is 2, unless the bar would then gain or lose its swing.
    fn grain_factor(&self, here: &InTune, bar: usize, finer: bool) -> Result<usize> {
        let cells = here.tune.cells_in(bar);
        let ticks = self.document().song.meter.ticks_per_bar();
        let is_filled = |cell: &usize| {
            with_lanes(&here.row)
                .any(|y| self.document().grid.get(Place::new(here.tune.place(bar, *cell).x, y)) != EMPTY)
        };
        // Swing leaves the start of each pair of ticks where it is.
        let can_move = self.may_swing()
            && (0..cells)
                .filter(is_filled)
                .any(|cell| !(cell as u64 * ticks).is_multiple_of(2 * cells as u64));
        let keeps_timing =
            |count: usize| !can_move || swings(count as u64, ticks) == swings(cells as u64, ticks);
        if !finer && cells % 2 == 1 {
            bail!("bar {} has {cells} cells, which cannot be halved", bar + 1);
        }
        let count = |factor: usize| {
            if finer { Some(cells * factor) } else { cells.is_multiple_of(factor).then_some(cells / factor) }
        };
        let factors = (2..=LARGEST_FACTOR).filter(|factor| count(*factor).is_some_and(keeps_timing));
        let loses_a_cell =
            |factor: &usize| !finer && (0..cells).filter(is_filled).any(|cell| cell % factor > 0);
        match factors.min_by_key(loses_a_cell) {
            Some(factor) => Ok(factor),
            None => {
                bail!("that would move the notes of bar {}, since only some counts of cells swing", bar + 1)
            }
        }
    }

    /// By its setting, by a cue, or as it is being played.
    fn may_swing(&self) -> bool {
        let song = &self.document().song;
        [song.tempo, self.engine_view.snapshot.tempo].iter().any(|tempo| tempo.swing.value() > *SWING.start())
            || song.arrangement.commands().any(|timed| matches!(timed.command, Command::Swing(_)))
    }

    fn has_marks_in_cells(&self, tune: &Tune, bar: usize) -> bool {
        let Some(score) = self.score(tune) else { return false };
        let mut steps = (0..tune.cells_in(bar)).map(|cell| Step { bar, cell });
        steps.any(|step| {
            [Lane::Delay, Lane::Repeat, Lane::Length]
                .iter()
                .any(|lane| score.value(*lane, step).unwrap_or(0) > 0)
        })
    }

    /// Inserts or deletes the selected columns in one bar, with its lanes.
    pub(super) fn splice_bar(&mut self, here: &InTune, inserting: bool) -> Result<()> {
        let selection = self.cursor.selection();
        let removed = selection.x..if inserting { selection.x } else { selection.right() };
        let mut bars = here.row.bars.clone().map(|bar| &here.tune.bars[bar].columns);
        if !bars.any(|columns| columns.start <= removed.start && removed.end <= columns.end) {
            bail!("select cells of one bar, without its bar lines");
        }
        let added = vec![EMPTY; if inserting { selection.width } else { 0 }];
        let mut draft = self.draft();
        for y in with_lanes(&here.row) {
            draft.replace(y, removed.clone(), &added)?;
        }
        self.commit_draft(draft)
    }
}

/// Typing may have moved it past the end of the row as that was read, by a cell and a line.
fn last_line(draft: &Draft, row: &Row) -> usize {
    let is_line = |x: &usize| draft.get(Place::new(*x, row.y)) == BAR_LINE;
    (row.columns.start..row.columns.end + 2).rfind(is_line).unwrap_or(row.columns.start)
}
