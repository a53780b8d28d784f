//! A song and its files as one zip file, which any system can also unpack into a folder that opens.

use super::{Asset, Form, LARGEST_SONG, Source, library};
use crate::error::{Error, Result, bail};
use crate::files::{self, MEGABYTE};
use std::io::{Cursor, Read};

use std::sync::Arc;
use zip::ZipArchive;

pub const ENDING: &str = "zip";
/// Packed or unpacked.
pub const LARGEST: u64 = library::MOST_BYTES + 2 * LARGEST_SONG;

/// Its song is the `.toml` nearest the top, and the paths of the other files are from there.
pub fn read(bytes: &[u8]) -> Result<Source> {
    let damaged = |cause: &dyn std::fmt::Display| Error::new(format!("cannot unpack it: {cause}"));
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(&cause))?;
    let mut entries = Vec::new();
    let mut room = LARGEST;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|cause| damaged(&cause))?;
        // macOS adds a hidden twin of each file.
        let path =
            entry.enclosed_name().filter(|path| entry.is_file() && !files::stem(path).starts_with("._"));
        let Some(path) = path else { continue };
        let mut bytes = Vec::new();
        entry.take(room + 1).read_to_end(&mut bytes).map_err(|cause| damaged(&cause))?;
        let Some(left) = room.checked_sub(bytes.len() as u64) else {
            bail!("it unpacks to more than the limit of {} MB", LARGEST / MEGABYTE)
        };
        room = left;
        entries.push((files::normalize(&library::key(&path)), bytes));
    }
    let songs = (0..entries.len()).filter(|index| files::ending(entries[*index].0.as_ref()) == "toml");
    let Some(song) = songs.min_by_key(|index| entries[*index].0.matches('/').count()) else {
        bail!("there is no .toml song in it")
    };
    let (path, text) = entries.swap_remove(song);
    if text.len() as u64 > LARGEST_SONG {
        bail!("{path} is larger than the limit of {} MB", LARGEST_SONG / MEGABYTE);
    }
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let mut source = Source::new(name, Form::Toml, files::decode(&text));
    for (path, bytes) in entries {
        source.files.extend(path.strip_prefix(folder).map(|path| (path.into(), Arc::new(Asset::new(bytes)))));
    }
    Ok(source)
}

#[cfg(feature = "editor")]
impl Source {
    /// A name and bytes: the text alone, or a zip if the song has files.
    pub fn as_one_file(&self) -> Result<(String, Vec<u8>)> {
        use std::io::Write;
        use std::path::{Component, Path};

        let stem = files::stem(Path::new(&self.name));
        let song_name = format!("{stem}.toml");
        if self.files.is_empty() {
            return Ok((song_name, self.text.clone().into_bytes()));
        }
        let is_within =
            |path: &String| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        // A zip cannot hold a path such as ../kit/hit.wav, so such a song's files get new names.
        if !self.files.keys().all(is_within) {
            return super::Song::read(self, &super::Home::Nowhere)?.packed()?.as_one_file();
        }
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let assets = self.files.iter().map(|(path, asset)| (path, &asset.bytes[..]));
        for (path, bytes) in [(&song_name, self.text.as_bytes())].into_iter().chain(assets) {
            // Compressing a long recording would hold up the page, and gain little.
            let options =
                zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
            zip.start_file(path, options).map_err(Error::new)?;
            zip.write_all(bytes).map_err(Error::new)?;
        }
        Ok((format!("{stem}.{ENDING}"), zip.finish().map_err(Error::new)?.into_inner()))
    }
}
