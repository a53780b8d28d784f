//! Changing the grid.

use super::{Edit, Model, places};
use crate::editor::{Key, Request};
use crate::error::{Result, bail};
use crate::eval::{Behaviour, Role};
use crate::files;
use crate::grid::cell::EMPTY;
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
        let cell = if character.is_whitespace() { EMPTY } else { character };
        if !self.type_in_tune(cell)? {
            self.write_resizing(vec![(self.cursor.place, cell)])?;
            self.audition(self.cursor.place);
            self.advance(1);
        }
        Ok(true)
    }

    pub fn erase(&mut self) -> Result<()> {
        self.write_resizing(places(self.cursor.selection()).map(|place| (place, EMPTY)).collect())
    }

    pub fn erase_back(&mut self) -> Result<()> {
        if self.cursor.anchor == self.cursor.place {
            if self.erase_back_in_tune()? {
                return Ok(());
            }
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

    /// The cursor if a block fits there, or else the first free place below it, so that nothing is overwritten.
    pub fn room_for(&self, block: &Grid) -> Place {
        let analysis = self.analysis();
        let is_free =
            |place: Place| analysis.role(place) == Role::Loose && analysis.grid().get(place) == EMPTY;
        let has_room = |corner: &Place| {
            let (x, y) = (corner.x.saturating_sub(1), corner.y.saturating_sub(1));
            places(Area::new(x, y, block.width() + 10, block.height() + 3)).all(is_free)
        };
        let cursor = self.cursor.place;
        (cursor.y..).map(|y| Place::new(cursor.x, y)).find(has_room).unwrap_or(cursor)
    }

    /// Inserts or deletes as many rows, or columns, as are selected.
    pub(super) fn splice(&mut self, rows: bool, inserting: bool) -> Result<()> {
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
