//! For `play`: going from song to song, and knowing when the last one is over.

use crate::engine::{Engine, Length};
use crate::song::Song;
use crate::time::Exact;
use std::collections::VecDeque;
use std::sync::Arc;

#[derive(Default)]
pub struct Playlist {
    songs_to_come: VecDeque<Arc<Song>>,
    /// For each song; none is the song's own length.
    length: Option<Length>,
    /// A follower's song does not run out while it waits for its leader.
    counts_only_played_ticks: bool,
    /// The count of ticks, and the time, when the playing song began.
    first_tick: u64,
    began: Exact,
    state: State,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Playing,
    /// The next song has begun once the engine's count is no longer this.
    Cued { songs_started: u64 },
    /// The end is set. A take may still change song before it.
    Ending,
}

pub enum Cue {
    Next(Arc<Song>),
    EndAt(Exact),
}

impl Playlist {
    pub fn new(songs_to_come: VecDeque<Arc<Song>>, length: Option<Length>) -> Self {
        Self { songs_to_come, length, ..Self::default() }
    }

    pub(super) fn begin(&mut self, start: Exact, follows: bool) {
        self.began = start;
        self.counts_only_played_ticks = follows;
    }

    /// Call it before each block.
    pub(super) fn cue(&mut self, engine: &Engine) -> Option<Cue> {
        let ticks =
            if self.counts_only_played_ticks { engine.ticks_scanned() } else { engine.ticks_elapsed() };
        match self.state {
            State::Playing => {}
            State::Cued { songs_started } if songs_started != engine.songs_started() => {
                self.first_tick = ticks.saturating_sub(engine.next_t());
                self.began = Exact::from_cycle(engine.now());
                self.state = State::Playing;
            }
            State::Cued { .. } | State::Ending => return None,
        }
        let end = match self.length.unwrap_or(Length::Ticks(engine.song().ticks)) {
            Length::Ticks(length) if ticks - self.first_tick < length => return None,
            Length::Ticks(_) => engine.next_tick(),
            Length::Seconds(seconds) => self.began + Exact::from_seconds(seconds),
        };
        if self.songs_to_come.is_empty() {
            self.state = State::Ending;
            return Some(Cue::EndAt(end));
        }
        if end > engine.next_tick() {
            return None;
        }
        self.state = State::Cued { songs_started: engine.songs_started() };
        self.songs_to_come.pop_front().map(Cue::Next)
    }
}
