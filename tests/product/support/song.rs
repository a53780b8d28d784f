//! Songs written on one line, and played through the library.

use super::{Picture, Sound};
use chipgrid::{Engine, Song};

pub const DIGITS: &str = "0123456789abcdefghijklmnopqrstuvwxyz";
/// A tick's length in seconds at the default tempo.
pub const TICK: f64 = 0.125;
pub const ORCA: &str = "dialect = 'orca'";

pub fn digit(value: usize) -> char {
    DIGITS.as_bytes()[value].into()
}

/// A song file. Spaces separate the rows of `grid`, and `settings` follows it.
pub fn song(settings: &str, grid: &str) -> String {
    format!("grid = '''\n{}\n'''\n{settings}\n", grid.split_whitespace().collect::<Vec<_>>().join("\n"))
}

/// Rows that bang each operator on its tick, which is under 35, and again every 35 ticks.
pub fn timed(operators: &[(usize, &str)]) -> String {
    operators.iter().map(|(tick, operator)| format!("1z1){}* ....{operator} ", ".".repeat(*tick))).collect()
}

#[track_caller]
pub fn engine(settings: &str, grid: &str, rate: u32) -> Engine {
    let song = Song::from_toml(&song(settings, grid)).unwrap_or_else(|error| panic!("{error}"));
    Engine::new(&song, rate).unwrap()
}

#[track_caller]
pub fn play(settings: &str, grid: &str, seconds: f64) -> Sound {
    Sound::from_engine(&mut engine(settings, grid, 48_000), 48_000, seconds)
}

/// The chip's own levels, with no filter at all.
#[track_caller]
pub fn play_raw(settings: &str, grid: &str, seconds: f64) -> Sound {
    play(&format!("filter = 'none'\n{settings}"), grid, seconds).without_drift()
}

/// What `observe` finds in the middle of each tick, at the default tempo.
pub fn each_tick<T>(settings: &str, grid: &str, ticks: usize, observe: impl Fn(&Engine) -> T) -> Vec<T> {
    let mut engine = engine(settings, grid, 8000);
    let step = |tick| {
        engine.render(&mut vec![0.0; if tick == 0 { 500 } else { 1000 }]);
        observe(&engine)
    };
    (0..ticks).map(step).collect()
}

pub fn draw(settings: &str, grid: &str, ticks: usize) -> Picture {
    let pixels = each_tick(settings, grid, ticks, Engine::pixels).pop().unwrap();
    Picture { width: 160, height: 120, pixels }
}

/// What one cell holds on each tick.
pub fn trace(settings: &str, grid: &str, (x, y): (usize, usize), ticks: usize) -> String {
    let cell = |engine: &Engine| engine.grid().lines().nth(y).unwrap().chars().nth(x).unwrap();
    each_tick(settings, grid, ticks, cell).into_iter().collect()
}

/// A grid on one line, without the empty cells on its right and below.
pub fn trimmed(grid: &str) -> String {
    let rows = grid.split_whitespace().map(|row| row.trim_end_matches('.'));
    let rows: Vec<_> = rows.map(|row| if row.is_empty() { "." } else { row }).collect();
    rows.join(" ").trim_end_matches([' ', '.']).into()
}

#[track_caller]
pub fn assert_becomes(settings: &str, grid: &str, ticks: usize, after: &str) {
    let found = each_tick(settings, grid, ticks, Engine::grid).pop().unwrap();
    assert_eq!(trimmed(&found), trimmed(after), "{grid} after {ticks} ticks");
}

/// Tests whose lines are `grid, ticks => grid after;` or `grid, (x, y) => that cell on each tick;`.
macro_rules! grids {
    ($settings:expr; $($name:ident { $($grid:literal, $when:tt => $expected:literal;)+ })+) => {
        $(#[test]
        fn $name() {
            $(grids!(@line $settings, $grid, $when, $expected);)+
        })+
    };
    (@line $settings:expr, $grid:literal, ($x:literal, $y:literal), $cells:literal) => {
        assert_eq!(trace($settings, $grid, ($x, $y), $cells.chars().count()), $cells, "{}", $grid)
    };
    (@line $settings:expr, $grid:literal, $ticks:literal, $after:literal) => {
        assert_becomes($settings, $grid, $ticks, $after)
    };
}
pub(crate) use grids;
