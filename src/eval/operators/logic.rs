//! Operators that compute: arithmetic, clocks and chance.

use crate::eval::Kind::{Cell, Note, Number, Octave, Scale};
use crate::eval::scan::op_context::OpContext;
use crate::eval::scan::operator::operator;
use crate::grid::cell::{self, EMPTY, HIGHEST_OCTAVE, HIGHEST_PITCH, OFF};

pub const SCALES: [(&str, &[i32]); 8] = [
    ("major", &[0, 2, 4, 5, 7, 9, 11]),
    ("minor", &[0, 2, 3, 5, 7, 8, 10]),
    ("major pentatonic", &[0, 2, 4, 7, 9]),
    ("minor pentatonic", &[0, 3, 5, 7, 10]),
    ("blues", &[0, 3, 5, 6, 7, 10]),
    ("dorian", &[0, 2, 3, 5, 7, 9, 10]),
    ("harmonic minor", &[0, 2, 3, 5, 7, 8, 11]),
    ("chromatic", &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]),
];

#[inline(always)]
pub fn value_below(op: &OpContext) -> i32 {
    cell::value(op.peek(0, 1)).unwrap_or(0).into()
}

#[inline(always)]
pub fn clock(op: &OpContext, rate: i32, modulo: i32) -> i32 {
    op.t().div_euclid(rate.into()).rem_euclid(modulo.into()) as i32
}

#[inline(always)]
pub fn euclid(op: &OpContext, hits: i32, steps: i32) -> bool {
    let hits = i64::from(hits);
    let steps = i64::from(steps);
    (hits * (op.t() + steps - 1)).rem_euclid(steps) + hits >= steps
}

#[inline(always)]
pub fn glide(op: &OpContext, rate: i32, target: i32) -> i32 {
    let now = value_below(op);
    now + (target - now).clamp(-rate, rate)
}

operator!(ADD, 'A', "add", Computes, "Writes a + b, wrapping at 36.", "9A3",
    |op, a = Number.at(-1), b = Number.at(1) => op.result(a.value + b.value));

operator!(DIFFERENCE, 'B', "difference", Computes, "Writes how far apart a and b are.", "2B7",
    |op, a = Number.at(-1), b = Number.at(1) => op.result((a.value - b.value).abs()));

operator!(MULTIPLY, 'M', "multiply", Computes, "Writes a × b, wrapping at 36.", "3M4",
    |op, a = Number.at(-1), b = Number.at(1) => op.result(a.value * b.value));

operator!(LEAST, 'L', "least", Computes, "Writes the smaller of a and b, or nothing if either is empty.", "7L4",
|op, a = Number.at(-1), b = Number.at(1) => {
    op.put(0, 1, if a.cell == EMPTY || b.cell == EMPTY { EMPTY } else { cell::digit(a.value.min(b.value)) });
});

operator!(CLOCK, 'C', "clock", Computes, "Counts from 0 to just under mod, one step every rate ticks.", "2C4",
    |op, rate = Number.at(-1).zero(1), modulo = Number.at(1).zero(8) => op.result(clock(op, rate.value, modulo.value)));

operator!(DELAY, 'D', "delay", Copies, "Bangs once every rate × mod ticks.", "1D4",
|op, rate = Number.at(-1).zero(1), modulo = Number.at(1).zero(8) => {
    // Dividing is slow, and most bang on every tick.
    let period = i64::from(rate.value * modulo.value);
    op.bang_if(op.acts() && (period == 1 || op.t() % period == 0));
});

operator!(EUCLID, 'U', "euclid", Copies, "Spreads a number of bangs evenly over a number of ticks.", "3U8",
    |op, hits = Number.at(-1).empty(1), ticks = Number.at(1).zero(8) => op.bang_if(euclid(op, hits.value, ticks.value)));

operator!(IF, 'F', "if", Copies, "Bangs when a and b are the same character.", "1C4.\n..F0",
    |op, a = Cell.at(-1), b = Cell.at(1) => op.bang_if(a.cell == b.cell));

operator!(RANDOM, 'R', "random", Computes,
"Writes a value from low to high, both included. The same seed, tick and place give the same value.", "1R6",
|op, low = Number.at(-1), high = Number.at(1).empty(35) => {
    op.result(low.value.min(high.value) + op.random((high.value - low.value).abs() + 1));
});

operator!(COUNT, '+', "count", Computes, "Adds step to the cell below on every tick, wrapping at mod.", "2+9",
|op, step = Number.at(-1).empty(1), modulo = Number.at(1).zero(36) => {
    op.result((value_below(op) + step.value) % modulo.value);
});

operator!(GLIDE, 'Z', "glide", Computes, "Moves the cell below toward target, by at most rate a tick.", "1Zf",
    |op, rate = Number.at(-1).empty(1), target = Number.at(1) => op.result(glide(op, rate.value, target.value)));

/// A rest stays a rest, and `-` stays `-`.
#[inline(always)]
fn pass_rest(op: &mut OpContext, octave: i32, cell: char) {
    op.result(octave);
    op.put(1, 1, if cell == OFF { OFF } else { EMPTY });
}

operator!(REGISTER, '\'', "register", Computes,
"Writes an octave and the note. A note below lowest gets the next octave up, so one track can cross C.",
"241)ABCE\n.D2.'3A.\n.*P1....",
|op, note = Note.at(-1), octave = Octave.at(1).empty(4), lowest = Note.at(2) => {
    let Some(semitone) = cell::semitone(note.cell) else { return pass_rest(op, octave.value, note.cell) };
    let crosses = semitone < cell::semitone(lowest.cell).unwrap_or(0);
    op.result((octave.value + i32::from(crosses)).min(HIGHEST_OCTAVE));
    op.put(1, 1, note.cell);
});

operator!(SCALE, '%', "scale", Computes,
"Writes the octave and the note of a degree of a scale. Degree 0 is the root.", "..2C8...\n.D2.%4A3\n.*P1....",
|op, degree = Number.at(-1), octave = Octave.at(1).empty(4), root = Note.at(2), scale = Scale.at(3) => {
    if degree.given().is_none() {
        return pass_rest(op, octave.value, degree.cell);
    }
    let steps = SCALES[scale.value as usize].1;
let turns = degree.value / steps.len() as i32;
let step = degree.value as usize % steps.len();
    let pitch = 12 * (octave.value + turns) + cell::semitone(root.cell).unwrap_or(0) + steps[step];
    op.result(pitch.min(HIGHEST_PITCH) / 12);
    op.put(1, 1, cell::spell(pitch.min(HIGHEST_PITCH)));
});
