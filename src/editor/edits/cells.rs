//! Typing and erasing, anywhere in the grid.

use super::context::{Context, Outcome};
use super::splice::write_resizing;
use super::{tune_typing, word_typing};
use crate::editor::cursor::places;
use crate::error::Result;
use crate::grid::cell::EMPTY;
use crate::view::Area;

pub fn type_cell(cx: &Context, cell: char) -> Result<Outcome> {
    if let Some(outcome) = tune_typing::type_in_tune(cx, cell)? {
        return Ok(outcome);
    }
    if let Some(outcome) = word_typing::type_in_word(cx, cell)? {
        return Ok(outcome);
    }
    let place = cx.cursor.place;
    Ok(write_resizing(cx, vec![(place, cell)])?.sounding(place).moving(cx.cursor.advanced(1)))
}

pub fn erase(cx: &Context) -> Result<Outcome> {
    if cx.cursor.bars.is_some() {
        return super::bars::silence(cx);
    }
    write_resizing(cx, places(cx.cursor.selection()).map(|place| (place, EMPTY)).collect())
}

pub fn erase_back(cx: &Context) -> Result<Outcome> {
    if cx.cursor.anchor != cx.cursor.place || cx.cursor.bars.is_some() {
        return erase(cx);
    }
    if let Some(outcome) = tune_typing::erase_back_in_tune(cx)? {
        return Ok(outcome);
    }
    if let Some(outcome) = word_typing::erase_back_in_word(cx)? {
        return Ok(outcome);
    }
    let cursor = cx.cursor.advanced(-1);
    Ok(erase(&Context { cursor, ..*cx })?.moving(cursor))
}

/// Copies what operators have written into the song: the selection, or else the whole grid.
pub fn keep(cx: &Context) -> Result<Outcome> {
    let shown = cx.analysis.grid();
    let whole = Area::new(0, 0, shown.width(), shown.height());
    let area = if cx.cursor.anchor == cx.cursor.place { whole } else { cx.cursor.selection() };
    let differing = places(area).filter(|place| cx.document.grid.get(*place) != shown.get(*place));
    let cells: Vec<_> = differing.map(|place| (place, shown.get(place))).collect();
    let news = format!("kept {} cells", cells.len());
    Ok(cx.write(cells)?.saying(Some(news)))
}
