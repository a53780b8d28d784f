//! Typing words, baking them, and snippets that use them.

use super::*;
use crate::engine::{Follow, GearEvent, Sync};
use crate::song::Song;
use crate::time::{BPM, Decimal};
use fastrand::Rng;

/// Rows are parted by spaces here, since a slash is part of a metre.
fn with(rows: &str, rest: &str) -> Harness {
    let text = format!("format = 3\n{rest}\ngrid = '''\n{}\n'''", rows.replace(' ', "\n"));
    Harness::around(Document::new(&Source::new("song", Form::Toml, text), Home::Nowhere, None).unwrap(), None)
}

/// All that each voice does in so many bars of a song's text, to the nearest few cycles.
fn notes(text: &str, bars: u64) -> Vec<(u64, usize, String)> {
    let mut sequencer = Sequencer::new(Arc::new(Song::from_toml(text).unwrap()), Wants::ALL);
    while sequencer.bar().number <= bars {
        sequencer.run_tick();
    }
    let note = |(at, event)| match event {
        GearEvent::Voice(voice, note) => Some((
            at,
            voice.index(),
            format!("{:?}", note.map(|it| (it.attack, it.keys, it.volume, it.vibrato_cents))),
        )),
        _ => None,
    };
    let mut notes: Vec<_> = sequencer.take_gear_events().filter_map(note).collect();
    notes.dedup_by(|later, earlier| (later.1, &later.2) == (earlier.1, &earlier.2));
    notes
}

#[track_caller]
fn assert_play_alike(one: &str, other: &str, bars: u64) {
    let [first, second] = [one, other].map(|text| notes(text, bars));
    let is_alike = |(a, b): &(&(u64, usize, String), &(u64, usize, String))| {
        a.0.abs_diff(b.0) <= 2 && (a.1, &a.2) == (b.1, &b.2)
    };
    assert_eq!(first.iter().zip(&second).find(|pair| !is_alike(pair)), None, "{one}\n{other}");
    assert_eq!(first.len(), second.len(), "{one}\n{other}");
}

#[test]
fn each_move_on_a_groove_takes_few_keys() {
    for (keys, most, row) in [
        ("{enter}`r{tab}", 10, "`reverse"),
        ("{enter}`ro{tab}2", 10, "`rotate.2"),
        ("{enter}`f{tab}2", 10, "`fast.2"),
        ("{enter}`t{tab}4", 10, "`thin.4"),
        ("{enter}`s{tab}5", 10, "`step.5"),
        ("{enter}`f{tab}|.|.|.|2|", 15, "`fast|.|.|.|2|"),
    ] {
        let mut app = with("`01|CEG.| `2|C|", "");
        assert_eq!(app.keys(keys).play(1).running(), format!("`01|CEG.|/{row}/`2|C|"));
        assert!(keys.replace("{enter}", "e").replace("{tab}", "t").len() <= most);
    }
    let mut app = with("`01|ACE| `11|AE| `2|A|", "");
    let follow = "{enter}`fo{tab}";
    app.keys(&format!("{follow}{{down}}{follow}{{down}}{follow}{{enter}}`c{{tab}}Am|F|C|G"));
    assert_eq!(app.source(), "`01|ACE|/`follow/`11|AE|/`follow/`2|A|/`follow/`chords|Am|F|C|G");
}

#[test]
fn a_word_that_is_being_typed_takes_nothing_from_the_rows_below() {
    let mut app = with("`01|C| `transpose.2 `11|=|", "");
    app.keys("{enter}");
    for key in "`revers".chars() {
        app.keys(&key.to_string()).play(16);
        let pitches = [0, 1].map(|voice| {
            app.sequencer.state.driver.held(crate::chips::Voice::ALL[voice]).unwrap().note.pitch
        });
        assert_eq!(pitches, [50, 50], "after {key}");
    }
}

#[test]
fn a_value_is_typed_as_text_with_spaces_and_sharps() {
    let mut app = with("", "");
    assert_eq!(app.keys("`chords|F#m A/C#|G|").source(), "`chords|F♯m.A/C♯|G|");
    let typed = |keys: &str| with("", "").keys(keys).source();
    assert_eq!(typed("`chords|F C|{left}{left}{left}{left}Am G7#9"), "`chords|Am.G7♯9|");
    assert_eq!(app.keys("{left}7").source(), "`chords|F♯m.A/C♯|G7|");
    assert!(app.keys("{left}").hint().contains("G7 = G B D F · bar 2 of 2"), "{}", app.hint());
    assert_eq!(app.keys("{right}{backspace}").source(), "`chords|F♯m.A/C♯|G|");
    assert!(app.editor.workspace.model.engine.is_playing());
    assert_eq!(
        with("`01|C| `fast|9|2?|", "")
            .keys("{down}{end}")
            .keys(&"{left}".repeat(5))
            .keys("{alt+up}")
            .source(),
        "`01|C|/`fast|10|2?|"
    );
}

#[test]
fn the_tune_key_lists_the_words_below_a_tunes_own() {
    let mut app = with("`01|C| `fast.2 `2|C|", "");
    app.keys("{ctrl+shift+t}");
    let offered = edits::word_typing::offered_words(&app.editor.workspace.model.context());
    assert_eq!((offered.len(), offered[0].name), (crate::eval::tune::words::WORDS.len(), "reverse"));
    assert_eq!(app.keys("{tab}").source(), "`01|C|/`fast.2/`reverse/`2|C|");
}

#[test]
fn commenting_a_tune_out_takes_its_words_along_and_keeps_a_sharp() {
    let mut app = with(".`01|C| .`follow.F#m .`chords|C#|", "");
    assert_eq!(app.keys("{right}{ctrl+e}").source(), "#`01|C|#/#`follow.F♯m#/.`chords|C#|");
    assert_eq!(app.keys("{ctrl+e}{down}{down}{ctrl+e}").source(), ".`01|C|/.`follow.F♯m/#`chords|C♯|#");
}

#[test]
fn the_playhead_runs_in_a_words_row_and_the_roll_has_its_values() {
    let mut app = with("`chords|C|F.G7| `metre|.|3/4| `01|C| `follow", "");
    app.play(24);
    let on_chords: Vec<usize> = app
        .editor
        .workspace
        .model
        .engine
        .snapshot
        .tune_playheads
        .iter()
        .filter(|it| it.y == 0)
        .map(|it| it.x)
        .collect();
    assert_eq!(on_chords, [12, 13]);
    app.editor.workspace.model.tend_roll();
    let labels = app.editor.workspace.model.roll.labels();
    assert_eq!(labels[..3], [(0.0, "C".into()), (16.0, "F 3/4".into()), (22.0, "G7".into())]);
}

#[test]
fn the_midi_clock_stays_even_through_odd_bars_and_swung_eighths_and_an_outside_clock_wins() {
    let mut app = with("`metre|7/8|3/16| `swing.70/8", "");
    app.sequencer = Sequencer::new(app.sequencer.song.clone(), Wants::ALL);
    app.play(68);
    let pulses = app.sequencer.take_gear_events().filter(|(_, event)| *event == GearEvent::Sync(Sync::Pulse));
    let pulses: Vec<u64> = pulses.map(|(at, _)| at).collect();
    assert_eq!(pulses.len(), 68 * 6);
    assert!(pulses.windows(2).all(|pair| (pair[1] - pair[0]).abs_diff(crate::time::CPU_HZ / 48) <= 2));

    let mut app = with("`tempo|200|60|", "");
    for tick in 0..32 {
        let at = app.sequencer.next_tick().cycle();
        app.sequencer.apply(Input::Follow(Follow::Pulse {
            count: 6 * tick,
            at,
            bpm: Decimal::clamped(133.0, BPM),
        }));
        assert_eq!(app.play(1).sequencer.state.tempo.bpm.value(), 133.0);
    }
}

#[test]
fn bake_writes_the_bars_and_removes_the_words() {
    let mut app = with("`chords|Am|F| `014A|A.C.| v....|..8.| `follow `reverse|.|1| `echo.4", "");
    app.keys("{down}").prompt("bake");
    assert_eq!(app.source(), "`chords|Am|F|/`014A|A.C.|A.F.|/v....|..8.|..f.|/o....|....|..4.|/`echo.4");
    assert_eq!(
        app.keys("{ctrl+z}").source(),
        "`chords|Am|F|/`014A|A.C.|/v....|..8.|/`follow/`reverse|.|1|/`echo.4"
    );
}

#[test]
fn bake_refuses_what_no_bars_can_stand_for() {
    for (rows, rest, cause) in [
        ("`01|C| .....1R4 `fast", "", "an operator writes at row 3"),
        ("`01|C| `detune.5", "", "no word of time or pitch"),
        ("`01|C| `follow ]a `chords|C| ]b `chords|G|", "order = 'a b'", "baked into 2 bars"),
        (
            "]l `01|C| `follow ]a `chords|C| ]b `chords|G|",
            "order = 'la lb'",
            "other notes in different sections",
        ),
    ] {
        let mut app = with(rows, rest);
        app.keys(if rows.starts_with(']') { "{down}" } else { "" }).prompt("bake");
        assert!(app.message().contains(cause), "{rows}: {}", app.message());
    }
}

/// Its rows, and the cells in each of its bars.
fn random_tune(random: &mut Rng, lanes: &str) -> (String, usize) {
    let cells = [3, 4, 5, 8, 12, 16][random.usize(..6)];
    let bars = random.usize(1..4);
    let is_drum = random.u8(..4) == 0;
    let mut row = |head: &str, signs: &str| {
        let signs: Vec<char> = signs.chars().collect();
        let bar = |_| (0..cells).map(|_| signs[random.usize(..signs.len())]).collect::<String>();
        format!("{head}|{}|", (0..bars).map(bar).collect::<Vec<_>>().join("|"))
    };
    let mut rows = vec![if is_drum { row("`3..", "567...") } else { row("`014", "CDEFGABcf....-") }];
    for lane in lanes.chars() {
        rows.push(row(&format!("{lane}..."), "345......"));
    }
    (rows.join(" "), cells)
}

fn text(rows: &str, rest: &str) -> String {
    with(rows, rest).text()
}

#[test]
fn reversing_twice_or_a_whole_rotation_changes_no_note() {
    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let lanes = ["", "ov", "dr", "lwt", "ps"][random.usize(..5)];
        let (tune, cells) = random_tune(random, lanes);
        let swing = ["", "swing = 64"][random.usize(..2)];
        let part = random.usize(..cells);
        let rotations = [format!("`rotate.{cells}"), format!("`rotate.{part} `rotate.{}", cells - part)];
        for words in rotations.into_iter().chain(["`reverse `reverse".into()]) {
            assert_play_alike(&text(&tune, swing), &text(&format!("{tune} {words}"), swing), 4);
        }
    }
}

#[test]
fn bake_changes_no_note() {
    let words = [
        "`reverse",
        "`reverse|.|1|?|",
        "`rotate|1|-3|",
        "`fast|.|2|3|",
        "`fast.2?",
        "`step.3",
        "`step.2",
        "`thin.5",
        "`follow",
        "`follow.Dm",
        "`shift|2|-1|",
        "`transpose.-5",
        "`arpeggio",
        "`detune.7",
    ];
    let mut baked = 0;
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let lanes = ["", "ov", "dr", "lwt", "fs"][random.usize(..5)];
        let (tune, _) = random_tune(random, lanes);
        let chosen: Vec<&str> = (0..random.usize(1..4)).map(|_| words[random.usize(..words.len())]).collect();
        let metre = ["", "`metre|7/8|4/4|"][random.usize(..2)];
        let follower = if tune.starts_with("`3") { "" } else { "`11|=|" };
        let rows = format!("{tune} {} {follower} `chords|Am|F.G7|E| {metre}", chosen.join(" "));
        let mut app = with(&rows, ["bars = 12", "bars = 12\nswing = 64"][random.usize(..2)]);
        let before = app.text();
        if app.prompt("bake").message().starts_with("baked") {
            assert_play_alike(&before, &app.text(), 12);
            baked += 1;
        }
    }
    assert!(baked > 110, "{baked}");
}

#[test]
fn a_snippet_follows_the_songs_chords_on_a_voice_that_is_free() {
    let keys_of = |app: &Harness, voice: usize| {
        let notes = notes(&app.text(), 2).into_iter().filter(|note| note.1 == voice);
        notes.filter_map(|note| note.2.split(['[', ']']).nth(1).map(String::from)).collect::<Vec<_>>()
    };
    let mut app = with("`chords|Em|C| `11|E|", "");
    app.prompt("snippet arp-climb");
    assert_eq!(app.source().matches("`chords").count(), 1);
    assert_eq!(keys_of(&app, 0).into_iter().step_by(8).collect::<Vec<_>>(), ["52", "60"]);
    let mut app = with("", "");
    app.prompt("snippet bass-offbeat");
    assert_eq!(keys_of(&app, 2).into_iter().step_by(4).collect::<Vec<_>>(), ["33", "29"]);
}

#[test]
fn a_jumble_of_words_and_keys_plays_and_can_be_saved() {
    let values = [
        "|", "|", "|", ".", "2", "32", "-", "-5", "?", ">", "z>", "%", "/", "7/8", "1/16", "Am", "F#", "#",
        "66/8", "400", "é",
    ];
    let keys = [
        "{down}",
        "{up}",
        "{end}",
        "{left}",
        "{enter}",
        "`",
        "f",
        "{tab}",
        "|",
        "3",
        " ",
        "{backspace}",
        "{ctrl+e}",
        "{ctrl+d}",
        "{alt+up}",
    ];
    for seed in 0..crate::fuzz::rounds().min(20_000) / 4 {
        let random = &mut Rng::with_seed(seed);
        let row = |_| match random.usize(..8) {
            0 => random_tune(random, "rufd").0,
            1 => ["]a", "]b", "\\z", "`1|=|", "......1Rz"][random.usize(..5)].into(),
            _ => {
                let words = crate::eval::tune::words::WORDS;
                let name = words[random.usize(..words.len())].name;
                format!(
                    "`{name}{}",
                    (0..random.usize(..7)).map(|_| values[random.usize(..values.len())]).collect::<String>()
                )
            }
        };
        let rows: Vec<String> = (0..12).map(row).collect();
        let mut app = with(&rows.join(" "), ["", "order = 'a | b+2 ab'"][seed as usize % 2]);
        for _ in 0..25 {
            app.keys(keys[random.usize(..keys.len())]).play(3).hint();
        }
        app.prompt("bake").play(1).editor.draw(&mut Canvas::default());
        assert!(Song::from_toml(&app.text()).is_ok(), "seed {seed}");
    }
}

#[test]
fn a_snippet_that_finds_no_free_voice_says_so() {
    let said = |rows: &str| with(rows, "").prompt("snippet bass-walk").message().contains("shares triangle");
    assert!(said("`0|C| `1|C| `2|C|"));
    assert!(!said("`0|C| `1|C|"));
}
