//! A snippet's preview.

use crate::editor::model::Model;
use crate::editor::snippet_files;
use crate::grid::Place;
use crate::view::{Area, Canvas, GridView, wrap};

pub fn draw(model: &Model, canvas: &mut Canvas, mut area: Area, name: &str) {
    let layout = model.layout();
    let theme = model.theme();
    let font = layout.font;
    let snippet = snippet_files::open(&model.host, name);
    let caption = snippet.as_ref().map_or_else(ToString::to_string, |snippet| snippet.settings.title.clone());
    for line in wrap(&caption, area.width / font.width) {
        canvas.write(font, &mut area.cut_top(font.height), line, theme.text);
    }
    area.cut_top(font.height / 2);
    if let Ok(snippet) = snippet {
        GridView { area, first: Place::default(), ..layout.grid_view }.paint(
            canvas,
            &snippet.analysis(),
            &[],
            theme,
        );
    }
}
