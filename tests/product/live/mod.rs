//! The real program against real servers: PulseAudio, X and JACK, each started by the test.

#[cfg(feature = "jack")]
mod midi;
mod network;
mod sound;
mod window;

use crate::support::rig::Rig;
use crate::support::song;
use std::sync::{Mutex, MutexGuard};

/// These tests run in real time, so they take turns.
fn rig_with(settings: &str, grid: &str) -> (MutexGuard<'static, ()>, Rig) {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let rig = Rig::new();
    std::fs::write(rig.path("song.toml"), song(settings, grid)).unwrap();
    (turn, rig)
}

#[track_caller]
fn wait_for_message(rig: &Rig, phrase: &str, times: usize) {
    crate::support::rig::wait_until(&format!("it says “{phrase}”"), || {
        rig.text("messages").matches(phrase).count() >= times
    });
}

/// The sink must come to hold all of the render, but for its last `spare` samples.
#[track_caller]
fn assert_sink_has(rig: &Rig, render: &[f32], spare: usize) {
    std::thread::sleep(std::time::Duration::from_millis(300));
    let (matching, all) = crate::support::rig::matching_samples(&rig.recorded(), render);
    assert!(
        all > spare + 20_000 && matching + spare >= all,
        "only {matching} of {all} samples match: {}",
        rig.text("messages")
    );
}
