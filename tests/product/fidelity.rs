//! The sound's quality: filters, gain, aliases, clicks and drift.

use crate::support::*;
use std::f64::consts::PI;

#[test]
fn the_filters_match_their_analogue_formulas() {
    let high_pass = |corner: f64, hertz: f64| hertz / hertz.hypot(corner);
    let low_pass = |corner: f64, hertz: f64| corner / hertz.hypot(corner);
    for rate in [44_100, 96_000] {
        for (note, key, harmonic) in
            [("1A", 33, 1), ("2A", 45, 1), ("4A", 69, 1), ("8C", 108, 1), ("8C", 108, 3)]
        {
            let hertz = f64::from(harmonic) * chip_hertz(key.into(), 16.0);
            let level = |settings: &str| {
                let mut engine = engine(settings, &format!("*P0{note}0"), rate);
                decibels(Sound::from_engine(&mut engine, rate, 0.5).between(0.1, 0.5).level_at(hertz))
            };
            let found =
                ["", "filter = 'famicom'", "filter = 'nes'"].map(|f| level(f) - level("filter = 'none'"));
            let nes = high_pass(90.0, hertz) * high_pass(440.0, hertz) * low_pass(14_000.0, hertz);
            assert_all_near(
                &found,
                &[high_pass(37.0, hertz), high_pass(37.0, hertz), nes].map(decibels),
                0.3,
            );
        }
    }
}

#[test]
fn gain_is_in_decibels() {
    let level = |gain: f64| decibels(play(&format!("gain = {gain}"), "*P04A0", 0.2).rms());
    assert_all_near(&[level(-12.0) - level(0.0), level(4.5) - level(0.0)], &[-12.0, 4.5], 0.01);
}

#[test]
fn two_pulses_mix_as_the_chip_does_and_not_by_adding() {
    let level = |grid| play_raw("", grid, 0.5).between(0.05, 0.5).rms();
    let expected = pulse_level(30.0) / pulse_level(15.0);
    assert_near(level("*P02A0 *P02A0") / level("*P02A0"), expected, 0.03, "two against one");
}

#[test]
fn the_four_voices_at_full_volume_do_not_clip() {
    assert!(play("", "*P03C0 *P03G0 *W02C0 *N050 D2 .S0", 2.0).peak() < 1.0);
}

#[test]
fn the_worst_alias_is_100_decibels_down() {
    for (note, key) in [("4A", 69.0), ("7C", 96.0), ("8B", 119.0)] {
        for duty in [0, 2] {
            let sound = play("", &format!("*P0{note}0{duty}"), 2.5).between(0.5, 2.5);
            let pitch = chip_hertz(key, 16.0);
            let is_harmonic = |hertz: f64| (hertz - (hertz / pitch).round() * pitch).abs() < 5.0;
            let spurs =
                sound.spectrum().into_iter().filter(|(hertz, _)| *hertz < 20_000.0 && !is_harmonic(*hertz));
            let worst =
                decibels(spurs.fold(0.0, |worst, (_, level)| level.max(worst)) / sound.level_at(pitch));
            assert!(worst <= -100.0, "{note} at duty {duty}: {worst:.1} dBc");
        }
    }
}

#[test]
fn pitch_and_level_are_the_same_at_any_rate() {
    let level = play("", "*P04A0", 0.5).level_at(chip_hertz(69.0, 16.0));
    for rate in [8000, 11_025, 44_100, 47_999, 384_000] {
        let sound = Sound::from_engine(&mut engine("", "*P04A0", rate), rate, 0.5);
        assert_near(decibels(sound.level_at(chip_hertz(69.0, 16.0)) / level), 0.0, 0.1, rate);
    }
}

/// A restarted wave shows as one cycle much longer or shorter than the one before.
#[track_caller]
fn assert_keeps_its_phase(settings: &str, grid: &str) {
    let periods = play_raw(settings, grid, 1.5).between(0.02, 1.5).periods();
    assert!(periods.iter().any(|period| (period / periods[0] - 1.0).abs() > 0.02), "{grid} does not move");
    for pair in periods.windows(2) {
        assert_near(pair[1] / pair[0], 1.0, 0.04, grid);
    }
}

#[test]
fn vibrato_across_a_timer_page_does_not_click() {
    // These notes' timers are just under 256, 512 and 1,024.
    for (settings, voice) in [("", 0), ("", 1), ("hardware = true", 0), ("chip = 'vrc6'", 5)] {
        for octave in [4, 3, 2] {
            assert_keeps_its_phase(settings, &format!("E{voice}va *P0{octave}A0..{voice}"));
        }
    }
}

#[test]
fn a_slide_across_timer_pages_does_not_click() {
    for (from, to) in [("5C", "3C"), ("3C", "5C"), ("2C", "1F")] {
        let notes = timed(&[(0, &format!("P0{from}0..0")), (1, &format!("P0{to}0..0"))]);
        let periods = play_raw("", &format!("E0sz {notes}"), 1.0).between(TICK + 0.001, 1.0).periods();
        for pair in periods.windows(2) {
            assert_near(pair[1] / pair[0], 1.0, 0.04, format!("{from} to {to}"));
        }
    }
}

#[test]
fn a_chords_steps_never_cut_a_cycle_short() {
    let periods = play_raw("", "*G03F10", 2.0).between(0.02, 2.0).periods();
    let shortest = 0.99 / hertz(65.0);
    let longest = 1.01 / hertz(53.0);
    assert!(periods.iter().all(|period| (shortest..longest).contains(period)), "{periods:?}");
}

#[test]
fn the_triangle_starts_and_stops_without_a_step() {
    let steady = play("", "*W02A0", 1.0).between(0.5, 1.0).largest_step();
    let played = play("bpm = 133", "D3..R7 .W02", 4.0).largest_step();
    assert!(played < 1.1 * steady, "{played} against {steady}");
}

#[test]
fn an_empty_song_is_silent_from_its_first_sample() {
    for filter in ["famicom", "nes", "none"] {
        assert!(play(&format!("filter = '{filter}'\nchip = 'vrc6'"), ".", 0.2).peak() < 1e-5, "{filter}");
    }
}

#[test]
fn low_pulse_notes_are_not_muted_by_the_sweep_unit() {
    let expected = play_raw("", "*P04A0", 1.0).rms();
    for note in ["*P02g0", "*P01A0", "*P02C0..1", "*P00C0..1"] {
        for settings in ["", "hardware = true"] {
            assert_near(play_raw(settings, note, 1.0).rms(), expected, expected * 0.03, note);
        }
    }
}

#[test]
fn at_133_3_bpm_no_onset_of_ten_minutes_is_a_millisecond_off() {
    let folder = Folder::with_song("bpm = 133.3", "D3 .P06A");
    let onsets = folder.listen("--seconds 600 --rate 22050").onsets();
    let spacing = 3.0 * 15.0 / 133.3;
    let expected: Vec<_> = (0..1778).map(|note| f64::from(note) * spacing).collect();
    assert_all_near(&onsets, &expected, 0.001);
}

#[test]
fn a_note_after_a_low_one_starts_on_time_on_every_voice() {
    for (low, high) in
        [("P00C1", "P07C1"), ("W00C1", "W06C1"), ("P00C1..5", "P07C1..5"), ("W00C17", "W06C17")]
    {
        for tick in 2..8 {
            let sound = play("chip = 'vrc6'", &timed(&[(0, low), (tick, high)]), 1.1);
            let onset = sound.between(0.2, 1.1).onsets()[0] + 0.2;
            // As on the console, a stopped triangle first finishes its step, which at C0 takes 1.9 ms.
            assert_near(onset, tick as f64 * TICK, if high == "W06C1" { 0.002 } else { 0.001 }, high);
        }
    }
}

#[test]
fn a_note_that_replaces_a_low_one_is_not_kept_waiting() {
    for tick in 1..8 {
        let sound = play_raw("", &timed(&[(0, "P01A0"), (tick, "P07C1..0")]), 1.1);
        let start = tick as f64 * TICK;
        assert_near(sound.between(start + 0.0015, start + 0.005).key(), 96.0, 0.3, tick);
    }
}

#[test]
fn hiss_has_the_spectrum_of_a_held_random_bit() {
    for (pitch, divider) in [(0, 4.0), (2, 16.0), (4, 64.0)] {
        let song = chipgrid::Song::from_toml(&format!("filter = 'none'\ngrid = '*N0{pitch}0'")).unwrap();
        let sound = Sound::from_engine(&mut chipgrid::Engine::new(&song, 48_000).unwrap(), 48_000, 5.0);
        let spectrum = sound.between(1.0, 5.0).spectrum();
        let clock = CPU_HZ / divider;
        let level = |middle: f64| {
            let droop = |hertz: f64| (PI * hertz / clock).sin() / (PI * hertz / clock);
            let band = spectrum.iter().filter(|(hertz, _)| (hertz - middle).abs() < 1000.0);
            decibels(band.map(|(hertz, level)| (level / droop(*hertz)).powi(2)).sum::<f64>().sqrt())
        };
        for middle in [6000.0, 12_000.0, 18_500.0] {
            assert_near(level(middle), level(2000.0), 0.5, format!("pitch {pitch} at {middle} Hz"));
        }
    }
}
