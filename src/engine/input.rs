//! Everything that can reach the engine from outside. A take is a list of these.

use crate::apu::Voice;
use crate::command::Timed;
use crate::grid::{Patch, Place};
use crate::song::Song;
use crate::time::{Cycle, Decimal};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Edit(Patch),
    /// An edit that lands, whole, at the start of the next bar.
    EditOnBar(Patch),
    Command(Timed),
    /// On a block of the screen.
    Click {
        column: i32,
        row: i32,
    },
    /// Runs an operator now, as if banged.
    Fire(Place),
    /// Sets out for where playing from the start would be at this bar. The music plays on until `Land`.
    Seek(u32),
    Land,
    /// A seek in a take of format 1, which lands by itself.
    #[serde(skip)]
    PacedSeek(u32),
    /// A note from a keyboard. Velocity 0 ends it.
    Note {
        voice: Voice,
        instrument: u8,
        key: u8,
        velocity: u8,
        ticks: Option<u32>,
    },
    Follow(Follow),
    /// A key as the window saw it. It changes nothing; what it did follows as other inputs.
    Key(String),
    /// Writes every register again, so that an exported stream can loop to here.
    #[serde(skip)]
    Restate,
    #[serde(skip)]
    Song(Change, Arc<Song>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// All but the grid is replaced, and the music goes on.
    Settings,
    Now,
    OnBar,
    AtEnd,
}

/// What an outside MIDI clock asks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Follow {
    Start,
    Continue,
    /// In sixteenth notes.
    Position(u16),
    /// The leader's pulse number `count` since it started or gave a position fell on cycle `at`.
    Pulse {
        count: u64,
        at: Cycle,
        bpm: Decimal,
    },
}
