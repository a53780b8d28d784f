//! The running grid's share in telling whether a song has come back to an earlier state.

use crate::eval::Machine;
use crate::grid::cell::{EMPTY, VALUES};
use std::hash::{Hash, Hasher};

impl Machine {
    /// Hashes all that later scans depend on, after `played` ticks.
    pub fn fingerprint(&self, played: u64, hasher: &mut impl Hasher) {
        (self.grid.cells(), &self.cameras, &self.tune_bangs, &self.bangs, &self.blocked_movers).hash(hasher);
        (format!("{:?}", self.variables), &self.written).hash(hasher);
        for part in &self.parts {
            (part.was_off, part.came_on).hash(hasher);
        }
        // An echo's ring turns as ticks are played, so it is read backward from now.
        for (place, echo) in &self.echoes {
            place.hash(hasher);
            for ticks_ago in 1..=VALUES as u64 {
                let then = played.checked_sub(ticks_ago).filter(|then| *then <= echo.last_played);
                then.map_or(EMPTY, |then| echo.heard[(then % VALUES as u64) as usize]).hash(hasher);
            }
        }
    }
}
