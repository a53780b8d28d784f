//! Writing an instrument into the song, and passing one on as text.

use super::Model;
use crate::editor::Request;
use crate::error::{Error, Result};
use crate::grid::cell;
use crate::song::Song;
use crate::sound::instrument::{DEFAULT_NOISE, STEPS_A_SECOND};
use crate::sound::{Instrument, SequenceKind};
use toml_edit::Value;

/// The keys of an instrument's table. One that has its default has no value.
fn entries(instrument: &Instrument, slot: u8) -> Vec<(&'static str, Option<Value>)> {
    let is_named = instrument.name != Instrument::default_name(slot);
    let mut entries = vec![("name", is_named.then(|| instrument.name.as_str().into()))];
    for kind in SequenceKind::ALL {
        let text = instrument.lane(kind).to_string();
        entries.push((kind.key(), (!text.is_empty()).then(|| text.into())));
    }
    let rate = instrument.steps_a_second;
    entries.push(("noise", (instrument.noise != DEFAULT_NOISE).then(|| i64::from(instrument.noise).into())));
    entries.push(("rate", (rate != STEPS_A_SECOND).then(|| (rate as i64).into())));
    entries
}

impl Model {
    /// Replaces the whole of an instrument, as one undo step.
    pub fn write_instrument(&mut self, slot: u8, instrument: &Instrument) -> Result<()> {
        let name = cell::digit(slot.into()).to_string();
        let entries = entries(instrument, slot).into_iter();
        self.set_values(entries.map(|(key, value)| (vec!["instruments", &name, key], value)).collect())
    }

    /// The text is the instrument's table, so it can be pasted into a song's file too.
    pub fn copy_instrument(&mut self, slot: u8) -> Result<()> {
        let mut text = format!("[instruments.{}]\n", cell::digit(slot.into()));
        for (key, value) in entries(self.document().song.kit.playable(slot), slot) {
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
