//! Actions that change the grid.

use super::{Action, Arrows, Listed, action, flip, way};

pub const ACTIONS: &[Action] = &[
    action("erase", Listed(&["delete"]), "Empties the selection.", |editor, _| editor.model.erase()),
    action(
        "erase-back",
        Listed(&["backspace"]),
        "Empties the cell to the left, or the selection.",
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
    action("copy", Listed(&["ctrl+c"]), "Copies the selection as plain text.", |editor, _| {
        editor.model.copy()
    }),
    action("cut", Listed(&["ctrl+x"]), "Copies the selection and empties it.", |editor, _| {
        editor.model.copy().and_then(|()| editor.model.erase())
    }),
    action("move WAY", Arrows("ctrl+shift+"), "Moves the selected block.", |editor, to| {
        editor.model.move_block(way(to)?)
    }),
    action("insert-rows", Listed(&["ctrl+j"]), "Inserts as many rows as are selected.", |editor, _| {
        editor.model.splice(true, true)
    }),
    action("delete-rows", Listed(&["ctrl+d"]), "Deletes the selected rows.", |editor, _| {
        editor.model.splice(true, false)
    }),
    action(
        "insert-columns",
        Listed(&["ctrl+shift+j"]),
        "Inserts as many columns as are selected.",
        |editor, _| editor.model.splice(false, true),
    ),
    action("delete-columns", Listed(&["ctrl+shift+d"]), "Deletes the selected columns.", |editor, _| {
        editor.model.splice(false, false)
    }),
    action(
        "comment",
        Listed(&["ctrl+e"]),
        "Comments the selection or the row out, or back in.",
        |editor, _| editor.model.comment_out(),
    ),
    action(
        "keep",
        Listed(&["ctrl+l"]),
        "Makes what operators wrote part of the song: the selection, or all.",
        |editor, _| editor.model.keep(),
    ),
];
