//! The `tempo` word, and the performer's hand on it.

use crate::support::{Folder, assert_near, engine};

/// In the middle of each bar. `commands` are given early in the bars that they name.
fn tempos(settings: &str, grid: &str, bars: u64, commands: &[(u64, &str)]) -> Vec<f64> {
    let mut engine = engine(settings, grid, 8000);
    let run_to = |engine: &mut chipgrid::Engine, tick: u64| {
        while engine.position().tick < tick {
            engine.render(&mut [0.0; 64]);
        }
    };
    let tempo_in = |bar: u64| {
        run_to(&mut engine, 16 * bar - 14);
        commands
            .iter()
            .filter(|(at, _)| *at == bar)
            .for_each(|(_, command)| engine.command(command).unwrap());
        run_to(&mut engine, 16 * bar - 9);
        (engine.position().bpm * 100.0).round() / 100.0
    };
    (1..=bars).map(tempo_in).collect()
}

#[test]
fn a_tempo_holds_while_its_part_is_on_and_then_what_it_displaced_returns() {
    assert_eq!(tempos("bpm = 100", "`tempo|.|112.5|.|-|", 5, &[]), [100.0, 112.5, 112.5, 100.0, 100.0]);
    assert_eq!(
        tempos("bpm = 100\norder = '- a b -'", "]a `tempo.150 ]b `tempo.60", 4, &[]),
        [100.0, 150.0, 60.0, 100.0]
    );
}

#[test]
fn a_ramp_takes_its_bar_and_the_empty_ones_after_it_as_the_command_does() {
    assert_eq!(tempos("", "`tempo|160|>80|.|80|", 4, &[]), [160.0, 140.0, 100.0, 80.0]);
    let seconds = |settings, grid| Folder::with_song(settings, grid).listen("--bars 3").seconds();
    let by_cue = seconds("cues = [{ bar = 2, do = 'bpm:80:2' }]", "");
    assert_near(seconds("", "`tempo|.|>80|.|"), by_cue, 1e-4, "the length");
}

#[test]
fn what_a_performer_makes_of_the_tempo_stays_as_a_ratio() {
    assert_eq!(tempos("bpm = 100", "`tempo|.|200|80|-|", 4, &[(2, "bpm:220")]), [100.0, 220.0, 88.0, 110.0]);
    assert_eq!(tempos("bpm = 100", "`tempo|.|200|-|", 3, &[(1, "bpm:90")]), [90.0, 180.0, 90.0]);
}
