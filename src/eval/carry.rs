//! Operators that carry cells from place to place, and from tick to tick.

use super::Kind::{Carried, Cell, Number, Stored};
use super::logic::clock;
use super::machine::Echo;
use super::operator::operator;
use super::site::Site;
use crate::grid::cell::{self, BANG, EMPTY, VALUES};

operator!(TRACK, 'T', "track", Copies, "Writes cell number key of the track, counting from 0 and wrapping at length.",
"2C4......\n..4TCEGB.",
|s, key = Number.at(-2), length = Number.at(-1); cells = Carried => {
    if length.value > 0 {
        s.hold_next(length.value as usize);
        s.put(0, 1, s.peek(1 + key.value % length.value, 0));
    }
});

operator!(PATTERN, ')', "pattern", Copies,
"Plays the block on its right, width × rows, a cell every rate ticks. The result is under the block's rows.",
"..242)C.EG\n.D2...A.GE\n.*P14.....",
|s, rate = Number.at(-3).zero(1), width = Number.at(-2), rows = Number.at(-1).zero(1); cells = Carried => {
    if width.value > 0 {
        s.hold_next(width.value as usize);
        s.hold_block(1, 1, width.value, rows.value - 1);
        let step = clock(s, rate.value, width.value * rows.value);
        let cell = s.peek(1 + step % width.value, step / width.value);
        let banged_already = cell == BANG && s.t() % i64::from(rate.value) != 0;
        s.put(0, rows.value, if banged_already { EMPTY } else { cell });
    }
});

operator!(READ, '@', "read", Copies, "Writes the cell that is 1 + x to the right and y down.", "21@...\n.....e",
|s, x = Number.at(-2), y = Number.at(-1); cell = Carried => {
    let cell = s.take(1 + x.value, y.value);
    s.put(0, 1, cell);
});

operator!(QUERY, 'Q', "query", Copies,
"Copies n cells, from 1 + x to the right and y down, to the row below. They end under the operator.", "103Q.abc",
|s, x = Number.at(-3), y = Number.at(-2), n = Number.at(-1); cells = Cell => {
    for i in 0..n.value {
        let cell = s.take(1 + x.value + i, y.value);
        s.put(1 - n.value + i, 1, cell);
    }
});

operator!(WRITE, 'X', "write", Throws, "Copies cell to x to the right and 1 + y down.", "21Xe.",
|s, x = Number.at(-2), y = Number.at(-1), cell = Carried.at(1) => {
    if !s.idle {
        s.put(x.value, 1 + y.value, cell.cell);
    }
});

#[inline(always)]
pub(super) fn stamp(site: &mut Site, x: i32, y: i32, count: i32) {
    site.hold_next(count as usize);
    if !site.idle {
        for i in 0..count {
            site.put(x + i, 1 + y, site.peek(1 + i, 0));
        }
    }
}

operator!(STAMP, '&', "stamp", Throws, "Copies n cells to x to the right and 1 + y down.", "113&abc",
    |s, x = Number.at(-3), y = Number.at(-2), n = Number.at(-1); cells = Cell => stamp(s, x.value, y.value, n.value));

/// Carries the cell behind the operator past the end of its chain.
#[inline(always)]
pub(super) fn jump(site: &mut Site, dx: i32, dy: i32) {
    let cell = site.take(-dx, -dy);
    let mut distance = 1;
    while site.peek(distance * dx, distance * dy) == site.glyph {
        site.take(distance * dx, distance * dy);
        distance += 1;
    }
    site.put(distance * dx, distance * dy, cell);
}

operator!(JUMP_DOWN, 'J', "jump down", Copies, "Copies the cell above to the first cell below that is not J.", "7\nJ\nJ",
    |s; above = Carried => jump(s, 0, 1));

operator!(JUMP_RIGHT, 'Y', "jump right", Copies,
    "Copies the cell on its left to the first cell on its right that is not Y.", "7YY.",
    |s; left = Carried => jump(s, 1, 0));

operator!(STORE, '=', "store", Sets, "Stores cell in the variable, which keeps it until it is set again.", "a=7\n\n1Ka",
|s, name = Stored.at(-1), cell = Cell.at(1) => {
    if let Some(name) = name.given().filter(|_| s.acts()) {
        s.machine.variables.store(name, cell.cell, s.part);
    }
});

operator!(RECALL, 'K', "recall", Copies, "Writes each of n variables under its name.", "a=7.b=E\n\n2Kab",
|s, n = Number.at(-1).zero(1); names = Recalled => {
    s.hold_next(n.value as usize);
    for dx in 1..=n.value {
        if let Some(name) = cell::value(s.peek(dx, 0)) {
            s.put(dx, 1, s.machine.variables.get(name));
        }
    }
});

operator!(ECHO, ',', "echo", Copies, "Writes what its cell held that many ticks ago, bangs too.", ".1C8\n3,..",
|s, ticks = Number.at(-1).empty(1), cell = Carried.at(1) => {
    let heard = if s.acts() { echo(s, cell.cell, ticks.value as u64) } else { EMPTY };
    s.put(0, 1, heard);
});

#[inline(always)]
fn echo(site: &mut Site, cell: char, ticks: u64) -> char {
    let (played, key) = (site.stage.moment.played, (site.place.y << 16 | site.place.x) as u32);
    let slot = |played: u64| (played % VALUES as u64) as usize;
    let echo = site
        .machine
        .echoes
        .entry(key)
        .or_insert_with(|| Echo { heard: vec![EMPTY; VALUES], last_played: played });
    (echo.last_played + 1..played).take(VALUES).for_each(|missed| echo.heard[slot(missed)] = EMPTY);
    (echo.heard[slot(played)], echo.last_played) = (cell, played);
    played.checked_sub(ticks).map_or(EMPTY, |then| echo.heard[slot(then)])
}
