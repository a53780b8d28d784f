//! Makes songs for the library out of browser storage 1, which imitated a disk in `localStorage`.
//!
//! `file/PATH` held a file in base 64, and `unsaved/TAB/SUM` a recovery copy as `[time, owner, base, text]`.

use super::kept::Kept;
use super::script::Event;
use super::storage::{PageFiles, SNIPPETS};
use crate::editor::outside::Changed;
use crate::editor::{Document, Storage, actions::recovery_text};
use crate::files;
use crate::grid::Place;
use crate::picture::tilemap;
use crate::song::{Asset, FORMAT, Files, Foreign, Form, Home, Song, Source, bundled};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

const SET_ASIDE: &str = "set-aside";

#[derive(Serialize)]
pub struct OldSong {
    /// The same at each try, so that an upgrade that was cut short adds nothing twice.
    id: String,
    note: &'static str,
    /// In milliseconds since 1970, or 0 if that was not stored.
    changed: u64,
    song: Kept,
}

struct OldStorage {
    disk: Rc<dyn Storage>,
    /// The files that no song has been seen to use yet.
    unused: Files,
}

/// Sends each song and each snippet to the script. The keys are without their `chipgrid/`.
pub fn run(entries: &BTreeMap<String, String>) {
    let disk = Rc::new(PageFiles::default());
    let mut old = OldStorage { disk: disk.clone(), unused: Files::new() };
    let mut songs = Vec::new();
    for (key, value) in entries {
        let (Some(path), Ok(bytes)) = (key.strip_prefix("file/"), BASE64_STANDARD.decode(value)) else {
            continue;
        };
        if Path::new(path).starts_with(SNIPPETS) {
            Event::Snippet(path).send(&bytes);
        } else if Foreign::of(&bytes).is_some()
            || (Form::of(path.as_ref()).is_some() && !tilemap::is_map(&bytes))
        {
            songs.push((path, files::decode(&bytes)));
        } else {
            old.unused.insert(path.into(), Arc::new(Asset::new(bytes.clone())));
        }
        disk.add(path.as_ref(), bytes);
    }
    // Songs with no time are listed in the order in which they are sent.
    songs.sort_by_key(|(path, _)| entries.get("last-saved").is_none_or(|last| last != path));
    for (path, text) in songs {
        if Path::new(path).starts_with(SET_ASIDE) {
            old.send_copy(SET_ASIDE, &text, "set aside", 0);
        } else {
            old.send_file(path, text);
        }
    }
    for (_, copy) in entries.iter().filter(|(key, _)| key.starts_with("unsaved/")) {
        match serde_json::from_str::<(u64, String, String, String)>(copy) {
            Ok((time, owner, _, text)) => old.send_copy(&owner, &text, "unsaved work", time),
            Err(_) => old.send_copy("untitled", copy, "damaged", 0),
        }
    }
    if !old.unused.is_empty() {
        let text =
            format!("format = {FORMAT}\ngrid = '''\n#.Download.this.from.My.songs.to.get.its.files.#\n'''\n");
        let source = Source { files: old.unused, ..Source::new("files", Form::Toml, text) };
        send(source, "Files that no song used".into(), "", 0);
    }
}

impl OldStorage {
    fn send_file(&mut self, path: &str, text: String) {
        match Document::open(path.as_ref(), &self.disk).and_then(|document| document.current_song()) {
            Ok(song) => self.send_song(&song, "", 0),
            // It does not open, but it can still be downloaded and mended.
            Err(_) => send(Source::new(path, Form::Toml, text), path.into(), "damaged", 0),
        }
    }

    /// A copy lacks the files that came with the song that it was made of.
    fn send_copy(&mut self, owner: &str, text: &str, note: &'static str, time: u64) {
        let began_as =
            Document::open(owner.as_ref(), &self.disk).map(|document| document.song.source.clone());
        let began_as = began_as.unwrap_or_else(|_| Source::new(owner, Form::Toml, String::new()));
        let mut source = recovery_text::read(&began_as, text);
        let home = Home::Folder(".".into(), self.disk.clone());
        loop {
            let Ok(song) = Song::read(&source, &home) else {
                return send(source, files::stem(owner.as_ref()), "damaged", time);
            };
            // A copy that was set aside does not say which built-in song it began as.
            let mut missing = song.missing.iter().map(|missing| &missing.path);
            match missing.find_map(|path| Some((path, bundled::read(path.as_ref())?))) {
                Some((path, bytes)) => source.files.insert(path.clone(), Arc::new(Asset::new(bytes.into()))),
                None => return self.send_song(&song, note, time),
            };
        }
    }

    fn send_song(&mut self, song: &Song, note: &'static str, time: u64) {
        self.unused.retain(|_, file| !song.source.files.values().any(|used| used == file));
        let text =
            crate::song::rewrite::Text::of(song).map_or(song.source.text.clone(), |text| text.to_string());
        send(Source { text, ..song.source.clone() }, song.display_name(), note, time);
    }
}

fn send(source: Source, title: String, note: &'static str, changed: u64) {
    let sizes: Vec<_> = source.files.iter().map(|(path, file)| (path, file.bytes.len())).collect();
    let id = format!("old-{}", files::checksum(&format!("{} {} {sizes:?}", source.name, source.text)));
    let song =
        Kept::send_files(&Changed { document: 0, title, source, cursor: Place::default() }, &Files::new());
    Event::OldSong(OldSong { id, note, changed, song }).send(&[]);
}
