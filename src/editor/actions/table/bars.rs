//! Actions on bars and parts.

use super::{Action, Listed, action, way};
use crate::editor::edits::{arranging, bar_selection, bars, joining, parts};
use crate::error::{Result, bail, excerpt};

/// More than this at once is surely a slip.
const MOST: usize = 256;

fn count(text: &str) -> Result<Option<usize>> {
    match text.parse() {
        _ if text.is_empty() => Ok(None),
        Ok(count @ 1..=MOST) => Ok(Some(count)),
        _ => bail!("`{}` is not a number of bars from 1 to {MOST}", excerpt(text)),
    }
}

fn distance(text: &str) -> Result<i32> {
    let Ok(distance) = text.parse::<i16>() else { bail!("give a whole number, such as 2 or -1") };
    Ok(distance.into())
}

pub const ACTIONS: &[Action] = &[
    action(
        "widen",
        Listed(&["ctrl+shift+a"]),
        "Selects the bar; then it in all of the part; then the part; then the song.",
        |workspace, _| workspace.model.edit(bar_selection::widen),
    )
    .in_menu(&["w"]),
    action(
        "go-bar WAY",
        Listed(&["alt+home left", "alt+end right", "alt+pageup up", "alt+pagedown down"]),
        "Goes to the next bar, or to the same moment in the next tune.",
        |workspace, to| workspace.model.edit(|cx| bar_selection::go(cx, way(to)?)),
    )
    .in_menu(&["[ left", "] right", "{ up", "} down"]),
    action(
        "select-bar WAY",
        Listed(&[
            "alt+shift+home left",
            "alt+shift+end right",
            "alt+shift+pageup up",
            "alt+shift+pagedown down",
        ]),
        "Stretches the selection by a bar or a tune. Once bars are selected, so do Shift+arrows.",
        |workspace, to| workspace.model.edit(|cx| bar_selection::stretch(cx, way(to)?)),
    )
    .in_menu(&["( left", ") right", "< up", "> down"]),
    action(
        "insert-bars [N]",
        Listed(&[]),
        "Inserts empty bars before the cursor's, in all of its part or in the selection.",
        |workspace, n| workspace.model.edit(|cx| bars::insert(cx, count(n)?)),
    )
    .in_menu(&["xi"]),
    action(
        "delete-bars [N]",
        Listed(&[]),
        "Deletes bars from the cursor's on, or the selected ones.",
        |workspace, n| workspace.model.edit(|cx| bars::delete(cx, count(n)?)),
    )
    .in_menu(&["xx"]),
    action("duplicate-bars [N]", Listed(&[]), "Puts a copy of them after them.", |workspace, n| {
        workspace.model.edit(|cx| bars::duplicate(cx, count(n)?))
    })
    .in_menu(&["xd"]),
    action(
        "move-bars BY",
        Listed(&[]),
        "Moves them later by so many bars, or with a minus earlier.",
        |workspace, by| workspace.model.edit(|cx| bars::shift(cx, distance(by)?)),
    )
    .in_menu(&["xm"]),
    action(
        "swap-bars [N]",
        Listed(&[]),
        "Swaps them with as many after them, or at the end with those before.",
        |workspace, n| workspace.model.edit(|cx| bars::swap(cx, count(n)?)),
    )
    .in_menu(&["xs"]),
    action("reverse-bars", Listed(&[]), "Writes them backward.", |workspace, _| {
        workspace.model.edit(bars::reverse)
    })
    .in_menu(&["xr"]),
    action(
        "rotate-bars CELLS",
        Listed(&[]),
        "Moves each one's cells so many to the left, and they come round.",
        |workspace, by| workspace.model.edit(|cx| bars::rotate(cx, distance(by)?)),
    )
    .in_menu(&["xo"]),
    action(
        "double-bars",
        Listed(&[]),
        "Makes their notes twice as long, so that each bar becomes two.",
        |workspace, _| workspace.model.edit(bars::double),
    )
    .in_menu(&["x2"]),
    action(
        "halve-bars",
        Listed(&[]),
        "Makes their notes half as long, so that two bars become one.",
        |workspace, _| workspace.model.edit(bars::halve),
    )
    .in_menu(&["xh"]),
    action(
        "wrap N",
        Listed(&[]),
        "Breaks all of the part's tunes and words into rows of so many bars.",
        |workspace, n| workspace.model.edit(|cx| bars::wrap(cx, count(n)?.unwrap_or(4))),
    )
    .in_menu(&["xw"]),
    action(
        "duplicate-part",
        Listed(&[]),
        "Copies the part under a new name, and puts it next in the order.",
        |workspace, _| workspace.model.edit(parts::duplicate),
    )
    .in_menu(&["xp"]),
    action("split-part", Listed(&[]), "Begins a new part at the cursor's bar.", |workspace, _| {
        workspace.model.edit(parts::split)
    })
    .in_menu(&["x/"]),
    action(
        "join-parts",
        Listed(&[]),
        "Joins the part with the one that follows it in the order.",
        |workspace, _| workspace.model.edit(joining::join),
    )
    .in_menu(&["xj"]),
    action(
        "sections [N]",
        Listed(&[]),
        "Splits a song that has no order into sections of 8 bars, or so many.",
        |workspace, n| workspace.model.edit(|cx| parts::into_sections(cx, count(n)?.unwrap_or(8))),
    )
    .in_menu(&["xa"]),
    action(
        "cue BAR [COMMANDS]",
        Listed(&[]),
        "Sets a bar's cues, as in cue 9 bpm:140. With no commands, removes them.",
        |workspace, text| workspace.model.edit(|cx| arranging::set_cues(cx, text)),
    )
    .in_menu(&["xc"]),
];
