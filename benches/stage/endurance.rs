//! A long performance, whose gaps are found at the sink and set against the machine's own stalls.

use crate::bare_stream::{self, BareStream, time_of_day};
use crate::rig::{self, Rig, Running};
use crate::{buffer_playing, cpu_seconds, open};
use std::process::Stdio;

/// How closely a sample at the sink can be given a time of day, in seconds.
const NEAR: f64 = 0.25;

/// How things stood at one moment.
struct Reading {
    time: f64,
    recorded: usize,
    buffer: u32,
    megabytes: f64,
}

impl Reading {
    fn take(rig: &Rig, editor: &Running) -> Self {
        let pages = std::fs::read_to_string(format!("/proc/{}/statm", editor.0.id())).unwrap();
        Self {
            time: time_of_day(),
            recorded: rig.path("sink.raw").metadata().unwrap().len() as usize / size_of::<f32>(),
            buffer: buffer_playing(rig),
            megabytes: pages.split(' ').nth(1).unwrap().parse::<f64>().unwrap() / 256.0,
        }
    }
}

/// The samples of the recording at which it leaves the render. The last of it is still on its way at the end.
fn gaps(whole: &[f32], rendered: &[f32]) -> Vec<usize> {
    let mut recorded = whole;
    let mut rendered = &rendered[..rendered.len() - 24_000];
    let mut gaps = Vec::new();
    loop {
        let (matching, all) = rig::matching_samples(recorded, rendered);
        if matching + 9600 >= all {
            return gaps;
        }
        recorded = &rig::from_first_sound(recorded)[matching..];
        rendered = &rig::from_first_sound(rendered)[matching..];
        gaps.push(whole.len() - recorded.len());
        // A second gap may fall in the very piece that is looked for, so later ones are tried too.
        let near = &recorded[..recorded.len().min(96_000)];
        loop {
            rendered = rig::from_first_sound(&rendered[2400..]);
            if let Some(found) = near.windows(64).position(|piece| *piece == rendered[..64]) {
                recorded = &recorded[found..];
                break;
            }
        }
    }
}

/// Types for a time with one other core busy, and compares the sink with the take.
pub fn perform(rig: &Rig, seconds: f64) {
    let bare = BareStream::start(rig);
    let _recorder = rig.record_sink(48_000);
    let _busy = Running::start(rig.command("yes", "").stdout(Stdio::null()));
    let mut editor = open(rig, "--record show.take");
    let began = time_of_day();
    let mut readings = vec![Reading::take(rig, &editor)];
    rig.press("Down Down Down Down Right Right Right Right Right");
    while time_of_day() - began < seconds {
        rig.type_text("ACEGDFBA", 100);
        rig.press("Left Left Left Left Left Left Left Left");
        readings.push(Reading::take(rig, &editor));
    }
    let load = 100.0 * cpu_seconds(&editor) / (time_of_day() - began);
    editor.signal(libc::SIGTERM);
    editor.ends_well();
    let stalls = bare.stalls();

    let gaps = gaps(&rig.recorded(), &rig.rendered("show.take"));
    println!("  {} gaps; {}", gaps.len(), bare_stream::summary(&stalls));
    for gap in gaps {
        let before = readings.iter().rfind(|reading| reading.recorded <= gap).unwrap_or(&readings[0]);
        let time = before.time + (gap as f64 - before.recorded as f64) / 48_000.0;
        let near = stalls.iter().filter(|stall| (stall.ended - time).abs() < NEAR);
        let stall = near.map(|stall| stall.milliseconds).fold(0.0, f64::max);
        println!(
            "    at {:.1} s, with a buffer of {}: the bare stream stalled {stall:.0} ms",
            time - began,
            before.buffer
        );
    }
    let early = readings[readings.len() / 10].megabytes;
    let late = readings[readings.len() - 1].megabytes;
    println!("  {load:.0}% of a core; memory {early:.1} MB a tenth of the way in, and {late:.1} at the end");
}
