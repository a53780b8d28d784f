//! For `play`: going from song to song, and knowing when the last one is over.

use crate::engine::{Change, Engine, Input, Length};
use crate::song::Song;
use crate::time::Exact;
use std::collections::VecDeque;
use std::sync::Arc;

pub struct Playlist {
    pub songs_to_come: VecDeque<Arc<Song>>,
    /// For each song; none is the song's own length.
    pub length: Option<Length>,
    /// A follower's song does not run out while it waits for its leader.
    pub counts_only_played_ticks: bool,
    /// The songs that had started at the last look, and the ticks and the time when the last of them did.
    began: (u64, u64, Exact),
    has_cued: bool,
    /// The end is set. A take may still change song before it.
    is_ending: bool,
}

pub enum Cue {
    Next(Input),
    EndAt(Exact),
}

impl Playlist {
    pub fn new(
        songs_to_come: VecDeque<Arc<Song>>,
        length: Option<Length>,
        counts_only_played_ticks: bool,
    ) -> Self {
        Self {
            songs_to_come,
            length,
            counts_only_played_ticks,
            began: (0, 0, Exact::default()),
            has_cued: false,
            is_ending: false,
        }
    }

    pub fn begin(&mut self, engine: &Engine) {
        self.began = (0, 0, Exact::from_cycle(engine.now()));
    }

    /// Call it before each block.
    pub fn cue(&mut self, engine: &Engine) -> Option<Cue> {
        let ticks =
            if self.counts_only_played_ticks { engine.ticks_scanned() } else { engine.ticks_elapsed() };
        if self.has_cued && !self.is_ending && engine.songs_started() != self.began.0 {
            let played = engine.next_t().min(ticks);
            self.began = (engine.songs_started(), ticks - played, Exact::from_cycle(engine.now()));
            self.has_cued = false;
        }
        let end = match self.length.unwrap_or(Length::Ticks(engine.song().ticks)) {
            _ if self.has_cued => return None,
            Length::Ticks(length) => (ticks - self.began.1 >= length).then(|| engine.next_tick())?,
            Length::Seconds(seconds) => self.began.2 + Exact::from_seconds(seconds),
        };
        if !self.songs_to_come.is_empty() && end > engine.next_tick() {
            return None;
        }
        self.has_cued = true;
        self.is_ending = self.songs_to_come.is_empty();
        Some(
            self.songs_to_come
                .pop_front()
                .map_or(Cue::EndAt(end), |song| Cue::Next(Input::Song(Change::OnBar, song))),
        )
    }
}
