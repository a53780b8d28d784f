//! The text of a recovery copy. A sample that came with a snippet or an import has no file until the song is saved,
//! so each such sample goes first, as a comment.

use crate::chips::LONGEST_SAMPLE;
use crate::editor::document::Document;
use crate::error::Result;
use crate::song::{Asset, Form, Source};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use std::sync::Arc;

const MARK: &str = "# Unsaved sample: ";

pub fn write(document: &Document) -> Result<String> {
    let mut text = String::new();
    for (name, asset) in &document.song.source.files {
        // Anything larger came with the song itself, and opening that brings it again.
        if asset.path.is_none() && asset.bytes.len() <= LONGEST_SAMPLE {
            let entry = serde_json::json!([name, BASE64_STANDARD.encode(&asset.bytes)]);
            text += &format!("{MARK}{entry}\n");
        }
    }
    Ok(text + &document.text()?.to_string())
}

/// A song's source, as a copy has it.
pub fn read(began_as: &Source, mut text: &str) -> Source {
    let mut files = began_as.files.clone();
    while let Some((name, bytes, rest)) = first_sample(text) {
        files.insert(name, Arc::new(Asset::new(bytes)));
        text = rest;
    }
    Source { files, ..Source::new(&began_as.name, Form::Toml, text.into()) }
}

/// Its name and its bytes, and the text after it.
fn first_sample(text: &str) -> Option<(String, Vec<u8>, &str)> {
    let (entry, rest) = text.strip_prefix(MARK)?.split_once('\n')?;
    let (name, bytes): (String, String) = serde_json::from_str(entry).ok()?;
    Some((name, BASE64_STANDARD.decode(bytes).ok()?, rest))
}
