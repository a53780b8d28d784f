//! What only inputs from outside can show: seeking, clicks, takes, changes of song, and MIDI.

mod shortcuts;
mod tunes;

use super::*;
use crate::chips::Voice;
use crate::command::Timed;
use crate::grid::{Patch, Place};
use crate::song::Song;
use crate::synth::BLOCK_SAMPLES;
use crate::take::{self, Entry, TakeWriter};
use crate::time::CPU_HZ;
use std::collections::BTreeSet;
use std::sync::Arc;

const ALL: Wants = Wants { sound: true, picture: true, events: true };
/// At 120 bpm.
const TICK: f64 = CPU_HZ as f64 / 8.0;

fn song(grid: &str, rest: &str) -> Arc<Song> {
    Arc::new(Song::from_toml(&format!("grid = '''\n{grid}'''\n{rest}")).unwrap())
}

fn command(text: &str) -> Input {
    Input::Command(Timed::parse(text).unwrap())
}

fn typed(x: usize, y: usize, text: &str) -> Patch {
    Patch::new((64, 32), (x..).map(|x| Place::new(x, y)).zip(text.chars()))
}

fn run(sequencer: &mut Sequencer, ticks: usize) {
    (0..ticks).for_each(|_| sequencer.run_tick());
}

fn cell(sequencer: &Sequencer, x: usize, y: usize) -> char {
    sequencer.state.machine.grid().get(Place::new(x, y))
}

#[test]
fn seeking_reaches_what_playing_from_the_start_does() {
    let song = Arc::new(Song::open("rain-garden").unwrap());
    let mut played = Sequencer::new(song.clone(), ALL);
    let mut sought = Sequencer::new(song.clone(), ALL);
    run(&mut played, song.extent.map.start_of(13u64) as usize + 1);
    run(&mut sought, 5);
    sought.apply(Input::Seek(13));
    sought.apply(Input::Land);
    sought.run_until(sought.state.now + 1);
    sought.run_until(sought.next_tick().cycle());
    for _ in 0..40 {
        let notes = |sequencer: &Sequencer| {
            Voice::ALL.map(|voice| sequencer.state.driver.held(voice).map(|held| held.note.clone()))
        };
        assert_eq!(
            (played.state.t, played.state.machine.grid(), notes(&played)),
            (sought.state.t, sought.state.machine.grid(), notes(&sought))
        );
        // Frames fall by the time since the engine began, which a seek changes. The end of a tick is the same for both.
        let last_frame = |sequencer: &Sequencer| {
            sequencer.state.picture_at(&sequencer.song, sequencer.state.time_at(u64::MAX))
        };
        assert!(last_frame(&played) == last_frame(&sought));
        run(&mut played, 1);
        run(&mut sought, 1);
    }
}

#[test]
fn a_zone_acts_only_within_its_area_and_while_its_flag_is_set() {
    let zones = "[[zones]]\narea = [2, 3, 4, 2]\ndo = 'set:k:1'\n[[zones]]\narea = [0, 0, 32, 24]\nwhen = 'k'\ndo = 'bang:b'";
    let mut sequencer = Sequencer::new(song("2Kkb", zones), ALL);
    let mut seen = |click: Option<(i32, i32)>| {
        click.into_iter().for_each(|(column, row)| sequencer.apply(Input::Click { column, row }));
        run(&mut sequencer, 1);
        format!("{}{}", cell(&sequencer, 2, 1), cell(&sequencer, 3, 1))
    };
    assert_eq!(
        [Some((6, 3)), Some((2, 5)), Some((5, 4)), Some((31, 23)), None].map(&mut seen),
        ["..", "..", "1.", "1*", "1."]
    );
}

#[test]
fn a_held_edit_lands_whole_on_the_next_bar() {
    let mut sequencer = Sequencer::new(song("1A1", ""), ALL);
    run(&mut sequencer, 3);
    sequencer.apply(Input::EditOnBar(typed(0, 0, "3M4")));
    run(&mut sequencer, 13);
    assert_eq!(cell(&sequencer, 1, 1), '2');
    run(&mut sequencer, 1);
    assert_eq!(cell(&sequencer, 1, 1), 'c');
}

fn midi(sequencer: &mut Sequencer) -> Vec<(f64, [u8; 3])> {
    let timed =
        |(at, event)| if let GearEvent::Midi(bytes) = event { Some((at as f64 / TICK, bytes)) } else { None };
    sequencer.take_gear_events().filter_map(timed).collect()
}

#[test]
fn the_next_song_starts_on_the_bar_with_no_gap() {
    let mut sequencer = Sequencer::new(song("D1\n*:04C", "bars = 2"), ALL);
    run(&mut sequencer, 3);
    sequencer.apply(Input::Song(Change::OnBar, song("D1\n*:04D", "bars = 1\nbpm = 240")));
    run(&mut sequencer, 14);
    sequencer.apply(Input::Song(Change::AtEnd, song("D1\n*:04E", "")));
    run(&mut sequencer, 20);
    let notes = midi(&mut sequencer);
    let first = |key| {
        notes.iter().find(|(_, bytes)| bytes[..2] == [NOTE_ON, key]).map(|(tick, _)| (tick * 1000.0).round())
    };
    assert_eq!([60, 62, 64].map(first), [Some(0.0), Some(16_000.0), Some(24_000.0)]);
}

#[test]
fn no_midi_note_sticks() {
    let endings = [
        command("stop"),
        command("panic"),
        command("set:p:-"),
        Input::Seek(3),
        Input::Edit(typed(2, 1, ".")),
        Input::Edit(typed(0, 1, "#")),
        Input::Song(Change::Now, song("", "")),
    ];
    for ending in endings {
        let mut sequencer = Sequencer::new(song("]p\n.*:04Cf0\n\n.*P04C0", ""), ALL);
        run(&mut sequencer, 4);
        assert_eq!(midi(&mut sequencer), [(0.0, [NOTE_ON, 60, 127])]);
        sequencer.apply(ending.clone());
        sequencer.apply(Input::Land);
        run(&mut sequencer, 2);
        assert_eq!(
            midi(&mut sequencer).iter().map(|(_, bytes)| *bytes).collect::<Vec<_>>(),
            [[NOTE_OFF, 60, 0]],
            "{ending:?}"
        );
    }
}

#[test]
fn a_held_chip_note_ends_with_its_operator() {
    for edit in [typed(2, 0, "."), typed(0, 0, "#")] {
        let mut sequencer = Sequencer::new(song(".*P04C0", ""), ALL);
        run(&mut sequencer, 4);
        assert!(sequencer.state.driver.held(Voice::PULSE_1).is_some());
        sequencer.apply(Input::Edit(edit));
        run(&mut sequencer, 1);
        assert!(sequencer.state.driver.held(Voice::PULSE_1).is_none());
    }
}

fn syncs(sequencer: &mut Sequencer) -> Vec<(f64, Sync)> {
    let timed = |(at, event)| {
        if let GearEvent::Sync(message) = event { Some((at as f64 / CPU_HZ as f64, message)) } else { None }
    };
    sequencer.take_gear_events().filter_map(timed).collect()
}

#[test]
fn the_clock_gives_24_even_pulses_a_beat_whatever_the_swing_and_the_ticks() {
    for (ticks_per_beat, swing) in [(4, 50), (4, 75), (5, 62), (1, 66), (64, 50)] {
        let mut sequencer =
            Sequencer::new(song("", &format!("ticks_per_beat = {ticks_per_beat}\nswing = {swing}")), ALL);
        run(&mut sequencer, 4 * ticks_per_beat);
        let sent = syncs(&mut sequencer);
        assert_eq!((sent[0], sent.len()), ((0.0, Sync::Start), 1 + 96));
        for (index, (time, message)) in sent[1..].iter().enumerate() {
            assert!(
                *message == Sync::Pulse && (time - index as f64 / 48.0).abs() < 1e-5,
                "pulse {index} is at {time}"
            );
        }
    }
}

#[test]
fn a_pause_or_a_jump_tells_followers_where_to_continue() {
    let mut sequencer = Sequencer::new(song("", ""), ALL);
    for (inputs, position) in [(vec![command("stop"), command("play")], 6), (vec![command("bar:3")], 32)] {
        run(&mut sequencer, 6);
        syncs(&mut sequencer);
        inputs.into_iter().for_each(|input| sequencer.apply(input));
        run(&mut sequencer, 1);
        let sent: Vec<Sync> = syncs(&mut sequencer).into_iter().map(|(_, message)| message).collect();
        assert_eq!(sent[..4], [Sync::Stop, Sync::Position(position), Sync::Continue, Sync::Pulse]);
    }
}

#[test]
fn osc_and_udp_operators_give_their_messages() {
    let osc = |values: &[i32]| GearEvent::Osc { path: "/a".into(), values: values.into() };
    let cases = [
        ("*~a1z", "", osc(&[1, 35])),
        (".=a21z3", "dialect = 'orca'", osc(&[1, 35])),
        (".;03Cé", "dialect = 'orca'", GearEvent::Udp("03Cé".into())),
    ];
    for (grid, settings, expected) in cases {
        let mut sequencer = Sequencer::new(song(grid, settings), ALL);
        sequencer.apply(Input::Fire(Place::new(1, 0)));
        assert_eq!(sequencer.take_gear_events().map(|(_, event)| event).collect::<Vec<_>>(), [expected]);
    }
}

fn random_input(random: &mut fastrand::Rng, other: &Arc<Song>) -> Input {
    let (x, y) = (random.usize(..40), random.usize(..30));
    match random.u8(..14) {
        12 | 13 => Input::Land,
        0 => command(
            random
                .choice(["bpm:171.3", "swing:66", "toggle:l@bar", "mute:0", "stop", "play", "play", "bar:9"])
                .unwrap(),
        ),
        1 => Input::Seek(random.u32(1..20)),
        2 => Input::Click { column: x as i32, row: y as i32 },
        3 => Input::Note { voice: Voice::NOISE, instrument: 6, key: 60, velocity: 90, ticks: Some(2) },
        4 => Input::EditOnBar(typed(x, y, "\"é\\")),
        5 => Input::Song(random.choice([Change::Settings, Change::OnBar]).unwrap(), other.clone()),
        6 => Input::Fire(Place::new(x, y)),
        _ => Input::Edit(typed(x, y, random.choice(["*P14C", "D3", "*S1", "*[45622", "."]).unwrap())),
    }
}

/// Plays with random inputs, recording from a block on. Gives the take, the samples and the last pixels.
fn perform([first, other]: [Arc<Song>; 2], seed: u64, records_from: usize) -> (String, Vec<f32>, Vec<u32>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut engine = Performance::of(first).engine(48_000, ALL);
    let mut entries = Vec::new();
    let mut samples = Vec::new();
    for block in 0..3000 {
        if entries.is_empty() && block >= records_from && !engine.sequencer.is_seeking() {
            entries = Entry::opening(&engine);
        }
        if random.u8(..25) == 0 {
            let input = random_input(&mut random, &other);
            entries.extend(
                (!entries.is_empty()).then(|| Entry::Input(engine.sequencer.state.now, input.clone())),
            );
            engine.sequencer.apply(input);
        }
        // How far a seek has come by the time it lands must make no difference.
        (0..random.u8(..3)).for_each(|_| _ = engine.sequencer.seek_ahead());
        samples.extend(engine.next_block()[0].iter().filter(|_| !entries.is_empty()));
    }
    entries.push(Entry::Time(engine.sequencer.state.now));
    let mut writer = TakeWriter::default();
    (entries.into_iter().map(|entry| writer.lines(entry)).collect(), samples, engine.pixels())
}

fn two_songs() -> [Arc<Song>; 2] {
    ["first-light", "stained-glass"].map(|name| Arc::new(Song::open(name).unwrap()))
}

fn replay(text: &str, samples: usize) -> (Vec<f32>, Vec<u32>) {
    let mut engine = take::read(text.as_bytes()).unwrap().engine(48_000, ALL);
    let mut replayed = vec![0.0; samples];
    replayed.chunks_mut(777).for_each(|piece| engine.render(piece));
    (replayed, engine.pixels())
}

#[test]
fn a_take_replays_every_sample_and_pixel_from_the_start_or_from_any_moment() {
    for (seed, records_from) in [(1, 0), (2, 0), (3, 700), (4, 1234), (5, 1)] {
        let (text, samples, pixels) = perform(two_songs(), seed, records_from);
        assert!(
            samples.iter().map(|sample| sample.to_bits()).collect::<BTreeSet<_>>().len() > 1000,
            "it must sound"
        );
        assert!(replay(&text, samples.len()) == (samples.clone(), pixels), "seed {seed}");
        assert!(replay(&text.replace('\n', "\r\n"), samples.len()).0 == samples, "seed {seed}, with CRLF");
    }
}

#[test]
fn running_ahead_of_the_chip_changes_no_sample() {
    // The second song has another gain and filter, and a pan brings in the desk.
    let first = song("*P04A0\nD1\n*N6", "");
    let other = song("*P05C0\nD2\n*S1", "gain = -6\nfilter = 'nes'");
    let script =
        vec![(CPU_HZ * 7 / 10, Input::Song(Change::OnBar, other)), (CPU_HZ * 33 / 10, command("pan:0:z"))];
    let performance = Performance::recorded(first, None, script, 5 * CPU_HZ);
    let [at_once, by_blocks] = [usize::MAX, BLOCK_SAMPLES].map(|most| {
        let mut engine = performance.engine(48_000, ALL);
        let mut frames = vec![[0.0; 2]; 5 * 48_000];
        frames.chunks_mut(most).for_each(|piece| engine.render_stereo(piece));
        frames
    });
    let first_panned = by_blocks.iter().position(|[left, right]| left != right).unwrap();
    assert!(first_panned.abs_diff(48_000 * 33 / 10) <= BLOCK_SAMPLES, "panned from {first_panned}");
    assert!(at_once == by_blocks);
}

#[test]
fn a_take_cut_by_a_crash_replays_up_to_the_cut() {
    let (text, samples, _) = perform(two_songs(), 6, 0);
    let cut = &text[..text.rfind(" edit ").unwrap() + 12];
    let Length::Seconds(seconds) = take::read(cut.as_bytes()).unwrap().whole() else {
        panic!("a take's length is in seconds")
    };
    let kept = (seconds * 48_000.0) as usize - 200;
    assert!(kept > samples.len() / 2 && replay(cut, kept).0 == samples[..kept]);
}

#[test]
fn a_damaged_or_newer_take_is_refused_with_its_line() {
    let (text, ..) = perform(two_songs(), 3, 700);
    let refusal = |text: &str| take::read(text.as_bytes()).err().unwrap().to_string();
    assert!(
        refusal(&text.replacen("take 3", "take 4", 1)).starts_with("line 1: take format 4 is from a newer")
    );
    assert!(
        refusal(&text.replacen("\"base64\":\"eyJ", "\"base64\":\"fyJ", 1)).ends_with("its checksum differs")
    );
    let line = text.lines().position(|line| line.contains(" edit ")).unwrap() + 1;
    assert!(
        refusal(&text.replacen(" edit ", " edti ", 1))
            .starts_with(&format!("line {line}: this “edti” is unreadable"))
    );
}

#[test]
fn a_take_cut_inside_a_character_is_still_utf_8() {
    let take =
        "chipgrid take 1\n0 song {\"name\":\"s\",\"form\":\"rows\",\"text\":\"é.D4\"}\n9 time\n10 key \"é";
    let cut = take::read(&take.as_bytes()[..take.len() - 1]).unwrap();
    assert_eq!(cut.song.grid.row(0)[..4], ['é', '.', 'D', '4']);
    let (legacy, ..) = encoding_rs::WINDOWS_1252.encode(take);
    assert!(
        take::read(&legacy).err().unwrap().to_string().starts_with("line 2, column 42: this is not UTF-8")
    );
}

#[test]
fn a_take_of_format_1_opens_though_its_last_time_goes_back() {
    let take =
        "chipgrid take 1\n0 song {\"name\":\"s\",\"form\":\"rows\",\"text\":\"\"}\n90 key \"a\"\n80 time\n";
    assert_eq!(take::read(take.as_bytes()).unwrap().end, Some(90));
}
