//! A song as it passes to and from the script's library.

use super::script::{self, Event};
use crate::editor::outside::Changed;
use crate::error::{Error, Result};
use crate::files;
use crate::song::{Asset, Files, Form, Source};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The bytes of its files go ahead of it, one by one.
#[derive(Serialize, Deserialize)]
pub struct Kept {
    name: String,
    title: String,
    text: String,
    paths: Vec<String>,
    pub cursor: (usize, usize),
}

impl Kept {
    /// Sends the script each of the song's files that is not among `sent`.
    pub fn send_files(Changed { title, source, cursor, .. }: &Changed, sent: &Files) -> Self {
        for (path, asset) in &source.files {
            if !sent.get(path).is_some_and(|old| Arc::ptr_eq(old, asset)) {
                Event::File(path).send(&asset.bytes);
            }
        }
        Self {
            name: source.name.rsplit('/').next().unwrap_or_default().into(),
            title: title.clone(),
            text: source.text.clone(),
            paths: source.files.keys().cloned().collect(),
            cursor: (cursor.x, cursor.y),
        }
    }

    pub fn into_source(self) -> Source {
        let files = script::take_files(self.paths).map(|(path, bytes)| (path, Arc::new(Asset::new(bytes))));
        Source { files: files.collect(), ..Source::new(&self.name, Form::Toml, self.text) }
    }
}

/// A song's text with another title.
pub fn retitled(text: &str, title: &str) -> Result<String> {
    let mut song: toml_edit::DocumentMut = text.parse().map_err(Error::new)?;
    song["title"] = toml_edit::value(files::normalize(title));
    Ok(song.to_string())
}
