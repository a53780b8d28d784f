//! The reference page on values, notes and colours, measured on sound and pixels.

use crate::support::*;

const DIVIDERS: [usize; 16] = [4, 8, 16, 32, 64, 96, 128, 160, 202, 254, 380, 508, 762, 1016, 2034, 4068];

grids! { "";
    results_wrap_after_z { "9Ar", 1 => "9Ar .0"; "zA2", 1 => "zA2 .1"; }
    a_capital_in_an_input_is_a_value { "1AG", 1 => "1AG .h"; }
    intensity_is_written_from_0_to_f { "*P04A2 I0", (0, 2) => "ff0"; }
}

#[test]
fn the_36_symbols_count_from_0_to_35() {
    for (value, symbol) in DIGITS.chars().enumerate() {
        let width = draw("", &format!("*$00{symbol}1 ..{}", "1".repeat(40)), 1).places(NES[1]).len() / 4;
        assert_eq!(width, value, "{symbol}");
    }
}

fn key_of(note: char) -> i32 {
    play_raw("", &format!("*P04{note}"), TICK).keys(TICK)[0]
}

#[test]
fn the_twelve_notes_climb_from_middle_c() {
    assert_eq!("CcDdEFfGgAaB".chars().map(key_of).collect::<Vec<_>>(), (60..72).collect::<Vec<_>>());
}

#[test]
fn e_is_f_and_b_is_the_c_above() {
    assert_eq!([key_of('e'), key_of('b')], [65, 72]);
}

#[test]
fn digits_and_later_letters_count_semitones_from_c() {
    for value in (0..10).chain(17..36) {
        let expected = 60 + value as i32;
        assert_eq!([digit(value), digit(value).to_ascii_uppercase()].map(key_of), [expected; 2]);
    }
}

#[test]
fn a_sum_of_twelve_sent_to_a_note_plays_c_sharp() {
    assert_eq!(play_raw("", "...6A6 *P04", TICK).keys(TICK), [61]);
}

#[test]
fn every_note_of_octaves_0_to_8_sounds_at_the_nearest_timer() {
    for (operator, steps) in [('P', 16.0), ('W', 32.0)] {
        for key in 12..120 {
            let octave = key / 12 - 1;
            let note = "CcDdEFfGgAaB".as_bytes()[key % 12] as char;
            let sound = play_raw("", &format!("*{operator}0{octave}{note}0"), 0.3).between(0.02, 0.3);
            let expected = chip_hertz(key as f64, steps);
            assert_near(sound.pitch(), expected, expected * 2e-4, format!("{operator} {note}{octave}"));
        }
    }
}

#[test]
fn an_empty_octave_is_4_a_higher_one_is_8_and_pitch_stops_at_b8() {
    let key = |inputs: &str| play_raw("", &format!("*P0{inputs}"), TICK).keys(TICK)[0];
    assert_eq!([".A", "9C", "zC", "8z", "8b"].map(key), [69, 108, 108, 119, 119]);
}

#[test]
fn the_four_duties_have_their_widths_on_pulses_and_chords() {
    for (duty, width) in [0.125, 0.25, 0.5, 0.75, 0.125].into_iter().enumerate() {
        for grid in [format!("*P03A0{duty}"), format!("*G03A00{duty}")] {
            assert_near(play_raw("", &grid, 2.0).duty(), width, 0.01, grid);
        }
    }
}

#[test]
fn a_square_has_only_odd_harmonics_and_75_percent_sounds_like_25() {
    let harmonics = |duty| {
        let sound = play_raw("", &format!("*P04A0{duty}"), 0.5);
        [1.0, 2.0, 3.0].map(|harmonic| sound.level_at(harmonic * chip_hertz(69.0, 16.0)))
    };
    let [first, second, third] = harmonics(2);
    assert_all_near(&[second / first, third / first], &[0.0, 1.0 / 3.0], 0.002);
    assert_all_near(&harmonics(3), &harmonics(1), 1e-4);
}

#[test]
fn the_eight_chords_step_upward_fifty_times_a_second() {
    let chords: [&[i32]; 8] = [
        &[0, 12],
        &[0, 7, 12],
        &[0, 4, 7],
        &[0, 3, 7],
        &[0, 5, 7],
        &[0, 4, 7, 11],
        &[0, 3, 7, 10],
        &[0, 3, 6],
    ];
    for chord in 0..9 {
        let expected: Vec<_> = chords[chord % 8].iter().cycle().take(100).map(|step| 72 + step).collect();
        assert_eq!(play_raw("", &format!("*G05C{chord}0"), 2.0).keys(0.02), expected, "chord {chord}");
    }
}

/// How unlike a sound is to itself some seconds later: near 0 for a repeat, and about 1.4 for noise.
fn change_after(sound: &Sound, seconds: f64) -> f64 {
    let lag = (seconds * sound.rate) as usize;
    let fraction = (seconds * sound.rate).fract();
    let later = sound.samples[lag..].windows(2).map(|pair| pair[0] + fraction * (pair[1] - pair[0]));
    let samples = later.zip(&sound.samples).map(|(later, now)| later - now).collect();
    Sound { samples, rate: sound.rate }.rms() / sound.rms()
}

/// Noise at a sample rate that can follow it.
fn noise(pitch: usize, mode: usize, seconds: f64) -> Sound {
    let rate = if pitch < 8 { 384_000 } else { 48_000 };
    let mut engine = engine("filter = 'none'", &format!("*N0{}0{mode}", digit(pitch)), rate);
    Sound::from_engine(&mut engine, rate, 0.02 + seconds).without_drift().between(0.01, 0.02 + seconds)
}

#[test]
fn metallic_noise_loops_after_93_steps_of_each_divider() {
    for (pitch, divider) in DIVIDERS.into_iter().enumerate() {
        let period = 93.0 * divider as f64 / CPU_HZ;
        let sound = noise(pitch, 1, 4.0 * period);
        assert!(change_after(&sound, period) < 0.3, "pitch {pitch} does not repeat");
        for shorter in [period / 3.0, period / 2.0, period * 92.0 / 93.0] {
            assert!(change_after(&sound, shorter) > 0.6, "pitch {pitch} repeats too soon");
        }
    }
}

#[test]
fn plain_noise_loops_after_32767_steps() {
    let step = 64.0 / CPU_HZ;
    let sound = noise(4, 0, 40_000.0 * step);
    assert!(change_after(&sound, 32_767.0 * step) < 0.1);
    for steps in [93.0, 32_766.0, 32_767.0 / 7.0, 32_767.0 / 31.0, 32_767.0 / 151.0] {
        assert!(change_after(&sound, steps * step) > 1.0, "it repeats after {steps} steps");
    }
}

#[test]
fn noise_pitch_colour_and_background_wrap_at_16() {
    assert!(play("", "*N0h0", 0.1) == play("", "*N010", 0.1));
    assert!(play("", "*N0g0", 0.1) == play("", "*N000", 0.1));
    draw("", "V0i *[00g *[10h", 1).assert_is(&screen_with(&[
        [0, 0, 160, 120, 2],
        [0, 0, 5, 5, 0],
        [5, 0, 5, 5, 1],
    ]));
}

#[test]
fn the_palette_recolours_all_sixteen_colours_already_drawn() {
    let boxes: String = (0..16).map(|colour| format!("*[{0}0{0} ", digit(colour))).collect();
    for (palette, colours) in PALETTES.iter().enumerate() {
        let picture = Folder::with_song("", &format!("{boxes} 121)0{palette} ..V")).look(2);
        assert_eq!((0..16).map(|x| picture.at(5 * x, 0)).collect::<Vec<_>>(), colours);
    }
}

#[test]
fn the_screen_is_32_by_24_blocks_of_5_pixels() {
    let picture = Folder::with_song("", "*[002 *[vn3").look(1);
    picture.assert_is(&screen_with(&[[0, 0, 5, 5, 2], [155, 115, 5, 5, 3]]));
}

#[test]
fn layer_2_is_in_front_of_1_the_usual_one_and_0_is_behind() {
    let expected = screen_with(&[[0, 0, 15, 5, 4], [0, 0, 10, 5, 3], [0, 0, 5, 5, 2]]);
    draw("", "*[002112 *[00321 *[004310", 1).assert_is(&expected);
}
