//! What the editor has to say, each thing for as long as it is so.

use super::Model;
use crate::editor::messages::{Kind, Message};
use crate::error::Result;

impl Model {
    pub fn say(&mut self, text: impl ToString) {
        self.tell(text, Kind::News);
    }

    pub fn complain(&mut self, text: impl ToString) {
        self.tell(text, Kind::Error);
    }

    pub fn tell(&mut self, text: impl ToString, kind: Kind) {
        self.messages.latest = Some(Message { text: text.to_string(), kind, since: self.host.now });
        self.needs_drawing = true;
    }

    pub fn drop_stale_message(&mut self) {
        let stale = self
            .messages
            .latest
            .take_if(|message| message.is_stale(self.host.now, self.engine.held.is_some()));
        self.needs_drawing |= stale.is_some();
    }

    /// Call it as the person begins anything: a key, a click, a paste or a line.
    pub fn forget_error(&mut self) {
        self.messages.latest.take_if(|message| message.is_error());
    }

    /// Shows how a key or a click turned out.
    pub fn conclude(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.complain(error);
        }
        self.drop_stale_message();
        self.needs_drawing = true;
    }
}
