//! The form of a word's row, and the words of time.

use super::*;
use crate::support::assert_all_near;

#[test]
fn a_value_lasts_until_the_next_and_all_is_off_when_the_row_repeats() {
    assert_eq!(keys("`01|C| `transpose|.|2|.|-|5|", 112), [60, 62, 62, 60, 65, 60, 62]);
    assert_eq!(keys("`01|C| `transpose|1| ....|+2|%|-12|", 80), [61, 62, 62, 48, 61]);
    assert_eq!(
        keys("`01|C| `transpose|1|x|3", 48),
        [61, 61, 63],
        "a bad value does nothing, and the last needs no line"
    );
    assert_eq!(keys("`01|C| `transpose.7.#.a.fifth.#", 32), [67, 67]);
    assert_eq!(keys("`01|CE| `fast `transp", 16), [60, 64]);
}

#[test]
fn a_row_counts_from_where_its_part_came_on_and_towards_its_sections_length() {
    let ordered = Score::of("order = 'b a a'", "]a `01|C| `transpose|0|1|2| ]b `01|G|", 112);
    assert_eq!(ordered.keys(), [67, 60, 61, 62, 60, 61, 62]);
    let scheduled = Score::of("[schedule]\na = '-1..'", "]a `01|C| `transpose|0|1|2|", 64);
    assert_eq!(scheduled.keys(), [60, 61, 62]);
}

#[test]
fn a_value_with_a_question_mark_holds_in_about_half_of_the_passes_by_the_seed() {
    let played =
        |seed: u32, row: &str| Score::of(&format!("seed = {seed}"), &format!("`01|CE| {row}"), 3200).keys();
    for (row, changed) in [("`transpose.2?", 62), ("`reverse.?", 64)] {
        let count = played(1, row).chunks(2).filter(|bar| bar[0] == changed).count();
        assert!((75..=125).contains(&count), "{row}: {count} of 200");
        assert_eq!(played(1, row), played(1, row));
        assert_ne!(played(1, row), played(2, row));
    }
}

#[test]
fn an_operator_writes_a_value_in_base_36_which_is_read_when_its_time_starts() {
    // The clock's result is the tick, counted to 24. Each bar keeps what it began with.
    assert_eq!(keys("`01|CC| ...........1Co `transpose", 48), [60, 60, 76, 76, 68, 68]);
    assert_eq!(keys("`01|C| ..........9A2 `transpose|.|.|3|", 48), [71, 71, 63]);
}

#[test]
fn reverse_mirrors_each_notes_span() {
    let roll = |grid| Score::of("", grid, 16).roll();
    assert_eq!(roll("`01|C..D.-..| `reverse"), [(62, 6.0, 4.0), (60, 10.0, 6.0)]);
    assert_eq!(starts("", "`3|5..6.7..| `reverse", 16), [0.0, 6.0, 10.0], "a drum's span runs to the next");
    assert_eq!(
        onsets("", "`01|C.E.|..G.| `reverse|.|1|", 32),
        [(60, 0.0), (64, 8.0), (67, 16.0), (64, 24.0)]
    );
    assert_eq!(starts("", "`3|..5.| `reverse", 16), [0.0], "a drum is not struck again");
}

#[test]
fn a_note_keeps_its_marks_wherever_it_is_moved() {
    let notes = Score::of("", "`01|C.E.| o..|5...| v..|f.5.| `reverse", 16).notes();
    assert_eq!(notes.iter().map(|note| note.key).collect::<Vec<_>>(), [64, 72]);
    assert!(notes[0].velocity * 2 < notes[1].velocity, "{notes:?}");
    assert_eq!(keys("`01|CE|%| `rotate|.|1|", 32), [60, 64, 64, 60]);
}

#[test]
fn rotate_moves_the_cells_to_the_left_and_round() {
    assert_eq!(keys("`01|CDEF| `rotate|1|-1|6|", 48), [62, 64, 65, 60, 65, 60, 62, 64, 64, 65, 60, 62]);
    assert_eq!(onsets("", "`01|C.E.| `rotate.1", 16), [(64, 4.0), (60, 12.0)]);
}

#[test]
fn fast_plays_a_bar_several_times_within_its_own_time() {
    assert_eq!(
        onsets("", "`01|CE|G| `fast.2", 32),
        [(60, 0.0), (64, 4.0), (60, 8.0), (64, 12.0), (67, 16.0), (67, 24.0)]
    );
    assert_all_near(&starts("", "`01|C| `fast.3", 16), &[0.0, 16.0 / 3.0, 32.0 / 3.0], 0.01);
    assert_eq!(
        starts("", "`01|CE| d..|.6| `fast.2", 16),
        [0.0, 6.0, 8.0, 14.0],
        "a delay is of the shorter cell"
    );
}

#[test]
fn step_passes_over_bar_lines() {
    let expected: Vec<_> =
        [60, 62, 64, 65, 67].into_iter().cycle().zip((0..11).map(|cell| f64::from(cell * 3))).collect();
    assert_eq!(onsets("", "`01|CD|EFG| `step.3", 32), expected);
    assert_eq!(
        starts("", "`01|C| r..|2| `step.12", 32),
        [0.0, 6.0, 12.0, 18.0, 24.0, 30.0],
        "its hits do too"
    );
}

#[test]
fn words_of_time_act_from_the_top_down() {
    assert_eq!(keys("`01|CDEF| `rotate.1 `reverse", 16), [60, 65, 64, 62]);
    assert_eq!(keys("`01|CDEF| `reverse `rotate.1", 16), [64, 62, 60, 65]);
    assert_eq!(keys("`01|CDE| `reverse `step.4", 16), [64, 62, 60, 64]);
    assert_eq!(keys("`01|CDE| `step.4 `reverse", 16), [60, 64, 62, 60]);
}

#[test]
fn thin_leaves_out_so_many_twelfths_as_if_they_were_dots() {
    assert_eq!(keys("`01|CDEF| `thin|0|12|", 32), [60, 62, 64, 65]);
    assert_eq!(Score::of("", "`01|CDEF| `thin|0|12|", 32).roll()[3], (65, 12.0, 20.0));
    let count = keys("`01|CDEF| `fast.4 `thin.9", 1600).len();
    assert!((340..=460).contains(&count), "{count} of 1600");
}

#[test]
fn a_follower_plays_what_comes_out_and_then_its_own_words() {
    let score = Score::of("", "`01|CDEFGABC| `thin.6 `reverse `transpose.2 \\3 `11|=| `transpose.12", 67);
    let line = |track: &str| score.notes().into_iter().filter(|note| note.track == track).collect::<Vec<_>>();
    let lead: Vec<_> = line("pulse 1")
        .iter()
        .filter(|note| note.start < 64.0)
        .map(|note| (note.key + 12, note.start + 3.0))
        .collect();
    assert!((8..28).contains(&lead.len()));
    assert_eq!(line("pulse 2").iter().map(|note| (note.key, note.start)).collect::<Vec<_>>(), lead);
}
