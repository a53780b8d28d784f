//! The exports that hold notes and not sound: MIDI, VGM and NSF.

use crate::support::*;

#[test]
fn a_midi_file_has_a_track_for_each_voice_and_drums_on_channel_10() {
    let notes = Score::of("", "*P04C2 *P04E3 *W02G0 *N7 *S0", 8).notes();
    let found: Vec<_> = notes.iter().map(|note| (note.track.as_str(), note.channel == 9, note.key)).collect();
    let drums = [("sample", true, 36), ("noise", true, 42)];
    assert_eq!(
        found,
        [drums[0], drums[1], ("triangle", false, 43), ("pulse 1", false, 60), ("pulse 2", false, 64)]
    );
    assert_eq!(notes[2..].iter().map(|note| note.length).collect::<Vec<_>>(), [8.0, 2.0, 3.0]);
}

#[test]
fn a_midi_file_has_chords_as_chords_and_volume_as_velocity() {
    let score = Score::of("", "*G04C64.5", 8);
    assert_eq!(score.roll(), [60, 63, 67, 70].map(|key| (key, 0.0, 4.0)));
    assert!(score.notes().iter().all(|note| note.velocity == 42), "{:?}", score.notes());
}

#[test]
fn a_midi_file_has_the_meter_tempo_changes_and_swing() {
    let score =
        Score::of("beats_per_bar = 3\nswing = 75\n[[cues]]\nbar = 2\ndo = ['bpm:150']", "D1 .P04A", 16);
    assert_eq!(score.events("Time_signature")[0].1[..2], [3, 2]);
    assert_eq!(score.events("Tempo"), [(0.0, vec![500_000]), (12.0, vec![400_000])]);
    let expected: Vec<_> = (0..16).map(|tick| f64::from(tick) + f64::from(tick % 2) / 2.0).collect();
    assert_eq!(score.notes().iter().map(|note| note.start).collect::<Vec<_>>(), expected);
}

#[test]
fn a_midi_note_ends_when_another_takes_its_voice() {
    let score = Score::of("", &timed(&[(0, "W03C8"), (2, "W03C1"), (5, "W03D0")]), 6);
    assert_eq!(score.roll(), [(48, 0.0, 2.0), (48, 2.0, 1.0), (50, 5.0, 1.0)]);
}

fn export(settings: &str, grid: &str, name: &str) -> (Vec<u8>, String) {
    let folder = Folder::with_song(settings, grid);
    let warnings = folder.render(name);
    (folder.read(name), warnings)
}

/// A VGM's commands, each with its offset and its time in samples. Source: the VGM 1.61 specification.
fn vgm_commands(file: &[u8]) -> Vec<(usize, usize, &[u8])> {
    let mut at = 0x34 + u32_at(file, 0x34);
    let mut time = 0;
    let mut commands = Vec::new();
    loop {
        let (length, wait) = match file[at] {
            0xB4 => (3, 0),
            0x61 => (3, u32_at(file, at + 1) & 0xFFFF),
            0x62 => (1, 735),
            0x63 => (1, 882),
            0x66 => (1, 0),
            0x67 => (7 + u32_at(file, at + 3), 0),
            short @ 0x70..=0x7F => (1, usize::from(short & 15) + 1),
            other => panic!("command {other:02x} at {at}"),
        };
        commands.push((at, time, &file[at..at + length]));
        if file[at] == 0x66 {
            return commands;
        }
        at += length;
        time += wait;
    }
}

#[test]
fn a_vgm_has_a_true_header_loop_and_tags() {
    let (file, warnings) = export("title = 'Été'\nauthor = 'Zoé'\nbars = 3\nloop = 2", "D4 .P04A", "a.vgm");
    assert_eq!((&file[..4], u32_at(&file, 4) + 4, warnings.as_str()), (&b"Vgm "[..], file.len(), ""));
    assert!(u32_at(&file, 8) >= 0x161 && u32_at(&file, 0x84).abs_diff(1_789_772) <= 1);
    let commands = vgm_commands(&file);
    let (end, total, _) = *commands.last().unwrap();
    let loop_start = commands.iter().find(|command| command.0 == 0x1C + u32_at(&file, 0x1C)).unwrap().1;
    assert_eq!([u32_at(&file, 0x18), u32_at(&file, 0x20), total - loop_start], [total, 176_400, 176_400]);

    let tags = 0x14 + u32_at(&file, 0x14);
    assert_eq!(
        (tags, &file[tags..tags + 4], tags + 12 + u32_at(&file, tags + 8)),
        (end + 1, &b"Gd3 "[..], file.len())
    );
    let units: Vec<_> =
        file[tags + 12..].chunks(2).map(|unit| u16::from_le_bytes([unit[0], unit[1]])).collect();
    let text = String::from_utf16(&units).unwrap();
    let fields: Vec<_> = text.split_terminator('\0').collect();
    assert_eq!((fields.len(), fields[0], fields[6]), (11, "Été", "Zoé"));
}

#[test]
fn a_vgm_writes_each_note_at_its_time_without_drift() {
    let (file, _) = export("bpm = 133.3\nbars = 50", "D4 .P04A", "a.vgm");
    let commands = vgm_commands(&file);
    let is_loud = |bytes: &[u8]| matches!(bytes, [0xB4, 0, value] if value & 15 == 15);
    let starts: Vec<_> = commands.iter().filter(|c| is_loud(c.2)).map(|c| c.1 as f64 / 44_100.0).collect();
    assert_all_near(&starts, &(0..200).map(|beat| f64::from(beat) * 60.0 / 133.3).collect::<Vec<_>>(), 0.001);
    assert!(commands.iter().any(|command| command.2 == [0xB4, 2, 253]), "A4's timer is 253");
    assert_eq!(u32_at(&file, 0x1C), 0);
}

#[test]
fn vgm_and_nsf_carry_a_samples_bytes() {
    let folder = Folder::with_song("bars = 1\n[samples]\na = 'hit.dmc'", "*Sa");
    let sample: Vec<u8> = (100..133).collect();
    folder.write("hit.dmc", &sample);
    for name in ["a.vgm", "a.nsf"] {
        folder.render(name);
        assert!(folder.read(name).windows(33).any(|bytes| bytes == sample), "{name}");
    }
    assert!(
        vgm_commands(&folder.read("a.vgm")).iter().any(|command| command.2.starts_with(&[0x67, 0x66, 0xC2]))
    );
}

#[test]
fn an_nsf_header_has_the_title_the_author_and_the_chip() {
    for (chip, grid, expansion) in [("2a03", "*P04A", 0), ("vrc6", "*W04A.7", 1)] {
        let (file, warnings) =
            export(&format!("title = 'Dawn'\nauthor = 'Kim'\nbars = 1\nchip = '{chip}'"), grid, "a.nsf");
        assert_eq!((&file[..8], warnings.as_str()), (&b"NESM\x1a\x01\x01\x01"[..], ""));
        assert_eq!((&file[0x0E..0x13], &file[0x2E..0x32]), (&b"Dawn\0"[..], &b"Kim\0"[..]));
        assert_eq!((u32_at(&file, 0x6E) & 0xFFFF, file[0x7A], file[0x7B]), (16_639, 0, expansion));
    }
}

#[test]
fn a_title_that_an_nsf_cannot_hold_is_shortened_with_a_warning() {
    let (file, warnings) = export(&format!("bars = 1\ntitle = 'Été {}'", "x".repeat(40)), "*P04A", "a.nsf");
    assert_eq!(&file[0x0E..0x2E], format!("Ete {}\0", "x".repeat(27)).as_bytes());
    assert_mentions(&warnings, &["warning", "title"]);
}

#[test]
fn what_a_chip_format_cannot_carry_is_named_with_its_place() {
    let late = |note| format!("]a D4 .{note}");
    let settings = "chip = 'vrc6'\n[schedule]\na = '--1'";
    assert_mentions(&export(settings, &late("W04A.7"), "a.vgm").1, &["VRC6", "saw", "bar 3"]);
    for name in ["a.vgm", "a.nsf"] {
        assert_mentions(&export(settings, &late("P00C"), name).1, &["pulse 1", "below", "bar 3"]);
    }
}

#[test]
fn a_song_too_long_for_an_nsf_is_refused_with_the_time_it_reached() {
    let folder =
        Folder::with_song("bars = 9999", "E0vz.E1vz.E2vz.E0tf.E1tf D1..R .P04 D1..R .G04 D1..R .W03");
    folder.chipgrid("render song.toml -o a.nsf").is_refused(&["a.nsf", "too long", "full at"]);
    assert_eq!(folder.names(""), ["song.toml"]);
}
