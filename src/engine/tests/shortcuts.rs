//! A sequencer passes over silenced parts, and over tones that cannot have changed. Its twin here is made to forget
//! both before every tick.

use super::*;
use crate::eval::Dialect;
use fastrand::Rng;

const WIDTH: usize = 14;
const PIECES: [&str; 44] = [
    "D1", "D2", "2C4", "*", "*P14C3", "*P24E0", "P34G2", "*W03A4", "*N5", "*S1", ":04Cf0", "G14A36", "H",
    "?", "J", "Y", "^", "_", "<", ">", "12X]", "03Xq", "12@", "113Q", "102&*D", "1Ka", "222)CE", "2TP#", "#",
    "$0023", "\\1", "]a", "]b", "a=-", "b=1", "E0v8", "E0s9", "E0r3", "I05", "I0f", "+", "1,*", "1R8",
    "(111",
];
const TUNES: [&str; 3] = ["`01|C.EG|", "`12|CE-G.|\ns..|.9.2.|", "`03|CG|\nl..|7i|\nb..|c.|"];
/// What chance seldom finds: a crash in a silenced part, a gate on the next part, and an input from before a `]`.
const CORNERS: [&str; 3] =
    ["]a\n00X;\n..;a>b1A1\n]b\na=-", "a=-\n]a\n...?\n]b.+", "1C8.a=-\n.0]aQ............]c+\n\n]b"];
const KITS: [&str; 2] = ["volume = '15 9 4 / 3 1'", "volume = '3 | 12 7'\npitch = '| 0 40'"];

/// One of the pieces above, or a row of any operator's example, so that a new operator is tried without being listed.
fn random_piece(random: &mut Rng) -> &'static str {
    let operators: Vec<_> = Dialect::Chipgrid.families().iter().flat_map(|family| family.operators).collect();
    let rows: Vec<&str> = random.choice(operators).unwrap().example.lines().collect();
    if random.u8(..3) == 0 { random.choice(rows) } else { random.choice(PIECES) }.unwrap()
}

fn random_grid(random: &mut Rng) -> String {
    let mut rows = Vec::new();
    for _ in 0..random.usize(2..6) {
        rows.push(random.choice(["]a", "]b", "]c", "]a", "].", ".]b"]).unwrap().to_string());
        for _ in 0..random.usize(1..4) {
            let mut row = String::new();
            while row.len() < WIDTH {
                row += &".".repeat(random.usize(..9));
                row += random_piece(random);
            }
            rows.push(if random.u8(..5) == 0 { random.choice(TUNES).unwrap().into() } else { row });
        }
        rows.extend(random.bool().then(String::new));
    }
    rows.join("\n")
}

fn with_kit(grid: &str, random: &mut Rng) -> Arc<Song> {
    let bpm = random.u32(90..400);
    let format = if random.u8(..6) == 0 { 1 } else { 2 };
    song(grid, &format!("format = {format}\nbpm = {bpm}\n[instruments.1]\n{}", random.choice(KITS).unwrap()))
}

fn random_change(grid: &str, random: &mut Rng) -> Input {
    let (x, y) = (random.usize(..WIDTH), random.usize(..grid.lines().count()));
    let commands = ["toggle:a", "toggle:b", "toggle:c", "set:a:-", "set:c:-", "mute:0", "solo:1", "restart"];
    match random.u8(..8) {
        0 => Input::Edit(typed(x, y, random.choice(PIECES).unwrap())),
        1 | 2 => Input::Fire(Place::new(x, y)),
        3 => Input::Song(Change::Settings, with_kit(grid, random)),
        _ => command(random.choice(commands).unwrap()),
    }
}

#[test]
fn passing_over_what_cannot_have_changed_changes_nothing() {
    let mut skipped = 0;
    let mut writes = 0;
    for seed in 0..1500 {
        let mut random = Rng::with_seed(seed);
        let grid =
            CORNERS.get(seed as usize).map_or_else(|| random_grid(&mut random), |grid| grid.to_string());
        let song = with_kit(&grid, &mut random);
        let wants = Wants { picture: false, ..ALL };
        let mut twins = [song.clone(), song].map(|song| Sequencer::new(song, wants));
        for tick in 0..60 {
            let change = (tick > 8 && random.u8(..4) == 0).then(|| random_change(&grid, &mut random));
            let delay = if random.bool() { 0 } else { random.u64(..150_000) };
            twins[1].state.machine.skipped_parts.forget();
            twins[1].state.driver.take_up(&twins[1].song.kit, 0);
            skipped += twins[0].state.machine.skipped_parts.count();
            let [quick, plain] = twins.each_mut().map(|twin| {
                if let Some(change) = &change {
                    twin.script.insert(twin.state.now + delay, change.clone());
                }
                twin.run_tick();
                let sent = (std::mem::take(twin.state.driver.writes()), midi(twin));
                let machine = &twin.state.machine;
                let cells = (machine.grid().clone(), machine.variables.clone(), machine.bangs.clone());
                (sent, cells, machine.note_operators.clone(), twin.counts.operators_run)
            });
            assert!(quick == plain, "seed {seed}, tick {tick}:\n{grid}");
            writes += plain.0.0.len();
        }
    }
    assert!(skipped > 10_000 && writes > 100_000, "only {skipped} skipped and {writes} writes were tried");
}

/// A survey wants no sound, picture or events, and operators skip the work for those.
#[test]
fn a_song_does_the_same_whether_or_not_anything_is_wanted_of_it() {
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let grid = random_grid(&mut random);
        let song = with_kit(&grid, &mut random);
        let mut twins = [ALL, Wants::default()].map(|wants| Sequencer::new(song.clone(), wants));
        for tick in 0..40 {
            let [whole, silent] = twins.each_mut().map(|twin| {
                twin.run_tick();
                let machine = &twin.state.machine;
                (
                    machine.grid().clone(),
                    machine.variables.clone(),
                    twin.next_tick(),
                    twin.state.knobs(&twin.song),
                    twin.state.t,
                )
            });
            assert!(whole == silent, "seed {seed}, tick {tick}:\n{grid}");
        }
    }
}
