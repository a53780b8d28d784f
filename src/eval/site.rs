//! The grid as the running operator sees it. Offsets are right and down from the operator.

use super::machine::{GATED, HELD, LIT, Machine};
use super::port::{Input, Port};
use super::survey::Survey;
use super::{Dialect, Operator, Signal, Stage};
use crate::grid::Place;
use crate::grid::cell::{self, BANG, EMPTY};

pub(super) struct Site<'a, 'b> {
    pub machine: &'a mut Machine,
    pub stage: &'a mut Stage<'b>,
    /// When present, the scan only takes notes, and nothing is written or played.
    survey: Option<&'a mut Survey>,
    pub place: Place,
    pub glyph: char,
    /// The index of the next cell to scan. Holding the cells on an operator's right is just skipping them.
    pub resume: usize,
    pub idle: bool,
    pub forced: bool,
    pub part: Option<u8>,
    pub part_is_off: bool,
    pub origin: i64,
}

impl<'a, 'b> Site<'a, 'b> {
    pub fn new(machine: &'a mut Machine, stage: &'a mut Stage<'b>, survey: Option<&'a mut Survey>) -> Self {
        let (place, resume, idle, forced, part, part_is_off, origin) = Default::default();
        Self { machine, stage, survey, place, glyph: EMPTY, resume, idle, forced, part, part_is_off, origin }
    }

    #[inline(always)]
    pub fn visit(&mut self, operator: &'static Operator, glyph: char, place: Place, gated: bool) {
        (self.place, self.glyph, self.idle) = (place, glyph, gated || self.part_is_off);
        // Only Orca has lowercase operators, and they sleep until banged.
        if glyph.is_ascii_lowercase() && !self.banged() {
            return;
        }
        if let Some(survey) = &mut self.survey {
            self.idle &= !survey.wakes_all;
            survey.note_operator(place, self.idle);
        }
        (operator.run)(self);
    }

    /// The tick, counted from the origin.
    #[inline]
    pub fn t(&self) -> i64 {
        self.stage.moment.t as i64 - self.origin
    }

    /// Whether the operator may have any effect.
    #[inline]
    pub fn acts(&self) -> bool {
        !self.idle && self.survey.is_none()
    }

    #[inline(always)]
    fn locate(&self, dx: i32, dy: i32) -> Option<usize> {
        let Place { x, y } = self.place;
        self.machine
            .grid
            .index(Place::new(x.wrapping_add_signed(dx as isize), y.wrapping_add_signed(dy as isize)))
    }

    #[inline(always)]
    pub fn peek(&self, dx: i32, dy: i32) -> char {
        self.locate(dx, dy).map_or(EMPTY, |index| self.machine.grid.cells()[index])
    }

    pub fn is_inside(&self, dx: i32, dy: i32) -> bool {
        self.locate(dx, dy).is_some()
    }

    #[inline(always)]
    pub fn input(&mut self, port: &Port) -> Input {
        let Some(index) = self.locate(port.offset, 0) else { return port.read(EMPTY) };
        if port.offset > 0 {
            self.resume = index + 1;
        }
        if let Some(survey) = &mut self.survey {
            survey.note_input(index, self.place, Some(port));
        }
        port.read(self.machine.grid.cells()[index])
    }

    /// Reads and holds a cell that is not a port.
    #[inline(always)]
    pub fn take(&mut self, dx: i32, dy: i32) -> char {
        let Some(index) = self.locate(dx, dy) else { return EMPTY };
        self.machine.flag(index, HELD);
        if let Some(survey) = &mut self.survey {
            survey.note_input(index, self.place, None);
        }
        self.machine.grid.cells()[index]
    }

    /// Holds `count` cells that follow the operator's last input, or the operator itself.
    #[inline]
    pub fn hold_next(&mut self, count: usize) {
        let row_end = (self.place.y + 1) * self.machine.grid.width();
        let held = self.resume..(self.resume + count).min(row_end);
        self.resume = self.resume.max(held.end);
        if let Some(survey) = &mut self.survey {
            held.for_each(|index| survey.note_input(index, self.place, None));
        }
    }

    pub fn hold_block(&mut self, dx: i32, dy: i32, width: i32, height: i32) {
        for (x, y) in (dy..dy + height).flat_map(|y| (dx..dx + width).map(move |x| (x, y))) {
            self.take(x, y);
        }
    }

    /// The cells from `dx` to the row's end, up to `stop` and at most `most`.
    #[inline]
    pub fn run_of(&self, dx: usize, stop: char, most: usize) -> &[char] {
        let rest = self.machine.grid.row(self.place.y).get(self.place.x + dx..).unwrap_or_default();
        let rest = &rest[..rest.len().min(most)];
        &rest[..rest.iter().position(|cell| *cell == stop).unwrap_or(rest.len())]
    }

    /// Holds the text from `dx` up to `stop`, and that too unless it is an empty cell.
    #[inline]
    pub fn hold_until(&mut self, dx: usize, stop: char, most: usize) {
        let length = self.run_of(dx, stop, most).len();
        self.hold_next((length + usize::from(stop != EMPTY)).min(most));
    }

    /// Writes a cell and holds it.
    #[inline(always)]
    pub fn put(&mut self, dx: i32, dy: i32, cell: char) {
        let Some(index) = self.locate(dx, dy) else { return };
        self.machine.flag(index, HELD);
        if let Some(survey) = &mut self.survey {
            survey.note_output(index, self.place);
            if !self.idle && self.machine.grid.cells()[index] == BANG {
                self.machine.flag(index, LIT);
            }
        } else if !self.idle {
            self.machine.set(index, cell);
            if cell == BANG && self.machine.dialect == Dialect::Chipgrid {
                self.light(dx, dy);
            }
        }
    }

    /// Writes a value below.
    #[inline(always)]
    pub fn result(&mut self, value: i32) {
        self.put(0, 1, cell::digit(value));
    }

    #[inline(always)]
    pub fn bang_if(&mut self, condition: bool) {
        self.put(0, 1, if condition { BANG } else { EMPTY });
    }

    /// Makes a `*` a bang until the next tick.
    pub fn light(&mut self, dx: i32, dy: i32) {
        if let Some((index, place)) = self.locate(dx, dy).zip(self.place.offset(dx, dy)) {
            self.machine.flag(index, LIT);
            self.machine.bangs.push(place);
        }
    }

    pub fn shut_gate_below(&mut self) {
        if let Some(index) = self.locate(0, 1) {
            self.machine.flag(index, GATED);
        }
    }

    pub fn turn_into(&mut self, cell: char) {
        if let Some(index) = self.locate(0, 0) {
            self.machine.set(index, cell);
        }
    }

    #[inline]
    pub fn banged(&self) -> bool {
        let is_bang = |dx, dy| {
            self.locate(dx, dy).is_some_and(|index| {
                self.machine.grid.cells()[index] == BANG
                    && (self.machine.dialect == Dialect::Orca || self.machine.flags(index) & LIT != 0)
            })
        };
        is_bang(-1, 0) || is_bang(0, -1) || is_bang(0, 1) || is_bang(1, 0) || self.forced
    }

    /// Whether an operator that awaits a bang acts now.
    #[inline]
    pub fn fires(&mut self) -> bool {
        let fires = self.acts() && self.banged();
        if fires {
            self.machine.fired.push(self.place);
        }
        fires
    }

    /// Like `fires`, for an operator whose notes must end if it is deleted.
    #[inline]
    pub fn fires_note(&mut self) -> bool {
        self.machine.note_operators.push(self.place);
        self.fires()
    }

    pub fn signal(&mut self, signal: Signal) {
        self.stage.signals.push(signal);
    }

    /// A number below `count`, which depends only on the seed, the tick and the place.
    #[inline]
    pub fn random(&self, count: i32) -> i32 {
        // SplitMix64's finaliser.
        let mix = |mut bits: u64| {
            bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            bits ^ bits >> 31
        };
        let moment = self.stage.moment;
        let when_and_where = moment.t << 20 | (self.place.y as u64) << 10 | self.place.x as u64;
        let bits = mix(mix(moment.seed.wrapping_add(0x9e37_79b9_7f4a_7c15)).wrapping_add(when_and_where));
        (((bits >> 32) * count as u64) >> 32) as i32
    }
}
