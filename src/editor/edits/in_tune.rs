//! Where a place is in a tune.

use super::context::Context;
use crate::error::{Error, Result};
use crate::eval::tune::{Row, Spot, Step, Tune};
use crate::grid::Place;
use crate::score::{Cell, Score};

#[derive(Clone, Copy)]
pub struct InTune<'a> {
    pub place: Place,
    pub tune: &'a Tune,
    /// The row of bars that it is in or under.
    pub row: &'a Row,
    pub spot: Spot,
}

/// A row of a tune goes on past the grid's edge.
pub fn in_tune<'a>(cx: &Context<'a>, place: Place) -> Option<InTune<'a>> {
    let inside = Place::new(place.x.min(cx.analysis.grid().width().checked_sub(1)?), place.y);
    let (tune, spot) = cx.analysis.spot(inside)?;
    let spot = if inside == place { spot } else { Spot::Spare };
    Some(InTune { place, tune, row: tune.row_at(place.y)?, spot })
}

pub fn tune_at_cursor<'a>(cx: &Context<'a>) -> Result<InTune<'a>> {
    let here = in_tune(cx, cx.cursor.place).filter(InTune::has_bar_line);
    here.ok_or_else(|| Error::new("the cursor is not in a tune that has a bar line; `tune` begins one"))
}

impl InTune<'_> {
    pub fn is_in_lane(&self) -> bool {
        self.place.y != self.row.y
    }

    pub fn has_bar_line(&self) -> bool {
        !self.row.columns.is_empty()
    }

    pub fn last_bar_line(&self) -> usize {
        self.row.bars.clone().last().map_or(self.row.columns.start, |bar| self.tune.bars[bar].columns.end)
    }

    pub fn score<'a>(&self, cx: &Context<'a>) -> Result<Score<'a>> {
        Score::read(cx.typed(), self.tune.at)
            .ok_or_else(|| Error::new("|=| follows the tune above, and there is none"))
    }

    /// The cell of a bar in this column. A bar line stands for the place just after the bar that it closes.
    pub fn step(&self) -> Option<Step> {
        let x = self.place.x;
        let bar = self.row.bars.clone().find(|bar| {
            (self.tune.bars[*bar].columns.start..=self.tune.bars[*bar].columns.end).contains(&x)
        })?;
        Some(Step { bar, cell: x - self.tune.bars[bar].columns.start })
    }
}

/// A step just after a bar's last cell makes the bar one cell longer.
pub fn make_cell(score: &mut Score, step: Step) {
    let cells = &mut score.bars[step.bar].cells;
    cells.resize(cells.len().max(step.cell + 1), Cell::EMPTY);
}
