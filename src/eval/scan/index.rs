//! Which cells have yet to run, so that a scan costs by the operator and not by the cell.

use crate::grid::Place;

/// A cell that holds an operator's glyph, or once did.
#[derive(Clone, Copy, Default)]
pub struct OperatorCell {
    cell: u32,
    x: u16,
    y: u16,
}

impl OperatorCell {
    pub fn new(cell: usize, width: usize) -> Self {
        Self { cell: cell as u32, x: (cell % width) as u16, y: (cell / width) as u16 }
    }

    #[inline(always)]
    pub fn cell(self) -> usize {
        self.cell as usize
    }

    #[inline(always)]
    pub fn place(self) -> Place {
        Place::new(self.x.into(), self.y.into())
    }
}

#[derive(Clone, Default)]
pub struct Index {
    width: usize,
    /// In reading order.
    cells: Vec<OperatorCell>,
    /// Those that join them before the next scan.
    added: Vec<OperatorCell>,
    /// For each cell, whether it is in either.
    is_listed: Vec<bool>,
    /// For each cell, the last scan in which something held it. Scans count from 1, and wrap.
    held_in: Vec<u8>,
    scan: u8,
    /// How many of its cells this scan has found without an operator.
    pub vacant: usize,
}

impl Index {
    pub fn new(width: usize, cells: usize) -> Self {
        Self {
            width,
            // With room for every cell, a scan allocates nothing.
            cells: Vec::with_capacity(cells),
            added: Vec::with_capacity(cells),
            is_listed: vec![false; cells],
            held_in: vec![0; cells],
            scan: 0,
            vacant: 0,
        }
    }

    /// It is not due before the next scan.
    #[inline(always)]
    pub fn list(&mut self, cell: usize) {
        if !self.is_listed[cell] {
            self.add(cell);
        }
    }

    #[inline(never)]
    fn add(&mut self, cell: usize) {
        self.is_listed[cell] = true;
        self.added.push(OperatorCell::new(cell, self.width));
        self.hold(cell);
    }

    #[inline(always)]
    pub fn hold(&mut self, cell: usize) {
        self.held_in[cell] = self.scan;
    }

    #[inline(always)]
    pub fn hold_run(&mut self, first: usize, count: usize) {
        self.held_in[first..first + count].fill(self.scan);
    }

    #[inline(always)]
    pub fn is_due(&self, cell: usize) -> bool {
        self.is_listed[cell] && self.held_in[cell] != self.scan
    }

    /// `is_operator` is asked of each listed cell when many are vacant, as they are behind movers.
    pub fn begin_scan(&mut self, is_operator: impl Fn(usize) -> bool) -> Cursor {
        if !self.added.is_empty() {
            self.merge();
        }
        // A mover usually comes the same way again, so a few are left.
        if std::mem::take(&mut self.vacant) > 16 + self.cells.len() / 2 {
            self.cells.retain(|operator_cell| {
                self.is_listed[operator_cell.cell()] = is_operator(operator_cell.cell());
                self.is_listed[operator_cell.cell()]
            });
        }
        if self.scan == u8::MAX {
            self.held_in.fill(0);
        }
        self.scan = self.scan % u8::MAX + 1;
        Cursor(0)
    }

    /// It works from the end, so that each listed cell moves once.
    fn merge(&mut self) {
        self.added.sort_unstable_by_key(|operator_cell| operator_cell.cell);
        let mut unmoved = self.cells.len();
        self.cells.resize(unmoved + self.added.len(), OperatorCell::default());
        while let Some(new) = self.added.pop() {
            let waiting = self.added.len();
            while unmoved > 0 && self.cells[unmoved - 1].cell > new.cell {
                unmoved -= 1;
                self.cells[unmoved + waiting + 1] = self.cells[unmoved];
            }
            self.cells[unmoved + waiting] = new;
        }
    }

    /// The first listed cell that is due at or after the cell `from`, which never goes back.
    #[inline(always)]
    pub fn next(&self, cursor: &mut Cursor, from: usize) -> Option<OperatorCell> {
        /// In Orca every letter of a comment is listed.
        const STRIDE: usize = 6;
        loop {
            let operator_cell = *self.cells.get(cursor.0)?;
            cursor.0 += 1;
            if operator_cell.cell() < from {
                while self.cells.get(cursor.0 + STRIDE - 1).is_some_and(|later| later.cell() < from) {
                    cursor.0 += STRIDE;
                }
            } else if self.held_in[operator_cell.cell()] != self.scan {
                return Some(operator_cell);
            }
        }
    }
}

/// How far a scan has come.
pub struct Cursor(usize);
