//! The files that a song names: finding them, and converting each only once.

use super::bundled;
use super::source::Home;
use crate::error::{Error, Result, bail};
use crate::files::MEGABYTE;
use crate::picture::tilemap::Scenery;
use crate::picture::tilemap::image::Image;
use crate::sound::Sample;
use crate::sound::recording::Treatment;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) const MOST_BYTES: u64 = 64 * MEGABYTE;

/// By the paths that the song gives them.
pub type Files = BTreeMap<String, Arc<Asset>>;

/// One file. Every version of a song that is being edited shares it, and so shares what was made from it.
#[derive(Debug, Default)]
pub struct Asset {
    pub bytes: Vec<u8>,
    /// Where it was read, if from a disk.
    pub path: Option<PathBuf>,
    /// It lies outside the song's folder, so the person may not expect a take or an export to carry it.
    pub is_outside: bool,
    converted: Mutex<Converted>,
}

#[derive(Debug, Default)]
pub(super) struct Converted {
    pub samples: Vec<(Treatment, Arc<Sample>)>,
    pub sheet: Option<Arc<Image>>,
    /// With the sheet that the map's text named, if it has one.
    pub scenery: Option<(Arc<Scenery>, Files)>,
}

impl Asset {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }

    pub(super) fn converted(&self) -> MutexGuard<'_, Converted> {
        self.converted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

/// With this, comparing a shared asset with itself does not read its bytes.
impl Eq for Asset {}

/// An entry of the song file, and the file that it lacks.
#[derive(Clone, Debug)]
pub struct Missing {
    pub table: &'static str,
    pub slot: u8,
    pub path: String,
}

/// Fetches a song's files, and keeps those that it used.
pub(super) struct Library<'a> {
    pub home: &'a Home,
    pub known: Files,
    pub used: Files,
    /// The last file that was asked for and may yet come.
    pub awaited: Option<String>,
}

/// A path as [`Files`] has it.
pub fn key(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

impl Library<'_> {
    pub fn fetch(&mut self, path: &Path, limit: u64) -> Result<Arc<Asset>> {
        let key = key(path);
        let asset = match self.used.get(&key).or(self.known.get(&key)) {
            Some(asset) if asset.bytes.len() as u64 > limit => {
                bail!("{key}: it is larger than the limit of {} MB", limit / MEGABYTE)
            }
            Some(asset) => asset.clone(),
            None => Arc::new(self.read(&key, limit)?),
        };
        self.used.insert(key, asset.clone());
        if self.used.values().map(|asset| asset.bytes.len() as u64).sum::<u64>() > MOST_BYTES {
            bail!("the song's files are together larger than the limit of {} MB", MOST_BYTES / MEGABYTE);
        }
        Ok(asset)
    }

    fn read(&mut self, key: &str, limit: u64) -> Result<Asset> {
        // On Windows this would be a share on another machine.
        if key.starts_with("//") {
            bail!("{key}: a song cannot name a network path");
        }
        let missing = || Error::new("it is not among the song's files").in_file(key);
        match self.home {
            Home::Folder(folder, reader) => {
                let path = reader.find(folder, key);
                if reader.may_get_files_later() && !reader.is_file(&path) {
                    self.awaited = Some(key.into());
                }
                let bytes = reader.read(&path, limit)?;
                let identities = reader.identity(&path).zip(reader.identity(folder));
                Ok(Asset {
                    is_outside: !identities.is_some_and(|(file, folder)| file.starts_with(folder)),
                    path: Some(path),
                    ..Asset::new(bytes)
                })
            }
            Home::Bundled(folder) => {
                Ok(Asset::new(bundled::read(&folder.join(key)).ok_or_else(missing)?.to_vec()))
            }
            Home::Nowhere => Err(missing()),
        }
    }
}
