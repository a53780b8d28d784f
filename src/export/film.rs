//! The frames of a plan: the screen, with the running grid beside it if that is asked for.

use super::{Job, Watch};
use crate::engine::{Sequencer, Wants};
use crate::error::Result;
use crate::eval::Survey;
use crate::grid::Place;
use crate::screen::{self, HEIGHT, WIDTH};
use crate::time::Exact;
use crate::view::{Area, Canvas, FONTS, Font, Lattice, ThemeName};

pub struct Film {
    pub sequencer: Sequencer,
    start: crate::time::Cycle,
    drawn: Option<u64>,
    beside: Option<Lattice>,
    screen_scale: usize,
    pub canvas: Canvas,
    /// How much the encoder still has to enlarge the canvas.
    pub scale: usize,
}

/// Every colour that a frame can have.
pub fn colours() -> Vec<u32> {
    [screen::colour_table().to_vec(), ThemeName::Dark.colours().all()].concat()
}

impl Film {
    pub fn new(job: &Job, usual_scale: u16) -> Self {
        let scale = usize::from(job.options.scale.unwrap_or(usual_scale));
        let beside = job.options.grid.then(|| lattice(job, HEIGHT * scale));
        let (screen_scale, scale) = if job.options.grid { (scale, 1) } else { (1, scale) };
        let left = beside.map_or(0, |lattice| (lattice.area.right() + lattice.area.x).next_multiple_of(2));
        let mut canvas = Canvas::default();
        canvas.reset((left + WIDTH * screen_scale, HEIGHT * screen_scale), 0);
        let sequencer = job.plan.sequencer(Wants { picture: true, ..Wants::default() });
        Self {
            sequencer,
            start: job.plan.cycle(job.plan.from),
            drawn: None,
            beside,
            screen_scale,
            canvas,
            scale,
        }
    }

    /// Draws the frame for a time within the export. Says whether it may differ from the last one.
    pub fn show(&mut self, time: Exact, watch: &Watch) -> Result<bool> {
        // A tick at a time, since the frame may be hours away.
        let end = self.start + time.cycle();
        while self.sequencer.next_tick().cycle() < end {
            watch.check()?;
            self.sequencer.run_until(self.sequencer.next_tick().cycle() + 1);
        }
        self.sequencer.run_until(end);
        if self.drawn.replace(self.sequencer.revision) == Some(self.sequencer.revision) {
            return Ok(false);
        }
        let (song, state, theme) = (&self.sequencer.song, &self.sequencer.state, ThemeName::Dark.colours());
        if let Some(lattice) = self.beside {
            let survey = Survey::new(
                state.machine.grid(),
                song.dialect,
                Some(&state.machine.variables),
                &song.kit,
                &song.art,
            );
            self.canvas.pixels.fill(theme.background);
            lattice.paint(&mut self.canvas, &survey, &state.machine.fired, theme);
        }
        self.canvas.picture(
            &state.screen.picture(),
            self.canvas.width - WIDTH * self.screen_scale,
            0,
            self.screen_scale,
        );
        Ok(true)
    }
}

/// The largest type in which the rows of every grid fit beside the screen, or else the smallest.
fn lattice(job: &Job, height: usize) -> Lattice {
    const MOST_COLUMNS: usize = 120;
    let (columns, rows) = job.plan.performance.used_grid_size();
    let (columns, rows) = ((columns + 2).clamp(16, MOST_COLUMNS), rows + 1);
    let fits = |font: &&Font| {
        (rows + 1) * font.height <= height && columns * Lattice::cell_size(font).0 <= 2 * height
    };
    let font = FONTS.iter().rev().find(fits).unwrap_or(&FONTS[0]);
    let area =
        Area::new(font.width, font.width, columns * Lattice::cell_size(font).0, height - 2 * font.width);
    Lattice { area, font, first: Place::default() }
}
