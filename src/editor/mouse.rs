//! Clicks, drags and the wheel.

use super::cursor::stepped;
use super::keys::Mouse;
use super::panels::question::Question;
use super::panels::timeline::{self, Timeline};
use super::view::roll;
use super::workspace::Workspace;
use crate::command::{Command, Timed};
use crate::error::Result;
use crate::grid::LIMIT;
use std::any::Any;

/// The screen, the scopes and the timeline come first, then the open panel, then the grid.
pub fn route(workspace: &mut Workspace, event: Mouse) -> Result<()> {
    let layout = workspace.model.layout();
    if let Mouse::Extend { point } = event {
        if workspace.panel.is_some() || layout.grid_view.area.locate(point).is_none() {
            return route(workspace, Mouse::Press { point, right: false });
        }
        workspace.model.cursor.is_selecting = true;
        workspace.model.go_to(layout.grid_view.place_at(point), true);
        return Ok(());
    }
    if let Mouse::Press { point, right } = event {
        workspace.model.cursor.is_selecting = false;
        if !workspace.model.shows_roll() {
            workspace.model.click_screen(layout.screen, point);
        } else if layout.screen.locate(point).is_some() && !workspace.is_open::<Question>() {
            if let Some(place) = roll::cell_at(&workspace.model, point) {
                workspace.panel = None;
                workspace.model.go_to(place, false);
            }
            return Ok(());
        }
        if let Some(&(voice, _)) = layout.scopes.iter().find(|(_, area)| area.locate(point).is_some()) {
            let command = if right { Command::Solo(voice) } else { Command::Mute(voice) };
            return workspace.model.command(Timed::now(command));
        }
        if layout.timeline.locate(point).is_some() && !workspace.is_open::<Question>() {
            let panel = workspace.panel.as_deref().map(|panel| panel as &dyn Any);
            let open = panel.and_then(|panel| panel.downcast_ref::<Timeline>());
            return match timeline::click(&mut workspace.model, open, point)? {
                Some(timeline) => workspace.open(timeline),
                None => Ok(()),
            };
        }
    }
    let model = &mut workspace.model;
    if let Some(panel) = &mut workspace.panel {
        let was_used = panel.mouse(model, event)?;
        if was_used {
            return Ok(());
        }
    }
    match event {
        Mouse::Wheel(right, down) => {
            let scroll = &mut model.viewport.scroll;
            scroll.x = stepped(scroll.x, 3 * right, LIMIT);
            scroll.y = stepped(scroll.y, 3 * down, LIMIT);
        }
        Mouse::Press { point, .. } if layout.grid_view.area.locate(point).is_some() => {
            workspace.panel = None;
            model.cursor.is_selecting = true;
            model.go_to(layout.grid_view.place_at(point), false);
        }
        Mouse::Drag { point, .. } if model.cursor.is_selecting => {
            model.go_to(layout.grid_view.place_at(point), true)
        }
        Mouse::Release => model.cursor.is_selecting = false,
        _ => {}
    }
    Ok(())
}
