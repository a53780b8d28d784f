//! An engine's whole state between two blocks of samples, and its stored form.
//!
//! To change the form, add a step to `UPGRADES` that turns the last version into the new one.

use super::desk::Desk;
use super::sequencer::State;
use super::transitions::Transitions;
use crate::apu::{Apu, Synth};
use crate::error::{Error, Result, bail};
use crate::mix::Knobs;
use crate::stored::{Stored, stored};
use crate::time::Cycle;
use serde_json::Value;

/// The first turns version 1 into version 2, and so on.
const UPGRADES: &[fn(&mut Value)] = &[add_the_desk];
const VERSION: usize = UPGRADES.len() + 1;

fn add_the_desk(json: &mut Value) {
    let added = [
        ("", "desk", Value::Null),
        ("/state", "transitions", Transitions::default().store()),
        ("/state/driver", "knobs", Knobs::default().store()),
    ];
    for (path, key, value) in added {
        if let Some(table) = json.pointer_mut(path).and_then(Value::as_object_mut) {
            table.insert(key.into(), value);
        }
    }
}

#[derive(Clone)]
pub struct Checkpoint {
    pub(super) state: State,
    pub(super) apu: Apu,
    pub(super) synth: Synth,
    pub(super) desk: Option<Box<Desk>>,
}

stored!(Checkpoint {
    "state": state;
    "apu": apu;
    "synth": synth;
    "desk": desk;
});

impl Checkpoint {
    pub fn now(&self) -> Cycle {
        self.state.now
    }

    pub fn to_json(&self) -> Value {
        let mut json = self.store();
        json["version"] = VERSION.into();
        json
    }

    /// Reads any version, and refuses a state that the engine could not have been in.
    pub fn from_json(mut json: Value) -> Result<Self> {
        match json.get("version").and_then(Value::as_u64).map(|version| version as usize) {
            Some(version @ 1..=VERSION) => {
                UPGRADES[version - 1..].iter().for_each(|upgrade| upgrade(&mut json))
            }
            Some(newer @ 1..) => {
                bail!("state version {newer} is from a newer Chipgrid; this one reads up to {VERSION}")
            }
            _ => bail!("the state is damaged: it has no version"),
        }
        let checkpoint =
            Self::load(&json).map_err(|cause| Error::new(format!("the state is damaged: {cause}")))?;
        let now = checkpoint.now();
        let clocks_agree = checkpoint.apu.is_at(now)
            && checkpoint.synth.is_at(now)
            && checkpoint.desk.as_ref().is_none_or(|desk| desk.is_in_step_with(&checkpoint.synth, now))
            && checkpoint.state.driver.is_at(now)
            && checkpoint.state.next_tick.cycle() >= now;
        if !clocks_agree {
            bail!("the state is damaged: its clocks disagree");
        }
        Ok(checkpoint)
    }
}
