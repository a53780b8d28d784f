//! Moving and selecting by the music: by bars, tunes and parts.

use super::context::{Context, Outcome};
use super::part_rows::part_at_cursor;
use crate::editor::cursor::{BarSelection, Cursor, stepped};
use crate::error::{Error, Result};
use crate::eval::tune::BAR_LINE;
use crate::grid::Place;
use crate::score::{Staff, staves};
use std::ops::Range;

/// Where a place is in the music.
#[derive(Clone, Copy)]
pub struct Position {
    /// Its number among all the staves.
    pub staff: usize,
    pub bar: usize,
    /// How much of the bar has passed.
    pub through: f64,
}

/// The same bars of some staves, counted from the start of their part.
#[derive(Clone)]
pub struct Bars<'a> {
    pub staves: Vec<Staff<'a>>,
    pub bars: Range<usize>,
    /// No staff of their parts is left out, so the parts themselves grow and shrink.
    pub is_whole_parts: bool,
}

pub fn position(staves: &[Staff], place: Place) -> Option<Position> {
    let mut begun = staves.iter().enumerate().rev().filter(|(_, staff)| staff.at().y <= place.y);
    begun.find_map(|(index, staff)| {
        let (bar, through) = staff.moment_at(place).filter(|_| staff.at().x <= place.x)?;
        Some(Position { staff: index, bar, through })
    })
}

pub fn position_of_cursor(cx: &Context, staves: &[Staff]) -> Result<Position> {
    position(staves, cx.cursor.place)
        .ok_or_else(|| Error::new("put the cursor in a bar of a tune or of a word"))
}

pub fn longest(staves: &[Staff]) -> usize {
    staves.iter().map(|staff| staff.length()).max().unwrap_or(0)
}

pub fn staves_of<'a>(cx: &Context<'a>, part: Option<u8>) -> Vec<Staff<'a>> {
    staves(cx.analysis.tunes()).into_iter().filter(|staff| staff.part() == part).collect()
}

/// Selected bars, or those that the corners of selected cells are in.
fn selection(cx: &Context, staves: &[Staff]) -> Option<BarSelection> {
    let of_cells = || {
        let Cursor { anchor, place, .. } = cx.cursor;
        // At the left of a selection, a bar line opens the bar.
        let corner = |own: Place, other: Place| {
            let opens = own.x < other.x && cx.document.grid.get(own) == BAR_LINE;
            position(staves, Place::new(own.x + usize::from(opens), own.y)).map(|at| (at.staff, at.bar))
        };
        (anchor != place).then_some(BarSelection::between(corner(anchor, place)?, corner(place, anchor)?))
    };
    cx.cursor.bars.filter(|selection| selection.staves().end <= staves.len()).or_else(of_cells)
}

pub fn selected<'a>(cx: &Context<'a>) -> Option<Bars<'a>> {
    let all = staves(cx.analysis.tunes());
    let selection = selection(cx, &all)?;
    let mut staves = all[selection.staves()].to_vec();
    // A part may be written in several places, with others between.
    let part = staves[0].part();
    if !selection.is_song && staves[staves.len() - 1].part() == part {
        staves.retain(|staff| staff.part() == part);
    }
    let in_their_parts = all.iter().filter(|staff| staves.iter().any(|own| own.part() == staff.part()));
    Some(Bars { is_whole_parts: in_their_parts.count() == staves.len(), staves, bars: selection.bars() })
}

/// The selection, or else so many bars of the cursor's part from the cursor's on.
pub fn chosen<'a>(cx: &Context<'a>, count: usize) -> Result<Bars<'a>> {
    if let Some(bars) = selected(cx) {
        return Ok(bars);
    }
    let all = staves(cx.analysis.tunes());
    let here = position_of_cursor(cx, &all)?;
    Ok(Bars {
        staves: staves_of(cx, all[here.staff].part()),
        bars: here.bar..here.bar + count,
        is_whole_parts: true,
    })
}

fn select(cx: &Context, selection: BarSelection, place: Place) -> Outcome {
    Outcome::default().moving(Cursor { bars: Some(selection), ..cx.cursor.at(place) })
}

fn whole_part(all: &[Staff], part: Option<u8>) -> Option<BarSelection> {
    let own = || all.iter().enumerate().filter(|(_, staff)| staff.part() == part);
    let last_bar = own().map(|(_, staff)| staff.length() - 1).max()?;
    Some(BarSelection::between((own().next()?.0, 0), (own().next_back()?.0, last_bar)))
}

/// From a row of a part that has no bars, such as its first.
fn select_part(cx: &Context, all: &[Staff]) -> Option<Outcome> {
    let part = whole_part(all, part_at_cursor(cx).ok())?;
    Some(select(cx, part, all[part.anchor.0].place_of(0, 0.0)).saying(Some("selected the part")))
}

/// From a cell to its bar, the same bars in all of the part, the whole part, and the song.
pub fn widen(cx: &Context) -> Result<Outcome> {
    let all = staves(cx.analysis.tunes());
    let here = match position_of_cursor(cx, &all) {
        Ok(here) => here,
        Err(advice) => return select_part(cx, &all).ok_or(advice),
    };
    let own =
        selection(cx, &all).unwrap_or(BarSelection::between((here.staff, here.bar), (here.staff, here.bar)));
    let part = whole_part(&all, all[here.staff].part()).unwrap_or(own);
    let song =
        BarSelection { is_song: true, ..BarSelection::between((0, 0), (all.len() - 1, longest(&all) - 1)) };
    let steps = [
        (own, "the bar"),
        (
            BarSelection::between((part.anchor.0, own.anchor.1), (part.end.0, own.end.1)),
            "these bars of the whole part",
        ),
        (part, "the part"),
    ];
    let size = |selection: BarSelection| selection.staves().len() * selection.bars().len();
    let wider = steps.into_iter().find(|(step, _)| size(*step) > cx.cursor.bars.map_or(0, size));
    let (selection, name) = wider.unwrap_or((song, "the song"));
    Ok(select(cx, selection, cx.cursor.place).saying(Some(format!("selected {name}"))))
}

/// Goes to the next bar, or to the same moment in the next staff.
pub fn go(cx: &Context, (across, down): (i32, i32)) -> Result<Outcome> {
    let all = staves(cx.analysis.tunes());
    let Position { staff, bar, through } = position_of_cursor(cx, &all)?;
    let place = match across {
        0 => all[stepped(staff, down, all.len())].place_of(bar, through),
        ..0 if through > 0.0 => all[staff].place_of(bar, 0.0),
        _ => all[staff].place_of(stepped(bar, across, all[staff].length()), 0.0),
    };
    Ok(Outcome::default().moving(cx.cursor.at(place)))
}

/// Stretches the selection by a bar or a staff.
pub fn stretch(cx: &Context, (across, down): (i32, i32)) -> Result<Outcome> {
    let all = staves(cx.analysis.tunes());
    let here = position_of_cursor(cx, &all)?;
    let old =
        selection(cx, &all).unwrap_or(BarSelection::between((here.staff, here.bar), (here.staff, here.bar)));
    let staff = stepped(old.end.0, down, all.len());
    let bar = stepped(old.end.1, across, longest(&staves_of(cx, all[staff].part())).max(old.end.1 + 1));
    // The cursor keeps to its own staff while the selection grows sideways.
    let place = all[if down == 0 { here.staff } else { staff }].place_of(bar, 0.0);
    Ok(select(cx, BarSelection { end: (staff, bar), ..old }, place))
}
