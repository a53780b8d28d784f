//! Actions that change the grid.

use super::{Action, Arrows, Listed, action, flip, way};
use crate::error::bail;

pub const ACTIONS: &[Action] = &[
    action("erase", Listed(&["delete"]), "Empties the selection.", |editor, _| editor.model.erase()),
    action(
        "erase-back",
        Listed(&["backspace"]),
        "Empties the cell to the left, or the selection. In a bar, closes the gap.",
        |editor, _| editor.model.erase_back(),
    ),
    action(
        "stay",
        Listed(&["insert", "ctrl+i"]),
        "Switches whether typing moves the cursor.",
        |editor, _| flip(&mut editor.model.cursor.stays),
    ),
    action(
        "nudge WAY",
        Listed(&["alt+up up", "alt+down down"]),
        "Changes values by 1, and notes by a semitone.",
        |editor, to| editor.model.nudge(-way(to)?.1),
    ),
    action(
        "transpose SEMITONES",
        Listed(&[]),
        "Moves the selected notes, such as by 7 or -12.",
        |editor, by| {
            let Ok(by) = by.parse::<i8>() else { bail!("give a number of semitones, such as 7 or -12") };
            editor.model.transpose(by.into())
        },
    )
    .in_menu(&["T"]),
    action(
        "audition",
        Listed(&[]),
        "Switches whether a note sounds as it is typed or nudged.",
        |editor, _| {
            flip(&mut editor.model.cursor.types_silently)?;
            editor.model.say(if editor.model.cursor.types_silently {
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
        "Begins a tune: for a voice's number, or lead, bass or drums.",
        |editor, voice| editor.model.begin_tune(voice),
    )
    .in_menu(&["u"]),
    action(
        "lane LETTER",
        Listed(&["ctrl+shift+l"]),
        "Adds a lane under a tune's row, or goes to it.",
        |editor, name| editor.model.add_lane(name),
    ),
    action(
        "finer",
        Listed(&["ctrl+shift+f"]),
        "Doubles a bar's cells, or with swing makes as many as keep its timing.",
        |editor, _| editor.model.change_grain(true),
    ),
    action(
        "coarser",
        Listed(&["ctrl+shift+c"]),
        "Halves a bar's cells, unless that would lose something.",
        |editor, _| editor.model.change_grain(false),
    ),
    action("copy", Listed(&["ctrl+c"]), "Copies the selection as plain text.", |editor, _| {
        editor.model.copy()
    }),
    action("cut", Listed(&["ctrl+x"]), "Copies the selection and empties it.", |editor, _| {
        editor.model.copy().and_then(|()| editor.model.erase())
    }),
    action("move WAY", Arrows("ctrl+shift+"), "Moves the selected block.", |editor, to| {
        editor.model.move_block(way(to)?)
    }),
    action(
        "insert-rows [WITHIN]",
        Listed(&["ctrl+j"]),
        "Inserts as many rows as are selected: in the grid, the `part` or the `pattern`.",
        |editor, within| editor.model.splice_within(within, true, true),
    ),
    action(
        "delete-rows [WITHIN]",
        Listed(&["ctrl+d"]),
        "Deletes the selected rows, likewise.",
        |editor, within| editor.model.splice_within(within, true, false),
    ),
    action(
        "insert-columns [WITHIN]",
        Listed(&["ctrl+shift+j"]),
        "Inserts as many columns as are selected, likewise.",
        |editor, within| editor.model.splice_within(within, false, true),
    ),
    action(
        "delete-columns [WITHIN]",
        Listed(&["ctrl+shift+d"]),
        "Deletes the selected columns, likewise.",
        |editor, within| editor.model.splice_within(within, false, false),
    ),
    action(
        "insert-cells",
        Listed(&["ctrl+shift+i"]),
        "Widens a pattern, a track or a bar at the cursor.",
        |editor, _| editor.model.splice_within("pattern", false, true),
    ),
    action("delete-cells", Listed(&["ctrl+shift+k"]), "Narrows it by the selected cells.", |editor, _| {
        editor.model.splice_within("pattern", false, false)
    }),
    action(
        "comment",
        Listed(&["ctrl+e"]),
        "Comments the selection, the tune or the row out, or back in.",
        |editor, _| editor.model.comment_out(),
    ),
    action(
        "keep",
        Listed(&["ctrl+l"]),
        "Makes what operators wrote part of the song: the selection, or all.",
        |editor, _| editor.model.keep(),
    ),
];
