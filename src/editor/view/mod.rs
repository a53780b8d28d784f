//! Painting the editor's window, and the projector's. Nothing here changes the model.

pub mod footer;
mod grid;
mod header;
mod notation;
pub mod projector;
pub mod roll;
pub mod snippet;
pub mod timeline;
mod words;

use super::model::Model;
use crate::editor::workspace::Workspace;
use crate::view::{Area, Canvas};

/// The timeline is left out while a panel draws it.
pub fn draw(workspace: &Workspace, canvas: &mut Canvas, shows_timeline: bool) {
    let model = &workspace.model;
    let layout = model.layout();
    let theme = model.theme();
    let screen = layout.screen;
    canvas.reset(model.viewport.size, theme.background);
    header::draw(model, canvas, &layout, theme);
    grid::draw(model, canvas, layout.grid_view, theme, workspace.panel.is_none());
    let frame = Area::new(
        screen.x.saturating_sub(1),
        screen.y.saturating_sub(1),
        screen.width + 2,
        screen.height + 2,
    );
    canvas.outline(frame, 1, theme.dot);
    draw_frame(model, canvas);
    if shows_timeline {
        timeline::draw(model, canvas, None);
    }
    footer::draw(model, canvas, &layout, theme, &hint(workspace));
    match &workspace.panel {
        Some(panel) => panel.draw(model, canvas),
        None => words::draw(model, canvas),
    }
}

/// How the open panel works, or what the cell under the cursor means.
pub fn hint(Workspace { model, panel }: &Workspace) -> String {
    let help = panel.as_ref().and_then(|panel| panel.help());
    help.map_or_else(|| footer::hint(model), |help| model.preferences.bindings.system.spell(help))
}

/// What moves between ticks.
pub fn draw_frame(model: &Model, canvas: &mut Canvas) {
    let layout = model.layout();
    let theme = model.theme();
    let screen = layout.screen;
    if model.shows_roll() {
        roll::draw(model, canvas, screen, theme);
    } else {
        canvas.picture(model.engine.snapshot.frame.picture(), screen.x, screen.y, layout.screen_scale());
    }
    for (voice, area) in &layout.scopes {
        let kit = &model.document().song.kit;
        crate::view::scope::draw(canvas, layout.font, *voice, *area, &model.engine.snapshot, kit, theme);
    }
}
