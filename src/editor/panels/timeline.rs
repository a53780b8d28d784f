//! The schedule as a timeline: a row for each part, a column for each bar.

use super::{Panel, Response};
use crate::command::Command;
use crate::editor::model::Model;
use crate::editor::{Code, Key, Mouse, stepped};
use crate::error::{Result, bail};
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY, OFF};
use crate::song::explain::{self, PartLine};
use crate::time::MOST_BARS;
use crate::view::{Area, Canvas, GridView};

const HELP: &str = "arrows move · a character is stored in the part's variable at that bar: - silences it, a dot leaves it as it \
                        was · Enter plays from the bar · Escape closes";
const LABEL_COLUMNS: usize = 15;

/// The timeline is always on screen. It is the open panel while it has a cursor.
pub struct Timeline {
    pub cursor: Place,
}

impl Timeline {
    pub fn new(model: &Model) -> Self {
        Self { cursor: Place::new(model.bar_index(), 0) }
    }
}

impl Panel for Timeline {
    fn key(&mut self, model: &mut Model, key: Key) -> Result<Response> {
        let mut at = self.cursor;
        let rows = timeline_rows(model);
        match (key.code, key.code.arrow(), key.typed().filter(|typed| !typed.is_whitespace())) {
            _ if key.ctrl || key.alt => return Ok(Response::Ignored),
            (_, Some((dx, dy)), _) => {
                at = Place::new(stepped(at.x, dx, MOST_BARS as usize), stepped(at.y, dy, rows.len()))
            }
            (_, _, Some(typed)) => {
                schedule(model, rows.get(at.y), at.x, typed)?;
                at.x = stepped(at.x, 1, MOST_BARS as usize);
            }
            (Code::Backspace | Code::Delete, ..) => {
                at.x = at.x.saturating_sub(usize::from(key.code == Code::Backspace));
                schedule(model, rows.get(at.y), at.x, EMPTY)?;
            }
            (Code::Home, ..) => at.x = 0,
            (Code::Enter, ..) => model.seek(&(at.x + 1).to_string())?,
            _ => return Ok(Response::Ignored),
        }
        self.cursor = at;
        Ok(Response::Used)
    }

    fn mouse(&mut self, _model: &mut Model, _event: Mouse) -> Result<bool> {
        Ok(false)
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas) {
        draw(model, canvas, Some(self.cursor));
    }

    fn help(&self) -> Option<&'static str> {
        Some(HELP)
    }
}

fn timeline_rows(model: &Model) -> Vec<PartLine> {
    explain::timeline_rows(&model.document().song, model.analysis())
}

fn scheduled(model: &Model, name: u8) -> &[char] {
    let mut schedule = model.document().song.arrangement.schedule.iter();
    schedule.find(|(other, _)| *other == name).map_or(&[], |(_, row)| row)
}

fn schedule(model: &mut Model, part: Option<&PartLine>, bar: usize, stored: char) -> Result<()> {
    let Some(part) = part else { bail!("the grid has no parts to schedule; ] and a name begin one") };
    // A row as long as the song keeps the song's length as it is.
    let mut row = scheduled(model, part.name).to_vec();
    let bars = model.document().song.bars as usize;
    row.resize(row.len().max(bars).max(bar + 1), EMPTY);
    row[bar] = stored;
    let text = row.chunks(4).map(String::from_iter).collect::<Vec<_>>().join(" ");
    let name = cell::digit(part.name.into()).to_string();
    let mut values = vec![(vec!["schedule", name.as_str()], Some(text.into()))];
    if bar >= bars && model.document().text()?.get("bars").is_some() {
        values.push((vec!["bars"], Some((bar as i64 + 1).into())));
    }
    model.set_values(values)
}

/// The ruler, the labels and the cells. They turn a page at a time, with the cursor or else the playhead.
fn timeline_areas(model: &Model, cursor: Option<Place>) -> (Area, Area, GridView) {
    let layout = model.layout();
    let mut area = layout.timeline;
    let labels = area.cut_left(LABEL_COLUMNS * layout.font.width);
    let ruler = area.cut_top(layout.font.height);
    let mut grid_view = GridView { area, font: layout.font, first: Place::default() };
    let (columns, rows) = grid_view.span();
    let playhead = Place::new(model.bar_index(), 0);
    let page = (columns / 4 * 4).max(1);
    let followed = cursor.unwrap_or(playhead);
    grid_view.first = Place::new(followed.x / page * page, (followed.y + 1).saturating_sub(rows));
    (ruler, Area { y: area.y, height: area.height, ..labels }, grid_view)
}

/// The ruler seeks, a label switches its part, and a cell opens the panel with its cursor there.
pub fn click(model: &mut Model, cursor: Option<Place>, point: (usize, usize)) -> Result<Option<Timeline>> {
    let (ruler, labels, grid_view) = timeline_areas(model, cursor);
    let at = grid_view.place_at(point);
    if ruler.locate(point).is_some() {
        model.seek(&(at.x + 1).to_string())?;
    } else if labels.locate(point).is_some() {
        model.toggle_part(&(at.y + 1).to_string())?;
    } else if grid_view.area.locate(point).is_some() && at.y < timeline_rows(model).len() {
        return Ok(Some(Timeline { cursor: Place::new(at.x.min(MOST_BARS as usize - 1), at.y) }));
    }
    Ok(None)
}

pub fn draw(model: &Model, canvas: &mut Canvas, cursor: Option<Place>) {
    let theme = model.theme();
    let song = &model.document().song;
    let snapshot = &model.engine_view.snapshot;
    let (ruler, mut labels, grid_view) = timeline_areas(model, cursor);
    let rows = timeline_rows(model);
    let font = grid_view.font;
    let (columns, visible_rows) = grid_view.span();
    let width = GridView::cell_size(grid_view.font).0;
    let key = |index: usize| {
        model.preferences.bindings.key_for(&format!("part {}", index + 1)).filter(|key| key.len() < 4)
    };
    let keys: Vec<String> =
        (0..explain::parts(model.analysis()).len()).map(|index| key(index).unwrap_or_default()).collect();
    let bars = grid_view.first.x..grid_view.first.x + columns;
    for (column, bar) in bars.clone().enumerate() {
        let mut label = Area { x: ruler.x + column * width, width: (columns - column) * width, ..ruler };
        if bar.is_multiple_of(4) && bar < song.bars as usize {
            canvas.write(font, &mut label.clone(), &(bar + 1).to_string(), theme.quiet);
        }
        let is_loop = song.loop_tick == Some(song.meter.start_of(bar as u32 + 1));
        if is_loop || song.arrangement.cues.contains_key(&(bar as u64 + 1)) {
            canvas.fill(
                label.cut_left(width - 1).cut_bottom(2),
                if is_loop { theme.logic } else { theme.sound },
            );
        }
    }
    for (y, part) in rows.iter().enumerate().skip(grid_view.first.y).take(visible_rows) {
        let is_off = snapshot.variables.get(part.name) == OFF;
        let is_pending = snapshot.waiting.iter().any(|timed| timed.command.variable() == Some(part.name));
        let toggles = snapshot.waiting.iter().any(|timed| timed.command == Command::Toggle(part.name));
        let colour = if is_pending {
            theme.cursor
        } else if is_off {
            theme.idle
        } else {
            theme.text
        };
        let label = if toggles {
            if is_off { "→ on" } else { "→ off" }
        } else {
            part.label.split(':').next().unwrap_or_default()
        };
        let mut line = labels.cut_top(font.height).cut_left(labels.width.saturating_sub(font.width));
        canvas.write(font, &mut line, &format!("{:<4}", keys.get(y).map_or("", String::as_str)), theme.ruler);
        canvas.write(font, &mut line, &format!("{} {label}", cell::digit(part.name.into())), colour);
        let row = scheduled(model, part.name);
        for bar in bars.clone().take_while(|bar| *bar < row.len().max(song.bars as usize)) {
            let is_silent = row.iter().take(bar + 1).rfind(|cell| **cell != EMPTY) == Some(&OFF);
            let colours = if is_silent { (theme.idle, None) } else { (theme.data, Some(theme.held)) };
            grid_view.paint_cell(canvas, Place::new(bar, y), row.get(bar).copied().unwrap_or(EMPTY), colours);
        }
    }
    if let Some(cell) = grid_view.cell(Place::new(model.bar_index(), grid_view.first.y)) {
        let ticks = song.meter.ticks_per_bar();
        let x = cell.x + (snapshot.t % ticks * width as u64 / ticks) as usize;
        canvas.fill(
            Area::new(x, ruler.y, font.width / 4, (rows.len().min(visible_rows) + 1) * font.height),
            theme.bang,
        );
    }
    if let Some(cell) = cursor.and_then(|at| grid_view.cell(at)) {
        canvas.outline(cell, font.width / 4, theme.cursor);
    }
}
