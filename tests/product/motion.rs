//! Smooth motion, frame by frame, and each effect by its definition.

use crate::support::*;
use std::f64::consts::TAU;

const SMOOTH: &str = "format = 2\nmotion = 'smooth'";
const STEPPED: &str = "format = 2";
const BLACK: u32 = 0x000000;
const WHITE: u32 = 0xfcfcfc;
const RED: u32 = 0xf83800;
const ORANGE: u32 = 0xfca044;
const DARK_RED: u32 = 0x881400;

/// The picture in the middle of each sixtieth of a second.
fn frames(settings: &str, grid: &str, count: usize) -> Vec<Picture> {
    let mut engine = engine(settings, grid, 48_000);
    let frame = |index| {
        engine.render(&mut vec![0.0; if index == 0 { 400 } else { 800 }]);
        Picture { width: 160, height: 120, pixels: engine.pixels() }
    };
    (0..count).map(frame).collect()
}

fn lefts(settings: &str, grid: &str, count: usize) -> Vec<f64> {
    frames(settings, grid, count).iter().map(|frame| frame.bounds(WHITE).unwrap()[0] as f64).collect()
}

/// From a frame on, each is within half a pixel of a straight line.
#[track_caller]
fn assert_even(places: &[f64], from: usize, pixels_a_frame: f64) {
    let errors: Vec<f64> =
        (from..places.len()).map(|frame| places[frame] - pixels_a_frame * frame as f64).collect();
    let spread =
        errors.iter().copied().fold(f64::MIN, f64::max) - errors.iter().copied().fold(f64::MAX, f64::min);
    assert!(spread <= 1.01, "{places:?}");
}

const SQUARE: &str = "[sprites]\nz = '#'\ny = '.#'";

#[test]
fn a_sprite_glides_at_an_even_speed_whatever_the_clock_and_the_swing() {
    for (rate, swing) in [(1, 50), (1, 75), (2, 66), (3, 70), (8, 50)] {
        let grid = format!("D1 *|1 D1...{rate}Cw *YYY.O.41z");
        let places = lefts(&format!("{SMOOTH}\nswing = {swing}\n{SQUARE}"), &grid, 200);
        // A block every so many ticks, and a tick is 7.5 frames.
        assert_even(&places, 16 * rate + 8, 5.0 / 7.5 / rate as f64);
    }
}

#[test]
fn without_the_setting_it_moves_only_on_ticks() {
    let places = lefts(SQUARE, "D1 *|1 D1Cw *O.41z", 30);
    assert_eq!(
        [places[6], places[8], places[14], places[15], places[21], places[23]],
        [0.0, 5.0, 5.0, 10.0, 10.0, 15.0]
    );
}

#[test]
fn a_wrap_cuts() {
    let places = lefts(&format!("{SMOOTH}\n{SQUARE}"), "D1 *|1 D1C8 *O.41z", 62);
    assert!(places[59] >= 34.0 && places[60] == 0.0, "{places:?}");
}

#[test]
fn what_appears_on_a_tick_is_whole_in_that_ticks_first_frame() {
    let shown = frames(SMOOTH, "D1 *|1f4 D4 *[001wo", 32);
    assert!(shown[29].places(WHITE).len() < 160 * 120 / 2);
    assert_eq!(shown[30].places(WHITE).len(), 160 * 120);
}

#[test]
fn a_scroll_and_a_dissolve_spread_evenly_over_the_time_between_their_bangs() {
    assert_even(&lefts(&format!("{SMOOTH}\nswing = 70"), "*[041 . D4 *|1ek", 200), 40, 20.0 / 30.0);
    let left: Vec<f64> = frames(SMOOTH, "*[001wo . D1 *|1f1", 100)
        .iter()
        .map(|frame| frame.places(WHITE).len() as f64)
        .collect();
    for (frame, left) in left.iter().enumerate() {
        assert_near(left / 19_200.0, 1.0 - frame as f64 / 120.0, 0.006, frame);
    }
}

#[test]
fn a_map_camera_glides() {
    let folder = Folder::new();
    let text = include_str!("../../songs/fern-valley.toml");
    let maps = &text[text.find("[maps]").unwrap()..];
    let maps = maps
        .lines()
        .take(2)
        .collect::<Vec<_>>()
        .join("\n")
        .replace("maps/", concat!(env!("CARGO_MANIFEST_DIR"), "/songs/maps/"));
    let shot = |settings: &str, grid: &str, seconds: &str| {
        folder.write_song(&format!("{settings}\n{maps}"), grid);
        folder.render(&format!("a.png --scale 1 --seconds {seconds}"));
        Picture::read(&folder.path("a.png"))
    };
    // The frame at 25/60 s is 3⅓ ticks in. At 15 pixels a tick, and a tick behind, that is 35 pixels.
    let moving = shot(SMOOTH, "D1 *{0..f", "0.43");
    moving.assert_is(&shot(STEPPED, "D1 *{0.......z", "0.1"));
    assert_ne!(moving.pixels, shot(STEPPED, "D1 *{0.......y", "0.1").pixels);
}

/// Different all over, on the middle layer.
const CARD: &str = "*[22244 . *[k38a3 . *[6f45y . *(gc1a . */001vn .";

fn card() -> Picture {
    draw(STEPPED, CARD, 1)
}

fn with_effect(effect: &str, ticks: usize) -> Picture {
    draw(STEPPED, &format!("{CARD} D1 *|1{effect}"), ticks)
}

fn card_from(source: impl Fn(i32, i32) -> (i32, i32)) -> Picture {
    let card = card();
    Picture::from_fn(160, 120, |x, y| match source(x as i32, y as i32) {
        (x @ 0..160, y @ 0..120) => card.at(x as usize, y as usize),
        _ => BLACK,
    })
}

fn share_that_differs(first: &Picture, second: &Picture) -> f64 {
    first.pixels.iter().zip(&second.pixels).filter(|(first, second)| first != second).count() as f64
        / 19_200.0
}

#[test]
fn a_mirror_shows_one_half_twice_and_a_kaleidoscope_is_the_same_at_each_turn() {
    with_effect("m1", 1).assert_is(&card_from(|x, y| (x.min(159 - x), y)));
    with_effect("m2", 1).assert_is(&card_from(|x, y| (x, y.min(119 - y))));
    with_effect("m3", 1).assert_is(&card_from(|x, y| (x.min(159 - x), y.min(119 - y))));
    let four = with_effect("m4", 1);
    let turned = Picture::from_fn(160, 120, |x, y| {
        if (20..140).contains(&x) { four.at(20 + y, 139 - x) } else { four.at(x, y) }
    });
    assert!(share_that_differs(&four, &turned) < 0.01 && four.places(RED).len() > 200);
}

#[test]
fn zoom_and_rotate_work_about_the_middle_and_feed_back() {
    let spun = |scale: f64, degrees: f64| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        card_from(|x, y| {
            let [x, y] = [f64::from(x) - 79.5, f64::from(y) - 59.5].map(|side| side / scale);
            ((80.0 + x * cos + y * sin).floor() as i32, (60.0 + y * cos - x * sin).floor() as i32)
        })
    };
    for (effect, scale, degrees) in
        [("zk", 1.2, 0.0), ("zk-", 1.0 / 1.2, 0.0), ("ru", 1.0, 30.0), ("ru-", 1.0, -30.0)]
    {
        assert!(share_that_differs(&with_effect(effect, 1), &spun(scale, degrees)) < 0.01, "{effect}");
    }
    assert!(share_that_differs(&with_effect("zk", 2), &spun(1.44, 0.0)) < 0.05);
    assert!(share_that_differs(&with_effect("zk", 2), &spun(1.2, 0.0)) > 0.1);
}

#[test]
fn a_wave_a_mosaic_and_a_shake_last_a_tick_and_leave_the_layer_as_it_was() {
    let sway = |y: i32| (6.0 * (TAU * f64::from(y) / 40.0).sin()).round() as i32;
    with_effect("u6", 1).assert_is(&card_from(|x, y| ((x - sway(y)).rem_euclid(160), y)));
    with_effect("x8", 1).assert_is(&card_from(|x, y| (x / 8 * 8 + 4, y / 8 * 8 + 4)));
    let [left, top, ..] = draw(STEPPED, "*[gc1 . *|1ja", 1).bounds(WHITE).unwrap();
    assert_near((left as f64 - 80.0).hypot(top as f64 - 60.0), 10.0, 0.8, "the jolt");
    for effect in ["u6", "x8", "ja", "m1", "p4", "g0", "t1", "o0", "a"] {
        draw(STEPPED, &format!("{CARD} *|1{effect}"), 2).assert_is(&card());
    }
}

#[test]
fn colours_cycle_by_hue_and_darken_along_their_ramp() {
    assert_eq!(draw(STEPPED, "*[003wo . D1 *|1p4", 1).at(0, 0), ORANGE);
    assert_eq!(draw(STEPPED, "*[003wo . D1 *|1p4", 2).at(0, 0), 0xf8b800);
    assert_eq!(draw(STEPPED, "*[002wo . *|1dg", 1).places(DARK_RED).len(), 19_200);
    assert_eq!(draw(STEPPED, "*[002wo . *|1d4", 1).places(DARK_RED).len(), 19_200 / 4);
    for palette in 0..4 {
        let grid = format!("V{palette}0 *[003wo . D1 *|1dg");
        assert_eq!(draw(STEPPED, &grid, 8).pixels, draw(STEPPED, &format!("V{palette}0"), 1).pixels);
    }
}

#[test]
fn each_pattern_moves_on_every_frame_keeps_to_the_beat_and_has_shades_in_every_palette() {
    for pattern in 0..7 {
        let grid = format!("D1 *|0g{pattern}");
        let slow = frames(SMOOTH, &grid, 31);
        assert!(slow.windows(2).all(|pair| pair[0].pixels != pair[1].pixels), "{pattern}");
        assert!(
            share_that_differs(&slow[30], &frames(&format!("{SMOOTH}\nbpm = 240"), &grid, 16)[15]) < 0.02,
            "{pattern}"
        );
        for palette in 0..4 {
            let colours: std::collections::BTreeSet<u32> =
                draw(STEPPED, &format!("V{palette} {grid}"), 1).pixels.into_iter().collect();
            assert!(colours.len() >= 3, "{pattern} in {palette}");
        }
    }
}

#[test]
fn the_oscilloscope_the_spectrum_and_the_roll_show_the_note() {
    // 440 Hz is 7.04 cycles in the screen's 16 ms, at 30 pixels each way.
    let scope = draw(STEPPED, "*P04A0 . D1 *|1o0", 1);
    assert_eq!(scope.bounds(WHITE), Some([0, 30, 160, 61]));
    assert_eq!((1..160).filter(|x| scope.at(*x, 30) == WHITE && scope.at(x - 1, 30) != WHITE).count(), 7);
    // It is three octaves above 55 Hz, and a square wave has no second harmonic.
    let spectrum = draw(STEPPED, "*P04A0 . D1 *|1a", 1);
    let bar = |band: usize| (0..120).filter(|y| spectrum.at(5 * band, *y) == WHITE).count();
    assert_eq!([bar(11), bar(12), bar(16)], [1, 60, 1]);
    assert_near(bar(18) as f64, 60.0 * (1.0 - decibels(3.0) / 36.0), 1.0, "the third harmonic");
    assert_eq!(draw(STEPPED, "*P04C2 . D1 *|1k3", 4).bounds(0x00e8d8), Some([148, 56, 6, 2]));
}

#[test]
fn intensity_gives_a_voices_pitch_while_it_sounds() {
    for (what, cells) in [('n', "ff."), ('o', "44."), ('p', "ii."), ('r', "88.")] {
        assert_eq!(trace(STEPPED, &format!("*P04f2 . I0.{what} ."), (0, 3), 3), cells);
    }
}

#[test]
fn a_scroll_can_lose_what_leaves_and_a_title_can_cross_the_screen() {
    assert_eq!(draw(STEPPED, "*[001 . *|1w3-", 1).places(WHITE).len(), 10);
    assert_eq!(draw(STEPPED, "*[001 . *|1w3", 1).places(WHITE).len(), 25);
    let left = |ticks| draw(STEPPED, "*[g01 . D1 *|1t2", ticks).bounds(WHITE).map(|bounds| bounds[0]);
    assert_eq!([1, 4, 5, 6, 8].map(left), [None, Some(120), Some(80), Some(40), None]);
}

#[test]
fn a_ring_can_be_a_disc_and_a_sprite_can_grow_and_animate() {
    let area = draw(STEPPED, "*(gc141z", 1).places(WHITE).len() as f64;
    assert_near(area, TAU / 2.0 * 20.5 * 20.5, 20.0, "a disc");
    let settings = format!("{STEPPED}\n{SQUARE}");
    assert_eq!(draw(&settings, "*O001z..7", 1).bounds(WHITE), Some([0, 0, 7, 7]));
    assert_eq!(
        draw(&settings, "*O001z..7=4", 1).bounds(WHITE),
        Some([0, 0, 2, 2]),
        "the 7 is the name of a variable"
    );
    let left = |ticks| draw(&settings, "D1 *|1 D1 *O001y...21", ticks).bounds(WHITE).unwrap()[0];
    assert_eq!([1, 2, 3].map(left), [2, 0, 2]);
}

#[test]
fn a_songs_own_palette_reaches_the_screen_and_a_gif() {
    let settings = format!("{STEPPED}\n[palettes]\na = '#102030 #aabbcc'");
    assert_eq!(draw(&settings, "Va *[003", 1).pixels[4..6], [0xaabbcc, 0x102030]);
    let folder = Folder::with_song(&settings, "121)0a ..V.");
    folder.render("a.gif --ticks 2 --scale 1");
    folder.tool("ffmpeg", "-loglevel error -i a.gif -update 1 last.png");
    assert_eq!(Picture::read(&folder.path("last.png")).at(0, 0), 0x102030);
    let bad = Folder::with_song("[palettes]\na = '#102030 teal'", ".");
    bad.chipgrid("check song.toml").is_refused(&["line 5", "`teal` is not a colour"]);
}

#[test]
fn check_warns_of_more_than_three_large_flashes_a_second() {
    let warns = |bpm: u32, size: &str| {
        let folder = Folder::with_song(&format!("bpm = {bpm}\nbars = 4"), &format!("D1 *|1 D4 *[001{size}"));
        folder.chipgrid("check song.toml").succeeds().stderr.contains("flashes")
    };
    assert_eq!([warns(220, "wo"), warns(170, "wo"), warns(220, "w8")], [true, false, false]);
}
