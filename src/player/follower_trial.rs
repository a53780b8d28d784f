//! A follower and a real engine against a simulated leader, for the tests and the benchmark.

use super::follower::Follower;
use crate::command::{Command, Timed};
use crate::engine::{GearEvent, Input, NOTE_ON, Performance, Sync, Wants};
use crate::song::Song;
use crate::time::CPU_HZ;
use std::sync::Arc;

/// The engine runs this far ahead of what is heard.
const LATENCY: f64 = 0.025;

/// The leader starts at `pulses[0]`; each is when it was meant, and when it arrives if it does, in seconds.
/// Gives how late each of the follower's ticks is heard.
pub fn lateness(pulses: &[(f64, Option<f64>)]) -> Vec<f64> {
    let song = Song::from_toml("grid = '''\nD1\n*:04C'''").expect("it is a valid song");
    let mut engine =
        Performance::of(Arc::new(song)).silent_engine(Wants { events: true, ..Wants::default() });
    engine.apply(Input::Command(Timed::now(Command::Stop)));
    let mut follower = Follower::new(120.0);
    let cycle = |seconds: f64| seconds * CPU_HZ as f64;
    follower.hear(Sync::Start, 0.0);
    for arrival in pulses.iter().filter_map(|(_, arrival)| *arrival) {
        engine.run_until(cycle(arrival + LATENCY) as u64);
        for input in follower.hear(Sync::Pulse, cycle(arrival)) {
            engine.apply(input);
        }
    }
    let ticks =
        engine.take_gear_events().filter(|(_, event)| matches!(event, GearEvent::Midi([NOTE_ON, ..])));
    ticks
        .zip(pulses.iter().step_by(6))
        .map(|((at, _), (meant, _))| at as f64 / CPU_HZ as f64 - meant)
        .collect()
}
