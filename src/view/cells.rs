//! Painting the grid, each cell in the colours of its role.

use super::{Area, Canvas, Font, Theme};
use crate::eval::tune::{BAR_LINE, Spot};
use crate::eval::{GridAnalysis, Operator, Role};
use crate::grid::Place;
use crate::grid::cell::EMPTY;

const RULER_EVERY: usize = 8;

/// Where the grid's cells fall on a canvas.
#[derive(Clone, Copy)]
pub struct GridView {
    pub area: Area,
    pub font: &'static Font,
    /// The cell at the top left.
    pub first: Place,
}

impl GridView {
    /// For a view that cannot be scrolled: a grid too large for it turns by pages.
    pub fn turn_page_to(&mut self, place: Place) {
        let (across, down) = self.span();
        let first = |line: usize, span: usize| line.min(crate::grid::LIMIT) / span.max(1) * span;
        self.first = Place::new(first(place.x, across), first(place.y, down));
    }

    /// A little wider than the font, so that columns read as easily as rows.
    pub fn cell_size(font: &Font) -> (usize, usize) {
        (font.width + font.width / 4 + font.width / 4 % 2, font.height)
    }

    /// How many columns and rows show.
    pub fn span(&self) -> (usize, usize) {
        let (width, height) = Self::cell_size(self.font);
        (self.area.width / width, self.area.height / height)
    }

    pub fn cell(&self, place: Place) -> Option<Area> {
        let (width, height) = Self::cell_size(self.font);
        let (columns, rows) = self.span();
        let (x, y) = Area::new(self.first.x, self.first.y, columns, rows).locate((place.x, place.y))?;
        Some(Area::new(self.area.x + x * width, self.area.y + y * height, width, height))
    }

    /// The nearest cell to a point.
    pub fn place_at(&self, (x, y): (usize, usize)) -> Place {
        let (width, height) = Self::cell_size(self.font);
        Place::new(
            self.first.x + x.saturating_sub(self.area.x) / width,
            self.first.y + y.saturating_sub(self.area.y) / height,
        )
    }

    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        let (columns, rows) = self.span();
        let first = self.first;
        (0..rows).flat_map(move |y| (0..columns).map(move |x| Place::new(first.x + x, first.y + y)))
    }

    pub fn paint_cell(
        &self,
        canvas: &mut Canvas,
        place: Place,
        character: char,
        (ink, paper): (u32, Option<u32>),
    ) {
        let Some(cell) = self.cell(place) else { return };
        if let Some(paper) = paper {
            canvas.fill(cell, paper);
        }
        if character == EMPTY {
            let side = (self.font.width / 4).max(1);
            canvas.fill(
                Area::new(cell.x + (cell.width - side) / 2, cell.y + (cell.height - side) / 2, side, side),
                ink,
            );
        } else {
            canvas.glyph(self.font, cell.x + (cell.width - self.font.width) / 2, cell.y, character, ink);
        }
    }

    /// `fired` is in reading order.
    pub fn paint(&self, canvas: &mut Canvas, analysis: &GridAnalysis, fired: &[Place], theme: &Theme) {
        for place in self.places().filter(|place| analysis.grid().index(*place).is_some()) {
            let flashes = analysis.operator(place).is_some() && fired.binary_search(&place).is_ok();
            let colours =
                if flashes { (theme.background, Some(theme.flash)) } else { colours(analysis, place, theme) };
            self.paint_cell(canvas, place, shown(analysis, place), colours);
        }
    }
}

/// Between the words of a comment, or the values of a word, nothing is drawn.
pub fn shown(analysis: &GridAnalysis, place: Place) -> char {
    match analysis.grid().get(place) {
        EMPTY if analysis.role(place) == Role::Comment => ' ',
        EMPTY if analysis.word(place).is_some_and(|row| row.is_space(place)) => ' ',
        cell => cell,
    }
}

pub fn operator_colour(analysis: &GridAnalysis, operator: &Operator, theme: &Theme) -> u32 {
    let mut families = analysis.dialect().families().iter();
    match families
        .find(|family| family.operators.iter().any(|other| other.glyph == operator.glyph))
        .map(|family| family.name)
    {
        Some("Sound" | "Control" | "Output") => theme.sound,
        Some("Picture") => theme.picture,
        _ => theme.logic,
    }
}

/// A cell's ink, and its paper if it has any.
pub fn colours(analysis: &GridAnalysis, place: Place, theme: &Theme) -> (u32, Option<u32>) {
    let role = analysis.role(place);
    let is_empty = analysis.grid().get(place) == EMPTY;
    let on_ruler = place.x.is_multiple_of(RULER_EVERY) && place.y.is_multiple_of(RULER_EVERY);
    let spot = analysis.spot(place).map(|(_, spot)| spot);
    if let Some(row) = analysis.word(place).filter(|_| role == Role::Data && !analysis.is_idle(place)) {
        return match analysis.grid().get(place) {
            _ if place.y == row.at.y && place.x < row.name_end() => (theme.sound, Some(theme.held)),
            BAR_LINE => (theme.comment, None),
            EMPTY if !row.has_bar_lines || row.bar_at(place).is_none() => (theme.dot, None),
            EMPTY => (theme.ruler, Some(theme.held)),
            _ => (theme.input, Some(theme.held)),
        };
    }
    match role {
        Role::Loose if is_empty => (if on_ruler { theme.ruler } else { theme.dot }, None),
        Role::Loose => (theme.quiet, None),
        Role::Comment => (theme.comment, None),
        Role::Data if matches!(spot, Some(Spot::Spare)) => {
            (if is_empty { theme.dot } else { theme.comment }, None)
        }
        Role::Data if matches!(spot, Some(Spot::BarLine)) => (theme.comment, None),
        _ if analysis.is_idle(place) => (theme.idle, (role == Role::Operator).then_some(theme.held)),
        Role::Operator => match analysis.operator(place) {
            Some(operator) => (theme.background, Some(operator_colour(analysis, operator, theme))),
            None => (theme.logic, Some(theme.held)),
        },
        Role::Bang => (theme.bang, Some(theme.held)),
        Role::Output => (theme.output, Some(theme.held)),
        Role::Input | Role::Data if is_empty => (theme.ruler, Some(theme.held)),
        Role::Input => (theme.input, Some(theme.held)),
        Role::Data if matches!(spot, Some(Spot::LaneLetter(_))) => (theme.lane, None),
        Role::Data if matches!(spot, Some(Spot::Mark { .. })) => (theme.lane, Some(theme.held)),
        Role::Data => (theme.data, Some(theme.held)),
    }
}
