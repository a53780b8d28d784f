//! The editor: keys and clicks in, requests and pixels out. It knows no window, no clock and no disk.
//!
//! A key goes to the open panel, or else to the grid. If it is not used there, it runs the action that it is bound
//! to. Panels and actions change the `model`, and `view` paints it.

pub mod actions;
mod bindings;
mod host;
mod keys;
mod layout;
mod model;
mod mouse;
#[cfg(all(feature = "web", target_arch = "wasm32"))]
pub mod outside;
mod panels;
#[cfg(feature = "flags")]
pub mod render_line;
mod storage;
#[cfg(all(test, feature = "desktop"))]
mod tests;
mod view;

pub use actions::{check_line, default_bindings};
pub use bindings::System;
pub use host::{Export, Request, Status};
pub use keys::{Code, Key};
pub use model::{Document, Preferences};
pub use mouse::Mouse;
pub use storage::{Recovered, Recovery, Stamp, Storage, UnsavedWork};

use crate::engine::Input;
use crate::error::Result;
use crate::player::Report;
use crate::song::Song;
use crate::view::{Area, Canvas};
use actions::{recovering, saving, songs, watching};
use host::Host;
use model::Model;
use panels::prompt::Prompt;
use panels::{Panel, Response};
use std::any::Any;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub struct Editor {
    model: Model,
    /// With none open, the grid has the keyboard.
    panel: Option<Box<dyn Panel>>,
}

impl Editor {
    /// The engine must be started on the first document's song. With several, they are a set list.
    pub fn new(documents: Vec<Document>, preferences: Preferences, storage: Rc<dyn Storage>) -> Self {
        let mut editor = Self { model: Model::new(documents, preferences, Host::new(storage)), panel: None };
        songs::arrive(&mut editor);
        editor
    }

    pub fn press(&mut self, key: Key) {
        self.hear(key, false);
    }

    /// A key that is being held. It types and moves again, but switches nothing back and forth.
    pub fn repeat(&mut self, key: Key) {
        if self.panel.as_ref().is_none_or(|panel| panel.takes_repeats()) {
            self.hear(key, true);
        }
    }

    fn hear(&mut self, key: Key, is_repeat: bool) {
        self.model.send(Input::Key(key.to_string()));
        self.model.forget_error();
        let outcome = self.route(key, is_repeat);
        self.model.conclude(outcome);
    }

    /// A panel that has no use for a key lets it through to its binding, so that the show stays in hand.
    fn route(&mut self, key: Key, is_repeat: bool) -> Result<()> {
        let response = match &mut self.panel {
            Some(panel) => panel.key(&mut self.model, key)?,
            None => {
                let was_typed = self.model.grid_key(key)?;
                if was_typed { Response::Used } else { Response::Ignored }
            }
        };
        match response {
            Response::Used => Ok(()),
            Response::Close(callback) => {
                self.panel = None;
                callback(self)
            }
            Response::Ignored => {
                let Some(line) = self.model.preferences.bindings.line(key).map(String::from) else {
                    return Ok(());
                };
                let may_run = self.panel.as_ref().is_none_or(|panel| panel.lets_through(&line));
                if may_run && (!is_repeat || actions::repeats(&line)) {
                    actions::run_line(self, &line)
                } else {
                    Ok(())
                }
            }
        }
    }

    pub fn mouse(&mut self, event: Mouse) {
        if let Mouse::Press { .. } = event {
            self.model.forget_error();
        }
        let outcome = mouse::route(self, event);
        self.model.conclude(outcome);
    }

    /// A click on a window in which the screen fills `screen`.
    pub fn click_screen(&mut self, screen: Area, point: (usize, usize)) {
        self.model.click_screen(screen, point);
    }

    pub fn paste(&mut self, text: &str) {
        self.model.forget_error();
        let text = self.model.repair_pasted(text);
        let outcome = match &mut self.panel {
            Some(panel) => panel.paste(&mut self.model, &text),
            None => self.model.paste(&text),
        };
        self.model.conclude(outcome);
    }

    /// A key of a MIDI keyboard went down.
    pub fn enter_note(&mut self, key: u8) {
        if self.panel.is_none() {
            self.model.enter_note(key);
        }
    }

    /// A key of a MIDI keyboard came up.
    pub fn release_note(&mut self, key: u8) {
        self.model.release_note(key);
    }

    pub fn accept(&mut self, report: Report) {
        if report.inputs_seen < self.model.engine_view.song_began {
            return;
        }
        if report.document != self.model.list.playing {
            songs::follow_to(self, report.document);
        }
        self.model.time_tick(report.snapshot.t);
        self.model.accept(report);
    }

    pub fn say(&mut self, text: impl ToString) {
        self.model.say(text);
    }

    /// An error stays until the person does something else.
    pub fn complain(&mut self, text: impl ToString) {
        self.model.complain(text);
    }

    /// `now` counts from any fixed moment.
    pub fn update(&mut self, now: Duration, size: (usize, usize), status: Status) {
        let model = &mut self.model;
        let is_resized = size != model.viewport.size;
        model.needs_drawing |= is_resized || status != model.host.status;
        model.host.now = now;
        model.host.status = status;
        model.viewport.size = size;
        if is_resized {
            model.reveal_cursor();
        }
        model.drop_stale_message();
        model.tend_roll();
        let prompt = self.panel_as::<Prompt>().map(Prompt::text);
        self.model.share_typing(prompt);
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.model.host.requests)
    }

    pub fn needs_drawing(&self) -> bool {
        self.model.needs_drawing || self.model.has_new_frame
    }

    /// The canvas must be empty, or as the last call left it.
    pub fn draw(&mut self, canvas: &mut Canvas) {
        let model = &mut self.model;
        let is_current = !model.needs_drawing && (canvas.width, canvas.height) == model.viewport.size;
        let needs_only_the_frame = is_current && model.has_new_frame && self.panel.is_none();
        model.needs_drawing = false;
        model.has_new_frame = false;
        if needs_only_the_frame { view::draw_frame(&self.model, canvas) } else { view::draw(self, canvas) }
    }

    /// Gives the screen's place on the canvas.
    pub fn draw_projection(&mut self, canvas: &mut Canvas, size: (usize, usize)) -> Area {
        let prompt = self.panel_as::<Prompt>().map(Prompt::text);
        view::projector::draw(&mut self.model, canvas, size, prompt)
    }

    pub fn title(&self) -> String {
        let document = self.model.document();
        crate::error::printable(&format!(
            "Chipgrid - {}{}",
            document.name(),
            if document.is_unsaved() { " *" } else { "" }
        ))
    }

    /// Notices changes to the song's files, and keeps the recovery copies fresh. Call it a few times a second.
    pub fn tend_files(&mut self) {
        let updated = recovering::update_copies(self);
        let written = self.model.host.recovery.as_ref().map_or(Ok(()), |recovery| recovery.check());
        let fault = updated.and(written).err().map(|error| format!("no recovery copy: {error}"));
        self.model.needs_drawing |= fault != self.model.messages.recovery_fault;
        self.model.messages.recovery_fault = fault;
        watching::notice_changes(self);
        if let Err(error) = songs::refresh_cue(self) {
            self.complain(error);
        }
    }

    /// Call it before quitting. It waits for the copies, and gives the names of the songs that have one.
    pub fn back_up(&mut self) -> Result<Vec<String>> {
        recovering::back_up(self)
    }

    /// For a start with no song named: offers whatever was last left unsaved.
    pub fn offer_any_recovery(&mut self) {
        recovering::offer_any_recovery(self);
    }

    /// The samples and maps of every open song, which nothing may be written over.
    pub fn asset_paths(&self) -> impl Iterator<Item = PathBuf> + '_ {
        self.model.list.asset_paths()
    }

    pub fn typed_path(&self, typed: &str) -> PathBuf {
        self.model.host.typed_path(typed)
    }

    pub fn current_song(&self) -> Result<Arc<Song>> {
        self.model.document().current_song()
    }

    /// Requests the export, after asking if it would replace a file.
    pub fn export(&mut self, export: Export) -> Result<()> {
        self.model.needs_drawing = true;
        let out = export.out.clone();
        saving::confirm_replacing(self, &out, |editor| {
            editor.model.request(Request::Export(Box::new(export)))
        })
    }

    /// How the open panel works, or what the cell under the cursor means.
    fn hint(&self) -> String {
        let help = self.panel.as_ref().and_then(|panel| panel.help());
        help.map_or_else(
            || view::footer::hint(&self.model),
            |help| self.model.preferences.bindings.system.spell(help),
        )
    }

    fn open(&mut self, panel: impl Panel) -> Result<()> {
        self.panel = Some(Box::new(panel));
        Ok(())
    }

    /// Opens a panel, or closes it if it is the one that is open.
    fn toggle<P: Panel>(&mut self, new: fn(&Model) -> P) -> Result<()> {
        self.panel = if self.is_open::<P>() { None } else { Some(Box::new(new(&self.model))) };
        Ok(())
    }

    fn panel_as<P: Panel>(&self) -> Option<&P> {
        let panel: &dyn Any = self.panel.as_deref()?;
        panel.downcast_ref()
    }

    fn is_open<P: Panel>(&self) -> bool {
        self.panel_as::<P>().is_some()
    }
}

/// Moves an index by a step, within `0..count`.
fn stepped(index: usize, step: i32, count: usize) -> usize {
    index.saturating_add_signed(step as isize).min(count.saturating_sub(1))
}
