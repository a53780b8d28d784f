//! The Chipgrid dialect's logic, and its MIDI operators.

use crate::support::*;

grids! { "";
    add_difference_and_multiply_wrap_and_write_lowercase {
        "4A7", 1 => "4A7 .b"; ".A", 1 => ".A .0"; "-A3", 1 => "-A3 .3"; "éA♪", 1 => "éA♪ .0";
        "3B9", 1 => "3B9 .6"; "9B3", 1 => "9B3 .6"; "0BZ", 1 => "0BZ .z";
        "5M7", 1 => "5M7 .z"; "6M7", 1 => "6M7 .6"; "5M", 1 => "5M .0";
    }
    least_is_empty_only_when_a_cell_is_a_dot {
        "7L4", 1 => "7L4 .4"; "cLK", 1 => "cLK .c"; "7L .5", 1 => "7L"; ".L7 .5", 1 => ".L7"; "-L7", 1 => "-L7 .0";
    }
    clock_counts_at_its_rate {
        ".C", (1, 1) => "0123456701"; "0C0", (1, 1) => "0123456701"; "3C2", (1, 1) => "00011100";
    }
    delay_bangs_every_rate_times_mod {
        ".D", (1, 1) => "*.......*"; "2D3", (1, 1) => "*.....*.."; "0D1", (1, 1) => "***";
    }
    euclid_spreads_its_bangs {
        "3U8", (1, 1) => "*..*..*.*"; ".U", (1, 1) => "*.......*"; "0U4", (1, 1) => "....."; "9U4", (1, 1) => "****";
        "2U5", (1, 1) => "*..*.*";
    }
    if_compares_characters_and_not_values {
        "3F3", 1 => "3F3 .*"; "aFA .5", 1 => "aFA"; ".F", 1 => ".F .*"; ".F0", 1 => ".F0"; "éFé", 1 => "éFé .*";
    }
    count_adds_to_the_cell_below {
        ".+", (1, 1) => "1234"; "2+5", (1, 1) => "241302"; "0+ .7", (1, 1) => "777"; ".+0 .y", (1, 1) => "z01";
    }
    glide_moves_toward_its_target_and_stays {
        ".Z3", (1, 1) => "12333"; "4Z2 .b", (1, 1) => "7322"; "0Z9 .4", (1, 1) => "444";
    }
    track_copies_a_cell_and_holds_them_all {
        "13TABC", 1 => "13TABC ..B"; "73TéD-", 1 => "73TéD- ..D"; "00T5 ..7", 1 => "00T5 ..7";
        "02T12A3", 1 => "02T12A3 ..1..5";
    }
    pattern_reads_its_block_as_one_track {
        ".3.)aB-", (3, 1) => "aB-aB"; "222)12 ....34", (3, 2) => "112233441"; "101)5 ...7", 2 => "101)5 ...7";
        "122)AD ....C*", 1 => "122)AD ....C* ...A";
    }
    a_patterns_bang_comes_only_on_its_steps_first_tick { "321)*5", (3, 1) => "*..555*."; }
    read_and_query_copy_from_afar_and_hold_the_source {
        "..@Q", 1 => "..@Q ..Q"; "21@ .....D", 1 => "21@ ..D..D"; "zz@ ..7", 1 => "zz@";
        "103Q.aBc", 1 => "103Q.aBc .aBc"; "022Q . ....xy", 1 => "022Q ..xy ....xy";
    }
    write_and_stamp_copy_to_afar_and_hold_the_target {
        "..XA", 1 => "..XA ..A"; "21Xé", 1 => "21Xé . ....é"; "0zX5", 1 => "0zX5"; "00X ..7", 1 => "00X";
        "113&aDc", 1 => "113&aDc . ....aDc";
    }
    jumps_carry_a_cell_over_their_whole_chain {
        "é J", 1 => "é J é"; "7 J J J", 1 => "7 J J J 7"; "7YYY", 1 => "7YYY7"; ".Y5", 1 => ".Y";
    }
    variables_are_named_by_value_and_keep_their_character {
        "a=G .KA", 1 => "a=G .KA ..G"; "1=x.2=- 3K213", 1 => "1=x.2=- 3K213 ..-x";
        ".Ka . a=7", (2, 1) => ".77"; ".=7 .K0 ..5", 1 => ".=7 .K0"; "0=7 .K", 1 => "0=7 .K";
    }
    echo_gives_what_its_cell_held_ticks_ago {
        "..C .,", (1, 2) => ".012"; "..C 3,", (1, 2) => "...012"; "..C 0,", (1, 2) => "012";
        "..D4 2,", (1, 2) => "..*...*";
    }
    register_raises_the_octave_of_notes_below_the_lowest {
        "f'", 1 => "f' .4f"; "c'3A", 1 => "c'3A .4c"; "H A'3A", 1 => "H A'3A .3A"; "c'8A", 1 => "c'8A .8c";
        "-'3A", 1 => "-'3A .3-"; ".'3A ..E", 1 => ".'3A .3"; "7'3A", 1 => "7'3A .47";
    }
    scale_turns_a_degree_into_an_octave_and_a_note {
        "0%", 1 => "0% .4C"; "7%", 1 => "7% .5C"; "2%3A1", 1 => "2%3A1 .4C"; "1%2f", 1 => "1%2f .2g";
        "-%3", 1 => "-%3 .3-"; ".%3 ..E", 1 => ".%3 .3";
    }
    hold_stops_the_operator_below { ".H 1A2", 1 => ".H 1A2"; "H >", 3 => "H >"; "H *", 3 => "H *"; }
    a_gate_opens_only_when_banged {
        ".? 1A2", 1 => ".? 1A2"; "*? 1A2", 1 => "*? 1A2 .3"; "D3 .? .+", (1, 3) => "1112223";
        ".? *? .+", 1 => ".? *? .+";
    }
    movers_step_once_a_tick {
        ">", 3 => "...>"; "...<", 2 => ".<"; "_", 2 => ". . _"; ". . ^", 1 => ". ^";
    }
    a_blocked_mover_turns_into_a_bang_on_the_next_tick {
        ">5", (0, 0) => ">*."; "<", (0, 0) => "<*."; "^", (0, 0) => "^*."; ">.<", 2 => ".>*";
    }
    a_comment_holds_its_row_up_to_the_next_hash {
        "#1A2#1A2", 1 => "#1A2#1A2 ......3"; "#.*.> 1A2", 2 => "#.*.> 1A2 .3";
    }
    lowercase_letters_and_other_characters_are_inert { "*a2é♪c", 1 => "*a2é♪c"; }
    the_first_operator_reached_holds_the_other { "GA1", 1 => "GA1"; "1AA2", 1 => "1AA2 .b"; }
    a_result_is_held_and_does_not_run { "01TA .1.2", 1 => "01TA .1A2"; }
    a_bang_is_erased_on_the_next_tick { "*", (0, 0) => "*.."; }
    a_bang_fires_only_neighbours_that_run_after_it {
        "*? .+", 1 => "*? .+ .1"; "* ? +", 1 => "* ? + 1"; "?* +", 1 => "?* +"; "* .? .+", 1 => "* .? .+";
        "...D1 ..? ..+", 1 => "...D1 ..?* ..+ ..1";
    }
    a_bang_that_is_only_data_fires_nothing_and_stays {
        "#*# .? .+", 2 => "#*# .? .+"; "02T5*? .....+", 2 => "02T5*? ..5..+";
    }
    an_idle_operator_still_holds_its_cells {
        "..? 02TAB ..C", 1 => "..? 02TAB ..C"; "? >", 2 => "? >"; ".? a=5 .Ka", 1 => ".? a=5 .Ka";
    }
    an_idle_write_does_not_hold_its_target {
        "..? 00X5 .1A2", 1 => "..? 00X5 .1A2 ..3"; "...? 001&5 ..1A2", 1 => "...? 001&5 ..1A2 ...3";
    }
    a_part_is_idle_up_to_the_next_while_its_variable_is_off {
        "a=- ]a 1A2 . ]b 1A2", 1 => "a=- ]a 1A2 . ]b 1A2 .3"; "a=0 ]a 1A2", 1 => "a=0 ]a 1A2 .3";
    }
    bangs_comments_and_holds_work_in_a_silent_part {
        "a=- ]a *", 2 => "a=- ]a"; "a=- ]a #]b# 1A2", 1 => "a=- ]a #]b# 1A2";
        "a=- ]a H ]b 1A2", 1 => "a=- ]a H ]b 1A2";
    }
    a_variable_stored_by_a_part_empties_when_the_part_falls_silent {
        "141)11-- .a= ]a b=5 ] .Kb", (2, 6) => "555.";
    }
    an_echo_is_empty_for_a_tick_on_which_it_was_idle { "161)11--11 .a= ]a ..C .,", (1, 5) => ".000.4"; }
    origin_shifts_time_up_to_the_next_origin_or_part {
        r"\4 .D8", (1, 2) => "....*.......*"; r"\1 2C4", (1, 2) => "30011"; r"\1 \0 .C", (1, 3) => "012";
        r"\1 ] .C", (1, 3) => "012"; r"\1 131)abc", (3, 2) => "cabc"; r"\1 3U8", (1, 2) => ".*..*..*";
    }
}

#[test]
fn the_eight_scales_have_their_notes() {
    let scales = ["CDEFGAB", "CDdFGga", "CDEGA", "CdFGa", "CdFfGa", "CDdFGAa", "CDdFGgB", "CcDdEFfGgAaB"];
    for scale in 0..9 {
        let notes = scales[scale % 8];
        let grid = format!("Cz .%4C{scale}");
        assert_eq!(trace("", &grid, (2, 2), 2 * notes.len()), notes.repeat(2), "scale {scale}");
        assert_eq!(trace("", &grid, (1, 2), notes.len() + 1), "4".repeat(notes.len()) + "5");
    }
}

#[test]
fn random_covers_its_range_with_both_ends_in_either_order() {
    for (grid, expected) in [("3R6", "3456"), ("6R3", "3456"), ("xR", "xyz"), (".R0", "0"), (".R", DIGITS)] {
        let seen = trace("", grid, (1, 1), 400);
        assert_eq!(DIGITS.chars().filter(|value| seen.contains(*value)).collect::<String>(), expected);
    }
}

#[test]
fn random_depends_only_on_the_seed_the_tick_and_the_place() {
    let draws = trace("", ".R", (1, 1), 32);
    assert_eq!(draws, trace("", ".R..R . .R", (1, 1), 32));
    assert_ne!(draws, trace("seed = 1", ".R", (1, 1), 32));
    assert_ne!(draws, trace("", "..R", (2, 1), 32));
    let looped = trace("bars = 1\nloop = 1", ".R", (1, 1), 32);
    assert_eq!(looped, draws[..16].repeat(2));
}

#[test]
fn origin_counts_from_the_bar_in_which_its_part_came_on() {
    let settings = "beats_per_bar = 1\n[schedule]\na = '-11-1'";
    assert_eq!(trace(settings, r"]a \ .Cz", (1, 3), 20), "....0123456777770123");
}

#[test]
fn run_prints_the_padded_grid_and_nothing_else() {
    let folder = Folder::with_song("", ".Cz");
    for (ticks, after) in [(0, ".Cz"), (1, ".Cz .0"), (12, ".Cz .b")] {
        let outcome = folder.chipgrid(&format!("run song.toml --ticks {ticks}")).succeeds();
        assert_eq!((trimmed(&outcome.stdout).as_str(), outcome.stderr.as_str()), (after, ""));
        assert_eq!(outcome.stdout.lines().map(str::len).collect::<Vec<_>>(), [64; 32]);
    }
}

#[test]
fn the_seed_option_stands_for_the_songs_seed() {
    let run = |settings, option| {
        Folder::with_song(settings, ".R..R..R..R")
            .chipgrid(&format!("run song.toml --ticks 1 {option}"))
            .stdout
    };
    assert_eq!(run("seed = 3", "--seed 7"), run("seed = 7", ""));
    assert_ne!(run("seed = 3", ""), run("seed = 7", ""));
}

#[test]
fn a_midi_note_has_its_channel_key_velocity_and_length() {
    let notes = Score::of("", &timed(&[(0, ":0.C"), (2, ":f2a53")]), 8).notes();
    let found: Vec<_> = notes.iter().map(|n| (n.channel, n.key, n.velocity, n.start, n.length)).collect();
    assert_eq!(found, [(0, 60, 127, 0.0, 1.0), (15, 46, 42, 2.0, 3.0)]);
}

#[test]
fn a_held_midi_note_ends_at_a_dash_at_the_next_note_or_with_its_part() {
    assert_eq!(Score::of("", "D181)C.E..-.. .:04.f0", 8).roll(), [(60, 0.0, 2.0), (64, 2.0, 3.0)]);
    assert_eq!(Score::of("[schedule]\na = '1-'", "]a *:04Cf0", 32).roll(), [(60, 0.0, 16.0)]);
}

#[test]
fn a_midi_control_change_scales_its_value_to_127() {
    let score = Score::of("", &timed(&[(0, "!27z"), (3, "!0a0")]), 4);
    assert_eq!(score.events("Control_c"), [(3.0, vec![0, 10, 0]), (0.0, vec![2, 7, 127])]);
}

#[test]
fn midi_operators_make_no_sound_on_the_chip() {
    assert!(play("", "*:04Cf4 *!01z *~a12", 0.3).is_silent());
}
