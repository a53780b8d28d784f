//! Live behaviour: the real program on a private PulseAudio server and X server.

#[path = "../measure.rs"]
mod measure;
#[path = "../../tests/product/support/rig.rs"]
mod rig;

mod bare_stream;
mod endurance;

use bare_stream::BareStream;
use endurance::perform;
use measure::percentile;
use rig::{FLOAT_SINK, Rig, Running, wait_until};
use std::io::{Read, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

fn main() {
    if std::env::args().any(|argument| argument == bare_stream::FLAG) {
        return bare_stream::run();
    }
    measure::run(&[
        ("latency from key to sink", latency),
        ("idle window", idle),
        ("projector", projector),
        ("recovery of the device", recovery),
        ("osc timing", osc_timing),
        ("follower", follower),
        ("full grid", full_grid),
        ("endurance", endurance),
    ]);
}

fn stage(song: &str) -> (Rig, Running) {
    let rig = rig_with(song);
    let server = rig.start_sound(FLOAT_SINK);
    (rig, server)
}

fn rig_with(song: &str) -> Rig {
    let mut rig = Rig::new();
    // rtkit gives priority, as on a desktop, if this machine has it.
    let usual_bus = "unix:path=/run/dbus/system_bus_socket".into();
    rig.system_bus = Some(std::env::var("DBUS_SYSTEM_BUS_ADDRESS").unwrap_or(usual_bus));
    std::fs::write(rig.path("song.toml"), song).unwrap();
    rig.start_display();
    rig
}

/// Measures on both sound servers, with priority and without. The server keeps its own either way.
/// `ONLY` can name some of the four, as in `ONLY="PipeWire, with "`.
fn on_each_desktop(song: &str, measure: impl Fn(&Rig)) {
    for (server, priority) in
        ["PulseAudio", "PipeWire"].into_iter().flat_map(|server| [(server, "with"), (server, "without")])
    {
        let name = format!("{server}, {priority} priority");
        if !name.contains(&std::env::var("ONLY").unwrap_or_default()) {
            continue;
        }
        let mut rig = rig_with(song);
        let _servers =
            if server == "PipeWire" { rig.start_pipewire() } else { vec![rig.start_sound(FLOAT_SINK)] };
        if priority == "without" {
            rig.is_unprivileged = true;
            rig.system_bus = None;
        }
        println!(" {name}");
        measure(&rig);
        let was_refused = rig.text("messages").contains("no real-time priority");
        let buffer = buffer_playing(&rig);
        println!("  buffer {buffer}; priority was {}", if was_refused { "refused" } else { "granted" });
    }
}

fn open(rig: &Rig, options: &str) -> Running {
    let editor = rig.chipgrid(&format!("song.toml {options}"));
    rig.focus("Chipgrid");
    pause(1.0);
    editor
}

fn pause(seconds: f64) {
    std::thread::sleep(Duration::from_secs_f64(seconds));
}

/// Listens at the sink, and sends the moment at which each sound arrives after 50 ms of quiet.
fn onsets(rig: &Rig) -> (Running, crossbeam_channel::Receiver<Instant>) {
    let mut tap = Running::start(rig.tap(48_000, 1).stdout(Stdio::piped()));
    let mut samples = tap.0.stdout.take().unwrap();
    let (found, onsets) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        let mut bytes = [0; 4];
        let mut quiet = 0;
        while samples.read_exact(&mut bytes).is_ok() {
            let is_loud = f32::from_le_bytes(bytes).abs() > 0.02;
            if is_loud && quiet > 2400 {
                found.send(Instant::now()).ok();
            }
            quiet = if is_loud { 0 } else { quiet + 1 };
        }
    });
    (tap, onsets)
}

fn milliseconds(from: Instant, to: Instant) -> f64 {
    1e3 * (to.saturating_duration_since(from).as_secs_f64()
        - from.saturating_duration_since(to).as_secs_f64())
}

fn latency() {
    for options in ["--buffer 128", ""] {
        println!(" chipgrid {options}");
        on_each_desktop("bpm = 400\ngrid = 'P04A'", |rig| time_keys(rig, options));
    }
}

fn time_keys(rig: &Rig, options: &str) {
    let _spinners = keep_cores_awake(rig);
    let bare = BareStream::start(rig);
    let _editor = open(rig, options);
    let (_tap, onsets) = onsets(rig);
    // One xdotool reads all the keys, so that starting it is not part of the time.
    let mut keyboard = Running::start(rig.command("xdotool", "-").stdin(Stdio::piped()));
    let mut keys = keyboard.0.stdin.take().unwrap();
    writeln!(keys, "keydown ctrl").unwrap();
    let press = |index: u32| {
        pause(0.2 + f64::from(index % 17) / 1000.0);
        let pressed = Instant::now();
        writeln!(keys, "key --delay 0 Return").unwrap();
        let time = milliseconds(pressed, onsets.recv_timeout(Duration::from_secs(5)).unwrap());
        (buffer_playing(rig), time)
    };
    let presses: Vec<(u32, f64)> = (0..100).map(press).collect();
    let median =
        |presses: &[(u32, f64)]| percentile(&presses.iter().map(|press| press.1).collect::<Vec<_>>(), 0.5);
    println!("  {:.1} ms at the median", median(&presses));
    for alike in presses.chunk_by(|one, next| one.0 == next.0) {
        println!("  {:.1} ms over the {} presses at a buffer of {}", median(alike), alike.len(), alike[0].0);
    }
    println!("  {}", bare_stream::summary(&bare.stalls()));
}

/// The size that the program last announced.
fn buffer_playing(rig: &Rig) -> u32 {
    let messages = rig.text("messages");
    let grown =
        messages.rsplit_once("has grown to ").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
    grown.unwrap_or(128)
}

/// A virtual machine gives an idle core back to its host, and can wait milliseconds to have it again. A desktop
/// does not. These keep each core, and give way to any other thread at once.
fn keep_cores_awake(rig: &Rig) -> Vec<Running> {
    let cores = std::thread::available_parallelism().unwrap().get();
    let spin = |core| {
        Running::start(
            rig.command("taskset", &format!("-c {core} chrt --idle 0 sh -c")).arg("while :; do :; done"),
        )
    };
    (0..cores).map(spin).collect()
}

fn cpu_seconds(process: &Running) -> f64 {
    let threads = std::fs::read_dir(format!("/proc/{}/task", process.0.id())).unwrap().flatten();
    let nanoseconds = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<f64>().ok()
    };
    threads.filter_map(nanoseconds).sum::<f64>() / 1e9
}

fn idle() {
    let (rig, _server) = stage(include_str!("../../songs/first-light.toml"));
    let editor = open(&rig, "");
    for state in ["playing", "paused"] {
        pause(3.0);
        let before = cpu_seconds(&editor);
        pause(10.0);
        println!("  {state}: {:.1}% of a core", 10.0 * (cpu_seconds(&editor) - before));
        rig.press("space");
    }
}

/// Films a patch of the projector at 240 frames a second, and counts those that differ from the one before.
fn projector() {
    let (rig, _server) = stage("format = 2\nmotion = 'smooth'\ngrid = '''\nD1\n*|0g0'''");
    let _editor = open(&rig, "");
    rig.press("ctrl+p");
    pause(2.0);
    let window = rig.run("xdotool", "search --name projector");
    let film =
        format!("-loglevel error -f x11grab -window_id {} -framerate 240 -video_size 200x200", window.trim());
    let display = rig.run("printenv", "DISPLAY");
    let sums = rig.run("ffmpeg", &format!("{film} -i {} -t 10 -f framemd5 -", display.trim()));
    let mut frames: Vec<&str> = sums
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.rsplit(' ').next())
        .collect();
    frames.dedup();
    println!("  {:.1} distinct frames a second", frames.len() as f64 / 10.0);
}

fn recovery() {
    let (rig, mut server) = stage("loop = 1\ngrid = '*P04A0'");
    let _player = rig.chipgrid("play song.toml --bars 999");
    let mut times = Vec::new();
    for round in 1..=10 {
        pause(1.0);
        server.signal(if round % 2 == 0 { libc::SIGSTOP } else { libc::SIGKILL });
        pause(1.0 + round as f64 / 7.0);
        if round % 2 == 0 {
            server.signal(libc::SIGCONT);
        } else {
            server = rig.start_sound(FLOAT_SINK);
        }
        let back = Instant::now();
        wait_until("the sound is back", || rig.text("messages").matches("is back").count() == round);
        times.push(milliseconds(back, Instant::now()));
    }
    println!("  after 5 kills and 5 freezes: {:.0} ms at worst", percentile(&times, 1.0));
}

fn osc_timing() {
    let (rig, _server) = stage("bpm = 300\ngrid = '''\nD2\n*~a\nD2\n*N7'''");
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let (_tap, onsets) = onsets(&rig);
    pause(0.5);
    let mut player =
        rig.chipgrid(&format!("play song.toml --ticks 1200 --osc-out {}", socket.local_addr().unwrap()));
    let arrivals: Vec<Instant> =
        (0..600).map(|_| socket.recv(&mut [0; 64]).map(|_| Instant::now()).unwrap()).collect();
    player.ends_well();
    // The sink gives its samples in bursts, so the five nearest onsets together stand for when each is heard.
    let onsets: Vec<Instant> = onsets.try_iter().collect();
    assert_eq!(onsets.len(), arrivals.len());
    let lateness = |(five, sent): (&[Instant], &Instant)| {
        let estimates =
            (-2..).zip(five).map(|(beat, onset)| milliseconds(*onset, *sent) + 100.0 * f64::from(beat));
        percentile(&estimates.collect::<Vec<_>>(), 0.5)
    };
    let late: Vec<f64> = onsets.windows(5).zip(&arrivals[2..]).map(lateness).collect();
    let errors: Vec<f64> = late.iter().map(|late| late.abs()).collect();
    let offset = percentile(&late, 0.5);
    let worst = percentile(&errors, 0.99);
    println!(
        "  from the tick's sound at the sink: {offset:+.2} ms at the median, within {worst:.2} at the 99th percentile"
    );
}

fn follower() {
    let mut random = fastrand::Rng::with_seed(1);
    let pulse = 2.5 / 133.3;
    let meant = (0..(600.0 / pulse) as usize).map(|index| 1.0 + index as f64 * pulse);
    let lateness = chipgrid::bench::follower_lateness(
        &meant.map(|time| (time, Some(time + 0.006 * (random.f64() - 0.5)))).collect::<Vec<_>>(),
    );
    let errors: Vec<f64> = lateness[16..].iter().map(|late| 1e3 * late.abs()).collect();
    println!(
        "  a pulse is {:.1} ms; after ten minutes it is {:.2} ms off, and {:.2} at worst after the first bar",
        1e3 * pulse,
        errors[errors.len() - 1],
        percentile(&errors, 1.0)
    );
}

fn full_grid() {
    let song = measure::full_grid("bpm = 400\nloop = 1", &measure::DENSE_LOGIC);
    let (rig, _server) = stage(&song.replacen("'''\n1C82D43U8", "'''\n*P04A0...", 1));
    perform(&rig, 60.0);
}

fn endurance() {
    on_each_desktop(include_str!("../../songs/first-light.toml"), |rig| perform(rig, 660.0));
}
