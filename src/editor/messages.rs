//! What the editor has to say, each thing for as long as it is so.

use std::time::Duration;

const NEWS_LASTS: Duration = Duration::from_secs(6);

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    News,
    /// News that goes as soon as the held edits land.
    OfHeldEdits,
    /// It stays until the person does something else.
    Error,
}

pub struct Message {
    pub text: String,
    pub kind: Kind,
    pub since: Duration,
}

impl Message {
    pub fn is_error(&self) -> bool {
        self.kind == Kind::Error
    }

    pub fn is_stale(&self, now: Duration, is_holding: bool) -> bool {
        (self.kind == Kind::OfHeldEdits && !is_holding) || (!self.is_error() && now > self.since + NEWS_LASTS)
    }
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
