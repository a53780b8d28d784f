//! A cpal stream of silence and nothing else, run beside the program to show when the machine itself stalls.

use crate::rig::{FLOAT_SINK, Rig, Running};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use std::io::Read;
use std::process::Stdio;
use std::time::SystemTime;

pub const FLAG: &str = "--bare-stream";
/// It has a sink of its own, since a small buffer on the program's would make that one work in small steps too.
const SINK: &str = "witness";
const FRAMES: u32 = 256;
const LEAST_STALL_MS: f64 = 2.0;

/// A call that came late.
pub struct Stall {
    /// By `time_of_day`.
    pub ended: f64,
    pub milliseconds: f64,
}

/// In seconds, on a clock that all processes share.
pub fn time_of_day() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64()
}

pub struct BareStream(Running);

impl BareStream {
    pub fn start(rig: &Rig) -> Self {
        rig.run("pactl", "set-default-sink stage");
        rig.run("pactl", &format!("load-module module-null-sink sink_name={SINK} norewinds=1 {FLOAT_SINK}"));
        let program = std::env::current_exe().unwrap();
        let mut command = rig.command(program.to_str().unwrap(), FLAG);
        Self(Running::start(command.stdin(Stdio::piped()).stdout(Stdio::piped())))
    }

    /// Ends it.
    pub fn stalls(mut self) -> Vec<Stall> {
        let process = &mut self.0.0;
        drop(process.stdin.take());
        let lines = std::io::read_to_string(process.stdout.take().unwrap()).unwrap();
        assert!(process.wait().unwrap().success(), "the bare stream failed");
        let stall = |(ended, length): (&str, &str)| Stall {
            ended: ended.parse().unwrap(),
            milliseconds: length.parse().unwrap(),
        };
        lines.lines().map(|line| stall(line.split_once(' ').unwrap())).collect()
    }
}

pub fn summary(stalls: &[Stall]) -> String {
    let over = |least: f64| stalls.iter().filter(|stall| stall.milliseconds > least).count();
    let longest = stalls.iter().map(|stall| stall.milliseconds).fold(0.0, f64::max);
    format!(
        "the bare stream stalled {} times for over 5 ms, {} for over 20, and {longest:.0} at most",
        over(5.0),
        over(20.0)
    )
}

/// Plays until its input closes, and then prints each stall.
pub fn run() {
    let mut devices = cpal::default_host().output_devices().unwrap();
    let device = devices.find(|device| device.id().unwrap().id() == SINK).unwrap();
    let config =
        cpal::StreamConfig { channels: 2, sample_rate: 48_000, buffer_size: cpal::BufferSize::Fixed(FRAMES) };
    let (stalled, stalls) = crossbeam_channel::bounded(100_000);
    let began = time_of_day();
    let mut last_call = began;
    let silence = move |out: &mut [f32], _: &cpal::OutputCallbackInfo| {
        out.fill(0.0);
        let now = time_of_day();
        let milliseconds = 1e3 * (now - last_call - f64::from(FRAMES) / 48_000.0);
        // A sink takes up to two seconds to wake.
        if milliseconds > LEAST_STALL_MS && last_call > began + 2.5 {
            stalled.try_send(Stall { ended: now, milliseconds }).ok();
        }
        last_call = now;
    };
    let stream = device.build_output_stream(config, silence, drop, None).unwrap();
    stream.play().unwrap();
    // It is refused in the same runs as the program is.
    chipgrid::bench::raise_stream().ok();
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
    for stall in stalls.try_iter() {
        println!("{} {}", stall.ended, stall.milliseconds);
    }
}
