//! The words as a running grid has them.

use super::machine::{Machine, Part};
use crate::bars::BarMap;
use crate::eval::tune::Tunes;
use crate::eval::tune::words::{Origins, WordReader};
use crate::eval::{Moment, Variables};
use crate::grid::cell::OFF;

#[derive(Clone, Copy)]
pub struct LiveOrigins<'a> {
    variables: &'a Variables,
    parts: &'a [Part],
    bars: &'a BarMap,
    ordered_parts: u64,
    bar: u64,
}

impl Origins for LiveOrigins<'_> {
    fn is_on(&self, part: u8) -> bool {
        self.variables.get(part) != OFF
    }

    fn came_on(&self, name: u8) -> i64 {
        let part = self.parts[usize::from(name)];
        // The scan has yet to reach its `]`, and to find that it is on again.
        let is_coming_on = part.was_off && self.ordered_parts >> name & 1 == 0 && self.is_on(name);
        (if is_coming_on { self.bar } else { self.bars.bar_of(part.came_on) }) as i64
    }
}

impl Machine {
    pub fn words<'a>(
        &'a self,
        tunes: &'a Tunes,
        bars: &'a BarMap,
        moment: &Moment,
    ) -> WordReader<'a, LiveOrigins<'a>> {
        let Moment { ordered_parts, bar, seed, .. } = *moment;
        let origins = LiveOrigins {
            variables: &self.variables,
            parts: &self.parts,
            bars,
            ordered_parts,
            bar: bar.number,
        };
        WordReader { tunes, bars, origins, written: &self.written, seed }
    }
}
