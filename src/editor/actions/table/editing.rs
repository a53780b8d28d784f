//! Actions that change the grid.

use super::{Action, Arrows, Listed, action, flip, way};
use crate::editor::edits::splice::{self, Lines};
use crate::editor::edits::{baking, cells, commenting, nudging, pasting, tune_shaping, tune_typing};
use crate::error::bail;

pub const ACTIONS: &[Action] = &[
    action("erase", Listed(&["delete"]), "Empties the selection.", |workspace, _| {
        workspace.model.edit(cells::erase)
    }),
    action(
        "erase-back",
        Listed(&["backspace"]),
        "Empties the cell to the left, or the selection. In a bar, closes the gap.",
        |workspace, _| workspace.model.edit(cells::erase_back),
    ),
    action(
        "stay",
        Listed(&["insert", "ctrl+i"]),
        "Switches whether typing moves the cursor.",
        |workspace, _| flip(&mut workspace.model.cursor.stays),
    ),
    action(
        "nudge WAY",
        Listed(&["alt+up up", "alt+down down"]),
        "Changes values by 1, and notes by a semitone.",
        |workspace, to| workspace.model.edit(|cx| nudging::nudge(cx, -way(to)?.1)),
    ),
    action(
        "transpose SEMITONES",
        Listed(&["shift+pageup 12", "shift+pagedown -12"]),
        "Moves the selected notes, such as by 7 or -12.",
        |workspace, by| {
            let Ok(by) = by.parse::<i8>() else { bail!("give a number of semitones, such as 7 or -12") };
            workspace.model.edit(|cx| nudging::transpose(cx, by.into()))
        },
    )
    .in_menu(&["T"]),
    action(
        "audition",
        Listed(&[]),
        "Switches whether a note sounds as it is typed or nudged.",
        |workspace, _| {
            flip(&mut workspace.model.cursor.types_silently)?;
            workspace.model.say(if workspace.model.cursor.types_silently {
                "typing is silent"
            } else {
                "typed notes sound"
            });
            Ok(())
        },
    )
    .in_menu(&["a"]),
    action(
        "tune [VOICE]",
        Listed(&["ctrl+shift+t"]),
        "Begins a tune: for a voice's number, or lead, bass or drums. With none, it also lists the words.",
        |workspace, voice| workspace.model.edit(|cx| tune_typing::begin_tune(cx, voice)),
    )
    .in_menu(&["u"]),
    action(
        "lane LETTER",
        Listed(&["ctrl+shift+l"]),
        "Adds a lane under a tune's row, or goes to it.",
        |workspace, name| workspace.model.edit(|cx| tune_shaping::add_lane(cx, name)),
    ),
    action(
        "finer",
        Listed(&["ctrl+shift+f"]),
        "Doubles a bar's cells, or with swing makes as many as keep its timing.",
        |workspace, _| workspace.model.edit(tune_shaping::finer),
    ),
    action(
        "coarser",
        Listed(&["ctrl+shift+c"]),
        "Halves a bar's cells, unless that would lose something.",
        |workspace, _| workspace.model.edit(tune_shaping::coarser),
    ),
    action(
        "bake",
        Listed(&[]),
        "Writes what a tune's words of time and pitch do into its bars, and removes them.",
        |workspace, _| workspace.model.edit(baking::bake),
    )
    .in_menu(&["K"]),
    action("copy", Listed(&["ctrl+c"]), "Copies the selection as plain text.", |workspace, _| {
        workspace.model.copy()
    }),
    action(
        "cut",
        Listed(&["ctrl+x"]),
        "Copies the selection and empties it. Bars close up.",
        |workspace, _| workspace.model.cut(),
    ),
    action("move WAY", Arrows("ctrl+shift+"), "Moves the selected block, or bars.", |workspace, to| {
        workspace.model.edit(|cx| pasting::move_block(cx, way(to)?))
    }),
    action(
        "insert-rows [WITHIN]",
        Listed(&["ctrl+j"]),
        "Inserts as many rows as are selected: in the grid, the `part` or the `pattern`.",
        |workspace, within| workspace.model.edit(|cx| splice::insert(cx, Lines::Rows, within)),
    ),
    action(
        "delete-rows [WITHIN]",
        Listed(&["ctrl+d"]),
        "Deletes the selected rows, likewise.",
        |workspace, within| workspace.model.edit(|cx| splice::delete(cx, Lines::Rows, within)),
    ),
    action(
        "insert-columns [WITHIN]",
        Listed(&["ctrl+shift+j"]),
        "Inserts as many columns as are selected, likewise.",
        |workspace, within| workspace.model.edit(|cx| splice::insert(cx, Lines::Columns, within)),
    ),
    action(
        "delete-columns [WITHIN]",
        Listed(&["ctrl+shift+d"]),
        "Deletes the selected columns, likewise.",
        |workspace, within| workspace.model.edit(|cx| splice::delete(cx, Lines::Columns, within)),
    ),
    action(
        "insert-cells",
        Listed(&["ctrl+shift+i"]),
        "Widens a pattern, a track or a bar at the cursor.",
        |workspace, _| workspace.model.edit(|cx| splice::insert(cx, Lines::Columns, "pattern")),
    ),
    action("delete-cells", Listed(&["ctrl+shift+k"]), "Narrows it by the selected cells.", |workspace, _| {
        workspace.model.edit(|cx| splice::delete(cx, Lines::Columns, "pattern"))
    }),
    action(
        "comment",
        Listed(&["ctrl+e"]),
        "Comments the selection, the tune or the row out, or back in.",
        |workspace, _| workspace.model.edit(commenting::comment_out),
    ),
    action(
        "keep",
        Listed(&["ctrl+l"]),
        "Makes what operators wrote part of the song: the selection, or all.",
        |workspace, _| workspace.model.edit(cells::keep),
    ),
];
