//! A question that must be answered before going on. No answer is a letter, so typing on cannot give one.

use super::{Code, Editor, Focus, Key};
use crate::error::Result;
use std::path::Path;

pub type Deed = Box<dyn FnOnce(&mut Editor) -> Result<()>>;

pub struct Question {
    pub lines: Vec<String>,
    answers: Vec<(Key, Deed)>,
}

impl Question {
    pub fn new(text: String) -> Self {
        Self { lines: text.lines().map(String::from).chain([String::new()]).collect(), answers: Vec::new() }
    }

    pub fn answer(
        mut self,
        code: Code,
        label: &str,
        deed: impl FnOnce(&mut Editor) -> Result<()> + 'static,
    ) -> Self {
        self.lines.push(format!("{:<11}{label}", Key::plain(code).to_string()));
        self.answers.push((Key::plain(code), Box::new(deed)));
        self
    }

    pub fn or_go_back(self) -> Self {
        self.answer(Code::Escape, "go back", |_| Ok(()))
    }
}

impl Editor {
    pub(super) fn ask(&mut self, question: Question) -> Result<()> {
        self.focus = Focus::Question(question);
        Ok(())
    }

    pub(super) fn question_key(&mut self, key: Key) -> Result<bool> {
        let Focus::Question(question) = &mut self.focus else { return Ok(false) };
        if let Some(index) = question.answers.iter().position(|(answer, _)| *answer == key) {
            let (_, deed) = question.answers.swap_remove(index);
            self.focus = Focus::Grid;
            return deed(self).map(|()| true);
        }
        if self.preferences.bindings.line(key) == Some("quit") {
            // Asked twice, it quits, and unsaved work is kept for the next time.
            self.request(super::Request::Quit)?;
        }
        Ok(false)
    }

    pub(super) fn confirm_replacing(
        &mut self,
        path: &Path,
        deed: impl FnOnce(&mut Editor) -> Result<()> + 'static,
    ) -> Result<()> {
        self.inputs().check(path)?;
        if !path.exists() {
            return deed(self);
        }
        self.ask(
            Question::new(format!("{} exists.", path.display()))
                .answer(Code::Enter, "replace it", deed)
                .or_go_back(),
        )
    }
}
