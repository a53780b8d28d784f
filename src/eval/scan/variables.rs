//! The 36 variables.

use crate::grid::cell::{self, EMPTY, OFF, VALUES};
use crate::stored::stored;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Variable {
    cell: char,
    /// What `toggle` brings back.
    before_off: char,
    /// The part whose `=` stored it last.
    stored_by: Option<u8>,
}

stored!(Variable {
    "cell": cell;
    "before_off": before_off;
    "stored_by": stored_by where AtMost(35.0);
});

const UNSET: Variable = Variable { cell: EMPTY, before_off: EMPTY, stored_by: None };

#[derive(Clone, Debug, PartialEq)]
pub struct Variables {
    slots: Vec<Variable>,
    /// A bit for each variable stored since the last `clear`, which keeps a tick's upkeep small.
    used: u64,
}

stored!(Variables {
    "slots": slots where Length(VALUES);
    "used": used where AtMost(((1u64<<VALUES)-1) as f64);
});

impl Variables {
    /// A bit for each variable that holds `-`.
    pub fn silenced(&self) -> u64 {
        (0..VALUES as u8).filter(|name| self.get(*name) == OFF).fold(0, |bits, name| bits | 1 << name)
    }

    pub fn new() -> Self {
        Self { slots: vec![UNSET; VALUES], used: 0 }
    }

    #[inline]
    pub fn get(&self, name: u8) -> char {
        self.slots.get(usize::from(name)).map_or(EMPTY, |variable| variable.cell)
    }

    #[inline]
    pub fn store(&mut self, name: u8, cell: char, part: Option<u8>) {
        if let Some(variable) = self.slots.get_mut(usize::from(name)) {
            let before_off = if cell == OFF { variable.before_off } else { cell };
            *variable = Variable { cell, before_off, stored_by: part };
            self.used |= 1 << name;
        }
    }

    pub fn set(&mut self, name: u8, cell: char) {
        self.store(name, cell, None);
    }

    /// It stops at 0 and at z.
    pub fn add(&mut self, name: u8, amount: i32) {
        self.set(name, cell::digit(amount.saturating_add(self.value(name).into()).clamp(0, 35)));
    }

    pub fn toggle(&mut self, name: u8) {
        let before_off = self.slots.get(usize::from(name)).map_or(EMPTY, |variable| variable.before_off);
        self.set(name, if self.get(name) == OFF { before_off } else { OFF });
    }

    pub fn value(&self, name: u8) -> u8 {
        cell::value(self.get(name)).unwrap_or(0)
    }

    fn used(&self) -> impl Iterator<Item = usize> + use<> {
        let without_lowest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
        let bits = std::iter::successors(Some(self.used), without_lowest).take_while(|bits| *bits != 0);
        bits.map(|bits| bits.trailing_zeros() as usize)
    }

    pub fn clear(&mut self) {
        self.used().for_each(|name| self.slots[name] = UNSET);
        self.used = 0;
    }

    /// Empties what silenced parts stored, so that nothing goes on following a part that has stopped.
    pub fn forget_silenced(&mut self) {
        for name in self.used() {
            let variable = self.slots[name];
            if variable.cell != OFF && variable.stored_by.is_some_and(|part| self.get(part) == OFF) {
                self.slots[name] = UNSET;
            }
        }
    }
}
