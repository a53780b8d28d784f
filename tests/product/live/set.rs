//! A set, played in the real window.

use super::window::open;
use super::{rig_with, wait_for_message, wait_while_it_plays};
use crate::support::rig::{FLOAT_SINK, Rig, Running, wait_until};
use crate::support::{BINARY, Picture, song};
use rosc::{OscMessage, OscPacket, OscType};
use std::net::UdpSocket;

fn prompt(rig: &Rig, line: &str) {
    rig.press("ctrl+k");
    rig.type_text(&format!("{line}\r"), 2);
}

#[test]
fn three_songs_with_snippets_and_transitions_reach_both_sides_as_their_take_renders() {
    let (_turn, mut rig) = rig_with("format = 2\nbpm = 300", "]a\n`0|ACEG|\nE0ek");
    std::fs::write(rig.path("two.toml"), song("format = 2\nbpm = 90", "`0|G.D.|\nE0p3")).unwrap();
    let own = "[instruments.a]\nvolume = '15 9 3 0'\n[samples]\n0 = 'hit.dmc'";
    std::fs::write(rig.path("hit.dmc"), [0x0F; 65]).unwrap();
    std::fs::write(rig.path("three.toml"), song("format = 2\nbpm = 240", "]a\n`1a|E.EE|\n`4|0|") + own)
        .unwrap();
    let _server = rig.start_sound(FLOAT_SINK);
    let mut tap = rig.command(
        "parec",
        "-d stage.monitor --raw --format=float32le --channels=2 --rate=48000 --latency-msec=20",
    );
    let _recorder = Running::start(tap.stdout(std::fs::File::create(rig.path("sink.raw")).unwrap()));
    wait_until("the recording begins", || !rig.recorded().is_empty());
    let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let options = format!("--record set.take --record set.wav --buffer 4096 --osc-in {port}");
    let (mut editor, window) = open(&mut rig, &format!("song.toml two.toml three.toml {options}"));
    let send = |address: &str, value| {
        let message = OscMessage { addr: address.into(), args: vec![OscType::Float(value)] };
        let packet = rosc::encoder::encode(&OscPacket::Message(message)).unwrap();
        UdpSocket::bind("127.0.0.1:0").unwrap().send_to(&packet, ("127.0.0.1", port)).unwrap();
    };
    let has =
        |text: &str| wait_until(&format!("the take has {text}"), || rig.text("set.take").contains(text));
    let shows = |name: &str| {
        wait_until(name, || rig.run("xdotool", &format!("getwindowname {window}")).contains(name))
    };

    // The third song's riff comes into the first, under names that are free there.
    prompt(&rig, "look three.toml");
    rig.press("ctrl+a");
    prompt(&rig, "save-snippet riff");
    prompt(&rig, "look");
    prompt(&rig, "snippet riff");
    prompt(&rig, "snippet beat-break");
    rig.press("ctrl+h ctrl+s");
    has("edit_on_bar");
    wait_until("it is saved", || rig.text("song.toml").contains("`1z|E.EE|"));
    assert!(["]z", "`4|z|", "15 9 3 0", ".dmc"].iter().all(|text| rig.text("song.toml").contains(text)));
    // Within two seconds of an edit, a change of song would ask before it took more keys.
    wait_while_it_plays(&rig, "set.take", 12);

    send("/knob", 0.5);
    wait_for_message(&rig, "OSC /knob was refused", 1);
    prompt(&rig, "learn pan:0");
    wait_until("it is learnt", || {
        send("/knob", 1.0);
        rig.text("chipgrid/config.toml").contains("\"/knob\" = \"pan:0\"")
    });
    send("/knob", 1.0);
    has("{\"turn\":[\"pan\",0,35]}");
    send("/fader/level", 0.5);
    has("{\"level\":[-12.0,0]}");
    send("/next/keep/1", 1.0);
    shows("two.toml");
    prompt(&rig, "bpm:200:1");
    has("ramp_bpm");
    wait_while_it_plays(&rig, "set.take", 4);
    rig.press("ctrl+n");
    shows("three.toml");
    rig.press("Right Right ctrl+k b");
    wait_while_it_plays(&rig, "set.take", 4);
    rig.press("ctrl+q");
    editor.ends_well();

    let render = rig.rendered("set.take");
    let first_sound =
        |samples: &[f32]| samples.iter().position(|sample| sample.abs() > 0.01).unwrap() / 2 * 2;
    let expected = &render[first_sound(&render)..render.len() - 48_000];
    let recorded = rig.recorded();
    assert!(recorded[first_sound(&recorded)..].starts_with(expected), "{}", rig.text("messages"));
    assert!(expected.chunks(2).filter(|frame| (frame[0] - frame[1]).abs() > 0.01).count() > 48_000);
    let kept: Vec<i16> =
        hound::WavReader::open(rig.path("set.wav")).unwrap().into_samples().map(Result::unwrap).collect();
    assert!(kept.len().abs_diff(render.len()) <= 32);
    assert!(kept.iter().zip(&render).all(|(kept, made)| (f32::from(*kept) / 32_768.0 - made).abs() < 2e-5));

    rig.run(BINARY, "render set.take -o end.png --grid");
    let end = Picture::read(&rig.path("end.png"));
    assert!(!end.places(0xff5d8f).is_empty(), "the cursor shows");
    assert!(end.places(0xdfe3ee).iter().any(|(_, y)| *y > 400), "the prompt shows");
}
