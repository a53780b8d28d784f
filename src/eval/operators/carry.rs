//! Operators that carry cells from place to place, and from tick to tick.

use super::logic::clock;
use crate::eval::Kind::{Carried, Cell, Number, Stored};
use crate::eval::scan::machine::Echo;
use crate::eval::scan::op_context::OpContext;
use crate::eval::scan::operator::operator;
use crate::grid::cell::{self, BANG, EMPTY, VALUES};

operator!(TRACK, 'T', "track", Copies, "Writes cell number key of the track, counting from 0 and wrapping at length.",
"2C4......\n..4TCEGB.",
|op, key = Number.at(-2), length = Number.at(-1); cells = Carried => {
    if length.value > 0 {
        op.hold_next(length.value as usize);
        let cell = op.peek_at_playhead(1 + key.value % length.value, 0);
        op.put(0, 1, cell);
    }
});

operator!(PATTERN, ')', "pattern", Copies,
"Plays the block on its right, width × rows, a cell every rate ticks. The result is under the block's rows.",
"..242)C.EG\n.D2...A.GE\n.*P14.....",
|op, rate = Number.at(-3).zero(1), width = Number.at(-2), rows = Number.at(-1).zero(1); cells = Carried => {
    if width.value > 0 {
        op.hold_next(width.value as usize);
        op.hold_block(1, 1, width.value, rows.value - 1);
        let step = clock(op, rate.value, width.value * rows.value);
        let cell = op.peek_at_playhead(1 + step % width.value, step / width.value);
        let banged_already = cell == BANG && op.t() % i64::from(rate.value) != 0;
        op.put(0, rows.value, if banged_already { EMPTY } else { cell });
    }
});

operator!(READ, '@', "read", Copies, "Writes the cell that is 1 + x to the right and y down.", "21@...\n.....e",
|op, x = Number.at(-2), y = Number.at(-1); cell = Carried => {
    let cell = op.take(1 + x.value, y.value);
    op.put(0, 1, cell);
});

operator!(QUERY, 'Q', "query", Copies,
"Copies n cells, from 1 + x to the right and y down, to the row below. They end under the operator.", "103Q.abc",
|op, x = Number.at(-3), y = Number.at(-2), n = Number.at(-1); cells = Cell => {
    for i in 0..n.value {
        let cell = op.take(1 + x.value + i, y.value);
        op.put(1 - n.value + i, 1, cell);
    }
});

operator!(WRITE, 'X', "write", Throws, "Copies cell to x to the right and 1 + y down.", "21Xe.",
|op, x = Number.at(-2), y = Number.at(-1), cell = Carried.at(1) => {
    if !op.idle {
        op.put(x.value, 1 + y.value, cell.cell);
    }
});

#[inline(always)]
pub fn stamp(op: &mut OpContext, x: i32, y: i32, count: i32) {
    op.hold_next(count as usize);
    if !op.idle {
        for i in 0..count {
            op.put(x + i, 1 + y, op.peek(1 + i, 0));
        }
    }
}

operator!(STAMP, '&', "stamp", Throws, "Copies n cells to x to the right and 1 + y down.", "113&abc",
    |op, x = Number.at(-3), y = Number.at(-2), n = Number.at(-1); cells = Cell => stamp(op, x.value, y.value, n.value));

/// Carries the cell behind the operator past the end of its chain.
#[inline(always)]
pub fn jump(op: &mut OpContext, dx: i32, dy: i32) {
    let cell = op.take(-dx, -dy);
    let mut distance = 1;
    while op.peek(distance * dx, distance * dy) == op.glyph {
        op.take(distance * dx, distance * dy);
        distance += 1;
    }
    op.put(distance * dx, distance * dy, cell);
}

operator!(JUMP_DOWN, 'J', "jump down", Jumps, "Copies the cell above to the first cell below that is not J.", "7\nJ\nJ",
    |op; above = Carried => jump(op, 0, 1));

operator!(JUMP_RIGHT, 'Y', "jump right", Jumps,
    "Copies the cell on its left to the first cell on its right that is not Y.", "7YY.",
    |op; left = Carried => jump(op, 1, 0));

operator!(STORE, '=', "store", Sets, "Stores cell in the variable, which keeps it until it is set again.", "a=7\n\n1Ka",
|op, name = Stored.at(-1), cell = Cell.at(1) => {
    if let Some(name) = name.given().filter(|_| op.acts()) {
        op.machine.variables.store(name, cell.cell, op.part);
    }
});

operator!(RECALL, 'K', "recall", Copies, "Writes each of n variables under its name.", "a=7.b=E\n\n2Kab",
|op, n = Number.at(-1).zero(1); names = Recalled => {
    op.hold_next(n.value as usize);
    // A range with `..=` makes a slower loop.
    for dx in 1..n.value + 1 {
        if let Some(name) = cell::value(op.peek(dx, 0)) {
            op.put(dx, 1, op.machine.variables.get(name));
        }
    }
});

operator!(ECHO, ',', "echo", Copies, "Writes what its cell held that many ticks ago, bangs too.", ".1C8\n3,..",
|op, ticks = Number.at(-1).empty(1), cell = Carried.at(1) => {
    let heard = if op.acts() { echo(op, cell.cell, ticks.value as u64) } else { EMPTY };
    op.put(0, 1, heard);
});

#[inline(always)]
fn echo(op: &mut OpContext, cell: char, ticks: u64) -> char {
    let played = op.tick.moment.played;
    let key = (op.place.y << 16 | op.place.x) as u32;
    let slot = |played: u64| (played % VALUES as u64) as usize;
    let echo = op
        .machine
        .echoes
        .entry(key)
        .or_insert_with(|| Echo { heard: vec![EMPTY; VALUES], last_played: played });
    (echo.last_played + 1..played).take(VALUES).for_each(|missed| echo.heard[slot(missed)] = EMPTY);
    echo.heard[slot(played)] = cell;
    echo.last_played = played;
    played.checked_sub(ticks).map_or(EMPTY, |then| echo.heard[slot(then)])
}
