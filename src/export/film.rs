//! The frames of a plan: the screen, with the running grid beside it if that is asked for.

use super::{Export, Progress};
use crate::engine::{Engine, Typing, Wants};
use crate::error::Result;
use crate::eval::GridAnalysis;
use crate::grid::{LIMIT, Place};
use crate::picture::palette::{COLOURS, PALETTES};
use crate::picture::{HEIGHT, WIDTH};
use crate::time::Exact;
use crate::view::{Area, Canvas, FONTS, Font, GridView, ThemeName};

pub struct Film {
    pub engine: Engine,
    start: crate::time::Cycle,
    /// The engine's revision and the screen's time, for the frame on the canvas.
    drawn: Option<(u64, f64)>,
    /// For a format with a frame rate of its own, which would judder if it picked among the 60.
    pub is_exact: bool,
    /// That of the frame on the canvas.
    palette: [u32; COLOURS],
    beside: Option<GridView>,
    /// A line under the grid has the tempo and the prompt.
    shows_typing: bool,
    screen_scale: usize,
    pub canvas: Canvas,
    /// How much the encoder still has to enlarge the canvas.
    pub scale: usize,
}

impl Film {
    pub fn new(export: &Export, usual_scale: u16) -> Self {
        let scale = usize::from(export.options.scale.unwrap_or(usual_scale));
        let beside = export.options.grid.then(|| grid_view(export, HEIGHT * scale));
        let (screen_scale, scale) = if export.options.grid { (scale, 1) } else { (1, scale) };
        let left =
            beside.map_or(0, |grid_view| (grid_view.area.right() + grid_view.area.x).next_multiple_of(2));
        let mut canvas = Canvas::default();
        canvas.reset((left + WIDTH * screen_scale, HEIGHT * screen_scale), 0);
        let engine = export.plan.silent_engine(Wants { picture: true, ..Wants::default() });
        Self {
            engine,
            start: export.plan.cycle(export.plan.from),
            drawn: None,
            is_exact: false,
            palette: PALETTES[0].colours,
            beside,
            shows_typing: export.plan.performance.has_typing(),
            screen_scale,
            canvas,
            scale,
        }
    }

    /// Every colour that the frame on the canvas can have.
    pub fn colours(&self) -> Vec<u32> {
        [self.palette.to_vec(), ThemeName::Dark.colours().all()].concat()
    }

    /// Draws the frame for a time within the export. Says whether it may differ from the last one.
    pub fn show(&mut self, time: Exact, progress: &Progress) -> Result<bool> {
        // A tick at a time, since the frame may be hours away.
        let end = self.start + time.cycle();
        while self.engine.next_tick().cycle() < end {
            progress.check()?;
            self.engine.run_until(self.engine.next_tick().cycle() + 1);
        }
        self.engine.run_until(end);
        let screen_time = self.engine.screen_time(self.is_exact);
        let moment = Some((self.engine.revision(), screen_time));
        if std::mem::replace(&mut self.drawn, moment) == moment {
            return Ok(false);
        }
        let song = self.engine.song();

        let theme = ThemeName::Dark.colours();
        if let Some(mut grid_view) = self.beside {
            let snapshot = self.engine.snapshot(None);
            let typing = self.engine.typing().cloned();
            let mut grid = self.engine.running_grid().clone();
            for (place, cell) in
                typing.iter().flat_map(|typing| &typing.held).filter(|(at, _)| at.x.max(at.y) < LIMIT)
            {
                grid = grid.grown_to((place.x + 1, place.y + 1));
                grid.set(*place, *cell);
            }
            let analysis =
                GridAnalysis::new(&grid, song.dialect, Some(snapshot.live()), &song.kit, &song.art);
            let mut line =
                grid_view.area.cut_bottom(if self.shows_typing { grid_view.font.height * 3 / 2 } else { 0 });
            typing.iter().for_each(|typing| grid_view.turn_page_to(typing.cursor));
            self.canvas.pixels.fill(theme.background);
            grid_view.paint(&mut self.canvas, &analysis, &snapshot.fired, theme);
            grid_view.paint_music(&mut self.canvas, &analysis, song.meter, &snapshot.tune_playheads, theme);
            let position =
                format!("bar {}  {:.1} bpm  ", song.meter.bar_of(snapshot.t), snapshot.tempo.bpm.value());
            self.canvas.write(grid_view.font, &mut line, &position, theme.quiet);
            if let Some(Typing { cursor, prompt, .. }) = typing {
                grid_view.paint_cell(
                    &mut self.canvas,
                    cursor,
                    grid.get(cursor),
                    (theme.background, Some(theme.cursor)),
                );
                let prompt = prompt.map_or(String::new(), |typed| format!("> {typed}"));
                self.canvas.write(grid_view.font, &mut line, &prompt, theme.text);
            }
        }
        let picture = self.engine.picture_at(screen_time);
        self.palette = picture.palette;
        self.canvas.picture(&picture, self.canvas.width - WIDTH * self.screen_scale, 0, self.screen_scale);
        Ok(true)
    }
}

/// The largest type in which the rows of every grid fit beside the screen, or else the smallest.
fn grid_view(export: &Export, height: usize) -> GridView {
    const MOST_COLUMNS: usize = 120;
    let (columns, rows) = export.plan.performance.used_grid_size();
    let (fewest_columns, more_rows) = if export.plan.performance.has_typing() { (40, 3) } else { (16, 1) };
    let (columns, rows) = ((columns + 2).clamp(fewest_columns, MOST_COLUMNS), rows + more_rows);
    let fits = |font: &&Font| {
        (rows + 1) * font.height <= height && columns * GridView::cell_size(font).0 <= 2 * height
    };
    let font = FONTS.iter().rev().find(fits).unwrap_or(&FONTS[0]);
    let area =
        Area::new(font.width, font.width, columns * GridView::cell_size(font).0, height - 2 * font.width);
    GridView { area, font, first: Place::default() }
}
