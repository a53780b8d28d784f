//! The operators in which the JavaScript Orca differs from the `orca` dialect.
//!
//! Two rules run through them. Few inputs have a default, and what lies beyond the grid's edge is not an empty
//! cell but nothing at all: it equals no cell, and copying it writes nothing.

use super::Kind::{Cell, Number, OrcaNote, Stored};
use super::Signal;
use super::control::{CONTROL_CHANGE, send_osc};
use super::logic::{clock, euclid, glide, value_below};
use super::operator::operator;
use super::orca::{PITCH_BEND, result_like, semitone, step_of};
use super::port::Input;
use super::site::Site;
use crate::grid::cell::{self, EMPTY};
use crate::sound::band::{Ends, MidiNote};

const LONGEST_TEXT: usize = 36;
const LONGEST_NOTE: i32 = 32;
const FULL_VELOCITY: i32 = 16;

fn look(site: &Site, dx: i32, dy: i32) -> Option<char> {
    site.is_inside(dx, dy).then(|| site.peek(dx, dy))
}

fn is_empty(site: &Site, dx: i32) -> bool {
    look(site, dx, 0) == Some(EMPTY)
}

/// Holds a result's cell, and writes it if there is something to write.
fn write(site: &mut Site, dx: i32, dy: i32, cell: Option<char>) {
    site.put(dx, dy, cell.unwrap_or(site.peek(dx, dy)));
}

/// Reads and holds a cell that is not a port.
fn take(site: &mut Site, dx: i32, dy: i32) -> Option<char> {
    site.take(dx, dy);
    look(site, dx, dy)
}

operator!(CLOCK, 'C', "clock", Computes, "Counts from 0 to just under mod, one step every rate ticks.", "2C4",
|s, rate = Number.at(-1).zero(1), modulo = Number.at(1) => match modulo.value {
    0 => write(s, 0, 1, None),
    _ => result_like(s, clock(s, rate.value, modulo.value), modulo),
});

operator!(DELAY, 'D', "delay", Copies, "Bangs once every rate × mod ticks, or on every tick if mod is 1.", "1D4",
|s, rate = Number.at(-1).zero(1), modulo = Number.at(1).zero(1) => {
    s.bang_if(modulo.value == 1 || s.t() % i64::from(rate.value * modulo.value) == 0);
});

operator!(IF, 'F', "if", Copies, "Bangs when a and b are the same character.", "1C4.\n..F0",
|s, a = Cell.at(-1), b = Cell.at(1) => {
    s.bang_if(a.cell == b.cell && s.is_inside(-1, 0) == s.is_inside(1, 0));
});

operator!(GENERATOR, 'G', "generator", Throws, "Copies n cells to x to the right and 1 + y down.", "113G123",
|s, x = Number.at(-3), y = Number.at(-2), n = Number.at(-1).zero(1); cells = Cell => {
    s.hold_next(n.value as usize);
    for i in 0..n.value {
        write(s, x.value + i, 1 + y.value, look(s, 1 + i, 0));
    }
});

operator!(INCREMENT, 'I', "increment", Computes, "Adds step to the cell below on every tick, wrapping at mod.", "2I9",
|s, step = Number.at(-1), modulo = Number.at(1).zero(1) => {
    result_like(s, (value_below(s) + step.value) % modulo.value, modulo);
});

/// The rest of the chain is not held. Each of its jumpers finds another behind it, and does nothing.
fn jump(site: &mut Site, dx: i32, dy: i32) {
    if site.peek(-dx, -dy) == site.glyph.to_ascii_uppercase() {
        return;
    }
    let cell = take(site, -dx, -dy);
    let mut distance = 1;
    while site.peek(distance * dx, distance * dy) == site.glyph {
        distance += 1;
    }
    write(site, distance * dx, distance * dy, cell);
}

operator!(JUMPER, 'J', "jumper", Copies, "Copies the cell above to the first cell below that is not J.", "7\nJ\n.",
    |s; above = Carried => jump(s, 0, 1));

operator!(JYMPER, 'Y', "jymper", Copies, "Copies the cell on its left to the first cell on its right that is not Y.",
    "7YY.", |s; left = Carried => jump(s, 1, 0));

fn recall(site: &Site, name: char) -> char {
    site.machine.named.get(&name).copied().unwrap_or(EMPTY)
}

operator!(KONKAT, 'K', "konkat", Copies, "Writes each of n variables under its name.", "aV7.bV3\n2Kab...",
|s, n = Number.at(-1).zero(1); names = Recalled => {
    s.hold_next(n.value as usize);
    for dx in 1..=n.value {
        if s.peek(dx, 0) != EMPTY {
            s.put(dx, 1, recall(s, s.peek(dx, 0)));
        }
    }
});

operator!(VARIABLE, 'V', "variable", Copies,
"With a name on its left, stores the cell on its right for this tick. Without, writes the variable named there.",
"aV7\n.Va",
|s, write = Stored.at(-1), read = Cell.at(1) => {
    if !is_empty(s, -1) {
        // At the left edge the name is nothing, which only a V at the right edge can ask for.
        s.machine.named.insert(write.cell, read.cell);
        // The editor shows these.
        if let Some(name) = cell::value(write.cell) {
            s.machine.variables.set(name, read.cell);
        }
    } else if !is_empty(s, 1) {
        s.put(0, 1, recall(s, read.cell));
    }
});

operator!(LESSER, 'L', "lesser", Computes, "Writes the smaller of a and b.", "7L4",
    |s, a = Number.at(-1), b = Number.at(1) => result_like(s, a.value.min(b.value), b));

operator!(READ, 'O', "read", Copies, "Writes the cell that is 1 + x to the right and y down.", "21O...\n.....5",
|s, x = Number.at(-2), y = Number.at(-1); cell = Carried => {
    let cell = take(s, 1 + x.value, y.value);
    write(s, 0, 1, cell);
});

operator!(PUSH, 'P', "push", Throws, "Writes cell into place number key of the track below.", "1C4..\n..4P7",
|s, key = Number.at(-2), length = Number.at(-1).zero(1), cell = Cell.at(1); track = Cell => {
    s.hold_block(0, 1, length.value, 1);
    write(s, key.value % length.value, 1, s.is_inside(1, 0).then_some(cell.cell));
});

operator!(QUERY, 'Q', "query", Copies,
"Copies n cells, from 1 + x to the right and y down, to the row below. They end under the operator.", "103Q.abc",
|s, x = Number.at(-3), y = Number.at(-2), n = Number.at(-1).zero(1); cells = Cell => {
    for i in 0..n.value {
        let cell = take(s, 1 + x.value + i, y.value);
        write(s, 1 - n.value + i, 1, cell);
    }
});

operator!(RANDOM, 'R', "random", Computes, "Writes a value from low to high, both included.", "1R7",
|s, low = Number.at(-1), high = Number.at(1) => {
    result_like(s, low.value.min(high.value) + s.random((high.value - low.value).abs() + 1), high);
});

operator!(TRACK, 'T', "track", Copies, "Writes cell number key of the track, counting from 0 and wrapping at length.",
"2C4......\n..4TCEGB.",
|s, key = Number.at(-2), length = Number.at(-1).zero(1); cells = Carried => {
    s.hold_next(length.value as usize);
    write(s, 0, 1, look(s, 1 + key.value % length.value, 0));
});

operator!(UCLID, 'U', "uclid", Copies, "Spreads a number of bangs evenly over a number of ticks.", "3U8",
    |s, hits = Number.at(-1), ticks = Number.at(1).zero(1) => s.bang_if(euclid(s, hits.value, ticks.value)));

operator!(WRITE, 'X', "write", Throws, "Copies cell to x to the right and 1 + y down.", "21Xe.",
|s, x = Number.at(-2), y = Number.at(-1), cell = super::Kind::Carried.at(1) => {
    write(s, x.value, 1 + y.value, s.is_inside(1, 0).then_some(cell.cell));
});

operator!(LERP, 'Z', "lerp", Computes, "Moves the cell below toward target, by at most rate a tick.", "1Z9",
    |s, rate = Number.at(-1), target = Number.at(1) => result_like(s, glide(s, rate.value, target.value), target));

fn play(site: &mut Site, [channel, octave, note, velocity, length]: [Input; 5], ends: Ends) {
    if !site.fires_note() || channel.cell == EMPTY || channel.value > 15 || octave.cell == EMPTY {
        return;
    }
    let Some(semitone) = semitone(note.cell) else { return };
    let velocity = if site.is_inside(4, 0) { step_of(velocity).min(FULL_VELOCITY) } else { 0 };
    let length = if site.is_inside(5, 0) { step_of(length).min(LONGEST_NOTE) } else { 0 };
    // A mono note of no length ends the one before it, and never starts.
    let starts = length > 0 || ends == Ends::Nothing;
    let note = MidiNote {
        channel: channel.value as u8,
        key: site.dialect.orca_key(octave.value, semitone),
        velocity: if starts { (velocity * 127 / FULL_VELOCITY) as u8 } else { 0 },
        ticks: super::sound::ticks(site, length).or(Some(0)),
        ends,
    };
    site.signal(Signal::NoteOn { note, from: site.place, part: None });
}

operator!(MIDI, ':', "midi", Awaits, "Plays a note on the chip and over MIDI. :03C is middle C, and channel 9 is drums.",
    "D4.....\n.:03C.2",
    |s, channel = Number.at(1), octave = Number.at(2), note = OrcaNote.at(3), velocity = Number.at(4).empty(15),
        length = Number.at(5).empty(1) => play(s, [channel, octave, note, velocity, length], Ends::Nothing));

operator!(MONO, '%', "mono", Awaits, "Like :, and it ends the note that % last played on the channel.", "D4.....\n.%02E.8",
    |s, channel = Number.at(1), octave = Number.at(2), note = OrcaNote.at(3), velocity = Number.at(4).empty(15),
        length = Number.at(5).empty(1) => play(s, [channel, octave, note, velocity, length], Ends::LastMono));

/// From 0-z to 0-127, rounding up.
fn seven_bits(input: Input) -> u8 {
    (input.value as u32 * 127).div_ceil(35) as u8
}

operator!(CONTROL, '!', "cc", Awaits, "Sends a MIDI control change. Knob 0 is controller 64, or the one that $cc: names.",
"D4...\n.!00z",
|s, channel = Number.at(1), knob = Number.at(2), value = Number.at(3) => {
    if s.fires() && !is_empty(s, 1) && !is_empty(s, 2) && channel.value < 16 {
        let status = CONTROL_CHANGE | channel.value as u8;
        s.signal(Signal::Knob { status, knob: knob.value as u8, value: seven_bits(value) });
    }
});

operator!(BEND, '?', "pb", Awaits, "Sends a MIDI pitch bend.", "D4...\n.?00i",
|s, channel = Number.at(1), lsb = Number.at(2), msb = Number.at(3) => {
    if s.fires() && !is_empty(s, 1) && !is_empty(s, 2) {
        s.signal(Signal::Midi([PITCH_BEND | channel.value.min(15) as u8, seven_bits(lsb), seven_bits(msb)]));
    }
});

/// Holds the text after the operator, and gives it if the operator fires.
fn banged_text(site: &mut Site) -> Option<std::ops::Range<usize>> {
    site.hold_until(EMPTY, LONGEST_TEXT);
    site.fires().then(|| site.quote(1, site.run_of(1, EMPTY, LONGEST_TEXT).len()))
}

operator!(UDP, ';', "udp", Awaits, "Sends the text, up to the first empty cell and at most 36 cells, over UDP.",
"D4....\n.;03C.",
|s; text = Text => {
    if let Some(text) = banged_text(s) {
        s.signal(Signal::Udp(text));
    }
});

operator!(OSC, '=', "osc", Awaits,
"Sends an OSC message to /path, with each value up to the first empty cell as an integer.", "D4....\n.=a1z.",
|s, path = Cell.at(1); values = Number => {
    s.hold_until(EMPTY, LONGEST_TEXT - 1);
    if s.fires() {
        send_osc(s, path.cell, 2, s.run_of(2, EMPTY, LONGEST_TEXT - 1).len());
    }
});

operator!(SELF, '$', "self", Awaits,
"Runs one of Orca's commands: play, stop, run, bpm, apm, frame, skip, rewind, write or cc.",
"D8...........\n.$write:7;0;2\n.............",
|s; command = Command => {
    if let Some(text) = banged_text(s) {
        s.signal(Signal::Command(text, s.place));
    }
});
