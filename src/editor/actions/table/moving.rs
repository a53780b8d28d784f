//! Actions that move the cursor.

use super::{Action, Arrows, Listed, action, way};
use crate::editor::Editor;
use crate::error::Result;
use crate::grid::{LIMIT, Place};

fn go(editor: &mut Editor, x: usize, y: usize) -> Result<()> {
    editor.model.go_to(Place::new(x, y), false);
    Ok(())
}

pub const ACTIONS: &[Action] = &[
    action("go WAY", Arrows(""), "Moves the cursor.", |editor, to| editor.model.walk(way(to)?, 1, false)),
    action("leap WAY", Arrows("ctrl+"), "Moves the cursor by eight.", |editor, to| {
        editor.model.walk(way(to)?, 8, false)
    }),
    action(
        "page WAY",
        Listed(&["pageup up", "pagedown down"]),
        "Moves the cursor by a page.",
        |editor, to| editor.model.walk(way(to)?, editor.model.layout().grid_view.span().1 as i32, false),
    ),
    action("row-start", Listed(&["home"]), "Goes to the row's start.", |editor, _| {
        go(editor, 0, editor.model.cursor.place.y)
    }),
    action("row-end", Listed(&["end"]), "Goes past the row's last filled cell.", |editor, _| {
        let last = editor
            .model
            .analysis()
            .grid()
            .row(editor.model.cursor.place.y)
            .iter()
            .rposition(|cell| *cell != crate::grid::cell::EMPTY);
        go(editor, last.map_or(0, |x| x + 1), editor.model.cursor.place.y)
    }),
    action("top", Listed(&["ctrl+home"]), "Goes to the top left.", |editor, _| go(editor, 0, 0)),
    action("bottom", Listed(&["ctrl+end"]), "Goes below the last filled row.", |editor, _| {
        go(editor, 0, (editor.model.analysis().grid().used_size().1 + 1).min(LIMIT))
    }),
    action(
        "next-row",
        Listed(&["enter"]),
        "Goes down a row, to the column where typing began. In a tune, starts a row of bars.",
        |editor, _| editor.model.next_row(),
    ),
    action("select WAY", Arrows("shift+"), "Stretches the selection. So does dragging.", |editor, to| {
        editor.model.walk(way(to)?, 1, true)
    }),
    action("select-all", Listed(&["ctrl+a"]), "Selects every filled cell.", |editor, _| {
        let (width, height) = editor.model.document().grid.used_size();
        editor.model.cursor.anchor = Place::new(width.max(1) - 1, height.max(1) - 1);
        editor.model.go_to(Place::default(), true);
        Ok(())
    }),
    action("find TEXT", Listed(&["ctrl+f"]), "Finds text in the grid.", |editor, argument| {
        editor.model.find(argument)
    }),
    action("find-next [TEXT]", Listed(&["ctrl+g"]), "Finds it again.", |editor, argument| {
        editor.model.find(argument)
    }),
];
