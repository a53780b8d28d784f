//! The prompt, at which a line is typed, completed and recalled.

use crate::editor::bindings::Bindings;
use crate::editor::completion::{Completion, completions};
use crate::editor::cursor::stepped;
use crate::editor::keys::{Code, Key, Mouse};
use crate::editor::model::Model;
use crate::editor::view;
use crate::editor::workspace::{Panel, Response};
use crate::error::Result;
use crate::view::{Area, Canvas};

/// Room for a link.
const LONGEST_LINE: usize = 100_000;
const MOST_CHOICES: usize = 10;

#[derive(Default)]
pub struct Prompt {
    line: Vec<char>,
    caret: usize,
    /// How far back in the history the line is from.
    recalled: usize,
    /// While Tab cycles: the choices, and which is shown.
    cycle: Option<(Vec<Completion>, usize)>,
    /// The panel that opened it, which Enter goes back to.
    opener: Option<Box<dyn Panel>>,
}

impl Prompt {
    pub fn new(text: &str) -> Self {
        let mut prompt = Self::default();
        prompt.set(text);
        prompt
    }

    pub fn opened_by(panel: impl Panel, text: &str) -> Self {
        Self { opener: Some(Box::new(panel)), ..Self::new(text) }
    }

    pub fn text(&self) -> String {
        self.line.iter().collect()
    }

    fn set(&mut self, text: &str) {
        self.line = Vec::new();
        self.caret = 0;
        self.insert(text);
    }

    fn insert(&mut self, text: &str) {
        for character in
            text.chars().filter(|c| !c.is_control()).take(LONGEST_LINE.saturating_sub(self.line.len()))
        {
            self.line.insert(self.caret, character);
            self.caret += 1;
        }
    }

    /// What Tab offers, and which of those is in the line.
    fn choices(&self, model: &Model) -> (Vec<Completion>, Option<usize>) {
        self.cycle.clone().map_or_else(
            || (completions(model, &self.text()), None),
            |(choices, index)| (choices, Some(index)),
        )
    }

    fn complete(&mut self, model: &Model) {
        let (choices, index) = self.choices(model);
        let index = index.map_or(0, |index| (index + 1) % choices.len());
        if let Some(choice) = choices.get(index) {
            self.set(&choice.line);
        }
        self.cycle = (choices.len() > 1).then_some((choices, index));
    }
}

impl Panel for Prompt {
    fn key(&mut self, model: &mut Model, key: Key) -> Result<Response> {
        self.cycle.take_if(|_| key.code != Code::Tab);
        match key.code {
            _ if key.ctrl || key.alt => return Ok(Response::Ignored),
            Code::Char(character) => self.insert(&character.to_string()),
            Code::Left => self.caret = self.caret.saturating_sub(1),
            Code::Right => self.caret = self.line.len().min(self.caret + 1),
            Code::Home => self.caret = 0,
            Code::End => self.caret = self.line.len(),
            Code::Backspace if self.caret > 0 => {
                self.caret -= 1;
                self.line.remove(self.caret);
            }
            Code::Delete if self.caret < self.line.len() => drop(self.line.remove(self.caret)),
            Code::Tab => self.complete(model),
            Code::Up | Code::Down => {
                self.recalled = stepped(
                    self.recalled,
                    if key.code == Code::Up { 1 } else { -1 },
                    model.memory.prompt_history.len() + 1,
                );
                self.set(
                    model
                        .memory
                        .prompt_history
                        .get(model.memory.prompt_history.len() - self.recalled)
                        .map_or("", String::as_str),
                );
            }
            Code::Enter => {
                let line = self.text().trim().to_string();

                model.memory.prompt_history.retain(|earlier| *earlier != line);
                model.memory.prompt_history.extend((!line.is_empty()).then(|| line.clone()));
                return Ok(match self.opener.take() {
                    Some(panel) => Response::RunThenOpen(line, panel),
                    None => Response::Run(line),
                });
            }
            _ => return Ok(Response::Ignored),
        }
        Ok(Response::Used)
    }

    fn mouse(&mut self, _model: &mut Model, _event: Mouse) -> Result<bool> {
        Ok(false)
    }

    fn paste(&mut self, _model: &mut Model, text: &str) -> Result<()> {
        self.insert(text.lines().next().unwrap_or_default());
        Ok(())
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas) {
        let layout = model.layout();
        let theme = model.theme();
        let font = layout.font;
        let mut line = layout.message;
        let (choices, chosen) = self.choices(model);
        let previewed =
            choices.get(chosen.unwrap_or(0)).and_then(|choice| choice.line.strip_prefix("snippet "));
        let previewed = previewed.filter(|_| self.text().starts_with("snippet "));
        let lines = if previewed.is_some() { MOST_CHOICES } else { choices.len().min(MOST_CHOICES) };
        let mut list =
            Area { y: 0, height: line.y, ..line }.cut_bottom((lines * font.height).max(layout.hint.height));
        canvas.fill(Area { height: list.height + line.height, ..list }, theme.panel);
        if let Some(name) = previewed {
            view::snippet::draw(
                model,
                canvas,
                list.cut_right(list.width.saturating_sub(34 * font.width)),
                name,
            );
        }
        for (index, choice) in choices
            .iter()
            .enumerate()
            .skip(chosen.map_or(0, |index| (index + 1).saturating_sub(MOST_CHOICES)))
            .take(MOST_CHOICES)
        {
            let mut row = list.cut_top(font.height);
            canvas.fill(row, if chosen == Some(index) { theme.selection } else { theme.panel });
            canvas.write(font, &mut row, &format!("   {:<30}", choice.label), theme.logic);
            canvas.write(font, &mut row, choice.note, theme.quiet);
        }
        canvas.write(font, &mut line, " > ", theme.cursor);
        let hidden = (self.caret + 2).saturating_sub(line.width / font.width).min(self.caret);
        canvas.fill(
            Area::new(line.x + (self.caret - hidden) * font.width, line.y + font.height / 4, 2, font.height),
            theme.cursor,
        );
        canvas.write(font, &mut line, &String::from_iter(&self.line[hidden..]), theme.text);
    }

    /// An undo would change the song unseen.
    fn lets_through(&self, line: &str, bindings: &Bindings) -> bool {
        !matches!(line, "undo" | "redo") && !bindings.works_on_the_grid(line)
    }
}
