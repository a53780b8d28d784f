//! The cursor and the selection.

use super::Model;
use crate::editor::stepped;
use crate::error::{Error, Result, excerpt};
use crate::eval::Kind;
use crate::grid::{LIMIT, Place};
use crate::view::Area;

#[derive(Default)]
pub struct Cursor {
    pub place: Place,
    /// The selection's other corner.
    pub anchor: Place,
    /// The column that Enter goes back to.
    pub margin: usize,
    /// Typing leaves the cursor where it is.
    pub stays: bool,
    /// A MIDI keyboard's notes go into the grid.
    pub enters_notes: bool,
    /// A note does not sound as it is typed or nudged.
    pub types_silently: bool,
    /// The button that is down went down on the grid.
    pub is_selecting: bool,
}

impl Cursor {
    pub fn selection(&self) -> Area {
        let a = self.place;
        let b = self.anchor;
        Area::new(a.x.min(b.x), a.y.min(b.y), a.x.abs_diff(b.x) + 1, a.y.abs_diff(b.y) + 1)
    }
}

pub fn places(area: Area) -> impl Iterator<Item = Place> + Clone {
    (area.y..area.bottom()).flat_map(move |y| (area.x..area.right()).map(move |x| Place::new(x, y)))
}

impl Model {
    pub fn go_to(&mut self, place: Place, selecting: bool) {
        self.cursor.place = Place::new(place.x.min(LIMIT - 1), place.y.min(LIMIT - 1));
        self.cursor.anchor = if selecting { self.cursor.anchor } else { self.cursor.place };
        self.cursor.margin = self.cursor.place.x;
        self.reveal_cursor();
    }

    pub fn walk(&mut self, (dx, dy): (i32, i32), distance: i32, selecting: bool) -> Result<()> {
        self.go_to(
            Place::new(
                stepped(self.cursor.place.x, dx * distance, LIMIT),
                stepped(self.cursor.place.y, dy * distance, LIMIT),
            ),
            selecting,
        );
        Ok(())
    }

    pub fn reveal_cursor(&mut self) {
        let (columns, rows) = self.layout().grid_view.span();
        let follow =
            |first: usize, at: usize, span: usize| first.min(at).max((at + 1).saturating_sub(span.max(1)));
        self.viewport.scroll = Place::new(
            follow(self.viewport.scroll.x, self.cursor.place.x, columns),
            follow(self.viewport.scroll.y, self.cursor.place.y, rows),
        );
    }

    /// Moves along the row, as typing does.
    pub fn advance(&mut self, distance: i32) {
        let margin = self.cursor.margin;
        self.go_to(
            Place::new(
                stepped(self.cursor.place.x, if self.cursor.stays { 0 } else { distance }, LIMIT),
                self.cursor.place.y,
            ),
            false,
        );
        self.cursor.margin = margin.min(self.cursor.place.x);
    }

    pub fn find(&mut self, text: &str) -> Result<()> {
        if !text.is_empty() {
            self.memory.sought = text.replace(' ', ".");
        }
        let wanted: Vec<char> = self.memory.sought.chars().collect();
        let grid = self.analysis().grid();
        let is_match =
            |place: &Place| !wanted.is_empty() && grid.row(place.y)[place.x..].starts_with(&wanted);
        let mut matches = places(Area::new(0, 0, grid.width(), grid.height())).filter(is_match);
        let found = matches.clone().find(|place| *place > self.cursor.place).or_else(|| matches.next());
        self.go_to(
            found.ok_or_else(|| {
                Error::new(format!("`{}` is not in the grid", excerpt(&self.memory.sought)))
            })?,
            false,
        );
        Ok(())
    }

    /// The value of an input of this kind: the cell under the cursor, or else one of its operator's.
    pub fn input_near_cursor(&self, kind: Kind) -> Option<usize> {
        let analysis = self.analysis();
        if let Some(reading) =
            analysis.destination(self.cursor.place).filter(|reading| reading.port.kind == kind)
        {
            return Some(reading.port.read(analysis.grid().get(self.cursor.place)).value as usize);
        }
        let at = analysis
            .operator(self.cursor.place)
            .map(|_| self.cursor.place)
            .or(analysis.destination(self.cursor.place).map(|reading| reading.at))?;
        let port = analysis.operator(at)?.ports.iter().find(|port| port.kind == kind)?;
        Some(port.read(analysis.grid().get(at.offset(port.offset, 0)?)).value as usize)
    }
}
