//! What the channels of every chip share: a timer, and a way to step from edge to edge.

use crate::stored::{LARGEST, stored};
use crate::time::Cycle;

pub const NEVER: Cycle = Cycle::MAX;

/// A channel jumps from one change of its output to the next.
pub trait Channel {
    fn level(&self) -> u8;
    /// When the level may next change, or `NEVER`.
    fn next_edge(&self) -> Cycle;
    fn take_edge(&mut self);
    /// Brings the timer up to `now`, as it must be before its settings change.
    fn catch_up(&mut self, now: Cycle);

    fn skip_edges(&mut self, now: Cycle) {
        while self.next_edge() < now {
            self.take_edge();
        }
    }
}

/// A divider, kept as the time of its next output so that it costs nothing between outputs.
#[derive(Clone, Default)]
pub struct Timer {
    pub next: Cycle,
}

stored!(Timer {
    "next": next where AtMost(LARGEST);
});

impl Timer {
    /// Passes every output before `now`, and counts them.
    pub fn catch_up(&mut self, now: Cycle, period: Cycle) -> u64 {
        if self.next >= now {
            return 0;
        }
        let outputs = (now - self.next).div_ceil(period);
        self.next += outputs * period;
        outputs
    }

    /// When the output that is `count` from now happens; 1 is the next.
    #[inline]
    pub fn after(&self, count: u64, period: Cycle) -> Cycle {
        self.next + (count - 1) * period
    }
}

/// Replaces the low eight bits of a timer value.
pub fn with_low(timer: u32, low: u8) -> u32 {
    timer & !0xFF | u32::from(low)
}

/// Replaces all but the low eight bits of a timer value.
pub fn with_high(timer: u32, high: u8) -> u32 {
    timer & 0xFF | u32::from(high) << 8
}
