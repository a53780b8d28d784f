//! Changing the grid.

use super::{Edit, Model, places};
use crate::editor::{Key, Request};
use crate::error::{Result, bail};
use crate::eval::{self, Behaviour, Kind};
use crate::files;
use crate::grid::cell::{self, EMPTY, HIGHEST_PITCH, MIDI_C0};
use crate::grid::{Grid, LIMIT, Patch, Place};
use crate::view::Area;

impl Model {
    /// Writes cells as one undo step. The grid grows to hold them, and an operator's inputs and result too.
    pub fn write(&mut self, cells: impl IntoIterator<Item = (Place, char)>) -> Result<()> {
        let cells: Vec<_> = cells.into_iter().collect();
        let source = &self.document().grid;
        let analysis = self.analysis();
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

    pub fn grid_key(&mut self, key: Key) -> Result<bool> {
        let Some(character) = key.typed() else { return Ok(false) };
        if character == ' ' && !self.analysis().is_prose(self.cursor.place) {
            return Ok(false);
        }
        self.write([(self.cursor.place, if character.is_whitespace() { EMPTY } else { character })])?;
        self.advance(1);
        Ok(true)
    }

    pub fn erase(&mut self) -> Result<()> {
        self.write(places(self.cursor.selection()).map(|place| (place, EMPTY)))
    }

    pub fn erase_back(&mut self) -> Result<()> {
        if self.cursor.anchor == self.cursor.place {
            self.advance(-1);
        }
        self.erase()
    }

    pub fn copy(&mut self) -> Result<()> {
        let area = self.cursor.selection();
        let grid = &self.document().grid;
        let row = |y| (area.x..area.right()).map(|x| grid.get(Place::new(x, y))).collect::<String>();
        self.memory.copied = (area.y..area.bottom()).map(row).collect::<Vec<_>>().join("\n");
        self.request(Request::Copy(self.memory.copied.clone()))
    }

    /// The clipboard's text as it was meant.
    pub fn repair_pasted(&mut self, text: &str) -> String {
        let pasted = files::normalize(text);
        // What was copied here is as the person meant it.
        let text =
            if pasted == self.memory.copied { pasted.clone() } else { crate::typography::repair(&pasted) };
        if text != pasted {
            self.say("repaired the quotes, dashes, dots or fences that a chat or a web page had changed");
        }
        text
    }

    pub fn paste(&mut self, text: &str) -> Result<()> {
        let selection = self.cursor.selection();
        let (block, _) = Grid::parse(text, 1).map_err(|error| error.in_file("the clipboard"))?;
        self.put_block(&block, Place::new(selection.x, selection.y))
    }

    /// Writes a block, and leaves it selected with the cursor at its top left.
    pub fn put_block(&mut self, block: &Grid, corner: Place) -> Result<()> {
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

    pub fn move_block(&mut self, (dx, dy): (i32, i32)) -> Result<()> {
        let inside = |place: Place| place.offset(dx, dy).filter(|moved| moved.x.max(moved.y) < LIMIT);
        if let Some((cursor, anchor)) = inside(self.cursor.place).zip(inside(self.cursor.anchor)) {
            self.shift_cells(self.cursor.selection(), (dx, dy))?;
            self.cursor.anchor = anchor;
            self.go_to(cursor, true);
        }
        Ok(())
    }

    /// Inserts or deletes as many rows, or columns, as are selected.
    pub fn splice(&mut self, rows: bool, inserting: bool) -> Result<()> {
        let selection = self.cursor.selection();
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
    pub fn nudge(&mut self, step: i32) -> Result<()> {
        let analysis = self.analysis();
        let source = &self.document().grid;
        let is_one_cell = self.cursor.anchor == self.cursor.place;
        let mut cells = Vec::new();
        for place in places(self.cursor.selection())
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
        if self.cursor.enters_notes {
            let pitch = (i32::from(key) - MIDI_C0).clamp(0, HIGHEST_PITCH);
            let octave = (pitch / 12 + self.document().song.dialect.middle_octave() - 4).max(0);
            let octave = self.octave_cell(self.cursor.place).map(|place| (place, cell::digit(octave)));
            let outcome = self.write(octave.into_iter().chain([(self.cursor.place, cell::spell(pitch))]));
            self.advance(octave.is_none().into());
            self.conclude(outcome);
        }
    }

    /// Copies what operators have written into the song: the selection, or else the whole grid.
    pub fn keep(&mut self) -> Result<()> {
        let shown = self.analysis().grid();
        let area = if self.cursor.anchor == self.cursor.place {
            Area::new(0, 0, shown.width(), shown.height())
        } else {
            self.cursor.selection()
        };
        let differing = places(area)
            .map(|place| (place, shown.get(place)))
            .filter(|(place, cell)| self.document().grid.get(*place) != *cell);
        let cells: Vec<_> = differing.collect();
        self.say(format!("kept {} cells", cells.len()));
        self.write(cells)
    }

    pub fn travel(&mut self, backward: bool) -> Result<()> {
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
