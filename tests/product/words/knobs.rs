//! The knobs, and the lanes that bend a note.

use crate::support::Score;
use crate::support::{assert_all_near, assert_near, play, play_raw, pulse_level};

/// The pan that a MIDI file has in the middle of each tick, as a knob's position.
fn pans(grid: &str, ticks: usize) -> Vec<u32> {
    let changes = Score::of("", grid, ticks).events("Control_c");
    let at = |tick: usize| {
        changes.iter().rfind(|(at, it)| it[1] == 10 && *at < tick as f64 + 0.5).map_or(64, |(_, it)| it[2])
    };
    (0..ticks).map(at).collect()
}

#[test]
fn a_knobs_cells_share_the_bar_and_all_is_off_when_the_row_repeats() {
    assert_eq!(pans("`00|C| `pan|..0z|", 18)[7..], [64, 0, 0, 0, 0, 127, 127, 127, 127, 64, 64]);
    assert_eq!(pans("`00|C| `pan|0-|", 9)[7..], [0, 64]);
}

#[test]
fn an_e_that_runs_wins_and_a_follower_has_its_own_knobs() {
    assert_eq!(pans("`00|C| `pan.0 E0pz", 1), [127]);
    assert_eq!(pans("E0pz `00|C| `pan.0", 1), [127]);
    let [followed, alone] =
        ["`00|C| `volume.0 `10|=|", "`10|C|"].map(|grid| play("", grid, 1.0).between(0.1, 0.9).rms());
    assert_near(followed / alone, 1.0, 0.01, "only the follower sounds");
}

#[test]
fn volume_scales_the_tunes_own_and_glides_through_dots_and_round_the_end() {
    let levels = |grid: &str, ticks: &[u32]| {
        let sound = play_raw("", grid, 8.5);
        ticks
            .iter()
            .map(|tick| {
                sound.between(f64::from(*tick) / 8.0 + 0.03, f64::from(*tick) / 8.0 + 0.1).largest_step()
            })
            .collect::<Vec<_>>()
    };
    let full = levels("`00|A|", &[1])[0];
    let expect = |volumes: &[f64]| {
        volumes.iter().map(|volume| full * pulse_level(*volume) / pulse_level(15.0)).collect::<Vec<_>>()
    };
    let tolerance = full / 30.0;
    assert_all_near(&levels("`00..9|A| `volume|5|a|", &[1, 17]), &expect(&[3.0, 6.0]), tolerance);
    assert_all_near(
        &levels("`00|A| `volume|0>|.|c|.|", &[8, 16, 24, 40]),
        &expect(&[3.0, 6.0, 9.0, 12.0]),
        tolerance,
    );
    assert_all_near(
        &levels("`00|A| `volume|.|0|c>|", &[8, 40, 48, 56]),
        &expect(&[15.0, 9.0, 6.0, 3.0]),
        tolerance,
    );
}

#[test]
fn the_echo_and_the_low_pass_are_the_voices_own_knobs() {
    for (word, effect) in [("`echo.k", "E0ek"), ("`lowpass.k", "E0lk")] {
        let [by_word, by_operator, plain] =
            [word, effect, ""].map(|row| play("", &format!("`01|C-..| {row}"), 2.0));
        assert_eq!(by_word.largest_difference(&by_operator), 0.0);
        assert!(by_word.largest_difference(&plain) > 0.01);
    }
}

fn keys_at(grid: &str, times: &[f64]) -> Vec<f64> {
    let sound = play("", grid, 4.0);
    times.iter().map(|time| sound.between(time - 0.02, time + 0.02).key()).collect()
}

#[test]
fn a_note_rises_over_its_cell_and_falls_from_its_mark_to_its_end() {
    assert_all_near(&keys_at("`00|A.| u..|4.|", &[0.25, 0.5, 0.75, 1.2]), &[66.0, 67.0, 68.0, 69.0], 0.1);
    assert_all_near(&keys_at("`00|A.|.-| f..|.8|..|", &[0.9, 1.5, 2.0, 2.5]), &[69.0, 67.0, 65.0, 63.0], 0.1);
    assert_all_near(&keys_at("`00|AA| f..|c.| l..|60|", &[0.25, 1.5]), &[63.0, 69.0], 0.15);
}

#[test]
fn on_noise_the_lanes_count_its_pitches() {
    let brightness = |grid: &str, time: f64| {
        play_raw("", grid, 2.0).between(time - 0.05, time + 0.05).rises().len() as f64
    };
    let steady = |pitch: char| brightness(&format!("`3|0| o.|{pitch}| l.|0|"), 1.0);
    for (grid, time, pitch) in [
        ("`3|0| o.|8| l.|0| f.|4|", 1.0, 'a'),
        ("`3|0| o.|8| l.|0| u.|4|", 0.5, 'b'),
        ("`3|00| o.|8a| l.|00| s.|.z|", 1.35, '9'),
    ] {
        assert_near(brightness(grid, time) / steady(pitch), 1.0, 0.15, grid);
    }
}
