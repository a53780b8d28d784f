//! The Orca dialect: its operators, its notes on the chip, and its files.

use crate::support::*;

grids! { ORCA;
    arithmetic_takes_the_case_of_its_right_input {
        "5A6 .", 1 => "5A6 .b"; "1AC .", 1 => "1AC .D"; "2BZ .", 1 => "2BZ .X"; "kB3 .", 1 => "kB3 .h";
        "4Ma .", 1 => "4Ma .4"; "2MB .", 1 => "2MB .M"; "cLK .", 1 => "cLK .C"; ".L3 .5", 1 => ".L3";
    }
    clock_delay_and_uclid_follow_the_frame {
        "2C3 .", (1, 1) => "0011220"; ".C. .", (1, 1) => "012345670"; "2D2 .", (1, 1) => "*...*";
        "3U8 .", (1, 1) => "*..*..*.";
    }
    if_bangs_on_equal_cells { "kFk .", 1 => "kFk .*"; "kFK .", 1 => "kFK"; }
    generator_query_read_and_write_reach_afar {
        "102Gxy .", 1 => "102Gxy ....xy"; "102Q.xy .", 1 => "102Q.xy ..xy"; "11O.. ....k", 1 => "11O ..k.k";
        "11Xk . .", 1 => "11Xk . ...k";
    }
    halt_stops_the_operator_below { "H. E.", 3 => "H E"; }
    increment_and_lerp_change_the_cell_below {
        "3I7 .", (1, 1) => "36251"; ".IC .8", (1, 1) => "9AB0"; "2Z5 .", (1, 1) => "2455"; ".Z1 .4", (1, 1) => "3211";
    }
    jumpers_carry_over_their_chain { "k J J .", 1 => "k J J k"; "kYY.", 1 => "kYYk"; }
    push_and_track_index_their_cells { "43Pk. .", 1 => "43Pk ...k"; "43TxyE .", 1 => "43TxyE ..y"; }
    variables_last_one_tick {
        "kV7 .Vk .", 1 => "kV7 .Vk .7"; ".Vk . kV7", 2 => ".Vk . kV7"; "xV1.yV2 2Kyx .", 1 => "xV1.yV2 2Kyx ..21";
    }
    movers_step_and_explode_at_once {
        "E...", 2 => "..E"; "..W", 1 => ".W"; "S . .", 2 => ". . S"; ". N", 1 => "N";
        "E7", (0, 0) => "*."; ".E", (1, 0) => "*.";
    }
    a_lowercase_operator_runs_only_beside_a_bang {
        "1a2 .", 1 => "1a2"; "1a2 .*", 1 => "1a2 .3"; ".* 1a2 .", 1 => ". 1a2"; ".D2 . 1a2 .", 1 => ".D2 .* 1a2 .3";
    }
    a_comment_holds_its_row_closed_or_not { "#1A2#1A2 .", 1 => "#1A2#1A2 ......3"; "#.E.. 1A2 .", 1 => "#.E 1A2 .3"; }
    a_comment_beside_another_is_one_unless_its_hash_is_held {
        "#.#.#1A2#.1A2 .", 1 => "#.#.#1A2#.1A2 ...........3"; "#.#. #1A2 .", 1 => "#.#. #1A2";
        "....H #.#.#1A2# .", 1 => "....H #.#.#1A2# ......3";
    }
    output_operators_hold_their_inputs {
        ":03E... .", 1 => ":03E"; "%03E... .", 1 => "%03E"; "!0E... .", 1 => "!0E"; "?0E... .", 1 => "?0E";
        ";EE.. .", 1 => ";EE"; "=a1E.. .", 1 => "=a1E"; "$EE.. .", 1 => "$EE";
    }
    chipgrids_symbols_are_inert { "1+2.>.1=. .", 1 => "1+2.>.1="; }
    the_write_command_types_into_the_grid { "D8 .$write:78;3;2 .", 2 => "D8 .$write:78;3;2 ...78"; }
    frame_skip_and_rewind_move_the_clock {
        "Cz . Dz .$frame:10", (0, 1) => "0abc"; "Cz . Dz .$skip:4", (0, 1) => "0567";
        "Cz . Dz .$fr:10", (0, 1) => "0abc"; "..Cz 4F . .$rewind:3", (2, 1) => "01234234";
    }
    the_stop_command_ends_the_ticks { "Cz . Dz .$stop", (0, 1) => "0000"; }
}

/// Rows that bang each operator on the first tick, and next on tick 1,225.
fn once(operators: &str) -> String {
    operators.split(' ').map(|operator| format!("zDz ..{operator}..... ")).collect()
}

fn stems(settings: &str, operators: &str) -> (Folder, Vec<String>) {
    let folder = Folder::with_song(&format!("{ORCA}\nfilter = 'none'\n{settings}"), &once(operators));
    folder.render("s.wav --stems --ticks 4");
    let voice = |name: &String| Some(name.strip_prefix("s-")?.strip_suffix(".wav")?.to_string());
    let voices = folder.names("").iter().filter_map(voice).collect();
    (folder, voices)
}

#[test]
fn random_stops_just_under_its_upper_end() {
    let seen = trace(ORCA, "2R5 .", (1, 1), 100);
    assert_eq!(DIGITS.chars().filter(|value| seen.contains(*value)).collect::<String>(), "234");
}

#[test]
fn the_note_table_runs_on_up_the_white_keys() {
    let table = [('C', 60), ('c', 61), ('E', 64), ('e', 65), ('A', 69), ('B', 71), ('b', 72), ('H', 69)];
    for (note, key) in table.into_iter().chain([('I', 71), ('J', 72), ('j', 73), ('Q', 84), ('Z', 100)]) {
        assert_eq!(Score::of(ORCA, &once(&format!(":03{note}")), 2).keys(), [key], "{note}");
    }
    assert_eq!(Score::of(ORCA, &once(":035 :0.C :03C0"), 2).keys(), [0; 0]);
}

#[test]
fn a_note_sounds_on_the_chip_with_no_set_up() {
    assert_eq!(play_raw(ORCA, &once(":03C.2"), 0.5).between(0.04, 0.24).keys(0.2), [60]);
    assert!(play_raw(ORCA, &once(":03C.2"), 0.6).between(0.4, 0.6).is_silent());
}

#[test]
fn mono_ends_its_channels_note_and_midi_does_not() {
    let roll = |operator| Score::of(ORCA, &format!("D22C2 .{operator}0.C.8"), 4).roll();
    assert_eq!(roll(':'), [(24, 0.0, 4.0), (36, 2.0, 2.0)]);
    assert_eq!(roll('%'), [(24, 0.0, 2.0), (36, 2.0, 2.0)]);
}

#[test]
fn control_changes_and_bends_reach_the_midi_file() {
    let score = Score::of(ORCA, &once("!21z ?30z"), 2);
    assert_eq!(score.events("Control_c"), [(0.0, vec![2, 65, 127])]);
    assert_eq!(score.events("Pitch_bend_c"), [(0.0, vec![3, 127 << 7])]);
}

#[test]
fn bpm_sets_the_tempo_and_apm_glides_to_it() {
    let tempos = |command| -> Vec<u32> {
        let events = Score::of(ORCA, &once(command), 8).events("Tempo");
        events.iter().map(|(_, tempo)| (60e6 / f64::from(tempo[0])).round() as u32).collect()
    };
    assert_eq!(tempos("$bpm:150"), [120, 150]);
    assert_eq!(tempos("$apm:123"), [120, 121, 122, 123]);
}

#[test]
fn another_command_is_named_in_a_warning() {
    assert_mentions(&Folder::with_song(ORCA, &once("$inject:x")).render("x.wav --ticks 4"), &["inject"]);
}

#[test]
fn a_bad_command_that_the_grid_writes_is_named_at_each_of_its_places() {
    let warnings = Folder::with_song(ORCA, &".01Xq zDz ..$ ".repeat(2)).render("x.wav --ticks 4");
    assert_mentions(&warnings, &["row 3, column 3", "row 6, column 3"]);
}

#[test]
fn a_chord_on_one_channel_is_spread_over_the_voices() {
    let (folder, voices) = stems("", ":03C.4 :03E.4 :03G.4");
    let key = |voice| Sound::read(&folder.path(&format!("s-{voice}.wav"))).between(0.04, 0.2).keys(0.16)[0];
    assert_eq!(voices.iter().map(key).collect::<Vec<_>>(), [60, 64, 67]);
}

#[test]
fn low_lines_go_to_the_triangle_and_channel_9_to_the_drums() {
    assert_eq!(stems("", ":01C.4").1, ["triangle"]);
    assert_eq!(stems("", ":91C.4 :91f.4").1, ["noise", "sample"]);
}

#[test]
fn a_chord_too_large_for_the_voices_becomes_an_arpeggio() {
    let (folder, voices) = stems("chip = '2a03'", ":04C.4 :04D.4 :04E.4 :04G.4 :04A.4");
    let keys = |voice| Sound::read(&folder.path(&format!("s-{voice}.wav"))).between(0.04, 0.2).keys(0.02);
    let heard: std::collections::BTreeSet<_> = voices.iter().flat_map(keys).collect();
    assert_eq!(Vec::from_iter(heard), [72, 74, 76, 79, 81]);
}

#[test]
fn a_song_file_gives_a_channel_its_voice_and_instrument() {
    let settings = "[channels]\n2 = { voice = 1, instrument = 'a' }\n[instruments.a]\narpeggio = '7'";
    let (folder, voices) = stems(settings, ":23C.4");
    assert_eq!(voices, ["pulse2"]);
    assert_eq!(Sound::read(&folder.path("s-pulse2.wav")).keys(0.5), [67]);
}

#[test]
fn the_screen_shows_the_notes() {
    assert!(draw(ORCA, &once(":03C.4"), 2) != draw(ORCA, &once(":04G.4"), 2));
}

#[test]
fn untidy_patches_open_and_keep_their_size() {
    let folder = Folder::new();
    let untidy = ["1A2.#E\r\n......\r\n......\r\n..3A4.\r\n......\r\n", "\n1A2 #E\n\n\n  3A4\n.\n\n"];
    for (name, patch) in ["a.orca", "b.ORCA"].into_iter().zip(untidy) {
        folder.write(name, patch);
        let printed = folder.chipgrid(&format!("run {name} --ticks 1")).succeeds().stdout;
        assert_eq!(printed, "1A2.#E\n.3....\n......\n..3A4.\n...7..\n");
    }
}

grids! { "dialect = 'orca-c'";
    orca_c_has_the_same_grid_but_no_self_operator {
        ".C. .", (1, 1) => "012345670"; "1AC .", 1 => "1AC .D"; "$E..", 1 => "$.E";
    }
}

grids! { "dialect = 'orca-js'";
    orca_js_has_few_defaults {
        ".C. .7", 2 => ".C .7"; "3D. .", (1, 1) => "****"; ".I5 .3", (1, 1) => "333"; "1I. .3", (1, 1) => "00";
        ".U4 .", (1, 1) => "...."; ".Z5 .1", (1, 1) => "11"; ".L3 .5", 1 => ".L3 .0"; "..Tk .", 1 => "..Tk ..k";
        "..Pk .", 1 => "..Pk ..k"; "...Gk .", 1 => "...Gk ...k"; "...Qk .", 1 => "...Qk ...k";
    }
    orca_js_tells_the_case_of_a_variable { "H AV2 aV1 2KaA .", 1 => "H AV2 aV1 2KaA ..12"; }
    orca_js_finds_nothing_beyond_the_edge { "..O ..7", 1 => "..O ..7"; "F. .", 1 => "F"; "J 7", 1 => "J 7"; }
    orca_js_holds_osc_values_up_to_an_empty_cell { "=a0E.E. .", 1 => "=a0E..E"; }
    orca_js_counts_on_from_the_frame_that_it_is_given { "Cz . Dz .$frame:10", (0, 1) => "0bcd"; }
}

#[test]
fn random_includes_its_upper_end_in_orca_js() {
    let seen = trace("dialect = 'orca-js'", "2R5 .", (1, 1), 100);
    assert_eq!(DIGITS.chars().filter(|value| seen.contains(*value)).collect::<String>(), "2345");
}

#[test]
fn the_flag_chooses_an_orca_and_a_patch_that_only_sends_says_so() {
    let folder = Folder::new();
    folder.write("a.orca", "7L.\n...\n");
    assert_eq!(folder.chipgrid("run a.orca --ticks 1").stdout, "7L.\n...\n");
    assert_eq!(folder.chipgrid("run a.orca --ticks 1 --dialect ORCA-JS").stdout, "7L.\n.0.\n");
    folder.write("a.orca", "D4..\n.;hi\n");
    assert_mentions(&folder.chipgrid("check a.orca").succeeds().stderr, &["can make no sound"]);
}
