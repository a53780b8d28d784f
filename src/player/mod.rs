//! The player.

use crate::engine::Snapshot;

/// A snapshot, and how it stands to what the editor has sent.
pub struct Report {
    pub snapshot: Snapshot,
    pub inputs_seen: u64,
    /// The playing song's place in the set list.
    pub document: usize,
}
