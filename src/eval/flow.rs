//! Operators that decide what runs and when: bangs, gates, parts, movers and comments.

use super::Kind::{Number, Part};
use super::Signal;
use super::operator::operator;
use super::site::Site;
use crate::grid::cell::{EMPTY, OFF};

operator!(BANG, '*', "bang", Frames, "Fires the neighbours that run after it, and is gone on the next tick.", "*P14C4",
    |s => s.light(0, 0));

operator!(COMMENT, '#', "comment", Frames, "Holds the row up to the next #.", "#.A.NOTE.TO.SELF.#",
|s; text = Text => loop {
    s.hold_until('#', s.dialect.longest_comment());
    // A tracker is rows of comments side by side, which need not each go back to the scan.
    if !s.passes_next('#') {
        break;
    }
});

operator!(HOLD, 'H', "hold", Frames, "Holds the cell below, so that it does not run.", "H\n>",
    |s; below = Cell => s.hold_block(0, 1, 1, 1));

operator!(GATE, '?', "gate", Sets, "The operator below is idle unless the gate is banged.", "D4.\n*?.\n.+.",
|s => {
    if s.idle || !s.banged() {
        s.shut_gate_below();
    }
});

operator!(PART, ']', "part", Frames,
"Everything from here to the next ] is idle while the variable holds -, and its notes end.",
"a=-\n]a.\n1C8\n\n]b.\n1C8",
|s, name = Part.at(1) => {
    (s.part, s.origin) = (name.given(), 0);
    s.part_is_off = s.part.is_some_and(|name| s.machine.variables.get(name) == OFF);
    let Some(name) = s.part else { return };
    let (moment, part) = (s.stage.moment, &mut s.machine.parts[usize::from(name)]);
    match (std::mem::replace(&mut part.was_off, s.part_is_off), s.part_is_off) {
        (true, false) => part.came_on = moment.t - moment.t % moment.ticks_per_bar,
        (false, true) => s.signal(Signal::PartSilenced(name)),
        _ => {}
    }
});

operator!(ORIGIN, '\\', "origin", Frames,
"Up to the next \\ or ], C D U and ) count from the bar in which the part came on, this many ticks late.",
"\\4..\nD8..\n*N6.",
|s, ticks = Number.at(1) => {
    let came_on = s.part.map_or(0, |name| s.machine.parts[usize::from(name)].came_on);
    s.origin = came_on as i64 + i64::from(ticks.value);
});

/// Moves into an empty cell. Says whether the way was blocked.
#[inline(always)]
pub(super) fn advance(site: &mut Site, dx: i32, dy: i32) -> bool {
    let is_free = site.is_inside(dx, dy) && site.peek(dx, dy) == EMPTY;
    if site.acts() && is_free {
        site.put(dx, dy, site.glyph);
        site.turn_into(EMPTY);
    }
    site.acts() && !is_free
}

#[inline(always)]
fn step(site: &mut Site, dx: i32, dy: i32) {
    if advance(site, dx, dy) {
        site.machine.blocked_movers.push(site.place);
    }
}

operator!(RIGHT, '>', "move right", Moves, "Steps right, and turns into a bang when it is blocked.", ">...P14C2",
    |s => step(s, 1, 0));

operator!(LEFT, '<', "move left", Moves, "Steps left, and turns into a bang when it is blocked.", "0...<",
    |s => step(s, -1, 0));

operator!(UP, '^', "move up", Moves, "Steps up, and turns into a bang when it is blocked.", "N6\n\n\n^",
    |s => step(s, 0, -1));

operator!(DOWN, '_', "move down", Moves, "Steps down, and turns into a bang when it is blocked.", "_\n\n\nN6",
    |s => step(s, 0, 1));
