//! The operators in which the JavaScript Orca differs from the `orca` dialect.
//!
//! Two rules run through them. Few inputs have a default, and what lies beyond the grid's edge is not an empty
//! cell but nothing at all: it equals no cell, and copying it writes nothing.

use super::control::{CONTROL_CHANGE, send_osc};
use super::logic::{clock, euclid, glide, value_below};
use super::orca::{PITCH_BEND, result_like, semitone, step_of};
use crate::eval::Kind::{Cell, Number, OrcaNote, Stored};
use crate::eval::Signal;
use crate::eval::scan::op_context::OpContext;
use crate::eval::scan::operator::operator;
use crate::eval::scan::port::Operand;
use crate::grid::cell::{self, EMPTY};
use crate::sound::midi_router::{Ends, MidiNote};

const LONGEST_TEXT: usize = 36;
const LONGEST_NOTE: i32 = 32;
const FULL_VELOCITY: i32 = 16;

fn look(op: &OpContext, dx: i32, dy: i32) -> Option<char> {
    op.is_inside(dx, dy).then(|| op.peek(dx, dy))
}

fn is_empty(op: &OpContext, dx: i32) -> bool {
    look(op, dx, 0) == Some(EMPTY)
}

/// Holds a result's cell, and writes it if there is something to write.
fn write(op: &mut OpContext, dx: i32, dy: i32, cell: Option<char>) {
    op.put(dx, dy, cell.unwrap_or(op.peek(dx, dy)));
}

/// Reads and holds a cell that is not a port.
fn take(op: &mut OpContext, dx: i32, dy: i32) -> Option<char> {
    op.take(dx, dy);
    look(op, dx, dy)
}

operator!(CLOCK, 'C', "clock", Computes, "Counts from 0 to just under mod, one step every rate ticks.", "2C4",
|op, rate = Number.at(-1).zero(1), modulo = Number.at(1) => match modulo.value {
    0 => write(op, 0, 1, None),
    _ => result_like(op, clock(op, rate.value, modulo.value), modulo),
});

operator!(DELAY, 'D', "delay", Copies, "Bangs once every rate × mod ticks, or on every tick if mod is 1.", "1D4",
|op, rate = Number.at(-1).zero(1), modulo = Number.at(1).zero(1) => {
    op.bang_if(modulo.value == 1 || op.t() % i64::from(rate.value * modulo.value) == 0);
});

operator!(IF, 'F', "if", Copies, "Bangs when a and b are the same character.", "1C4.\n..F0",
|op, a = Cell.at(-1), b = Cell.at(1) => {
    op.bang_if(a.cell == b.cell && op.is_inside(-1, 0) == op.is_inside(1, 0));
});

operator!(GENERATOR, 'G', "generator", Throws, "Copies n cells to x to the right and 1 + y down.", "113G123",
|op, x = Number.at(-3), y = Number.at(-2), n = Number.at(-1).zero(1); cells = Cell => {
    op.hold_next(n.value as usize);
    for i in 0..n.value {
        write(op, x.value + i, 1 + y.value, look(op, 1 + i, 0));
    }
});

operator!(INCREMENT, 'I', "increment", Computes, "Adds step to the cell below on every tick, wrapping at mod.", "2I9",
|op, step = Number.at(-1), modulo = Number.at(1).zero(1) => {
    result_like(op, (value_below(op) + step.value) % modulo.value, modulo);
});

/// The rest of the chain is not held. Each of its jumpers finds another behind it, and does nothing.
fn jump(op: &mut OpContext, dx: i32, dy: i32) {
    if op.peek(-dx, -dy) == op.glyph.to_ascii_uppercase() {
        return;
    }
    let cell = take(op, -dx, -dy);
    let mut distance = 1;
    while op.peek(distance * dx, distance * dy) == op.glyph {
        distance += 1;
    }
    write(op, distance * dx, distance * dy, cell);
}

operator!(JUMPER, 'J', "jumper", Jumps, "Copies the cell above to the first cell below that is not J.", "7\nJ\n.",
    |op; above = Carried => jump(op, 0, 1));

operator!(JYMPER, 'Y', "jymper", Jumps, "Copies the cell on its left to the first cell on its right that is not Y.",
    "7YY.", |op; left = Carried => jump(op, 1, 0));

fn recall(op: &OpContext, name: char) -> char {
    op.machine.named.get(&name).copied().unwrap_or(EMPTY)
}

operator!(KONKAT, 'K', "konkat", Copies, "Writes each of n variables under its name.", "aV7.bV3\n2Kab...",
|op, n = Number.at(-1).zero(1); names = Recalled => {
    op.hold_next(n.value as usize);
    for dx in 1..=n.value {
        if op.peek(dx, 0) != EMPTY {
            op.put(dx, 1, recall(op, op.peek(dx, 0)));
        }
    }
});

operator!(VARIABLE, 'V', "variable", Copies,
"With a name on its left, stores the cell on its right for this tick. Without, writes the variable named there.",
"aV7\n.Va",
|op, write = Stored.at(-1), read = Cell.at(1) => {
    if !is_empty(op, -1) {
        // At the left edge the name is nothing, which only a V at the right edge can ask for.
        op.machine.named.insert(write.cell, read.cell);
        // The editor shows these.
        if let Some(name) = cell::value(write.cell) {
            op.machine.variables.set(name, read.cell);
        }
    } else if !is_empty(op, 1) {
        op.put(0, 1, recall(op, read.cell));
    }
});

operator!(LESSER, 'L', "lesser", Computes, "Writes the smaller of a and b.", "7L4",
    |op, a = Number.at(-1), b = Number.at(1) => result_like(op, a.value.min(b.value), b));

operator!(READ, 'O', "read", Copies, "Writes the cell that is 1 + x to the right and y down.", "21O...\n.....5",
|op, x = Number.at(-2), y = Number.at(-1); cell = Carried => {
    let cell = take(op, 1 + x.value, y.value);
    write(op, 0, 1, cell);
});

operator!(PUSH, 'P', "push", Throws, "Writes cell into place number key of the track below.", "1C4..\n..4P7",
|op, key = Number.at(-2), length = Number.at(-1).zero(1), cell = Cell.at(1); track = Cell => {
    op.hold_block(0, 1, length.value, 1);
    write(op, key.value % length.value, 1, op.is_inside(1, 0).then_some(cell.cell));
});

operator!(QUERY, 'Q', "query", Copies,
"Copies n cells, from 1 + x to the right and y down, to the row below. They end under the operator.", "103Q.abc",
|op, x = Number.at(-3), y = Number.at(-2), n = Number.at(-1).zero(1); cells = Cell => {
    for i in 0..n.value {
        let cell = take(op, 1 + x.value + i, y.value);
        write(op, 1 - n.value + i, 1, cell);
    }
});

operator!(RANDOM, 'R', "random", Computes, "Writes a value from low to high, both included.", "1R7",
|op, low = Number.at(-1), high = Number.at(1) => {
    result_like(op, low.value.min(high.value) + op.random((high.value - low.value).abs() + 1), high);
});

operator!(TRACK, 'T', "track", Copies, "Writes cell number key of the track, counting from 0 and wrapping at length.",
"2C4......\n..4TCEGB.",
|op, key = Number.at(-2), length = Number.at(-1).zero(1); cells = Carried => {
    op.hold_next(length.value as usize);
    write(op, 0, 1, look(op, 1 + key.value % length.value, 0));
});

operator!(UCLID, 'U', "uclid", Copies, "Spreads a number of bangs evenly over a number of ticks.", "3U8",
    |op, hits = Number.at(-1), ticks = Number.at(1).zero(1) => op.bang_if(euclid(op, hits.value, ticks.value)));

operator!(WRITE, 'X', "write", Throws, "Copies cell to x to the right and 1 + y down.", "21Xe.",
|op, x = Number.at(-2), y = Number.at(-1), cell = crate::eval::Kind::Carried.at(1) => {
    write(op, x.value, 1 + y.value, op.is_inside(1, 0).then_some(cell.cell));
});

operator!(LERP, 'Z', "lerp", Computes, "Moves the cell below toward target, by at most rate a tick.", "1Z9",
    |op, rate = Number.at(-1), target = Number.at(1) => result_like(op, glide(op, rate.value, target.value), target));

fn play(op: &mut OpContext, [channel, octave, note, velocity, length]: [Operand; 5], ends: Ends) {
    if !op.fires_note() || channel.cell == EMPTY || channel.value > 15 || octave.cell == EMPTY {
        return;
    }
    let Some(semitone) = semitone(note.cell) else { return };
    let velocity = if op.is_inside(4, 0) { step_of(velocity).min(FULL_VELOCITY) } else { 0 };
    let length = if op.is_inside(5, 0) { step_of(length).min(LONGEST_NOTE) } else { 0 };
    // A mono note of no length ends the one before it, and never starts.
    let starts = length > 0 || ends == Ends::Nothing;
    let note = MidiNote {
        channel: channel.value as u8,
        key: op.dialect.orca_key(octave.value, semitone),
        velocity: if starts { (velocity * 127 / FULL_VELOCITY) as u8 } else { 0 },
        ticks: super::sound::ticks(op, length).or(Some(0)),
        ends,
    };
    op.signal(Signal::NoteOn { note, from: op.place, part: None });
}

operator!(MIDI, ':', "midi", Awaits, "Plays a note on the chip and over MIDI. :03C is middle C, and channel 9 is drums.",
    "D4.....\n.:03C.2",
    |op, channel = Number.at(1), octave = Number.at(2), note = OrcaNote.at(3), velocity = Number.at(4).empty(15),
        length = Number.at(5).empty(1) => play(op, [channel, octave, note, velocity, length], Ends::Nothing));

operator!(MONO, '%', "mono", Awaits, "Like :, and it ends the note that % last played on the channel.", "D4.....\n.%02E.8",
    |op, channel = Number.at(1), octave = Number.at(2), note = OrcaNote.at(3), velocity = Number.at(4).empty(15),
        length = Number.at(5).empty(1) => play(op, [channel, octave, note, velocity, length], Ends::LastMono));

/// From 0-z to 0-127, rounding up.
fn seven_bits(input: Operand) -> u8 {
    (input.value as u32 * 127).div_ceil(35) as u8
}

operator!(CONTROL, '!', "cc", Awaits, "Sends a MIDI control change. Knob 0 is controller 64, or the one that $cc: names.",
"D4...\n.!00z",
|op, channel = Number.at(1), knob = Number.at(2), value = Number.at(3) => {
    if op.fires() && !is_empty(op, 1) && !is_empty(op, 2) && channel.value < 16 {
        let status = CONTROL_CHANGE | channel.value as u8;
        op.signal(Signal::Knob { status, knob: knob.value as u8, value: seven_bits(value) });
    }
});

operator!(BEND, '?', "pb", Awaits, "Sends a MIDI pitch bend.", "D4...\n.?00i",
|op, channel = Number.at(1), lsb = Number.at(2), msb = Number.at(3) => {
    if op.fires() && !is_empty(op, 1) && !is_empty(op, 2) {
        op.signal(Signal::Midi([PITCH_BEND | channel.value.min(15) as u8, seven_bits(lsb), seven_bits(msb)]));
    }
});

/// Holds the text after the operator, and gives it if the operator fires.
fn banged_text(op: &mut OpContext) -> Option<std::ops::Range<usize>> {
    op.hold_until(EMPTY, LONGEST_TEXT);
    op.fires().then(|| op.quote(1, op.run_of(1, EMPTY, LONGEST_TEXT).len()))
}

operator!(UDP, ';', "udp", Awaits, "Sends the text, up to the first empty cell and at most 36 cells, over UDP.",
"D4....\n.;03C.",
|op; text = Text => {
    if let Some(text) = banged_text(op) {
        op.signal(Signal::Udp(text));
    }
});

operator!(OSC, '=', "osc", Awaits,
"Sends an OSC message to /path, with each value up to the first empty cell as an integer.", "D4....\n.=a1z.",
|op, path = Cell.at(1); values = Number => {
    op.hold_until(EMPTY, LONGEST_TEXT - 1);
    if op.fires() {
        send_osc(op, path.cell, 2, op.run_of(2, EMPTY, LONGEST_TEXT - 1).len());
    }
});

operator!(SELF, '$', "self", Awaits,
"Runs one of Orca's commands: play, stop, run, bpm, apm, frame, skip, rewind, write or cc.",
"D8...........\n.$write:7;0;2\n.............",
|op; command = Command => {
    if let Some(text) = banged_text(op) {
        op.signal(Signal::Command(text, op.place));
    }
});
