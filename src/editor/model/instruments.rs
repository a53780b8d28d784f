//! Writing an instrument into the song, and passing one on as text.

use super::Model;
use crate::editor::Request;
use crate::error::{Error, Result};
use crate::grid::cell;
use crate::song::Song;
use crate::song::rewrite::instrument_entries;
use crate::sound::Instrument;

impl Model {
    /// Replaces the whole of an instrument, as one undo step.
    pub fn write_instrument(&mut self, slot: u8, instrument: &Instrument) -> Result<()> {
        let name = cell::digit(slot.into()).to_string();
        let entries = instrument_entries(instrument, slot).into_iter();
        self.set_values(entries.map(|(key, value)| (vec!["instruments", &name, key], value)).collect())
    }

    /// The text is the instrument's table, so it can be pasted into a song's file too.
    pub fn copy_instrument(&mut self, slot: u8) -> Result<()> {
        let mut text = format!("[instruments.{}]\n", cell::digit(slot.into()));
        for (key, value) in instrument_entries(self.document().song.kit.playable(slot), slot) {
            text.extend(value.map(|value| format!("{key} = {value}\n")));
        }
        self.memory.copied = text.clone();
        self.say("copied the instrument as text");
        self.request(Request::Copy(text))
    }

    /// Takes one instrument's table, whatever name its heading gives, or with no heading.
    pub fn paste_instrument(&mut self, slot: u8, text: &str) -> Result<()> {
        let keys = text.lines().filter(|line| !line.trim_start().starts_with("[instruments."));
        let keys = keys.collect::<Vec<_>>().join("\n");
        let refusal =
            |cause: &str| Error::new(format!("the clipboard does not hold one instrument: {cause}"));
        if keys.trim().is_empty() {
            return Err(refusal("it is empty"));
        }
        let song = Song::from_toml(&format!("grid = ''\n[instruments.{}]\n{keys}", cell::digit(slot.into())));
        self.write_instrument(slot, song.map_err(|error| refusal(error.cause()))?.kit.playable(slot))
    }
}
