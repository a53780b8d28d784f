//! A song as it was written, with the bytes of every file that it names. That is all a take needs to keep.

use super::bundled;
use super::library::Files;
use crate::error::{Error, Result};
use crate::files::{self, MEGABYTE};
use crate::typography;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub const LARGEST_SONG: u64 = 4 * MEGABYTE;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Toml,
    Rows,
    Orca,
}

impl Form {
    pub fn of(path: &Path) -> Option<Self> {
        match files::ending(path).as_str() {
            "toml" => Some(Self::Toml),
            "txt" | "grid" => Some(Self::Rows),
            "orca" => Some(Self::Orca),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    pub form: Form,
    pub text: String,
    /// By their paths from the song's folder.
    #[serde(skip)]
    pub files: Files,
}

/// Where to look for the files that a source does not have yet.
#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    Folder(PathBuf),
    Bundled(&'static Path),
    Nowhere,
}

impl Source {
    pub fn new(name: &str, form: Form, text: String) -> Self {
        Self { name: name.into(), form, text, files: Files::new() }
    }

    /// Reads a file, or else the bundled song of that name.
    pub fn open(path: &Path) -> Result<(Self, Home)> {
        let name = path.display().to_string();
        if let Some(song) = bundled::find(path).filter(|_| !path.is_file()) {
            let text = files::decode(bundled::read(song).unwrap_or_default());
            return Ok((Self::new(&name, Form::Toml, text), Home::Bundled(song.parent().unwrap_or(song))));
        }
        let text = files::read_text(path, LARGEST_SONG)?;
        // Some editors add ".txt" to any name.
        let opens_grid = |line: &str| matches!(line.replace(' ', "").as_str(), "grid='''" | "grid=\"\"\"");
        let has_grid_key = || {
            let text = typography::repair(&text);
            text.lines().any(opens_grid)
                || text.parse::<toml::Table>().is_ok_and(|keys| keys.contains_key("grid"))
        };
        if text.trim_start().starts_with(crate::picture::tilemap::FIRST_LINE) {
            return Err(
                Error::new("this is a tile map, not a song; `chipgrid map check` reads it").in_file(name)
            );
        }
        let form = match Form::of(path) {
            Some(Form::Rows) | None if has_grid_key() => Form::Toml,
            Some(form) => form,
            None => return Err(Error::new("a song's name ends in .toml, .txt, .grid or .orca").in_file(name)),
        };
        Ok((Self::new(&name, form, text), Home::Folder(files::folder_of(path).into())))
    }
}
