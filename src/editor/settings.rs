//! Changing the song's settings, samples and maps from the prompt.

use super::document::Edit;
use super::question::Question;
use super::{Code, Editor, prompt};
use crate::error::{Error, Result, bail};
use crate::grid::cell;
use crate::picture::tilemap::Map;
use crate::song::{Home, Setting};
use std::path::Path;
use toml_edit::Value;

impl Editor {
    /// Sets or removes values in the song's text, as one undo step. The song's own checks judge the result.
    pub(super) fn set_values(&mut self, values: Vec<(Vec<&str>, Option<Value>)>) -> Result<()> {
        let mut text = self.document().text()?;
        values.into_iter().for_each(|(path, value)| text.set(&path, value));
        let source = self.document().source_with(text.to_string());
        let song = crate::song::Song::read(&source, &self.document().home)
            .map_err(|error| Error::new(error.cause()))?;
        // A change of dialect changes the least size of the grid.
        let cells = Some(crate::grid::Patch::between(&self.document().grid, &song.grid))
            .filter(|patch| patch.changes(&self.document().grid));
        let is_new = |warning: &&Error| {
            self.document().song.file_warnings().iter().all(|old| old.cause() != warning.cause())
        };
        let warning = song.file_warnings().iter().find(is_new).map(|warning| warning.cause().to_string());
        self.commit(Edit { cells, song: Some(song.source) })?;
        warning.iter().for_each(|warning| self.complain(warning));
        Ok(())
    }

    /// With no value, says what the setting is.
    pub(super) fn change_setting(&mut self, setting: &Setting, typed: &str) -> Result<()> {
        let typed = typed.strip_prefix('=').unwrap_or(typed).trim();
        let unquoted = typed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(typed);
        if !typed.is_empty() {
            let value = match unquoted {
                _ if setting.is_text() => Some(unquoted.into()),
                _ if unquoted.eq_ignore_ascii_case("none") => None,
                _ => Some(unquoted.to_lowercase().parse().unwrap_or_else(|_| unquoted.into())),
            };
            self.set_values(vec![(vec![setting.key], value)])?;
        }
        let value = self.document().text()?.get(setting.key);
        self.say(value.map_or(format!("{} has its default", setting.key), |value| {
            format!("{} = {value}", setting.key)
        }));
        Ok(())
    }

    pub(super) fn add_sample(&mut self, line: &str) -> Result<()> {
        let (slot, path) = slot_and_path(line)?;
        self.name_file("samples", &slot, &path)
    }

    pub(super) fn add_map(&mut self, line: &str) -> Result<()> {
        let (slot, path) = slot_and_path(line)?;
        let exists = cell::name(&slot).and_then(|slot| self.document().song.art.map(slot)).is_some();
        let label = if exists { format!("replace map {slot}") } else { format!("add it as map {slot}") };
        let question =
            Question::new(format!("{}\n{}", path.display(), Map::open(&path)?.summary().join("\n")));
        self.ask(
            question
                .answer(Code::Enter, &label, move |editor| editor.name_file("maps", &slot, &path))
                .or_go_back(),
        )
    }

    /// A file within the song's folder is named from there, so that the two can move together.
    fn name_file(&mut self, table: &str, slot: &str, path: &Path) -> Result<()> {
        let Home::Folder(folder) = &self.document().home else {
            bail!("save this song first, so that it has a folder")
        };
        let whole = path.canonicalize().map_err(|cause| Error::io("read", path, &cause))?;
        let near = folder
            .canonicalize()
            .ok()
            .and_then(|folder| Some(whole.strip_prefix(folder).ok()?.to_path_buf()));
        let name = near.unwrap_or(whole).to_string_lossy().replace('\\', "/");
        self.set_values(vec![(vec![table, slot], Some(name.trim_start_matches("//?/").into()))])
    }
}

fn slot_and_path(line: &str) -> Result<(String, std::path::PathBuf)> {
    match line.split_once(' ').filter(|(slot, _)| cell::name(slot).is_some()) {
        Some((slot, path)) => Ok((slot.to_lowercase(), prompt::path(path))),
        None => bail!("give a name from 0 to z, then the file"),
    }
}
