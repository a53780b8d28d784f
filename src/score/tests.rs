//! Random tunes, as untidy as the language allows, go into the score and come back.

use super::*;
use crate::eval::tune::{LANES, Lane, Step};
use crate::grid::{Draft, Grid, Place};
use crate::song::Song;
use fastrand::Rng;

const ROUNDS: u64 = 400;

fn pick(random: &mut Rng, from: &str, count: usize) -> String {
    (0..count).map(|_| random.choice(from.chars().collect::<Vec<_>>()).unwrap()).collect()
}

/// Its lanes may be there twice, lack bar lines, or be cut short by a comment. Its rows may be empty or unclosed.
fn random_tune(random: &mut Rng) -> Grid {
    let mut text = String::new();
    for row in 0..random.usize(1..4) {
        let bar = |random: &mut Rng| match random.usize(..9) {
            8 => "%".into(),
            length => pick(random, "CDEfgAB-...", length),
        };
        let bars: String = (0..random.usize(..5)).map(|_| bar(random) + "|").collect();
        let ending = ["", "", "CD", "..#a.note#"][random.usize(..4)];
        text += &format!("{}|{bars}{ending}\n", if row == 0 { "`01" } else { "..." });
        for _ in 0..random.usize(..4) {
            let under = |above| {
                if above == '|' && random.u8(..4) > 0 { "|".into() } else { pick(random, "1357-.....", 1) }
            };
            let mut marks: String = bars.chars().map(under).collect();
            if random.u8(..5) == 0 {
                marks.truncate(random.usize(..=marks.len()));
                marks += "#kept#";
            }
            text += &format!("{}..|{marks}\n", pick(random, "oovdl", 1));
        }
    }
    Grid::parse(&(text + "D4\n*P04C"), 1).unwrap().0
}

/// Gives the bars as they were changed, and the grid with those written back.
fn rewrite(grid: &Grid, change: impl FnOnce(&mut Score)) -> (Vec<Bar>, Grid) {
    let analysis = Song::from_toml("grid = ''").unwrap().analysis_of(grid);
    let typed = TypedGrid { grid, analysis: &analysis };
    let mut score = Score::read(typed, Place::default()).unwrap();
    change(&mut score);
    let bars = score.bars.clone();
    let mut draft = Draft::of(grid);
    write(&[score], typed, &mut draft).unwrap();
    (bars, draft.grid(grid.size()).unwrap())
}

fn bars_of(grid: &Grid) -> Vec<Bar> {
    rewrite(grid, |_| {}).0
}

fn random_cell(random: &mut Rng) -> Cell {
    let mut cell = Cell::of(random.choice(['C', 'f', '-', '.']).unwrap());
    if random.bool() {
        cell.set_mark(LANES[random.usize(..LANES.len())].lane, random.digit(8));
    }
    cell
}

#[test]
fn reading_any_tune_and_writing_it_back_changes_nothing() {
    for seed in 0..ROUNDS {
        let grid = random_tune(&mut Rng::with_seed(seed));
        assert_eq!(rewrite(&grid, |_| {}).1, grid, "seed {seed}");
    }
}

#[test]
fn the_score_has_the_pitches_and_marks_that_the_evaluator_plays() {
    let mut notes = 0;
    for seed in 0..ROUNDS {
        rewrite(&random_tune(&mut Rng::with_seed(seed)), |score| {
            for (index, bar) in score.bars.iter().enumerate().filter(|(_, bar)| bar.line(None).ne(['%'])) {
                for step in (0..bar.cells.len()).map(|cell| Step { bar: index, cell }) {
                    notes += usize::from(score.pitch(step).is_some());
                    assert_eq!(score.pitch(step), score.written.pitch(step), "seed {seed}, {step:?}");
                    let delay = Lane::Delay.value_of(score[step].mark(Lane::Delay));
                    assert_eq!(delay, score.written.value(Lane::Delay, step), "seed {seed}, {step:?}");
                }
            }
        });
    }
    assert!(notes > 1000);
}

#[test]
fn any_change_to_the_bars_reads_back_as_it_was_made_and_spares_the_rest() {
    for seed in 0..ROUNDS {
        let random = &mut Rng::with_seed(seed);
        let grid = random_tune(random);
        let (wanted, written) = rewrite(&grid, |score| {
            for _ in 0..random.usize(1..4) {
                let bars = &mut score.bars;
                let at = random.usize(..bars.len().max(1));
                let cells: Vec<Cell> = (0..random.usize(1..6)).map(|_| random_cell(random)).collect();
                match (random.u8(..4), bars.get_mut(at)) {
                    (0, Some(_)) => drop(bars.remove(at)),
                    (1, Some(bar)) => bar.cells = cells,
                    (2, Some(bar)) => bar.cells.iter_mut().take(1).for_each(|cell| *cell = cells[0]),
                    (_, bar) => {
                        let row = bar.map_or(0, |bar| bar.row);
                        bars.insert(at, Bar { row, cells });
                    }
                }
            }
        });
        let story = format!("seed {seed}:\n{grid}\n{written}");
        assert_eq!(bars_of(&written), wanted, "{story}");
        for kept in ["#kept#", "#a.note#", "*P04C"] {
            assert_eq!(
                written.to_string().matches(kept).count(),
                grid.to_string().matches(kept).count(),
                "{story}"
            );
        }
    }
}

#[test]
fn spelled_bars_read_back_the_same_at_any_width() {
    for seed in 0..ROUNDS {
        let random = &mut Rng::with_seed(seed);
        let bar = |random: &mut Rng| Bar::new((0..random.usize(1..9)).map(|_| random_cell(random)).collect());
        let bars: Vec<Bar> = (0..random.usize(1..12)).map(|_| bar(random)).collect();
        let grid = Grid::parse(&spell("`01", &bars, random.usize(10..80)).join("\n"), 1).unwrap().0;
        assert!(
            bars_of(&grid).iter().map(|bar| &bar.cells).eq(bars.iter().map(|bar| &bar.cells)),
            "seed {seed}"
        );
    }
}

#[test]
fn the_octave_lane_comes_and_goes_and_no_other_bar_is_touched() {
    let grid = Grid::parse("`0|CE|G.|\nv.|8.-.4|", 1).unwrap().0;
    let e = Step { bar: 0, cell: 1 };
    let raised = rewrite(&grid, |score| score.transpose(e, 13).unwrap()).1;
    assert_eq!(raised.to_string(), "`0|CF|G.|\nv.|8.-.4|\no.|.5|..|\n");
    assert_eq!(rewrite(&raised, |score| score.transpose(e, -13).unwrap()).1, grid.resized(9, 3));
}
