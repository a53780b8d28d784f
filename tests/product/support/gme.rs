//! The system's libgme, an outside NSF player.

use libloading::{Library, Symbol};
use std::ffi::{c_char, c_int, c_long, c_void};

pub const RATE: u32 = 48_000;

/// Plays an NSF for a number of frames, with a bit set for each voice to mute. Gives `take` the stereo samples.
pub fn play(nsf: &[u8], muted: c_int, frames: usize, take: impl FnMut(&[i16])) {
    play_track(nsf, 0, muted, frames, take);
}

pub fn play_track(nsf: &[u8], track: c_int, muted: c_int, frames: usize, mut take: impl FnMut(&[i16])) {
    type Emulator = *mut c_void;
    // SAFETY: the signatures are those of gme.h, and the emulator is used only until it is deleted.
    unsafe {
        let library = Library::new("libgme.so.0").expect("libgme must be installed");
        let open: Symbol<unsafe extern "C" fn(*const u8, c_long, *mut Emulator, c_int) -> *const c_char> =
            library.get("gme_open_data").unwrap();
        let set = |name: &str| library.get::<unsafe extern "C" fn(Emulator, c_int)>(name).unwrap();
        let start: Symbol<unsafe extern "C" fn(Emulator, c_int) -> *const c_char> =
            library.get("gme_start_track").unwrap();
        let play: Symbol<unsafe extern "C" fn(Emulator, c_int, *mut i16) -> *const c_char> =
            library.get("gme_play").unwrap();
        let delete: Symbol<unsafe extern "C" fn(Emulator)> = library.get("gme_delete").unwrap();
        let mut emulator = std::ptr::null_mut();
        assert!(
            open(nsf.as_ptr(), nsf.len() as c_long, &mut emulator, RATE as c_int).is_null(),
            "libgme refuses the file"
        );
        set("gme_ignore_silence")(emulator, 1);
        set("gme_mute_voices")(emulator, muted);
        assert!(start(emulator, track).is_null());
        let mut buffer = [0; 8192];
        for first in (0..frames).step_by(buffer.len() / 2) {
            let piece = &mut buffer[..2 * (frames - first).min(4096)];
            assert!(play(emulator, piece.len() as c_int, piece.as_mut_ptr()).is_null());
            take(piece);
        }
        delete(emulator);
    }
}
