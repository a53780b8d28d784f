//! What `check` says of words.

use crate::support::{assert_mentions, song};

fn warnings(settings: &str, grid: &str) -> String {
    let song = chipgrid::Song::from_toml(&song(settings, grid)).unwrap();
    song.warnings().iter().map(|warning| format!("{warning}\n")).collect()
}

#[test]
fn each_mistake_is_named_with_its_place() {
    for (grid, phrases) in [
        ("`01|C| `revrse", ["line 3, column 1", "did you mean `reverse`?"]),
        ("`chrods|Am|", ["line 2, column 1", "did you mean `chords`?"]),
        ("`chords|Am|Hm|", ["column 12", "`Hm` cannot be read"]),
        ("`01|C| `fast.99", ["column 7", "from 1 to 32"]),
        ("`01|C| `fast", ["line 3", "has no value yet"]),
        ("`01|C| ]a `fast.2", ["line 4", "its part has none"]),
        ("`01|C| `follow", ["line 3", "needs chords"]),
        ("`3|5| `shift.1", ["line 3", "leaves noise and samples alone"]),
        ("`metre.3/32", ["column 8", "no whole number of ticks"]),
        ("`chords|Am...G|", ["column 11", "a gap takes no time"]),
        ("`01|C| `volume|f|>0|", ["column 11", "after"]),
        ("`01|C|D#F#G|", ["column 8", "D♯ is written d"]),
        ("`01|C| `step|2|3|", ["column 9", "one value for all time"]),
    ] {
        assert_mentions(&warnings("", grid), &phrases);
    }
    assert_mentions(&warnings("ticks_per_beat = 3", "`swing.60/8"), &["an eighth is no whole number"]);
}

#[test]
fn what_is_right_has_no_warning() {
    assert_eq!(
        warnings("", "`key.F#m `chords|F#m7|D..|A/C#.E| `01|C| `follow ......1R4 `fast `1|=| `detune.8"),
        ""
    );
}

#[test]
fn a_song_of_format_1_has_no_words() {
    assert_eq!(super::starts("format = 1", "`metre.3/4 Dg *P14C", 17), [0.0, 16.0]);
    let song = chipgrid::Song::from_toml(&song("format = 1", "`tempo.60")).unwrap();
    assert_eq!(chipgrid::Engine::new(&song, 8000).unwrap().length().unwrap().as_secs_f64().round(), 32.0);
}
