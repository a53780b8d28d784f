//! Commenting cells out and back in, with no cell lost.

use super::context::{Context, Outcome};
use super::tune_commenting::{MADE_ROOM, comment_tune, sharp_signs};
use crate::editor::cursor::places;
use crate::error::{Result, bail};
use crate::grid::Place;
use crate::grid::cell::EMPTY;
use crate::harmony::SHARP;
use crate::view::Area;
use std::ops::Range;

const HASH: char = '#';

/// A comment with its two #, or what lies between comments.
struct Stretch {
    columns: Range<usize>,
    is_comment: bool,
}

fn stretches(row: &[char]) -> Vec<Stretch> {
    let mut found = Vec::new();
    let mut start = 0;
    for x in (0..row.len()).filter(|x| row[*x] == HASH) {
        let is_comment = found.len() % 2 == 1;
        let end = x + usize::from(is_comment);
        found.push(Stretch { columns: std::mem::replace(&mut start, end)..end, is_comment });
    }
    found.push(Stretch { columns: start..usize::MAX, is_comment: found.len() % 2 == 1 });
    found
}

/// With no selection it takes the row, or the part of it that is nearest the cursor if it has comments.
pub fn comment_out(cx: &Context) -> Result<Outcome> {
    if let Some(outcome) = comment_tune(cx)? {
        return Ok(outcome);
    }
    let selection = cx.cursor.selection();
    let grid = &cx.document.grid;
    let mut marks = Vec::new();
    for y in selection.y..selection.bottom().min(grid.height()) {
        marks.extend(marks_in_row(cx, y)?.into_iter().map(|(x, cell)| (x, y, cell)));
    }
    // A row that is filled from the edge has no room for its #, so the whole grid makes some.
    let shift = usize::from(marks.iter().any(|(x, ..)| *x < 0));
    let everything = places(Area::new(0, 0, shift * (grid.width() + 1), grid.height()));
    let shifted = everything.map(|place| (place, place.offset(-1, 0).map_or(EMPTY, |from| grid.get(from))));
    let marks = marks.iter().map(|&(x, y, cell)| (Place::new((x + shift as isize) as usize, y), cell));
    let cells: Vec<_> = shifted.chain(marks).collect();
    let outcome = cx.write(cells)?;
    if shift == 0 {
        return Ok(outcome);
    }
    let right = |place: Place| Place::new(place.x + 1, place.y);
    let cursor = cx.cursor.selecting(right(cx.cursor.anchor), right(cx.cursor.place));
    Ok(outcome.moving(cursor).saying(Some(MADE_ROOM)))
}

/// The # to put in a row or to take from it, by column.
fn marks_in_row(cx: &Context, y: usize) -> Result<Vec<(isize, char)>> {
    let mut row = cx.document.grid.row(y).to_vec();
    let sharps = cx.analysis.tunes().words().iter().flat_map(|word| sharp_signs(cx, word));
    let sharps: Vec<usize> = sharps.filter(|place| place.y == y).map(|place| place.x).collect();
    sharps.iter().for_each(|x| row[*x] = SHARP);
    let selection = cx.cursor.selection();
    let analysis = cx.analysis;
    let is_one_cell = cx.cursor.anchor == cx.cursor.place;
    let chosen = if is_one_cell { 0..row.len() } else { selection.x..selection.right().min(row.len()) };
    let filled = |stretch: &Stretch| {
        let mut filled = chosen.clone().filter(|x| stretch.columns.contains(x) && row[*x] != EMPTY);
        let first = filled.next()?;
        Some((first, filled.next_back().unwrap_or(first)))
    };
    let mut touched: Vec<_> = stretches(&row).into_iter().filter_map(|it| Some((filled(&it)?, it))).collect();
    if is_one_cell {
        touched.sort_by_key(|&((first, last), _)| {
            cx.cursor.place.x.abs_diff(cx.cursor.place.x.clamp(first, last))
        });
        touched.truncate(1);
    }
    if touched.iter().all(|(_, stretch)| stretch.is_comment) {
        let ends = touched.iter().flat_map(|(_, Stretch { columns, .. })| [columns.start, columns.end - 1]);
        return Ok(ends.filter(|x| *x < row.len()).map(|x| (x as isize, EMPTY)).collect());
    }
    // An operator in a row above would write over a # in its result's place.
    let is_free = |x: &usize| {
        row.get(*x).is_none_or(|cell| *cell == EMPTY)
            && analysis.writer(Place::new(*x, y)).is_none_or(|(writer, _)| writer.y == y)
    };
    let mut marks: Vec<_> = sharps.into_iter().map(|x| (x as isize, SHARP)).collect();
    for ((first, last), Stretch { columns, .. }) in touched.into_iter().filter(|(_, it)| !it.is_comment) {
        let left = (columns.start..first).rev().find(is_free).map(|x| x as isize);
        let left = left.or((columns.start == 0).then_some(-1));
        let right = (last + 1..columns.end).find(is_free);
        let Some((left, right)) = left.zip(right) else {
            bail!("row {} has no empty cell for a # beside its comment; insert a column first", y + 1)
        };
        marks.extend([(left, HASH), (right as isize, HASH)]);
    }
    Ok(marks)
}
