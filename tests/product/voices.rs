//! Notes on the chip: voices, lengths, volumes, instruments and effects.

use crate::support::*;

const VRC6: &str = "chip = 'vrc6'";
/// An instrument's step, in seconds.
const STEP: f64 = 0.02;

/// The voices that sound on a tick, as `I` reports them.
fn sounding(settings: &str, grid: &str, tick: usize) -> String {
    let metered = format!("{grid} . I0.I1.I2.I3.I4.I5.I6.I7");
    let grids = each_tick(settings, &metered, tick + 1, chipgrid::Engine::grid);
    let row = grids[tick].lines().nth(grid.split_whitespace().count() + 2).unwrap();
    (0..8).filter(|voice| row.as_bytes()[3 * voice] != b'0').map(digit).collect()
}

/// A lone square pulse's volume in each step, by the mixer's formula.
fn volumes(sound: &Sound, step: f64) -> Vec<i32> {
    let full = play_raw("", "*P06A0", 0.1).between(0.01, 0.1).rms();
    let volume = |step: Sound| {
        let error =
            |volume: &i32| (pulse_level((*volume).into()) / pulse_level(15.0) - step.rms() / full).abs();
        (0..16).min_by(|a, b| error(a).total_cmp(&error(b))).unwrap()
    };
    sound.steps(step).map(volume).collect()
}

fn keys_heard(settings: &str, grid: &str, tick: usize) -> Vec<i32> {
    let end = (tick + 1) as f64 * TICK;
    play(settings, grid, end).between(end - TICK, end).keys_among(&[72, 76, 79, 81])
}

#[test]
fn each_operator_takes_the_first_free_voice_in_its_order() {
    assert_eq!(sounding("", "*P05C *W03C *N0 *S0", 0), "0234");
    assert_eq!(sounding("", "*G05C", 0), "1");
    assert_eq!(sounding("", "*G05C *G05E", 0), "01");
    assert_eq!(sounding(VRC6, "*P05C *P05E *P05G", 0), "015");
    assert_eq!(sounding(VRC6, "*G05C *G05E *G05G", 0), "156");
}

#[test]
fn with_no_free_pulse_a_note_replaces_the_one_on_voice_0() {
    assert_eq!(keys_heard("", "*P05C *P05E *P05G", 0), [76, 79]);
}

#[test]
fn an_operator_keeps_the_pulse_on_which_its_own_note_plays() {
    let grid = "*P05C1 D131)EGA .P05.0";
    assert_eq!(sounding("", grid, 0), "01");
    assert_eq!(sounding("", grid, 2), "1");
}

#[test]
fn a_releasing_pulse_counts_as_free() {
    assert_eq!(sounding("", &timed(&[(0, "P45C1"), (1, "P05E")]), 1), "0");
}

#[test]
fn a_dash_ends_only_the_operators_own_note_and_a_rest_changes_nothing() {
    let grid = "*P05C0 D131)E.- .P05.0";
    assert_eq!([0, 1, 2].map(|tick| keys_heard("", grid, tick)), [vec![72, 76], vec![72, 76], vec![72]]);
}

#[test]
fn a_named_voice_is_used_and_one_that_is_lacking_plays_nothing() {
    assert_eq!(sounding("", "*P05C...1 *G05C....0", 0), "01");
    assert_eq!(sounding(VRC6, "*P05C...6 *W03C.7", 0), "67");
    assert!(play("", "*P05C...5 *P05C...2 *W03C.7 *W03C.0 *G05C....3", 0.2).is_silent());
}

#[test]
fn a_length_is_in_ticks_and_0_holds() {
    for (length, ticks) in [('.', 1.0), ('1', 1.0), ('5', 5.0), ('a', 10.0), ('0', 16.0)] {
        for note in [
            format!("P06A{length}"),
            format!("G06A0{length}"),
            format!("W06A{length}"),
            format!("N02{length}"),
        ] {
            let bursts = play("", &format!("*{note}"), 2.0).bursts(0.01);
            assert_all_near(&[bursts[0].0, bursts[0].1], &[0.0, ticks * TICK], 0.002);
            assert_eq!(bursts.len(), 1, "{note}");
        }
    }
}

#[test]
fn a_note_and_its_chord_steps_start_at_the_instant_of_its_tick() {
    let sound = play_raw("", &timed(&[(1, "G06C24")]), 0.3);
    assert_all_near(&sound.onsets(), &[TICK], 0.0005);
    assert_eq!(sound.between(TICK, 0.3).keys(STEP)[..6], [84, 88, 91, 84, 88, 91]);
}

#[test]
fn a_parts_notes_end_when_it_falls_silent() {
    let sound = play("[schedule]\na = '1-'", "]a *P06A0 *W05A0 *N020", 3.0);
    assert_near(sound.bursts(0.01)[0].1, 2.0, 0.002, "end");
    assert!(sound.between(2.05, 3.0).is_silent());
}

#[test]
fn the_sixteen_volumes_follow_the_mixer_and_wrap() {
    let expected: Vec<_> = (0..18).map(|volume| volume % 16).collect();
    assert_eq!(volumes(&play_raw("", "D1.....Cz .P06A", 18.0 * TICK), TICK), expected);
}

#[test]
fn the_instruments_the_notes_and_the_voices_volumes_multiply() {
    let sound = play_raw("[instruments.a]\nvolume = '10'", "I09 . *Pa6A..a", TICK);
    assert_eq!(volumes(&sound, TICK), [4]);
}

#[test]
fn intensity_follows_the_voices_loudness() {
    assert_eq!(trace("", "*P06A2.9 I0", (0, 2), 4), "9900");
    assert_eq!(
        trace("[instruments.a]\nvolume = '15 14 13 12 11 10 9 8 7 6 5 4 3 2'", "*Pa6A0 I0", (0, 2), 4),
        "f932"
    );
}

#[test]
fn a_volume_sequence_loops_and_then_releases() {
    let sound = play_raw("[instruments.a]\nvolume = '15 13 | 11 9 / 6 3 1'", "*Pa6A1", 0.3);
    assert_eq!(volumes(&sound.between(0.0, 0.12), STEP), [15, 13, 11, 9, 11, 9]);
    assert_eq!(volumes(&sound.between(TICK, 0.3), STEP)[..5], [6, 3, 1, 0, 0]);
}

#[test]
fn without_a_loop_the_last_value_stays_and_without_a_release_the_note_stops_dead() {
    let sound = play_raw("[instruments.0]\nvolume = '4 8'", "*P06A1", 0.2);
    assert_eq!(volumes(&sound.between(0.0, 0.12), STEP), [4, 8, 8, 8, 8, 8]);
    assert!(sound.between(TICK + 0.001, 0.2).is_silent());
}

#[test]
fn arpeggio_pitch_and_duty_sequences_step_at_50_hertz() {
    let steps = |lane: &str, note: &str, measure: fn(&Sound) -> f64| -> Vec<f64> {
        play_raw(&format!("[instruments.a]\n{lane}"), note, 0.08)
            .steps(STEP)
            .map(|step| measure(&step))
            .collect()
    };
    assert_all_near(&steps("arpeggio = '12 | 0 -5'", "*Pa5C", Sound::key), &[84.0, 72.0, 67.0, 72.0], 0.1);
    assert_all_near(&steps("pitch = '0 50 -130'", "*Wa4A", Sound::key), &[69.0, 69.5, 67.7, 67.7], 0.1);
    assert_all_near(&steps("duty = '| 0 3 1'", "*Pa6C", Sound::duty), &[0.125, 0.75, 0.25, 0.125], 0.03);
    assert_all_near(&steps("duty = '| 0 3 1'", "*Pa6C.2", Sound::duty), &[0.5; 4], 0.03);
}

#[test]
fn the_ten_built_in_instruments_sound_differ_and_end() {
    let sounds: Vec<_> = (0..10).map(|slot| play("", &format!("*P{slot}4A2"), 1.5)).collect();
    for (slot, sound) in sounds.iter().enumerate() {
        assert!(sound.peak() > 0.03 && sound.between(1.3, 1.5).is_silent(), "instrument {slot}");
        assert!(!sounds[..slot].contains(sound), "instrument {slot} is not its own");
    }
}

#[test]
fn noise_takes_its_instruments_pitch_and_rests_with_neither() {
    assert!(play("[instruments.a]\nnoise = 9", "*Na", 0.1) == play("", "*N09", 0.1));
    assert!(play("", "*N.9", 0.1) == play("", "*N19", 0.1));
    assert!(play("", "*N", 0.1).is_silent());
    for off in ["N-", "N0-"] {
        assert_near(play("", &timed(&[(0, "N020"), (2, off)]), 0.5).bursts(0.01)[0].1, 0.25, 0.002, off);
    }
}

#[test]
fn a_triangle_is_about_as_loud_as_a_square_and_has_weak_overtones() {
    let triangle = play_raw("", "*W03A0", 0.5);
    let square = play_raw("", "*P03A0", 0.5);
    assert_near(decibels(triangle.rms() / square.rms()), 0.0, 0.5, "loudness");
    let level = |harmonic: f64| triangle.level_at(harmonic * chip_hertz(57.0, 32.0));
    // The mixer's curve adds a little of the even harmonics, which a true triangle lacks.
    assert!(level(2.0) / level(1.0) < 0.05);
    assert_near(level(3.0) / level(1.0), 1.0 / 9.0, 0.005, "third harmonic");
}

#[test]
fn the_vrc6_has_two_more_pulses_and_a_saw() {
    for (voice, duty, width) in [(5, 0, 0.125), (5, 1, 0.25), (6, 2, 0.5)] {
        let sound = play_raw(VRC6, &format!("*P03A0{duty}.{voice}"), 0.5);
        assert_all_near(&[sound.key(), sound.duty()], &[57.0, width], 0.02);
    }
    let saw = play_raw(VRC6, "*W03A07", 0.5);
    assert_near(saw.pitch(), chip_hertz(57.0, 14.0), 0.05, "pitch");
    assert_near(saw.level_at(2.0 * saw.pitch()) / saw.level_at(saw.pitch()), 0.5, 0.07, "second harmonic");
}

#[test]
fn hardware_raises_notes_below_the_chips_range_by_octaves() {
    let key = |note| play_raw("hardware = true\nchip = 'vrc6'", note, 0.3).between(0.02, 0.3).key();
    let notes =
        ["*P01A0", "*P01g0", "*P00C0", "*W00A0", "*W00g0", "*P00A0..5", "*P00g0..5", "*W01C07", "*W00B07"];
    assert_all_near(&notes.map(key), &[33.0, 44.0, 36.0, 21.0, 32.0, 21.0, 32.0, 24.0, 35.0], 0.02);
}

#[test]
fn vibrato_swings_the_pitch_evenly_and_deeper_with_its_amount() {
    let depth = |amount| {
        let sound = play_raw("", &format!("E0v{amount} *P04A0"), 0.96);
        assert_near(sound.key(), 69.0, 0.03, "centre");
        let keys: Vec<_> = sound.steps(0.01).map(|step| step.key()).collect();
        keys.iter().fold(0.0, |depth, key| (key - 69.0).abs().max(depth))
    };
    assert_all_near(&['0', 'a', 'k'].map(depth), &[0.0, 0.5, 1.0], 0.06);
}

#[test]
fn tremolo_dips_the_volume_by_its_amount() {
    for (amount, least) in [('0', 15), ('5', 10), ('f', 0)] {
        let volumes = volumes(&play_raw("", &format!("E0t{amount} *P06A0"), 0.32), 0.005);
        assert_eq!((volumes.iter().min(), volumes.iter().max()), (Some(&least), Some(&15)));
    }
}

#[test]
fn a_slide_passes_through_the_pitches_between_two_notes() {
    let keys = |amount| {
        let grid = format!("E0s{amount} {}", timed(&[(0, "P05C0..0"), (1, "P06C0..0")]));
        let sound = play_raw("", &grid, 0.5);
        [0.05, 0.175, 0.225, 0.4].map(|time| sound.between(time - 0.005, time + 0.01).key())
    };
    assert_all_near(&keys('a'), &[72.0, 75.0, 78.0, 84.0], 0.3);
    assert_all_near(&keys('0'), &[72.0, 84.0, 84.0, 84.0], 0.1);
}

#[test]
fn detune_raises_one_voice_by_two_cents_a_step() {
    assert_near(play_raw("", "E0dp *P03A0", 0.3).key(), 57.5, 0.03, "detuned");
    assert_near(play_raw("", "E1dp *P03A0", 0.3).key(), 57.0, 0.03, "another voice");
}

#[test]
fn a_retrigger_strikes_evenly_within_a_tick() {
    for grid in ["E0r3 *P06A", "E3r3 *N01", "*P06A E0r3"] {
        let starts: Vec<_> = play("", grid, 0.3).bursts(0.003).iter().map(|burst| burst.0).collect();
        assert_all_near(&starts, &[0.0, TICK / 3.0, TICK * 2.0 / 3.0], 0.001);
    }
}

#[test]
fn a_chord_that_is_slid_into_lands_on_its_notes() {
    let sound = play_raw("", &format!("E1s2 {}", timed(&[(0, "G05C21"), (2, "G06C24")])), 0.5);
    assert_eq!(sound.between(0.31, 0.37).keys(STEP), [84, 88, 91]);
}

#[test]
fn a_release_keeps_the_chord_and_the_notes_volume() {
    let sound = play_raw("[instruments.a]\nvolume = '15 / 15 15 15 15 15 15'", "*Ga6C21.5", 0.24);
    assert_eq!(sound.between(0.14, 0.2).keys(STEP), [88, 91, 84]);
    assert_eq!(volumes(&sound.between(0.14, 0.2), STEP), [5; 3]);
}

#[test]
fn extreme_sequences_keep_every_voice_within_hearing() {
    let settings = "chip = 'vrc6'\n[instruments.a]\narpeggio = '96'\npitch = '4800'";
    for note in ["*Pa8B0", "*Pa8B0..5", "*Wa8B0", "*Wa8B07"] {
        assert!((7000.0..20_000.0).contains(&play(settings, note, 0.2).strongest()), "{note}");
    }
}
