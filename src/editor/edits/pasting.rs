//! Pasting and moving blocks of cells, with no harm to what is around them.

use super::context::{Context, Outcome, SetAside};
use super::in_tune::{InTune, in_tune};
use crate::editor::cursor::places;
use crate::error::Result;
use crate::eval::Role;
use crate::eval::tune::{BAR_LINE, TUNE};
use crate::grid::Draft;
use crate::grid::cell::EMPTY;
use crate::grid::{Grid, LIMIT, Place};
use crate::view::Area;
use std::collections::BTreeMap;

/// Pushes the bar lines that `cells` would cover to the right, with their lanes. The cells start at `here`.
fn make_room(draft: &mut Draft, here: &InTune, cells: &[char]) -> Result<()> {
    for (x, cell) in (here.place.x..).zip(cells) {
        if draft.get(Place::new(x, here.row.y)) == BAR_LINE && *cell != BAR_LINE {
            here.row.ys().try_for_each(|y| draft.replace(y, x..x, &[EMPTY]))?;
        }
    }
    Ok(())
}

/// The cursor if a block fits there, or else the first free place below it, so that nothing is overwritten.
pub fn room_for(cx: &Context, block: &Grid) -> Place {
    let analysis = cx.analysis;
    let is_free = |place: Place| analysis.role(place) == Role::Loose && analysis.grid().get(place) == EMPTY;
    let has_room = |corner: &Place| {
        let (x, y) = (corner.x.saturating_sub(1), corner.y.saturating_sub(1));
        places(Area::new(x, y, block.width() + 10, block.height() + 3)).all(is_free)
    };
    let cursor = cx.cursor.place;
    (cursor.y..).map(|y| Place::new(cursor.x, y)).find(has_room).unwrap_or(cursor)
}

pub fn paste(cx: &Context, text: &str) -> Result<Outcome> {
    let (block, _) = Grid::parse(text, 1).map_err(|error| error.in_file("the clipboard"))?;
    if let Some(outcome) = super::bar_clipboard::paste(cx, &block)? {
        return Ok(outcome);
    }
    let selection = cx.cursor.selection();
    put_block(cx, &block, Place::new(selection.x, selection.y))
}

/// Leaves the block selected, with the cursor at its top left. A tune's bar lines survive, as they do typing.
pub fn put_block(cx: &Context, block: &Grid, mut corner: Place) -> Result<Outcome> {
    // A block with a tune of its own takes the place of what is there.
    let in_bars = |place: Place| {
        let here = in_tune(cx, place).filter(|_| !block.cells().contains(&TUNE.glyph));
        here.filter(|here| here.has_bar_line() && place.x >= here.row.columns.start)
    };
    let mut draft = cx.draft();

    // Notes that are pasted on a row's first line go in before its first bar's.
    let on_first_line = in_bars(corner).filter(|here| here.row.columns.start == corner.x);
    if let Some(here) = on_first_line.filter(|_| block.get(Place::default()) != BAR_LINE) {
        corner.x += 1;
        if !here.is_in_lane() && block.height() == 1 {
            let room = vec![EMPTY; block.width()];
            here.row.ys().try_for_each(|y| draft.replace(y, corner.x..corner.x, &room))?;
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
    let outcome = if is_in_a_tune {
        cx.finish(draft)?
    } else {
        let shifted = |place: Place| Place::new(corner.x + place.x, corner.y + place.y);
        let whole = Area::new(0, 0, block.width(), block.height());
        cx.write(places(whole).map(|place| (shifted(place), block.get(place))))?
    };
    let far_corner = Place::new(corner.x + block.width().max(1) - 1, corner.y + block.height().max(1) - 1);
    Ok(outcome.moving(cx.cursor.selecting(far_corner, corner)))
}

/// The block floats: it covers only the cells that it is left on.
pub fn move_block(cx: &Context, (dx, dy): (i32, i32)) -> Result<Outcome> {
    if cx.cursor.bars.is_some() {
        return if dx == 0 { Ok(Outcome::default()) } else { super::bars::shift(cx, dx) };
    }
    let inside = |place: Place| place.offset(dx, dy).filter(|moved| moved.x.max(moved.y) < LIMIT);
    let Some((cursor, anchor)) = inside(cx.cursor.place).zip(inside(cx.cursor.anchor)) else {
        return Ok(Outcome::default());
    };
    let area = cx.cursor.selection();
    let mut covered = cx.cells_set_aside(Some(area));
    let grid = &cx.document.grid;
    let uncovered: BTreeMap<Place, char> =
        places(area).map(|place| (place, covered.remove(&place).unwrap_or(EMPTY))).collect();
    let moved: Vec<_> = places(area).filter_map(|place| Some((inside(place)?, grid.get(place)))).collect();
    let under = |place: Place| uncovered.get(&place).copied().unwrap_or(grid.get(place));
    let cells = moved.iter().map(|(place, _)| (*place, under(*place))).collect();
    let cursor = cx.cursor.selecting(anchor, cursor);
    let set_aside = Some(SetAside { under: Some(cursor.selection()), cells });
    Ok(Outcome { set_aside, ..cx.write(uncovered.into_iter().chain(moved))?.moving(cursor) })
}
