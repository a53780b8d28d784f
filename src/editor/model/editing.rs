//! Carrying out edits, and taking them back.

use super::Model;
use crate::editor::edit::Edit;
use crate::editor::edits::{Context, Outcome, Remark, audition, cells, word_typing};
use crate::editor::keys::{Code, Key};
use crate::error::Result;
use crate::grid::Place;
use crate::grid::cell::EMPTY;

impl Model {
    pub fn context(&self) -> Context<'_> {
        let is_fresh = |(after, _): &&(_, _)| *after == (self.list.shown(), self.document().revision);
        let set_aside = self.memory.set_aside.as_ref().filter(is_fresh).map(|(_, aside)| aside);
        Context {
            document: self.document(),
            analysis: self.analysis(),
            cursor: self.cursor,
            tempo: self.engine.snapshot.tempo,
            set_aside,
        }
    }

    /// Works out an edit and makes it, whole or not at all. It is one undo step, or a part of the gesture's.
    pub fn edit(&mut self, work_out: impl FnOnce(&Context) -> Result<Outcome>) -> Result<()> {
        let Outcome { edit, cursor, remark, auditions, set_aside } = work_out(&self.context())?;
        if self.list.current_mut().edit(&edit, self.cursor.place, self.gesture)? {
            self.pass_on(edit);
        }
        if let Some(aside) = set_aside {
            self.memory.set_aside = Some(((self.list.shown(), self.document().revision), aside));
        }
        if let Some(cursor) = cursor {
            self.cursor = cursor;
            self.reveal_cursor();
        }
        // Held edits are a performer's secret, so they stay silent.
        let auditions = auditions.filter(|_| !self.cursor.types_silently && self.engine.held.is_none());
        if let Some(note) = auditions.and_then(|place| audition::note_at(&self.context(), place)) {
            self.send(note);
        }
        match remark {
            Some(Remark::News(text)) => self.say(text),
            Some(Remark::Warning(text)) => self.complain(text),
            None => {}
        }
        Ok(())
    }

    /// Tells the engine of an edit that the document has had.
    pub fn pass_on(&mut self, edit: Edit) {
        self.list.last_edit = Some(self.host.now);
        self.engine.pass_on(edit, &self.list);
    }

    /// Until `gesture` is cleared, all edits make one undo step.
    pub fn begin_gesture(&mut self) {
        self.memory.gestures += 1;
        self.gesture = Some(self.memory.gestures);
    }

    pub fn completes_a_word(&self, key: Key) -> bool {
        key == Key::plain(Code::Tab) && !word_typing::offered_words(&self.context()).is_empty()
    }

    /// Says whether the key was typed into the grid.
    pub fn grid_key(&mut self, key: Key) -> Result<bool> {
        if self.completes_a_word(key) {
            return self.edit(word_typing::complete_word).map(|()| true);
        }
        let takes_a_space =
            || self.analysis().is_prose(self.cursor.place) || word_typing::takes_a_space(&self.context());
        let typed = key.typed().filter(|typed| *typed != ' ' || takes_a_space());
        let Some(character) = typed else { return Ok(false) };
        self.edit(|cx| cells::type_cell(cx, if character.is_whitespace() { EMPTY } else { character }))?;
        Ok(true)
    }

    pub fn undo(&mut self) -> Result<()> {
        let crossed = self.list.current_mut().undo()?;
        self.follow_history(crossed, "nothing to undo");
        Ok(())
    }

    pub fn redo(&mut self) -> Result<()> {
        let crossed = self.list.current_mut().redo()?;
        self.follow_history(crossed, "nothing to redo");
        Ok(())
    }

    fn follow_history(&mut self, crossed: Option<(Vec<Edit>, Place)>, otherwise: &str) {
        let Some((edits, cursor)) = crossed else { return self.say(otherwise) };
        edits.into_iter().for_each(|edit| self.pass_on(edit));
        self.go_to(cursor, false);
    }
}
