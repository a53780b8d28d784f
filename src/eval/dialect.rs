//! The dialects, and the operator table of each.

use super::Operator;
use super::operators::{carry, control, flow, logic, orca, orca_c, orca_js, picture, sound};
use super::scan::op_context::OpContext;
use super::tune::TUNE;
use crate::command::Timed;
use crate::error::{Error, Result, bail, excerpt};
use crate::grid::cell;
use crate::stored::stored_as_serde;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    #[default]
    Chipgrid,
    /// orca-c's grid, with the octaves, the controllers and the `$` of the JavaScript Orca.
    Orca,
    OrcaC,
    OrcaJs,
}

pub struct Family {
    pub name: &'static str,
    pub operators: &'static [Operator],
}

const CHIPGRID: &[Family] = {
    use {carry::*, control::*, flow::*, logic::*, picture::*, sound::*};
    &[
        Family { name: "Sound", operators: &[TUNE, PULSE, CHORD, WAVE, NOISE, SAMPLE, INTENSITY, EFFECT] },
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

const ORCA_C: &[Family] = {
    use carry::{QUERY, TRACK, WRITE};
    use flow::COMMENT;
    use logic::{DELAY, IF};
    use orca::*;
    use orca_c::{BEND, CONTROL, MIDI};
    &[
        Family { name: "Output", operators: &[MIDI, MONO, CONTROL, BEND, UDP, OSC] },
        Family { name: "Time", operators: &[DELAY, UCLID, CLOCK, TRACK] },
        Family { name: "Values", operators: &[ADD, SUBTRACT, MULTIPLY, LESSER, IF, RANDOM, INCREMENT, LERP] },
        Family {
            name: "Wiring",
            operators: &[JUMPER, JYMPER, VARIABLE, KONKAT, READ, QUERY, WRITE, GENERATOR, PUSH],
        },
        Family { name: "Flow", operators: &[BANG, COMMENT, HALT, NORTH, EAST, SOUTH, WEST] },
    ]
};

const ORCA_JS: &[Family] = {
    use flow::COMMENT;
    use orca::{ADD, BANG, EAST, HALT, MULTIPLY, NORTH, SOUTH, SUBTRACT, WEST};
    use orca_js::*;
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

static TABLES: [Table; 4] =
    [by_glyph(CHIPGRID, false), by_glyph(ORCA, true), by_glyph(ORCA_C, true), by_glyph(ORCA_JS, true)];

const fn run_of(operator: Option<&Operator>) -> fn(&mut OpContext) {
    if let Some(operator) = operator { operator.run } else { |_| {} }
}

impl Dialect {
    pub const ALL: [Self; 4] = [Self::Chipgrid, Self::Orca, Self::OrcaC, Self::OrcaJs];

    /// As a song file spells it.
    pub fn name(self) -> &'static str {
        ["chipgrid", "orca", "orca-c", "orca-js"][self as usize]
    }

    /// Whether it is any of the Orcas.
    #[inline(always)]
    pub fn is_orca(self) -> bool {
        self != Self::Chipgrid
    }

    /// Reads the text of a `;`, or of Orca's `$`.
    pub fn read_command(self, text: &str) -> Result<Timed> {
        if self == Self::OrcaJs { Timed::parse_orca_js(text) } else { Timed::parse_in(self.is_orca(), text) }
    }

    /// The integer that OSC carries for a cell.
    pub fn osc_value(self, cell: char) -> i32 {
        let of_a_symbol = if self == Self::OrcaJs && cell != cell::BANG { -1 } else { 0 };
        cell::value(cell).map_or(of_a_symbol, i32::from)
    }

    /// The MIDI key of the octave and the note of an Orca's `:`.
    #[inline(always)]
    pub fn orca_key(self, octave: i32, semitone: i32) -> u8 {
        let key = match self {
            Self::OrcaC => 12 * octave.min(9) + semitone,
            Self::OrcaJs => 24 + 12 * (octave + semitone / 12).min(8) + semitone % 12,
            Self::Chipgrid | Self::Orca => 24 + 12 * octave.min(8) + semitone,
        };
        key.min(127) as u8
    }

    /// Runs the operator that `site.glyph` names, and says whether there is one. It is the table as a `match`,
    /// which lets the compiler build each operator into the scan and keep the site in registers.
    #[inline(always)]
    pub fn run<const IS_ORCA: bool>(op: &mut OpContext) -> bool {
        macro_rules! by_code {
            ($($code:literal)*) => {
                match op.glyph as u32 {
                    $($code if const { TABLES[IS_ORCA as usize][$code].is_some() } => {
                        op.glyph = $code as u8 as char;
                        if op.wakes() {
                            (const { run_of(TABLES[IS_ORCA as usize][$code]) })(op)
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

    /// The octave in which middle C is written.
    pub fn middle_octave(self) -> i32 {
        match self {
            Self::Chipgrid => 4,
            Self::Orca | Self::OrcaJs => 3,
            Self::OrcaC => 5,
        }
    }

    pub fn families(self) -> &'static [Family] {
        [CHIPGRID, ORCA, ORCA_C, ORCA_JS][self as usize]
    }

    #[inline(always)]
    pub fn longest_comment(self) -> usize {
        if matches!(self, Self::Orca | Self::OrcaC) { 254 } else { crate::grid::LIMIT }
    }

    /// The least width and height of a grid.
    pub fn smallest_grid(self) -> (usize, usize) {
        if self.is_orca() { (0, 0) } else { (64, 32) }
    }
}

impl std::str::FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::ALL.into_iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name)) {
            Some(dialect) => Ok(dialect),
            None => bail!(
                "`{}` is not a dialect; these are: {}",
                excerpt(name),
                Self::ALL.map(Self::name).join(", ")
            ),
        }
    }
}

stored_as_serde!(Dialect);
