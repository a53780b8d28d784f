//! Changing the song's settings.

use super::{Edit, Model};
use crate::error::{Error, Result};
use crate::song::Setting;
use toml_edit::Value;

impl Model {
    /// Sets or removes values in the song's text, as one undo step. The song's own checks judge the result.
    pub fn set_values(&mut self, values: Vec<(Vec<&str>, Option<Value>)>) -> Result<()> {
        let mut text = self.document().text()?;
        for (path, value) in values {
            text.set(&path, value);
        }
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
        if let Some(warning) = warning {
            self.complain(warning);
        }
        Ok(())
    }

    /// With no value, says what the setting is.
    pub fn change_setting(&mut self, setting: &Setting, typed: &str) -> Result<()> {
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
}
