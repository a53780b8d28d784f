//! What an edit is made from, and what comes of it.

use crate::editor::cursor::Cursor;
use crate::editor::document::Document;
use crate::editor::edit::{Edit, SongEdit};
use crate::error::{Result, bail};
use crate::eval::{Behaviour, GridAnalysis};
use crate::grid::cell::EMPTY;
use crate::grid::{Draft, LIMIT, Patch, Place};
use crate::score::{self, Score, TypedGrid};
use crate::song::{Extent, Song};
use crate::time::Tempo;
use crate::view::Area;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub document: &'a Document,
    /// Of the grid as it is shown, with the operators' results.
    pub analysis: &'a GridAnalysis,
    pub cursor: Cursor,
    /// As the song is being played.
    pub tempo: Tempo,
    /// What the very last edit left for this one.
    pub set_aside: Option<&'a SetAside>,
}

/// Cells that an edit took out, and that come back if the next edits go the other way.
#[derive(Clone)]
pub struct SetAside {
    /// The block that was moved over them. With none, a pattern was shortened.
    pub under: Option<Area>,
    pub cells: BTreeMap<Place, char>,
}

pub enum Remark {
    News(String),
    Warning(String),
}

/// An edit, and all that goes with it. The default changes nothing.
#[derive(Default)]
pub struct Outcome {
    pub edit: Edit,
    pub cursor: Option<Cursor>,
    pub remark: Option<Remark>,
    /// The cell whose note is sounded, once the edit is made.
    pub auditions: Option<Place>,
    pub set_aside: Option<SetAside>,
}

impl From<Edit> for Outcome {
    fn from(edit: Edit) -> Self {
        Self { edit, ..Self::default() }
    }
}

impl Outcome {
    pub fn moving(self, cursor: Cursor) -> Self {
        Self { cursor: Some(cursor), ..self }
    }

    pub fn sounding(self, place: impl Into<Option<Place>>) -> Self {
        Self { auditions: place.into(), ..self }
    }

    pub fn saying(self, news: Option<impl ToString>) -> Self {
        Self { remark: news.map(|text| Remark::News(text.to_string())).or(self.remark), ..self }
    }

    pub fn warning(self, warning: Option<impl ToString>) -> Self {
        Self { remark: warning.map(|text| Remark::Warning(text.to_string())).or(self.remark), ..self }
    }
}

impl<'a> Context<'a> {
    pub fn typed(&self) -> TypedGrid<'a> {
        TypedGrid { grid: &self.document.grid, analysis: self.analysis }
    }

    /// The song's length with the tunes as they are now.
    pub fn extent(&self) -> Extent {
        self.document.song.extent_with(self.analysis.tunes())
    }

    /// Where an operator's input of this name is.
    pub fn input_place(&self, operator: Place, name: &str) -> Option<Place> {
        let port = self.analysis.operator(operator)?.ports.iter().find(|port| port.name == name)?;
        operator.offset(port.offset, 0)
    }

    pub fn cells_set_aside(&self, under: Option<Area>) -> BTreeMap<Place, char> {
        self.set_aside
            .filter(|aside| aside.under == under)
            .map(|aside| aside.cells.clone())
            .unwrap_or_default()
    }

    /// Writes cells. The grid grows to hold them, and an operator's inputs and result too.
    pub fn write(&self, cells: impl IntoIterator<Item = (Place, char)>) -> Result<Outcome> {
        let cells: Vec<_> = cells.into_iter().collect();
        let analysis = self.analysis;
        if cells.iter().any(|(place, cell)| place.x.max(place.y) >= LIMIT && *cell != EMPTY) {
            bail!("that would pass the grid's limit of {LIMIT} × {LIMIT}");
        }
        let mut size = self.document.grid.size();
        for &(place, cell) in cells.iter().filter(|(place, cell)| analysis.grid().get(*place) != *cell) {
            if let Some(operator) =
                analysis.dialect().operator(cell).filter(|_| analysis.reader(place).is_none())
            {
                let reach = operator.ports.iter().map(|port| port.offset.max(0) as usize).max().unwrap_or(0);
                let below =
                    matches!(operator.behaviour, Behaviour::Computes | Behaviour::Copies | Behaviour::Jumps);
                size = (size.0.max(place.x + 1 + reach), size.1.max(place.y + 1 + usize::from(below)));
            }
        }
        Ok(Edit::of_cells(Patch::new(size, cells)).into())
    }

    pub fn draft(&self) -> Draft {
        let mut draft = Draft::of(&self.document.grid);
        (draft.cursor, draft.anchor) = (self.cursor.place, self.cursor.anchor);
        draft
    }

    /// Makes a draft the grid, and takes its cursor.
    pub fn finish(&self, draft: Draft) -> Result<Outcome> {
        let old = &self.document.grid;
        let edit = Edit::of_cells(Patch::between(old, &draft.grid(old.size())?));
        Ok(Outcome::from(edit).moving(self.cursor.typed_to(draft.anchor, draft.cursor)))
    }

    /// Likewise, once scores have been written into it.
    pub fn finish_with(&self, mut draft: Draft, scores: &[Score]) -> Result<Outcome> {
        score::write(scores, self.typed(), &mut draft)?;
        self.finish(draft)
    }

    /// Makes the document another song, grid and all.
    pub fn replace_song(&self, song: Song) -> Outcome {
        let grid = &self.document.grid;
        let cells = Some(Patch::between(grid, &song.grid)).filter(|patch| patch.changes(grid));
        Edit { cells, song: Some(SongEdit::Replace(Arc::new(song))) }.into()
    }
}
