//! Copies of unsaved work. Each is a song file whose first line, a comment, says which song it belongs to.

use super::document::Document;
use crate::error::{Error, Result};
use crate::files;
use crate::song::LARGEST_SONG;
use std::path::{Path, PathBuf};

const HEADING: &str = "# Unsaved work on ";

#[derive(Clone, Debug)]
pub struct Recovered {
    file: PathBuf,
    /// What to open to get the song that it belongs to.
    pub owner: String,
    pub text: String,
}

pub fn owner(document: &Document) -> String {
    let absolute = |path: &PathBuf| {
        files::folder_of(path).canonicalize().unwrap_or_default().join(path.file_name().unwrap_or_default())
    };
    document
        .path
        .as_ref()
        .map(absolute)
        .map_or(document.song.source.name.clone(), |path| path.display().to_string())
}

fn file_for(folder: &Path, owner: &str) -> PathBuf {
    let readable: String =
        files::stem(Path::new(owner)).chars().filter(char::is_ascii_alphanumeric).take(40).collect();
    folder.join(format!("{readable}-{}.toml", files::checksum(owner)))
}

/// Keeps the copy in step with the document: there while it has unsaved work, and gone once it has none.
pub fn update(folder: &Path, document: &mut Document) -> Result<()> {
    if !document.is_unsaved() {
        discard(folder, document);
    } else if document.backed_up != Some(document.revision) {
        let owner = owner(document);
        let text = format!("{HEADING}{}\n{}", serde_json::Value::from(owner.as_str()), document.text()?);
        files::make_folder(folder)?;
        files::write(&file_for(folder, &owner), text.as_bytes())?;
        document.backed_up = Some(document.revision);
    }
    Ok(())
}

pub fn discard(folder: &Path, document: &mut Document) {
    if document.backed_up.take().is_some() {
        // One that stays is only offered once more.
        std::fs::remove_file(file_for(folder, &owner(document))).ok();
    }
}

fn read(file: PathBuf) -> Option<Recovered> {
    let whole = files::decode(&files::read(&file, 2 * LARGEST_SONG).ok()?);
    let (heading, text) = whole.split_once('\n')?;
    Some(Recovered {
        owner: serde_json::from_str(heading.strip_prefix(HEADING)?).ok()?,
        text: text.into(),
        file,
    })
}

pub fn find(folder: &Path, document: &Document) -> Option<Recovered> {
    read(file_for(folder, &owner(document)))
}

pub fn newest(folder: &Path) -> Option<Recovered> {
    let copies = folder.read_dir().ok()?.flatten().filter(|entry| files::ending(&entry.path()) == "toml");
    read(copies.max_by_key(|entry| entry.metadata().and_then(|about| about.modified()).ok())?.path())
}

impl Recovered {
    /// Moves the copy to where it is no longer offered, nor overwritten.
    pub fn set_aside(&self) -> Result<PathBuf> {
        let folder = files::folder_of(&self.file).join("declined");
        files::make_folder(&folder)?;
        let aside = files::unused_name(&folder, &files::stem(&self.file), "toml");
        std::fs::rename(&self.file, &aside).map_err(|cause| Error::io("move", &self.file, &cause))?;
        Ok(aside)
    }
}
