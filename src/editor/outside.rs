//! For a host that has buttons of its own around the editor.

use super::actions::{self, songs};
use super::{Editor, Key};
use crate::grid::cell::{self, OFF};
use crate::song::explain;
use serde::Serialize;

/// How things stand, in words.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Summary {
    pub title: String,
    pub file: String,
    pub is_link: bool,
    pub is_playing: bool,
    pub is_recording: bool,
    pub is_unsaved: bool,
    /// Unsaved work could not be kept.
    pub is_at_risk: bool,
    /// Each one's label, and whether it is on.
    pub parts: Vec<(String, bool)>,
    pub message: String,
}

impl Editor {
    /// As if it were typed at the prompt.
    pub fn run(&mut self, line: &str) {
        self.workspace.model.forget_error();
        let outcome = actions::run_line(&mut self.workspace, line);
        self.workspace.model.conclude(outcome);
    }

    /// Whether a key would do anything, or is better left to the system.
    pub fn has_use_for(&self, key: Key) -> bool {
        let bindings = &self.workspace.model.preferences.bindings;
        let is_kept = bindings.system.keeps.contains(&key.to_string().as_str());
        !is_kept
            && (key.typed().is_some()
                || bindings.line(key).is_some()
                || (self.workspace.panel.is_some() && !key.ctrl))
    }

    /// Recovers unsaved work on the song that is open, or with `of_any` on any song, without asking.
    pub fn take_up_work(&mut self, of_any: bool) {
        let outcome = songs::take_up_work(&mut self.workspace, of_any);
        self.workspace.model.conclude(outcome);
    }

    /// The first name that no sample, or no map, has yet.
    pub fn free_name(&self, is_map: bool) -> char {
        let song = &self.workspace.model.document().song;
        let is_free =
            |slot: &u8| if is_map { song.art.map(*slot).is_none() } else { song.kit.sample(*slot).is_none() };
        cell::digit((0..35).find(is_free).unwrap_or(35).into())
    }

    pub fn summary(&self) -> Summary {
        let model = &self.workspace.model;
        let document = model.document();
        let part = |part: explain::PartLine| {
            let label = if part.label.is_empty() { cell::digit(part.name.into()).into() } else { part.label };
            (label, model.engine.snapshot.variables.get(part.name) != OFF)
        };
        Summary {
            title: document.song.display_name(),
            file: crate::files::stem(document.name().as_ref()),
            is_link: crate::song::link::fragment(document.identity.as_ref()).is_some(),
            is_playing: model.engine.is_playing(),
            is_at_risk: model.messages.recovery_fault.is_some(),
            is_recording: model.host.status.is_recording,
            is_unsaved: model.list.documents.iter().any(|document| document.is_unsaved()),
            parts: explain::parts(model.analysis()).into_iter().map(part).collect(),
            message: model
                .messages
                .recovery_fault
                .clone()
                .or(model.messages.latest.as_ref().map(|message| message.text.clone()))
                .unwrap_or_default(),
        }
    }
}
