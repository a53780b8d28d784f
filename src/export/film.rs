//! The frames of a plan: the screen, with the running grid beside it if that is asked for.

use super::audio::fade_gain;
use super::roll_film::RollFilm;
use super::{Export, Progress};
use crate::engine::{Engine, Typing, Wants};
use crate::error::Result;
use crate::eval::GridAnalysis;
use crate::grid::{LIMIT, Place};
use crate::picture::palette::{COLOURS, PALETTES, rgb};
use crate::picture::{HEIGHT, WIDTH};
use crate::time::Exact;
use crate::view::{Area, Canvas, FONTS, Font, GridView, ThemeName};
use std::ops::Range;

pub struct Film {
    pub engine: Engine,
    start: crate::time::Cycle,
    /// The engine's revision and the screen's time, for the frame on the canvas.
    drawn: Option<(u64, f64)>,
    /// For a format with a frame rate of its own, which would judder if it picked among the 60.
    pub is_exact: bool,
    /// That of the frame on the canvas.
    palette: [u32; COLOURS],
    /// From 0 to 1, likewise.
    brightness: f32,
    /// In seconds of the export.
    fade: Range<f64>,
    /// It stands in for a screen on which nothing is ever drawn.
    roll: Option<RollFilm>,
    beside: Option<GridView>,
    /// A line under the grid has the tempo and the prompt.
    shows_typing: bool,
    screen_scale: usize,
    pub canvas: Canvas,
    /// How much the encoder still has to enlarge the canvas.
    pub scale: usize,
}

impl Film {
    /// For a still of the screen itself.
    pub fn of_screen(export: &Export, usual_scale: u16) -> Self {
        Self::new(export, usual_scale, None)
    }

    /// For a video, which shows the roll if the song has no picture.
    pub fn of_song(export: &Export, usual_scale: u16) -> Result<Self> {
        let has_picture = export.plan.performance.has_picture(export.plan.to, &|| export.progress.check())?;
        let roll = if has_picture { None } else { Some(RollFilm::new(export)?) };
        Ok(Self::new(export, usual_scale, roll))
    }

    fn new(export: &Export, usual_scale: u16, roll: Option<RollFilm>) -> Self {
        let scale = usize::from(export.options.scale.unwrap_or(usual_scale));
        let beside = export.options.grid.then(|| grid_view(export, HEIGHT * scale));
        let (screen_scale, scale) =
            if export.options.grid || roll.is_some() { (scale, 1) } else { (1, scale) };
        let left =
            beside.map_or(0, |grid_view| (grid_view.area.right() + grid_view.area.x).next_multiple_of(2));
        let mut canvas = Canvas::default();
        canvas.reset((left + WIDTH * screen_scale, HEIGHT * screen_scale), 0);
        let engine = export.plan.silent_engine(Wants { picture: true, ..Wants::default() });
        let seconds = export.plan.duration().seconds();
        Self {
            brightness: 1.0,
            fade: (seconds - export.options.fade.unwrap_or(0.0)).max(0.0)..seconds,
            roll,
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
        let colours = self.palette.into_iter().chain(ThemeName::Dark.colours().all());
        colours.map(|colour| dimmed(colour, self.brightness)).collect()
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
        let into_fade = (time.seconds() - self.fade.start) / (self.fade.end - self.fade.start);
        let is_fading = !self.fade.is_empty() && into_fade > 0.0;
        if std::mem::replace(&mut self.drawn, moment) == moment && self.roll.is_none() && !is_fading {
            return Ok(false);
        }
        if let Some(grid_view) = self.beside {
            self.draw_grid(grid_view);
        }
        let scale = self.screen_scale;
        let screen = Area::new(self.canvas.width - WIDTH * scale, 0, WIDTH * scale, HEIGHT * scale);
        match self.roll.as_mut().filter(|_| !self.engine.is_blacked_out()) {
            Some(roll) => roll.draw(&mut self.canvas, screen, end, progress)?,
            None => {
                let picture = self.engine.picture_at(screen_time);
                self.palette = picture.palette;
                self.canvas.picture(&picture, screen.x, 0, scale);
            }
        }
        if is_fading {
            self.brightness = fade_gain(into_fade.min(1.0) as f32);
            self.canvas.pixels.iter_mut().for_each(|pixel| *pixel = dimmed(*pixel, self.brightness));
        }
        Ok(true)
    }

    fn draw_grid(&mut self, mut grid_view: GridView) {
        let song = self.engine.song();
        let theme = ThemeName::Dark.colours();
        let snapshot = self.engine.snapshot(None);
        let typing = self.engine.typing().cloned();
        let mut grid = self.engine.running_grid().clone();
        for (place, cell) in
            typing.iter().flat_map(|typing| &typing.held).filter(|(at, _)| at.x.max(at.y) < LIMIT)
        {
            grid = grid.grown_to((place.x + 1, place.y + 1));
            grid.set(*place, *cell);
        }
        let analysis = GridAnalysis::new(&grid, song.dialect, Some(snapshot.live()), &song.kit, &song.art);
        let mut line =
            grid_view.area.cut_bottom(if self.shows_typing { grid_view.font.height * 3 / 2 } else { 0 });
        typing.iter().for_each(|typing| grid_view.turn_page_to(typing.cursor));
        self.canvas.pixels.fill(theme.background);
        grid_view.paint(&mut self.canvas, &analysis, &snapshot.fired, theme);
        let extent = song.extent_with(analysis.tunes());
        grid_view.paint_music(
            &mut self.canvas,
            &analysis,
            (song.meter, &extent),
            &snapshot.tune_playheads,
            theme,
        );
        let position = format!("bar {}  {:.1} bpm  ", snapshot.bar.number, snapshot.tempo.bpm.value());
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
}

fn dimmed(colour: u32, brightness: f32) -> u32 {
    let [red, green, blue] = rgb(colour).map(|level| (f32::from(level) * brightness) as u8);
    u32::from_be_bytes([0, red, green, blue])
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
