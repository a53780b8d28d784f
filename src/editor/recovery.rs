//! Copies of unsaved work. Each is a song file whose first line, a comment, says which song it belongs to.

use super::document::Document;
use crate::error::{Error, Result};
use crate::files;
use crate::song::LARGEST_SONG;
use std::path::{Path, PathBuf};

const HEADING: &str = "# Unsaved work on ";
const BASE: &str = ", from version ";

#[derive(Clone, Debug)]
pub struct Recovered {
    file: PathBuf,
    /// What to open to get the song that it belongs to.
    pub owner: String,
    /// The checksum of the file that the work began from.
    base: String,
    pub text: String,
}

pub fn owner_at(path: &Path) -> String {
    let folder = files::folder_of(path).canonicalize().unwrap_or_default();
    folder.join(path.file_name().unwrap_or_default()).display().to_string()
}

pub fn owner(document: &Document) -> String {
    document.path.as_deref().map_or_else(|| document.song.source.name.clone(), owner_at)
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
        if let Some(anothers) = find(folder, document).filter(|_| document.backed_up.is_none()) {
            anothers.set_aside()?;
        }
        let (owner, base) = (owner(document), files::checksum(&document.disk_text));
        let quoted = serde_json::Value::from(owner.as_str());
        let text = format!("{HEADING}{quoted}{BASE}{base}\n{}", document.text()?);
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
    let whole = files::read_text(&file, 2 * LARGEST_SONG).ok()?;
    let (heading, text) = whole.split_once('\n')?;
    let (owner, base) = heading.strip_prefix(HEADING)?.rsplit_once(BASE)?;
    Some(Recovered { owner: serde_json::from_str(owner).ok()?, base: base.into(), text: text.into(), file })
}

pub fn find(folder: &Path, document: &Document) -> Option<Recovered> {
    read(file_for(folder, &owner(document)))
}

pub fn newest(folder: &Path) -> Option<Recovered> {
    let copies = folder.read_dir().ok()?.flatten().filter(|entry| files::ending(&entry.path()) == "toml");
    read(copies.max_by_key(|entry| entry.metadata().and_then(|about| about.modified()).ok())?.path())
}

impl Recovered {
    pub fn is_older_than_its_file(&self) -> bool {
        let on_disk = files::read_text(Path::new(&self.owner), LARGEST_SONG);
        on_disk.is_ok_and(|text| files::checksum(&text) != self.base)
    }

    /// Moves the copy to where it is no longer offered, nor overwritten.
    pub fn set_aside(&self) -> Result<PathBuf> {
        let folder = files::folder_of(&self.file).join("declined");
        files::make_folder(&folder)?;
        let aside = files::unused_name(&folder, &files::stem(&self.file), "toml");
        std::fs::rename(&self.file, &aside).map_err(|cause| Error::io("move", &self.file, &cause))?;
        Ok(aside)
    }
}
