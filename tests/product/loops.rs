//! Which passes of a loop an export repeats.

use crate::support::*;
use crate::wav::loop_points;

const ONE_BAR: &str = "bars = 1\nloop = 1";
/// A note that starts on the last beat and is held for three.
const HELD_OVER: &str = r"\c Dg *W03Gc";

/// Where a VGM's loop starts and ends, in seconds.
fn vgm_loop(folder: &Folder) -> Option<(f64, f64)> {
    let file = folder.read("a.vgm");
    let end = u32_at(&file, 0x18) as f64 / 44_100.0;
    (u32_at(&file, 0x1C) != 0).then(|| (end - u32_at(&file, 0x20) as f64 / 44_100.0, end))
}

/// Cues that step `n` through some notes, one for each pass, and then go back to note number `back_to`.
fn melody(notes: &str, back_to: usize) -> Folder {
    let mut settings = format!("{ONE_BAR}\nfilter = 'none'\n[[cues]]\nbar = 1\ndo = ['add:c:1']\n");
    let last = notes.len() + 1;
    settings += &format!("[[cues]]\nbar = 1\nwhen = 'c={last}'\ndo = ['set:c:{back_to}']\n");
    for (count, note) in (1..).zip(notes.chars()) {
        settings += &format!("[[cues]]\nbar = 1\nwhen = 'c={count}'\ndo = ['set:n:{note}']\n");
    }
    Folder::with_song(&settings, ".Dg.Kn ..P04.0")
}

#[test]
fn a_loop_that_is_the_same_from_the_start_is_stored_once() {
    let folder = Folder::with_song(ONE_BAR, "D4 .P04A2");
    assert_eq!(folder.render("a.vgm"), "");
    assert_eq!(vgm_loop(&folder), Some((0.0, 2.0)));
}

#[test]
fn a_note_held_across_the_seam_moves_the_loop_to_the_second_pass() {
    let folder = Folder::with_song(ONE_BAR, HELD_OVER);
    assert_eq!(folder.render("a.vgm"), "");
    assert_eq!(vgm_loop(&folder), Some((2.0, 4.0)));
    assert_mentions(&folder.render("a.wav --rate 8000"), &["no loop points", "--loops 2 "]);
    assert_eq!(loop_points(&folder.read("a.wav")), None);
    assert_eq!(Sound::read(&folder.path("a.wav")).seconds(), 2.0);
    assert_eq!(folder.render("a.wav --rate 8000 --loops 2"), "");
    assert_eq!(loop_points(&folder.read("a.wav")), Some((16_000, 31_999)));
    assert_mentions(&folder.render("a.wav --rate 8000 --loops 2 --fade 3"), &["--loops 4 "]);
    assert_eq!(folder.render("a.wav --rate 8000 --loops 4 --fade 3"), "");
}

#[test]
fn a_release_across_the_seam_counts_for_a_vgm_but_not_for_a_wav() {
    let folder = Folder::with_song(ONE_BAR, r"\c Dg *P34A4");
    assert_eq!(folder.render("a.vgm") + &folder.render("a.wav --rate 8000"), "");
    assert_eq!(vgm_loop(&folder), Some((2.0, 4.0)));
    assert_eq!(loop_points(&folder.read("a.wav")), Some((0, 15_999)));
}

#[test]
fn a_tempo_cue_inside_the_loop_holds_for_the_whole_of_later_passes() {
    let folder = Folder::with_song("bars = 2\nloop = 1\n[[cues]]\nbar = 2\ndo = ['bpm:240']", "D4 .P04A2");
    assert_eq!(folder.render("a.vgm"), "");
    assert_eq!(vgm_loop(&folder), Some((3.0, 5.0)));
}

#[test]
fn ticks_that_fall_between_cycles_do_not_hide_a_loop() {
    let folder = Folder::with_song(&format!("{ONE_BAR}\nbpm = 133.3\nswing = 61"), "D4 .P24A1 D8 .S0");
    assert_eq!(folder.render("a.vgm"), "");
    assert_near(vgm_loop(&folder).unwrap().1, 240.0 / 133.3, 0.001, "the loop's end");
}

#[test]
fn a_counter_that_no_note_follows_does_not_lengthen_the_loop() {
    let folder = Folder::with_song(ONE_BAR, "D4 .P04A2 . .+7 . . .+b . . .+d .");
    assert!(folder.render("a.vgm").lines().all(|line| line.contains("this + feeds nothing")));
    assert_eq!(vgm_loop(&folder), Some((0.0, 2.0)));
}

#[test]
fn a_loop_can_start_late_and_last_several_passes() {
    let folder = melody("CDEFG", 3);
    assert_eq!(folder.render("a.vgm"), "");
    assert_eq!(vgm_loop(&folder), Some((4.0, 10.0)));
    assert_eq!(folder.listen("--seamless").keys(2.0), [64, 65, 67]);
    assert_mentions(&folder.render("a.wav"), &["--loops 5 "]);
}

#[test]
fn libgme_plays_an_nsf_on_as_the_song_goes_on() {
    let folder = melody("CDEFG", 3);
    assert_eq!(folder.render("a.nsf"), "");
    let ours = folder.listen("--loops 12");
    let mut theirs = Sound { samples: Vec::new(), rate: gme::RATE.into() };
    gme::play(&folder.read("a.nsf"), 0, ours.samples.len(), |stereo| {
        theirs.samples.extend(stereo.iter().step_by(2).map(|sample| f64::from(*sample) / 32_768.0));
    });
    for start in (0..12).map(|pass| f64::from(pass) * 2.0 + 0.5) {
        let pitch = |sound: &Sound| sound.between(start, start + 1.0).strongest();
        assert_near(pitch(&theirs), pitch(&ours), 2.0, start);
    }
}

#[test]
fn a_song_that_does_not_repeat_in_time_says_so_and_loops_its_second_pass() {
    // Counters of 7 and 11 come round together after 77 passes.
    let folder = Folder::with_song(ONE_BAR, "Dg..+7 *P04.22 . Dg..+b *W03.22");
    for output in ["a.vgm", "a.nsf", "a.wav --seamless"] {
        assert_mentions(&folder.render(output), &["does not repeat", "second pass"]);
    }
    assert_eq!(vgm_loop(&folder), Some((2.0, 4.0)));
    assert_mentions(&folder.render("a.wav --loops 3"), &["does not repeat", "no loop points"]);
    assert_eq!(loop_points(&folder.read("a.wav")), None);
}

#[test]
fn a_song_that_stops_has_no_loop() {
    let folder = Folder::with_song("bars = 2\nloop = 1\n[[cues]]\nbar = 2\ndo = ['stop']", "D4 .P04A2");
    folder.chipgrid("render song.toml -o a.wav --seamless").is_refused(&["stops in bar 2"]);
    assert_eq!(folder.names(""), ["song.toml"]);
    for output in ["a.vgm", "a.nsf", "a.wav", "a.mid --loops 2"] {
        assert_mentions(&folder.render(output), &["stops in bar 2", "does not loop"]);
    }
    assert_eq!(vgm_loop(&folder), None);
    assert_eq!(loop_points(&folder.read("a.wav")), None);
}
