//! Playing live. Only this module knows cpal, minifb, MIDI ports, sockets or the time of day.

mod app;
mod callback;
pub mod cli;
mod clock;
mod config;
mod controls;
mod device;
pub mod disk;
mod follower;
#[cfg(any(test, feature = "bench"))]
pub mod follower_trial;
mod gear_config;
mod keyboard;
mod midi_ports;
pub mod osc;
mod output;
mod playlist;
mod recorder;
pub mod render_line;
mod sender;
mod session;
mod synth_thread;
#[cfg(test)]
mod tests;
mod window;

pub use app::{Opening, edit};
pub use config::Config;
pub use gear_config::GearConfig;
pub use playlist::Playlist;

use crate::engine::Performance;
use crate::error::{Result, printable};
use midi_ports::Direction;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// News from the live threads.
pub enum Notice {
    Info(String),
    Problem(String),
    /// Of a MIDI keyboard.
    KeyDown(u8),
    Learnt(controls::Control, String),
}

/// Plays a programme to its end, with no window.
pub fn play(
    performance: Performance,
    playlist: Playlist,
    config: &Config,
    record: &[PathBuf],
    inputs: &crate::files::Inputs,
    interrupted: &AtomicBool,
    tell: impl Fn(Notice),
) -> Result<()> {
    let session = session::Session::start(performance, config, Some(playlist), record, inputs)?;
    while !session.is_over() && !interrupted.load(Relaxed) {
        session.notices.recv_timeout(Duration::from_millis(20)).into_iter().for_each(&tell);
    }
    match session.gauges.underruns.load(Relaxed) {
        0 => {}
        count => tell(Notice::Problem(format!("underruns: {count}; a larger --buffer makes them rarer"))),
    }
    session.finish(tell)
}

pub fn list_devices() -> String {
    // A frozen sound server would never answer.
    let (answer, answered) = crossbeam_channel::bounded(1);
    std::thread::spawn(move || answer.send(device::names()));
    let audio = answered
        .recv_timeout(Duration::from_secs(3))
        .unwrap_or_else(|_| Err(crate::error::Error::new("the system does not answer")));
    let lists = [
        ("Audio outputs", audio),
        ("MIDI outputs", midi_ports::names(Direction::Out)),
        ("MIDI inputs", midi_ports::names(Direction::In)),
    ];
    let section = |(title, names): (&str, Result<Vec<String>>)| {
        let names = names.unwrap_or_else(|cause| vec![format!("none: {cause}")]);
        let lines = if names.is_empty() { vec!["none".into()] } else { names };
        format!(
            "{title}\n{}",
            lines.iter().map(|name| format!("  {}\n", printable(name))).collect::<String>()
        )
    };
    lists.map(section).concat()
}
