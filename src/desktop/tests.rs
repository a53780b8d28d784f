//! The parts of live play that need no device, window or port.

use super::callback::Callback;
use super::controls::{Binding, Controls, Outcome};
use super::keyboard::{Platform, RawEvent, Translator};
use super::sender::EventSender;
use super::*;
use crate::engine::{GearEvent, Input};
use cpal::{BufferSize, SampleFormat, SupportedBufferSize, SupportedStreamConfig};
use minifb::Key as Raw;
use ringbuf::traits::Producer;
use rosc::{OscMessage, OscPacket, OscType};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static HEAP_CALLS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_CALLS.set(HEAP_CALLS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP_CALLS.set(HEAP_CALLS.get() + 1);
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn the_callback_copies_and_counts_underruns_without_touching_the_heap() {
    let at_first = HEAP_CALLS.get();
    let (mut callback, mut ring, playhead) = Callback::new(48_000, 3);
    assert!(HEAP_CALLS.get() > at_first, "the count must work");
    ring.push_slice(&[0.5, -2.0, 0.25]);
    let before = HEAP_CALLS.get();
    let mut early = [9.0f32; 3];
    let mut whole = [9i16; 6];
    let mut short = [9u8; 6];
    callback.fill(&mut early, 0, 0);
    playhead.has_started.store(true, Relaxed);
    callback.fill(&mut whole, 0, 0);
    callback.fill(&mut short, 0, 0);
    assert_eq!(HEAP_CALLS.get(), before);
    assert_eq!(
        (early, whole, short),
        ([0.0; 3], [16_384, 16_384, 0, -32_768, -32_768, 0], [160, 160, 128, 128, 128, 128])
    );
    assert_eq!(playhead.underruns.load(Relaxed), 1);
}

#[test]
fn a_call_that_comes_after_the_device_has_run_dry_is_counted() {
    let (mut callback, _ring, playhead) = Callback::new(1000, 1);
    playhead.has_started.store(true, Relaxed);
    let late_calls = [0, 5, 19, 35, 40].map(|now| {
        callback.fill(&mut [0.0f32; 5], now * clock::MILLISECOND, 10 * clock::MILLISECOND);
        playhead.late_calls.load(Relaxed)
    });
    assert_eq!(late_calls, [0, 0, 0, 1, 1]);
}

#[test]
fn a_device_is_asked_only_for_what_it_offers() {
    let config = |rate| {
        SupportedStreamConfig::new(
            6,
            rate,
            SupportedBufferSize::Range { min: 15, max: 96 },
            SampleFormat::I16,
        )
    };
    let offers = device::offers(
        Some(config(768_000)),
        vec![config(44_100)],
        &device::DeviceRequest { device: None, buffer: 256, rate: None },
    );
    let asked: Vec<_> = offers
        .iter()
        .map(|(config, format)| (config.sample_rate, config.channels, config.buffer_size, *format))
        .collect();
    assert_eq!(
        asked,
        [BufferSize::Fixed(96), BufferSize::Default].map(|buffer| (44_100, 6, buffer, SampleFormat::I16))
    );
}

#[test]
fn each_platforms_events_give_the_same_keys() {
    let down = |key| RawEvent::Key(key, true);
    let char = RawEvent::Char;
    let cases = [
        (Platform::X11, vec![down(Raw::LeftCtrl), down(Raw::Z), char('\u{1a}')], "Ctrl+Z"),
        (Platform::X11, vec![down(Raw::LeftCtrl), down(Raw::Enter), char('\r')], "Ctrl+Enter"),
        (Platform::X11, vec![down(Raw::LeftShift), down(Raw::Key3), char('#')], "#"),
        // On AZERTY the key labelled Z is where a US keyboard has W.
        (
            Platform::Windows,
            vec![down(Raw::LeftCtrl), down(Raw::LeftShift), down(Raw::W), char('\u{1a}')],
            "Ctrl+Shift+Z",
        ),
        (Platform::Windows, vec![down(Raw::LeftCtrl), down(Raw::Key3), char('#')], "#"),
        (Platform::Mac, vec![down(Raw::LeftSuper), down(Raw::W), char('z')], "Ctrl+Z"),
        (Platform::Mac, vec![down(Raw::LeftAlt), down(Raw::Key5), char('{')], "{"),
        (Platform::Mac, vec![down(Raw::Up), char('\u{f700}')], "Up"),
        (Platform::Mac, vec![down(Raw::F12), char('\u{f70f}')], "F12"),
    ];
    for (platform, events, expected) in cases {
        let mut translator = Translator::new(platform);
        let keys: Vec<String> = events
            .iter()
            .filter_map(|event| translator.translate(*event))
            .map(|key| key.to_string())
            .collect();
        assert_eq!(keys, [expected], "{platform:?} {events:?}");
    }
}

fn jittery(meant: impl Iterator<Item = f64>) -> Vec<(f64, Option<f64>)> {
    let mut random = fastrand::Rng::with_seed(3);
    meant.map(|meant| (1.0 + meant, Some(1.0 + meant + 0.006 * (random.f64() - 0.5)))).collect()
}

fn worst(lateness: &[f64]) -> f64 {
    lateness.iter().fold(0.0, |worst, late| late.abs().max(worst))
}

#[test]
fn a_follower_starts_on_the_first_pulse_and_neither_drifts_nor_jitters() {
    for bpm in [61.0, 133.3, 300.0] {
        let pulses = jittery((0..(240.0 * bpm) as usize).map(|index| index as f64 * 2.5 / bpm));
        let lateness = follower_trial::lateness(&pulses);
        assert_eq!(lateness.len(), pulses.len().div_ceil(6));
        assert!(
            (0.02..0.03).contains(&lateness[0]),
            "the first tick leaves at once, and is late only by the output's latency"
        );
        assert!(worst(&lateness[32..]) < 0.002, "at {bpm} bpm a tick is off by {}", worst(&lateness[32..]));
    }
}

#[test]
fn a_follower_catches_a_change_of_tempo_and_plays_through_a_lost_clock() {
    let mut pulses = jittery(
        (0..2400).map(|index| f64::from(index.min(600)) / 48.0 + f64::from((index - 600).max(0)) / 56.0),
    );
    pulses[1500..1700].iter_mut().for_each(|(_, arrival)| *arrival = None);
    let lateness = follower_trial::lateness(&pulses);
    assert_eq!(lateness.len(), 400);
    assert!(worst(&lateness[116..]) < 1.0 / 56.0 && worst(&lateness[330..]) < 0.002, "{lateness:?}");
}

fn outcomes(controls: &mut Controls, messages: &[[u8; 3]]) -> Vec<String> {
    let word = |outcome| match outcome {
        Outcome::Input(Input::Command(timed)) => Some(timed.to_string()),
        Outcome::Input(Input::Note { key, velocity, .. }) => Some(format!("{key}:{velocity}")),
        Outcome::Learnt(control, _) => Some(control.to_string()),
        _ => None,
    };
    messages.iter().flat_map(|message| controls.hear(*message)).filter_map(word).collect()
}

#[test]
fn knobs_and_pads_are_bound_by_the_config_or_learnt() {
    let mut controls = Controls::default();
    controls.bindings =
        Config::parse("[controls]\n'cc 7 on 2' = 'set:a'\n'cc 8 on 1' = 'toggle:b@bar'").unwrap().controls;
    let moves = [[0xB1, 7, 0], [0xB1, 7, 127], [0xB0, 7, 9], [0xB0, 8, 100], [0xB0, 8, 127], [0xB0, 8, 0]];
    assert_eq!(outcomes(&mut controls, &moves), ["set:a:0", "set:a:z", "toggle:b@bar"]);
    controls.learning = Some((Binding::parse("bang:c").unwrap(), "bang:c".into()));
    assert_eq!(
        outcomes(&mut controls, &[[0x99, 36, 90], [0x89, 36, 0], [0x99, 36, 1]]),
        ["note 36 on 10", "bang:c"]
    );
}

#[test]
fn a_keyboard_plays_its_newest_key_and_goes_back() {
    let keys = [[0x90, 60, 50], [0x90, 64, 70], [0x90, 64, 0], [0xB0, 123, 0]];
    assert_eq!(outcomes(&mut Controls::default(), &keys), ["60:50", "64:70", "60:50", "60:0"]);
}

#[test]
fn gear_that_vanishes_with_a_note_on_hears_it_end_when_it_returns() {
    let (heard, log) = crossbeam_channel::unbounded();
    let port = |number: u8| {
        let heard = heard.clone();
        Some(Box::new(move |bytes: &[u8]| heard.send((number, bytes.to_vec())).unwrap()) as sender::Port)
    };
    let mut event_sender = EventSender::default();
    event_sender.change_port(port(1));
    event_sender.send(GearEvent::Midi([0x93, 60, 99]));
    event_sender.change_port(None);
    event_sender.send(GearEvent::Midi([0x83, 60, 0]));
    event_sender.change_port(port(2));
    assert_eq!(log.try_iter().last(), Some((2, vec![0x83, 60, 0])));
}

#[test]
fn osc_takes_musical_commands_and_nothing_else() {
    let (text, cases): (fn(&str) -> OscType, _) = (
        |text| OscType::String(text.into()),
        |address: &str, args| {
            let packet =
                rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.into(), args }))
                    .unwrap();
            osc::commands(&packet).iter().map(ToString::to_string).collect::<String>()
        },
    );
    assert_eq!(cases("/bpm", vec![OscType::Float(140.5)]), "bpm:140.5");
    assert_eq!(cases("/set/a", vec![OscType::Float(11.8)]), "set:a:c");
    assert_eq!(cases("/chipgrid", vec![text("toggle:l@bar")]), "toggle:l@bar");
    assert_eq!([1, 0].map(|state| cases("/mute/2", vec![OscType::Int(state)])), ["mute:2", ""]);
    assert_eq!(
        ["quit", "save", "render x.wav", "open x"].map(|line| cases("/chipgrid", vec![text(line)])),
        [""; 4]
    );
    assert_eq!(cases("/bpm", vec![OscType::Float(f32::NAN)]), "");
}

#[test]
fn a_bundle_runs_whole_or_not_at_all() {
    let bundle = |count: usize| {
        let message = [&[0, 0, 0, 16][..], &osc::encode("/add/a", &[1])].concat();
        [&b"#bundle\0\0\0\0\0\0\0\0\x01"[..], &message.repeat(count)].concat()
    };
    assert_eq!(bundle(76).len(), 1536);
    assert_eq!([76, 77].map(|count| osc::commands(&bundle(count)).len()), [76, 0]);
}

#[test]
fn the_config_binds_keys_and_names_its_mistakes() {
    let config = Config::parse(
        "theme = 'light'\n[gear]\nbuffer = 512.0\nosc_in = 9000\n[keys]\n'ctrl+w' = 'bpm:90@bar'\nf1 = ''",
    )
    .unwrap();
    let line = |key| config.preferences.bindings.line(crate::editor::Key::parse(key).unwrap());
    assert_eq!(
        (line("ctrl+w"), line("f1"), line("ctrl+s"), config.gear.buffer),
        (Some("bpm:90@bar"), None, Some("save"), Some(512))
    );
    assert_eq!(config.gear.osc_in.as_deref(), Some("9000"));
    let mistakes = [
        ("them = 'light'", "line 1, column 1: unknown key `them`; did you mean `theme`?"),
        ("[gear]\nbuffer = 1", "line 2, column 10: expected a whole number from 32 to 8192"),
        ("[keys]\nf1 = 'gide'", "line 2, column 6: `gide` is not a command; did you mean `guide`?"),
        (
            "[keys]\nq = 'quit'",
            "line 2, column 1: `q` types a character; a shortcut with one has ctrl and no alt",
        ),
    ];
    mistakes
        .iter()
        .for_each(|(text, message)| assert_eq!(Config::parse(text).err().unwrap().to_string(), *message));
}
