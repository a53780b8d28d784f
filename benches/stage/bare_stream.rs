//! A cpal stream of silence and nothing else, run beside the program to show when the machine itself stalls.

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use std::io::Read;
use std::time::{Duration, Instant};

pub const FLAG: &str = "--bare-stream";
const STALL: Duration = Duration::from_millis(20);

/// Plays until its input closes, and then prints each stall.
pub fn run() {
    let device = cpal::default_host().default_output_device().unwrap();
    let config =
        cpal::StreamConfig { channels: 2, sample_rate: 48_000, buffer_size: cpal::BufferSize::Fixed(256) };
    let (stalled, stalls) = crossbeam_channel::bounded(10_000);
    let began = Instant::now();
    let mut last_call = None;
    let silence = move |out: &mut [f32], _: &cpal::OutputCallbackInfo| {
        out.fill(0.0);
        let wait = last_call.replace(Instant::now()).map(|last| last.elapsed());
        if let Some(wait) = wait.filter(|wait| *wait > STALL) {
            stalled.try_send((began.elapsed().as_secs(), wait.as_millis())).ok();
        }
    };
    let stream = device.build_output_stream(config, silence, drop, None).unwrap();
    stream.play().unwrap();
    // It is refused in the same runs as the program is.
    chipgrid::bench::raise_stream().ok();
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
    let stalls: Vec<_> = stalls.try_iter().collect();
    println!("  a bare stream waited over {STALL:?} for a call at (second, ms) {stalls:?}");
}
