//! The open songs, and going from one to another. Opening a song never closes one, so it loses nothing.

use super::question::Question;
use super::{Code, Document, Editor, Focus, prompt, recovery};
use crate::engine::{Change, Input};
use crate::error::{Result, bail};
use crate::files;
use crate::grid::Place;
use crate::song::{Form, bundled};
use std::time::Duration;

const STILL_TYPING: Duration = Duration::from_secs(2);

pub struct SetList {
    pub documents: Vec<Document>,
    pub playing: usize,
    /// The first this many were given together, and follow one another by themselves.
    planned: usize,
}

impl SetList {
    pub fn new(documents: Vec<Document>) -> Self {
        Self { planned: documents.len(), documents, playing: 0 }
    }

    pub fn current(&self) -> &Document {
        &self.documents[self.playing]
    }

    pub fn current_mut(&mut self) -> &mut Document {
        &mut self.documents[self.playing]
    }

    /// Adds a document, unless its song is open already.
    fn place_of(&mut self, document: Document) -> usize {
        let known =
            self.documents.iter().position(|open| recovery::owner(open) == recovery::owner(&document));
        known.unwrap_or_else(|| {
            self.documents.push(document);
            self.documents.len() - 1
        })
    }
}

impl Editor {
    /// The engine has changed song by itself. Keys meant for the last one must not land in this one.
    pub(super) fn follow_to(&mut self, index: usize) {
        let was_busy = !matches!(self.focus, Focus::Grid | Focus::Prompt(_))
            || self.last_edit.is_some_and(|then| self.now < then + STILL_TYPING);
        let left = self.document().name();
        self.turn_to(index);
        if was_busy && matches!(self.focus, Focus::Grid) {
            let text =
                format!("The set has gone on to {}. Your edits to {left} are kept.", self.document().name());
            self.focus = Focus::Question(Question::new(text).answer(Code::Escape, "go on", |_| Ok(())));
        }
    }

    fn turn_to(&mut self, index: usize) {
        self.list.playing = index;
        self.engine_view
            .begin(self.document().current_song().unwrap_or_else(|_| self.document().song.clone()));
        if !matches!(self.focus, Focus::Prompt(_)) {
            self.focus = Focus::Grid;
        }
        self.disk_fault = None;
        self.scroll = Place::default();
        self.go_to(Place::default(), false);
        self.arrive();
    }

    pub(super) fn arrive(&mut self) {
        let song = self.document().song.clone();
        let next = self.list.playing + 1;
        song.file_warnings().iter().take(1).for_each(|warning| self.complain(warning));
        if next < self.list.planned {
            let outcome = self.cue_song(next, Change::AtEnd);
            self.conclude(outcome);
        }
        self.offer_own_recovery();
    }

    pub(super) fn cue_song(&mut self, index: usize, change: Change) -> Result<()> {
        self.send_for(index, Input::Song(change, self.list.documents[index].current_song()?));
        if change == Change::Now {
            self.turn_to(index);
        }
        Ok(())
    }

    pub(super) fn open_document(&mut self, document: Document) -> Result<()> {
        let index = self.list.place_of(document);
        self.cue_song(index, Change::Now)
    }

    pub(super) fn open(&mut self, name: &str) -> Result<()> {
        let path = prompt::path(name);
        if bundled::find(&path).is_none() {
            files::read(&path, crate::song::LARGEST_SONG)?;
        }
        self.open_document(Document::open(&path)?)
    }

    pub(super) fn new_song(&mut self, dialect: &str) -> Result<()> {
        let form = match dialect.to_lowercase().as_str() {
            "" => Form::Toml,
            "orca" => Form::Orca,
            _ => bail!("write `new`, or `new orca`; `save-as` names the file"),
        };
        let names =
            std::iter::once("untitled".into()).chain((2..).map(|number| format!("untitled {number}")));
        let mut free =
            names.filter(|name| self.list.documents.iter().all(|open| recovery::owner(open) != *name));
        self.open_document(Document::unnamed(form, &free.next().unwrap_or_default())?)
    }

    /// From a built-in song that is not in a set list, the neighbour is the next built-in one.
    pub(super) fn step_song(&mut self, step: isize) -> Result<()> {
        let names = bundled::names();
        let is_planned = self.list.planned > 1 && self.list.playing < self.list.planned;
        let built_in =
            names.iter().position(|name| *name == self.document().song.source.name).filter(|_| !is_planned);
        if let Some(index) = built_in.filter(|_| self.document().path.is_none()) {
            return self.open(&names[(index as isize + step).rem_euclid(names.len() as isize) as usize]);
        }
        let Some(index) =
            self.list.playing.checked_add_signed(step).filter(|index| *index < self.list.documents.len())
        else {
            bail!("there is no song {} this one", if step > 0 { "after" } else { "before" });
        };
        // This change of song will be no surprise.
        self.last_edit = None;
        self.cue_song(index, Change::OnBar)
    }
}
