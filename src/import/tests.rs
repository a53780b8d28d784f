//! The readers, on damaged input. tests/product/importing.rs has what they make of whole files.

use super::*;
use crate::song::Song;

#[test]
fn no_damage_to_a_midi_file_gives_a_panic_or_a_song_that_does_not_open() {
    let track = b"\0\xff\x58\x04\x03\x02\x18\x08\0\xff\x51\x03\x07\xa1\x20\0\xc0\x21\0\x90\x3c\x40\0\x40\x50\0\x43\x50\0\x48\x20\
        \x30\xe0\0\x7f\x30\xb0\x40\x7f\x10\x80\x3c\0\0\x99\x24\x7f\x60\x2a\x30\x60\xb0\x7b\0\0\xff\x2f\0";
    let file = [&b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk\0\0\0"[..], &[track.len() as u8], track].concat();
    let rounds = std::env::var("CHIPGRID_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let mut opened = 0;
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes = file.clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        bytes.truncate(if random.u8(..8) == 0 { random.usize(..file.len()) } else { file.len() });
        if let Ok(imported) = import(&bytes, "a", &Options::default()) {
            let song = Song::from_toml(&imported.text).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(song.warnings(), [], "seed {seed}");
            opened += 1;
        }
    }
    assert!(opened > rounds / 3);
}
