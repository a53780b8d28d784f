//! Copies of unsaved work. Each is a song file whose first line, a comment, says which song it belongs to.
//!
//! Every window writes copies of its own, and locks a file for as long as it is open. Only a copy whose window
//! has gone is offered to another.

use super::document::Document;
use crate::error::{Error, Result};
use crate::files;
use crate::song::LARGEST_SONG;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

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

/// One window's use of the folder of copies.
pub struct Recovery {
    folder: PathBuf,
    /// Made with the first copy. Its name is the window's.
    lock: Option<NamedTempFile>,
}

pub fn owner_at(path: &Path) -> String {
    let folder = files::folder_of(path).canonicalize().unwrap_or_default();
    folder.join(path.file_name().unwrap_or_default()).display().to_string()
}

pub fn owner(document: &Document) -> String {
    document.path.as_deref().map_or_else(|| document.song.source.name.clone(), owner_at)
}

impl Recovery {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, lock: None }
    }

    /// "tune-0123456789abcdef.WINDOW.toml"
    fn file_for(&mut self, owner: &str) -> Result<PathBuf> {
        files::make_folder(&self.folder)?;
        let lock = match self.lock.take() {
            Some(lock) => lock,
            None => new_lock(&self.folder).map_err(|cause| Error::io("write", &self.folder, &cause))?,
        };
        let window = files::stem(self.lock.insert(lock).path());
        let readable: String =
            files::stem(Path::new(owner)).chars().filter(char::is_ascii_alphanumeric).take(40).collect();
        Ok(self.folder.join(format!("{readable}-{}.{window}.toml", files::checksum(owner))))
    }

    /// Keeps the copy in step with the document: there while it has unsaved work, and gone once it has none.
    pub fn update(&mut self, document: &mut Document) -> Result<()> {
        if !document.is_unsaved() {
            self.discard(document);
        } else if document.backed_up != Some(document.revision) {
            let owner = owner(document);
            let quoted = serde_json::Value::from(owner.as_str());
            let base = files::checksum(&document.disk_text);
            let text = format!("{HEADING}{quoted}{BASE}{base}\n{}", document.text()?);
            files::write(&self.file_for(&owner)?, text.as_bytes())?;
            document.backed_up = Some(document.revision);
        }
        Ok(())
    }

    pub fn discard(&mut self, document: &mut Document) {
        if document.backed_up.take().is_some() {
            // One that stays is only offered once more.
            self.file_for(&owner(document)).map(fs::remove_file).ok();
        }
    }

    /// The copies that no open window is keeping, newest first.
    pub fn abandoned(&self) -> impl Iterator<Item = Recovered> + use<> {
        let paths = self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut copies: Vec<PathBuf> =
            paths.filter(|path| files::ending(path) == "toml" && !self.is_kept(path)).collect();
        copies.sort_by_cached_key(|path| path.metadata().and_then(|about| about.modified()).ok());
        copies.into_iter().rev().filter_map(read)
    }

    fn is_kept(&self, copy: &Path) -> bool {
        let window = Path::new(copy.file_stem().unwrap_or_default()).extension().unwrap_or_default();
        let lock = File::open(self.folder.join(window).with_extension("lock"));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

fn new_lock(folder: &Path) -> std::io::Result<NamedTempFile> {
    let lock = tempfile::Builder::new().prefix("").rand_bytes(10).suffix(".lock").tempfile_in(folder)?;
    // On a disk that has no locks, this window's copies may be offered to another, which loses nothing.
    lock.as_file().try_lock().ok();
    Ok(lock)
}

fn read(file: PathBuf) -> Option<Recovered> {
    let whole = files::read_text(&file, 2 * LARGEST_SONG).ok()?;
    let (heading, text) = whole.split_once('\n')?;
    let (owner, base) = heading.strip_prefix(HEADING)?.rsplit_once(BASE)?;
    Some(Recovered { owner: serde_json::from_str(owner).ok()?, base: base.into(), text: text.into(), file })
}

impl Recovered {
    pub fn is_older_than_its_file(&self) -> bool {
        let on_disk = files::read_text(Path::new(&self.owner), LARGEST_SONG);
        on_disk.is_ok_and(|text| files::checksum(&text) != self.base)
    }

    /// For when the work is in a copy of this window's own.
    pub fn remove(&self) {
        fs::remove_file(&self.file).ok();
    }

    /// Moves the copy to where it is no longer offered.
    pub fn set_aside(&self) -> Result<PathBuf> {
        let folder = files::folder_of(&self.file).join("declined");
        files::make_folder(&folder)?;
        let aside = files::unused_name(&folder, &files::stem(&self.file), "toml");
        fs::rename(&self.file, &aside).map_err(|cause| Error::io("move", &self.file, &cause))?;
        Ok(aside)
    }
}
