//! When the cells of a bar fall.

/// One bar of a tune, laid on the song's ticks.
#[derive(Clone, Copy)]
pub struct BarClock {
    /// The tick on which it starts.
    pub start: i64,
    pub ticks: u64,
    pub cells: u64,
    /// How late swing makes an odd tick, in ticks.
    pub lateness: f64,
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
        if self.swings() || self.lateness == 0.0 {
            return even;
        }
        // A straight bar's cells share the real time between its bar lines, so the swing is worked out backward.
        let odd = |tick: i64| tick.rem_euclid(2) as f64;
        let through = even / self.ticks as f64;
        let late = odd(self.start) * (1.0 - through) + odd(self.start + self.ticks as i64) * through;
        let real = odd(self.start) + even + late * self.lateness;
        let pair = (real / 2.0).floor() * 2.0;
        let first_tick = 1.0 + self.lateness;
        let in_pair = match real - pair {
            time if time < first_tick => time / first_tick,
            time => 1.0 + (time - first_tick) / (2.0 - first_tick),
        };
        (pair + in_pair - odd(self.start)).max(0.0)
    }

    /// The cells that may have something in the bar's tick number `tick`, or at its very end.
    pub fn cells_near(&self, tick: u64) -> std::ops::Range<u64> {
        // Swing moves a straight cell by less than a tick.
        let slack = u64::from(!self.swings());
        let first = tick.saturating_sub(slack) * self.cells / self.ticks;
        first..((tick + 1 + slack) * self.cells / self.ticks + 1).min(self.cells)
    }
}
