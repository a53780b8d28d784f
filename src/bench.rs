//! What the benchmarks need from inside the crate. None of it is public API.

use crate::editor::{Document, Editor, Preferences, default_bindings};
use crate::engine::{Performance, Wants};
use crate::player::Report;
use crate::view::Canvas;
use std::path::Path;
use std::time::{Duration, Instant};

pub use crate::player::follower_trial::lateness as follower_lateness;

/// Gives a stream that this thread has opened the priority that the program's own would have.
#[cfg(target_os = "linux")]
pub fn raise_stream() -> Result<(), crate::Error> {
    let threads = crate::desktop::priority::Thread::current().namesakes();
    threads.iter().for_each(|thread| thread.wake_promptly());
    threads.into_iter().try_for_each(|thread| thread.raise())
}

/// How long each of a song's first frames takes to draw at 1280 × 720, with a new tick in every one.
pub fn frame_times(song: &Path, frames: usize) -> Result<Vec<Duration>, crate::Error> {
    let storage = crate::desktop::disk::storage(None);
    let document = Document::open(song, &storage)?;
    let mut engine =
        Performance::of(document.song.clone()).engine(48_000, Wants { picture: true, ..Wants::default() });
    let mut editor = Editor::new(
        vec![document],
        Preferences { bindings: default_bindings(), ..Preferences::default() },
        storage,
    );
    let mut canvas = Canvas::default();
    let frame = |_| {
        engine.render(&mut [0.0; 6000]);
        let began = Instant::now();
        editor.accept(Report { snapshot: engine.snapshot(None), inputs_seen: 0, document: 0 });
        editor.draw(&mut canvas);
        began.elapsed()
    };
    Ok((0..frames).map(frame).collect())
}
