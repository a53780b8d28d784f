//! Following changes that another program makes to the song's files.

use super::saving::reload;
use crate::editor::Editor;
use crate::editor::model::Edit;
use crate::error::{Result, bail};
use crate::song::{Song, Source};
use std::sync::Arc;

pub fn notice_changes(editor: &mut Editor) {
    let document = editor.model.list.current_mut();
    let stamps = document.read_stamps(&*editor.model.host.storage);
    // A file is read only once it has stood still between two looks, as it may be half written.
    let is_settled = document.unsettled_stamps.as_ref() == Some(&stamps);
    document.unsettled_stamps = Some(stamps.clone());
    if !is_settled || stamps == document.stamps {
        return;
    }
    document.stamps = stamps;
    editor.model.messages.disk_fault = follow_disk(editor).err().map(|error| error.to_string());
    editor.model.messages.latest.take_if(|_| editor.model.messages.disk_fault.is_some());
    editor.model.needs_drawing = true;
}

fn follow_disk(editor: &mut Editor) -> Result<()> {
    let storage = editor.model.host.storage.clone();
    let document = editor.model.list.current_mut();
    document.is_missing =
        !document.disk_text.is_empty() && document.path.as_ref().is_some_and(|path| !storage.has(path));
    if document.is_missing {
        bail!("{} is gone from the disk; saving writes it again", document.name());
    }
    let document = editor.model.document();
    let on_disk = document
        .path
        .as_ref()
        .filter(|path| storage.has(path))
        .map(|path| Source::open_with(path, storage.clone()))
        .transpose()?;
    match on_disk.filter(|(source, _)| source.text != document.disk_text) {
        Some(_) if document.is_unsaved() => {
            bail!("{} changed on disk; your edits stand, and `reload` takes that version", document.name())
        }
        Some(_) => reload(editor),
        None => {
            let mut files = document.song.source.files.clone();
            files.retain(|_, asset| asset.path.is_none());
            let fresh = Song::read(&Source { files, ..document.song.source.clone() }, &document.home)?;
            if fresh.source.files != document.song.source.files {
                let edit = Edit { cells: None, song: Some(fresh.source.clone()) };
                editor.model.list.current_mut().song = Arc::new(fresh);
                editor.model.pass_on(edit);
                editor.model.say("reloaded the song's samples and maps");
            }
            Ok(())
        }
    }
}
