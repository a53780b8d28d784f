//! Moving about the grid and changing it.

use super::document::Edit;
use super::{Editor, Key, Request, stepped};
use crate::error::{Error, Result, bail, excerpt};
use crate::eval::{self, Behaviour, Kind};
use crate::files;
use crate::grid::cell::{self, EMPTY, HIGHEST_PITCH, MIDI_C0};
use crate::grid::{Grid, LIMIT, Patch, Place};
use crate::view::Area;

pub fn places(area: Area) -> impl Iterator<Item = Place> + Clone {
    (area.y..area.bottom()).flat_map(move |y| (area.x..area.right()).map(move |x| Place::new(x, y)))
}

impl Editor {
    pub(super) fn selection(&self) -> Area {
        let a = self.cursor;
        let b = self.anchor;
        Area::new(a.x.min(b.x), a.y.min(b.y), a.x.abs_diff(b.x) + 1, a.y.abs_diff(b.y) + 1)
    }

    pub(super) fn go_to(&mut self, place: Place, selecting: bool) {
        self.cursor = Place::new(place.x.min(LIMIT - 1), place.y.min(LIMIT - 1));
        self.anchor = if selecting { self.anchor } else { self.cursor };
        self.margin = self.cursor.x;
        self.reveal_cursor();
    }

    pub(super) fn walk(&mut self, (dx, dy): (i32, i32), distance: i32, selecting: bool) -> Result<()> {
        self.go_to(
            Place::new(
                stepped(self.cursor.x, dx * distance, LIMIT),
                stepped(self.cursor.y, dy * distance, LIMIT),
            ),
            selecting,
        );
        Ok(())
    }

    pub(super) fn reveal_cursor(&mut self) {
        let (columns, rows) = self.layout().grid_view.span();
        let follow =
            |first: usize, at: usize, span: usize| first.min(at).max((at + 1).saturating_sub(span.max(1)));
        self.scroll = Place::new(
            follow(self.scroll.x, self.cursor.x, columns),
            follow(self.scroll.y, self.cursor.y, rows),
        );
    }

    /// Writes cells as one undo step. The grid grows to hold them, and an operator's inputs and result too.
    pub(super) fn write(&mut self, cells: impl IntoIterator<Item = (Place, char)>) -> Result<()> {
        let (cells, source, analysis): (Vec<_>, _, _) =
            (cells.into_iter().collect(), &self.document().grid, self.analysis());
        if cells.iter().any(|(place, cell)| place.x.max(place.y) >= LIMIT && *cell != EMPTY) {
            bail!("that would pass the grid's limit of {LIMIT} × {LIMIT}");
        }
        let mut size = source.size();
        for &(place, cell) in cells.iter().filter(|(place, cell)| analysis.grid().get(*place) != *cell) {
            if let Some(operator) =
                analysis.dialect().operator(cell).filter(|_| analysis.reader(place).is_none())
            {
                let reach = operator.ports.iter().map(|port| port.offset.max(0) as usize).max().unwrap_or(0);
                let below = usize::from(matches!(
                    operator.behaviour,
                    Behaviour::Computes | Behaviour::Copies | Behaviour::Jumps
                ));
                size = (size.0.max(place.x + 1 + reach), size.1.max(place.y + 1 + below));
            }
        }
        self.commit(Edit { cells: Some(Patch::new(size, cells)), song: None })
    }

    pub(super) fn grid_key(&mut self, key: Key) -> Result<bool> {
        let Some(character) = key.typed() else { return Ok(false) };
        if character == ' ' && !self.analysis().is_prose(self.cursor) {
            return Ok(false);
        }
        self.write([(self.cursor, if character.is_whitespace() { EMPTY } else { character })])?;
        self.advance(1);
        Ok(true)
    }

    fn advance(&mut self, distance: i32) {
        let margin = self.margin;
        self.go_to(
            Place::new(stepped(self.cursor.x, if self.stays { 0 } else { distance }, LIMIT), self.cursor.y),
            false,
        );
        self.margin = margin.min(self.cursor.x);
    }

    pub(super) fn erase(&mut self) -> Result<()> {
        self.write(places(self.selection()).map(|place| (place, EMPTY)))
    }

    pub(super) fn erase_back(&mut self) -> Result<()> {
        if self.anchor == self.cursor {
            self.advance(-1);
        }
        self.erase()
    }

    pub(super) fn copy(&mut self) -> Result<()> {
        let area = self.selection();
        let grid = &self.document().grid;
        let row = |y| (area.x..area.right()).map(|x| grid.get(Place::new(x, y))).collect::<String>();
        self.copied = (area.y..area.bottom()).map(row).collect::<Vec<_>>().join("\n");
        self.request(Request::Copy(self.copied.clone()))
    }

    pub fn paste(&mut self, text: &str) {
        let pasted = files::normalize(text);
        // What was copied here is as the person meant it.
        let text = if pasted == self.copied { pasted.clone() } else { crate::typography::repair(&pasted) };
        if text != pasted {
            self.say("repaired the quotes, dashes, dots or fences that a chat or a web page had changed");
        }
        let outcome = if let super::Focus::Prompt(prompt) = &mut self.focus {
            prompt.insert(text.lines().next().unwrap_or_default());
            Ok(())
        } else if !matches!(self.focus, super::Focus::Grid) {
            Ok(())
        } else {
            let corner = Place::new(self.selection().x, self.selection().y);
            let block = Grid::parse(&text, 1).map_err(|error| error.in_file("the clipboard"));
            block.and_then(|(block, _)| self.put_block(&block, corner))
        };
        self.conclude(outcome);
    }

    /// Writes a block, and leaves it selected with the cursor at its top left.
    pub(super) fn put_block(&mut self, block: &Grid, corner: Place) -> Result<()> {
        let shifted = |place: Place| Place::new(corner.x + place.x, corner.y + place.y);
        self.write(
            places(Area::new(0, 0, block.width(), block.height()))
                .map(|place| (shifted(place), block.get(place))),
        )?;
        self.go_to(shifted(Place::new(block.width().max(1) - 1, block.height().max(1) - 1)), false);
        self.go_to(corner, true);
        Ok(())
    }

    /// Moves the cells of `area` by a step, over whatever is there.
    fn shift_cells(&mut self, area: Area, (dx, dy): (i32, i32)) -> Result<()> {
        let grid = &self.document().grid;
        let moved = places(area).filter_map(|place| Some((place.offset(dx, dy)?, grid.get(place))));
        let cells: Vec<_> = places(area).map(|place| (place, EMPTY)).chain(moved).collect();
        self.write(cells)
    }

    pub(super) fn move_block(&mut self, (dx, dy): (i32, i32)) -> Result<()> {
        let inside = |place: Place| place.offset(dx, dy).filter(|moved| moved.x.max(moved.y) < LIMIT);
        if let Some((cursor, anchor)) = inside(self.cursor).zip(inside(self.anchor)) {
            self.shift_cells(self.selection(), (dx, dy))?;
            self.anchor = anchor;
            self.go_to(cursor, true);
        }
        Ok(())
    }

    /// Inserts or deletes as many rows, or columns, as are selected.
    pub(super) fn splice(&mut self, rows: bool, inserting: bool) -> Result<()> {
        let selection = self.selection();
        let (width, height) = self.document().grid.size();
        let (first, count, end) = if rows {
            (selection.y, selection.height, height)
        } else {
            (selection.x, selection.width, width)
        };
        let grid = &self.document().grid;
        let source = |line: usize| {
            if inserting { line.checked_sub(count).filter(|from| *from >= first) } else { Some(line + count) }
        };
        let lines = (end + if inserting { count } else { 0 }).saturating_sub(first);
        let area = if rows { Area::new(0, first, width, lines) } else { Area::new(first, 0, lines, height) };
        let cell = |Place { x, y }| {
            if rows { source(y).map(|y| Place::new(x, y)) } else { source(x).map(|x| Place::new(x, y)) }
        };
        let cells: Vec<_> =
            places(area).map(|place| (place, cell(place).map_or(EMPTY, |from| grid.get(from)))).collect();
        self.write(cells)
    }

    /// By a semitone where a note is read, and by 1 elsewhere.
    pub(super) fn nudge(&mut self, step: i32) -> Result<()> {
        let analysis = self.analysis();
        let source = &self.document().grid;
        let is_one_cell = self.anchor == self.cursor;
        let mut cells = Vec::new();
        for place in places(self.selection())
            .filter(|place| analysis.operator(*place).is_none() && !analysis.is_prose(*place))
        {
            let cell = source.get(place);
            let reading = analysis.destination(place);
            let kind = reading.map(|reading| reading.port.kind);
            let semitone =
                if kind == Some(Kind::OrcaNote) { eval::orca_semitone(cell) } else { cell::semitone(cell) };
            match (kind, semitone) {
                (_, None) if !is_one_cell => {}
                (Some(Kind::Note | Kind::OrcaNote), None) => cells.push((place, 'C')),
                (Some(Kind::Note | Kind::OrcaNote), Some(semitone)) => {
                    let octave_place = self.octave_cell(place).filter(|_| is_one_cell);
                    let octave =
                        octave_place.map(|place| cell::value(source.get(place)).map_or(4, i32::from));
                    let pitch = (12 * octave.unwrap_or(4) + semitone + step).clamp(0, HIGHEST_PITCH);
                    cells.push((place, cell::spell(pitch)));
                    cells.extend(
                        octave_place
                            .filter(|_| octave != Some(pitch / 12))
                            .map(|place| (place, cell::digit(pitch / 12))),
                    );
                }
                _ => {
                    let value = cell::value(cell)
                        .map(i32::from)
                        .or(reading.map(|reading| reading.port.read(cell).value));
                    cells.push((place, cell::digit(value.unwrap_or(0) + step)));
                }
            }
        }
        self.write(cells)
    }

    /// The octave that goes with a note input, if the person writes both.
    fn octave_cell(&self, note: Place) -> Option<Place> {
        let analysis = self.analysis();
        let left = note.offset(-1, 0)?;
        let reader = analysis.reader(note)?;
        let neighbour = analysis.reader(left)?;
        (neighbour.at == reader.at
            && neighbour.port.name == "octave"
            && reader.port.name == "note"
            && analysis.writer(left).is_none())
        .then_some(left)
    }

    /// A key of a MIDI keyboard went down.
    pub fn enter_note(&mut self, key: u8) {
        if self.enters_notes && matches!(self.focus, super::Focus::Grid) {
            let pitch = (i32::from(key) - MIDI_C0).clamp(0, HIGHEST_PITCH);
            let octave = (pitch / 12 + self.document().song.dialect.middle_octave() - 4).max(0);
            let octave = self.octave_cell(self.cursor).map(|place| (place, cell::digit(octave)));
            let outcome = self.write(octave.into_iter().chain([(self.cursor, cell::spell(pitch))]));
            self.advance(octave.is_none().into());
            self.conclude(outcome);
        }
    }

    /// Copies what operators have written into the song: the selection, or else the whole grid.
    pub(super) fn keep(&mut self) -> Result<()> {
        let shown = self.analysis().grid();
        let area = if self.anchor == self.cursor {
            Area::new(0, 0, shown.width(), shown.height())
        } else {
            self.selection()
        };
        let differing = places(area)
            .map(|place| (place, shown.get(place)))
            .filter(|(place, cell)| self.document().grid.get(*place) != *cell);
        let cells: Vec<_> = differing.collect();
        self.say(format!("kept {} cells", cells.len()));
        self.write(cells)
    }

    pub(super) fn find(&mut self, text: &str) -> Result<()> {
        if !text.is_empty() {
            self.sought = text.replace(' ', ".");
        }
        let (wanted, grid): (Vec<char>, _) = (self.sought.chars().collect(), self.analysis().grid());
        let is_match =
            |place: &Place| !wanted.is_empty() && grid.row(place.y)[place.x..].starts_with(&wanted);
        let mut matches = places(Area::new(0, 0, grid.width(), grid.height())).filter(is_match);
        let found = matches.clone().find(|place| *place > self.cursor).or_else(|| matches.next());
        self.go_to(
            found.ok_or_else(|| Error::new(format!("`{}` is not in the grid", excerpt(&self.sought))))?,
            false,
        );
        Ok(())
    }

    pub(super) fn travel(&mut self, backward: bool) -> Result<()> {
        match self.list.current_mut().travel(backward)? {
            Some((edit, cursor)) => {
                self.pass_on(edit);
                self.go_to(cursor, false);
            }
            None => self.say(if backward { "nothing to undo" } else { "nothing to redo" }),
        }
        Ok(())
    }
}
