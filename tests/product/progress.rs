//! Long work shows its progress on a terminal, and can be cancelled.

use crate::support::rig::{Running, wait_until};
use crate::support::*;
use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::ptr::null_mut;

/// A song that takes many minutes just to scan. With `;` in `first_row`, even its length is found only so.
fn slow_song(settings: &str, first_row: &str) -> Folder {
    let rows = format!("{} . ", "00zQ".repeat(64)).repeat(64);
    Folder::with_song(&format!("bpm = 400\nticks_per_beat = 64\n{settings}"), &format!("{first_row} {rows}"))
}

/// Starts the program with a terminal for its messages, and waits for a progress bar there.
fn start_until_bar(folder: &Folder, arguments: &str) -> (Running, File) {
    let mut ends = [0; 2];
    let [ours, theirs] = &mut ends;
    // SAFETY: the pointers are to two live integers, and each new descriptor is given one owner.
    let [mut terminal, messages] = unsafe {
        assert_eq!(libc::openpty(ours, theirs, null_mut(), null_mut(), null_mut()), 0);
        assert_eq!(libc::fcntl(*ours, libc::F_SETFL, libc::O_NONBLOCK), 0);
        ends.map(|end| File::from_raw_fd(end))
    };
    let program = Running::start(folder.command(BINARY, arguments).env("TERM", "xterm").stderr(messages));
    let mut shown = Vec::new();
    wait_until("a progress bar is drawn", || {
        terminal.read_to_end(&mut shown).ok();
        shown.contains(&b'%')
    });
    (program, terminal)
}

#[test]
fn explain_shows_its_progress_on_a_terminal() {
    let folder = slow_song("bars = 9999", ".");
    start_until_bar(&folder, "explain song.toml");
    start_until_bar(&folder, "explain song.toml --tsv");
}

#[test]
fn every_silent_run_of_an_export_ends_on_sigterm() {
    for (settings, first_row, output) in [
        ("bars = 9999", ";", "a.wav"),
        ("bars = 9999\nloop = 1", ".", "a.nsf"),
        ("bars = 9999", ".", "a.png"),
    ] {
        let folder = slow_song(settings, first_row);
        let (mut program, mut terminal) = start_until_bar(&folder, &format!("render song.toml -o {output}"));
        program.signal(libc::SIGTERM);
        let mut shown = Vec::new();
        wait_until("the export is cancelled", || {
            terminal.read_to_end(&mut shown).ok();
            String::from_utf8_lossy(&shown).contains("cancelled")
        });
        assert_eq!(program.0.wait().unwrap().code(), Some(1), "{output}");
        assert_eq!(folder.names(""), ["song.toml"]);
    }
}
