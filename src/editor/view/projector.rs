//! The audience's window.

use crate::editor::model::Model;
use crate::grid::Place;
use crate::grid::cell::EMPTY;
use crate::picture::{HEIGHT, WIDTH};
use crate::view::{Area, Canvas, FONTS, Font, GridView, ThemeName, cells};

/// In seconds. A still picture is not redrawn, and that time must not count toward the fade that follows.
const LONGEST_STEP: f32 = 0.05;

/// The screen at the largest whole-number scale, and the grid over it if that is on. Gives the screen's place.
pub fn draw(model: &mut Model, canvas: &mut Canvas, (width, height): (usize, usize)) -> Area {
    let scale = (width / WIDTH).min(height / HEIGHT).max(1);
    let screen = Area::new(
        width.saturating_sub(WIDTH * scale) / 2,
        height.saturating_sub(HEIGHT * scale) / 2,
        WIDTH * scale,
        HEIGHT * scale,
    );
    canvas.reset((width, height), 0);
    let picture = model.engine_view.snapshot.frame.picture();
    match &mut model.viewport.tamer {
        Some((tamer, drawn)) => {
            let passed = model.host.now.saturating_sub(std::mem::replace(drawn, model.host.now));
            let colours = tamer.tame(picture, passed.as_secs_f32().min(LONGEST_STEP));
            canvas.enlarge(|index| colours[index], screen.x, screen.y, scale);
            // A fade goes on between the song's own frames.
            model.needs_drawing |= !colours.into_iter().eq(picture.colours());
        }
        None => canvas.picture(picture, screen.x, screen.y, scale),
    }
    if !model.viewport.projects_grid {
        return screen;
    }
    let analysis = model.analysis();
    let theme = ThemeName::Dark.colours();
    let (columns, rows) = model.document().grid.used_size();
    let fits = |font: &&Font| {
        (columns + 2) * GridView::cell_size(font).0 <= width && (rows + 2) * font.height <= height
    };
    let font = FONTS.iter().rev().find(fits);
    let (first, font) = font.map_or((model.viewport.scroll, &FONTS[1]), |font| (Place::default(), font));
    let grid_view = GridView { area: Area::new(0, 0, width, height).inset(font.width), font, first };
    for place in grid_view
        .places()
        .filter(|place| cells::shown(analysis, *place) != EMPTY || *place == model.cursor.place)
    {
        let (ink, paper) = match cells::colours(analysis, place, theme) {
            _ if place == model.cursor.place => (theme.background, Some(theme.cursor)),
            _ if model.engine_view.snapshot.fired.binary_search(&place).is_ok() => {
                (theme.background, Some(theme.flash))
            }
            _ if model.engine_view.snapshot.tune_playheads.binary_search(&place).is_ok() => {
                (theme.background, Some(theme.playhead))
            }
            colours => colours,
        };
        grid_view.paint_cell(
            canvas,
            place,
            cells::shown(analysis, place),
            (ink, paper.or(Some(theme.background))),
        );
    }
    screen
}
