//! The editor's files and its unsaved work, in the browser's storage. Files live in one flat space, by their paths.

use super::script::{self, Event};
use crate::editor::{Recovered, Recovery, Stamp, Storage, UnsavedWork};
use crate::error::{Error, Result, bail};
use crate::files::{self, MEGABYTE};
use crate::song::{FileReader, Form};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::time::UNIX_EPOCH;

const FILES: &str = "file/";
/// A hash of each file, which is cheaper to watch than the file.
const STAMPS: &str = "stamp/";
const UNSAVED: &str = "unsaved/";
const SET_ASIDE: &str = "set-aside";
const SNIPPETS: &str = "snippets";
pub const LAST_SAVED: &str = "last-saved";

/// This tab, and the others that answered when it opened.
pub struct Tabs {
    pub own: String,
    pub others: Vec<String>,
    /// In milliseconds since 1970.
    pub now: Cell<u64>,
}

pub struct BrowserFiles {
    pub tabs: Rc<Tabs>,
    /// Those that the browser would not keep. They last as long as the page.
    pub unkept: RefCell<BTreeMap<String, Vec<u8>>>,
}

fn key(path: &Path) -> String {
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    names.collect::<PathBuf>().to_string_lossy().into()
}

fn hash(bytes: &[u8]) -> u32 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish() as u32
}

impl BrowserFiles {
    /// After an error the file is still there, until the page closes.
    pub fn keep(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let key = key(path);
        self.unkept.borrow_mut().insert(key.clone(), bytes.into());
        script::store(&format!("{FILES}{key}"), &BASE64_STANDARD.encode(bytes))?;
        script::store(&format!("{STAMPS}{key}"), &hash(bytes).to_string())?;
        self.unkept.borrow_mut().remove(&key);
        Ok(())
    }
}

impl FileReader for BrowserFiles {
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        let key = key(path);
        let kept = || BASE64_STANDARD.decode(Event::Get(&format!("{FILES}{key}")).ask()?).ok();
        let missing = || Error::new("the page has no such file; open it, or drop it here").in_file(&key);
        let bytes = self.unkept.borrow().get(&key).cloned().or_else(kept).ok_or_else(missing)?;
        if bytes.len() as u64 > limit {
            bail!("{key}: it is larger than the limit of {} MB", limit / MEGABYTE);
        }
        Ok(bytes)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.stamp(path).is_some()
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
}

impl Storage for BrowserFiles {
    /// Saving is a download. The browser keeps a copy if it can.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let kept = self.keep(path, bytes);
        if path.starts_with(SNIPPETS) {
            return kept;
        }
        Event::Download(&path.file_name().unwrap_or_default().to_string_lossy()).send(bytes);
        if kept.is_ok() && Form::of(path).is_some() {
            script::store(LAST_SAVED, &key(path)).ok();
        }
        Ok(())
    }

    fn make_folder(&self, _path: &Path) -> Result<()> {
        Ok(())
    }

    fn is_folder(&self, path: &Path) -> bool {
        key(path).is_empty() || !self.list(path, 1).is_empty()
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let key = key(path);
        let unkept = self.unkept.borrow().get(&key).map(|bytes| bytes.len() as u64);
        let number = unkept.or_else(|| Event::Get(&format!("{STAMPS}{key}")).ask()?.parse().ok())?;
        Some((UNIX_EPOCH, number))
    }

    fn list(&self, folder: &Path, limit: usize) -> Vec<String> {
        let paths = script::keys_under(STAMPS)
            .into_iter()
            .chain(self.unkept.borrow().keys().cloned().collect::<Vec<_>>());
        let name = |path: String| {
            let within = Path::new(&path).strip_prefix(key(folder)).ok()?.to_str()?;
            within.split_inclusive('/').next().map(String::from)
        };
        paths.filter_map(name).collect::<std::collections::BTreeSet<_>>().into_iter().take(limit).collect()
    }

    fn home_folder(&self) -> Option<PathBuf> {
        None
    }

    fn snippet_folder(&self) -> Option<PathBuf> {
        Some(SNIPPETS.into())
    }

    fn recovery(&self) -> Option<Box<dyn Recovery>> {
        Some(Box::new(Copies { tabs: self.tabs.clone(), own: RefCell::default() }))
    }
}

/// Each tab writes only copies of its own.
struct Copies {
    tabs: Rc<Tabs>,
    /// Each one's text, by its key.
    own: RefCell<BTreeMap<String, String>>,
}

impl Copies {
    fn key(&self, owner: &str) -> String {
        format!("{UNSAVED}{}/{}", self.tabs.own, files::checksum(owner))
    }
}

impl Recovery for Copies {
    fn keep(&self, UnsavedWork { owner, base, text }: UnsavedWork) {
        let json = serde_json::json!([self.tabs.now.get(), owner, base, text]);
        self.own.borrow_mut().insert(self.key(&owner), json.to_string());
    }

    fn discard(&self, owner: &str) {
        self.own.borrow_mut().remove(&self.key(owner));
        Event::Remove(&self.key(owner)).send(&[]);
    }

    /// This also puts back a copy that another tab took while this one slept.
    fn check(&self) -> Result<()> {
        let own = self.own.borrow();
        let mut stale = own.iter().filter(|(key, text)| Event::Get(key).ask().as_ref() != Some(text));
        stale.try_for_each(|(key, text)| script::store(key, text))
    }

    fn flush(&self) -> Result<()> {
        self.check()
    }

    fn abandoned(&self) -> Box<dyn Iterator<Item = Recovered>> {
        let is_open =
            |key: &String| self.tabs.others.iter().chain([&self.tabs.own]).any(|tab| key.starts_with(tab));
        let read = |key: String| {
            let key = format!("{UNSAVED}{key}");
            let (time, owner, base, text): (u64, _, _, _) =
                serde_json::from_str(&Event::Get(&key).ask()?).ok()?;
            Some((time, Recovered { file: key.into(), work: UnsavedWork { owner, base, text } }))
        };
        let mut copies: Vec<_> =
            script::keys_under(UNSAVED).into_iter().filter(|key| !is_open(key)).filter_map(read).collect();
        copies.sort_by_key(|(time, _)| *time);
        Box::new(copies.into_iter().rev().map(|(_, copy)| copy))
    }

    fn remove(&self, copy: &Recovered) {
        Event::Remove(&copy.file.to_string_lossy()).send(&[]);
    }

    fn set_aside(&self, copy: &Recovered) -> Result<PathBuf> {
        let path = Path::new(SET_ASIDE).join(format!("{}.toml", hash(copy.work.text.as_bytes())));
        BrowserFiles { tabs: self.tabs.clone(), unkept: RefCell::default() }
            .keep(&path, copy.work.text.as_bytes())?;
        self.remove(copy);
        Ok(path)
    }
}
