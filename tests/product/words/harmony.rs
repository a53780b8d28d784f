//! Keys, chords, and the words of pitch.

use super::*;
use crate::support::{assert_near, play};

#[test]
fn the_manuals_example_plays_its_notes() {
    let grid = "]a `chords|Am|F|C|G.E7| `tempo|132|.|.|>100| `014A|A.C.E.C.| `follow `reverse|.|.|.|1| \
                `lowpass|k>|.|.|0| `2|AAAAAAAA| `follow";
    let score = Score::of("", grid, 64);
    assert_eq!(keys_of(&score, "pulse 1"), [69, 72, 76, 72, 65, 69, 72, 69, 72, 76, 79, 76, 71, 74, 68, 64]);
    assert_eq!(
        keys_of(&score, "triangle"),
        [[45; 8], [41; 8], [48; 8], [43, 43, 43, 43, 40, 40, 40, 40]].concat()
    );
}

#[test]
fn chords_share_a_bar_evenly_and_a_slash_holds() {
    assert_eq!(keys("`chords|C././.G| `01|CCCC| `follow", 16), [60, 60, 60, 55]);
    assert_eq!(keys("`chords|C.D.E| `01|CCCCCC| `follow", 16), [60, 60, 62, 62, 64, 64]);
    assert_eq!(keys("`chords|C|F#m|Bb7|C♯|.#.Eb.# `01|C| `follow", 80), [60, 54, 58, 61, 60]);
}

#[test]
fn follow_keeps_each_tones_role_and_moves_other_notes_by_steps() {
    assert_eq!(
        keys("`chords|Cmaj7|Dm7b5|Gsus4| `01|CEGB| `follow", 48)[4..],
        [62, 65, 68, 72, 55, 60, 62, 65]
    );
    // D is a step above the root, and stays one. F♯ keeps its semitone above the fourth.
    assert_eq!(keys("`chords|C|Em| `01|Df| `follow", 32)[2..], [65, 70]);
    assert_eq!(
        keys("`chords|C|Eb| `01|DF| `follow", 32)[2..],
        [65, 68],
        "a root outside the key moves them by semitones"
    );
    assert_eq!(keys("`chords|C|G| `01|ACE| `follow.Am", 32), [72, 64, 67, 67, 59, 62]);
    assert_eq!(keys("`key.Em `01|CEG| `follow.C", 16), [64, 67, 71], "with no chords it is the key's own");
}

#[test]
fn a_figure_from_another_key_keeps_its_steps() {
    // The first, second, third and fifth of each chord.
    let walk = |harmony: &str| keys(&format!("{harmony} `01|ABCE| `follow.Am"), 32);
    assert_eq!(walk("`key.F `chords|F|Dm|"), [65, 67, 57, 60, 74, 76, 65, 69]);
    assert_eq!(walk("`key.Gm `chords|Gm|Am|"), [67, 69, 58, 62, 69, 71, 60, 64], "Am is as it is written");
    assert_eq!(walk("`key.Eb `chords|Gm|Bb|"), [67, 68, 58, 62, 70, 72, 62, 65]);
}

#[test]
fn chords_are_read_as_lead_sheets_spell_them() {
    for (names, tones) in [
        (&["C7#5", "C7♯5", "C7(#5)"][..], &[60, 64, 68, 70][..]),
        (&["C7#9"], &[60, 63, 64, 67, 70]),
        (&["Cmaj7#11", "CΔ7♯11"], &[60, 64, 66, 67, 71]),
        (&["C7b13"], &[60, 64, 68, 70]),
        (&["C6/9", "C69", "C6/9/E"], &[60, 62, 64, 67, 69]),
        (&["Cm7♭5", "Cø"], &[60, 63, 66, 70]),
        (&["C°7"], &[60, 63, 66, 69]),
        (&["Cm(maj7)"], &[60, 63, 67, 71]),
    ] {
        for name in names {
            let grid = format!("`chords|{name}|F| `01|C| `arpeggio");
            assert_eq!(keys(&grid, 32), [tones, &[60, 65, 69]].concat(), "{name}");
        }
    }
}

#[test]
fn only_the_triangle_takes_a_slash_chords_bass() {
    let score = Score::of("", "`chords|C|C/E| `01|C| `follow `2|CG| `follow", 32);
    assert_eq!(
        (keys_of(&score, "pulse 1"), keys_of(&score, "triangle")),
        (vec![60, 60], vec![36, 43, 40, 43])
    );
}

#[test]
fn a_note_keeps_the_chord_that_it_started_on() {
    assert_eq!(Score::of("", "`chords|C.F| `01|C| `follow", 16).roll(), [(60, 0.0, 16.0)]);
}

#[test]
fn a_section_carries_its_chords_and_the_lower_of_two_rows_wins() {
    let grid = "`chords|C| `01|C| `follow ]a `chords|D| ]b `chords|E|-|";
    assert_eq!(Score::of("order = '- a b ab'", grid, 96).keys(), [60, 62, 64, 60, 64, 62]);
}

#[test]
fn shift_counts_steps_of_the_key_with_the_chords_tones_in_it() {
    let scale = |key: &str| keys(&format!("`key.{key} `01|D| `shift|0|1|2|3|4|5|6|7|"), 128);
    assert_eq!(scale("D"), [62, 64, 66, 67, 69, 71, 73, 74]);
    assert_eq!(scale("Dm"), [62, 64, 65, 67, 69, 70, 72, 74]);
    assert_eq!(scale("Ddorian"), [62, 64, 65, 67, 69, 71, 72, 74]);
    assert_eq!(scale("D.phrygian"), [62, 63, 65, 67, 69, 70, 72, 74]);
    assert_eq!(scale("Dharmonic"), [62, 64, 65, 67, 69, 70, 73, 74]);
    assert_eq!(keys("`01|Bc| `shift.-2", 16), [67, 58], "with no key it is C, and C♯ keeps its distance");
    assert_eq!(keys("`chords|Am|E7|Bb| `01|BD| `shift.-2", 48), [67, 59, 68, 59, 68, 58]);
    assert_eq!(keys("`key.F# `01|CE|", 16), [60, 64], "a key moves no note");
}

#[test]
fn words_of_pitch_come_before_the_tunes_own_transposition_and_leave_drums_alone() {
    assert_eq!(keys("`01....c|E| `shift.1", 16), [66]);
    assert_eq!(keys("`01|E| `transpose.1 `shift.1", 16), [67]);
    assert_eq!(keys("`01|E| `shift.1 `transpose.1", 16), [66]);
    assert_eq!(keys("`3|56| `transpose.9", 16), [36, 38]);
}

#[test]
fn an_arpeggio_starts_from_the_notes_lowest_tone_and_changes_with_the_chord() {
    let sound = play("", "`chords|C.F| `00|D| `arpeggio", 2.0);
    let steps = sound.keys(0.02);
    assert_eq!(
        (&steps[3..9], &steps[54..60]),
        (&[64, 67, 72, 64, 67, 72][..], &[65, 69, 72, 65, 69, 72][..])
    );
    assert_eq!(keys("`chords|C| `01|D| c..|3| `arpeggio", 16), [62, 65, 69], "a mark wins");
}

#[test]
fn detune_is_in_cents() {
    assert_near(play("", "`003|A| `detune.-30", 1.0).between(0.1, 0.9).key(), 56.7, 0.02, "the key");
}

#[test]
fn a_section_or_a_command_transposes_every_pitched_voice() {
    let score = Score::of("order = 'a a+2 a-5:2'", "]a `01|C| `3|5| Dg *W03G", 64);
    assert_eq!(keys_of(&score, "pulse 1"), [60, 62, 55, 55]);
    assert_eq!(keys_of(&score, "triangle"), [55, 57, 50, 50]);
    assert_eq!(keys_of(&score, "noise"), [36; 4]);
    let cues =
        "order = 'a a a+1 a'\ncues = [{ bar = 2, do = 'transpose:2' }, { bar = 4, do = 'transpose:0' }]";
    assert_eq!(Score::of(cues, "]a `01|C|", 64).keys(), [60, 62, 63, 60]);
}

#[test]
fn a_midi_file_has_the_key() {
    let folder = crate::support::Folder::with_song("order = 'a b a+2'", "]a `key.Bb `01|C| ]b `key.F#m");
    folder.render("a.mid");
    let text = folder.tool("midicsv", "a.mid");
    let keys: Vec<&str> = text.lines().filter_map(|line| line.split("Key_signature, ").nth(1)).collect();
    assert_eq!(keys, ["-2, \"major\"", "3, \"minor\"", "0, \"major\""]);
}
