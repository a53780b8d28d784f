//! What the editor has to say, each thing for as long as it is so.

use super::Model;
use crate::error::Result;
use std::time::Duration;

const NEWS_LASTS: Duration = Duration::from_secs(6);

pub struct Message {
    pub text: String,
    pub is_error: bool,
    since: Duration,
    /// It goes as soon as this is false.
    is_so: fn(&Model) -> bool,
}

#[derive(Default)]
pub struct Messages {
    pub latest: Option<Message>,
    /// A fault in the file on disk, shown until it is mended.
    pub disk_fault: Option<String>,
    /// Why unsaved work cannot be kept, shown until it can.
    pub recovery_fault: Option<String>,
}

impl Messages {
    /// A fault that is still there.
    pub fn standing_fault(&self) -> Option<&String> {
        self.recovery_fault.as_ref().or(self.disk_fault.as_ref())
    }
}

impl Model {
    pub fn say(&mut self, text: impl ToString) {
        self.say_while(text, |_| true);
    }

    pub fn say_while(&mut self, text: impl ToString, is_so: fn(&Model) -> bool) {
        self.messages.latest =
            Some(Message { text: text.to_string(), is_error: false, since: self.host.now, is_so });
        self.needs_drawing = true;
    }

    /// An error stays until the person does something else.
    pub fn complain(&mut self, text: impl ToString) {
        self.say(text);
        self.messages.latest.iter_mut().for_each(|message| message.is_error = true);
    }

    /// Call it as the person begins anything: a key, a click, a paste or a line.
    pub fn forget_error(&mut self) {
        self.messages.latest.take_if(|message| message.is_error);
    }

    /// Shows how a key or a click turned out.
    pub fn conclude(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.complain(error);
        }
        self.drop_stale_message();
        self.needs_drawing = true;
    }

    pub fn drop_stale_message(&mut self) {
        let is_stale = |message: &Message| {
            !(message.is_so)(self) || (!message.is_error && self.host.now > message.since + NEWS_LASTS)
        };
        if self.messages.latest.as_ref().is_some_and(is_stale) {
            self.messages.latest = None;
            self.needs_drawing = true;
        }
    }
}
