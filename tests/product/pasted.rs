//! Songs that came through a chat, a word processor or a web page.

use crate::support::*;

const SONG: &str = "bpm = 140\ngrid = '''\nD4....\n*P14C2\n'''\n";

fn check(name: &str, text: &str) -> Outcome {
    let folder = Folder::new();
    folder.write(name, text);
    folder.chipgrid(&format!("check {name}"))
}

#[test]
fn a_file_that_cannot_be_read_names_the_real_cause_and_its_line() {
    let cases = [
        ("a.toml", format!("title = “Tune”\n{SONG}"), ["line 1, column 9", "curly quote"]),
        ("a.toml", format!("```toml\n{SONG}```\n"), ["line 1", "code fence"]),
        ("a.txt", format!("```\n{SONG}```\n"), ["line 1", "code fence"]),
        ("a.toml", SONG.replacen(' ', "\u{a0}", 1), ["line 1, column 4", "no-break"]),
        ("a.txt", SONG.replace(' ', "\u{a0}"), ["line 1, column 4", "no-break"]),
        ("a.txt", SONG.replace("'''", "‘’’"), ["line 2, column 8", "curly quote"]),
        ("a.toml", SONG.replace("2\n'''", "2\n’’’"), ["line 5", "curly"]),
        ("a.toml", SONG.replace("2\n'''", "2"), ["line 2, column 8", "never closed"]),
        ("a.toml", format!("{SONG}[samples]\na = \"kit\\new.wav\""), ["line 7", "write a path with /"]),
        ("a.toml", format!("{SONG}[samples]\na = \"C:\\Users\\a.wav\""), ["line 7", "write a path with /"]),
        ("a.toml", format!("hardware = True\n{SONG}"), ["line 1", "lowercase"]),
    ];
    for (name, text, phrases) in cases {
        check(name, &text).is_refused(&phrases);
    }
}

#[test]
fn a_character_that_changes_the_music_gets_a_warning() {
    let cases = [
        ("a.txt", "..242)C.EG\n.D2…A.GE\n.*P14…..".into(), ["line 2, column 4", "ellipsis"]),
        ("a.txt", "D4\n\u{200b}*P14C2".into(), ["line 2, column 1", "U+200B"]),
        ("a.txt", "```\nD4\n*P14C2\n```".into(), ["line 1", "code fence"]),
        ("a.toml", format!("{SONG}[schedule]\nl = '—— 1111'"), ["line 7", "long dash"]),
    ];
    for (name, text, phrases) in cases {
        assert_mentions(&check(name, &text).succeeds().stderr, &phrases);
    }
    assert_eq!(check("a.txt", "#.wait…#\nD1\n*\"0011it’s…\"").stderr, "a.txt: ok\n");
}

#[test]
fn a_settings_word_is_taken_in_any_case() {
    let sound = |settings| play(settings, "*P04A0..5", 0.2);
    assert!(
        sound("filter = 'NES'\nchip = 'Vrc6'\ndialect = 'Chipgrid'")
            == sound("filter = 'nes'\nchip = 'vrc6'")
    );
    assert!(!sound("chip = 'Vrc6'").is_silent() && sound("chip = 'NES'").is_silent());
}

#[test]
fn a_sample_is_found_however_the_accents_of_its_path_are_stored() {
    let folder = Folder::with_song("[samples]\na = 'été/café.dmc'", "*Sa");
    folder.write("e\u{301}te\u{301}/cafe\u{301}.dmc", [0x0F; 257]);
    assert!(!folder.listen("--seconds 0.1").is_silent());
}
