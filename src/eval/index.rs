//! Which cells hold an operator's glyph, so that a scan costs by the operator and not by the cell.

#[derive(Clone, Default)]
pub struct Index {
    /// A bit for each cell.
    words: Vec<u64>,
    /// A bit for each word that is not zero.
    summary: Vec<u64>,
}

impl Index {
    pub fn new(cells: usize) -> Self {
        Self { words: vec![0; cells / 64 + 2], summary: vec![0; cells / 4096 + 2] }
    }

    #[inline]
    pub fn set(&mut self, cell: usize, present: bool) {
        let put = |word: &mut u64, bit: usize, on: bool| *word = *word & !(1 << bit) | u64::from(on) << bit;
        let word = cell / 64;
        put(&mut self.words[word], cell % 64, present);
        put(&mut self.summary[word / 64], word % 64, self.words[word] != 0);
    }

    /// The first marked cell at or after `from`, which is at most the number of cells.
    #[inline]
    pub fn next(&self, from: usize) -> Option<usize> {
        let rest = self.words[from / 64] >> (from % 64);
        if rest != 0 {
            return Some(from + rest.trailing_zeros() as usize);
        }
        let after = from / 64 + 1;
        let (mut group, mut words) = (after / 64, self.summary[after / 64] & !0 << (after % 64));
        while words == 0 {
            group += 1;
            words = *self.summary.get(group)?;
        }
        let word = group * 64 + words.trailing_zeros() as usize;
        Some(word * 64 + self.words[word].trailing_zeros() as usize)
    }
}
