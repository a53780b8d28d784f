//! Operators that speak to the transport and to other gear.

use super::Kind::{Channel, Length, Note, Number, Octave, Volume};
use super::Signal;
use super::operator::operator;
use super::site::Site;
use super::sound::ticks;
use crate::grid::LIMIT;
use crate::grid::cell::{self, EMPTY, MIDI_C0, OFF};
use crate::sound::band::{Ends, MidiNote};

pub(super) const CONTROL_CHANGE: u8 = 0xB0;

/// From 0-z to 0-127.
pub(super) fn seven_bits(value: i32) -> u8 {
    (value * 127 / 35) as u8
}

#[inline(always)]
pub(super) fn command(site: &mut Site) {
    site.hold_until(EMPTY, LIMIT);
    if site.fires() {
        let text = site.quote(1, site.run_of(1, EMPTY, LIMIT).len());
        site.signal(Signal::Command(text, site.place));
    }
}

/// Only a letter or a digit is sure to be allowed in an OSC address.
#[inline(always)]
pub(super) fn send_osc(site: &mut Site, path: char, dx: usize, count: usize) {
    if path.is_ascii_alphanumeric() {
        let values = site.quote(dx, count);
        site.signal(Signal::Osc(path, values));
    }
}

operator!(COMMAND, ';', "command", Awaits, "Runs the command, up to the first empty cell, before the next tick.",
    "4D4.......\n.*;bang:a.\n1Ka.......",
    |s; command = Command => command(s));

operator!(MIDI_NOTE, ':', "MIDI note", Awaits, "Sends a MIDI note. Channel 0 is the first. Length 0 holds, and - ends it.",
"D4......\n*:04Cc2.",
|s, channel = Channel.at(1), octave = Octave.at(2).empty(4), note = Note.at(3), velocity = Volume.at(4).empty(15),
    length = Length.at(5).empty(1) => {
    if !s.fires_note() {
        return;
    }
    if let Some(semitone) = cell::semitone(note.cell).filter(|_| velocity.value > 0) {
        let key = (MIDI_C0 + cell::pitch(octave.value, semitone)) as u8;
        let (channel, velocity) = (channel.value as u8, (velocity.value * 127 / 15) as u8);
        let note = MidiNote { channel, key, velocity, ticks: ticks(s, length.value), ends: Ends::Nothing };
        s.signal(Signal::NoteOn { note, from: s.place, part: s.part });
    } else if note.cell == OFF {
        s.signal(Signal::NoteOff { from: s.place });
    }
});

operator!(MIDI_CONTROL, '!', "MIDI control", Awaits, "Sends a MIDI control change. Values 0 to z become 0 to 127.",
"D1..Cz\n*!01..",
|s, channel = Channel.at(1), controller = Number.at(2), value = Number.at(3) => {
    if s.fires() {
        s.signal(Signal::Midi([CONTROL_CHANGE | channel.value as u8, controller.value as u8, seven_bits(value.value)]));
    }
});

operator!(OSC, '~', "OSC", Awaits,
"Sends an OSC message to /path, with each value up to the first empty cell as an integer.", "D4....\n*~a1z.",
|s; path_and_values = Text => {
    s.hold_until(EMPTY, LIMIT);
    if s.fires() {
        send_osc(s, s.peek(1, 0), 2, s.run_of(2, EMPTY, LIMIT).len());
    }
});
