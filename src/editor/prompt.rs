//! The prompt: one line that runs an action, changes a setting, or gives a musical command.

use super::{Code, Editor, Focus, Key, actions, stepped};
use crate::command::{Timed, VOCABULARY};
use crate::error::{Result, bail, excerpt, suggestion};
use crate::song::{SETTINGS, Setting, bundled};
use std::path::{Path, PathBuf};

const LONGEST_LINE: usize = 1000;
const MOST_FILES: usize = 2000;

#[derive(Default)]
pub struct Prompt {
    pub line: Vec<char>,
    pub caret: usize,
    /// How far back in the history the line is from.
    recalled: usize,
    /// While Tab cycles: the choices, and which is shown.
    cycle: Option<(Vec<Completion>, usize)>,
}

#[derive(Clone)]
pub struct Completion {
    pub line: String,
    pub label: String,
    pub note: &'static str,
}

/// A typed path: quotes are dropped, and ~ is the home folder.
pub fn path(typed: &str) -> PathBuf {
    let typed = typed.trim().trim_matches('"');
    typed.strip_prefix("~/").zip(dirs::home_dir()).map_or(typed.into(), |(rest, home)| home.join(rest))
}

/// Splits at spaces, except within double quotes.
pub fn words(line: &str) -> Vec<&str> {
    let pieces = line.split('"').enumerate();
    pieces
        .flat_map(
            |(index, piece)| if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() },
        )
        .collect()
}

fn first_words() -> impl Iterator<Item = Completion> {
    let ending = |takes_more: bool, separator: &'static str| if takes_more { separator } else { "" };
    let actions = actions::GROUPS.into_iter().rev().flat_map(|(_, actions)| actions).map(move |action| {
        (
            action.name().to_string() + ending(action.takes_argument(), " "),
            action.usage.into(),
            action.summary,
        )
    });
    let settings = SETTINGS.iter().map(|setting| {
        (format!("{} ", setting.key), format!("{} VALUE", setting.key), "A setting, saved with the song.")
    });
    let commands = VOCABULARY.iter().filter(|word| actions::all().all(|action| action.usage != word.example));
    let commands = commands.map(move |word| {
        (word.name().to_string() + ending(word.example.contains(':'), ":"), word.example.into(), word.summary)
    });
    settings.chain(commands).chain(actions).map(|(line, label, note)| Completion { line, label, note })
}

fn files_starting(typed: &str) -> Vec<String> {
    let folder = &typed[..typed.rfind(std::path::is_separator).map_or(0, |slash| slash + 1)];
    let entries =
        Path::new(".").join(path(folder)).read_dir().into_iter().flatten().flatten().take(MOST_FILES);
    let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let name = |entry: std::fs::DirEntry| {
        format!(
            "{folder}{}{}",
            entry.file_name().to_string_lossy(),
            if entry.path().is_dir() { "/" } else { "" }
        )
    };
    let mut names: Vec<String> = visible.map(name).collect();
    names.sort();
    names
}

fn completions(line: &str) -> Vec<Completion> {
    let Some((name, argument)) = line.split_once(' ') else {
        return first_words()
            .filter(|word| word.line.starts_with(line.split(':').next().unwrap_or(line)))
            .collect();
    };
    let last = if matches!(name, "open" | "save-as" | "record") {
        argument
    } else {
        argument.rsplit(' ').next().unwrap_or_default()
    };
    let choices: Vec<String> = match (name, SETTINGS.iter().find(|setting| setting.key == name)) {
        (_, Some(setting)) => setting.choices().iter().map(|choice| choice.to_string()).collect(),
        ("open", _) => [bundled::names(), files_starting(last)].concat(),
        ("save-as" | "record" | "render" | "sample" | "map", _) => files_starting(last),
        _ => Vec::new(),
    };
    let complete = |label: String| Completion {
        line: format!("{}{label}", &line[..line.len() - last.len()]),
        label,
        note: "",
    };
    let found: Vec<_> = choices.into_iter().filter(|choice| choice.starts_with(last)).map(complete).collect();
    let usage = first_words()
        .filter(|word| word.line.trim_end() == name)
        .map(|word| Completion { line: line.into(), ..word });
    if found.is_empty() { usage.collect() } else { found }
}

impl Prompt {
    pub fn text(&self) -> String {
        self.line.iter().collect()
    }

    fn set(&mut self, text: &str) {
        self.line = Vec::new();
        self.caret = 0;
        self.insert(text);
    }

    pub fn insert(&mut self, text: &str) {
        for character in
            text.chars().filter(|c| !c.is_control()).take(LONGEST_LINE.saturating_sub(self.line.len()))
        {
            self.line.insert(self.caret, character);
            self.caret += 1;
        }
    }

    /// What Tab offers, and which of those is in the line.
    pub fn choices(&self) -> (Vec<Completion>, Option<usize>) {
        self.cycle
            .clone()
            .map_or_else(|| (completions(&self.text()), None), |(choices, index)| (choices, Some(index)))
    }

    fn complete(&mut self) {
        let (choices, index) = self.choices();
        let index = index.map_or(0, |index| (index + 1) % choices.len());
        if let Some(choice) = choices.get(index) {
            self.set(&choice.line);
        }
        self.cycle = (choices.len() > 1).then_some((choices, index));
    }
}

impl Editor {
    pub(super) fn open_prompt(&mut self, text: &str) -> Result<()> {
        let mut prompt = Prompt::default();
        prompt.set(text);
        self.focus = Focus::Prompt(prompt);
        Ok(())
    }

    pub(super) fn prompt_key(&mut self, key: Key) -> Result<bool> {
        let Focus::Prompt(prompt) = &mut self.focus else { return Ok(false) };
        prompt.cycle.take_if(|_| key.code != Code::Tab);
        match key.code {
            _ if key.ctrl || key.alt => return Ok(false),
            Code::Char(character) => prompt.insert(&character.to_string()),
            Code::Left => prompt.caret = prompt.caret.saturating_sub(1),
            Code::Right => prompt.caret = prompt.line.len().min(prompt.caret + 1),
            Code::Home => prompt.caret = 0,
            Code::End => prompt.caret = prompt.line.len(),
            Code::Backspace if prompt.caret > 0 => {
                prompt.caret -= 1;
                prompt.line.remove(prompt.caret);
            }
            Code::Delete if prompt.caret < prompt.line.len() => drop(prompt.line.remove(prompt.caret)),
            Code::Tab => prompt.complete(),
            Code::Up | Code::Down => {
                prompt.recalled = stepped(
                    prompt.recalled,
                    if key.code == Code::Up { 1 } else { -1 },
                    self.prompt_history.len() + 1,
                );
                prompt.set(
                    self.prompt_history
                        .get(self.prompt_history.len() - prompt.recalled)
                        .map_or("", String::as_str),
                );
            }
            Code::Enter => {
                let line = prompt.text().trim().to_string();
                self.focus = Focus::Grid;
                self.prompt_history.retain(|earlier| *earlier != line);
                self.prompt_history.extend((!line.is_empty()).then(|| line.clone()));
                self.run_line(&line)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn run_line(&mut self, line: &str) -> Result<()> {
        match read_line(line)? {
            Line::Action(action, "") if action.needs_argument() => {
                self.open_prompt(&format!("{} ", action.name()))
            }
            Line::Action(action, argument) if !argument.is_empty() && !action.takes_argument() => {
                bail!("`{}` takes nothing after it, so `{}` was not run", action.name(), excerpt(line))
            }
            Line::Action(action, argument) => (action.run)(self, argument),
            Line::Setting(setting, value) => self.change_setting(setting, value),
            Line::Musical(timed) => self.command(timed),
            Line::Empty => Ok(()),
        }
    }
}

enum Line<'a> {
    Action(&'static actions::Action, &'a str),
    Setting(&'static Setting, &'a str),
    Musical(Timed),
    Empty,
}

fn read_line(line: &str) -> Result<Line<'_>> {
    let (name, argument) = line.split_at(line.find([' ', '=']).unwrap_or(line.len()));
    let name = name.to_lowercase();
    let name = name.as_str();
    let is_musical = VOCABULARY.iter().any(|word| name.split([':', '@']).next() == Some(word.name()));
    match (
        actions::all().find(|action| action.name() == name),
        SETTINGS.iter().find(|setting| setting.key == name),
    ) {
        (Some(action), _) => Ok(Line::Action(action, argument.trim())),
        (_, Some(setting)) => Ok(Line::Setting(setting, argument.trim())),
        _ if line.is_empty() => Ok(Line::Empty),
        _ if is_musical => Timed::parse(line).map(Line::Musical),
        _ => {
            let known: Vec<String> = first_words().map(|word| word.line.trim_end().to_string()).collect();
            let advice = Some(suggestion(name, known.iter().map(String::as_str)))
                .filter(|advice| advice.ends_with('?'));
            bail!("`{}` is not a command{}", excerpt(name), advice.unwrap_or("; the guide lists them".into()))
        }
    }
}

/// Whether the prompt would know what to do with a line.
pub fn check_line(line: &str) -> Result<()> {
    read_line(line.trim()).map(drop)
}
