//! Following changes that another program makes to the song's files.

use super::saving::reload;
use crate::editor::edit::{Edit, SongEdit};
use crate::editor::workspace::Workspace;
use crate::error::{Result, bail};
use crate::song::rewrite::Text;
use crate::song::{Song, Source};
use std::sync::Arc;

pub fn notice_changes(workspace: &mut Workspace) {
    let document = workspace.model.list.current_mut();
    let stamps = document.read_stamps(&*workspace.model.host.storage);
    // A file is read only once it has stood still between two looks, as it may be half written.
    let is_settled = document.unsettled_stamps.as_ref() == Some(&stamps);
    document.unsettled_stamps = Some(stamps.clone());
    if !is_settled || stamps == document.stamps {
        return;
    }
    document.stamps = stamps;
    workspace.model.messages.disk_fault = follow_disk(workspace).err().map(|error| error.to_string());
    workspace.model.messages.latest.take_if(|_| workspace.model.messages.disk_fault.is_some());
    workspace.model.needs_drawing = true;
}

fn follow_disk(workspace: &mut Workspace) -> Result<()> {
    let storage = workspace.model.host.storage.clone();
    let document = workspace.model.list.current_mut();
    document.is_missing =
        !document.disk_text.is_empty() && document.path.as_ref().is_some_and(|path| !storage.has(path));
    if document.is_missing {
        bail!("{} is gone from the disk; saving writes it again", document.name());
    }
    let document = workspace.model.document();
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
        Some(_) => reload(workspace),
        None => {
            let mut files = document.song.source.files.clone();
            files.retain(|_, asset| asset.path.is_none());
            let text = Text::of(&document.song)?.to_string();
            let fresh =
                Arc::new(Song::read(&Source { files, ..document.source_with(text) }, &document.home)?);
            if fresh.source.files != document.song.source.files {
                let edit = Edit { cells: None, song: Some(SongEdit::Replace(fresh.clone())) };
                workspace.model.list.current_mut().song = fresh;
                workspace.model.pass_on(edit);
                workspace.model.say("reloaded the song's samples and maps");
            }
            Ok(())
        }
    }
}
