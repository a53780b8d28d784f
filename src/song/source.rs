//! A song as it was written, with the bytes of every file that it names. That is all a take needs to keep.

use super::library::Files;
use super::{bundle, bundled, link};
use crate::error::{Error, Result};
use crate::files::{self, MEGABYTE};
use crate::typography;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::rc::Rc;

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

/// How a song's files are read. A host with no disk has its own.
pub trait FileReader {
    /// Fails for a file of more than `limit` bytes.
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>>;
    fn is_file(&self, path: &Path) -> bool;
    /// The one path that every spelling of this one leads to. None if nothing is there.
    fn identity(&self, path: &Path) -> Option<PathBuf>;
    /// The path of a name in a folder, however its accents are stored.
    fn find(&self, folder: &Path, name: &str) -> PathBuf;

    /// A song then opens without a file that is not there yet.
    fn may_get_files_later(&self) -> bool {
        false
    }

    fn read_text(&self, path: &Path, limit: u64) -> Result<String> {
        Ok(files::decode(&self.read(path, limit)?))
    }
}

/// This computer's own files.
pub struct LocalFiles;

impl FileReader for LocalFiles {
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        files::read(path, limit)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }

    fn find(&self, folder: &Path, name: &str) -> PathBuf {
        files::find(folder, name)
    }
}

/// Where to look for the files that a source does not have yet.
#[derive(Clone)]
pub enum Home {
    Folder(PathBuf, Rc<dyn FileReader>),
    Bundled(&'static Path),
    Nowhere,
}

impl Source {
    pub fn new(name: &str, form: Form, text: String) -> Self {
        Self { name: name.into(), form, text, files: Files::new() }
    }

    /// Whether such a file holds a song among other things, and so cannot be saved over.
    pub fn is_wrapped(path: &Path) -> bool {
        [bundle::ENDING, "html", "htm"].contains(&files::ending(path).as_str())
            && link::fragment(path).is_none()
    }

    /// Whether a text is a whole song file, and not just rows.
    pub fn is_song_text(text: &str) -> bool {
        let opens_grid = |line: &str| matches!(line.replace(' ', "").as_str(), "grid='''" | "grid=\"\"\"");
        let text = typography::repair(text);
        text.lines().any(opens_grid)
            || text.parse::<toml::Table>().is_ok_and(|keys| keys.contains_key("grid"))
    }

    /// Reads a file, or else the bundled song of that name.
    pub fn open(path: &Path) -> Result<(Self, Home)> {
        Self::open_with(path, Rc::new(LocalFiles))
    }

    pub fn open_with(path: &Path, reader: Rc<dyn FileReader>) -> Result<(Self, Home)> {
        if let Some(fragment) = link::fragment(path) {
            return Ok((link::read(fragment)?, Home::Nowhere));
        }
        let name = path.display().to_string();
        if let Some(song) = bundled::find(path).filter(|_| !reader.is_file(path)) {
            let text = files::decode(bundled::read(song).unwrap_or_default());
            return Ok((Self::new(&name, Form::Toml, text), Home::Bundled(song.parent().unwrap_or(song))));
        }
        if Self::is_wrapped(path) {
            let bytes = reader.read(path, bundle::LARGEST)?;
            let is_zip = files::ending(path) == bundle::ENDING;
            let source = if is_zip { bundle::read(&bytes) } else { link::read_page(&files::decode(&bytes)) };
            let source = source.map_err(|error| error.in_file(name))?;
            return Ok((source, Home::Folder(files::folder_of(path).into(), reader)));
        }
        let bytes = reader.read(path, LARGEST_SONG)?;
        if let Some(foreign) = super::Foreign::of(&bytes) {
            return Err(Error::new(foreign.advice()).in_file(name));
        }
        let text = files::decode(&bytes);
        if crate::picture::tilemap::is_map(&bytes) {
            return Err(
                Error::new("this is a tile map, not a song; `chipgrid map check` reads it").in_file(name)
            );
        }
        let form = match Form::of(path) {
            // Some editors add ".txt" to any name.
            Some(Form::Rows) | None if Self::is_song_text(&text) => Form::Toml,
            Some(form) => form,
            None => return Err(Error::new("a song's name ends in .toml, .txt, .grid or .orca").in_file(name)),
        };
        Ok((Self::new(&name, form, text), Home::Folder(files::folder_of(path).into(), reader)))
    }
}
