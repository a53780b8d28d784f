//! What helps to read the grid as music: bar numbers, octaves, the cursor's moment, and the names of a header's inputs.

use crate::editor::edits::bar_selection::{position, selected};
use crate::editor::model::Model;
use crate::eval::tune::{Input, Spot, Step, TuneReader};
use crate::grid::Place;
use crate::grid::cell::EMPTY;
use crate::score::{Staff, staves};
use crate::view::{Area, Canvas, GridView, Theme, cells};

pub fn draw(model: &Model, canvas: &mut Canvas, view: GridView, theme: &Theme) {
    let staves = staves(model.analysis().tunes());
    draw_selection(model, canvas, view, theme);
    staves.iter().for_each(|staff| draw_bar_numbers(model, canvas, view, *staff, theme));
    view.places().for_each(|place| draw_octave(model, canvas, view, place, theme));
    if let Some(here) = position(&staves, model.cursor.place) {
        let own = staves[here.staff];
        let others = staves.iter().filter(|staff| staff.part() == own.part() && staff.at() != own.at());
        for cell in others.filter_map(|staff| view.cell(staff.place_of(here.bar, here.through))) {
            canvas.outline(cell, 1, theme.cursor);
        }
    }
    draw_input_names(model, canvas, view, theme);
}

fn draw_selection(model: &Model, canvas: &mut Canvas, view: GridView, theme: &Theme) {
    let Some(chosen) = model.cursor.bars.and_then(|_| selected(&model.context())) else { return };
    for staff in chosen.staves {
        // A short staff shows the bars that it plays then.
        let bars = chosen.bars.clone().take(staff.length()).map(|bar| bar % staff.length());
        for place in bars.flat_map(|bar| staff.cells_of(bar)) {
            view.paint_cell(
                canvas,
                place,
                cells::shown(model.analysis(), place),
                (theme.text, Some(theme.selection)),
            );
        }
    }
}

/// Before each row but the first, as in a printed score.
fn draw_bar_numbers(model: &Model, canvas: &mut Canvas, view: GridView, staff: Staff, theme: &Theme) {
    for bar in (1..staff.length()).filter(|bar| staff.bar(*bar).0 != staff.bar(bar - 1).0) {
        let (y, columns) = staff.bar(bar);
        let margin = (0..columns.start - 1).rev().map(|x| Place::new(x, y));
        let margin = margin.take_while(|place| model.analysis().grid().get(*place) == EMPTY);
        let number = (bar + 1).to_string();
        if margin.clone().count() >= number.len() {
            for (place, digit) in margin.zip(number.chars().rev()) {
                view.paint_cell(canvas, place, digit, (theme.ruler, Some(theme.background)));
            }
        }
    }
}

/// A line over a note for each octave that it is above its tune's, and under it for each below.
fn draw_octave(model: &Model, canvas: &mut Canvas, view: GridView, place: Place, theme: &Theme) {
    let analysis = model.analysis();
    let Some((tune, Spot::Cell { bar, cell })) = analysis.spot(place) else { return };
    let reader = TuneReader::new(analysis.tunes(), analysis.grid(), tune.at);
    let is_pitched = |reader: &TuneReader| reader.voice().is_some_and(|voice| !voice.is_drum());
    let Some(reader) = reader.filter(is_pitched).filter(|_| !tune.is_follower && tune.bars[bar].plays == bar)
    else {
        return;
    };
    let (Some(pitch), Some(area)) = (reader.written_pitch(Step { bar, cell }), view.cell(place)) else {
        return;
    };
    // B is never below the lowest note.
    let octaves = pitch / 12 - reader.usual_octave(11);
    let count = octaves.unsigned_abs().min(3) as usize;
    let thickness = (view.font.height / 16).max(1);
    let y = if octaves > 0 { area.y } else { area.bottom() - 2 * thickness };
    for index in 0..count {
        let width = area.width / count;
        let dash =
            Area::new(area.x + index * width + thickness, y, width.saturating_sub(2 * thickness), thickness);
        canvas.fill(dash, theme.lane);
    }
}

/// Beside a tune that has no bar line yet. The one to be typed next stands out.
fn draw_input_names(model: &Model, canvas: &mut Canvas, view: GridView, theme: &Theme) {
    let cursor = model.cursor.place;
    let is_being_typed = |tune: &&crate::eval::tune::Tune| {
        tune.at.y == cursor.y && tune.at.x < cursor.x && tune.rows[0].columns.is_empty()
    };
    let Some(tune) = model.analysis().tunes().all().iter().find(is_being_typed) else { return };
    let Some(cell) = view.cell(Place::new(cursor.x + 2, cursor.y)) else { return };
    let mut line = Area { width: view.area.right() - cell.x, ..cell };
    canvas.fill(line, theme.panel);
    for (index, input) in Input::ALL.iter().enumerate() {
        let colour = if tune.at.x + 1 + index == cursor.x { theme.cursor } else { theme.quiet };
        canvas.write(view.font, &mut line, &format!(" {}", input.port().name), colour);
    }
}
