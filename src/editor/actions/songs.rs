//! Going from one song to another.

use super::recovering::offer_own_recovery;
use crate::command::{Command, Handover, Timed};
use crate::editor::model::NextSong;
use crate::editor::panels::prompt::Prompt;
use crate::editor::panels::question::Question;
use crate::editor::{Code, Document, Editor};
use crate::engine::{Change, Input};
use crate::error::{Result, bail};
use crate::grid::{Patch, Place};
use crate::song::{Form, bundled, link};
use std::path::Path;
use std::time::Duration;

const STILL_TYPING: Duration = Duration::from_secs(2);

/// The engine has changed song by itself. Keys meant for the last one must not land in this one.
pub fn follow_to(editor: &mut Editor, index: usize) {
    let was_busy = (editor.panel.is_some() && !editor.is_open::<Prompt>())
        || editor.model.list.last_edit.is_some_and(|then| editor.model.host.now < then + STILL_TYPING);
    let left = editor.model.document().name();
    catch_up(editor, index);
    if let Some(aside) = editor.model.list.aside {
        // What is on the screen stays there.
        let list = &mut editor.model.list;
        list.playing = index;
        list.aside = (aside != index).then_some(aside);
        return cue_planned(editor);
    }
    turn_to(editor, index);
    if was_busy && editor.panel.is_none() {
        let text = format!(
            "The set has gone on to {}. Your edits to {left} are kept.",
            editor.model.document().name()
        );
        editor.panel = Some(Box::new(Question::new(text).answer(Code::Escape, "go on", |_| Ok(()))));
    }
}

/// Sends the edits that were made to a song after it was last cued.
fn catch_up(editor: &mut Editor, index: usize) {
    let model = &mut editor.model;
    let Some(cued) = model.list.cued.take() else { return };
    let document = &model.list.documents[index];
    if cued.place == index && cued.revision != document.revision {
        let inputs = [
            Input::Song(Change::Settings, document.song.clone()),
            Input::Edit(Patch::between(&cued.song.grid, &document.grid)),
        ];
        inputs.into_iter().for_each(|input| model.send_for(index, input));
    }
}

/// Cues the next song again if it has been edited.
pub fn refresh_cue(editor: &mut Editor) -> Result<()> {
    let list = &editor.model.list;
    match list.cued.as_ref().filter(|cued| cued.revision != list.documents[cued.place].revision) {
        Some(&NextSong { place, change, .. }) => cue_song(editor, place, change),
        None => Ok(()),
    }
}

/// With no name, goes back to the song that plays, or else on to the set's next.
pub fn look_at(editor: &mut Editor, name: &str) -> Result<()> {
    let list = &editor.model.list;
    let index = match name {
        "" if list.aside.is_some() => list.playing,
        "" if list.playing + 1 < list.documents.len() => list.playing + 1,
        "" => return editor.open(Prompt::new("look ")),
        _ => place_of_song(editor, name)?,
    };
    if editor.model.engine_view.held.is_some() {
        bail!("land the held edits first, with `hold`");
    }
    show(editor, index);
    Ok(())
}

/// Puts a song on the screen, whichever is playing.
pub fn show(editor: &mut Editor, index: usize) {
    let model = &mut editor.model;
    if model.engine_view.held.is_some() {
        model.toggle_hold().ok();
    }
    model.memory.cursors.insert(model.list.shown(), model.cursor.place);
    model.list.aside = (index != model.list.playing).then_some(index);
    model.messages.disk_fault = None;
    model.show_document();
    model.go_to(model.memory.cursors.get(&index).copied().unwrap_or_default(), false);
}

fn turn_to(editor: &mut Editor, index: usize) {
    editor.model.list.aside = None;
    editor.model.list.cued = None;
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
    if let Some(report) = editor.model.list.current_mut().import_report.take() {
        editor.model.say(report);
    }
    if let Some(warning) = song.file_warnings().first() {
        editor.model.complain(warning);
    }
    cue_planned(editor);
    offer_own_recovery(editor);
}

fn cue_planned(editor: &mut Editor) {
    let next = editor.model.list.playing + 1;
    if next < editor.model.list.planned {
        let outcome = cue_song(editor, next, Change::AtEnd);
        editor.model.conclude(outcome);
    }
}

pub fn cue_song(editor: &mut Editor, index: usize, change: Change) -> Result<()> {
    let document = &editor.model.list.documents[index];
    let song = document.current_song()?;
    editor.model.list.cued =
        Some(NextSong { place: index, change, revision: document.revision, song: song.clone() });
    editor.model.send_for(index, Input::Song(change, song));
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
    let index = place_of_song(editor, name)?;
    cue_song(editor, index, Change::Now)
}

/// Opens it, unless it is open already. One that is open need not have a file.
fn place_of_song(editor: &mut Editor, name: &str) -> Result<usize> {
    let path = editor.model.host.typed_path(name);
    let storage = &editor.model.host.storage;
    let identity = storage.song_identity(&path);
    let is_it = |open: &Document| {
        open.identity == identity || (Path::new(&open.name()) == path && !storage.has(&path))
    };
    if let Some(index) = editor.model.list.documents.iter().position(is_it) {
        return Ok(index);
    }
    if bundled::find(&path).is_none() && link::fragment(&path).is_none() {
        editor.model.host.storage.read(&path, crate::song::LARGEST_SONG)?;
    }
    let document = Document::open(&path, &editor.model.host.storage)?;
    Ok(editor.model.list.place_of(document))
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
        .filter(|_| !is_planned && editor.model.list.aside.is_none());
    if let Some(index) = built_in.filter(|_| editor.model.document().path.is_none()) {
        return open_song(editor, &names[(index as isize + step).rem_euclid(names.len() as isize) as usize]);
    }
    go_on(editor, step, Timed::now(Command::Next(Handover::default())))
}

/// Gives a `next`, for the song that is being looked at, or else for a neighbour in the list.
pub fn go_on(editor: &mut Editor, step: isize, next: Timed) -> Result<()> {
    let list = &editor.model.list;
    let neighbour = list.playing.checked_add_signed(step).filter(|index| *index < list.documents.len());
    let Some(index) = list.aside.filter(|_| step > 0).or(neighbour) else {
        bail!("there is no song {} this one", if step > 0 { "after" } else { "before" });
    };
    // This change of song will be no surprise.
    editor.model.list.last_edit = None;
    cue_song(editor, index, Change::Ready)?;
    editor.model.command(next)
}
