//! Painting the editor's window, and the projector's. Nothing here changes the model.

pub mod footer;
mod grid;
mod header;
pub mod projector;
pub mod roll;
pub mod snippet;
pub mod timeline;

use super::Editor;
use super::model::Model;
use super::panels::timeline::Timeline;
use crate::view::{Area, Canvas};

pub fn draw(editor: &Editor, canvas: &mut Canvas) {
    let model = &editor.model;
    let layout = model.layout();
    let theme = model.theme();
    let screen = layout.screen;
    canvas.reset(model.viewport.size, theme.background);
    header::draw(model, canvas, &layout, theme);
    grid::draw(model, canvas, layout.grid_view, theme, editor.panel.is_none());
    let frame = Area::new(
        screen.x.saturating_sub(1),
        screen.y.saturating_sub(1),
        screen.width + 2,
        screen.height + 2,
    );
    canvas.outline(frame, 1, theme.dot);
    draw_frame(model, canvas);
    if !editor.is_open::<Timeline>() {
        timeline::draw(model, canvas, None);
    }
    footer::draw(model, canvas, &layout, theme, &editor.hint());
    if let Some(panel) = &editor.panel {
        panel.draw(model, canvas);
    }
}

/// What moves between ticks.
pub fn draw_frame(model: &Model, canvas: &mut Canvas) {
    let layout = model.layout();
    let theme = model.theme();
    let screen = layout.screen;
    if model.shows_roll() {
        roll::draw(model, canvas, theme);
    } else {
        canvas.picture(model.engine_view.snapshot.frame.picture(), screen.x, screen.y, layout.screen_scale());
    }
    for (voice, area) in &layout.scopes {
        let kit = &model.document().song.kit;
        crate::view::scope::draw(canvas, layout.font, *voice, *area, &model.engine_view.snapshot, kit, theme);
    }
}
