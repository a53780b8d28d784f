//! Where things are in the window.

use super::cursor::stepped;
use crate::chips::{Chip, Voice};
use crate::grid::Place;
use crate::picture::flashing::Tamer;
use crate::picture::{HEIGHT, WIDTH};
use crate::view::{Area, FONTS, Font, GridView, scope};
use std::time::Duration;

pub struct Layout {
    /// For all but the grid.
    pub font: &'static Font,
    pub header: Area,
    pub grid_view: GridView,
    pub screen: Area,
    pub scopes: Vec<(Voice, Area)>,
    pub timeline: Area,
    pub hint: Area,
    pub message: Area,
}

impl Layout {
    pub fn screen_scale(&self) -> usize {
        (self.screen.width / WIDTH).max(1)
    }

    /// A panel's place: the lower part of the grid's.
    pub fn panel(&self, lines: usize) -> Area {
        { self.grid_view.area }.cut_bottom(lines * self.font.height)
    }
}

/// The largest font that leaves room for 128 columns and so many lines, and never the tiny one unless it must be.
fn font_for((width, height): (usize, usize), lines: usize) -> usize {
    let fitting = FONTS
        .iter()
        .rposition(|font| 128 * font.width <= width && lines * font.height <= height)
        .unwrap_or(0);
    fitting.max(usize::from(width >= 800 && height >= 480))
}

/// The grid's type grows later than the rest, so that a larger window shows more of the song.
fn fitting_font(size: (usize, usize)) -> usize {
    font_for(size, 56)
}

/// What part of the grid is looked at, and how large.
pub struct Viewport {
    /// The window's, in pixels.
    pub size: (usize, usize),
    /// The cell at the top left.
    pub scroll: Place,
    /// Font sizes above or below the one that suits the window.
    pub zoom: i32,
    /// The person wants the other of the picture and the piano roll than suits the song.
    pub swaps_picture: bool,
    pub projects_grid: bool,
    /// How many quarters of the picture show through that grid.
    pub grid_dimness: u32,
    /// While the projector softens flashes: what it last showed, and when.
    pub tamer: Option<(Tamer, Duration)>,
}

impl Viewport {
    pub fn new(zoom: i32) -> Self {
        Self {
            size: (1280, 720),
            scroll: Place::default(),
            zoom,
            swaps_picture: false,
            projects_grid: false,
            grid_dimness: 0,
            tamer: None,
        }
    }

    fn grid_font(&self) -> usize {
        stepped(fitting_font(self.size), self.zoom, FONTS.len())
    }

    pub fn zoom_by(&mut self, step: i32) {
        self.zoom = stepped(self.grid_font(), step, FONTS.len()) as i32 - fitting_font(self.size) as i32;
    }

    pub fn layout(&self, chip: Chip) -> Layout {
        let font = &FONTS[font_for(self.size, 42)];
        let (width, height) = self.size;
        let gap = font.width;
        let mut rest = Area::new(0, 0, width, height);
        let header = rest.cut_top(font.height * 3 / 2);
        let message = rest.cut_bottom(font.height * 3 / 2);
        let hint = rest.cut_bottom(2 * font.height);
        rest = rest.inset(gap);
        let scale = (width * 2 / 5 / WIDTH).min(height * 11 / 20 / HEIGHT).max(1);
        let mut side = rest.cut_right(WIDTH * scale);
        rest.cut_right(gap);
        let screen = side.cut_top(HEIGHT * scale);
        let voices: Vec<Voice> = chip.voices().collect();
        let mut scopes = Vec::new();
        for row in voices.chunks(if voices.len() > 6 { 4 } else { 5 }) {
            side.cut_top(gap);
            let strip = side.cut_top(font.height * if voices.len() > 6 { 3 } else { 4 });
            scopes.extend(scope::side_by_side(row, strip, font));
        }
        side.cut_top(gap);
        let grid_view = GridView { area: rest, font: &FONTS[self.grid_font()], first: self.scroll };
        Layout { font, header, grid_view, screen, scopes, timeline: side, hint, message }
    }
}
