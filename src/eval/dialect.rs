//! The two operator tables.

use super::site::Site;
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
    use flow::COMMENT;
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

const fn run_of(operator: Option<&Operator>) -> fn(&mut Site) {
    if let Some(operator) = operator { operator.run } else { |_| {} }
}

impl Dialect {
    /// Runs the operator that `site.glyph` names, and says whether there is one. It is the table as a `match`,
    /// which lets the compiler build each operator into the scan and keep the site in registers.
    #[inline(always)]
    pub(super) fn run<const IS_ORCA: bool>(site: &mut Site) -> bool {
        macro_rules! by_code {
            ($($code:literal)*) => {
                match site.glyph as u32 {
                    $($code if const { TABLES[IS_ORCA as usize][$code].is_some() } => {
                        site.glyph = $code as u8 as char;
                        if site.wakes() {
                            (const { run_of(TABLES[IS_ORCA as usize][$code]) })(site)
                        }
                    })*
                    _ => return false,
                }
            };
        }
        by_code!(
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76 77
            78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99 100 101 102 103 104 105 106 107 108
            109 110 111 112 113 114 115 116 117 118 119 120 121 122 123 124 125 126
        );
        true
    }

    #[inline(always)]
    pub fn operator(self, glyph: char) -> Option<&'static Operator> {
        *TABLES[self as usize].get(glyph as usize)?
    }

    pub fn families(self) -> &'static [Family] {
        [CHIPGRID, ORCA][self as usize]
    }

    #[inline(always)]
    pub fn longest_comment(self) -> usize {
        [crate::grid::LIMIT, 254][self as usize]
    }

    /// The least width and height of a grid.
    pub fn smallest_grid(self) -> (usize, usize) {
        [(64, 32), (0, 0)][self as usize]
    }
}
