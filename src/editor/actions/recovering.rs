//! Keeping copies of unsaved work, and offering those that an earlier window left.

use super::recovery_text;
use super::saving::replace_song;
use super::songs::open_document;
use crate::editor::panels::question::Question;
use crate::editor::{Code, Document, Editor, Recovered, Recovery, UnsavedWork};
use crate::error::{Result, bail};
use crate::files;
use crate::song::{Form, LARGEST_SONG, link};
use std::path::{Path, PathBuf};

/// A song has a copy while it has unsaved work. This does not wait for the copies to be written.
pub fn update_copies(editor: &mut Editor) -> Result<()> {
    let Some(recovery) = &editor.model.host.recovery else { return Ok(()) };
    for document in &mut editor.model.list.documents {
        if !document.is_unsaved() {
            discard_copy(&**recovery, document);
        } else if document.backed_up != Some(document.revision) {
            recovery.keep(UnsavedWork {
                owner: document.identity.clone(),
                base: files::checksum(&document.disk_text),
                text: recovery_text::write(document)?,
            });
            document.backed_up = Some(document.revision);
        }
    }
    Ok(())
}

pub fn discard_copy(recovery: &dyn Recovery, document: &mut Document) {
    if document.backed_up.is_some() {
        recovery.discard(&document.identity);
        document.backed_up = None;
    }
}

/// Waits for the copies to be written. Gives the names of the songs whose unsaved work is kept.
pub fn back_up(editor: &mut Editor) -> Result<Vec<String>> {
    update_copies(editor)?;
    let Some(recovery) = &editor.model.host.recovery else { return Ok(Vec::new()) };
    recovery.flush()?;
    Ok(editor
        .model
        .list
        .documents
        .iter()
        .filter(|document| document.is_unsaved())
        .map(Document::name)
        .collect())
}

fn abandoned(editor: &Editor) -> impl Iterator<Item = Recovered> + use<> {
    editor.model.host.recovery.as_ref().map(|recovery| recovery.abandoned()).into_iter().flatten()
}

fn set_aside(editor: &Editor, copy: &Recovered) -> Result<PathBuf> {
    match &editor.model.host.recovery {
        Some(recovery) => recovery.set_aside(copy),
        None => Ok(copy.file.clone()),
    }
}

pub fn offer_own_recovery(editor: &mut Editor) {
    let document = editor.model.document();
    if document.backed_up.is_none()
        && let Some(copy) = abandoned(editor).find(|copy| copy.work.owner == document.identity)
    {
        offer(editor, copy);
    }
}

pub fn offer_any_recovery(editor: &mut Editor) {
    if let Some(copy) = abandoned(editor).next() {
        offer(editor, copy);
    }
}

/// Recovers the newest work on the song that is open, or with `of_any` on any song, without asking.
#[cfg(all(feature = "web", target_arch = "wasm32"))]
pub fn take_up_work(editor: &mut Editor, of_any: bool) -> Result<()> {
    let own = |copy: &Recovered| copy.work.owner == editor.model.document().identity;
    let Some(copy) = abandoned(editor).find(|copy| of_any || own(copy)) else { return Ok(()) };
    editor.panel = None;
    recover(editor, &copy)
}

fn offer(editor: &mut Editor, copy: Recovered) {
    let owner = &copy.work.owner;
    let mut text = format!(
        "There is unsaved work on {}.",
        link::fragment(Path::new(owner)).map_or(owner.as_str(), |_| "a shared song")
    );
    let on_disk = editor.model.host.storage.read_text(Path::new(&copy.work.owner), LARGEST_SONG);
    if on_disk.is_ok_and(|text| files::checksum(&text) != copy.work.base) {
        text += "\nThe file has changed since. The work lacks those changes; undo brings them back.";
    }
    let declined = copy.clone();
    let question = Question::new(text)
        .answer(Code::Enter, "recover it", move |editor| recover(editor, &copy))
        .answer(Code::Escape, "leave it", move |editor| {
            let aside = set_aside(editor, &declined)?;
            editor.say(format!("it is kept as {}", aside.display()));
            Ok(())
        });
    editor.panel = Some(Box::new(question));
}

fn recover(editor: &mut Editor, copy: &Recovered) -> Result<()> {
    let owner = &copy.work.owner;
    if *owner != editor.model.document().identity {
        let storage = &editor.model.host.storage;
        let document = Document::open(Path::new(owner), storage)
            .or_else(|_| Document::unnamed(Form::Toml, owner, storage))?;
        open_document(editor, document)?;
        editor.panel = None;
    }
    if let Err(error) = replace_song(editor, recovery_text::read(editor.model.document(), &copy.work.text)) {
        bail!("{error}; the copy is kept as {}", set_aside(editor, copy)?.display());
    }
    // The old copy may go only once this window's own is written.
    back_up(editor)?;
    if let Some(recovery) = &editor.model.host.recovery {
        recovery.remove(copy);
    }
    if abandoned(editor).any(|other| other.work.owner == *owner) {
        editor.say("recovered, and not saved yet; another window's work is offered when it is next opened");
    } else {
        editor.say("recovered; it is not saved yet");
    }
    Ok(())
}
