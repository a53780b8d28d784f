//! The two operator tables.

use super::{Operator, carry, control, flow, logic, orca, picture, sound};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    #[default]
    Chipgrid,
    Orca,
}

pub struct Family {
    pub name: &'static str,
    pub operators: &'static [Operator],
}

const CHIPGRID: &[Family] = {
    use {carry::*, control::*, flow::*, logic::*, picture::*, sound::*};
    &[
        Family { name: "Sound", operators: &[PULSE, CHORD, WAVE, NOISE, SAMPLE, INTENSITY, EFFECT] },
        Family { name: "Time", operators: &[DELAY, EUCLID, CLOCK, PATTERN, TRACK, ECHO, ORIGIN] },
        Family {
            name: "Values",
            operators: &[ADD, DIFFERENCE, MULTIPLY, LEAST, IF, RANDOM, COUNT, GLIDE, REGISTER, SCALE],
        },
        Family {
            name: "Wiring",
            operators: &[JUMP_DOWN, JUMP_RIGHT, STORE, RECALL, READ, QUERY, WRITE, STAMP],
        },
        Family { name: "Flow", operators: &[BANG, COMMENT, PART, GATE, HOLD, RIGHT, LEFT, UP, DOWN] },
        Family {
            name: "Picture",
            operators: &[VIDEO, BOX, LINE, RING, SPRITE, TEXT, PIXELS, LAYER, MAP, PROBE],
        },
        Family { name: "Control", operators: &[COMMAND, MIDI_NOTE, MIDI_CONTROL, OSC] },
    ]
};

const ORCA: &[Family] = {
    use carry::{QUERY, TRACK, WRITE};
    use logic::{DELAY, IF};
    use orca::*;
    &[
        Family { name: "Output", operators: &[MIDI, MONO, CONTROL, BEND, UDP, OSC, SELF] },
        Family { name: "Time", operators: &[DELAY, UCLID, CLOCK, TRACK] },
        Family { name: "Values", operators: &[ADD, SUBTRACT, MULTIPLY, LESSER, IF, RANDOM, INCREMENT, LERP] },
        Family {
            name: "Wiring",
            operators: &[JUMPER, JYMPER, VARIABLE, KONKAT, READ, QUERY, WRITE, GENERATOR, PUSH],
        },
        Family { name: "Flow", operators: &[BANG, COMMENT, HALT, NORTH, EAST, SOUTH, WEST] },
    ]
};

type Table = [Option<&'static Operator>; 128];

const fn by_glyph(mut families: &'static [Family], lowercase_too: bool) -> Table {
    let mut table: Table = [None; 128];
    while let [family, other_families @ ..] = families {
        let mut operators = family.operators;
        while let [operator, others @ ..] = operators {
            assert!(table[operator.glyph as usize].is_none(), "two operators share a glyph");
            table[operator.glyph as usize] = Some(operator);
            if lowercase_too {
                table[operator.glyph.to_ascii_lowercase() as usize] = Some(operator);
            }
            operators = others;
        }
        families = other_families;
    }
    table
}

static TABLES: [Table; 2] = [by_glyph(CHIPGRID, false), by_glyph(ORCA, true)];

impl Dialect {
    #[inline(always)]
    pub fn operator(self, glyph: char) -> Option<&'static Operator> {
        *TABLES[self as usize].get(glyph as usize)?
    }

    pub fn families(self) -> &'static [Family] {
        [CHIPGRID, ORCA][self as usize]
    }

    /// The least width and height of a grid.
    pub fn smallest_grid(self) -> (usize, usize) {
        [(64, 32), (0, 0)][self as usize]
    }
}
