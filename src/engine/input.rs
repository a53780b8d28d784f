//! Everything that can reach the engine from outside. A take is a list of these.

use crate::chips::Voice;
use crate::command::Timed;
use crate::grid::{Patch, Place};
use crate::song::{Amendment, Song};
use crate::time::{Cycle, Decimal};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Edit(Patch),
    /// An edit that lands, whole, at the start of the next bar.
    EditOnBar(Patch),
    /// Changes one instrument, sprite or setting, and the music goes on.
    Amend(Amendment),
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
    /// Likewise, what the performer sees.
    Typing(Typing),
    /// Writes every register again, so that an exported stream can loop to here.
    #[serde(skip)]
    Restate,
    /// A take has lines of its own for this, which hold each file only once.
    Song(Change, #[serde(with = "packed_song")] Arc<Song>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// All but the grid is replaced, and the music goes on.
    Settings,
    Now,
    OnBar,
    /// Like `OnBar`, but it waits even while stopped: the song was cued before a take began.
    Cued,
    AtEnd,
    /// It waits for a `next`.
    Ready,
}

/// Inputs to come, each with its cycle, in order of time.
#[derive(Clone, Default)]
pub struct Script(pub VecDeque<(Cycle, Input)>);

impl Script {
    /// After those already due by then.
    pub fn insert(&mut self, at: Cycle, input: Input) {
        self.0.insert(self.0.partition_point(|(due, _)| *due <= at), (at, input));
    }

    #[inline]
    pub fn next_due(&self) -> Cycle {
        self.0.front().map_or(Cycle::MAX, |(at, _)| *at)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.0.iter().map(|(_, input)| input)
    }
}

/// What the editor shows that the engine does not know of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Typing {
    pub cursor: Place,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// The cells that have been typed, but are held back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub held: Vec<(Place, char)>,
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

/// A song travels as its packed source and files, and is read again on arrival.
mod packed_song {
    use crate::song::{Asset, Home, Song, Source};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
    use std::collections::BTreeMap;
    use std::sync::Arc;

    #[derive(Serialize, Deserialize)]
    struct Packed {
        source: Source,
        files: BTreeMap<String, Vec<u8>>,
    }

    pub fn serialize<S: Serializer>(song: &Arc<Song>, to: S) -> Result<S::Ok, S::Error> {
        let source = song.packed().map_err(ser::Error::custom)?;
        let files = source.files.iter().map(|(name, asset)| (name.clone(), asset.bytes.clone())).collect();
        Packed { source, files }.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<Song>, D::Error> {
        let Packed { mut source, files } = Packed::deserialize(from)?;
        source.files = files.into_iter().map(|(name, bytes)| (name, Arc::new(Asset::new(bytes)))).collect();
        Song::read(&source, &Home::Nowhere).map(Arc::new).map_err(de::Error::custom)
    }
}
