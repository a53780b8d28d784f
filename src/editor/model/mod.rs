//! What is being edited, and every change that needs no panel. It is the context that a panel is given.

mod arranging;
mod audition;
mod bars;
mod commenting;
mod confining;
mod cursor;
mod document;
mod draft;
mod editing;
mod engine_view;
mod instruments;
mod messages;
mod midi_entry;
mod nudging;
mod pasting;
mod roll;
mod set_list;
mod settings;
mod transport;
mod tune_commenting;
mod tune_pitch;
mod tune_shaping;
mod tune_typing;

pub use cursor::places;
pub use document::{Document, Edit};
pub use set_list::NextSong;

use super::bindings::Bindings;
use super::host::{Host, Request};
use super::layout::{Layout, Viewport};
use crate::error::Result;
use crate::view::{Theme, ThemeName};
use cursor::Cursor;
use engine_view::EngineView;
use messages::Messages;
use set_list::SetList;
use std::time::Duration;

#[derive(Clone, Default)]
pub struct Preferences {
    pub bindings: Bindings,
    pub theme: ThemeName,
    /// Font sizes above or below the one that suits the window, to begin with.
    pub zoom: i32,
}

/// What an action remembers from the last time that it ran.
#[derive(Default)]
pub struct Memory {
    pub prompt_history: Vec<String>,
    sought: String,
    copied: String,
    taps: Vec<Duration>,
    /// What the take that is being recorded was last told.
    pub typing: Option<crate::engine::Typing>,
    /// Where the cursor was left in each song.
    pub cursors: std::collections::BTreeMap<usize, crate::grid::Place>,
    offcuts: confining::Offcuts,
    covered: pasting::Covered,
    recording: midi_entry::Recording,
}

pub struct Model {
    pub list: SetList,
    pub engine_view: EngineView,
    pub cursor: Cursor,
    pub viewport: Viewport,
    pub messages: Messages,
    pub memory: Memory,
    pub preferences: Preferences,
    pub host: Host,
    pub needs_drawing: bool,
    /// Between ticks only the picture and the scopes move, and the rest of the window can stay as it is.
    pub has_new_frame: bool,
}

impl Model {
    pub fn new(documents: Vec<Document>, preferences: Preferences, host: Host) -> Self {
        Self {
            engine_view: EngineView::new(documents[0].song.clone()),
            list: SetList::new(documents),
            cursor: Cursor::default(),
            viewport: Viewport::new(preferences.zoom),
            messages: Messages::default(),
            memory: Memory::default(),
            preferences,
            host,
            needs_drawing: true,
            has_new_frame: false,
        }
    }

    pub fn layout(&self) -> Layout {
        self.viewport.layout(self.document().song.kit.chip)
    }

    pub fn theme(&self) -> &'static Theme {
        self.preferences.theme.colours()
    }

    pub fn document(&self) -> &Document {
        self.list.current()
    }

    pub fn request(&mut self, request: Request) -> Result<()> {
        self.host.requests.push(request);
        Ok(())
    }
}
