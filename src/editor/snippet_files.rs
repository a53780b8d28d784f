//! Finding snippets: the person's own, and the built-in ones.

use super::host::Host;
use crate::error::{Error, Result, bail, excerpt, suggestion};
use crate::files;
use crate::song::{Song, Source, bundled};
use std::path::{Path, PathBuf};

const MOST_SNIPPETS: usize = 2000;

/// The person's own come first.
pub fn names(host: &Host) -> Vec<String> {
    let listed = host.storage.snippet_folder().map(|folder| host.storage.list(&folder, MOST_SNIPPETS));
    let mut names: Vec<String> =
        listed.iter().flatten().filter_map(|file| file.strip_suffix(".toml")).map(String::from).collect();
    names.sort();
    let stock: Vec<String> =
        bundled::snippets().into_iter().map(files::stem).filter(|name| !names.contains(name)).collect();
    [names, stock].concat()
}

pub fn path_of(host: &Host, name: &str) -> Result<PathBuf> {
    if !name.chars().all(|sign| sign.is_alphanumeric() || "-_ ".contains(sign)) {
        bail!("a snippet's name has only letters, digits, spaces, - and _");
    }
    let folder =
        host.storage.snippet_folder().ok_or_else(|| Error::new("this system has no folder for snippets"))?;
    Ok(folder.join(format!("{name}.toml")))
}

pub fn open(host: &Host, name: &str) -> Result<Song> {
    if let Some(path) = path_of(host, name).ok().filter(|path| host.storage.has(path)) {
        let (source, home) = Source::open_with(&path, host.storage.clone())?;
        return Song::read(&source, &home);
    }
    let Some(text) = bundled::read(&Path::new("snippets").join(format!("{name}.toml"))) else {
        bail!(
            "there is no snippet `{}`{}",
            excerpt(name),
            suggestion(name, names(host).iter().map(String::as_str))
        )
    };
    Song::from_toml(&files::decode(text))
}
