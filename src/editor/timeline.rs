//! The schedule as a timeline: a row for each part, a column for each bar.

use super::{Code, Editor, Focus, Key, stepped};
use crate::command::Command;
use crate::error::{Result, bail};
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY, OFF};
use crate::song::explain::{self, PartLine};
use crate::time::MOST_BARS;
use crate::view::{Area, Canvas, GridView};

pub const HELP: &str = "arrows move · a character is stored in the part's variable at that bar: - silences it, a dot leaves it as it \
                        was · Enter plays from the bar · Escape closes";
const LABEL_COLUMNS: usize = 15;

impl Editor {
    /// The bar that is playing, from 0.
    pub(super) fn bar_index(&self) -> usize {
        self.document().song.meter.bar_of(self.engine_view.snapshot.t) as usize - 1
    }

    fn timeline_rows(&self) -> Vec<PartLine> {
        explain::timeline_rows(&self.document().song, self.analysis())
    }

    fn scheduled(&self, name: u8) -> &[char] {
        let mut schedule = self.document().song.arrangement.schedule.iter();
        schedule.find(|(other, _)| *other == name).map_or(&[], |(_, row)| row)
    }

    pub(super) fn timeline_key(&mut self, key: Key, mut at: Place) -> Result<bool> {
        let rows = self.timeline_rows();
        match (key.code, key.code.arrow(), key.typed().filter(|typed| !typed.is_whitespace())) {
            _ if key.ctrl || key.alt => return Ok(false),
            (_, Some((dx, dy)), _) => {
                at = Place::new(stepped(at.x, dx, MOST_BARS as usize), stepped(at.y, dy, rows.len()))
            }
            (_, _, Some(typed)) => {
                self.schedule(rows.get(at.y), at.x, typed)?;
                at.x = stepped(at.x, 1, MOST_BARS as usize);
            }
            (Code::Backspace | Code::Delete, ..) => {
                at.x = at.x.saturating_sub(usize::from(key.code == Code::Backspace));
                self.schedule(rows.get(at.y), at.x, EMPTY)?;
            }
            (Code::Home, ..) => at.x = 0,
            (Code::Enter, ..) => self.seek(&(at.x + 1).to_string())?,
            _ => return Ok(false),
        }
        self.focus = Focus::Timeline(at);
        Ok(true)
    }

    fn schedule(&mut self, part: Option<&PartLine>, bar: usize, stored: char) -> Result<()> {
        let Some(part) = part else { bail!("the grid has no parts to schedule; ] and a name begin one") };
        // A row as long as the song keeps the song's length as it is.
        let mut row = self.scheduled(part.name).to_vec();
        let bars = self.document().song.bars as usize;
        row.resize(row.len().max(bars).max(bar + 1), EMPTY);
        row[bar] = stored;
        let text = row.chunks(4).map(String::from_iter).collect::<Vec<_>>().join(" ");
        let name = cell::digit(part.name.into()).to_string();
        let mut values = vec![(vec!["schedule", name.as_str()], Some(text.into()))];
        if bar >= bars && self.document().text()?.get("bars").is_some() {
            values.push((vec!["bars"], Some((bar as i64 + 1).into())));
        }
        self.set_values(values)
    }

    /// The ruler, the labels and the cells. They turn a page at a time, with the cursor or else the playhead.
    fn timeline_areas(&self) -> (Area, Area, GridView) {
        let layout = self.layout();
        let mut area = layout.timeline;
        let labels = area.cut_left(LABEL_COLUMNS * layout.font.width);
        let ruler = area.cut_top(layout.font.height);
        let mut grid_view = GridView { area, font: layout.font, first: Place::default() };
        let (columns, rows) = grid_view.span();
        let playhead = Place::new(self.bar_index(), 0);
        let page = (columns / 4 * 4).max(1);
        let followed = if let Focus::Timeline(at) = self.focus { at } else { playhead };
        grid_view.first = Place::new(followed.x / page * page, (followed.y + 1).saturating_sub(rows));
        (ruler, Area { y: area.y, height: area.height, ..labels }, grid_view)
    }

    /// The ruler seeks, a label switches its part, and a cell takes the cursor.
    pub(super) fn click_timeline(&mut self, point: (usize, usize)) -> Result<()> {
        let (ruler, labels, grid_view) = self.timeline_areas();
        let at = grid_view.place_at(point);
        if ruler.locate(point).is_some() {
            self.seek(&(at.x + 1).to_string())?;
        } else if labels.locate(point).is_some() {
            self.toggle_part(&(at.y + 1).to_string())?;
        } else if grid_view.area.locate(point).is_some() && at.y < self.timeline_rows().len() {
            self.focus = Focus::Timeline(Place::new(at.x.min(MOST_BARS as usize - 1), at.y));
        }
        Ok(())
    }

    pub(super) fn draw_timeline(&self, canvas: &mut Canvas) {
        let theme = self.preferences.theme.colours();
        let song = &self.document().song;
        let snapshot = &self.engine_view.snapshot;
        let (ruler, mut labels, grid_view) = self.timeline_areas();
        let rows = self.timeline_rows();
        let font = grid_view.font;
        let (columns, visible_rows) = grid_view.span();
        let width = GridView::cell_size(grid_view.font).0;
        let key = |index: usize| {
            self.preferences.bindings.key_for(&format!("part {}", index + 1)).filter(|key| key.len() < 4)
        };
        let keys: Vec<String> =
            (0..explain::parts(self.analysis()).len()).map(|index| key(index).unwrap_or_default()).collect();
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
            canvas.write(
                font,
                &mut line,
                &format!("{:<4}", keys.get(y).map_or("", String::as_str)),
                theme.ruler,
            );
            canvas.write(font, &mut line, &format!("{} {label}", cell::digit(part.name.into())), colour);
            let row = self.scheduled(part.name);
            for bar in bars.clone().take_while(|bar| *bar < row.len().max(song.bars as usize)) {
                let is_silent = row.iter().take(bar + 1).rfind(|cell| **cell != EMPTY) == Some(&OFF);
                let colours = if is_silent { (theme.idle, None) } else { (theme.data, Some(theme.held)) };
                grid_view.paint_cell(
                    canvas,
                    Place::new(bar, y),
                    row.get(bar).copied().unwrap_or(EMPTY),
                    colours,
                );
            }
        }
        if let Some(cell) = grid_view.cell(Place::new(self.bar_index(), grid_view.first.y)) {
            let ticks = song.meter.ticks_per_bar();
            let x = cell.x + (snapshot.t % ticks * width as u64 / ticks) as usize;
            canvas.fill(
                Area::new(x, ruler.y, font.width / 4, (rows.len().min(visible_rows) + 1) * font.height),
                theme.bang,
            );
        }
        if let Focus::Timeline(at) = self.focus {
            grid_view.cell(at).inspect(|cell| canvas.outline(*cell, font.width / 4, theme.cursor));
        }
    }
}
