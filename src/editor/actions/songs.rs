//! Going from one song to another.

use super::recovering::offer_own_recovery;
use crate::editor::panels::prompt::Prompt;
use crate::editor::panels::question::Question;
use crate::editor::{Code, Document, Editor};
use crate::engine::{Change, Input};
use crate::error::{Result, bail};
use crate::grid::Place;
use crate::song::{Form, bundled};
use std::time::Duration;

const STILL_TYPING: Duration = Duration::from_secs(2);

/// The engine has changed song by itself. Keys meant for the last one must not land in this one.
pub fn follow_to(editor: &mut Editor, index: usize) {
    let was_busy = (editor.panel.is_some() && !editor.is_open::<Prompt>())
        || editor.model.list.last_edit.is_some_and(|then| editor.model.host.now < then + STILL_TYPING);
    let left = editor.model.document().name();
    turn_to(editor, index);
    if was_busy && editor.panel.is_none() {
        let text = format!(
            "The set has gone on to {}. Your edits to {left} are kept.",
            editor.model.document().name()
        );
        editor.panel = Some(Box::new(Question::new(text).answer(Code::Escape, "go on", |_| Ok(()))));
    }
}

fn turn_to(editor: &mut Editor, index: usize) {
    editor.model.list.playing = index;
    editor.model.engine_view.begin(
        editor.model.document().current_song().unwrap_or_else(|_| editor.model.document().song.clone()),
    );
    if !editor.is_open::<Prompt>() {
        editor.panel = None;
    }
    editor.model.messages.disk_fault = None;
    editor.model.viewport.scroll = Place::default();
    editor.model.go_to(Place::default(), false);
    arrive(editor);
}

pub fn arrive(editor: &mut Editor) {
    let song = editor.model.document().song.clone();
    let next = editor.model.list.playing + 1;
    if let Some(report) = editor.model.list.current_mut().import_report.take() {
        editor.model.say(report);
    }
    if let Some(warning) = song.file_warnings().first() {
        editor.model.complain(warning);
    }
    if next < editor.model.list.planned {
        let outcome = cue_song(editor, next, Change::AtEnd);
        editor.model.conclude(outcome);
    }
    offer_own_recovery(editor);
}

pub fn cue_song(editor: &mut Editor, index: usize, change: Change) -> Result<()> {
    editor.model.send_for(index, Input::Song(change, editor.model.list.documents[index].current_song()?));
    if change == Change::Now {
        turn_to(editor, index);
    }
    Ok(())
}

pub fn open_document(editor: &mut Editor, document: Document) -> Result<()> {
    let index = editor.model.list.place_of(document);
    cue_song(editor, index, Change::Now)
}

pub fn open_song(editor: &mut Editor, name: &str) -> Result<()> {
    let path = editor.model.host.typed_path(name);
    if bundled::find(&path).is_none() {
        editor.model.host.storage.read(&path, crate::song::LARGEST_SONG)?;
    }
    open_document(editor, Document::open(&path, &editor.model.host.storage)?)
}

pub fn new_song(editor: &mut Editor, dialect: &str) -> Result<()> {
    let form = match dialect.to_lowercase().as_str() {
        "" => Form::Toml,
        "orca" => Form::Orca,
        _ => bail!("write `new`, or `new orca`; `save-as` names the file"),
    };
    let names = std::iter::once("untitled".into()).chain((2..).map(|number| format!("untitled {number}")));
    let mut free = names.filter(|name| editor.model.list.documents.iter().all(|open| open.identity != *name));
    open_document(
        editor,
        Document::unnamed(form, &free.next().unwrap_or_default(), &editor.model.host.storage)?,
    )
}

/// From a built-in song that is not in a set list, the neighbour is the next built-in one.
pub fn step_song(editor: &mut Editor, step: isize) -> Result<()> {
    let names = bundled::names();
    let is_planned = editor.model.list.planned > 1 && editor.model.list.playing < editor.model.list.planned;
    let built_in = names
        .iter()
        .position(|name| *name == editor.model.document().song.source.name)
        .filter(|_| !is_planned);
    if let Some(index) = built_in.filter(|_| editor.model.document().path.is_none()) {
        return open_song(editor, &names[(index as isize + step).rem_euclid(names.len() as isize) as usize]);
    }
    let Some(index) = editor
        .model
        .list
        .playing
        .checked_add_signed(step)
        .filter(|index| *index < editor.model.list.documents.len())
    else {
        bail!("there is no song {} this one", if step > 0 { "after" } else { "before" });
    };
    // This change of song will be no surprise.
    editor.model.list.last_edit = None;
    cue_song(editor, index, Change::OnBar)
}
