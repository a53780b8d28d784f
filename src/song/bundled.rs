//! The songs and lessons that are built into the program.

use crate::files;
use include_dir::{Dir, include_dir};
use std::path::Path;

static SONGS: Dir = include_dir!("$CARGO_MANIFEST_DIR/songs");

/// What opens when no song is named.
pub const DEMO: &str = "first-light";

fn paths(folder: &'static Dir) -> Vec<&'static Path> {
    let mut paths: Vec<_> =
        folder.files().map(|file| file.path()).filter(|path| files::ending(path) == "toml").collect();
    paths.sort();
    paths
}

pub fn songs() -> Vec<&'static Path> {
    paths(&SONGS)
}

pub fn lessons() -> Vec<&'static Path> {
    SONGS.get_dir("lessons").map(paths).unwrap_or_default()
}

pub fn snippets() -> Vec<&'static Path> {
    SONGS.get_dir("snippets").map(paths).unwrap_or_default()
}

pub fn names() -> Vec<String> {
    songs().into_iter().chain(lessons()).map(files::stem).collect()
}

pub fn find(name: &Path) -> Option<&'static Path> {
    songs().into_iter().chain(lessons()).find(|path| path.file_stem() == Some(name.as_os_str()))
}

pub fn read(path: &Path) -> Option<&'static [u8]> {
    SONGS.get_file(path).map(|file| file.contents())
}
