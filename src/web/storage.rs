//! The files that the page's editor can name: the open song's own, those dropped on it, takes, and snippets.
//! They are in memory. The script keeps the songs and the snippets between visits.

use super::script::Event;
use crate::editor::{Recovery, Stamp, Storage};
use crate::error::{Error, Result, bail};
use crate::files::{self, MEGABYTE};
use crate::song::{Asset, FileReader, Files};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

pub const SNIPPETS: &str = "snippets";

#[derive(Default)]
pub struct PageFiles(RefCell<Files>);

fn key(path: &Path) -> String {
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    names.collect::<PathBuf>().to_string_lossy().into()
}

impl PageFiles {
    pub fn add(&self, path: &Path, bytes: Vec<u8>) {
        self.0.borrow_mut().insert(key(path), Arc::new(Asset::new(bytes)));
    }

    /// Puts a song's files in place of the last one's, so that no song can take another's by its name.
    pub fn turn_to(&self, own: &Files) {
        let mut all = self.0.borrow_mut();
        all.retain(|path, _| Path::new(path).starts_with(SNIPPETS) || files::ending(path.as_ref()) == "take");
        all.extend(own.iter().map(|(path, asset)| (key(path.as_ref()), asset.clone())));
    }

    /// Its own, unless another file has that.
    pub fn free_path(&self, path: &Path, bytes: &[u8]) -> PathBuf {
        let numbered =
            (2..).map(|number| format!("{}-{number}.{}", files::stem(path), files::ending(path)).into());
        let mut names = std::iter::once(path.to_path_buf()).chain(numbered);
        names.find(|name| self.get(name).is_none_or(|old| old.bytes == bytes)).unwrap_or_default()
    }

    fn get(&self, path: &Path) -> Option<Arc<Asset>> {
        self.0.borrow().get(&key(path)).cloned()
    }
}

impl FileReader for PageFiles {
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        let missing = || Error::new("the page has no such file; open it, or drop it here").in_file(key(path));
        let asset = self.get(path).ok_or_else(missing)?;
        if asset.bytes.len() as u64 > limit {
            bail!("{}: it is larger than the limit of {} MB", key(path), limit / MEGABYTE);
        }
        Ok(asset.bytes.clone())
    }

    fn is_file(&self, path: &Path) -> bool {
        self.get(path).is_some()
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        (self.is_file(path) || self.is_folder(path)).then(|| key(path).into())
    }

    /// A dropped file does not bring its folder along, so its bare name will do.
    fn find(&self, folder: &Path, name: &str) -> PathBuf {
        let exact = folder.join(name);
        let bare =
            exact.file_name().map(PathBuf::from).filter(|bare| !self.is_file(&exact) && self.is_file(bare));
        bare.unwrap_or(exact)
    }

    fn may_get_files_later(&self) -> bool {
        true
    }
}

impl Storage for PageFiles {
    /// Only snippets are written here.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        Event::Snippet(&key(path)).send(bytes);
        self.add(path, bytes.into());
        Ok(())
    }

    fn make_folder(&self, _path: &Path) -> Result<()> {
        Ok(())
    }

    fn is_folder(&self, path: &Path) -> bool {
        key(path).is_empty() || !self.list(path, 1).is_empty()
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        Some((UNIX_EPOCH, self.get(path)?.bytes.len() as u64))
    }

    fn list(&self, folder: &Path, limit: usize) -> Vec<String> {
        let name = |path: &String| {
            let within = Path::new(path).strip_prefix(key(folder)).ok()?.to_str()?;
            within.split_inclusive('/').next().map(String::from)
        };
        let names: BTreeSet<String> = self.0.borrow().keys().filter_map(name).collect();
        names.into_iter().take(limit).collect()
    }

    fn home_folder(&self) -> Option<PathBuf> {
        None
    }

    fn snippet_folder(&self) -> Option<PathBuf> {
        Some(SNIPPETS.into())
    }

    fn recovery(&self) -> Option<Box<dyn Recovery>> {
        None
    }

    fn keeps_songs(&self) -> bool {
        true
    }
}
