//! A pulse's wave while its settings stand still, in the form that is quickest to step through.

use super::NEVER;
use crate::time::Cycle;
use std::hint::select_unpredictable;

#[derive(Clone, Copy)]
pub struct Square {
    pub level: u8,
    pub volume: u8,
    pub next_edge: Cycle,
    /// From that edge to the one after.
    pub next_run: Cycle,
    pub wavelength: Cycle,
}

impl Square {
    pub const SILENT: Self = Self { level: 0, volume: 0, next_edge: NEVER, next_run: 0, wavelength: 0 };

    /// Which of two pulses comes next is as good as random, so there is no branch.
    #[inline(always)]
    pub fn take_edge_if(&mut self, is_next: bool) {
        self.level ^= select_unpredictable(is_next, self.volume, 0);
        self.next_edge += select_unpredictable(is_next, self.next_run, 0);
        self.next_run = select_unpredictable(is_next, self.wavelength - self.next_run, self.next_run);
    }
}
