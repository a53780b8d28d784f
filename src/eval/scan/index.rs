//! Which cells have yet to run, so that a scan costs by the operator and not by the cell.

/// A bit for each of 64 cells.
#[derive(Clone, Copy, Default)]
struct Word {
    /// It may hold an operator's glyph. Any write marks a cell, and a scan that finds no operator there unmarks it.
    marked: u64,
    /// It was marked when the scan began, and nothing has held it since.
    due: u64,
}

#[derive(Clone, Default)]
pub struct Index {
    words: Vec<Word>,
    /// A bit for each word that may have marks.
    summary: Vec<u64>,
}

impl Index {
    pub fn new(cells: usize) -> Self {
        Self { words: vec![Word::default(); cells / 64 + 2], summary: vec![0; cells / 4096 + 2] }
    }

    /// It is not due before the next scan.
    #[inline(always)]
    pub fn mark(&mut self, cell: usize) {
        let word = &mut self.words[cell / 64];
        let bit = 1 << (cell % 64);
        word.due &= !bit;
        if word.marked & bit == 0 {
            word.marked |= bit;
            self.summary[cell / 4096] |= 1 << (cell / 64 % 64);
        }
    }

    #[inline(always)]
    pub fn unmark(&mut self, cell: usize) {
        self.words[cell / 64].marked &= !(1 << (cell % 64));
    }

    #[inline(always)]
    pub fn hold(&mut self, cell: usize) {
        self.words[cell / 64].due &= !(1 << (cell % 64));
    }

    /// Holds from 1 to 64 cells in a row.
    #[inline(always)]
    pub fn hold_run(&mut self, first: usize, count: usize) {
        let bits = u128::from(u64::MAX >> (64 - count)) << (first % 64);
        self.words[first / 64].due &= !(bits as u64);
        self.words[first / 64 + 1].due &= !((bits >> 64) as u64);
    }

    #[inline(always)]
    pub fn is_due(&self, cell: usize) -> bool {
        self.words[cell / 64].due >> (cell % 64) & 1 != 0
    }

    pub fn begin_scan(&mut self) -> Cursor {
        for (group, summary) in self.summary.iter_mut().enumerate() {
            let mut rest = *summary;
            while rest != 0 {
                let word = &mut self.words[64 * group + rest.trailing_zeros() as usize];
                word.due = word.marked;
                *summary &= !(u64::from(word.marked == 0) << rest.trailing_zeros());
                rest &= rest - 1;
            }
        }
        Cursor { first: 0, due: self.words[0].due }
    }

    /// The first cell that is due at or after `from`, which is at most the number of cells and never goes back.
    ///
    /// The cursor's copy of a word is only checked against what operators have done since. So the processor
    /// can guess, and need not wait for one operator before it starts on the next.
    #[inline(always)]
    pub fn next(&self, cursor: &mut Cursor, from: usize) -> Option<usize> {
        loop {
            while cursor.due == 0 {
                cursor.first = 64 * self.next_word(cursor.first / 64 + 1)?;
                cursor.due = self.words[cursor.first / 64].due;
            }
            let lowest = cursor.due & cursor.due.wrapping_neg();
            let cell = cursor.first + cursor.due.trailing_zeros() as usize;
            if cell < from {
                cursor.due &= lowest.wrapping_neg().checked_shl((from - cell) as u32).unwrap_or(0);
                continue;
            }
            cursor.due ^= lowest;
            if self.words[cursor.first / 64].due & lowest != 0 {
                return Some(cell);
            }
        }
    }

    #[inline(always)]
    fn next_word(&self, from: usize) -> Option<usize> {
        let mut group = from / 64;
        let mut words = self.summary[from / 64] & !0 << (from % 64);
        while words == 0 {
            group += 1;
            words = *self.summary.get(group)?;
        }
        Some(group * 64 + words.trailing_zeros() as usize)
    }
}

/// How far a scan has come.
pub struct Cursor {
    /// The first cell of the word that it is in.
    first: usize,
    due: u64,
}
