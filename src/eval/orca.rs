//! The operators of the `orca` dialect. The other two Orcas share those that they do not declare again.

use super::Kind::{Cell, Number, OrcaNote};
use super::control::{CONTROL_CHANGE, command, send_osc, seven_bits};
use super::logic::{clock, euclid, glide, value_below};
use super::operator::operator;
use super::port::Input;
use super::site::Site;
use super::{Signal, carry, flow, sound};
use crate::grid::cell::{self, EMPTY};
use crate::sound::band::{Ends, MidiNote};

pub(super) const PITCH_BEND: u8 = 0xE0;
pub(super) const FIRST_KNOB: u8 = 64;
const LONGEST_DATAGRAM: usize = 16;

/// Writes a value below, in the case of another input.
#[inline(always)]
pub(super) fn result_like(site: &mut Site, value: i32, model: Input) {
    let digit = cell::digit(value);
    site.put(0, 1, if ('@'..='_').contains(&model.cell) { digit.to_ascii_uppercase() } else { digit });
}

/// Only an empty cell or a bang takes a step's default. Any other symbol is 0.
#[inline]
pub(super) fn step_of(input: Input) -> i32 {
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
    |s, a = Number.at(-1), b = Number.at(1) => result_like(s, a.value + b.value, b));

operator!(SUBTRACT, 'B', "subtract", Computes, "Writes how far apart a and b are.", "2B7",
    |s, a = Number.at(-1), b = Number.at(1) => result_like(s, (a.value - b.value).abs(), b));

operator!(CLOCK, 'C', "clock", Computes, "Counts from 0 to just under mod, one step every rate ticks.", "2C4",
|s, rate = Number.at(-1).zero(1), modulo = Number.at(1).zero(8) => {
    result_like(s, clock(s, rate.value, modulo.value), modulo);
});

operator!(GENERATOR, 'G', "generator", Throws, "Copies n cells to x to the right and 1 + y down.", "113G123",
|s, x = Number.at(-3), y = Number.at(-2), n = Number.at(-1); cells = Cell => {
    carry::stamp(s, x.value, y.value, n.value);
});

operator!(HALT, 'H', "halt", Sets, "Holds the cell below, so that it does not run.", "H\nE",
    |s; below = Cell => s.hold_block(0, 1, 1, 1));

operator!(INCREMENT, 'I', "increment", Computes, "Adds step to the cell below on every tick, wrapping at mod.", "2I9",
|s, step = Number.at(-1).empty(1), modulo = Number.at(1).zero(36) => {
    result_like(s, (value_below(s) + step_of(step)) % modulo.value, modulo);
});

/// A jumper behind which stands another is part of that one's chain.
#[inline(always)]
fn jump(site: &mut Site, dx: i32, dy: i32) {
    if site.peek(-dx, -dy) != site.glyph.to_ascii_uppercase() {
        carry::jump(site, dx, dy);
    }
}

operator!(JUMPER, 'J', "jumper", Copies, "Copies the cell above to the first cell below that is not J.", "7\nJ\n.",
    |s; above = Carried => jump(s, 0, 1));

operator!(JYMPER, 'Y', "jymper", Copies, "Copies the cell on its left to the first cell on its right that is not Y.",
    "7YY.", |s; left = Carried => jump(s, 1, 0));

operator!(KONKAT, 'K', "konkat", Copies, "Writes each of n variables under its name.", "aV7.bV3\n2Kab...",
|s, n = Number.at(-1).zero(1); names = Recalled => {
    s.hold_next(n.value as usize);
    for dx in 1..=n.value {
        if s.peek(dx, 0) != EMPTY {
            s.put(dx, 1, s.machine.variables.get(cell::value(s.peek(dx, 0)).unwrap_or(0)));
        }
    }
});

operator!(LESSER, 'L', "lesser", Computes, "Writes the smaller of a and b, or nothing if either is empty.", "7L4",
|s, a = Number.at(-1), b = Number.at(1) => {
    if a.cell == EMPTY || b.cell == EMPTY { s.put(0, 1, EMPTY) } else { result_like(s, a.value.min(b.value), b) }
});

operator!(MULTIPLY, 'M', "multiply", Computes, "Writes a × b.", "3M4",
    |s, a = Number.at(-1), b = Number.at(1) => result_like(s, a.value * b.value, b));

operator!(READ, 'O', "read", Copies, "Writes the cell that is 1 + x to the right and y down.", "21O...\n.....5",
|s, x = Number.at(-2), y = Number.at(-1); cell = Carried => {
    let cell = s.take(1 + x.value, y.value);
    s.put(0, 1, cell);
});

operator!(PUSH, 'P', "push", Throws, "Writes cell into place number key of the track below.", "1C4..\n..4P7",
|s, key = Number.at(-2), length = Number.at(-1), cell = Cell.at(1); track = Cell => {
    if length.value > 0 {
        s.hold_block(0, 1, length.value, 1);
        s.put(key.value % length.value, 1, cell.cell);
    }
});

operator!(RANDOM, 'R', "random", Computes, "Writes a value from low to just under high.", "1R7",
|s, low = Number.at(-1), high = Number.at(1).zero(36) => match (high.value - low.value).abs() {
    0 => s.result(low.value),
    count => result_like(s, low.value.min(high.value) + s.random(count), high),
});

operator!(UCLID, 'U', "uclid", Copies, "Spreads a number of bangs evenly over a number of ticks.", "3U8",
    |s, hits = Number.at(-1).empty(1), ticks = Number.at(1).zero(8) => s.bang_if(euclid(s, step_of(hits), ticks.value)));

operator!(VARIABLE, 'V', "variable", Copies,
"With a name on its left, stores the cell on its right for this tick. Without, writes the variable named there.",
"aV7\n.Va",
|s, write = super::Kind::Stored.at(-1), read = Cell.at(1) => {
    if write.cell != EMPTY {
        s.machine.variables.set(write.value as u8, read.cell);
    } else if read.cell != EMPTY {
        s.put(0, 1, s.machine.variables.get(read.value as u8));
    }
});

operator!(LERP, 'Z', "lerp", Computes, "Moves the cell below toward target, by at most rate a tick.", "1Z9",
|s, rate = Number.at(-1).empty(1), target = Number.at(1) => {
    result_like(s, glide(s, step_of(rate), target.value), target);
});

#[inline(always)]
fn step(site: &mut Site, dx: i32, dy: i32) {
    if flow::advance(site, dx, dy) {
        site.turn_into(cell::BANG);
    }
}

operator!(NORTH, 'N', "north", Moves, "Steps up, or turns into a bang.", "0\n.\n.\nN", |s => step(s, 0, -1));
operator!(EAST, 'E', "east", Moves, "Steps right, or turns into a bang.", "E...0", |s => step(s, 1, 0));
operator!(SOUTH, 'S', "south", Moves, "Steps down, or turns into a bang.", "S\n.\n.\n0", |s => step(s, 0, 1));
operator!(WEST, 'W', "west", Moves, "Steps left, or turns into a bang.", "0...W", |s => step(s, -1, 0));

operator!(BANG, '*', "bang", Frames, "Wakes its neighbours, and erases itself when the scan reaches it.", "1a2*",
|s => {
    if s.acts() {
        s.turn_into(EMPTY);
    }
});

#[inline(always)]
fn play(site: &mut Site, [channel, octave, note, velocity, length]: [Input; 5]) {
    if !site.fires_note() || octave.cell == EMPTY {
        return;
    }
    let velocity = if velocity.cell == EMPTY { 127 } else { (velocity.value * 8 - 1).min(127) };
    if let Some(semitone) = semitone(note.cell).filter(|_| velocity > 0) {
        let key = site.dialect.orca_key(octave.value, semitone);
        let (channel, ticks) = (channel.value.min(15) as u8, sound::ticks(site, length.value));
        let ends = if site.glyph == '%' { Ends::Channel } else { Ends::Nothing };
        let note = MidiNote { channel, key, velocity: velocity as u8, ticks, ends };
        site.signal(Signal::NoteOn { note, from: site.place, part: None });
    }
}

operator!(MIDI, ':', "midi", Awaits, "Plays a note on the chip and over MIDI. :03C is middle C, and channel 9 is drums.",
    "D4.....\n.:03C.2",
    |s, channel = Number.at(1), octave = Number.at(2), note = OrcaNote.at(3), velocity = Number.at(4),
        length = Number.at(5).zero(1) => play(s, [channel, octave, note, velocity, length]));

operator!(MONO, '%', "mono", Awaits, "Like :, and it ends the channel's other notes.", "D4.....\n.%02E.8",
    |s, channel = Number.at(1), octave = Number.at(2), note = OrcaNote.at(3), velocity = Number.at(4),
        length = Number.at(5).zero(1) => play(s, [channel, octave, note, velocity, length]));

operator!(CONTROL, '!', "cc", Awaits, "Sends a MIDI control change. Knob 0 is controller 64.", "D4...\n.!00z",
|s, channel = Number.at(1), knob = Number.at(2), value = Number.at(3) => {
    if s.fires() && channel.cell != EMPTY && channel.value < 16 && knob.cell != EMPTY {
        s.signal(Signal::Midi([CONTROL_CHANGE | channel.value as u8, FIRST_KNOB + knob.value as u8, seven_bits(value.value)]));
    }
});

operator!(BEND, '?', "pb", Awaits, "Sends a MIDI pitch bend.", "D4...\n.?00i",
|s, channel = Number.at(1), lsb = Number.at(2), msb = Number.at(3) => {
    if s.fires() && channel.cell != EMPTY && channel.value < 16 {
        s.signal(Signal::Midi([PITCH_BEND | channel.value as u8, seven_bits(lsb.value), seven_bits(msb.value)]));
    }
});

operator!(UDP, ';', "udp", Awaits, "Sends the text, up to the first empty cell and at most 16 cells, over UDP.",
"D4....\n.;03C.",
|s; text = Text => {
    s.hold_until(EMPTY, LONGEST_DATAGRAM);
    if s.fires() {
        let text = s.quote(1, s.run_of(1, EMPTY, LONGEST_DATAGRAM).len());
        s.signal(Signal::Udp(text));
    }
});

operator!(OSC, '=', "osc", Awaits, "Sends an OSC message to /path, with n values as integers.", "D4....\n.=a21z",
|s, path = Cell.at(1), n = Number.at(2); values = Number => {
    s.hold_next(n.value as usize);
    if s.fires() {
        send_osc(s, path.cell, 3, n.value as usize);
    }
});

operator!(SELF, '$', "self", Awaits,
    "Runs one of Orca's commands: play, stop, run, bpm, apm, frame, skip, rewind or write.",
    "D8...........\n.$write:7;0;2\n.............",
    |s; command = Command => command(s));
