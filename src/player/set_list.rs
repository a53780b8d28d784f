//! Which of an editor's songs is playing. The editor holds the songs, and learns the place from each report.

use crate::engine::Engine;

#[derive(Default)]
pub struct SetList {
    /// The place of the song that was playing at the last cue.
    earlier: usize,
    cued: usize,
    /// The engine's count at the last cue. It moves on when the cued song starts.
    songs_started: u64,
}

impl SetList {
    pub fn playing(&self, engine: &Engine) -> usize {
        if engine.songs_started() == self.songs_started { self.earlier } else { self.cued }
    }

    /// The next song to start is the one at `place`.
    pub fn cue(&mut self, place: usize, engine: &Engine) {
        *self = Self { earlier: self.playing(engine), cued: place, songs_started: engine.songs_started() };
    }
}
