//! The parts of a take that its writer and its reader share.

use crate::engine::Change;
use crate::error::{Error, excerpt};
use crate::song::Source;
use serde::{Deserialize, Serialize};

pub const FIRST_WORDS: &str = "chipgrid take";
pub const FORMAT: u32 = 3;

#[derive(Serialize, Deserialize)]
pub struct SongLine {
    /// None for the song that the take starts with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    #[serde(flatten)]
    pub source: Source,
}

#[derive(Serialize, Deserialize)]
pub struct FileLine {
    pub name: String,
    pub base64: String,
}

/// In base 64, no text editor will normalise the state. The checksum catches damage that leaves it sound.
#[derive(Serialize, Deserialize)]
pub struct StateLine {
    pub checksum: String,
    pub base64: String,
}

pub fn unreadable(kind: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("this “{}” is unreadable: {cause}", excerpt(kind)))
}
