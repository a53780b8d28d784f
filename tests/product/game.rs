//! What a game's composer has to deliver.

use crate::support::{Folder, Sound, assert_near, hertz};

#[test]
fn trim_ends_a_file_with_its_sound() {
    let folder = Folder::with_song("format = 2\nbars = 1", "`0|A-..................|");
    let whole = folder.listen("");
    let trimmed = folder.listen("--trim");
    assert!((0.1..0.14).contains(&trimmed.seconds()), "{}", trimmed.seconds());
    assert!(
        whole.samples.starts_with(&trimmed.samples) && whole.between(trimmed.seconds(), 2.0).peak() < 1.1e-4
    );
}

#[test]
fn from_starts_at_a_bar_and_set_wins_over_the_schedule() {
    let folder = Folder::with_song("format = 2\nbars = 4", "`0|C|E|G|B|");
    let whole = folder.listen("");
    assert!(folder.listen("--from 3").samples == whole.samples[192_000..]);
    assert!(folder.listen("--from 2 --bars 1").samples[..95_000] == whole.samples[96_000..191_000]);
    folder.chipgrid("render song.toml -o a.wav --from 5").is_refused(&["ends before bar 5"]);

    folder.write_song("bars = 1\n[schedule]\na = 'C'", "Dg1Ka\n*P04.0");
    assert_near(folder.listen("--set a=A").between(0.1, 1.0).pitch(), 440.4, 0.1, "the variable's note");
}

#[test]
fn each_part_has_a_stem_of_the_whole_length_even_on_a_shared_voice() {
    let folder = Folder::with_song("format = 2\norder = 'ac bc'", "`3|7|\n]a\n`0|C|\n]b\n`0|G|\n]c\n`2|A|");
    folder.render("out.wav --part-stems");
    let names =
        ["out-no-part.wav", "out-part-a.wav", "out-part-b.wav", "out-part-c.wav", "out.wav", "song.toml"];
    assert_eq!(folder.names(""), names);
    let [_, a, b, c, whole] = std::array::from_fn(|index| Sound::read(&folder.path(names[index])));
    assert!([&a, &b, &c].iter().all(|stem| stem.samples.len() == whole.samples.len()));
    assert!(a.between(2.2, 4.0).is_silent() && b.between(0.0, 1.9).is_silent());
    for (stem, key, at) in [(&a, 60.0, 0.5), (&b, 67.0, 2.5), (&c, 45.0, 0.5)] {
        let level = |sound: &Sound| sound.between(at, at + 1.0).level_at(stem.between(at, at + 1.0).pitch());
        assert_near(stem.between(at, at + 1.0).pitch(), hertz(key), 1.0, key);
        assert_near(level(stem) / level(&whole), 1.0, 0.02, key);
    }
}

#[test]
fn a_section_is_rendered_alone_at_the_tempo_that_it_has_in_the_song() {
    let cue = "format = 2\norder = 'j c:2 j'\n[[cues]]\nbar = 1\ndo = 'bpm:240'";
    let folder = Folder::with_song(cue, "]j\n`03|A|\n]c\n`1|E-..|");
    let second = folder.listen("--section 2");
    assert_eq!((second.seconds(), second.onsets().len()), (2.0, 2));
    assert!(second.between(0.4, 0.9).is_silent(), "nothing rings on from the section before");
    assert_eq!(folder.listen("--section 2 --loops 2").onsets().len(), 4);
    folder.render("effect.wav --section all --trim");
    assert_near(Sound::read(&folder.path("effect-2.wav")).seconds(), 1.27, 0.03, "the second, trimmed");
    assert!(folder.read("effect-1.wav").len() == folder.read("effect-3.wav").len());
    folder.render("effects.nsf --section all");
    assert_eq!(folder.read("effects.nsf")[6], 3);
    folder.chipgrid("render song.toml -o a.wav --section 4").is_refused(&["no section 4", "has 3"]);
}

#[test]
fn a_section_alone_is_as_long_and_as_loud_as_in_its_song_whatever_came_before() {
    let cue = |bar: u32, rest: &str| format!("[[cues]]\nbar = {bar}\n{rest}\n");
    let cases = [
        (cue(1, "do = ['bpm:240:2', 'level:off', 'level:0:2']"), 1.0),
        (cue(1, "when = 'k'\ndo = 'bpm:240'") + "[schedule]\nk = '1.0'", 1.0),
        (cue(1, "do = 'set:k:1'") + &cue(3, "when = 'k'\ndo = 'bpm:240'") + "[schedule]\nk = '.0'", 2.0),
        (cue(1, "do = 'bpm:240@bar'") + &cue(2, "do = ['bpm:60', 'toggle:a']"), 4.0),
    ];
    let grid = "]a\n`0|C|C|\n]b\n`1|A|";
    let level = Folder::with_song("format = 2", "`1|A|").listen("").between(0.1, 0.4).rms();
    for (tables, seconds) in cases {
        let alone =
            Folder::with_song(&format!("format = 2\norder = 'a b'\n{tables}"), grid).listen("--section 2");
        assert_near(alone.seconds(), seconds, 0.001, &tables);
        assert_near(alone.between(0.1, 0.4).rms() / level, 1.0, 0.02, &tables);
    }
}

#[test]
fn trimming_leaves_a_fade_clear_of_the_loop() {
    let folder = Folder::with_song("format = 2\nbars = 1\nloop = 1", "`0|AC|");
    let sound = folder.listen("--loops 2 --tail 5 --fade 3 --trim");
    assert_near(sound.between(3.5, 3.9).rms() / sound.between(1.5, 1.9).rms(), 1.0, 0.02, "the loop's end");
}

#[test]
fn ogg_and_flac_carry_their_loop_in_samples() {
    let folder = Folder::with_song("format = 2\nbars = 3\nloop = 2", "`0|C-|E-|G-|");
    for name in ["a.ogg", "a.flac"] {
        folder.render(&format!("{name} --rate 44100"));
        let tags = folder.tool("ffprobe", &format!("-v error -show_format -show_streams {name}"));
        assert!(tags.contains("LOOPSTART=88200\n") && tags.contains("LOOPLENGTH=176400\n"), "{tags}");
    }
}
