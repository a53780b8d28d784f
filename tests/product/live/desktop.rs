//! What an ordinary desktop does to a program: no privileges, stalls, input methods, touchpads and displays.

use super::window::{open, saved_grid, screenshot};
use super::{rig_with, wait_for_message, wait_while_it_plays};
use crate::support::rig::{FLOAT_SINK, Rig, Running, from_first_sound, matching_samples, wait_until};
use crate::support::{BINARY, Outcome, assert_mentions};
use std::process::Stdio;

#[test]
fn a_refusal_of_priority_is_said_once_with_its_remedy() {
    let (_turn, mut rig) = rig_with("", "D2\n*P14C");
    let _server = rig.start_sound(FLOAT_SINK);
    rig.is_unprivileged = true;
    rig.chipgrid("play song.toml --seconds 1 --buffer 4096").ends_well();
    assert_eq!(rig.text("messages").matches("no real-time priority").count(), 1);
    assert_mentions(&rig.text("messages"), &["rtkit"]);
}

#[test]
fn the_threads_that_a_callback_waits_for_share_its_priority() {
    let (_turn, rig) = rig_with("loop = 1", "D8\n*P14C1");
    let _server = rig.start_sound(FLOAT_SINK);
    let player = rig.chipgrid("play song.toml --bars 999 --buffer 4096 --record a.take");
    wait_while_it_plays(&rig, "a.take", 4);
    let priorities = |name: &str| -> Vec<String> {
        let threads = rig.run("ps", &format!("-L -o rtprio=,comm= -p {}", player.0.id()));
        threads.lines().filter_map(|line| Some(line.strip_suffix(name)?.trim().into())).collect()
    };
    wait_until("all of the stream's threads have the synth's priority", || {
        let stream = priorities("device 0");
        stream.len() > 2 && stream.iter().all(|priority| *priority == priorities("synth")[0])
    });
}

/// The sleep is the stall itself.
fn stall(server: &Running, milliseconds: u64) {
    server.signal(libc::SIGSTOP);
    std::thread::sleep(std::time::Duration::from_millis(milliseconds));
    server.signal(libc::SIGCONT);
}

#[test]
fn the_buffer_grows_after_a_stall_and_is_remembered_for_the_device() {
    let (_turn, rig) = rig_with("loop = 1", "D8\n*P14C1");
    let server = rig.start_sound(FLOAT_SINK);
    let player = rig.chipgrid("play song.toml --bars 999 --record a.take");
    wait_while_it_plays(&rig, "a.take", 4);
    wait_until("it has grown", || {
        wait_while_it_plays(&rig, "a.take", 3);
        stall(&server, 60);
        rig.text("chipgrid/buffers.toml").contains("[\"Null Output\"]\nframes = 2048")
    });
    wait_for_message(&rig, "the buffer has grown", 1);
    drop(player);
    let _player = rig.chipgrid("play song.toml --bars 999");
    let microseconds_in_hand = || {
        let streams = rig.run("pactl", "list sink-inputs");
        streams.split_once("Buffer Latency: ")?.1.split(' ').next()?.parse::<u32>().ok()
    };
    wait_until("it starts with that size", || microseconds_in_hand().is_some_and(|time| time > 40_000));
}

#[test]
fn in_the_first_minute_the_buffer_grows_though_the_song_never_falls_silent() {
    let (_turn, rig) = rig_with("loop = 1", "*P04A0");
    // From this size, no stall but ours is likely to be a gap.
    std::fs::create_dir_all(rig.path("chipgrid")).unwrap();
    std::fs::write(rig.path("chipgrid/buffers.toml"), "[\"Null Output\"]\nframes = 1536\nclean_runs = 0")
        .unwrap();
    let server = rig.start_sound(FLOAT_SINK);
    let _player = rig.chipgrid("play song.toml --bars 999 --record a.take");
    wait_until("a larger buffer is ready", || {
        wait_while_it_plays(&rig, "a.take", 8);
        let is_ready = rig.text("chipgrid/buffers.toml").contains("2048");
        if !is_ready {
            stall(&server, 130);
        }
        is_ready
    });
    wait_for_message(&rig, "the buffer has grown to 2048", 1);
}

#[test]
fn it_plays_through_pipewire_with_no_cookie() {
    let (_turn, rig) = rig_with("", "D2\n*P14C");
    let _servers = rig.start_pipewire();
    let _recorder = rig.record_sink(48_000);
    let _player = Running::start(
        rig.command(BINARY, "play song.toml --bars 99")
            .env_remove("PULSE_COOKIE")
            .env("ALSA_CONFIG_PATH", "/dev/null"),
    );
    wait_until("the sink has sound", || rig.recorded().iter().any(|sample| *sample > 0.05));
}

#[test]
fn on_pipewire_the_stream_has_our_name_and_its_samples_and_comes_back_with_the_server() {
    let (_turn, rig) = rig_with("loop = 1", "D2\n*P14C");
    let servers = rig.start_pipewire();
    let recorder = rig.record_sink(48_000);
    let _player = rig.chipgrid("play song.toml --bars 999 --buffer 1024");
    let expected = rig.rendered("song.toml --seconds 0.1");
    wait_until("the sink has sound", || from_first_sound(&rig.recorded()).len() > expected.len());
    let (matching, all) = matching_samples(&rig.recorded(), &expected[..2400]);
    assert!(matching == all && all > 2000, "{matching} of {all}");
    assert_mentions(&rig.run("pactl", "list sink-inputs"), &["[chipgrid]"]);

    drop((recorder, servers));
    wait_for_message(&rig, "playing silently", 1);
    let _servers = rig.start_pipewire();
    let _recorder = rig.record_sink(48_000);
    wait_until("the sink has sound again", || rig.recorded().iter().any(|sample| *sample > 0.05));
}

#[test]
fn a_pipewire_whose_plug_in_would_take_a_whole_core_is_reached_through_its_pulseaudio_layer() {
    let (_turn, rig) = rig_with("loop = 1", "D2\n*P14C");
    let _servers = rig.start_pipewire();
    let _recorder = rig.record_sink(48_000);
    // This one has the system's own library, which on Debian 12 is too old.
    let _player = Running::start(rig.command(BINARY, "play song.toml --bars 999").env_remove("PULSE_SERVER"));
    wait_until("the sink has sound", || rig.recorded().iter().any(|sample| *sample > 0.05));
    let about = rig.run("pipewire", "--version");
    let version = about.split_whitespace().last().unwrap().split('.');
    let is_old = version.map(|number| number.parse::<u32>().unwrap()).lt([0, 3, 85]);
    assert_mentions(
        &rig.run("pactl", "list sink-inputs"),
        &[if is_old { "cpal-pulseaudio" } else { "[chipgrid]" }],
    );
}

#[test]
fn a_missing_input_method_does_no_harm_and_the_window_has_our_name() {
    let (_turn, mut rig) = rig_with("", "");
    rig.start_display();
    let mut editor = Running::start(rig.command(BINARY, "song.toml").env("XMODIFIERS", "@im=ibus"));
    let window = rig.focus("Chipgrid");
    wait_until("it has a class", || {
        rig.run("xprop", &format!("-id {window} WM_CLASS")).contains("\"Chipgrid\"")
    });
    rig.press("7 ctrl+s ctrl+q");
    editor.ends_well();
    assert_eq!(saved_grid(&rig).trim(), "7");
}

#[test]
fn no_instant_click_is_lost_and_a_held_key_switches_once() {
    let (_turn, mut rig) = rig_with("", "*[00211");
    let (mut editor, window) = open(&mut rig, "song.toml --record a.take");
    wait_while_it_plays(&rig, "a.take", 1);
    rig.run("xdotool", &format!("mousemove --window {window} 1000 200 click --repeat 10 --delay 0 1"));
    rig.run("xdotool", "keydown space");
    wait_until("the key has repeated", || rig.text("a.take").matches("key \"Space\"").count() > 5);
    rig.run("xdotool", "keyup space key ctrl+q");
    editor.ends_well();
    let count = |what| rig.text("a.take").matches(what).count();
    assert_eq!((count(" click "), count(" command ")), (10, 1));
}

fn place(rig: &Rig, window: &str) -> String {
    let info = rig.run("xwininfo", &format!("-id {window}"));
    let numbers =
        info.lines().filter(|line| ["Absolute", "Width", "Height"].iter().any(|word| line.contains(word)));
    numbers.filter_map(|line| line.split_whitespace().last()).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_window_fills_its_display_and_the_editor_keeps_the_keyboard() {
    for has_manager in [false, true] {
        let (_turn, mut rig) = rig_with("", "");
        rig.start_display();
        rig.run("xrandr", "--setmonitor desk 1600/400x1080/270+0+0 screen");
        rig.run("xrandr", "--setmonitor wall 800/200x600/150+1600+0 none");
        assert_mentions(&rig.run(BINARY, "devices"), &["2: 800 x 600 at 1600, 0"]);
        Outcome::of(&mut rig.command(BINARY, "song.toml --display 3")).is_refused(&["no display 3"]);
        let _manager = has_manager.then(|| Running::start(rig.command("openbox", "").stderr(Stdio::null())));
        // Openbox names itself before it answers requests.
        wait_until("any manager answers", || {
            let ask = |arguments| rig.command("wmctrl", arguments).output().unwrap().stdout;
            ask("-n 1");
            !has_manager || ask("-d").iter().filter(|byte| **byte == b'\n').count() == 1
        });

        let _editor = rig.chipgrid("song.toml --fullscreen");
        let window = rig.focus("Chipgrid");
        wait_until("the editor is full", || place(&rig, &window) == "0 0 1600 1080");
        rig.press("ctrl+k");
        rig.type_text("projector 2\r", 5);
        let projector = rig.run("xdotool", "search --sync --onlyvisible --name ^Projector");
        wait_until("the projector is full", || place(&rig, projector.trim()) == "1600 0 800 600");
        wait_until("the editor has the keyboard", || rig.run("xdotool", "getwindowfocus").trim() == window);
        rig.press("ctrl+m f");
        wait_until("the editor is as it was", || place(&rig, &window).ends_with(" 1280 720"));
    }
}

#[test]
fn the_projectors_overlay_shows_the_cursor_and_the_prompt_and_dims() {
    let (_turn, mut rig) = rig_with("", "");
    let _editor = open(&mut rig, "song.toml --projector");
    let projector = rig.focus("Projector");
    let shows = |colour| !screenshot(&rig, &projector).places(colour).is_empty();
    rig.press("ctrl+shift+p");
    wait_until("the cursor shows", || shows(0xff5d8f));
    rig.press("ctrl+k b");
    wait_until("the prompt's text shows", || shows(0xdfe3ee));
    rig.press("Escape ctrl+m d ctrl+m d");
    wait_until("the cursor is half as bright", || shows(0x7f2e47));
}
