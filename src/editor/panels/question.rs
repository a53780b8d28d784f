//! A question that must be answered before going on. No answer is a letter, so typing on cannot give one.

use crate::editor::bindings::{Bindings, steers_the_show};
use crate::editor::host::Request;
use crate::editor::keys::{Code, Key};
use crate::editor::model::Model;
use crate::editor::workspace::Workspace;
use crate::editor::workspace::{Callback, Panel, Response};
use crate::error::Result;
use crate::view::{Canvas, wrap};

pub struct Question {
    pub lines: Vec<String>,
    answers: Vec<(Key, Callback)>,
}

impl Question {
    pub fn new(text: String) -> Self {
        Self { lines: text.lines().map(String::from).chain([String::new()]).collect(), answers: Vec::new() }
    }

    pub fn answer(
        mut self,
        code: Code,
        label: &str,
        callback: impl FnOnce(&mut Workspace) -> Result<()> + 'static,
    ) -> Self {
        self.lines.push(format!("{:<11}{label}", Key::plain(code).to_string()));
        self.answers.push((Key::plain(code), Box::new(callback)));
        self
    }

    pub fn or_go_back(self) -> Self {
        self.answer(Code::Escape, "go back", |_| Ok(()))
    }
}

impl Panel for Question {
    fn key(&mut self, model: &mut Model, key: Key) -> Result<Response> {
        if let Some(index) = self.answers.iter().position(|(answer, _)| *answer == key) {
            let (_, callback) = self.answers.swap_remove(index);
            return Ok(Response::Close(callback));
        }
        if model.preferences.bindings.line(key) == Some("quit") {
            // Asked twice, it quits, and unsaved work is kept for the next time.
            model.request(Request::Quit)?;
        }
        Ok(Response::Ignored)
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas) {
        let layout = model.layout();
        let theme = model.theme();
        let font = layout.font;
        let mut area = layout.grid_view.area.inset(2 * layout.font.height);
        let lines: Vec<&str> = self
            .lines
            .iter()
            .flat_map(|line| wrap(line, (area.width / font.width).saturating_sub(4)))
            .collect();
        let frame = area.cut_top((lines.len() + 2) * font.height);
        canvas.fill(frame, theme.panel);
        canvas.outline(frame, font.width / 4, theme.cursor);
        let mut inner = frame.inset(font.height);
        for line in lines {
            canvas.write(font, &mut inner.cut_top(font.height), line, theme.text);
        }
    }

    fn takes_repeats(&self) -> bool {
        false
    }

    fn lets_through(&self, line: &str, _: &Bindings) -> bool {
        steers_the_show(line)
    }
}
