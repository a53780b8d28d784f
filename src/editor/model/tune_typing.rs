//! Typing in a tune, such that its bar lines survive and its lanes stay under their notes.

use super::Model;
use super::draft::{Draft, trimmed};
use crate::chips::Voice;
use crate::error::{Error, Result, bail, excerpt};
use crate::eval::Kind;
use crate::eval::tune::{BAR_LINE, Row, Spot, TUNE, Tune, TuneReader};
use crate::grid::Place;
use crate::grid::cell::{self, COMMENT, EMPTY};

const PART: char = ']';

/// A place in a tune.
pub(super) struct InTune {
    pub place: Place,
    pub tune: Tune,
    /// The row of bars that it is in or under.
    pub row: Row,
    pub spot: Spot,
}

/// A row of bars, then its lanes.
pub(super) fn with_lanes(row: &Row) -> impl Iterator<Item = usize> + '_ {
    std::iter::once(row.y).chain(row.lanes.iter().map(|lane| lane.y))
}

pub(super) fn row_after(row: &Row) -> usize {
    with_lanes(row).last().unwrap_or(row.y) + 1
}

impl InTune {
    pub fn is_in_lane(&self) -> bool {
        self.place.y != self.row.y
    }

    pub fn has_bar_line(&self) -> bool {
        !self.row.columns.is_empty()
    }

    pub fn last_bar_line(&self) -> usize {
        self.row.bars.clone().last().map_or(self.row.columns.start, |bar| self.tune.bars[bar].columns.end)
    }

    /// The rows that move with a cell put in or taken out at a column.
    pub fn rows_moving_at(&self, x: usize) -> Vec<usize> {
        let first_line = self.row.columns.start;
        if x > first_line {
            return with_lanes(&self.row).collect();
        }
        self.tune.rows.iter().filter(|row| row.columns.start == first_line).flat_map(with_lanes).collect()
    }

    /// It is just after the bar line of a row that Enter began, and nothing has been typed there yet.
    fn is_on_fresh_row(&self, draft: &Draft) -> bool {
        self.row.y != self.tune.at.y
            && self.row.lanes.is_empty()
            && self.place.x == self.row.columns.start + 1
            && trimmed(&draft.cells(self.row.y, self.row.columns.clone())) == [BAR_LINE]
    }

    /// Types a cell, and gives the place where it went.
    pub fn put(&self, draft: &mut Draft, cell: char) -> Result<Place> {
        let Place { x, y } = self.place;
        let is_on_line = self.spot == Spot::BarLine;
        if is_on_line && cell == BAR_LINE {
            return Ok(self.place);
        }
        if self.is_in_lane() {
            // A mark must not change the rhythm, so it goes past the line.
            let place = Place::new(x + usize::from(is_on_line), y);
            draft.set(place, cell);
            return Ok(place);
        }
        if is_on_line {
            for y in self.rows_moving_at(x) {
                draft.replace(y, x..x, &[EMPTY])?;
            }
        }
        let is_at_end = self.has_bar_line()
            && x > self.last_bar_line()
            && trimmed(&draft.cells(y, x..self.row.columns.end)).is_empty();
        draft.set(self.place, cell);
        // A new bar is closed at once, so that it plays while it is being typed.
        if is_at_end && !matches!(cell, EMPTY | COMMENT) {
            let line = x + usize::from(cell != BAR_LINE);
            if line > x {
                draft.replace(y, line..line, &[BAR_LINE])?;
            }
            for lane in self.row.lanes.iter().filter(|lane| lane.columns.end >= self.row.columns.end) {
                if draft.get(Place::new(line, lane.y)) == EMPTY {
                    draft.set(Place::new(line, lane.y), BAR_LINE);
                }
            }
        }
        Ok(self.place)
    }
}

impl Model {
    /// A row of a tune goes on past the grid's edge.
    pub(super) fn in_tune(&self, place: Place) -> Option<InTune> {
        let analysis = self.analysis();
        let inside = Place::new(place.x.min(analysis.grid().width().checked_sub(1)?), place.y);
        let (tune, spot) = analysis.spot(inside)?;
        let spot = if inside == place { spot } else { Spot::Spare };
        Some(InTune { place, tune: tune.clone(), row: tune.row_at(place.y)?.clone(), spot })
    }

    pub(super) fn tune_at_cursor(&self) -> Result<InTune> {
        let here = self.in_tune(self.cursor.place).filter(InTune::has_bar_line);
        here.ok_or_else(|| Error::new("the cursor is not in a tune that has a bar line; `tune` begins one"))
    }

    /// As the person wrote it.
    pub(super) fn score(&self, tune: &Tune) -> Option<TuneReader<'_>> {
        TuneReader::new(self.analysis().tunes(), &self.document().grid, tune.at)
    }

    /// Gives false if the key is nothing special here.
    pub(super) fn type_in_tune(&mut self, cell: char) -> Result<bool> {
        let place = self.cursor.place;
        if cell == COMMENT && self.sharpen()? {
            return Ok(true);
        }
        let Some(here) = self.in_tune(place) else { return Ok(false) };
        let mut draft = self.draft();
        let typed_at = match cell {
            BAR_LINE if here.is_on_fresh_row(&draft) => return Ok(true),
            _ if here.is_on_fresh_row(&draft) && [TUNE.glyph, PART].contains(&cell) => {
                let start = Place::new(here.tune.at.x, place.y);
                draft.set(Place::new(here.row.columns.start, place.y), EMPTY);
                draft.set(start, cell);
                start
            }
            _ => here.put(&mut draft, cell)?,
        };
        draft.put_cursor(Place::new(typed_at.x + usize::from(!self.cursor.stays), typed_at.y));
        self.commit_draft(draft)?;
        self.audition(typed_at);
        Ok(true)
    }

    /// A sharp is the note's small letter.
    fn sharpen(&mut self) -> Result<bool> {
        let Some(place) = self.cursor.place.offset(if self.cursor.stays { 0 } else { -1 }, 0) else {
            return Ok(false);
        };
        let analysis = self.analysis();
        let sharp = self.document().grid.get(place).to_ascii_lowercase();
        let kind = analysis.spot(place).and(analysis.reader(place)).map(|reading| reading.port.kind);
        if !matches!(kind, Some(Kind::Note | Kind::Transpose)) || !('a'..='g').contains(&sharp) {
            return Ok(false);
        }
        self.write([(place, sharp)])?;
        self.audition(place);
        Ok(true)
    }

    /// Gives false if Backspace is nothing special here.
    pub(super) fn erase_back_in_tune(&mut self) -> Result<bool> {
        let left = self.cursor.place.offset(-1, 0).filter(|_| !self.cursor.stays);
        let Some(here) = left.and_then(|left| self.in_tune(left)).filter(InTune::has_bar_line) else {
            return Ok(false);
        };
        let Place { x, y } = here.place;
        let mut draft = self.draft();
        let rows = here.rows_moving_at(x);
        let is_last_input = here.spot != Spot::Backtick
            && x + 1 == here.row.columns.start
            && rows.iter().all(|other| *other == y || draft.get(Place::new(x, *other)) == EMPTY);
        let is_empty_bar =
            |x: &usize| here.row.bars.clone().any(|bar| here.tune.bars[bar].columns == (*x..*x));
        let gap = match here.spot {
            Spot::Cell { .. } => Some(x),
            Spot::BarLine if here.is_in_lane() => None,
            Spot::BarLine if here.row.bars.is_empty() => return Ok(false),
            // Only an empty bar loses a line. Taking out any other would change the rhythm of two bars.
            Spot::BarLine => [x, x + 1].into_iter().find(is_empty_bar),
            Spot::Input(_) if is_last_input => Some(x),
            _ => return Ok(false),
        };
        if let Some(x) = gap {
            for y in here.rows_moving_at(x) {
                draft.replace(y, x..x + 1, &[])?;
            }
        }
        draft.put_cursor(here.place);
        self.commit_draft(draft)?;
        Ok(true)
    }

    /// In a tune it starts a row of bars, or leaves the tune from a row that is still empty.
    pub fn next_row(&mut self) -> Result<()> {
        let Ok(here) = self.tune_at_cursor() else {
            self.go_to(Place::new(self.cursor.margin, self.cursor.place.y + 1), false);
            return Ok(());
        };
        let first_line = here.row.columns.start;
        let following = here.tune.rows.iter().find(|row| row.y > here.row.y);
        let mut draft = self.draft();
        if here.is_on_fresh_row(&draft) {
            draft.set(Place::new(first_line, here.row.y), EMPTY);
            draft.put_cursor(Place::new(here.tune.at.x, here.row.y));
        } else if let Some(row) = following.filter(|_| here.place.x < here.last_bar_line()) {
            draft.put_cursor(Place::new(row.columns.start + 1, row.y));
        } else {
            let y = row_after(&here.row);
            self.open_row(&mut draft, Place::new(here.tune.at.x, y))?;
            draft.set(Place::new(first_line, y), BAR_LINE);
            draft.put_cursor(Place::new(first_line + 1, y));
        }
        self.commit_draft(draft)
    }

    /// Begins a tune at the cursor, or below whatever is there.
    pub fn begin_tune(&mut self, voice: &str) -> Result<()> {
        if self.document().song.dialect.is_orca() {
            bail!("Orca has no tunes; they need Chipgrid's own dialect");
        }
        let mut head = vec![TUNE.glyph];
        if !voice.is_empty() {
            head.extend([cell::digit(voice_named(voice)?.index() as i32), BAR_LINE]);
        }
        let Place { x, y } = self.cursor.place;
        match self.in_tune(self.cursor.place) {
            Some(here)
                if here.is_on_fresh_row(&self.draft()) && row_after(&here.row) == end_of(&here.tune) =>
            {
                self.write_head(Place::new(here.tune.at.x, y), &head, false)?
            }
            Some(here) => self.write_head(Place::new(here.tune.at.x, end_of(&here.tune)), &head, true)?,
            None => {
                let width = self.document().grid.width();
                let has_room = |y: &usize| (x..width).all(|x| self.is_free(Place::new(x, *y)));
                let height = self.document().grid.height();
                let y = (y..height).find(has_room).unwrap_or(height.max(y));
                self.write_head(Place::new(x, y), &head, false)?
            }
        }
        if voice.is_empty() && self.messages.latest.is_none() {
            self.say("type the voice (0 or 1 pulse, 2 triangle, 3 noise), then | and the notes");
        }
        Ok(())
    }

    /// Writes the start of a tune.
    fn write_head(&mut self, at: Place, head: &[char], needs_row: bool) -> Result<()> {
        let mut draft = self.draft();
        if needs_row {
            self.open_row(&mut draft, at)?;
        } else if let Some(fresh) = self.in_tune(self.cursor.place) {
            draft.set(Place::new(fresh.row.columns.start, at.y), EMPTY);
        }
        for (index, cell) in head.iter().enumerate() {
            draft.set(Place::new(at.x + index, at.y), *cell);
        }
        draft.put_cursor(Place::new(at.x + head.len(), at.y));
        self.commit_draft(draft)?;
        self.messages.latest = None;
        Ok(())
    }
}

/// The first row below a tune.
fn end_of(tune: &Tune) -> usize {
    tune.rows.last().map_or(tune.at.y + 1, row_after)
}

fn voice_named(name: &str) -> Result<Voice> {
    let voice = match name.to_lowercase().as_str() {
        "lead" => Some(Voice::PULSE_1),
        "bass" => Some(Voice::TRIANGLE),
        "drums" => Some(Voice::NOISE),
        number => number.parse().ok().and_then(Voice::new),
    };
    voice.ok_or_else(|| {
        Error::new(format!(
            "`{}` is not a voice; give 0 to {}, lead, bass or drums",
            excerpt(name),
            Voice::LAST
        ))
    })
}
