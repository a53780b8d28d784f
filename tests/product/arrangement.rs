//! Whole songs: the schedule, loops, swing, cues, commands and `explain`.

use crate::support::*;

/// Bars of two beats of two ticks, at the default tick length.
const SHORT_BARS: &str = "bpm = 240\nticks_per_beat = 2\nbeats_per_bar = 2";

/// The tick number and the variable `a`, on each tick.
fn follow(settings: &str, operators: &[(usize, &str)], ticks: usize) -> [String; 2] {
    let settings = format!("{SHORT_BARS}\n{settings}");
    let grid = format!(".Ka.Cz . {}", timed(operators));
    [(4, 1), (2, 1)].map(|cell| trace(&settings, &grid, cell, ticks))
}

fn clock(settings: &str, operators: &[(usize, &str)], ticks: usize) -> String {
    follow(settings, operators, ticks)[0].clone()
}

fn variable(settings: &str, operators: &[(usize, &str)], ticks: usize) -> String {
    follow(settings, operators, ticks)[1].clone()
}

fn cue(bar: usize, command: &str) -> String {
    format!("[[cues]]\nbar = {bar}\ndo = ['{command}']\n")
}

fn seconds(settings: &str, options: &str) -> f64 {
    Folder::with_song(settings, ".").listen(&format!("--rate 8000 {options}")).seconds()
}

#[test]
fn the_schedule_stores_a_character_at_each_bar_and_a_dot_leaves_it() {
    assert_eq!(variable("[schedule]\nA = '1. -G'", &[], 20), "11111111----GGGGGGGG");
    assert_eq!(variable("[schedule]\na = '1.2'", &[(1, ";set:a:7")], 12), "117777772222");
}

#[test]
fn the_length_is_bars_else_the_longest_schedule_row_else_16() {
    assert_eq!(seconds("bars = 2\n[schedule]\na = '111'", ""), 4.0);
    assert_eq!(seconds("[schedule]\na = '1'\nb = '11 1'", ""), 6.0);
    assert_eq!(seconds("", ""), 32.0);
    assert_eq!(seconds("bars = 2\nbpm = 90\nbeats_per_bar = 3\nticks_per_beat = 6", ""), 4.0);
}

#[test]
fn loop_names_the_bar_after_the_last_and_its_schedule_applies_again() {
    assert_eq!(
        follow("loop = 2\n[schedule]\na = '123'", &[], 18),
        ["0123456789ab456789", "111122223333222233"]
    );
    assert_eq!(clock("bars = 1", &[], 6), "012345");
}

#[test]
fn swing_gives_the_first_tick_of_each_pair_its_share() {
    for swing in [50.0, 62.5, 75.0] {
        let settings = format!("swing = {swing}\n[instruments.a]\nvolume = '15 0'");
        let late = swing / 400.0;
        assert_all_near(&play(&settings, "D1 .Pa6A", 0.49).onsets(), &[0.0, late, 0.25, 0.25 + late], 0.001);
    }
}

#[test]
fn a_cue_runs_at_its_bars_start_once_a_pass() {
    assert_eq!(variable(&format!("bars = 2\nloop = 1\n{}", cue(2, "add:a:1")), &[], 16), "....111111112222");
    assert_eq!(variable(&cue(1, "set:a:5"), &[], 2), "55");
}

#[test]
fn a_cue_with_a_flag_runs_only_while_it_holds_a_value_other_than_0() {
    for (flag, expected) in [('1', "....7"), ('Z', "....7"), ('0', "....."), ('-', "....."), ('.', ".....")] {
        let settings = format!("{}when = 'k'\n[schedule]\nk = '.{flag}'", cue(2, "set:a:7"));
        assert_eq!(variable(&settings, &[], 5), expected, "{flag}");
    }
}

#[test]
fn set_add_toggle_and_bang_change_a_variable_before_the_next_tick() {
    assert_eq!(variable("", &[(0, ";set:a:G"), (1, ";set:A:12"), (2, ";set:a:-")], 4), ".Gc-");
    assert_eq!(variable("", &[(0, ";add:a:30"), (1, ";add:a:9"), (2, ";add:a:-99")], 4), ".uz0");
    assert_eq!(variable("", &[(0, ";set:a:3"), (1, ";toggle:a"), (3, ";toggle:a")], 5), ".3--3");
    assert_eq!(variable("", &[(1, ";bang:a")], 4), "..*.");
}

#[test]
fn a_command_waits_for_the_next_beat_or_bar() {
    assert_eq!(variable("", &[(0, ";set:a:1@beat")], 6), "..1111");
    assert_eq!(variable("", &[(0, ";set:a:1@bar")], 6), "....11");
    assert_eq!(variable("", &[(3, ";set:a:1@bar")], 6), "....11");
    assert_eq!(variable("bars = 1\nloop = 1", &[(1, ";add:a:1@bar")], 9), "....11112");
}

#[test]
fn identical_waiting_commands_merge() {
    assert_eq!(variable("", &[(0, ";add:a:1@bar"), (1, ";add:a:1@bar"), (2, ";add:a:2@bar")], 5), "....3");
}

#[test]
fn the_queue_of_waiting_commands_is_bounded_and_says_so_once() {
    let grid: String = (20..400).map(|bpm| format!("*;bpm:{bpm}@bar ")).collect();
    let warnings = Folder::with_song("", &grid).render("out.wav --bars 2");
    assert_eq!(warnings.matches("commands are waiting").count(), 1, "{warnings}");
}

#[test]
fn bar_jumps_and_then_that_bars_schedule_and_cues_apply() {
    assert_eq!(follow("[schedule]\na = '123'", &[(1, ";bar:3")], 4), ["0189", "1133"]);
    assert_eq!(variable(&cue(3, "set:a:7"), &[(1, ";bar:3")], 4), "..77");
    assert_eq!(clock("", &[(1, ";bar:3@bar")], 6), "012389");
}

#[test]
fn only_the_first_jump_of_a_tick_counts() {
    assert_eq!(clock("", &[(0, ";bar:3"), (0, ";bar:5")], 3), "089");
    assert_eq!(clock(&(cue(2, "bar:3") + &cue(3, "bar:2")), &[], 7), "012389a");
}

#[test]
fn a_length_counts_ticks_played_whatever_jumps_occur() {
    assert_eq!(seconds(&format!("bars = 2\n{}", cue(2, "bar:1")), ""), 4.0);
    assert_eq!(seconds(&format!("bars = 2\n{}", cue(1, "restart")), ""), 4.0);
}

#[test]
fn restart_resets_the_grid_variables_echoes_tempo_chip_and_screen() {
    let grid =
        format!("..+ 3, . .Ka . {}", timed(&[(1, ";set:a:1"), (2, "[002"), (2, "P04A0"), (4, ";restart")]));
    let frames = each_tick("", &grid, 10, |engine| (engine.grid(), engine.pixels()));
    assert!(frames[..5] == frames[5..] && frames[0].1 != frames[4].1);

    let changes = timed(&[(0, ";bpm:240"), (1, "P05G0"), (2, ";restart")]);
    let sound = play("", &format!("*P05C0 131)..0 .I0 {changes}"), 0.5);
    let heard: Vec<_> = sound.steps(TICK / 2.0).map(|step| step.keys_among(&[72, 79])).collect();
    assert_eq!(heard, [&[72][..], &[72], &[72, 79], &[79]].repeat(2));
}

#[test]
fn after_stop_the_rest_of_the_length_is_silent() {
    let sound = Folder::with_song(&cue(2, "stop"), "D4 .P04A0").listen("--bars 3");
    assert_eq!(sound.seconds(), 6.0);
    assert_all_near(&<[f64; 2]>::from(sound.bursts(0.01)[0]), &[0.0, 2.0], 0.002);
    assert!(sound.between(2.05, 6.0).is_silent());
}

#[test]
fn play_undoes_a_stop_of_the_same_tick() {
    assert_eq!(clock("", &[(1, ";stop")], 4), "0111");
    assert_eq!(clock("", &[(1, ";stop"), (1, ";play")], 4), "0123");
}

#[test]
fn panic_cuts_a_release_short() {
    let sound = play("", &timed(&[(0, "P35A0"), (1, ";panic")]), 0.6);
    assert_near(sound.bursts(0.01)[0].1, 0.25, 0.002, "end");
}

#[test]
fn mute_and_solo_toggle() {
    for (command, left) in [(";mute:0", 79), (";solo:0", 72)] {
        let sound = play("", &format!("*P05C0 *P05G0 {}", timed(&[(0, command), (1, command)])), 3.0 * TICK);
        let heard: Vec<_> = sound.steps(TICK).map(|tick| tick.keys_among(&[72, 79])).collect();
        assert_eq!(heard, [vec![72, 79], vec![left], vec![72, 79]], "{command}");
    }
}

#[test]
fn numbers_in_commands_clamp_to_the_files_ranges() {
    assert_eq!(seconds(&cue(1, "bpm:9000"), "--bars 1"), 0.6);
    assert_eq!(seconds(&cue(1, "bpm:0"), "--bars 1"), 12.0);
    assert_eq!(seconds(&cue(1, "swing:99"), "--ticks 1"), 0.1875);
    assert_eq!(clock("", &[(1, ";bar:0")], 4), "0101");
}

#[test]
fn a_malformed_command_is_ignored_with_one_warning() {
    for command in ["bpm:fast", "jump:3", "mute", "set:a:1@soon"] {
        let folder = Folder::with_song("", &format!("D1 .;{command}"));
        let warnings = folder.render("out.wav --bars 1");
        assert_eq!(warnings.matches("warning").count(), 1, "{warnings}");
        assert_eq!(Sound::read(&folder.path("out.wav")).seconds(), 2.0);
    }
}

#[test]
fn a_command_that_turns_malformed_as_the_song_plays_gets_one_warning_too() {
    let warnings = Folder::with_song("", "D1..121)0x .;bpm:90").render("out.wav --bars 1");
    assert_eq!(warnings.matches("bpm:9x").count(), 1, "{warnings}");
}

#[test]
fn tempo_changes_lose_no_time() {
    let cues = [cue(1, "bpm:133.3"), cue(2, "bpm:97.1"), cue(3, "bpm:311")].concat();
    let folder = Folder::with_song(&format!("bars = 3\nloop = 1\nbeats_per_bar = 1\n{cues}"), "D4 .P06A");
    let sound = folder.listen("--bars 300 --rate 22050");
    let mut starts = vec![0.0];
    for bpm in [133.3, 97.1, 311.0].repeat(100) {
        starts.push(starts[starts.len() - 1] + 60.0 / bpm);
    }
    assert_all_near(&sound.onsets(), &starts[..300], 0.001);
    assert_near(sound.seconds(), starts[300], 0.5 / 22_050.0, "length");
}

#[test]
fn changing_the_swing_within_a_pair_does_not_move_the_beat() {
    let grid = format!("D4 .P06A {}", timed(&[(0, ";swing:75"), (6, ";swing:55")]));
    assert_all_near(&play("", &grid, 1.9).onsets(), &[0.0, 0.5, 1.0, 1.5], 0.001);
}

fn explained(options: &str) -> String {
    let settings = "loop = 2\n[schedule]\nl = '-1.-'\nb = '2'\n\
        [[cues]]\nbar = 3\nwhen = 'k'\ndo = ['bpm:140']\n[[zones]]\narea = [0, 0, 8, 6]\ndo = ['toggle:z@bar']";
    let folder = Folder::with_song(settings, "]l D4 .P04A ]b D8 .W02C v=3.Kv");
    folder.chipgrid(&format!("explain song.toml {options}")).succeeds().stdout
}

#[test]
fn explain_lists_parts_cues_zones_variables_voices_and_what_it_cannot_know() {
    let text = explained("");
    assert_mentions(
        &text,
        &["4 bars", "0:08", "loops to bar 2", "l  -11-", "b  2222", "bar 3: bpm:140 when k"],
    );
    assert_mentions(
        &text,
        &["[0, 0, 8, 6]: toggle:z@bar", "v  set by = at row 7, column 2", "K at row 7, column 5"],
    );
    assert_mentions(&text, &["pulse 1: 8 notes, A4", "triangle: 8 notes, C2", "cannot know"]);
}

#[test]
fn explain_gives_each_part_by_bar_as_tsv() {
    assert_eq!(explained("--tsv"), "bar\tl\tb\n1\toff\t2\n2\t1\t2\n3\t1\t2\n4\toff\t2\n");
}
