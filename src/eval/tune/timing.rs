//! When the cells of a bar fall.

use crate::bars::Groove;

/// One bar of a tune, laid on the song's ticks.
#[derive(Clone, Copy)]
pub struct BarClock {
    pub ticks: u64,
    pub cells: u64,
    /// Around the bar's first tick.
    pub groove: Groove,
}

/// Whether a bar of so many cells takes the song's swing. Any other is straight.
pub fn swings(cells: u64, ticks: u64) -> bool {
    ticks.is_multiple_of(cells) || cells.is_multiple_of(ticks)
}

impl BarClock {
    fn swings(&self) -> bool {
        swings(self.cells, self.ticks)
    }

    /// The time that is `parts / of` cells into the bar, as ticks since its start. The fraction is a share of that
    /// tick's own length, which swing changes. A time on a tick is a whole number exactly.
    pub fn time(&self, parts: u64, of: u64) -> f64 {
        let even = (parts * self.ticks) as f64 / (of * self.cells) as f64;
        if self.swings() || self.groove.stretch == 0.0 {
            return even;
        }
        // A straight bar's cells share the real time between its bar lines, so the swing is worked out backward.
        let start_of = |tick: i64| tick as f64 + self.groove.lateness(tick);
        let through = even / self.ticks as f64;
        let real = even
            + self.groove.lateness(0) * (1.0 - through)
            + self.groove.lateness(self.ticks as i64) * through;
        let tick = (0..=real as i64).rfind(|tick| start_of(*tick) <= real).unwrap_or(0);
        (tick as f64 + (real - start_of(tick)) / (start_of(tick + 1) - start_of(tick))).max(0.0)
    }

    /// The cells that may have something in the bar's tick number `tick`, or at its very end.
    pub fn cells_near(&self, tick: u64) -> std::ops::Range<u64> {
        // Swing moves a straight cell by less than half a pair.
        let slack = if self.swings() { 0 } else { self.groove.half.max(1) };
        let first = tick.saturating_sub(slack) * self.cells / self.ticks;
        first..((tick + 1 + slack) * self.cells / self.ticks + 1).min(self.cells)
    }
}
