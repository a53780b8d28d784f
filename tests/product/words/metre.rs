//! Bars of different lengths, wherever a bar counts.

use super::*;
use crate::support::{Folder, Sound, TICK, assert_all_near, assert_near, each_tick, engine};

const CHANGING: &str = "`metre|7/8|3/4|4/4| `01|C|D|E|";

#[test]
fn a_bar_has_its_metres_ticks_and_a_midi_file_says_so() {
    let score = Score::of("", CHANGING, 57);
    assert_eq!(onsets("", CHANGING, 57), [(60, 0.0), (62, 14.0), (64, 26.0), (60, 42.0), (62, 56.0)]);
    let signatures: Vec<_> =
        score.events("Time_signature").into_iter().map(|(at, it)| (at, it[0], 1 << it[1])).collect();
    assert_eq!(signatures, [(0.0, 7, 8), (14.0, 3, 4), (26.0, 4, 4), (42.0, 7, 8), (56.0, 3, 4)]);
    assert_eq!(starts("", "`meter.5/8 `01|CDEFG|", 11), [0.0, 2.0, 4.0, 6.0, 8.0, 10.0]);
    assert_eq!(
        starts("", "`metre.3/32 `01|C|", 17),
        [0.0, 16.0],
        "one that is no whole number of ticks does nothing"
    );
}

#[test]
fn a_pickup_is_a_section_of_one_short_bar_and_what_it_displaced_returns() {
    assert_eq!(
        onsets("order = 'i | a'", "]i `metre.1/4 `01|G| ]a `01|C|E|", 40),
        [(67, 0.0), (60, 4.0), (64, 20.0), (60, 36.0)]
    );
}

#[test]
fn beats_and_swung_pairs_start_afresh_with_each_bar() {
    let places = each_tick("", "`metre.3/8", 8, |engine| (engine.position().bar, engine.position().beat));
    assert_eq!(places, [(1, 1), (1, 1), (1, 1), (1, 1), (1, 2), (1, 2), (2, 1), (2, 1)]);
    assert_eq!(starts("swing = 75", "`metre.3/16 `01|CDE|", 6), [0.0, 1.5, 2.0, 3.0, 4.5, 5.0]);
}

#[test]
fn the_swing_word_displaces_the_setting_and_can_swing_eighths() {
    assert_eq!(starts("", "`metre.1/4 `swing|75|-| `01|CDEF|", 8), [0.0, 1.5, 2.0, 3.5, 4.0, 5.0, 6.0, 7.0]);
    assert_eq!(starts("", "`swing.75/8 `01|CDEFGABC|", 8), [0.0, 3.0, 4.0, 7.0]);
    assert_eq!(starts("", "`metre.3/8 `swing.75/8 `01|CDE|", 8), [0.0, 3.0, 4.0, 6.0]);
    assert_all_near(
        &starts("", "`swing.75/8 `01|CDEFGA|", 16),
        &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|n| n * 16.0 / 6.0),
        0.01,
    );
}

#[test]
fn cues_the_schedule_and_waiting_commands_count_real_bars() {
    let settings = "cues = [{ bar = 2, do = 'transpose:1@bar' }]\n[schedule]\na = '1..-1'";
    assert_eq!(onsets(settings, "`metre.3/4 ]a `01|C|", 60), [(60, 0.0), (60, 12.0), (61, 24.0), (61, 48.0)]);
}

#[test]
fn an_export_counts_real_bars() {
    let folder = Folder::with_song("bars = 4\nloop = 2", CHANGING);
    for (options, ticks) in
        [("", 56), ("--bars 2", 26), ("--from 2 --bars 2", 28), ("--bars 5", 68), ("--loops 2", 98)]
    {
        assert_near(folder.listen(options).seconds(), f64::from(ticks) * TICK, 1e-3, options);
    }
}

#[test]
fn a_part_that_is_switched_by_a_command_brings_its_metre_and_the_export_follows() {
    let settings = "bars = 4\ncues = [{ bar = 1, do = 'toggle:a' }, { bar = 2, do = 'toggle:a' }, { bar = 4, do = 'toggle:a' }]";
    let grid = "`01|C|D|E|F| ]a `metre|5/4|3/4|";
    let folder = Folder::with_song(settings, grid);
    assert_near(folder.listen("").seconds(), 64.0 * TICK, 1e-3, "the length");
    assert_eq!(onsets(settings, grid, 200)[..5], [(60, 0.0), (62, 16.0), (64, 36.0), (65, 48.0), (60, 64.0)]);
    let grid = "`01|C|D|E|F| ]a `metre.7/4";
    assert_near(Folder::with_song(settings, grid).listen("").seconds(), 88.0 * TICK, 1e-3, "a longer one");
}

#[test]
fn a_metre_that_is_typed_while_it_plays_begins_with_the_next_bar_and_keeps_the_place() {
    let mut engine = engine("", "`00|C|D|E|F| .", 8000);
    engine.render(&mut vec![0.0; 40_500]);
    engine.edit(0, 1, "`metre.3/4").unwrap();
    let sound = Sound::from_engine(&mut engine, 8000, 4.0);
    let keys = [0.5, 1.2, 2.3, 2.6, 3.8].map(|at| sound.between(at, at + 0.1).key().round() as u32);
    assert_eq!(keys, [64, 65, 65, 60, 60]);
}

const BUSY: &str = "`chords|Am|F.G7|C/E| `metre|7/8|5/4| `tempo|132|>90|.| `swing.62/8 `0k4A|A.CE.DB|C..-E| u....|2......|1....| \
                    f....|...5...|..3..| `follow `thin.3 `reverse.? `volume|f>|4>| ........1R4 `rotate `1k|E.| `arpeggio `detune.9 `pan|0>|z>| \
                    `2|AEG| `step.3 `follow `3|5676| `fast|.|2?|";

#[test]
fn it_all_holds_at_any_block_size_and_in_a_saved_state() {
    let play = |engine: &mut chipgrid::Engine, block: usize, frames: usize| {
        let mut sound = vec![[0.0; 2]; frames];
        sound.chunks_mut(block).for_each(|block| engine.render_stereo(block));
        sound
    };
    let whole = play(&mut engine("", BUSY, 22_050), 4096, 220_000);
    assert!(whole == play(&mut engine("", BUSY, 22_050), 37, 220_000));
    for at in [9_001, 47_123, 71_777, 130_003] {
        let mut first = engine("", BUSY, 22_050);
        play(&mut first, 512, at);
        let mut second = engine("", BUSY, 22_050);
        second.restore(&first.save()).unwrap();
        assert!(play(&mut second, 512, 220_000 - at) == whole[at..], "saved at {at}");
    }
}

#[test]
fn a_seek_gives_the_notes_that_playing_does() {
    let notes_from_bar_6 = |seeks: bool| {
        let mut engine = engine("", BUSY, 8000);
        if seeks {
            engine.seek(6).unwrap();
        }
        let mut notes = Vec::new();
        while engine.position().bar < 9 {
            engine.render(&mut [0.0; 16]);
            let position = engine.position();
            let started = engine.events().iter().filter_map(|event| match event.kind {
                chipgrid::EventKind::NoteOn { voice, key, .. } => {
                    Some((position.tick, voice, key, position.bpm.round() as u32))
                }
                _ => None,
            });
            // The first tick also has the notes that were already sounding.
            notes.extend(started.filter(|(tick, ..)| position.bar >= 6 && *tick > 82));
        }
        notes
    };
    assert!(notes_from_bar_6(false).len() > 30);
    assert_eq!(notes_from_bar_6(true), notes_from_bar_6(false));
}
