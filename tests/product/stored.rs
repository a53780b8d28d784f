//! Songs and takes that the first release made, which every later version must render alike.

use crate::support::{BINARY, Folder, Outcome, Picture, Sound, assert_near};
use base64::Engine as _;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

fn stored() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1")
}

fn takes() -> Vec<PathBuf> {
    let paths = fs::read_dir(stored()).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "take")).collect()
}

/// Beside each source lie its sound and its last frame.
fn assert_renders_as_it_did(source: &Path) {
    let name = source.file_name().unwrap().display();
    let folder = Folder::new();
    for options in ["render -o a.wav --rate 8000", "render -o a.png --scale 1"] {
        let warnings = Outcome::of(folder.command(BINARY, options).arg(source)).succeeds().stderr;
        // The song has a tempo cue in its loop, so its first pass is not the one that repeats.
        // The song of one take has a counter that is only there to be seen in the grid.
        let is_expected =
            |line: &str| line.contains("no loop points") || line.contains("this + feeds nothing");
        assert!(warnings.lines().all(is_expected), "{name}: {warnings}");
    }
    let now = Sound::read(&folder.path("a.wav"));
    let then = Sound::read(&source.with_extension("wav"));
    assert_eq!(now.samples.len(), then.samples.len(), "{name}");
    assert!(then.peak() > 0.1, "{name} must have a sound to compare");
    assert_near(now.largest_difference(&then), 0.0, 0.001, &name);
    Picture::read(&folder.path("a.png")).assert_is(&Picture::read(&source.with_extension("png")));
}

#[test]
fn the_song_and_the_takes_of_format_1_render_as_they_did() {
    assert_renders_as_it_did(&stored().join("song.toml"));
    takes().iter().for_each(|take| assert_renders_as_it_did(take));
}

#[test]
fn the_takes_have_every_kind_of_line() {
    let text: String = takes().iter().map(|take| fs::read_to_string(take).unwrap()).collect();
    let kinds = "file song state edit edit_on_bar command click fire seek note follow key time";
    for kind in kinds.split(' ') {
        assert!(text.lines().any(|line| line.split(' ').nth(1) == Some(kind)), "no take has a `{kind}`");
    }
    let varieties = [
        r#""form":"toml""#,
        r#""form":"rows""#,
        r#""form":"orca""#,
        r#""change":"settings""#,
        r#""change":"now""#,
        r#""change":"on_bar""#,
        r#""change":"at_end""#,
        r#""wait":"now""#,
        r#""wait":"beat""#,
        r#""wait":"bar""#,
        r#"follow "start""#,
        r#"follow "continue""#,
        r#"follow {"position""#,
        r#"follow {"pulse""#,
        "chip = 'vrc6'",
    ];
    for variety in varieties {
        assert!(text.contains(variety), "no take has {variety}");
    }
}

#[test]
fn a_take_begins_with_notes_an_echo_commands_and_an_edit_under_way() {
    let take = fs::read_to_string(stored().join("midway.take")).unwrap();
    let line = take.lines().find_map(|line| line.split_once(" state ")).unwrap().1;
    let line: Value = serde_json::from_str(line).unwrap();
    let saved = base64::prelude::BASE64_STANDARD.decode(line["base64"].as_str().unwrap()).unwrap();
    let saved: Value = serde_json::from_slice(&saved).unwrap();
    let state = &saved["state"];
    assert!(state["driver"]["players"][0]["sounding"].is_object());
    assert!(!state["machine"]["echoes"].as_object().unwrap().is_empty());
    assert!(state["queue"][0].is_object());
    assert!(state["held_edits"][0].is_object());
}
