//! Saving, reloading, recovering and quitting, such that no work is lost.

use super::document::Edit;
use super::question::Question;
use super::recovery::{self, Recovered};
use super::{Code, Document, Editor, Request, prompt};
use crate::engine::Change;
use crate::error::{Error, Result, bail};
use crate::files;
use crate::grid::Patch;
use crate::song::{Files, Form, Home, LARGEST_SONG, Song, Source, rewrite};
use std::path::{Path, PathBuf};
use std::sync::Arc;

impl Editor {
    /// The samples and maps of every open song, which nothing may be written over.
    pub fn inputs(&self) -> files::Inputs {
        let mut inputs = files::Inputs::default();
        self.list.documents.iter().for_each(|document| inputs.add(document.song.asset_paths()));
        inputs
    }

    pub(super) fn save(&mut self) -> Result<()> {
        let Some(path) = self.document().path.clone() else {
            return self
                .open_prompt(&format!("save-as {}.toml", files::stem(Path::new(&self.document().name()))));
        };
        let on_disk = files::read_text(&path, LARGEST_SONG);
        if on_disk.is_ok_and(|text| text != self.document().disk_text) {
            let question = Question::new(format!("{} was changed by another program.", path.display()));
            let question =
                question.answer(Code::Enter, "replace it with this version", |editor| editor.save_to(path));
            return self.ask(
                question
                    .answer(Code::Tab, "load that version; undo brings this one back", Editor::reload)
                    .or_go_back(),
            );
        }
        self.save_to(path)
    }

    pub(super) fn save_as(&mut self, name: &str) -> Result<()> {
        let path = prompt::path(name);
        let path = if path.extension().is_none() { path.with_extension("toml") } else { path };
        let is_there = |open: &Document| recovery::owner(open) == recovery::owner_at(&path);
        if self.list.documents.iter().position(is_there).is_some_and(|index| index != self.list.playing) {
            bail!("not saved: {} is open as another song; choose another name", path.display());
        }
        self.confirm_replacing(&path.clone(), |editor| editor.save_to(path))
    }

    fn save_to(&mut self, path: PathBuf) -> Result<()> {
        let Some(form) = Form::of(&path) else { bail!("a song's name ends in .toml, .txt, .grid or .orca") };
        let document = self.document();
        let was_toml = document.path.as_ref() == Some(&path) && document.disk_text.contains("'''");
        if form == Form::Toml || (was_toml && document.song.source.form == Form::Toml) {
            return self.write_file(path, document.text()?.to_string());
        }
        let lost = document.text()?.settings(document.song.dialect, form);
        let rows = rewrite::rows(&document.song, &document.grid);
        if lost.is_empty() {
            return self.write_file(path, rows);
        }
        let song_file = path.with_extension("toml").display().to_string();
        let question = Question::new(format!(
            "{} holds only the grid, and would lose: {}.",
            path.display(),
            lost.join(", ")
        ));
        let question = question
            .answer(Code::Enter, &format!("save as {song_file}"), move |editor| editor.save_as(&song_file));
        self.ask(
            question
                .answer(Code::Tab, "save only the grid", |editor| editor.write_file(path, rows))
                .or_go_back(),
        )
    }

    fn write_file(&mut self, path: PathBuf, text: String) -> Result<()> {
        let folder = files::folder_of(&path).to_path_buf();
        let unsaved = |error: Error| Error::new(format!("not saved: {error}"));
        bring_along(self.document(), &folder).map_err(unsaved)?;
        let had_crlf =
            files::read(&path, LARGEST_SONG).is_ok_and(|old| old.windows(2).any(|pair| pair == b"\r\n"));
        self.inputs()
            .write(&path, text.replace('\n', if had_crlf { "\r\n" } else { "\n" }).as_bytes())
            .map_err(unsaved)?;
        self.say(format!("saved {}", path.display()));
        self.disk_fault = None;
        let document = self.list.current_mut();
        self.recovery.iter_mut().for_each(|recovery| recovery.discard(document));
        Arc::make_mut(&mut document.song).source.name = path.display().to_string();
        document.path = Some(path);
        document.home = Home::Folder(folder);
        document.mark_saved(text);
        Ok(())
    }

    /// Makes the song what `source` says, as one undo step.
    fn replace_song(&mut self, source: Source) -> Result<()> {
        let song = Song::read(&source, &self.document().home)?;
        self.commit(Edit {
            cells: Some(Patch::between(&self.document().grid, &song.grid)),
            song: Some(song.source),
        })
    }

    pub(super) fn reload(&mut self) -> Result<()> {
        let Some(path) = self.document().path.clone() else { bail!("this song has no file yet") };
        let (source, _) = Source::open(&path)?;
        self.replace_song(source.clone())?;
        self.list.current_mut().mark_saved(source.text);
        self.disk_fault = None;
        self.say(format!("reloaded {}", path.display()));
        Ok(())
    }

    /// Notices changes to the song's files, and keeps the recovery copies fresh. Call it a few times a second.
    pub fn tend_files(&mut self) {
        if let Err(error) = self.back_up() {
            self.complain(format!("no recovery copy: {error}"));
        }
        let document = self.list.current_mut();
        let stamps = document.read_stamps();
        // A file is read only once it has stood still between two looks, as it may be half written.
        if document.unsettled_stamps.replace(stamps.clone()).as_ref() != Some(&stamps)
            || stamps == document.stamps
        {
            return;
        }
        document.stamps = stamps;
        self.disk_fault = self.follow_disk().err().map(|error| error.to_string());
        self.message.take_if(|_| self.disk_fault.is_some());
        self.needs_drawing = true;
    }

    fn follow_disk(&mut self) -> Result<()> {
        let document = self.list.current_mut();
        document.is_missing =
            !document.disk_text.is_empty() && document.path.as_ref().is_some_and(|path| !path.exists());
        if document.is_missing {
            bail!("{} is gone from the disk; saving writes it again", document.name());
        }
        let document = self.document();
        let on_disk =
            document.path.as_ref().filter(|path| path.exists()).map(|path| Source::open(path)).transpose()?;
        match on_disk.filter(|(source, _)| source.text != document.disk_text) {
            Some(_) if document.is_unsaved() => bail!(
                "{} changed on disk; your edits stand, and `reload` takes that version",
                document.name()
            ),
            Some(_) => self.reload(),
            None => {
                let fresh = Song::read(
                    &Source { files: Files::new(), ..document.song.source.clone() },
                    &document.home,
                )?;
                if fresh.source.files != document.song.source.files {
                    let edit = Edit { cells: None, song: Some(fresh.source.clone()) };
                    self.list.current_mut().song = Arc::new(fresh);
                    self.pass_on(edit);
                    self.say("reloaded the song's samples and maps");
                }
                Ok(())
            }
        }
    }

    /// Gives the names of the songs whose unsaved work is kept.
    pub fn back_up(&mut self) -> Result<Vec<String>> {
        let Some(recovery) = &mut self.recovery else { return Ok(Vec::new()) };
        self.list.documents.iter_mut().try_for_each(|document| recovery.update(document))?;
        Ok(self.list.documents.iter().filter(|document| document.is_unsaved()).map(Document::name).collect())
    }

    pub(super) fn offer_own_recovery(&mut self) {
        let owner = recovery::owner(self.document());
        let recovery = self.recovery.as_ref().filter(|_| self.document().backed_up.is_none());
        if let Some(recovered) =
            recovery.and_then(|recovery| recovery.abandoned().find(|copy| copy.owner == owner))
        {
            self.offer(recovered);
        }
    }

    /// For a start with no song named: offers whatever was last left unsaved.
    pub fn offer_any_recovery(&mut self) {
        if let Some(recovered) = self.recovery.as_ref().and_then(|recovery| recovery.abandoned().next()) {
            self.offer(recovered);
        }
    }

    fn offer(&mut self, recovered: Recovered) {
        let mut text = format!("There is unsaved work on {}.", recovered.owner);
        if recovered.is_older_than_its_file() {
            text += "\nThe file has changed since. The work lacks those changes; undo brings them back.";
        }
        let question = Question::new(text);
        let declined = recovered.clone();
        let question = question.answer(Code::Enter, "recover it", move |editor| editor.recover(&recovered));
        self.focus = super::Focus::Question(question.answer(Code::Escape, "leave it", move |editor| {
            editor.say(format!("it is kept as {}", declined.set_aside()?.display()));
            Ok(())
        }));
    }

    fn recover(&mut self, recovered: &Recovered) -> Result<()> {
        if recovered.owner != recovery::owner(self.document()) {
            let document = Document::open(Path::new(&recovered.owner))
                .or_else(|_| Document::unnamed(Form::Toml, &recovered.owner))?;
            self.open_document(document)?;
            self.focus = super::Focus::Grid;
        }
        if let Err(error) = self.replace_song(self.document().source_with(recovered.text.clone())) {
            bail!("{error}; the copy is kept as {}", recovered.set_aside()?.display());
        }
        self.back_up()?;
        recovered.remove();
        let is_another = |copy: Recovered| copy.owner == recovered.owner;
        if self.recovery.as_ref().is_some_and(|recovery| recovery.abandoned().any(is_another)) {
            self.say("recovered, and not saved yet; another window's work is offered when it is next opened");
        } else {
            self.say("recovered; it is not saved yet");
        }
        Ok(())
    }

    pub(super) fn quit(&mut self) -> Result<()> {
        let documents = &self.list.documents;
        let unsaved: Vec<usize> =
            (0..documents.len()).filter(|index| documents[*index].is_unsaved()).collect();
        let Some(&first) = unsaved.iter().min_by_key(|index| **index != self.list.playing) else {
            return self.request(Request::Quit);
        };
        let names: Vec<String> = unsaved.iter().map(|index| documents[*index].name()).collect();
        let question = Question::new(format!("Not saved: {}.", names.join(", ")));
        let question =
            question.answer(Code::Enter, &format!("save {}", documents[first].name()), move |editor| {
                if first != editor.list.playing {
                    editor.cue_song(first, Change::Now)?;
                }
                editor.save()?;
                if editor.document().is_unsaved() { Ok(()) } else { editor.quit() }
            });
        let question = question.answer(Code::Tab, "quit, and offer the work again next time", |editor| {
            editor.back_up().and_then(|_| editor.request(Request::Quit))
        });
        let question = question.answer(Code::Delete, "quit, and throw the work away", |editor| {
            if let Some(mut recovery) = editor.recovery.take() {
                editor.list.documents.iter_mut().for_each(|document| recovery.discard(document));
            }
            editor.request(Request::Quit)
        });
        self.ask(question.or_go_back())
    }
}

/// Copies a song's samples and maps to a folder that lacks them, so that the song still opens from there.
fn bring_along(document: &Document, folder: &Path) -> Result<()> {
    for (name, asset) in &document.song.source.files {
        let bytes = &asset.bytes;
        let path = files::find(folder, name);
        if path.exists() {
            let is_its_own = asset.path.as_ref().is_some_and(|own| files::same_file(own, &path));
            if !is_its_own && !files::read(&path, bytes.len() as u64).is_ok_and(|there| there == *bytes) {
                bail!("{} is another file than the {name} that the song uses", path.display());
            }
            continue;
        }
        // A song must not be able to choose a place outside its own folder to be written to.
        if !Path::new(name)
            .components()
            .all(|part| matches!(part, std::path::Component::Normal(_) | std::path::Component::CurDir))
        {
            bail!("the song uses {name}, which cannot be found from {}", folder.display());
        }
        files::make_folder(files::folder_of(&path))?;
        files::write(&path, bytes)?;
    }
    Ok(())
}
