//! Adding samples, maps and instruments to the song.

use crate::editor::panels::question::Question;
use crate::editor::{Code, Document, Editor};
use crate::error::{Error, Result, bail};
use crate::grid::cell;
use crate::picture::tilemap::Map;
use crate::song::Home;
use std::path::{Path, PathBuf};

pub fn add_sample(editor: &mut Editor, line: &str) -> Result<()> {
    let (slot, path) = slot_and_path(editor, line)?;
    name_file(editor, "samples", &slot, &path)
}

pub fn add_map(editor: &mut Editor, line: &str) -> Result<()> {
    let (slot, path) = slot_and_path(editor, line)?;
    let exists = cell::name(&slot).and_then(|slot| editor.model.document().song.art.map(slot)).is_some();
    let label = if exists { format!("replace map {slot}") } else { format!("add it as map {slot}") };
    let map = Map::load(&path, &mut |path, limit| editor.model.host.storage.read(path, limit))?;
    let question = Question::new(format!("{}\n{}", path.display(), map.summary().join("\n")));
    editor.open(
        question
            .answer(Code::Enter, &label, move |editor| name_file(editor, "maps", &slot, &path))
            .or_go_back(),
    )
}

pub fn borrow_instrument(editor: &mut Editor, line: &str) -> Result<()> {
    let (names, song) = line.split_once(' ').unwrap_or((line, ""));
    let (theirs, ours) = names.split_once(':').unwrap_or((names, names));
    let (Some(from), Some(to), false) = (cell::name(theirs), cell::name(ours), song.is_empty()) else {
        bail!("give the instrument's name from 0 to z, then the song")
    };
    let other = Document::open(&editor.model.host.typed_path(song), &editor.model.host.storage)?;
    let Some(instrument) = other.song.kit.instrument(from) else {
        bail!("{} has no instrument {theirs}", other.name())
    };
    editor.model.write_instrument(to, instrument)?;
    editor.model.say(format!("instrument {ours} is now {}", instrument.name));
    Ok(())
}

/// A file within the song's folder is named from there, so that the two can move together.
fn name_file(editor: &mut Editor, table: &str, slot: &str, path: &Path) -> Result<()> {
    let storage = editor.model.host.storage.clone();
    let document = editor.model.list.current_mut();
    // A built-in or a shared song has all its files already. Until it is saved, its folder is the working one.
    if !matches!(document.home, Home::Folder(..)) {
        document.home = Home::Folder(".".into(), storage.clone());
    }
    let folder = if let Home::Folder(folder, _) = &document.home { folder } else { Path::new(".") };
    let missing = || Error::io("read", path, &std::io::ErrorKind::NotFound.into());
    let whole = storage.identity(path).ok_or_else(missing)?;
    let near =
        storage.identity(folder).and_then(|folder| Some(whole.strip_prefix(folder).ok()?.to_path_buf()));
    let name = near.unwrap_or(whole).to_string_lossy().replace('\\', "/");
    editor.model.set_values(vec![(vec![table, slot], Some(name.trim_start_matches("//?/").into()))])
}

fn slot_and_path(editor: &Editor, line: &str) -> Result<(String, PathBuf)> {
    match line.split_once(' ').filter(|(slot, _)| cell::name(slot).is_some()) {
        Some((slot, path)) => Ok((slot.to_lowercase(), editor.model.host.typed_path(path))),
        None => bail!("give a name from 0 to z, then the file"),
    }
}
