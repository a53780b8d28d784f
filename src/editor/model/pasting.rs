//! Pasting and moving blocks of cells, with no harm to what is around them.

use super::draft::Draft;
use super::tune_typing::{InTune, with_lanes};
use super::{Model, places};
use crate::error::Result;
use crate::eval::tune::{BAR_LINE, TUNE};
use crate::grid::cell::EMPTY;
use crate::grid::{Grid, LIMIT, Place};
use crate::view::Area;
use std::collections::BTreeMap;

/// What a block that is being moved lies over. It comes back as the block moves on.
#[derive(Default)]
pub struct Covered {
    /// The song, its revision after the last move, and where that left the block.
    valid_for: (usize, u64, Area),
    cells: BTreeMap<Place, char>,
}

/// Pushes the bar lines that `cells` would cover to the right, with their lanes. The cells start at `here`.
fn make_room(draft: &mut Draft, here: &InTune, cells: &[char]) -> Result<()> {
    for (x, cell) in (here.place.x..).zip(cells) {
        if draft.get(Place::new(x, here.row.y)) == BAR_LINE && *cell != BAR_LINE {
            with_lanes(&here.row).try_for_each(|y| draft.replace(y, x..x, &[EMPTY]))?;
        }
    }
    Ok(())
}

impl Model {
    pub fn paste(&mut self, text: &str) -> Result<()> {
        let (block, _) = Grid::parse(text, 1).map_err(|error| error.in_file("the clipboard"))?;
        let selection = self.cursor.selection();
        self.put_block(&block, Place::new(selection.x, selection.y))
    }

    /// Leaves the block selected, with the cursor at its top left. A tune's bar lines survive, as they do typing.
    pub fn put_block(&mut self, block: &Grid, mut corner: Place) -> Result<()> {
        // A block with a tune of its own takes the place of what is there.
        let in_bars = |place: Place| {
            let here = self.in_tune(place).filter(|_| !block.cells().contains(&TUNE.glyph));
            here.filter(|here| here.has_bar_line() && place.x >= here.row.columns.start)
        };
        let mut draft = self.draft();

        // Notes that are pasted on a row's first line go in before its first bar's.
        let on_first_line = in_bars(corner).filter(|here| here.row.columns.start == corner.x);
        if let Some(here) = on_first_line.filter(|_| block.get(Place::default()) != BAR_LINE) {
            corner.x += 1;
            if !here.is_in_lane() && block.height() == 1 {
                let room = vec![EMPTY; block.width()];
                with_lanes(&here.row).try_for_each(|y| draft.replace(y, corner.x..corner.x, &room))?;
            }
        }

        let mut is_in_a_tune = false;
        for (y, cells) in (0..block.height()).map(|y| (corner.y + y, block.row(y))) {
            let here = in_bars(Place::new(corner.x, y));
            is_in_a_tune |= here.is_some();
            if let Some(here) = here.as_ref().filter(|here| !here.is_in_lane()) {
                make_room(&mut draft, here, cells)?;
            }
            let is_lane = here.as_ref().is_some_and(InTune::is_in_lane);
            let mut x = corner.x;
            for cell in cells {
                // A mark must not change the rhythm, so it goes past the line.
                x += usize::from(is_lane && draft.get(Place::new(x, y)) == BAR_LINE && *cell != BAR_LINE);
                draft.set(Place::new(x, y), *cell);
                x += 1;
            }
            // A new bar is closed at once, so that it plays.
            let opens_bar = here.is_some_and(|here| !here.is_in_lane() && corner.x > here.last_bar_line());
            if opens_bar && cells.iter().rfind(|cell| **cell != EMPTY).is_some_and(|cell| *cell != BAR_LINE) {
                draft.replace(y, x..x, &[BAR_LINE])?;
            }
        }
        if is_in_a_tune {
            self.commit_draft(draft)?;
        } else {
            let shifted = |place: Place| Place::new(corner.x + place.x, corner.y + place.y);
            let whole = Area::new(0, 0, block.width(), block.height());
            self.write(places(whole).map(|place| (shifted(place), block.get(place))))?;
        }
        self.go_to(
            Place::new(corner.x + block.width().max(1) - 1, corner.y + block.height().max(1) - 1),
            false,
        );
        self.go_to(corner, true);
        Ok(())
    }

    /// The block floats: it covers only the cells that it is left on.
    pub fn move_block(&mut self, (dx, dy): (i32, i32)) -> Result<()> {
        let inside = |place: Place| place.offset(dx, dy).filter(|moved| moved.x.max(moved.y) < LIMIT);
        let Some((cursor, anchor)) = inside(self.cursor.place).zip(inside(self.cursor.anchor)) else {
            return Ok(());
        };
        let area = self.cursor.selection();
        let mut covered = std::mem::take(&mut self.memory.covered);
        if covered.valid_for != (self.list.shown(), self.document().revision, area) {
            covered.cells.clear();
        }
        let grid = &self.document().grid;
        let uncovered: BTreeMap<Place, char> =
            places(area).map(|place| (place, covered.cells.remove(&place).unwrap_or(EMPTY))).collect();
        let moved: Vec<_> =
            places(area).filter_map(|place| Some((inside(place)?, grid.get(place)))).collect();
        let under = |place: Place| uncovered.get(&place).copied().unwrap_or(grid.get(place));
        covered.cells = moved.iter().map(|(place, _)| (*place, under(*place))).collect();
        self.write(uncovered.into_iter().chain(moved))?;
        self.cursor.anchor = anchor;
        self.go_to(cursor, true);
        covered.valid_for = (self.list.shown(), self.document().revision, self.cursor.selection());
        self.memory.covered = covered;
        Ok(())
    }
}
