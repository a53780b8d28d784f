//! Batches, and exports that go wrong: the earlier file stays whole, and nothing is left lying about.

use crate::support::*;

const BUSY: &str = "D1..R .P04 D1 .N0 D1R.R.R .O....";

fn with_earlier(name: &str) -> Folder {
    let folder = Folder::with_song("", BUSY);
    folder.write(&format!("out/{name}"), "earlier");
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder, name: &str) {
    assert_eq!(folder.names("out"), [name]);
    assert_eq!(folder.read(&format!("out/{name}")), b"earlier");
}

#[test]
fn a_batch_goes_into_a_folder_and_a_bad_song_does_not_stop_the_others() {
    let folder = Folder::new();
    folder.write("a.toml", song("bars = 1", BUSY));
    folder.write("bad.toml", "bpm = 1");
    folder.write("c.txt", "*P04A");
    folder.chipgrid("render a.toml bad.toml c.txt -o out --bars 1").is_refused(&["bad.toml"]);
    folder.chipgrid("render a.toml c.txt -o out --to mid").succeeds();
    assert_eq!(folder.names("out"), ["a.mid", "a.wav", "c.mid", "c.wav"]);
    folder.chipgrid("render a.toml -o alone.wav").succeeds();
    assert!(folder.read("out/a.wav") == folder.read("alone.wav"));
    assert_eq!(folder.probe("out/c.wav")["format"]["duration"], "2.000000");
}

#[test]
fn two_songs_of_one_name_do_not_overwrite_each_other_silently() {
    let folder = Folder::new();
    for name in ["one/tune.txt", "two/tune.txt"] {
        folder.write(name, "*P04A");
    }
    let outcome = folder.chipgrid("render one/tune.txt two/tune.txt -o out --bars 1");
    assert_ne!(outcome.code, Some(0));
    assert_mentions(&outcome.stderr, &["tune.wav"]);
}

#[test]
fn an_output_that_cannot_be_written_is_refused_by_name() {
    let folder = Folder::with_song("bars = 1", BUSY);
    folder.chipgrid("render song.toml -o song.toml/a.wav").is_refused(&["song.toml/a.wav"]);
}

#[test]
fn a_missing_ffmpeg_is_explained() {
    for name in ["a.mp4", "a.flac", "a.ogg", "a.mp3"] {
        let folder = with_earlier(name);
        let mut command = folder.command(BINARY, &format!("render song.toml -o out/{name} --bars 1"));
        Outcome::of(command.env("PATH", folder.path("out"))).is_refused(&["ffmpeg", "install"]);
        assert_untouched(&folder, name);
    }
}

#[cfg(unix)]
mod unix {
    use super::*;
    use std::process::Stdio;

    #[test]
    fn a_failing_ffmpeg_is_quoted() {
        for (name, reads) in [("a.mp4", ""), ("a.flac", ""), ("a.mp3", "/bin/cat >/dev/null")] {
            let folder = with_earlier(name);
            folder.write("bin/ffmpeg", format!("#!/bin/sh\n{reads}\necho Unknown encoder >&2\nexit 1\n"));
            folder.tool("chmod", "+x bin/ffmpeg");
            let mut command = folder.command(BINARY, &format!("render song.toml -o out/{name} --bars 1"));
            Outcome::of(command.env("PATH", folder.path("bin"))).is_refused(&["ffmpeg", "Unknown encoder"]);
            assert_untouched(&folder, name);
        }
    }

    #[test]
    fn a_full_disk_leaves_the_earlier_file_whole() {
        for name in
            ["a.wav", "a.png", "a.gif", "a.mid", "a.vgm", "a.nsf", "a.flac", "a.ogg", "a.mp3", "a.mp4"]
        {
            let folder = with_earlier(name);
            let script =
                format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" render song.toml -o out/{name} --bars 4");
            Outcome::of(folder.command("sh", "-c").args([&script, BINARY])).is_refused(&[name]);
            assert_untouched(&folder, name);
        }
    }

    #[test]
    fn an_interrupted_render_leaves_the_earlier_file_whole() {
        for (name, signal) in
            [("a.wav", "INT"), ("a.wav", "TERM"), ("a.gif", "INT"), ("a.flac", "INT"), ("a.mp4", "INT")]
        {
            let folder = with_earlier(name);
            let mut command = folder.command(BINARY, &format!("render song.toml -o out/{name} --bars 9999"));
            let mut child = command.stderr(Stdio::null()).spawn().unwrap();
            while folder.names("out").len() == 1 {
                assert_eq!(child.try_wait().unwrap(), None, "{name} ended before it began to write");
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
            Outcome::of(folder.command("sh", "-c").arg(format!("kill -{signal} {}", child.id()))).succeeds();
            assert!(!child.wait().unwrap().success());
            assert_untouched(&folder, name);
        }
    }

    #[test]
    fn a_reader_that_closes_the_pipe_causes_no_panic() {
        let folder = Folder::with_song("", &format!("{} ", "1".repeat(512)).repeat(512));
        for arguments in ["render song.toml -o -", "run song.toml --ticks 1"] {
            let mut command = folder.command(BINARY, arguments);
            let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            drop(child.stdout.take());
            let outcome = Outcome::from(child.wait_with_output().unwrap());
            assert!(matches!(outcome.code, Some(0 | 1)) && !outcome.stderr.contains("panic"), "{outcome:?}");
        }
    }
}
