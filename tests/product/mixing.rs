//! The desk and the ramps, measured on rendered sound.

use crate::support::{Folder, Sound, assert_all_near, assert_mentions, assert_near, decibels, engine, song};
use chipgrid::{Engine, Song};

const RATE: f64 = 48_000.0;
/// A square wave at 440.4 Hz that is struck once and held.
const HELD: &str = "`004.f2|A|.|.|.|.|.|.|.|";

fn sides(engine: &mut Engine, seconds: f64) -> [Sound; 2] {
    let mut frames = vec![[0.0; 2]; (seconds * RATE) as usize];
    engine.render_stereo(&mut frames);
    [0, 1].map(|side| Sound { samples: frames.iter().map(|frame| frame[side].into()).collect(), rate: RATE })
}

fn play(grid: &str, tables: &str, seconds: f64) -> [Sound; 2] {
    let song = Song::from_toml(&(song("format = 2", grid) + tables)).unwrap();
    sides(&mut Engine::new(&song, RATE as u32).unwrap(), seconds)
}

#[test]
fn centred_and_dry_is_the_consoles_own_mix() {
    let band = "`0|ACEG|\n`1|E.G.|\n`2|A.E.|\n`3|5767|\n`4|0.1.|";
    let [plain, _] = play(band, "", 1.0);
    let [left, right] = play(&format!("{band}\nE0ph.E1pi.E2p..E3e0.E4l0"), "[mix]\npan = 'hi.'", 1.0);
    assert!(plain.peak() > 0.2 && left == plain && right == plain);
}

#[test]
fn a_pan_keeps_its_power_and_a_hard_one_leaks_nothing() {
    let centre = play(HELD, "", 0.5)[0].between(0.2, 0.5).rms();
    for (cell, side) in [('0', -1.0), ('8', -9.0 / 17.0), ('r', 9.0 / 17.0), ('z', 1.0)] {
        let levels =
            play(&format!("{HELD}\nE0p{cell}"), "", 0.5).map(|side| side.between(0.2, 0.5).rms() / centre);
        let angle = (1.0 + side) * std::f64::consts::FRAC_PI_4;
        assert_all_near(&levels, &[angle.cos(), angle.sin()].map(|gain| gain * 2f64.sqrt()), 0.002);
    }
    // Voices that bend each other in the console's mixer do not, from opposite sides.
    for (voice, other, pan) in
        [("`0|A|", "`1|E|", "0z"), ("`2|A|", "`3|8|", "..0z"), ("`3|8|", "`4|0|", "...0z")]
    {
        let tables = format!("[mix]\npan = '{pan}'");
        let [left, right] = play(&format!("{voice}\n{other}"), &tables, 0.3);
        let [alone, _] = play(voice, &tables, 0.3);
        assert!(
            alone.peak() > 0.05 && right.peak() > 0.05 && left.largest_difference(&alone) < 1e-6,
            "{voice}"
        );
    }
}

#[test]
fn the_low_pass_is_a_butterworth_at_its_stated_cutoff_and_adds_no_alias() {
    let open = play(HELD, "", 1.2)[0].between(0.2, 1.2);
    let closed = play(&format!("{HELD}\nE0lk"), "", 1.2)[0].between(0.2, 1.2);
    let pitch = open.pitch();
    for hertz in [pitch, 3.0 * pitch, 9.0 * pitch] {
        let expected = -10.0 * (1.0 + (hertz / 1000.0).powi(4)).log10();
        assert_near(decibels(closed.level_at(hertz) / open.level_at(hertz)), expected, 0.5, hertz);
    }
    let high = play("`006.f2|A|\nE0l1.E0p4", "", 1.2)[0].between(0.2, 1.2);
    let pitch = high.pitch();
    let is_between_harmonics = |hertz: f64| (hertz / pitch - (hertz / pitch).round()).abs() * pitch > 60.0;
    let spectrum = high.spectrum();
    let strongest = |keeps: &dyn Fn(f64) -> bool| {
        spectrum.iter().filter(|(hertz, _)| keeps(*hertz)).map(|(_, level)| *level).fold(0.0, f64::max)
    };
    let alias =
        decibels(strongest(&|hertz| hertz < 20_000.0 && is_between_harmonics(hertz)) / strongest(&|_| true));
    assert!(alias < -100.0, "{alias} dBc");
}

#[test]
fn echoes_answer_left_then_right_in_time_and_die_away() {
    let grid = "`203|A-..............|.|.|.|\nE2ez";
    let [left, right] = play(grid, "[mix]\necho_ticks = 4\nfeedback = 50", 2.4);
    let dry = left.between(0.01, 0.12).rms();
    let levels = |side: &Sound| [0.5, 1.0, 1.5, 2.0].map(|at| side.between(at + 0.01, at + 0.12).rms() / dry);
    assert_all_near(&levels(&left), &[1.0, 0.0, 0.25, 0.0], 0.01);
    assert_all_near(&levels(&right), &[0.0, 0.5, 0.0, 0.125], 0.01);
    assert!(left.between(0.5, 0.7).largest_difference(&left.between(0.0, 0.2)) < 1e-4);

    let [loudest, _] = play("`0|A|\n`1|A|\nE0ez.E1ez", "[mix]\necho_ticks = 0.25\nfeedback = 90", 20.0);
    assert!(loudest.between(15.0, 20.0).peak() <= 1.05 * loudest.between(5.0, 10.0).peak());
}

#[test]
fn the_level_moves_without_a_click_and_ramps_evenly_in_decibels() {
    let triangle = "`202|A|.|.|.|.|.|.|.|";
    let whole = play(triangle, "", 6.0)[0].clone();
    let mut playing = engine("format = 2", triangle, RATE as u32);
    playing.command_at(24_000, "level:off").unwrap();
    playing.command_at(48_000, "level:-6").unwrap();
    playing.command_at(95_000, "level:-30:1").unwrap();
    let [faded, _] = sides(&mut playing, 6.0);
    let level = |at: f64| {
        decibels(faded.between(at - 0.02, at + 0.02).rms() / whole.between(at - 0.02, at + 0.02).rms())
    };
    assert_all_near(
        &[0.4, 1.5, 2.5, 3.0, 3.5, 5.0].map(level),
        &[0.0, -6.0, -12.0, -18.0, -24.0, -30.0],
        0.2,
    );
    assert_eq!(faded.between(0.7, 0.99).peak(), 0.0);
    assert!(faded.between(0.1, 6.0).largest_step() <= whole.between(0.1, 6.0).largest_step());
}

#[test]
fn a_tempo_ramp_takes_its_bars_and_a_change_of_phase_keeps_the_tempo() {
    let onsets = |command| {
        let mut playing = engine("format = 2", "D4\n*N7", RATE as u32);
        playing.command(command).unwrap();
        sides(&mut playing, 5.0)[0].onsets()
    };
    let tick = |t: usize| 15.0 / (120.0 + 60.0 * ((t + 1) as f64 / 32.0).min(1.0));
    let expected: Vec<f64> = (0..12).map(|beat| (0..4 * beat).map(tick).sum()).collect();
    assert_all_near(&onsets("bpm:180:2")[..12], &expected, 0.001);
    assert_all_near(&onsets("phase:-7")[..4], &[0.0, 0.493, 0.993, 1.493], 0.001);
}

#[test]
fn a_saved_state_holds_the_echo_and_the_sweep() {
    let grid = "`0|ACEG|\n...Cw\nE0l.\nE0ek.E0p3";
    let mut first = engine("format = 2", grid, RATE as u32);
    first.command("level:-20:4").unwrap();
    sides(&mut first, 0.71);
    let mut second = engine("format = 2", grid, RATE as u32);
    second.restore(&first.save()).unwrap();
    assert!(sides(&mut first, 1.0) == sides(&mut second, 1.0));
}

#[test]
fn exports_are_stereo_when_the_song_is_and_keep_its_echoes() {
    let channels = |folder: &Folder, name| folder.probe(name)["streams"][0]["channels"].clone();
    let folder = Folder::with_song("format = 2\nbars = 1", "`0|..............A-|\nE0lc");
    folder.render("a.wav");
    assert_eq!(channels(&folder, "a.wav"), 1);

    folder.write_song("format = 2\nbars = 1", "`0|..............A-|\nE0ez");
    for name in ["a.wav", "a.flac", "a.ogg", "a.mp3"] {
        folder.render(name);
        assert_eq!(channels(&folder, name), 2, "{name}");
    }
    // The note is at 1.75 s, and its first echo three ticks later.
    let tail = folder.listen("--tail 1");
    let note = tail.between(1.76, 1.87).rms();
    assert_near(tail.between(2.135, 2.245).rms() / note, 1.0, 0.02, "the echo in the tail");
    assert_near(
        folder.listen("--seamless").between(0.135, 0.245).rms() / note,
        1.0,
        0.02,
        "the echo in the loop",
    );
    assert_mentions(&folder.render("a.nsf"), &["leaves out: echo"]);

    folder.write_song("format = 2\nhardware = true", "`0|A|\nE0p0");
    assert_mentions(&folder.chipgrid("check song.toml").stderr, &["no pan", "leaves it out"]);
}

#[test]
fn a_command_that_pans_makes_an_export_stereo_however_it_comes_to_be_written() {
    let cases = [
        ("D1\n*;set:a:1", 1),
        ("D1\n*;pan:0:z", 2),
        ("..p\nD1J\n*;xan:0:z", 2),
        // The X reaches the command only on the second tick.
        (".C2\n00Xp\nD1\n*;xan:0:z", 2),
    ];
    for (grid, channels) in cases {
        let folder = Folder::with_song("format = 2\nbars = 1", &format!("{grid}\n\n`0|A|"));
        folder.render("a.wav");
        assert_eq!(folder.probe("a.wav")["streams"][0]["channels"], channels, "{grid}");
    }
}

#[test]
fn blackout_hides_the_picture_and_clear_empties_it() {
    let mut playing = engine("format = 2", "D1\n*[00211", RATE as u32);
    let mut after = |command| {
        sides(&mut playing, 0.01);
        playing.command(command).unwrap();
        playing.pixels()[0]
    };
    assert_eq!(["blackout", "blackout", "clear"].map(&mut after), [0, 0xf83800, 0]);
}

#[test]
fn every_stock_snippet_is_free_of_mistakes_and_sounds_or_draws() {
    let files: Vec<_> =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/songs/snippets")).unwrap().collect();
    assert!(files.len() >= 16);
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let snippet = Song::open(&path).unwrap();
        assert_eq!(snippet.warnings().iter().map(ToString::to_string).collect::<String>(), "");
        let mut playing = Engine::new(&snippet, RATE as u32).unwrap();
        let peak = sides(&mut playing, 2.0)[0].peak();
        assert!((0.05..1.0).contains(&peak) || playing.pixels().iter().any(|pixel| *pixel != 0), "{path:?}");
    }
}
