//! For `play`: going from song to song, and knowing when the last one is over.

use crate::engine::{Change, Input, Length, Sequencer};
use crate::song::Song;
use crate::time::Exact;
use std::collections::VecDeque;
use std::sync::Arc;

pub struct Programme {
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

impl Programme {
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

    pub fn begin(&mut self, sequencer: &Sequencer) {
        self.began = (0, 0, Exact::from_cycle(sequencer.state.now));
    }

    /// Call it before each block.
    pub fn cue(&mut self, sequencer: &Sequencer) -> Option<Cue> {
        let ticks = if self.counts_only_played_ticks { sequencer.ticks_scanned } else { sequencer.elapsed };
        if self.has_cued && !self.is_ending && sequencer.songs_started != self.began.0 {
            let played = sequencer.state.t.min(ticks);
            (self.began, self.has_cued) =
                ((sequencer.songs_started, ticks - played, Exact::from_cycle(sequencer.state.now)), false);
        }
        let end = match self.length.unwrap_or(Length::Ticks(sequencer.song.ticks)) {
            _ if self.has_cued => return None,
            Length::Ticks(length) => (ticks - self.began.1 >= length).then(|| sequencer.next_tick())?,
            Length::Seconds(seconds) => self.began.2 + Exact::from_seconds(seconds),
        };
        if !self.songs_to_come.is_empty() && end > sequencer.next_tick() {
            return None;
        }
        (self.has_cued, self.is_ending) = (true, self.songs_to_come.is_empty());
        Some(
            self.songs_to_come
                .pop_front()
                .map_or(Cue::EndAt(end), |song| Cue::Next(Input::Song(Change::OnBar, song))),
        )
    }
}
