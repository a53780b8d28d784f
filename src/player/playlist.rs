//! For `play`: going from song to song, and knowing when the last one is over.

use crate::engine::{Change, Engine, Length};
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
    /// The engine's count when the playing song began.
    songs_started: u64,
    state: State,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Beginning,
    /// The engine has the next song ready, for a `next` that comes before the end.
    Playing,
    /// The next song starts on the bar.
    Cued,
    /// The end is set. A take may still change song before it.
    Ending,
}

pub enum Due {
    Next(Change, Arc<Song>),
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
    pub(super) fn due(&mut self, engine: &Engine) -> Option<Due> {
        let ticks =
            if self.counts_only_played_ticks { engine.ticks_scanned() } else { engine.ticks_elapsed() };
        // A take changes song by itself, and has none to come.
        if engine.songs_started() != self.songs_started && self.songs_to_come.pop_front().is_some() {
            self.songs_started = engine.songs_started();
            self.first_tick = ticks.saturating_sub(engine.next_t());
            self.began = Exact::from_cycle(engine.now());
            self.state = State::Beginning;
        }
        match (self.state, self.songs_to_come.front()) {
            (State::Beginning, Some(song)) => {
                self.state = State::Playing;
                return Some(Due::Next(Change::Ready, song.clone()));
            }
            (State::Beginning | State::Playing, _) => {}
            (State::Cued | State::Ending, _) => return None,
        }
        let end = match self.length.unwrap_or(Length::Ticks(engine.song().ticks())) {
            Length::Ticks(length) if ticks - self.first_tick < length => return None,
            Length::Ticks(_) => engine.next_tick(),
            Length::Seconds(seconds) => self.began + Exact::from_seconds(seconds),
        };
        if self.songs_to_come.is_empty() {
            self.state = State::Ending;
            return Some(Due::EndAt(end));
        }
        if end > engine.next_tick() {
            return None;
        }
        self.state = State::Cued;
        self.songs_to_come.front().map(|song| Due::Next(Change::OnBar, song.clone()))
    }
}
