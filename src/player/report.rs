//! Telling an editor how the engine stands, no more often than it can use.

use crate::engine::{Engine, Snapshot};
use crate::time::{CPU_HZ, Cycle};

const GAP_AFTER_A_CHANGE: Cycle = CPU_HZ / 120;
/// While a note sounds its scope moves, though nothing else may.
const GAP_FOR_SCOPES: Cycle = CPU_HZ / 60;

/// A snapshot, and how it stands to what the editor has sent.
#[derive(Clone)]
pub struct Report {
    pub snapshot: Snapshot,
    pub inputs_seen: u64,
    /// The playing song's place in the set list.
    pub document: usize,
}

#[derive(Default)]
pub struct Reporter {
    inputs_seen: u64,
    last: Option<Report>,
}

impl Reporter {
    pub fn count_input(&mut self) {
        self.inputs_seen += 1;
    }

    pub fn report(&mut self, engine: &Engine, document: usize) -> Option<Report> {
        if !self.is_due(engine) {
            return None;
        }
        let snapshot = engine.snapshot(self.last.as_ref().map(|last| &last.snapshot));
        self.last = Some(Report { snapshot, inputs_seen: self.inputs_seen, document });
        self.last.clone()
    }

    /// The last report was of a stopped and silent song.
    pub fn has_shown_stillness(&self) -> bool {
        self.last.as_ref().is_some_and(|last| !last.snapshot.playing && last.snapshot.is_silent())
    }

    fn is_due(&self, engine: &Engine) -> bool {
        let Some(last) = &self.last else { return true };
        let age = engine.now() - last.snapshot.now;
        if last.snapshot.is_behind(engine) || last.inputs_seen != self.inputs_seen {
            age >= GAP_AFTER_A_CHANGE
        } else {
            age >= GAP_FOR_SCOPES && !last.snapshot.is_silent()
        }
    }
}
