//! The operators of the `orca` dialect. The other two Orcas share those that they do not declare again.

use super::control::{CONTROL_CHANGE, command, send_osc, seven_bits};
use super::logic::{clock, euclid, glide, value_below};
use super::{carry, flow, sound};
use crate::eval::Kind::{Cell, Number, OrcaNote};
use crate::eval::Signal;
use crate::eval::scan::op_context::OpContext;
use crate::eval::scan::operator::operator;
use crate::eval::scan::port::Operand;

use crate::grid::cell::{self, EMPTY};
use crate::sound::midi_router::{Ends, MidiNote};

pub const PITCH_BEND: u8 = 0xE0;
pub const FIRST_KNOB: u8 = 64;
const LONGEST_DATAGRAM: usize = 16;

/// Writes a value below, in the case of another input.
#[inline(always)]
pub fn result_like(op: &mut OpContext, value: i32, model: Operand) {
    let digit = cell::digit(value);
    op.put(0, 1, if ('@'..='_').contains(&model.cell) { digit.to_ascii_uppercase() } else { digit });
}

/// Only an empty cell or a bang takes a step's default. Any other symbol is 0.
#[inline]
pub fn step_of(input: Operand) -> i32 {
    if input.given().is_some() || matches!(input.cell, EMPTY | cell::BANG) { input.value } else { 0 }
}

/// Semitones above C. The letters run on up the white keys from G, and lowercase is a sharp.
pub fn semitone(note: char) -> Option<i32> {
    let letter = i32::from(cell::value(note)?.checked_sub(10)?);
    let white_key = if letter < 2 { letter + 5 } else { letter - 2 };
    Some(
        white_key / 7 * 12
            + [0, 2, 4, 5, 7, 9, 11][white_key as usize % 7]
            + i32::from(note.is_ascii_lowercase()),
    )
}

operator!(ADD, 'A', "add", Computes, "Writes a + b.", "9A3",
    |op, a = Number.at(-1), b = Number.at(1) => result_like(op, a.value + b.value, b));

operator!(SUBTRACT, 'B', "subtract", Computes, "Writes how far apart a and b are.", "2B7",
    |op, a = Number.at(-1), b = Number.at(1) => result_like(op, (a.value - b.value).abs(), b));

operator!(CLOCK, 'C', "clock", Computes, "Counts from 0 to just under mod, one step every rate ticks.", "2C4",
|op, rate = Number.at(-1).zero(1), modulo = Number.at(1).zero(8) => {
    result_like(op, clock(op, rate.value, modulo.value), modulo);
});

operator!(GENERATOR, 'G', "generator", Throws, "Copies n cells to x to the right and 1 + y down.", "113G123",
|op, x = Number.at(-3), y = Number.at(-2), n = Number.at(-1); cells = Cell => {
    carry::stamp(op, x.value, y.value, n.value);
});

operator!(HALT, 'H', "halt", Sets, "Holds the cell below, so that it does not run.", "H\nE",
    |op; below = Cell => op.hold_block(0, 1, 1, 1));

operator!(INCREMENT, 'I', "increment", Computes, "Adds step to the cell below on every tick, wrapping at mod.", "2I9",
|op, step = Number.at(-1).empty(1), modulo = Number.at(1).zero(36) => {
    result_like(op, (value_below(op) + step_of(step)) % modulo.value, modulo);
});

/// A jumper behind which stands another is part of that one's chain.
#[inline(always)]
fn jump(op: &mut OpContext, dx: i32, dy: i32) {
    if op.peek(-dx, -dy) != op.glyph.to_ascii_uppercase() {
        carry::jump(op, dx, dy);
    }
}

operator!(JUMPER, 'J', "jumper", Jumps, "Copies the cell above to the first cell below that is not J.", "7\nJ\n.",
    |op; above = Carried => jump(op, 0, 1));

operator!(JYMPER, 'Y', "jymper", Jumps, "Copies the cell on its left to the first cell on its right that is not Y.",
    "7YY.", |op; left = Carried => jump(op, 1, 0));

operator!(KONKAT, 'K', "konkat", Copies, "Writes each of n variables under its name.", "aV7.bV3\n2Kab...",
|op, n = Number.at(-1).zero(1); names = Recalled => {
    op.hold_next(n.value as usize);
    for dx in 1..=n.value {
        if op.peek(dx, 0) != EMPTY {
            op.put(dx, 1, op.machine.variables.get(cell::value(op.peek(dx, 0)).unwrap_or(0)));
        }
    }
});

operator!(LESSER, 'L', "lesser", Computes, "Writes the smaller of a and b, or nothing if either is empty.", "7L4",
|op, a = Number.at(-1), b = Number.at(1) => {
    if a.cell == EMPTY || b.cell == EMPTY { op.put(0, 1, EMPTY) } else { result_like(op, a.value.min(b.value), b) }
});

operator!(MULTIPLY, 'M', "multiply", Computes, "Writes a × b.", "3M4",
    |op, a = Number.at(-1), b = Number.at(1) => result_like(op, a.value * b.value, b));

operator!(READ, 'O', "read", Copies, "Writes the cell that is 1 + x to the right and y down.", "21O...\n.....5",
|op, x = Number.at(-2), y = Number.at(-1); cell = Carried => {
    let cell = op.take(1 + x.value, y.value);
    op.put(0, 1, cell);
});

operator!(PUSH, 'P', "push", Throws, "Writes cell into place number key of the track below.", "1C4..\n..4P7",
|op, key = Number.at(-2), length = Number.at(-1), cell = Cell.at(1); track = Cell => {
    if length.value > 0 {
        op.hold_block(0, 1, length.value, 1);
        op.put(key.value % length.value, 1, cell.cell);
    }
});

operator!(RANDOM, 'R', "random", Computes, "Writes a value from low to just under high.", "1R7",
|op, low = Number.at(-1), high = Number.at(1).zero(36) => match (high.value - low.value).abs() {
    0 => op.result(low.value),
    count => result_like(op, low.value.min(high.value) + op.random(count), high),
});

operator!(UCLID, 'U', "uclid", Copies, "Spreads a number of bangs evenly over a number of ticks.", "3U8",
    |op, hits = Number.at(-1).empty(1), ticks = Number.at(1).zero(8) => op.bang_if(euclid(op, step_of(hits), ticks.value)));

operator!(VARIABLE, 'V', "variable", Copies,
"With a name on its left, stores the cell on its right for this tick. Without, writes the variable named there.",
"aV7\n.Va",
|op, write = crate::eval::Kind::Stored.at(-1), read = Cell.at(1) => {
    if write.cell != EMPTY {
        op.machine.variables.set(write.value as u8, read.cell);
    } else if read.cell != EMPTY {
        op.put(0, 1, op.machine.variables.get(read.value as u8));
    }
});

operator!(LERP, 'Z', "lerp", Computes, "Moves the cell below toward target, by at most rate a tick.", "1Z9",
|op, rate = Number.at(-1).empty(1), target = Number.at(1) => {
    result_like(op, glide(op, step_of(rate), target.value), target);
});

#[inline(always)]
fn step(op: &mut OpContext, dx: i32, dy: i32) {
    if flow::advance(op, dx, dy) {
        op.turn_into(cell::BANG);
    }
}

operator!(NORTH, 'N', "north", Moves, "Steps up, or turns into a bang.", "0\n.\n.\nN", |op => step(op, 0, -1));
operator!(EAST, 'E', "east", Moves, "Steps right, or turns into a bang.", "E...0", |op => step(op, 1, 0));
operator!(SOUTH, 'S', "south", Moves, "Steps down, or turns into a bang.", "S\n.\n.\n0", |op => step(op, 0, 1));
operator!(WEST, 'W', "west", Moves, "Steps left, or turns into a bang.", "0...W", |op => step(op, -1, 0));

operator!(BANG, '*', "bang", Frames, "Wakes its neighbours, and erases itself when the scan reaches it.", "1a2*",
|op => {
    if op.acts() {
        op.turn_into(EMPTY);
    }
});

#[inline(always)]
fn play(op: &mut OpContext, [channel, octave, note, velocity, length]: [Operand; 5]) {
    if !op.fires_note() || octave.cell == EMPTY {
        return;
    }
    let velocity = if velocity.cell == EMPTY { 127 } else { (velocity.value * 8 - 1).min(127) };
    if let Some(semitone) = semitone(note.cell).filter(|_| velocity > 0) {
        let key = op.dialect.orca_key(octave.value, semitone);
        let channel = channel.value.min(15) as u8;
        let ticks = sound::ticks(op, length.value);
        let ends = if op.glyph == '%' { Ends::Channel } else { Ends::Nothing };
        let note = MidiNote { channel, key, velocity: velocity as u8, ticks, ends };
        op.signal(Signal::NoteOn { note, from: op.place, part: None });
    }
}

operator!(MIDI, ':', "midi", Awaits, "Plays a note on the chip and over MIDI. :03C is middle C, and channel 9 is drums.",
    "D4.....\n.:03C.2",
    |op, channel = Number.at(1), octave = Number.at(2), note = OrcaNote.at(3), velocity = Number.at(4),
        length = Number.at(5).zero(1) => play(op, [channel, octave, note, velocity, length]));

operator!(MONO, '%', "mono", Awaits, "Like :, and it ends the channel's other notes.", "D4.....\n.%02E.8",
    |op, channel = Number.at(1), octave = Number.at(2), note = OrcaNote.at(3), velocity = Number.at(4),
        length = Number.at(5).zero(1) => play(op, [channel, octave, note, velocity, length]));

operator!(CONTROL, '!', "cc", Awaits, "Sends a MIDI control change. Knob 0 is controller 64.", "D4...\n.!00z",
|op, channel = Number.at(1), knob = Number.at(2), value = Number.at(3) => {
    if op.fires() && channel.cell != EMPTY && channel.value < 16 && knob.cell != EMPTY {
        op.signal(Signal::Midi([CONTROL_CHANGE | channel.value as u8, FIRST_KNOB + knob.value as u8, seven_bits(value.value)]));
    }
});

operator!(BEND, '?', "pb", Awaits, "Sends a MIDI pitch bend.", "D4...\n.?00i",
|op, channel = Number.at(1), lsb = Number.at(2), msb = Number.at(3) => {
    if op.fires() && channel.cell != EMPTY && channel.value < 16 {
        op.signal(Signal::Midi([PITCH_BEND | channel.value as u8, seven_bits(lsb.value), seven_bits(msb.value)]));
    }
});

operator!(UDP, ';', "udp", Awaits, "Sends the text, up to the first empty cell and at most 16 cells, over UDP.",
"D4....\n.;03C.",
|op; text = Text => {
    op.hold_until(EMPTY, LONGEST_DATAGRAM);
    if op.fires() {
        let text = op.quote(1, op.run_of(1, EMPTY, LONGEST_DATAGRAM).len());
        op.signal(Signal::Udp(text));
    }
});

operator!(OSC, '=', "osc", Awaits, "Sends an OSC message to /path, with n values as integers.", "D4....\n.=a21z",
|op, path = Cell.at(1), n = Number.at(2); values = Number => {
    op.hold_next(n.value as usize);
    if op.fires() {
        send_osc(op, path.cell, 3, n.value as usize);
    }
});

operator!(SELF, '$', "self", Awaits,
    "Runs one of Orca's commands: play, stop, run, bpm, apm, frame, skip, rewind or write.",
    "D8...........\n.$write:7;0;2\n.............",
    |op; command = Command => command(op));
