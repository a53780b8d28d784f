//! The real program against real servers: PulseAudio, X and JACK, each started by the test.

mod desktop;
#[cfg(feature = "jack")]
mod midi;
mod network;
mod pointer;
mod set;
mod sound;
mod window;

use crate::support::rig::{Rig, from_first_sound, matching_samples, wait_until};
use crate::support::{Sound, song};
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
    wait_until(&format!("it says “{phrase}”"), || rig.text("messages").matches(phrase).count() >= times);
}

/// The sink must come to hold all of the render, but for its last `spare` samples.
#[track_caller]
fn assert_sink_has(rig: &Rig, render: &[f32], spare: usize) {
    let wanted = from_first_sound(render).len().saturating_sub(spare);
    wait_until("the sink has had it all", || from_first_sound(&rig.recorded()).len() >= wanted);
    let (matching, all) = matching_samples(&rig.recorded(), render);
    assert!(
        all > spare + 20_000 && matching + spare >= all,
        "only {matching} of {all} samples match: {}",
        rig.text("messages")
    );
}

/// A take that is being recorded gets a `time` line for each quarter of a second that is played.
#[track_caller]
fn wait_while_it_plays(rig: &Rig, take: &str, quarter_seconds: usize) {
    let count = || rig.text(take).matches(" time\n").count();
    let wanted = count() + quarter_seconds;
    wait_until("it plays on", || count() >= wanted);
}

/// They agree to within the WAV's 16 bits. The take also covers the 16 samples that the synthesiser still held.
#[track_caller]
fn assert_wav_is_the_takes_render(rig: &Rig, wav: &str, take: &str) {
    let live = Sound::read(&rig.path(wav)).samples;
    let render = rig.rendered(take);
    assert!(live.len().abs_diff(render.len()) <= 16, "{} samples against {}", live.len(), render.len());
    assert!(live.iter().zip(render).all(|(live, render)| (live - f64::from(render)).abs() < 2e-5));
}
