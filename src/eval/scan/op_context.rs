//! The grid as the running operator sees it. Offsets are right and down from the operator.
//!
//! Every function that takes an `OpContext` is inlined. That lets the compiler keep it in registers during a scan.

use super::index::{Cursor, OperatorCell};
use super::machine::{GATED, LIT, Machine};
use super::observer::Observer;
use super::port::{Operand, Port};
use super::skipped_parts::Mark;
use crate::eval::{Dialect, Signal, TickContext};

use crate::eval::tune::words::WordRow;
use crate::eval::tune::{TUNE, Tune};
use crate::grid::Place;
use crate::grid::cell::{self, BANG, EMPTY};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};

pub struct OpContext<'a, 'b> {
    pub machine: &'a mut Machine,
    pub tick: &'a mut TickContext<'b>,
    /// When present, the scan only takes notes, and nothing is written or played.
    observer: Option<&'a mut dyn Observer>,
    pub place: Place,
    index: usize,
    /// Copies of the machine's, which the compiler can see that no write changes.
    pub dialect: Dialect,
    size: (usize, usize),
    pub glyph: char,
    /// The index of the next cell to scan. Holding the cells on an operator's right is just skipping them.
    pub resume: usize,
    /// No gate has been shut on a later cell.
    last_gated: usize,
    /// No later cell has been held, written or gated, except by skipping it.
    last_reached: usize,
    /// How many operators have run before this one.
    pub ran: u64,
    pub idle: bool,
    pub forced: bool,
    pub part: Option<u8>,
    pub part_is_off: bool,
    pub origin: i64,
    /// The ticks by which the last `\` is late.
    pub delay: i64,
}

impl<'a, 'b> OpContext<'a, 'b> {
    #[inline(always)]
    pub fn new(
        machine: &'a mut Machine,
        tick: &'a mut TickContext<'b>,
        observer: Option<&'a mut dyn Observer>,
    ) -> Self {
        let dialect = machine.dialect;
        let size = machine.grid.size();
        Self {
            machine,
            tick,
            observer,
            place: Place::default(),
            index: 0,
            dialect,
            size,
            glyph: EMPTY,
            resume: 0,
            last_gated: 0,
            last_reached: 0,
            ran: 0,
            idle: false,
            forced: false,
            part: None,
            part_is_off: false,
            origin: 0,
            delay: 0,
        }
    }

    /// Goes on to the next cell that may be an operator, if there is one.
    #[inline(always)]
    pub fn advance(&mut self, cursor: &mut Cursor) -> bool {
        let Some(operator_cell) = self.machine.index.next(cursor, self.resume) else { return false };
        self.go_to(operator_cell);
        true
    }

    #[inline(always)]
    pub fn go_to(&mut self, operator_cell: OperatorCell) {
        let index = operator_cell.cell();
        self.place = operator_cell.place();
        self.index = index;
        self.resume = index + 1;
        self.glyph = self.machine.grid.cells()[index];
        // Orca has neither gates nor parts.
        self.idle = self.dialect == Dialect::Chipgrid
            && (self.part_is_off || (index <= self.last_gated && self.machine.flags(index) & GATED != 0));
    }

    #[inline(always)]
    fn reach(&mut self, index: usize) {
        if self.dialect == Dialect::Chipgrid {
            self.last_reached = self.last_reached.max(index);
        }
    }

    #[inline(always)]
    fn mark(&self, cell: usize, starts_a_row: bool) -> Mark {
        Mark {
            cell,
            is_clean_cut: starts_a_row && (cell == 0 || self.last_reached < cell),
            operators: self.ran,
            note_operators: self.machine.note_operators.len(),
            bangs: self.machine.bangs.len(),
        }
    }

    /// For a `]`. The scan goes on from the part's end if nothing can happen in it.
    #[inline(always)]
    pub fn begin_part(&mut self) {
        if self.is_dry_run() || self.forced {
            return;
        }
        let mark = self.mark(self.index, self.place.x == 0);
        let Machine { skipped_parts, note_operators, .. } = &mut *self.machine;
        skipped_parts.end(mark);
        if self.part_is_off
            && let Some(skipped) = skipped_parts.begin(mark, note_operators)
        {
            self.resume = skipped.end.cell;
            // The scan counts the `]` itself.
            self.ran += skipped.end.operators - skipped.start.operators - 1;
        }
    }

    #[inline(always)]
    pub fn end_scan(&mut self) {
        let mark = self.mark(self.machine.grid.cells().len(), true);
        self.machine.skipped_parts.end(mark);
    }

    /// The index of the next row's first cell.
    #[inline(always)]
    fn row_end(&self) -> usize {
        self.index - self.place.x + self.size.0
    }

    /// The cell is no operator.
    #[inline(always)]
    pub fn pass_over(&mut self) {
        self.machine.index.vacant += 1;
    }

    /// Only Orca has lowercase operators, and they sleep until banged.
    #[inline(always)]
    pub fn wakes(&self) -> bool {
        !self.glyph.is_ascii_lowercase() || self.banged()
    }

    pub fn run(&mut self) {
        let Some(operator) = self.dialect.operator(self.glyph).filter(|_| self.wakes()) else { return };
        if let Some(observer) = &mut self.observer {
            self.idle &= !observer.wakes_all();
            observer.note_operator(self.place, self.idle);
        }
        (operator.run)(self);
    }

    /// The tick, counted from the origin.
    #[inline(always)]
    pub fn t(&self) -> i64 {
        self.tick.moment.t as i64 - self.origin
    }

    #[inline(always)]
    pub fn is_dry_run(&self) -> bool {
        self.observer.is_some()
    }

    /// For a dry run. A real scan is told of its tunes beforehand, and never stops at their cells.
    #[inline(always)]
    pub fn hold_tune(&mut self) {
        if let Some(observer) = &mut self.observer {
            hold_tune_or_word(self.machine, &mut **observer, self.place, self.part);
        }
    }

    /// Reads the cell that a track or a pattern has come to.
    #[inline(always)]
    pub fn peek_at_playhead(&mut self, dx: i32, dy: i32) -> char {
        let Some(index) = self.locate(dx, dy) else { return EMPTY };
        if let Some(observer) = &mut self.observer {
            observer.note_playhead(index);
        }
        self.machine.grid.cells()[index]
    }

    /// Whether a mover can step there.
    #[inline(always)]
    pub fn is_free(&self, dx: i32, dy: i32) -> bool {
        self.locate(dx, dy)
            .is_some_and(|index| self.machine.grid.cells()[index] == EMPTY && !self.machine.is_in_tune(index))
    }

    /// Whether the operator may have any effect.
    #[inline(always)]
    pub fn acts(&self) -> bool {
        !self.idle && self.observer.is_none()
    }

    #[inline(always)]
    fn locate(&self, dx: i32, dy: i32) -> Option<usize> {
        let Place { x, y } = self.place;
        let (width, height) = self.size;
        let dx = dx as isize;
        let dy = dy as isize;
        let is_inside =
            (dx == 0 || x.wrapping_add_signed(dx) < width) && (dy == 0 || y.wrapping_add_signed(dy) < height);
        is_inside.then_some(self.index.wrapping_add_signed(dy * width as isize + dx))
    }

    #[inline(always)]
    pub fn peek(&self, dx: i32, dy: i32) -> char {
        if let Some(index) = self.locate(dx, dy) { self.machine.grid.cells()[index] } else { EMPTY }
    }

    #[inline(always)]
    pub fn is_inside(&self, dx: i32, dy: i32) -> bool {
        self.locate(dx, dy).is_some()
    }

    #[inline(always)]
    pub fn input(&mut self, port: &Port) -> Operand {
        let Some(index) = self.locate(port.offset, 0) else { return port.read(EMPTY) };
        if port.is_optional && (index != self.resume || is_claimed(self.machine, self.place, port)) {
            return port.read(EMPTY);
        }
        if port.offset > 0 {
            self.resume = index + 1;
        }
        if let Some(observer) = &mut self.observer {
            observer.note_input(index, self.place, Some(port));
        }
        port.read(self.machine.grid.cells()[index])
    }

    /// Reads and holds a cell that is not a port.
    #[inline(always)]
    pub fn take(&mut self, dx: i32, dy: i32) -> char {
        let Some(index) = self.locate(dx, dy) else { return EMPTY };
        self.machine.index.hold(index);
        self.reach(index);
        if let Some(observer) = &mut self.observer {
            observer.note_input(index, self.place, None);
        }
        self.machine.grid.cells()[index]
    }

    /// Holds `count` cells that follow the operator's last input, or the operator itself.
    #[inline(always)]
    pub fn hold_next(&mut self, count: usize) {
        self.hold_up_to((self.resume + count).min(self.row_end()));
    }

    #[inline(always)]
    fn hold_up_to(&mut self, end: usize) {
        let held = std::mem::replace(&mut self.resume, end)..end;
        if let Some(observer) = &mut self.observer {
            for index in held {
                observer.note_input(index, self.place, None);
            }
        }
    }

    /// Its width is one cell's value at most, and it is not to the left of the operator.
    #[inline(always)]
    pub fn hold_block(&mut self, dx: i32, dy: i32, width: i32, height: i32) {
        let width = (width as usize).min(self.size.0.saturating_sub(self.place.x + dx as usize));
        for y in dy..dy + height {
            let Some(first) = self.locate(dx, y).filter(|_| width > 0) else { return };
            self.machine.index.hold_run(first, width);
            self.reach(first + width - 1);
            if let Some(observer) = &mut self.observer {
                for index in first..first + width {
                    observer.note_input(index, self.place, None);
                }
            }
        }
    }

    /// The cells from `dx` to the row's end, up to `stop` and at most `most`.
    #[inline(always)]
    pub fn run_of(&self, dx: usize, stop: char, most: usize) -> &[char] {
        let end = (self.row_end()).min(self.index + dx + most);
        let rest = self.machine.grid.cells().get(self.index + dx..end).unwrap_or_default();
        &rest[..rest.iter().position(|cell| *cell == stop).unwrap_or(rest.len())]
    }

    /// Holds the text after the last input up to `stop`, and that too unless it is an empty cell.
    #[inline(always)]
    pub fn hold_until(&mut self, stop: char, most: usize) {
        let end = (self.row_end()).min(self.resume + most);
        let found = find(&self.machine.grid.cells()[self.resume..end], stop);
        self.hold_up_to(found.map_or(end, |at| self.resume + at + usize::from(stop != EMPTY)));
    }

    /// Steps past a `glyph` that is due to run after one empty cell, and says whether there was one.
    #[inline(always)]
    pub fn passes_next(&mut self, glyph: char) -> bool {
        let next = self.resume + 1;
        let is_there = self.observer.is_none()
            && next < self.row_end()
            && self.machine.grid.cells()[self.resume..=next] == [EMPTY, glyph]
            && self.machine.index.is_due(next);
        if is_there {
            self.resume = next + 1;
        }
        is_there
    }

    /// Writes a cell and holds it.
    #[inline(always)]
    pub fn put(&mut self, dx: i32, dy: i32, cell: char) {
        let Some(index) = self.locate(dx, dy) else { return };
        self.reach(index);
        if self.acts() {
            self.machine.set(index, cell);
            if dy < 0 {
                self.machine.skipped_parts.forget();
            }
            if cell == BANG && self.dialect == Dialect::Chipgrid {
                self.light(dx, dy);
            }
        } else {
            self.hold_result(index);
        }
    }

    #[inline(always)]
    fn hold_result(&mut self, index: usize) {
        // A result cannot take a tune's place, so it must not hide the backtick from the run that looks for tunes.
        if self.observer.is_some()
            && self.machine.grid.cells()[index] == TUNE.glyph
            && !self.dialect.is_orca()
        {
            return;
        }
        self.machine.index.hold(index);
        if let Some(observer) = &mut self.observer {
            observer.note_output(index, self.place);
            if !self.idle && self.machine.grid.cells()[index] == BANG {
                self.machine.flag(index, LIT);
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
    #[inline(always)]
    pub fn light(&mut self, dx: i32, dy: i32) {
        if let Some((index, place)) = self.locate(dx, dy).zip(self.place.offset(dx, dy)) {
            self.machine.flag(index, LIT);
            self.machine.bangs.push(place);
        }
    }

    #[inline(always)]
    pub fn shut_gate_below(&mut self) {
        if let Some(index) = self.locate(0, 1) {
            self.machine.flag(index, GATED);
            self.last_gated = index;
            self.reach(index);
        }
    }

    #[inline(always)]
    pub fn turn_into(&mut self, cell: char) {
        // The cell is listed already, and the scan has passed it.
        self.machine.grid.cells_mut()[self.index] = cell;
    }

    #[inline(always)]
    pub fn banged(&self) -> bool {
        self.is_bang(-1, 0) || self.is_bang(0, -1) || self.is_bang(0, 1) || self.is_bang(1, 0) || self.forced
    }

    #[inline(always)]
    fn is_bang(&self, dx: i32, dy: i32) -> bool {
        let Some(index) = self.locate(dx, dy) else { return false };
        self.machine.grid.cells()[index] == BANG
            && (self.dialect.is_orca() || self.machine.flags(index) & LIT != 0)
    }

    /// Whether an operator that awaits a bang acts now.
    #[inline(always)]
    pub fn fires(&mut self) -> bool {
        let fires = self.acts() && self.banged();
        if fires {
            self.machine.fired.push(self.place);
        }
        fires
    }

    /// Like `fires`, for an operator whose notes must end if it is deleted.
    #[inline(always)]
    pub fn fires_note(&mut self) -> bool {
        self.machine.note_operators.push(self.place);
        self.fires()
    }

    #[inline(always)]
    pub fn signal(&mut self, signal: Signal) {
        self.tick.signals.list.push(signal);
    }

    /// Keeps `count` cells from `dx` on, for a signal.
    #[inline(always)]
    pub fn quote(&mut self, dx: usize, count: usize) -> std::ops::Range<usize> {
        let texts = &mut self.tick.signals.texts;
        let row = self.machine.grid.row(self.place.y);
        let start = texts.len();
        let rest = row.get(self.place.x + dx..).unwrap_or_default();
        texts.extend(rest.iter().take(count));
        texts.resize(start + count, EMPTY);
        start..start + count
    }

    /// A number below `count`, which depends only on the seed, the tick and the place.
    #[inline(always)]
    pub fn random(&self, count: i32) -> i32 {
        super::chance::random(self.tick.moment.seed, self.tick.moment.t, self.place, count)
    }
}

#[inline(never)]
fn hold_tune_or_word(machine: &mut Machine, observer: &mut dyn Observer, at: Place, part: Option<u8>) {
    let Machine { grid, index, .. } = machine;
    let mut hold = |(y, columns): (usize, std::ops::Range<usize>)| {
        for cell in columns.filter(|x| Place::new(*x, y) != at).map(|x| y * grid.width() + x) {
            index.hold(cell);
            observer.note_input(cell, at, None);
        }
    };
    if let Some(row) = WordRow::read(grid, at, part) {
        row.extent.iter().cloned().for_each(hold);
        observer.note_word(row);
    } else {
        let tune = Tune::read(grid, at, part);
        tune.extent().for_each(&mut hold);
        observer.note_tune(tune);
    }
}

/// Comments are long, so it looks at several cells at once.
#[inline(always)]
fn find(cells: &[char], wanted: char) -> Option<usize> {
    const AT_ONCE: usize = 16;
    let (groups, rest) = cells.as_chunks::<AT_ONCE>();
    for (number, group) in groups.iter().enumerate() {
        // Choosing wider instructions would take longer than it saves.
        let found = dispatch!(Level::baseline(), simd => {
            u32x16::load_array(simd, group.map(u32::from)).simd_eq(u32::from(wanted)).to_bitmask()
        });
        if found != 0 {
            return Some(AT_ONCE * number + found.trailing_zeros() as usize);
        }
    }
    rest.iter().position(|cell| *cell == wanted).map(|at| AT_ONCE * groups.len() + at)
}

/// Whether an input's cell is another operator, or has a value that the next operator in the row takes.
#[inline(never)]
fn is_claimed(machine: &Machine, reader: Place, port: &Port) -> bool {
    const FURTHEST_LEFT_INPUT: usize = 3;
    let cells = &machine.grid.row(reader.y)[reader.x + port.offset as usize..];
    let reach = if cells[0] == EMPTY { 0 } else { FURTHEST_LEFT_INPUT };
    let next = cells
        .iter()
        .take(reach + 1)
        .zip(0..)
        .find_map(|(cell, dx)| Some((machine.dialect.operator(*cell)?, dx)));
    next.is_some_and(|(operator, dx)| dx == 0 || operator.ports.iter().any(|port| port.offset == -dx))
}
