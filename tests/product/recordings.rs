//! Sound files as samples: their level and shape, their formats, and what a song can ask of them.

use crate::support::*;
use std::f64::consts::TAU;

/// 16-bit mono at 44.1 kHz.
fn wav(seconds: f64, wave: impl Fn(f64) -> f64) -> Vec<u8> {
    let values =
        (0..(seconds * 44_100.0) as usize).map(|index| (wave(index as f64 / 44_100.0) * 32_767.0) as i16);
    riff(&[(b"fmt ", format(1, 2, 16)), (b"data", values.flat_map(i16::to_le_bytes).collect())])
}

fn format(encoding: u16, bytes: u16, bits: u16) -> Vec<u8> {
    [encoding, 1, 44_100, 0, 0, 0, bytes, bits].into_iter().flat_map(u16::to_le_bytes).collect()
}

fn riff(chunks: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let chunk =
        |(name, body): &(&[u8; 4], Vec<u8>)| [*name, &(body.len() as u32).to_le_bytes()[..], body].concat();
    let body: Vec<u8> = chunks.iter().flat_map(chunk).collect();
    [b"RIFF", &(body.len() as u32 + 4).to_le_bytes()[..], b"WAVE", &body].concat()
}

fn sine(hertz: f64, level: f64) -> impl Fn(f64) -> f64 {
    move |time| level * (TAU * hertz * time).sin()
}

fn folder_with(file: &[u8], options: &str) -> Folder {
    let folder =
        Folder::with_song(&format!("filter = 'none'\n[samples]\na = {{ file = 'a.wav', {options} }}"), "*Sa");
    folder.write("a.wav", file);
    folder
}

/// The height of a sine in the output. Full scale is 40 of the chip's levels each way, above a floor of as many.
/// The mixer's formula is from the NESdev wiki, "APU Mixer", with the triangle resting at 15.
fn expected_height(level: f64) -> f64 {
    let mixed = |dmc: f64| 159.79 / (1.0 / (15.0 / 8227.0 + dmc / 22_638.0) + 100.0);
    1.5 * (mixed(80.0 * level) - mixed(0.0)) / 2.0
}

#[track_caller]
fn assert_plays_a_sine(folder: &Folder, hertz: f64, level: f64, what: &str) {
    let sound = folder.listen("--seconds 0.3").between(0.05, 0.25);
    let height = sound.level_at(hertz);
    assert_near(decibels(height / expected_height(level)), 0.0, 1.5, format!("the level of {what}"));
    // A clipped sine has a third harmonic at up to -10 dB.
    assert!(decibels(sound.level_at(3.0 * hertz) / height) < -26.0, "{what} is distorted");
}

#[test]
fn a_sample_keeps_its_level_and_its_shape() {
    for level in [1.0, 0.5, 0.25] {
        assert_plays_a_sine(
            &folder_with(&wav(0.3, sine(110.0, level)), ""),
            110.0,
            level,
            &format!("{level}"),
        );
    }
}

#[test]
fn a_sample_decays_as_its_source_does() {
    let sound =
        folder_with(&wav(0.6, |time| sine(100.0, (-time / 0.2).exp())(time)), "").listen("--seconds 0.6");
    for time in [0.05, 0.15, 0.25, 0.35] {
        let height = sound.between(time - 0.05, time + 0.05).level_at(100.0);
        assert_near(decibels(height / expected_height((-time / 0.2).exp())), 0.0, 1.5, time);
    }
}

#[test]
fn dither_stays_silent_even_when_normalised() {
    let dither = wav(0.3, |time| 1.5 / 32_767.0 * (time * 1e9).sin());
    assert!(folder_with(&dither, "normalize = true").listen("--seconds 0.3").is_silent());
}

#[test]
fn every_format_plays_the_same_sine() {
    let folder = folder_with(&wav(0.3, sine(110.0, 0.5)), "");
    let kinds = [
        ("b.flac", "flac"),
        ("b.aiff", "pcm_s24be"),
        ("b.ogg", "libvorbis"),
        ("b.mp3", "libmp3lame"),
        ("b.wav", "pcm_u8"),
        ("b.wav", "pcm_f64le"),
        ("b.wav", "pcm_mulaw"),
        ("b.wav", "adpcm_ms"),
    ];
    for (name, codec) in kinds {
        folder
            .tool("ffmpeg", &format!("-v error -y -i a.wav -af pan=stereo|c0=c0|c1=c0 -c:a {codec} {name}"));
        folder.write_song(&format!("filter = 'none'\n[samples]\na = '{name}'"), "*Sa");
        assert_plays_a_sine(&folder, 110.0, 0.5, codec);
        assert!(folder.listen("--seconds 0.1").onsets()[0] < 0.004, "{codec} starts late");
    }
}

#[test]
fn a_wav_plays_however_its_writer_bent_the_rules() {
    let data = |bytes: std::ops::Range<usize>, shift: u32| -> Vec<u8> {
        let values =
            (0..13_230).map(|index| (sine(110.0, 0.5)(f64::from(index) / 44_100.0) * 2e0f64.powi(31)) as i32);
        values.flat_map(|value| (value >> shift).to_le_bytes()[bytes.clone()].to_vec()).collect()
    };
    let extensible = |bytes: u16, valid: u8| {
        let kind = [1, 0, 0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xAA, 0, 0x38, 0x9B, 0x71];
        [format(0xFFFE, bytes, 8 * bytes), vec![22, 0, valid, 0, 4, 0, 0, 0], kind.to_vec()].concat()
    };
    let plain = || (b"fmt ", format(1, 2, 16));
    let sound = || (b"data", data(2..4, 0));
    let sized = |size: u32| {
        let mut file = riff(&[plain(), sound()]);
        [4, 40].into_iter().for_each(|at| file[at..at + 4].copy_from_slice(&size.to_le_bytes()));
        file
    };
    let forms = [
        ("24 bits in 32", riff(&[(b"fmt ", extensible(4, 24)), (b"data", data(0..4, 0))])),
        ("20 bits in 24", riff(&[(b"fmt ", extensible(3, 20)), (b"data", data(1..4, 0))])),
        ("ALSA's 24 bits in 32", riff(&[(b"fmt ", format(1, 4, 24)), (b"data", data(0..4, 8))])),
        ("an odd chunk with no spare byte", riff(&[plain(), (b"LIST", b"INFOabc".to_vec()), sound()])),
        ("the format after the sound", riff(&[sound(), plain()])),
        ("a long format", riff(&[(b"fmt ", [format(1, 2, 16), vec![0; 4]].concat()), sound()])),
        ("sizes of 0", sized(0)),
        ("sizes past the end", sized(0x7FFF_F000)),
    ];
    for (what, file) in forms {
        assert_plays_a_sine(&folder_with(&file, ""), 110.0, 0.5, what);
    }
    let long_form = [b"RF64", &sized(u32::MAX)[4..]].concat();
    folder_with(&long_form, "").chipgrid("check song.toml").is_refused(&["a.wav", "RF64"]);
}

#[test]
fn a_song_trims_amplifies_and_normalises_a_sample() {
    let two_notes = wav(1.0, |time| sine(if time < 0.5 { 200.0 } else { 110.0 }, 0.125)(time));
    for (options, level) in
        [("gain = 12", 0.5), ("normalize = true", 1.0), ("normalize = true, gain = -6", 0.5)]
    {
        let folder = folder_with(&two_notes, &format!("start = 0.5, end = 0.8, {options}"));
        assert_plays_a_sine(&folder, 110.0, level, options);
        assert!(folder.listen("--seconds 0.6").between(0.42, 0.6).is_silent());
    }
}

#[test]
fn a_slower_rate_holds_a_longer_sample_at_its_own_pitch() {
    for rate in ["'fit'", "'a'", "9"] {
        let folder = folder_with(&wav(2.0, sine(55.0, 0.5)), &format!("rate = {rate}"));
        assert_eq!(folder.chipgrid("check song.toml").stderr, "song.toml: ok\n");
        let end = folder.listen("--seconds 2").between(1.5, 1.95);
        assert_near(decibels(end.level_at(55.0) / expected_height(0.5)), 0.0, 1.5, rate);
    }
}

#[test]
fn a_wrong_option_of_a_sample_is_named() {
    let cases = [
        ("gian = 3", "did you mean `gain`?"),
        ("start = 0.2, end = 0.1", "`end` comes after"),
        ("start = 9", "past its end, at 0.30 s"),
        ("rate = 'x'", "\"0\" to \"f\""),
        ("level = 3", "for a .dmc"),
    ];
    for (options, cause) in cases {
        folder_with(&wav(0.3, sine(110.0, 0.5)), options)
            .chipgrid("check song.toml")
            .is_refused(&["line 6", cause]);
    }
}

/// How long the sine in a file is played for.
fn seconds_of(file: &[u8]) -> f64 {
    let folder = folder_with(file, "");
    assert_plays_a_sine(&folder, 220.0, 0.5, "the file");
    let sound = folder.listen("--seconds 1.2");
    let heights: Vec<f64> = sound.steps(0.01).map(|step| step.rms()).collect();
    0.01 * (1 + heights.iter().rposition(|height| *height > heights[10] / 2.0).unwrap()) as f64
}

#[test]
fn a_damaged_frame_a_chain_a_pipe_and_a_tag_lose_nothing() {
    let folder = Folder::new();
    folder.write("in.wav", wav(0.4, sine(220.0, 0.5)));
    let encoded = |arguments: &str| {
        let output = folder.command("ffmpeg", &format!("-v error -i in.wav {arguments}")).output().unwrap();
        assert!(output.status.success());
        output.stdout
    };
    let chained =
        [encoded("-serial_offset 1 -f ogg -"), encoded("-ar 22050 -serial_offset 2 -f ogg -")].concat();
    assert_near(seconds_of(&chained), 0.8, 0.03, "two OGGs");
    assert_near(seconds_of(&encoded("-f aiff -")), 0.4, 0.015, "a piped AIFF");
    encoded("a.flac");
    let tagged = [folder.read("a.flac"), b"TAG".to_vec(), vec![b' '; 125]].concat();
    assert_near(seconds_of(&tagged), 0.4, 0.015, "a tagged FLAC");

    // At this rate a frame has 288 bytes, and its side information follows the four of its header.
    let mut mp3 = encoded("-ar 48000 -b:a 96k -reservoir 0 -id3v2_version 0 -write_xing 0 -f mp3 -");
    let whole = seconds_of(&mp3);
    mp3[13 * 288 + 4..][..17].fill(0xFF);
    assert_near(seconds_of(&mp3), whole, 0.005, "an MP3 with a bad frame");
}
