//! The editor's storage, on the real disk.

mod recovery;

use crate::editor::{Recovery, Stamp, Storage};
use crate::error::Result;
use crate::files;
use crate::song::{FileReader, LocalFiles};
use std::path::{Path, PathBuf};
use std::rc::Rc;

struct Disk {
    recovery_folder: Option<PathBuf>,
}

/// With no folder for them, no recovery copies are kept.
pub fn storage(recovery_folder: Option<PathBuf>) -> Rc<dyn Storage> {
    Rc::new(Disk { recovery_folder })
}

/// For what the program keeps for itself.
pub fn state_folder() -> Option<PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("chipgrid"))
}

pub fn recovery_folder() -> Option<PathBuf> {
    Some(state_folder()?.join("recovery"))
}

impl FileReader for Disk {
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        LocalFiles.read(path, limit)
    }

    fn is_file(&self, path: &Path) -> bool {
        LocalFiles.is_file(path)
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        LocalFiles.identity(path)
    }

    fn find(&self, folder: &Path, name: &str) -> PathBuf {
        LocalFiles.find(folder, name)
    }
}

impl Storage for Disk {
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        files::write(path, bytes)
    }

    fn make_folder(&self, path: &Path) -> Result<()> {
        files::make_folder(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let about = path.metadata().ok()?;
        Some((about.modified().unwrap_or(std::time::UNIX_EPOCH), about.len()))
    }

    fn list(&self, folder: &Path, limit: usize) -> Vec<String> {
        let mut names = Vec::new();
        for entry in folder.read_dir().into_iter().flatten().flatten().take(limit) {
            let slash = if entry.path().is_dir() { "/" } else { "" };
            names.push(format!("{}{slash}", entry.file_name().to_string_lossy()));
        }
        names
    }

    fn snippet_folder(&self) -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("chipgrid").join("snippets"))
    }

    fn home_folder(&self) -> Option<PathBuf> {
        dirs::home_dir()
    }

    fn recovery(&self) -> Option<Box<dyn Recovery>> {
        Some(Box::new(recovery::Copies::new(self.recovery_folder.clone()?)))
    }
}
