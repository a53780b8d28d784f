//! What a MIDI file says beyond its keys. Controllers and their ranges are General MIDI's.

use crate::support::*;

fn score(settings: &str, grid: &str, bars: usize) -> Score {
    Score::of(&format!("format = 2\nbars = {bars}\n{settings}"), grid, 16 * bars)
}

/// The time and the value of each change of a controller.
fn controller(score: &Score, channel: u32, number: u32) -> Vec<(f64, u32)> {
    let changes = score.events("Control_c").into_iter().filter(|(_, data)| data[..2] == [channel, number]);
    changes.map(|(time, data)| (time, data[2])).collect()
}

#[test]
fn a_swell_is_expression_under_the_velocity_of_its_loudest_moment() {
    let score = score("", "`004|C...|E...|G...| v...|05af|a5..|0...|", 3);
    let notes: Vec<_> = score.notes().iter().map(|note| (note.key, note.start, note.velocity)).collect();
    assert_eq!(notes, [(60, 0.0, 127), (64, 16.0, 84)], "the G never sounds");
    assert_eq!(controller(&score, 0, 11), [(0.0, 0), (4.0, 42), (8.0, 85), (12.0, 127), (20.0, 63)]);
}

#[test]
fn the_triangle_and_the_samples_have_one_velocity() {
    let score = score("", "`2|CDEF| v.|ff11| `4|0101| v.|f19f|", 1);
    assert_eq!(score.notes().iter().map(|note| note.velocity).collect::<Vec<_>>(), [127; 8]);
}

#[test]
fn a_legato_note_is_bent_to_and_not_struck() {
    let score = score("", "`004|CCGE| s...|.00.|", 1);
    assert_eq!(score.roll(), [(60, 0.0, 12.0), (64, 12.0, 4.0)]);
    let bends: Vec<_> = score.events("Pitch_bend_c").iter().map(|(time, data)| (*time, data[1])).collect();
    assert_eq!(bends, [(8.0, 8192 + 7 * 8192 / 24), (12.0, 8192)]);
}

#[test]
fn a_retrigger_is_struck_again() {
    let starts: Vec<f64> = Score::of("", "E0r2 *P04C2", 2).notes().iter().map(|note| note.start).collect();
    assert_all_near(&starts, &[0.0, 0.5, 1.0, 1.5], 0.01);
}

#[test]
fn pan_vibrato_and_the_desk_are_controllers() {
    let desk = "[mix]\npan = '0z'\necho = '.z'\n[[cues]]\nbar = 2\ndo = 'level:-12'";
    let score = score(desk, "`004|C...|E...| w...|k...|0...| `104|G...|B...|", 2);
    assert_eq!([0, 1].map(|channel| controller(&score, channel, 10)), [[(0.0, 0)], [(0.0, 127)]]);
    // 100 cents, of a range that is set to two semitones.
    assert_eq!(controller(&score, 0, 1), [(0.0, 64), (16.0, 0)]);
    assert_eq!([100, 6].map(|number| controller(&score, 0, number)), [[(0.0, 5)], [(0.0, 2)]]);
    assert_eq!(controller(&score, 1, 91), [(0.0, 127)]);
    assert_eq!(controller(&score, 1, 7), [(16.0, 50)]);
}

#[test]
fn the_loop_is_marked_for_players_and_for_game_engines() {
    let folder = Folder::with_song("format = 2\nbars = 3\nloop = 2", "`0|C-|E-|G-|");
    assert_eq!(folder.render("a.mid"), "");
    let listing = folder.tool("midicsv", "a.mid");
    assert_mentions(
        &listing,
        &["3840, Marker_t, \"loopStart\"", "3840, Control_c, 0, 111", "11520, Marker_t, \"loopEnd\""],
    );
}
