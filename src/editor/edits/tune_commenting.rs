//! Commenting a whole tune out and back in. Any row that was left behind would run as operators.

use super::context::{Context, Outcome};
use super::in_tune::in_tune;
use crate::error::Result;
use crate::eval::tune::words::{Scope, Word, WordRow};
use crate::eval::tune::{BAR_LINE, Lane, TUNE, Tune};
use crate::grid::Place;
use crate::grid::cell::{COMMENT, EMPTY};
use crate::grid::trimmed;
use crate::harmony::SHARP;

pub const MADE_ROOM: &str = "moved the grid a column right, to make room for the #";

/// A comment that holds a row of a tune.
struct Hidden {
    is_head: bool,
    /// The columns of its one or two #.
    ends: Vec<usize>,
}

fn hidden_in(row: &[char]) -> Option<Hidden> {
    let hashes: Vec<usize> = (0..row.len()).filter(|x| row[*x] == COMMENT).collect();
    hashes.chunks(2).find_map(|ends| {
        let inside = &row[ends[0] + 1..ends.get(1).copied().unwrap_or(row.len())];
        let mut filled = inside.iter().copied().filter(|cell| *cell != EMPTY);
        let first = filled.next()?;
        let name: String = filled.clone().take_while(char::is_ascii_lowercase).collect();
        let word = Word::named(&name).filter(|_| first == TUNE.glyph);
        let is_its_word = word.is_some_and(|word| word.info().scope != Scope::Song);
        let is_head = first == TUNE.glyph && word.is_none() && inside.contains(&BAR_LINE);
        let is_lane = Lane::with_letter(first).is_some() && filled.next() == Some(BAR_LINE);
        (is_head || is_its_word || is_lane || first == BAR_LINE)
            .then(|| Hidden { is_head, ends: ends.to_vec() })
    })
}

/// Empty rows and comments do not end a tune.
fn is_only_comments(row: &[char]) -> bool {
    row.split(|cell| *cell == COMMENT).step_by(2).all(|cells| trimmed(cells).is_empty())
}

/// None if the selection is not within one tune, whether that is commented out or not.
pub fn comment_tune(cx: &Context) -> Result<Option<Outcome>> {
    let [here, there] = [cx.cursor.place, cx.cursor.anchor].map(|place| in_tune(cx, place));
    if let Some((here, _)) = here.zip(there).filter(|(here, there)| here.tune.at == there.tune.at) {
        return hide_tune(cx, here.tune).map(Some);
    }
    let hashes = hashes_of_hidden_tune(cx);
    let selection = cx.cursor.selection();
    let is_within = hashes.last().is_some_and(|last| selection.bottom() <= last.y + 1)
        && hashes.first().is_some_and(|first| first.y <= selection.y);
    is_within.then(|| cx.write(hashes.into_iter().map(|place| (place, EMPTY)))).transpose()
}

/// Each `#` of a word's that is a sharp. Within a comment it would end that, so it must become the other sign first.
pub fn sharp_signs<'a>(cx: &Context<'a>, word: &'a WordRow) -> impl Iterator<Item = Place> + 'a {
    let grid = &cx.document.grid;
    let places = word.extent.iter().flat_map(|(y, columns)| columns.clone().map(|x| Place::new(x, *y)));
    places.filter(|place| grid.get(*place) == COMMENT)
}

fn hide_tune(cx: &Context, tune: &Tune) -> Result<Outcome> {
    let mut rows: Vec<_> = tune.extent().skip(1).collect();
    rows[0].1.start = tune.at.x;
    let mut draft = cx.draft();
    // Left behind, its words would act on the tune above.
    for word in cx.analysis.tunes().words_under(tune) {
        rows.extend(word.extent.iter().cloned());
        sharp_signs(cx, word).for_each(|place| draft.set(place, SHARP));
    }
    // A tune at the edge has no room for its #, so the whole grid makes some.
    let shift = usize::from(rows.iter().any(|(_, columns)| columns.start == 0));
    if shift > 0 {
        (0..cx.document.grid.height()).for_each(|y| draft.insert_cell(Place::new(0, y)));
        draft.cursor.x += 1;
        draft.anchor.x += 1;
    }
    let has_room = rows.iter().all(|(y, columns)| {
        Place::new(columns.start, *y).offset(-1, 0).is_none_or(|left| cx.typed().is_free(left))
    });
    for (y, columns) in rows {
        let start = columns.start + shift;
        let end = start + trimmed(&draft.cells(y, start..columns.end + shift)).len();
        let mut cells = vec![COMMENT];
        cells.extend(draft.cells(y, start..end));
        cells.push(COMMENT);
        draft.replace(y, start - usize::from(has_room)..end, &cells)?;
    }
    Ok(cx.finish(draft)?.saying((shift > 0).then_some(MADE_ROOM)))
}

/// Of the commented tune that the cursor's row is in.
fn hashes_of_hidden_tune(cx: &Context) -> Vec<Place> {
    let grid = &cx.document.grid;
    let cursor = cx.cursor.place;
    let is_sharp = |x: usize, y: usize| cx.analysis.word(Place::new(x, y)).is_some();
    let hidden = |y: usize| hidden_in(grid.row(y)).filter(|row| !is_sharp(row.ends[0], y));
    let belongs = |y: &usize| hidden(*y).is_some() || is_only_comments(grid.row(*y));
    let is_head = |y: &usize| hidden(*y).is_some_and(|row| row.is_head);
    let head = (0..=cursor.y).rev().take_while(belongs).find(is_head);
    let Some(head) = head.filter(|_| hidden(cursor.y).is_some()) else { return Vec::new() };
    let below = (head + 1..grid.height()).take_while(|y| belongs(y) && !is_head(y));
    let mut hashes = Vec::new();
    for y in std::iter::once(head).chain(below) {
        hashes.extend(hidden(y).into_iter().flat_map(|row| row.ends).map(|x| Place::new(x, y)));
    }
    hashes
}
