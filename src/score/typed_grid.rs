//! Where there is room in a grid.

use crate::error::{Result, bail};
use crate::eval::GridAnalysis;
use crate::eval::tune::TUNE;
use crate::grid::cell::EMPTY;
use crate::grid::{Draft, Grid, Place};

/// A grid as it was typed, and what each of its cells is for.
#[derive(Clone, Copy)]
pub struct TypedGrid<'a> {
    pub grid: &'a Grid,
    /// It may be of the running grid, which also has the operators' results.
    pub analysis: &'a GridAnalysis,
}

impl TypedGrid<'_> {
    /// Nothing is typed there, and no operator reads or writes it.
    pub fn is_free(self, place: Place) -> bool {
        self.grid.get(place) == EMPTY
            && self.analysis.reader(place).is_none()
            && self.analysis.writer(place).is_none()
    }

    /// An operator that reads or writes across the top edge of row `y`, so that no row may come or go there. A tune
    /// does not mind.
    pub fn operator_reaching(self, y: usize) -> Option<Place> {
        let analysis = self.analysis;
        let grid = analysis.grid();
        let places = (0..grid.height()).flat_map(|y| (0..grid.width()).map(move |x| Place::new(x, y)));
        let mut links = places.flat_map(|place| {
            let writer = analysis.writer(place).map(|(at, _)| at);
            let reader = analysis.reader(place).map(|reading| reading.at);
            writer.into_iter().chain(reader).map(move |at| (at, place))
        });
        let (operator, _) =
            links.find(|(at, place)| (at.y < y) != (place.y < y) && grid.get(*at) != TUNE.glyph)?;
        Some(operator)
    }

    /// Makes row `y` empty from column `x` on, by inserting a row unless that would part an operator from its cells.
    pub fn open_row(self, draft: &mut Draft, Place { x, y }: Place) -> Result<()> {
        let Some(operator) = self.operator_reaching(y) else {
            draft.insert_row(y);
            return Ok(());
        };
        if !(x..self.grid.width())
            .all(|x| self.is_free(Place::new(x, y)) && draft.get(Place::new(x, y)) == EMPTY)
        {
            bail!(
                "a new row {} would part the operator at {operator} from its cells; make room first",
                y + 1
            );
        }
        Ok(())
    }
}
