//! The notes that the piano roll shows.

use crate::engine::{PlayedNote, Preview, Switches};

#[derive(Default)]
pub struct Roll {
    pub shown: Option<Preview>,
    /// It takes over once it has caught up, so that the roll does not blink at each key.
    pub coming: Option<Preview>,
    /// The document's revision that the newer of those is of.
    pub revision: Option<u64>,
    pub switches: Switches,
}

impl Roll {
    pub fn labels(&self) -> &[(f64, String)] {
        self.shown.as_ref().map_or(&[], |preview| &preview.labels)
    }

    pub fn notes(&self) -> &[PlayedNote] {
        self.shown.as_ref().map_or(&[], |preview| preview.notes())
    }
}
