//! An instrument as a song's file has it.

use crate::sound::instrument::{DEFAULT_NOISE, STEPS_A_SECOND};
use crate::sound::{Instrument, SequenceKind};
use toml_edit::Value;

/// The keys of an instrument's table. One that has its default has no value.
pub fn instrument_entries(instrument: &Instrument, slot: u8) -> Vec<(&'static str, Option<Value>)> {
    let is_named = instrument.name != Instrument::default_name(slot);
    let mut entries = vec![("name", is_named.then(|| instrument.name.as_str().into()))];
    for kind in SequenceKind::ALL {
        let text = instrument.sequence(kind).to_string();
        entries.push((kind.key(), (!text.is_empty()).then(|| text.into())));
    }
    let rate = instrument.steps_a_second;
    entries.push(("noise", (instrument.noise != DEFAULT_NOISE).then(|| i64::from(instrument.noise).into())));
    entries.push(("rate", (rate != STEPS_A_SECOND).then(|| (rate as i64).into())));
    entries
}
