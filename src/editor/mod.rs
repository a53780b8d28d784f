//! The editor: keys and clicks in, requests and pixels out. It knows no window and no clock.

pub mod actions;
mod commenting;
mod document;
mod draw;
mod editing;
mod engine_view;
mod guide;
mod instrument_panel;
mod keys;
mod layout;
mod mouse;
mod performing;
mod prompt;
mod question;
mod recovery;
mod set_list;
mod settings;
mod sprite_panel;
mod storage;
#[cfg(test)]
mod tests;
mod timeline;

pub use actions::default_bindings;
pub use document::Document;
pub use keys::{Bindings, Code, Key};
pub use mouse::Mouse;
pub use prompt::check_line;

use crate::engine::{Input, Performance};
use crate::error::Result;
use crate::export::Options;
use crate::grid::Place;
use crate::view::ThemeName;
use std::path::PathBuf;
use std::time::Duration;

const MESSAGE_LASTS: Duration = Duration::from_secs(6);

/// What only the world outside the editor can do.
pub enum Request {
    /// For the song at this place in the set list.
    Engine(Input, usize),
    Copy(String),
    Paste,
    Export(Box<(Performance, PathBuf, Options)>),
    CancelExport,
    Record(PathBuf),
    StopRecording,
    ToggleProjector,
    /// Changes a setting of the rig, by its name in the config file.
    GearConfig(&'static str, String),
    /// Binds the next MIDI control that moves to this command.
    Learn(String),
    Quit,
}

/// What the world outside wants shown.
#[derive(Clone, Default, PartialEq)]
pub struct Status {
    pub is_silent: bool,
    pub underruns: u64,
    pub is_recording: bool,
    pub export_percent: Option<u8>,
}

#[derive(Clone, Default)]
pub struct Preferences {
    pub bindings: Bindings,
    pub theme: ThemeName,
    /// Font sizes above or below the one that suits the window.
    pub zoom: i32,
    pub recovery_folder: Option<PathBuf>,
}

/// What has the keyboard.
enum Focus {
    Grid,
    Prompt(prompt::Prompt),
    Question(question::Question),
    Guide(guide::Guide),
    Instrument(instrument_panel::InstrumentPanel),
    Sprite(sprite_panel::SpritePanel),
    Timeline(Place),
}

struct Message {
    text: String,
    is_error: bool,
    since: Duration,
}

pub struct Editor {
    preferences: Preferences,
    recovery: Option<recovery::Recovery>,
    list: set_list::SetList,
    engine_view: engine_view::EngineView,
    cursor: Place,
    /// The selection's other corner.
    anchor: Place,
    /// The column that Enter goes back to.
    margin: usize,
    scroll: Place,
    /// Typing leaves the cursor where it is.
    stays: bool,
    /// A MIDI keyboard's notes go into the grid.
    enters_notes: bool,
    projects_grid: bool,
    focus: Focus,
    /// The button that is down went down on the grid.
    is_selecting: bool,
    prompt_history: Vec<String>,
    sought: String,
    copied: String,
    taps: Vec<Duration>,
    last_edit: Option<Duration>,
    message: Option<Message>,
    /// A fault in the file on disk, shown until it is mended.
    disk_fault: Option<String>,
    status: Status,
    size: (usize, usize),
    now: Duration,
    requests: Vec<Request>,
    needs_drawing: bool,
}

impl Editor {
    /// The engine must be started on the first document's song. With several, they are a set list.
    pub fn new(documents: Vec<Document>, preferences: Preferences) -> Self {
        let engine_view = engine_view::EngineView::new(documents[0].song.clone());
        let (cursor, anchor, margin, scroll, stays, enters_notes, projects_grid, is_selecting) =
            Default::default();
        let (prompt_history, sought, taps, message, disk_fault, status, now, requests) = Default::default();
        let list = set_list::SetList::new(documents);
        let focus = Focus::Grid;
        let size = (1280, 720);
        let needs_drawing = true;
        let mut editor = Self {
            recovery: preferences.recovery_folder.clone().map(recovery::Recovery::new),
            preferences,
            list,
            engine_view,
            cursor,
            anchor,
            margin,
            scroll,
            stays,
            enters_notes,
            projects_grid,
            focus,
            is_selecting,
            prompt_history,
            sought,
            copied: String::new(),
            taps,
            last_edit: None,
            message,
            disk_fault,
            status,
            size,
            now,
            requests,
            needs_drawing,
        };
        editor.arrive();
        editor
    }

    pub fn press(&mut self, key: Key) {
        self.send(Input::Key(key.to_string()));
        self.message.take_if(|message| message.is_error);
        let outcome = self.route(key);
        self.conclude(outcome);
    }

    /// A panel that has no use for a key lets it through to its binding, so that the show stays in hand.
    fn route(&mut self, key: Key) -> Result<()> {
        let was_used = match self.focus {
            Focus::Grid => self.grid_key(key),
            Focus::Prompt(_) => self.prompt_key(key),
            Focus::Question(_) => self.question_key(key),
            _ if key == Key::plain(Code::Escape) => Ok(false),
            Focus::Guide(_) => self.guide_key(key),
            Focus::Instrument(_) => self.instrument_key(key),
            Focus::Sprite(_) => self.sprite_key(key),
            Focus::Timeline(at) => self.timeline_key(key, at),
        }?;
        let line = self.preferences.bindings.line(key).filter(|_| !was_used).map(String::from);
        let line = line.filter(|line| match self.focus {
            Focus::Grid => true,
            Focus::Question(_) => actions::steers_the_show(line),
            Focus::Prompt(_) | Focus::Guide(_) if line == "undo" || line == "redo" => false,
            _ => !actions::works_on_the_grid(line),
        });
        line.map_or(Ok(()), |line| self.run_line(&line))
    }

    fn conclude(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.complain(error);
        }
        self.needs_drawing = true;
    }

    pub fn say(&mut self, text: impl ToString) {
        self.message = Some(Message { text: text.to_string(), is_error: false, since: self.now });
        self.needs_drawing = true;
    }

    /// An error stays until the next key.
    pub fn complain(&mut self, text: impl ToString) {
        self.say(text);
        self.message.iter_mut().for_each(|message| message.is_error = true);
    }

    /// `now` counts from any fixed moment.
    pub fn update(&mut self, now: Duration, size: (usize, usize), status: Status) {
        let expired =
            self.message.take_if(|message| !message.is_error && now > message.since + MESSAGE_LASTS);
        self.needs_drawing |= expired.is_some() || size != self.size || status != self.status;
        self.now = now;
        self.status = status;
        if std::mem::replace(&mut self.size, size) != size {
            self.reveal_cursor();
        }
    }

    pub fn needs_drawing(&self) -> bool {
        self.needs_drawing
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    fn request(&mut self, request: Request) -> Result<()> {
        self.requests.push(request);
        Ok(())
    }

    pub fn title(&self) -> String {
        let document = self.document();
        crate::error::printable(&format!(
            "Chipgrid - {}{}",
            document.name(),
            if document.is_unsaved() { " *" } else { "" }
        ))
    }

    fn document(&self) -> &Document {
        self.list.current()
    }

    /// Opens a panel, or closes it if it is the one that is open.
    fn toggle_focus(&mut self, focus: Focus) -> Result<()> {
        let is_open = std::mem::discriminant(&self.focus) == std::mem::discriminant(&focus);
        self.focus = if is_open { Focus::Grid } else { focus };
        Ok(())
    }
}

/// Moves an index by a step, within `0..count`.
fn stepped(index: usize, step: i32, count: usize) -> usize {
    index.saturating_add_signed(step as isize).min(count.saturating_sub(1))
}
