//! Passing over a silenced part in one step.
//!
//! Its operators only hold cells, and the same ones on every tick. So once a scan has found that they hold none beyond
//! the part, the next can go straight to its end, unless something has written there.

use crate::grid::Place;

/// How far a scan has come, at a `]` or at its end.
#[derive(Clone, Copy)]
pub struct Mark {
    pub cell: usize,
    /// Whether a row starts there, and no operator before it has reached that far.
    pub is_clean_cut: bool,
    /// How many of each it has counted.
    pub operators: u64,
    pub note_operators: usize,
    pub bangs: usize,
}

/// A silenced part that can be passed over.
#[derive(Clone, Copy)]
pub struct SkippedPart {
    pub start: Mark,
    pub end: Mark,
}

#[derive(Clone, Default)]
pub struct SkippedParts {
    /// Those of this scan and of the last, in reading order.
    found: Vec<SkippedPart>,
    known: Vec<SkippedPart>,
    /// The note operators of the last scan, which this one must list too.
    known_note_operators: Vec<Place>,
    /// The start of the silenced part that the scan is in.
    begun: Option<Mark>,
    is_stale: bool,
}

impl SkippedParts {
    /// With room for these, a scan allocates nothing.
    pub fn reserve(&mut self, parts: usize, note_operators: usize) {
        self.found.reserve(parts);
        self.known.reserve(parts);
        self.known_note_operators.reserve(note_operators);
    }

    /// For a change that a scan would not meet on its way. The next one then runs every operator.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.is_stale = true;
    }

    /// It takes the last scan's note operators, and leaves the list empty.
    #[inline]
    pub fn begin_scan(&mut self, note_operators: &mut Vec<Place>) {
        self.known.clear();
        if !self.found.is_empty() && !self.is_stale {
            std::mem::swap(&mut self.found, &mut self.known);
            std::mem::swap(note_operators, &mut self.known_note_operators);
        }
        self.found.clear();
        self.is_stale = false;
        note_operators.clear();
    }

    /// A silenced part starts. If it can be passed over, this lists its note operators, and gives it.
    #[inline(never)]
    pub fn begin(&mut self, start: Mark, note_operators: &mut Vec<Place>) -> Option<SkippedPart> {
        self.begun = start.is_clean_cut.then_some(start);
        let cell = self.begun?.cell;
        let skipped =
            self.known[self.known.binary_search_by_key(&cell, |skipped| skipped.start.cell).ok()?];
        note_operators.extend_from_slice(
            &self.known_note_operators[skipped.start.note_operators..skipped.end.note_operators],
        );
        Some(skipped)
    }

    /// Any part ends.
    #[inline]
    pub fn end(&mut self, end: Mark) {
        let Some(start) = self.begun.take() else { return };
        // A bang is erased before the next scan, which changes the part.
        let stays_alike = end.is_clean_cut && start.bangs == end.bangs;
        if stays_alike && self.found.len() < self.found.capacity() {
            self.found.push(SkippedPart { start, end });
        }
    }

    /// How many the next scan may pass over.
    #[cfg(test)]
    pub fn count(&self) -> usize {
        if self.is_stale { 0 } else { self.found.len() }
    }
}
