//! Operators that speak to the transport and to other gear.

use super::sound::ticks;
use crate::eval::Kind::{Channel, Length, Note, Number, Octave, Volume};
use crate::eval::Signal;
use crate::eval::scan::op_context::OpContext;
use crate::eval::scan::operator::operator;
use crate::grid::LIMIT;
use crate::grid::cell::{self, EMPTY, MIDI_C0, OFF};
use crate::sound::midi_router::{Ends, MidiNote};

pub const CONTROL_CHANGE: u8 = 0xB0;

/// From 0-z to 0-127.
pub fn seven_bits(value: i32) -> u8 {
    (value * 127 / 35) as u8
}

#[inline(always)]
pub fn command(op: &mut OpContext) {
    op.hold_until(EMPTY, LIMIT);
    if op.fires() {
        let text = op.quote(1, op.run_of(1, EMPTY, LIMIT).len());
        op.signal(Signal::Command(text, op.place));
    }
}

/// Only a letter or a digit is sure to be allowed in an OSC address.
#[inline(always)]
pub fn send_osc(op: &mut OpContext, path: char, dx: usize, count: usize) {
    if path.is_ascii_alphanumeric() {
        let values = op.quote(dx, count);
        op.signal(Signal::Osc(path, values));
    }
}

operator!(COMMAND, ';', "command", Awaits, "Runs the command, up to the first empty cell, before the next tick.",
    "4D4.......\n.*;bang:a.\n1Ka.......",
    |op; command = Command => command(op));

operator!(MIDI_NOTE, ':', "MIDI note", Awaits, "Sends a MIDI note. Channel 0 is the first. Length 0 holds, and - ends it.",
"D4......\n*:04Cc2.",
|op, channel = Channel.at(1), octave = Octave.at(2).empty(4), note = Note.at(3), velocity = Volume.at(4).empty(15),
    length = Length.at(5).empty(1) => {
    if !op.fires_note() {
        return;
    }
    if let Some(semitone) = cell::semitone(note.cell).filter(|_| velocity.value > 0) {
        let key = (MIDI_C0 + cell::pitch(octave.value, semitone)) as u8;
let channel = channel.value as u8;
let velocity = (velocity.value * 127 / 15) as u8;
        let note = MidiNote { channel, key, velocity, ticks: ticks(op, length.value), ends: Ends::Nothing };
        op.signal(Signal::NoteOn { note, from: op.place, part: op.part });
    } else if note.cell == OFF {
        op.signal(Signal::NoteOff { from: op.place });
    }
});

operator!(MIDI_CONTROL, '!', "MIDI control", Awaits, "Sends a MIDI control change. Values 0 to z become 0 to 127.",
"D1..Cz\n*!01..",
|op, channel = Channel.at(1), controller = Number.at(2), value = Number.at(3) => {
    if op.fires() {
        op.signal(Signal::Midi([CONTROL_CHANGE | channel.value as u8, controller.value as u8, seven_bits(value.value)]));
    }
});

operator!(OSC, '~', "OSC", Awaits,
"Sends an OSC message to /path, with each value up to the first empty cell as an integer.", "D4....\n*~a1z.",
|op; path_and_values = Text => {
    op.hold_until(EMPTY, LIMIT);
    if op.fires() {
        send_osc(op, op.peek(1, 0), 2, op.run_of(2, EMPTY, LIMIT).len());
    }
});
