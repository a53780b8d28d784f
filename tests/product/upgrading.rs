//! One language: what a file with no `format` means, and how an old one is upgraded as it is read.

use crate::support::{Folder, assert_near, draw, play, play_raw};

const OLD: &str = "format = 1";

#[test]
fn a_file_that_states_no_format_is_in_the_present_language() {
    let folder = Folder::new();
    folder.write("a.txt", "`0|A-|\n");
    folder.write("a.toml", "grid = '`0|A-|'\n");
    for name in ["a.txt", "a.toml"] {
        folder.chipgrid(&format!("render {name} -o {name}.wav --bars 1")).succeeds();
        assert_near(
            crate::support::Sound::read(&folder.path(&format!("{name}.wav"))).between(0.1, 0.5).key(),
            69.0,
            0.1,
            name,
        );
    }
}

#[test]
fn there_a_backtick_that_begins_no_bar_is_inert_and_hides_nothing() {
    assert_near(play("", "`.*P04A8", 0.5).between(0.05, 0.4).key(), 69.0, 0.1, "with no format");
    assert!(play("format = 3", "`.*P04A8", 0.5).is_silent());
}

#[test]
fn a_song_of_format_1_plays_without_what_that_lacked() {
    assert!(play(OLD, "`024A|E...B.C.|A.C.| .....|B..CD.E.| o....|55555555|", 1.0).is_silent());
    // Its instruments ended at 9, and any other played as 0.
    assert_eq!(play_raw(OLD, "*Pa4A4", 0.5).samples, play_raw(OLD, "*P04A4", 0.5).samples);
    assert_ne!(play_raw("", "*Pa4A4", 0.5).samples, play_raw("", "*P04A4", 0.5).samples);
    for ignored in ["E0p0", "*;level:-9"] {
        let grid = format!("*P04A4 {ignored}");
        assert_eq!(play(OLD, &grid, 0.5).samples, play(OLD, "*P04A4", 0.5).samples, "{ignored}");
        assert_ne!(play("", &grid, 0.5).samples, play("", "*P04A4", 0.5).samples, "{ignored}");
    }
}

#[test]
fn a_song_of_format_1_draws_without_what_that_lacked() {
    draw(OLD, "*[00211 D1 *|1m1", 1).assert_is(&draw(OLD, "*[00211", 1));
    draw(OLD, "*O0010..7", 1).assert_is(&draw(OLD, "*O0010", 1));
    assert!(draw("", "*O0010..7", 1).pixels != draw("", "*O0010", 1).pixels);
}
