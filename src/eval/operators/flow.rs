//! Operators that decide what runs and when: bangs, gates, parts, movers and comments.

use crate::eval::Kind::{Number, Part};
use crate::eval::Signal;
use crate::eval::scan::op_context::OpContext;
use crate::eval::scan::operator::operator;
use crate::grid::cell::{EMPTY, OFF};

operator!(BANG, '*', "bang", Frames, "Fires the neighbours that run after it, and is gone on the next tick.", "*P14C4",
    |op => op.light(0, 0));

operator!(COMMENT, '#', "comment", Frames, "Holds the row up to the next #.", "#.A.NOTE.TO.SELF.#",
|op; text = Comment => loop {
    op.hold_until('#', op.dialect.longest_comment());
    // A tracker is rows of comments side by side, which need not each go back to the scan.
    if !op.passes_next('#') {
        break;
    }
});

operator!(HOLD, 'H', "hold", Frames, "Holds the cell below, so that it does not run.", "H\n>",
    |op; below = Cell => op.hold_block(0, 1, 1, 1));

operator!(GATE, '?', "gate", Sets, "The operator below is idle unless the gate is banged.", "D4.\n*?.\n.+.",
|op => {
    if op.idle || !op.banged() {
        op.shut_gate_below();
    }
});

operator!(PART, ']', "part", Frames,
"Everything from here to the next ] is idle while the variable holds -, and its notes end.",
"a=-\n]a.\n1C8\n\n]b.\n1C8",
|op, name = Part.at(1) => {
    op.part = name.given();
    op.origin = 0;
    op.delay = 0;
    op.part_is_off = op.part.is_some_and(|name| op.machine.variables.get(name) == OFF);
    op.begin_part();
    let Some(name) = op.part else { return };
    let moment = op.tick.moment;
    let part = &mut op.machine.parts[usize::from(name)];
    match (std::mem::replace(&mut part.was_off, op.part_is_off), op.part_is_off) {
        (true, false) if moment.ordered_parts >> name & 1 == 0 => part.came_on = moment.t.saturating_sub(moment.bar.tick),
        (false, true) => op.signal(Signal::PartSilenced(name)),
        _ => {}
    }
});

operator!(ORIGIN, '\\', "origin", Frames,
"Up to the next \\ or ], C D U ) and tunes count from the bar in which the part came on, this many ticks late.",
"\\4..\nD8..\n*N6.",
|op, ticks = Number.at(1) => {
    let came_on = op.part.map_or(0, |name| op.machine.parts[usize::from(name)].came_on);
    op.delay = ticks.value.into();
    op.origin = came_on as i64 + op.delay;
});

/// Moves into an empty cell. Says whether the way was blocked.
#[inline(always)]
pub fn advance(op: &mut OpContext, dx: i32, dy: i32) -> bool {
    let is_free = op.is_free(dx, dy);
    if op.acts() && is_free {
        op.put(dx, dy, op.glyph);
        op.turn_into(EMPTY);
    }
    op.acts() && !is_free
}

#[inline(always)]
fn step(op: &mut OpContext, dx: i32, dy: i32) {
    if advance(op, dx, dy) {
        op.machine.blocked_movers.push(op.place);
    }
}

operator!(RIGHT, '>', "move right", Moves, "Steps right, and turns into a bang when it is blocked.", ">...P14C2",
    |op => step(op, 1, 0));

operator!(LEFT, '<', "move left", Moves, "Steps left, and turns into a bang when it is blocked.", "0...<",
    |op => step(op, -1, 0));

operator!(UP, '^', "move up", Moves, "Steps up, and turns into a bang when it is blocked.", "N6\n\n\n^",
    |op => step(op, 0, -1));

operator!(DOWN, '_', "move down", Moves, "Steps down, and turns into a bang when it is blocked.", "_\n\n\nN6",
    |op => step(op, 0, 1));
