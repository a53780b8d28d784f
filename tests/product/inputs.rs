//! A song's own files: no output replaces one, and none is carried off unannounced.

use crate::support::rig::Rig;
use crate::support::*;

fn with_sample(name: &str) -> Folder {
    let folder = Folder::with_song(&format!("bars = 1\n[samples]\na = '{name}'"), "D4 *Sa D4 *N6");
    folder.tool("sox", &format!("-n -b 16 {name} synth 0.1 sine 200"));
    folder
}

#[test]
fn no_output_replaces_or_moves_a_sample() {
    let jobs = [
        ("clap.wav", "render song.toml -o clap.wav"),
        ("out-noise.wav", "render song.toml -o out.wav --stems"),
        ("clap.wav", "render clap.toml song.toml -o ."),
        ("clap.wav", "play song.toml --record clap.wav"),
    ];
    for (sample, job) in jobs {
        let folder = with_sample(sample);
        folder.write("clap.toml", song("bars = 1", "D4 *N6"));
        let before = folder.read(sample);
        let mut command = Rig::new().command(BINARY, job);
        Outcome::of(command.current_dir(folder.path(""))).is_refused(&[sample, "one of the inputs"]);
        assert!(folder.read(sample) == before, "{job}");
    }
}

#[test]
fn a_batch_spares_the_sample_of_a_song_that_does_not_open() {
    let folder = with_sample("clap.wav");
    folder.write("clap.toml", song("bars = 1", "D4 *N6"));
    folder.write("song.toml", format!("bpm = 1\n{}", folder.text("song.toml")));
    folder.chipgrid("render clap.toml song.toml -o .").is_refused(&["one of the inputs"]);
}

#[test]
fn a_file_from_outside_the_folder_is_named_and_only_its_sound_is_carried() {
    let folder = with_sample("private.wav");
    folder.write("private.wav", [folder.read("private.wav"), b"note\x06\0\0\0SECRET".to_vec()].concat());
    folder.write("in/up.toml", song("bars = 1\n[samples]\na = '../private.wav'", "D4 *Sa"));
    folder.write("in/link.toml", song("bars = 1\n[samples]\na = 'link.wav'", "D4 *Sa"));
    folder.tool("ln", "-s ../private.wav in/link.wav");
    assert_eq!(folder.render("a.nsf"), "");
    for (name, sample) in [("up", "../private.wav"), ("link", "link.wav")] {
        let warning = format!("{sample} is outside the song's folder");
        let exported = folder.chipgrid(&format!("render in/{name}.toml -o a.nsf")).succeeds();
        assert_mentions(&exported.stderr, &[&warning]);

        let rig = Rig::new();
        let path = folder.path(&format!("in/{name}.toml")).display().to_string();
        rig.chipgrid(&format!("play {path} --ticks 2 --record a.take")).ends_well();
        assert_mentions(&rig.text("messages"), &[&warning]);
        let take = rig.text("a.take");
        // The chip keeps a bit where the file has 16, at a lower rate.
        assert!(
            take.len() < folder.read("private.wav").len() / 4
                && !take.contains("in/")
                && !take.contains("../")
        );
        assert!(rig.rendered("a.take")[..9000] == rig.rendered(&path)[..9000]);
    }
}
