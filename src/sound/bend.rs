//! A note's rise to its pitch, or its fall from it.

use crate::stored::{LARGEST, stored};
use crate::time::Cycle;

const FURTHEST: f64 = 127.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Up,
    Down,
}

/// A straight line between two distances from the note's pitch, in semitones. It stays at the second.
#[derive(Clone, Copy, Debug)]
pub struct Bend {
    from: f64,
    to: f64,
    /// The note's age when it begins.
    begins: Cycle,
    length: Cycle,
}

stored!(Bend {
    "from": from where Between(-FURTHEST, FURTHEST);
    "to": to where Between(-FURTHEST, FURTHEST);
    "begins": begins where AtMost(LARGEST);
    "length": length where Between(1.0, LARGEST);
});

impl Bend {
    pub fn new(from: f64, to: f64, begins: Cycle, length: Cycle) -> Self {
        Self { from, to: to.clamp(-FURTHEST, FURTHEST), begins, length: length.max(1) }
    }

    pub fn is_moving(self, age: Cycle) -> bool {
        age < self.begins + self.length
    }

    pub fn at(self, age: Cycle) -> f64 {
        let share = (age.saturating_sub(self.begins) as f64 / self.length as f64).min(1.0);
        self.from + (self.to - self.from) * share
    }

    /// In whole semitones.
    pub fn depth(self) -> i32 {
        (self.to - self.from).round() as i32
    }
}
