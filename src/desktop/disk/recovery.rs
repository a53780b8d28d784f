//! Copies of unsaved work. Each is a song file whose first line, a comment, says which song it belongs to.
//!
//! Every window writes copies of its own, and locks a file for as long as it is open. Only a copy whose window
//! has gone is offered to another. A thread does the writing, so that a slow disk never holds up a key.

use crate::editor::{Recovered, Recovery, UnsavedWork};
use crate::error::{Error, Result};
use crate::files;
use crate::song::LARGEST_SONG;
use crossbeam_channel::{Receiver, Sender};
use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use tempfile::NamedTempFile;

const HEADING: &str = "# Unsaved work on ";
const BASE: &str = ", from version ";

enum Job {
    Keep(UnsavedWork),
    Discard(String),
    Retry,
    Flush(Sender<Result<()>>),
    Stop,
}

/// One window's use of the folder of copies.
pub struct Copies {
    folder: PathBuf,
    jobs: Sender<Job>,
    failures: Receiver<Error>,
    thread: Option<JoinHandle<()>>,
}

impl Copies {
    pub fn new(folder: PathBuf) -> Self {
        let (jobs, inbox) = crossbeam_channel::unbounded();
        let (failed, failures) = crossbeam_channel::bounded(1);
        let writer = Writer { folder: folder.clone(), lock: None, unwritten: BTreeMap::new() };
        let thread = std::thread::spawn(move || writer.run(&inbox, &failed));
        Self { folder, jobs, failures, thread: Some(thread) }
    }

    fn is_kept(&self, copy: &Path) -> bool {
        let window = Path::new(copy.file_stem().unwrap_or_default()).extension().unwrap_or_default();
        let lock = File::open(self.folder.join(window).with_extension("lock"));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Drop for Copies {
    fn drop(&mut self) {
        self.jobs.send(Job::Stop).ok();
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

impl Recovery for Copies {
    fn keep(&self, work: UnsavedWork) {
        self.jobs.send(Job::Keep(work)).ok();
    }

    fn discard(&self, owner: &str) {
        self.jobs.send(Job::Discard(owner.into())).ok();
    }

    fn check(&self) -> Result<()> {
        let Ok(failure) = self.failures.try_recv() else { return Ok(()) };
        self.jobs.send(Job::Retry).ok();
        Err(failure)
    }

    fn flush(&self) -> Result<()> {
        let (answer, answered) = crossbeam_channel::bounded(1);
        self.jobs.send(Job::Flush(answer)).ok();
        answered.recv().map_err(|_| Error::new("recovery copies stopped because of a fault in Chipgrid"))?
    }

    fn abandoned(&self) -> Box<dyn Iterator<Item = Recovered>> {
        let paths = self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut copies: Vec<PathBuf> =
            paths.filter(|path| files::ending(path) == "toml" && !self.is_kept(path)).collect();
        copies.sort_by_cached_key(|path| path.metadata().and_then(|about| about.modified()).ok());
        Box::new(copies.into_iter().rev().filter_map(read))
    }

    fn remove(&self, copy: &Recovered) {
        fs::remove_file(&copy.file).ok();
    }

    fn set_aside(&self, copy: &Recovered) -> Result<PathBuf> {
        let folder = files::folder_of(&copy.file).join("declined");
        files::make_folder(&folder)?;
        let aside = files::unused_name(&folder, &files::stem(&copy.file), "toml");
        fs::rename(&copy.file, &aside).map_err(|cause| Error::io("move", &copy.file, &cause))?;
        Ok(aside)
    }
}

/// The writing thread's state.
struct Writer {
    folder: PathBuf,
    /// Made with the first copy. Its name is the window's.
    lock: Option<NamedTempFile>,
    /// By owner. Work stays here until it has been written, so a failed write is tried again.
    unwritten: BTreeMap<String, UnsavedWork>,
}

impl Writer {
    fn run(mut self, jobs: &Receiver<Job>, failed: &Sender<Error>) {
        for job in jobs {
            match job {
                Job::Keep(work) => {
                    self.unwritten.insert(work.owner.clone(), work);
                }
                Job::Discard(owner) => {
                    self.unwritten.remove(&owner);
                    // One that stays is only offered once more.
                    self.file_for(&owner).map(fs::remove_file).ok();
                }
                Job::Retry => {}
                Job::Flush(answer) => {
                    answer.send(self.write_all()).ok();
                }
                Job::Stop => break,
            }
            if let Err(error) = self.write_all() {
                failed.try_send(error).ok();
            }
        }
    }

    fn write_all(&mut self) -> Result<()> {
        for work in self.unwritten.clone().into_values() {
            let quoted = serde_json::Value::from(work.owner.as_str());
            let text = format!("{HEADING}{quoted}{BASE}{}\n{}", work.base, work.text);
            files::write(&self.file_for(&work.owner)?, text.as_bytes())?;
            self.unwritten.remove(&work.owner);
        }
        Ok(())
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
    Some(Recovered {
        work: UnsavedWork { owner: serde_json::from_str(owner).ok()?, base: base.into(), text: text.into() },
        file,
    })
}
