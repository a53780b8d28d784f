//! Inserting and deleting rows and columns, in the grid, one part or one pattern, and resizing a pattern, with no harm to the rest.

use super::context::{Context, Outcome, SetAside};
use super::in_tune::in_tune;
use super::tune_shaping::splice_bar;
use crate::editor::cursor::places;
use crate::error::{Error, Result, bail, excerpt};
use crate::eval::Kind;
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY, VALUES};
use crate::view::Area;

/// A `)` or a `T`.
#[derive(Clone, Copy)]
struct Pattern {
    at: Place,
    width: Place,
    /// A track has one row, and no such input.
    rows: Option<Place>,
}

impl Pattern {
    fn block(self, cell_at: impl Fn(Place) -> char) -> Area {
        let value = |place| usize::from(cell::value(cell_at(place)).unwrap_or(0));
        Area::new(self.at.x + 1, self.at.y, value(self.width), self.rows.map_or(1, value).max(1))
    }
}

/// Inserts or deletes as many rows, or columns, as are selected.
fn splice_grid(cx: &Context, rows: bool, inserting: bool) -> Result<Outcome> {
    let selection = cx.cursor.selection();
    let (width, height) = cx.document.grid.size();
    let (first, count, end) =
        if rows { (selection.y, selection.height, height) } else { (selection.x, selection.width, width) };
    let grid = &cx.document.grid;
    let source = |line: usize| {
        if inserting { line.checked_sub(count).filter(|from| *from >= first) } else { Some(line + count) }
    };
    let lines = (end + if inserting { count } else { 0 }).saturating_sub(first);
    let area = if rows { Area::new(0, first, width, lines) } else { Area::new(first, 0, lines, height) };
    let cell = |Place { x, y }| {
        if rows { source(y).map(|y| Place::new(x, y)) } else { source(x).map(|x| Place::new(x, y)) }
    };
    let cells: Vec<_> =
        places(area).map(|place| (place, cell(place).map_or(EMPTY, |from| grid.get(from)))).collect();
    cx.write(cells)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lines {
    Rows,
    Columns,
}

/// As many as are selected. `within` is "part" or "pattern", or else empty for the whole grid.
pub fn insert(cx: &Context, lines: Lines, within: &str) -> Result<Outcome> {
    splice_within(cx, within, lines == Lines::Rows, true)
}

pub fn delete(cx: &Context, lines: Lines, within: &str) -> Result<Outcome> {
    splice_within(cx, within, lines == Lines::Rows, false)
}

fn splice_within(cx: &Context, within: &str, rows: bool, inserting: bool) -> Result<Outcome> {
    match (within.to_lowercase().as_str(), in_tune(cx, cx.cursor.place)) {
        ("", _) => splice_grid(cx, rows, inserting),
        ("part", _) => splice_part(cx, rows, inserting),
        ("pattern", Some(_)) if rows => bail!("in a tune, Enter starts a row and `lane` adds a lane"),
        ("pattern", Some(here)) => splice_bar(cx, here, inserting),
        ("pattern", None) if rows => splice_pattern_rows(cx, inserting),
        ("pattern", None) => splice_pattern_columns(cx, inserting),
        _ => bail!("`{}` is not `part` or `pattern`; give neither for the whole grid", excerpt(within)),
    }
}

fn splice_part(cx: &Context, rows: bool, inserting: bool) -> Result<Outcome> {
    let selection = cx.cursor.selection();
    let starts = cx.analysis.operators().filter(|(_, operator)| operator.port(Kind::Part).is_some());
    let starts: Vec<usize> = starts.map(|(place, _)| place.y).collect();
    let top = starts.iter().copied().rfind(|y| *y <= selection.y).unwrap_or(0);
    let (width, height) = cx.document.grid.size();
    let end = starts.iter().copied().find(|y| *y > selection.y).unwrap_or(height.max(selection.bottom()));
    if selection.bottom() > end {
        bail!("the selection reaches into the next part, at row {}", end + 1);
    }
    let mut draft = cx.draft();
    if !rows {
        for place in places(Area::new(0, top, selection.width, end - top)) {
            let first = Place::new(selection.x, place.y);
            if inserting { draft.insert_cell(first) } else { draft.remove_cell(first) }
        }
    } else if inserting {
        // The part's own empty rows are used up first, and only then do the parts below move down.
        let is_spare = |y: &usize| (0..width).all(|x| cx.typed().is_free(Place::new(x, *y)));
        for y in (selection.y..end).rev().take_while(is_spare).take(selection.height) {
            draft.remove_row(y);
        }
        (0..selection.height).for_each(|_| draft.insert_row(selection.y));
    } else {
        for _ in 0..selection.height {
            draft.insert_row(end);
            draft.remove_row(selection.y);
        }
    }
    draft.cursor = cx.cursor.place;
    draft.anchor = cx.cursor.anchor;
    cx.finish(draft)
}

/// The pattern that a cell is, or is read by.
fn pattern_at(cx: &Context, place: Place) -> Option<Pattern> {
    let analysis = cx.analysis;
    let at = analysis.operator(place).map(|_| place).or(analysis.reader(place).map(|reading| reading.at))?;
    let width = match analysis.operator(at).filter(|_| !analysis.dialect().is_orca())?.glyph {
        ')' => cx.input_place(at, "width")?,
        'T' => cx.input_place(at, "length")?,
        _ => return None,
    };
    Some(Pattern { at, width, rows: cx.input_place(at, "rows") })
}

/// The cell just after a pattern's row counts, so that it can grow at its end.
fn pattern_at_cursor(cx: &Context) -> Result<(Pattern, Area)> {
    let place = cx.cursor.place;
    let pattern = pattern_at(cx, place).or_else(|| pattern_at(cx, place.offset(-1, 0)?));
    let pattern = pattern.ok_or_else(|| Error::new("the cursor is not in a pattern, a track or a tune"))?;
    let mut sizes = std::iter::once(pattern.width).chain(pattern.rows);
    if let Some(size) = sizes.find(|size| cx.analysis.writer(*size).is_some()) {
        bail!("an operator writes this pattern's size, at {size}");
    }
    Ok((pattern, pattern.block(|place| cx.document.grid.get(place))))
}

fn splice_pattern_columns(cx: &Context, inserting: bool) -> Result<Outcome> {
    let (pattern, block) = pattern_at_cursor(cx)?;
    let selection = cx.cursor.selection();
    let first = selection.x.clamp(block.x, block.right()) - block.x;
    let count = if inserting { selection.width } else { selection.width.min(block.width - first) };
    let width = if inserting { block.width + count } else { block.width - count };
    if !(1..VALUES).contains(&width) {
        bail!("a pattern is 1 to {} cells wide", VALUES - 1);
    }
    let mut gained =
        places(Area::new(block.right(), block.y, width.saturating_sub(block.width), block.height));
    if let Some(place) = gained.find(|place| !cx.typed().is_free(*place)) {
        bail!("the pattern has no room to grow: {place} is in use");
    }
    let mut draft = cx.draft();
    draft.set(pattern.width, cell::digit(width as i32));
    for y in block.y..block.bottom() {
        let mut cells = draft.cells(y, block.x..block.right());
        if inserting {
            cells.splice(first..first, vec![EMPTY; count]);
        } else {
            cells.drain(first..first + count);
            cells.resize(block.width, EMPTY);
        }
        for (index, cell) in cells.into_iter().enumerate() {
            draft.set(Place::new(block.x + index, y), cell);
        }
    }
    cx.finish(draft)
}

/// A pattern grows and shrinks at its top, so that its result stays beside the operator that reads it.
fn splice_pattern_rows(cx: &Context, inserting: bool) -> Result<Outcome> {
    let (pattern, block) = pattern_at_cursor(cx)?;
    let Some(rows_input) = pattern.rows else { bail!("a track has one row; `)` can have more") };
    let selection = cx.cursor.selection();
    let first = selection.y.clamp(block.y, block.bottom()) - block.y;
    let count = if inserting { selection.height } else { selection.height.min(block.height - first) };
    let height = if inserting { block.height + count } else { block.height - count };
    if !(1..VALUES).contains(&height) {
        bail!("a pattern has 1 to {} rows", VALUES - 1);
    }
    let head = pattern.at.x.saturating_sub(3)..block.x;
    let is_fed = |place: &Place| cx.analysis.writer(*place).is_some();
    let head_area = Area::new(head.start, block.y, head.len(), 1);
    if let Some(place) = places(head_area).chain(places(block)).find(is_fed) {
        bail!("an operator writes into this pattern, at {place}, so it cannot move");
    }
    let mut draft = cx.draft();
    draft.set(rows_input, cell::digit(height as i32));
    let head_cells = draft.cells(block.y, head.clone());
    let mut rows: Vec<_> =
        (block.y..block.bottom()).map(|y| draft.cells(y, block.x..block.right())).collect();
    places(head_area).chain(places(block)).for_each(|place| draft.set(place, EMPTY));
    let top = if inserting {
        if let Some(operator) = cx.typed().operator_reaching(block.y) {
            bail!("a new row would part the operator at {operator} from its cells; make room first");
        }
        (0..count).for_each(|_| draft.insert_row(block.y));
        rows.splice(first..first, vec![Vec::new(); count]);
        block.y
    } else {
        let mut new_head = places(Area { y: block.y + count, ..head_area });
        if let Some(place) = new_head.find(|place| !cx.typed().is_free(*place)) {
            bail!("the pattern's inputs cannot move down: {place} is in use");
        }
        rows.drain(first..first + count);
        block.y + count
    };
    head.zip(head_cells).for_each(|(x, cell)| draft.set(Place::new(x, top), cell));
    for (y, row) in (top..).zip(rows) {
        (block.x..).zip(row).for_each(|(x, cell)| draft.set(Place::new(x, y), cell));
    }
    draft.put_cursor(Place::new(cx.cursor.place.x, top + first.min(height - 1)));
    cx.finish(draft)
}

/// Writes cells. If one is a pattern's size, the cells that this frees are emptied, or they would start to run.
pub fn write_resizing(cx: &Context, mut cells: Vec<(Place, char)>) -> Result<Outcome> {
    let resized = match cells[..] {
        [(place, _)] => pattern_at(cx, place).filter(|it| it.width == place || it.rows == Some(place)),
        _ => None,
    };
    let Some(pattern) = resized else { return cx.write(cells) };
    let mut offcuts = cx.cells_set_aside(None);
    let grid = &cx.document.grid;
    let (size, typed) = cells[0];
    let before = pattern.block(|place| grid.get(place));
    let after = pattern.block(|place| if place == size { typed } else { grid.get(place) });
    let is_kept = |place: Place| after.locate((place.x, place.y)).is_some();
    let freed: Vec<Place> =
        places(before).filter(|place| !is_kept(*place) && grid.get(*place) != EMPTY).collect();
    for &place in &freed {
        offcuts.insert(place, grid.get(place));
        cells.push((place, EMPTY));
    }
    for place in places(after).filter(|place| grid.get(*place) == EMPTY) {
        cells.extend(offcuts.remove(&place).map(|cell| (place, cell)));
    }
    let news = "emptied the cells that the pattern let go; lengthen it again, or undo, to get them back";
    let set_aside = Some(SetAside { under: None, cells: offcuts });
    Ok(Outcome { set_aside, ..cx.write(cells)?.saying((!freed.is_empty()).then_some(news)) })
}
