//! The operators in which orca-c differs from the `orca` dialect.

use super::control::{CONTROL_CHANGE, seven_bits};
use super::orca::{self, PITCH_BEND};
use crate::eval::Kind::Number;
use crate::eval::scan::operator::operator;
use crate::eval::{Operator, Signal};

use crate::grid::cell::EMPTY;

/// Only its keys differ, and those come from the dialect.
pub const MIDI: Operator = Operator {
    summary: "Plays a note on the chip and over MIDI. :05C is middle C, and channel 9 is drums.",
    example: "D4.....\n.:05C.2",
    ..orca::MIDI
};

operator!(CONTROL, '!', "cc", Awaits, "Sends a MIDI control change.", "D4...\n.!07z",
|op, channel = Number.at(1), controller = Number.at(2), value = Number.at(3) => {
    if op.fires() && channel.cell != EMPTY && channel.value < 16 && controller.cell != EMPTY {
        op.signal(Signal::Midi([CONTROL_CHANGE | channel.value as u8, controller.value as u8, seven_bits(value.value)]));
    }
});

operator!(BEND, '?', "pb", Awaits, "Sends a MIDI pitch bend.", "D4...\n.?0i0",
|op, channel = Number.at(1), msb = Number.at(2), lsb = Number.at(3) => {
    if op.fires() && channel.cell != EMPTY && channel.value < 16 {
        op.signal(Signal::Midi([PITCH_BEND | channel.value as u8, seven_bits(lsb.value), seven_bits(msb.value)]));
    }
});
