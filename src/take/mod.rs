//! Takes: a performance as lines of text, each a cycle, a kind and some JSON. docs/takes.md has the format.

mod format_1;
mod reader;
#[cfg(test)]
mod tests;
mod writer;

pub use reader::{LARGEST_TAKE, read};
pub use writer::{Entry, TakeWriter};

use crate::engine::Change;
use crate::song::Source;
use serde::{Deserialize, Serialize};

const FIRST_WORDS: &str = "chipgrid take";
const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
struct SongLine {
    /// None for the song that the take starts with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    change: Option<Change>,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, Deserialize)]
struct FileLine {
    name: String,
    base64: String,
}

/// In base 64, no text editor will normalise the state. The checksum catches damage that leaves it sound.
#[derive(Serialize, Deserialize)]
struct StateLine {
    checksum: String,
    base64: String,
}

pub fn open(path: &std::path::Path) -> crate::error::Result<crate::engine::Performance> {
    read(&crate::files::read(path, reader::LARGEST_TAKE)?).map_err(|error| error.in_file(path.display()))
}
