//! An engine's whole state between two blocks of samples, and its stored form.
//!
//! To change the form, add a step to `upgrade.rs` that turns the last version into the new one.

use super::desk::Desk;
use super::state::State;
use super::upgrade::STEPS;
use crate::chips::Chipset;
use crate::error::{Error, Result, bail};
use crate::grid::cell::EMPTY;
use crate::song::{Song, upgrade::INERT};
use crate::stored::{Stored, stored};
use crate::synth::Synth;
use crate::time::Cycle;
use serde_json::Value;

const VERSION: usize = STEPS.len() + 1;

#[derive(Clone)]
pub struct Checkpoint {
    pub(super) state: State,
    pub(super) chipset: Chipset,
    pub(super) synth: Synth,
    pub(super) desk: Option<Box<Desk>>,
}

stored!(Checkpoint {
    "state": state;
    "chipset": chipset;
    "synth": synth;
    "desk": desk;
});

impl Checkpoint {
    pub fn now(&self) -> Cycle {
        self.state.now
    }

    /// Upgrading an old song makes some of its cells inert, and a state of it has two copies of the grid.
    fn copy_inert_cells(&mut self, song: &Song) {
        let state = &mut self.state;
        for (place, _) in song.grid.filled().filter(|(_, cell)| *cell == INERT) {
            if state.source.get(place) != EMPTY {
                state.source.set(place, INERT);
                state.machine.write(place, INERT);
            }
        }
    }

    pub fn to_json(&self) -> Value {
        let mut json = self.store();
        json["version"] = VERSION.into();
        json
    }

    /// Reads any version, and refuses a state that the engine could not have been in.
    pub fn from_json(mut json: Value, song: &Song) -> Result<Self> {
        match json.get("version").and_then(Value::as_u64).map(|version| version as usize) {
            Some(version @ 1..=VERSION) => STEPS[version - 1..].iter().for_each(|upgrade| upgrade(&mut json)),
            Some(newer @ 1..) => {
                bail!("state version {newer} is from a newer Chipgrid; this one reads up to {VERSION}")
            }
            _ => bail!("the state is damaged: it has no version"),
        }
        let is_old = json["version"] != VERSION;
        let mut checkpoint =
            Self::load(&json).map_err(|cause| Error::new(format!("the state is damaged: {cause}")))?;
        if is_old {
            checkpoint.copy_inert_cells(song);
        }
        let now = checkpoint.now();
        let clocks_agree = checkpoint.chipset.is_at(now)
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
