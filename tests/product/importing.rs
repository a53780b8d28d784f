//! Importing files that the tests write, judged by the notes that the songs then play.

use crate::support::*;
use fastrand::Rng;

/// Each with its tick, at 96 to a quarter note.
type Track = Vec<(u32, Vec<u8>)>;

fn chunk(track: &Track) -> Vec<u8> {
    let mut events = track.clone();
    events.sort_by_key(|(tick, _)| *tick);
    let mut bytes = Vec::new();
    let mut now = 0;
    for (tick, event) in events {
        let delta = tick - std::mem::replace(&mut now, tick);
        bytes.extend([(delta >> 14) as u8 | 0x80, (delta >> 7) as u8 | 0x80, delta as u8 & 0x7f]);
        bytes.extend(event);
    }
    bytes.extend([0, 0xff, 0x2f, 0]);
    [&b"MTrk"[..], &(bytes.len() as u32).to_be_bytes(), &bytes].concat()
}

fn midi(format: u8, tracks: &[Track]) -> Vec<u8> {
    let header = [&b"MThd\0\0\0\x06\0"[..], &[format, 0, tracks.len() as u8, 0, 96]].concat();
    [header, tracks.iter().flat_map(chunk).collect()].concat()
}

/// Each is a key, a start and a length.
fn notes(channel: u8, notes: &[(u8, u32, u32)]) -> Track {
    let ends = notes.iter().map(|(key, start, length)| (start + length, vec![0x80 | channel, *key, 0]));
    ends.chain(notes.iter().map(|(key, start, _)| (*start, vec![0x90 | channel, *key, 100]))).collect()
}

fn with(mut track: Track, events: &[(u32, &[u8])]) -> Track {
    track.splice(0..0, events.iter().map(|(tick, bytes)| (*tick, bytes.to_vec())));
    track
}

fn tempo(bpm: f64) -> Vec<u8> {
    [&[0xff, 0x51, 3][..], &((6e7 / bpm) as u32).to_be_bytes()[1..]].concat()
}

struct Import {
    folder: Folder,
    text: String,
    report: String,
}

#[track_caller]
fn import(bytes: &[u8], options: &str) -> Import {
    let folder = Folder::new();
    folder.write("piece.dat", bytes);
    let report = folder.chipgrid(&format!("import piece.dat -o song.toml {options}")).succeeds().stderr;
    let text = folder.text("song.toml");
    assert_eq!(chipgrid::Song::from_toml(&text).unwrap().warnings(), [], "{text}");
    Import { folder, text, report }
}

/// Each note's key, and its start and end in seconds, by midicsv's reading of the song's MIDI export.
fn played(folder: &Folder) -> Vec<(u32, f64, f64)> {
    folder.render("out.mid");
    let csv = folder.tool("midicsv", "out.mid");
    let mut records: Vec<Vec<&str>> = csv.lines().map(|line| line.split(", ").collect()).collect();
    let number = |record: &[&str], index: usize| record[index].parse::<u32>().unwrap();
    let ticks_a_quarter = f64::from(number(&records[0], 5));
    records.sort_by_key(|record| number(record, 1));
    let mut notes: Vec<(u32, f64, f64, u32)> = Vec::new();
    let mut quarter = 0.5;
    let mut tick = 0;
    let mut now = 0.0;
    for record in records {
        now += f64::from(number(&record, 1) - tick) / ticks_a_quarter * quarter;
        tick = number(&record, 1);
        match record[2] {
            "Tempo" => quarter = f64::from(number(&record, 3)) / 1e6,
            "Note_on_c" => notes.push((number(&record, 4), now, f64::NAN, number(&record, 3))),
            "Note_off_c" => {
                let sounds = |note: &&mut (u32, f64, f64, u32)| {
                    note.2.is_nan() && (note.0, note.3) == (number(&record, 4), number(&record, 3))
                };
                notes.iter_mut().find(sounds).unwrap().2 = now;
            }
            _ => {}
        }
    }
    notes.sort_by_key(|note| ((note.1 * 200.0).round() as u64, note.0));
    notes.into_iter().map(|(key, start, end, _)| (key, start, end)).collect()
}

impl Import {
    #[track_caller]
    fn plays(&self, expected: &[(u32, f64, f64)], slack_at_ends: f64) {
        let found = played(&self.folder);
        let is_near = |(found, wanted): (&(u32, f64, f64), &(u32, f64, f64))| {
            found.0 == wanted.0
                && (found.1 - wanted.1).abs() < 0.021
                && (found.2 - wanted.2).abs() < slack_at_ends
        };
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(is_near),
            "{found:?}\nis not\n{expected:?}\n{}",
            self.text
        );
    }
}

#[test]
fn random_tunes_exported_as_midi_come_back_with_the_same_notes() {
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let mut tune = |head: &str| {
            let mut bar = |_| {
                let cells = random.choice([1, 2, 3, 4, 5, 6, 8, 12, 16]).unwrap();
                (0..cells)
                    .map(|_| random.choice(['C', 'd', 'E', 'F', 'G', 'a', 'B', '.', '-']).unwrap())
                    .collect::<String>()
            };
            format!("{head}|{}|C-|", (0..5).map(&mut bar).collect::<Vec<_>>().join("|"))
        };
        let grid = [tune("`005"), tune("`104"), tune("`2")].join(" ");
        let original = Folder::with_song(&format!("format = 2\nbars = 6\nbpm = {}", 80 + 9 * seed), &grid);
        let expected = played(&original);
        // An end may be rounded by a fifth of a beat, as a player's would be.
        import(&original.read("out.mid"), "--quantise 2").plays(&expected, 0.16);
    }
}

#[test]
fn a_simple_tune_is_written_as_a_person_would_write_it() {
    let bar = |first: u32| [(60, first, 90), (64, first + 96, 90), (67, first + 192, 184)];
    let track =
        notes(0, &[&bar(0)[..], &bar(384), &[(62, 768, 128), (64, 896, 128), (65, 1024, 128)]].concat());
    let song = import(&midi(1, &[vec![], with(track, &[(0, b"\xff\x03\x0cFl\xfbte ''' #1")])]), "");
    assert_mentions(&song.text, &["]a.#.Flûte......1.#\n`0o4|CEG.|%|DEF|\n]p"]);
}

#[test]
fn a_passage_that_comes_again_is_a_section() {
    let phrase =
        |first: u32, key: u8| (0..16).map(move |beat| (key + (beat % 7) as u8, 1536 * first + 96 * beat, 96));
    let all: Vec<_> =
        [60, 65, 60, 70, 60, 65].into_iter().zip(0..).flat_map(|(key, first)| phrase(first, key)).collect();
    let song = import(&midi(0, &[notes(0, &all)]), "");
    assert_mentions(&song.text, &["order = \"a:4 b:4 a:4 c:4 a:4 b:4\""]);
    let expected: Vec<_> = all
        .iter()
        .map(|(key, start, _)| (u32::from(*key), f64::from(*start) / 192.0, f64::from(start + 96) / 192.0))
        .collect();
    song.plays(&expected, 0.02);
}

#[test]
fn tempo_and_meter_come_out_at_the_right_times() {
    let four = notes(0, &[(60, 96, 96), (62, 288, 96), (64, 480, 96), (65, 768, 96)]);
    let at = |times: [f64; 8]| {
        [
            (60, times[0], times[1]),
            (62, times[2], times[3]),
            (64, times[4], times[5]),
            (65, times[6], times[7]),
        ]
    };
    let with_first = |events: &[(u32, &[u8])]| import(&midi(1, &[four.clone(), with(vec![], events)]), "");
    // 120 when it is unstated, and in quarter notes even in 6/8. This signature is two bytes long.
    with_first(&[(0, b"\xff\x58\x02\x06\x03")]).plays(&at([0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 4.5]), 0.02);
    with_first(&[(384, b"\xff\x58\x04\x07\x03\x18\x08")])
        .plays(&at([0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 4.5]), 0.08);
    // A change in the middle of a beat, outside the first track.
    with_first(&[(240, &tempo(60.0))]).plays(&at([0.5, 1.0, 1.75, 2.75, 3.75, 4.75, 6.75, 7.75]), 0.11);
    // An absurd tempo in bar 1.
    with_first(&[(0, &tempo(6000.0)), (96, &tempo(120.0))])
        .plays(&at([0.01, 0.51, 1.01, 1.51, 2.01, 2.51, 3.51, 4.01]), 0.11);
    with_first(&[(0, &tempo(10.0))]).plays(&at([6.0, 12.0, 18.0, 24.0, 30.0, 36.0, 48.0, 54.0]), 0.02);
}

#[test]
fn loose_playing_keeps_its_time_unless_it_is_quantised_hard() {
    let file = midi(0, &[notes(0, &[(60, 7, 80), (62, 103, 80), (64, 185, 90), (65, 295, 89)])]);
    let starts =
        |options| played(&import(&file, options).folder).iter().map(|note| note.1).collect::<Vec<_>>();
    assert_all_near(&starts("--quantise 3"), &[7.0, 103.0, 185.0, 295.0].map(|tick| tick / 192.0), 0.006);
    assert_all_near(&starts("--quantise 60"), &[0.0, 0.5, 1.0, 1.5], 0.001);
}

#[test]
fn the_oddities_of_real_files_change_nothing() {
    let events: [(u32, &[u8]); 10] = [
        (0, b"\x80\x10\0"),
        (0, b"\x90\x3c\x64"),
        (10, b"\xf0\x02\x7e\xf7"),
        // Running status after a sysex and after a meta event, a key struck while on, and an off of velocity 0.
        (96, b"\x3c\x64"),
        (100, b"\xff\x01\x01x"),
        (192, b"\x3c\0"),
        (192, b"\xa0\x3c\x30"),
        (288, b"\x90\x40\x64"),
        (288, b"\x80\x40\0"),
        (384, b"\xb0\x07\x64"),
    ];
    let mut file = midi(0, &[with(vec![], &events)]);
    file.splice(14..14, *b"XFIH\0\0\0\x02ab");
    import(&file, "").plays(&[(60, 0.0, 0.5), (60, 0.5, 1.0), (64, 1.5, 1.53)], 0.11);
}

#[test]
fn the_pedal_holds_and_a_long_note_is_whole_and_the_wheel_slides() {
    let pedalled = with(notes(0, &[(72, 0, 20)]), &[(0, b"\xb0\x40\x7f"), (3840, b"\xb0\x40\0")]);
    import(&midi(0, &[pedalled]), "").plays(&[(72, 0.0, 20.0)], 0.02);
    let bent = with(notes(0, &[(81, 0, 384)]), &[(0, b"\xc0\x10"), (192, b"\xe0\x7f\x7f")]);
    let sound = import(&midi(0, &[bent]), "").folder.listen("");
    assert_near(sound.between(0.5, 0.9).key(), 81.0, 0.1, "before");
    assert_near(sound.between(1.2, 1.6).key(), 83.0, 0.1, "after");
}

#[test]
fn the_pieces_of_type_2_follow_each_other() {
    import(&midi(2, &[notes(0, &[(72, 0, 384)]), notes(0, &[(74, 0, 384)])]), "")
        .plays(&[(72, 0.0, 2.0), (74, 2.0, 4.0)], 0.02);
}

fn band() -> Vec<u8> {
    let chord =
        |channel: u8, root: u8| notes(channel, &[(root, 0, 384), (root + 4, 0, 384), (root + 7, 0, 384)]);
    let melody = notes(0, &[(84, 0, 96), (86, 96, 96), (88, 192, 192)]);
    let drums = notes(9, &[(36, 0, 10), (42, 0, 10), (38, 192, 10)]);
    midi(1, &[melody, chord(1, 62), chord(2, 61), notes(3, &[(36, 0, 192), (31, 192, 192)]), drums])
}

#[test]
fn the_melody_and_the_bass_stay_when_notes_must_go() {
    let small = import(&band(), "--chip 2a03");
    assert_mentions(&small.text, &["`0o6|CDE.|", "|CG|", "`3...d|7|", "`4|01|", "\nc"]);
    assert_mentions(&small.report, &["3 are in arpeggios", "3 are dropped"]);
    let large = import(&band(), "");
    assert_mentions(&large.text, &["vrc6"]);
    assert_mentions(&large.report, &["and 0 are dropped"]);
}

#[test]
fn options_choose_the_tracks_their_voices_and_the_bars() {
    let song = import(&band(), "--tracks 4:1");
    assert_mentions(&song.text, &["`1"]);
    song.plays(&[(36, 0.0, 1.0), (31, 1.0, 2.0)], 0.02);
    assert_mentions(
        &song.folder.chipgrid("import piece.dat --list").succeeds().stdout,
        &["4  piano: channel 4, 2 notes, G1 to C2"],
    );
    song.folder.chipgrid("import piece.dat -o b.toml --tracks 9").is_refused(&["no track 9, only 5"]);
    import(&midi(0, &[notes(0, &[(60, 0, 384), (72, 384, 384), (64, 768, 384)])]), "--bars 2-2")
        .plays(&[(72, 0.0, 2.0)], 0.02);
}

#[test]
fn a_file_that_is_cut_short_gives_what_it_has_with_a_warning() {
    let file = midi(0, &[notes(0, &[(72, 0, 192), (74, 192, 192), (76, 384, 192)])]);
    let song = import(&file[..file.len() - 14], "");
    assert_mentions(&song.report, &["warning", "track 1 is cut short"]);
    song.plays(&[(72, 0.0, 1.0), (74, 1.0, 2.0)], 0.02);
}

#[test]
fn a_piece_too_large_for_the_grid_says_which_bars_fit() {
    let mut random = Rng::with_seed(1);
    let mut line = |channel: u8| {
        notes(
            channel,
            &(0..32_000).map(|step| (40 + 12 * channel + random.u8(..24), 24 * step, 24)).collect::<Vec<_>>(),
        )
    };
    let folder = Folder::new();
    folder.write("long.mid", midi(1, &[line(0), line(1), line(2)]));
    let refusal = folder.chipgrid("import long.mid -o song.toml");
    refusal.is_refused(&["too large for the grid"]);
    let advice = refusal.stderr.split("; ").last().unwrap().replace(" fits", "");
    folder.chipgrid(&format!("import long.mid -o song.toml {}", advice.trim())).succeeds();
}

#[test]
fn nothing_is_replaced_unasked_and_other_kinds_of_file_get_advice() {
    let Import { folder, .. } = import(&band(), "");
    folder.write("song.toml", "mine");
    folder.chipgrid("import piece.dat -o song.toml").is_refused(&["song.toml", "--force"]);
    assert_eq!(folder.text("song.toml"), "mine");
    folder.chipgrid("import piece.dat -o song.toml --force").succeeds();
    folder.chipgrid("check piece.dat").is_refused(&["MIDI file", "chipgrid import"]);
    folder.write("a.ftm", b"FamiTracker Module\x40\x04\0\0");
    folder.chipgrid("import a.ftm -o b.toml").is_refused(&["export it as text"]);
    folder.chipgrid("import song.toml -o b.toml").is_refused(&["neither"]);
}

/// Two songs with these rows in pattern 0. A row is a tenth of a second. Instrument 0 is flat, and 1 has a release.
fn tracker(rows: &[(usize, &str)]) -> Vec<u8> {
    let rows: String = rows.iter().map(|(row, cells)| format!("ROW {row:02X} : {cells}\r\n")).collect();
    let song = format!(
        "TRACK 16 6 150 \"it \"\"is\"\"\"\r\nORDER 00 : 01 01 01 01 01 01\r\nORDER 01 : 00 00 00 00 00 00\r\nPATTERN 00\r\n{rows}"
    );
    let head = "# FamiTracker text export 0.4.2\r\nEXPANSION 8\r\nMACRO 0 0 -1 0 0 : 15 4 4 4 4 4 4 4 4 4 4 4 4 0\r\n\
        DPCMDEF 0 3 \"a\"\r\nDPCM : FF 00 0F\r\nINST2A03 0 -1 -1 -1 -1 -1 \"flat\"\r\nINST2A03 1 0 -1 -1 -1 -1 \"rings\"\r\n\
        KEYDPCM 0 3 0 0 12 0 0 -1\r\n";
    format!("{head}{song}{song}# End of export\r\n").into()
}

#[test]
fn a_tracker_song_keeps_its_pitches_its_pace_and_its_loop() {
    // A-3 is 440 Hz on a pulse, and an octave lower on the triangle.
    let rows = [
        (0, "A-3 00 . ... : ... .. . ... : A-3 00 . ..."),
        (4, "--- .. . F03"),
        (8, "C-4 .. . G02"),
        (12, "... .. . B01"),
    ];
    let song = import(&tracker(&rows), "");
    song.plays(&[(57, 1.6, 2.45), (69, 1.6, 2.0), (72, 2.2333, 2.45)], 0.02);
    assert_mentions(&song.text, &["loop = 2", "rate = 60", "it \"is\""]);
}

#[test]
fn fixed_and_relative_arpeggios_and_macros_on_noise_count_from_the_note() {
    let head = "MACRO 1 0 -1 -1 1 : 57 45\nMACRO 1 1 -1 -1 2 : 1 1 3\nMACRO 2 0 -1 -1 0 : 1 1 1\n\
        INST2A03 2 -1 0 -1 -1 -1 \"fixed\"\nINST2A03 3 -1 1 -1 -1 -1 \"relative\"\n\
        INST2A03 4 -1 -1 0 -1 -1 \"noise\"\nKEYDPCM";
    let row = "C-4 02 . ... : C-4 03 . ... : ... .. . ... : E-# 04 . ...";
    let text = String::from_utf8(tracker(&[(0, row)])).unwrap().replace("KEYDPCM", head);
    // C-4 is the tracker's note 48, and its noise goes round from F to 0.
    let song = import(text.as_bytes(), "");
    assert_mentions(&song.text, &["\"9 -3 0\"", "\"1 2 5\"", "\"1 -14 -13\""]);
}

#[test]
fn a_halt_stops_dead_where_a_release_rings() {
    let level = |end: &str| {
        let song = import(&tracker(&[(0, "A-4 01 . ..."), (4, &format!("{end} .. . ..."))]), "");
        let sound = song.folder.listen("");
        sound.between(2.06, 2.18).rms() / sound.between(1.7, 1.9).rms()
    };
    assert_near(level("==="), pulse_level(4.0) / pulse_level(15.0), 0.03, "released");
    assert!(level("---") < 0.02);
}

#[test]
fn samples_are_written_beside_the_song_and_what_is_lost_is_counted() {
    let row = "A-3 00 . 744 : ... .. . 744 : ... .. . ... : ... .. . ... : C-3 00 . ... : C-3 00 . ...";
    let folder = Folder::new();
    folder.write("piece.txt", tracker(&[(0, row)]));
    let report = folder.chipgrid("import piece.txt -o song.toml").succeeds().stderr;
    let text = folder.text("song.toml");
    assert_eq!(folder.read("song-0.dmc"), [0xff, 0, 0x0f]);
    assert_mentions(&text, &["rate = \"c\""]);
    assert_mentions(&report, &["effect 7 (2)", "notes of the MMC5 (1)", "song 1 of 2"]);
    folder.chipgrid("import piece.txt -o all --all").succeeds();
    assert_mentions(&folder.chipgrid("check all/piece-2.toml").succeeds().stderr, &["ok"]);
    folder.chipgrid("check piece.txt").is_refused(&["FamiTracker text"]);
    folder.write("bad.txt", tracker(&[(0, "H-3 00 . ...")]));
    folder.chipgrid("import bad.txt -o b.toml").is_refused(&["line 13", "`H-3` is not a note"]);
}
