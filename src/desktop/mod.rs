//! Playing live. Only this module knows cpal, minifb, MIDI ports, sockets or the time of day.

mod app;
mod audio;
pub mod cli;
mod clock;
mod config;
pub mod disk;
mod event_sender;
mod gear_config;
mod keyboard;
mod midi;
mod native;
pub mod osc;
pub(crate) mod priority;
mod recorder;
mod session;
#[cfg(test)]
mod tests;
mod window;

pub use app::{Opening, edit};
pub use config::Config;
pub use gear_config::GearConfig;
pub use session::Playback;

use crate::engine::Performance;
use crate::error::{Result, printable};
use crate::player::Notice;
use midi::Direction;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Plays a playlist to its end, with no window.
pub fn play(
    performance: Performance,
    playback: Playback,
    config: &Config,
    record: &[PathBuf],
    inputs: &crate::files::Inputs,
    interrupted: &AtomicBool,
    tell: impl Fn(Notice),
) -> Result<()> {
    let session = session::Session::start(performance, config, Some(playback), record, inputs)?;
    while !session.is_over() && !interrupted.load(Relaxed) {
        if let Ok(notice) = session.notices.recv_timeout(Duration::from_millis(20)) {
            tell(notice);
        }
    }
    match session.gauges.underruns.load(Relaxed) {
        0 => {}
        count => tell(Notice::Problem(format!("underruns: {count}"))),
    }
    session.finish(tell)
}

pub fn list_devices() -> String {
    // A frozen sound server would never answer.
    let (answer, answered) = crossbeam_channel::bounded(1);
    std::thread::spawn(move || answer.send(audio::names()));
    let audio = answered
        .recv_timeout(Duration::from_secs(3))
        .unwrap_or_else(|_| Err(crate::error::Error::new("the system does not answer")));
    let lists = [
        ("Audio outputs", audio),
        ("MIDI outputs", midi::names(Direction::Out)),
        ("MIDI inputs", midi::names(Direction::In)),
        (
            "Displays",
            native::displays()
                .map(|all| (1..).zip(all).map(|(number, display)| format!("{number}: {display}")).collect()),
        ),
    ];
    let mut text = String::new();
    for (title, names) in lists {
        let names = match names {
            Ok(names) if names.is_empty() => vec!["none".into()],
            Ok(names) => names,
            Err(cause) => vec![format!("none: {cause}")],
        };
        text += &format!("{title}\n");
        for name in names {
            text += &format!("  {}\n", printable(&name));
        }
    }
    text
}
