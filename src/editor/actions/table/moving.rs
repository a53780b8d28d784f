//! Actions that move the cursor.

use super::{Action, Arrows, Listed, action, way};
use crate::editor::edits::bar_selection;
use crate::editor::workspace::Workspace;
use crate::error::Result;
use crate::grid::{LIMIT, Place, trimmed};

fn go(workspace: &mut Workspace, x: usize, y: usize) -> Result<()> {
    workspace.model.go_to(Place::new(x, y), false);
    Ok(())
}

pub const ACTIONS: &[Action] = &[
    action("go WAY", Arrows(""), "Moves the cursor.", |workspace, to| {
        workspace.model.walk(way(to)?, 1, false)
    }),
    action("leap WAY", Arrows("ctrl+"), "Moves the cursor by eight.", |workspace, to| {
        workspace.model.walk(way(to)?, 8, false)
    }),
    action(
        "page WAY",
        Listed(&["pageup up", "pagedown down"]),
        "Moves the cursor by a page.",
        |workspace, to| {
            workspace.model.walk(way(to)?, workspace.model.layout().grid_view.span().1 as i32, false)
        },
    ),
    action(
        "row-start [select]",
        Listed(&["home", "shift+home select"]),
        "Goes to the row's start. With Shift, selects to there.",
        |workspace, how| {
            workspace.model.go_to(Place::new(0, workspace.model.cursor.place.y), !how.is_empty());
            Ok(())
        },
    ),
    action(
        "row-end [select]",
        Listed(&["end", "shift+end select"]),
        "Goes past the row's last filled cell. With Shift, selects to that cell.",
        |workspace, how| {
            let y = workspace.model.cursor.place.y;
            let filled = trimmed(workspace.model.analysis().grid().row(y)).len();
            let selects = !how.is_empty();
            workspace.model.go_to(Place::new(filled.saturating_sub(selects.into()), y), selects);
            Ok(())
        },
    ),
    action("top", Listed(&["ctrl+home"]), "Goes to the top left.", |workspace, _| go(workspace, 0, 0)),
    action("bottom", Listed(&["ctrl+end"]), "Goes below the last filled row.", |workspace, _| {
        go(workspace, 0, (workspace.model.analysis().grid().used_size().1 + 1).min(LIMIT))
    }),
    action(
        "next-row",
        Listed(&["enter"]),
        "Goes down a row, to the column where typing began. In a tune, starts a row of bars.",
        |workspace, _| workspace.model.edit(crate::editor::edits::tune_typing::next_row),
    ),
    action(
        "select WAY",
        Arrows("shift+"),
        "Stretches the selection. So do dragging and Shift+click.",
        |workspace, to| {
            if workspace.model.cursor.bars.is_some() {
                return workspace.model.edit(|cx| bar_selection::stretch(cx, way(to)?));
            }
            workspace.model.walk(way(to)?, 1, true)
        },
    ),
    action("select-all", Listed(&["ctrl+a"]), "Selects every filled cell.", |workspace, _| {
        let (width, height) = workspace.model.document().grid.used_size();
        workspace.model.cursor.anchor = Place::new(width.max(1) - 1, height.max(1) - 1);
        workspace.model.go_to(Place::default(), true);
        Ok(())
    }),
    action("find TEXT", Listed(&["ctrl+f"]), "Finds text in the grid.", |workspace, argument| {
        workspace.model.find(argument)
    }),
    action("find-next [TEXT]", Listed(&["ctrl+g"]), "Finds it again.", |workspace, argument| {
        workspace.model.find(argument)
    }),
];
