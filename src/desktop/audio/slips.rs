//! Gaps that show only in a stream's falling behind the clock.
//!
//! When its client is late, PipeWire plays a cycle of silence and tells no one. The client's queue is still full, so no
//! call looks late, but each one from then on comes a cycle later than it would have.

/// Enough for one of them to be prompt, and too few for the device's clock to drift.
const CALLS_IN_ROUND: u32 = 32;

#[derive(Default)]
pub struct Slips {
    /// In nanoseconds, the length of all that the device has been given.
    given: i64,
    calls: u32,
    /// When the stream would have begun if it had had no gaps, going by the promptest call of a round.
    start: Option<i64>,
    start_before: Option<i64>,
}

impl Slips {
    /// Takes a call's time and the length of its sound. Says, at the end of a round, whether the stream has slipped.
    pub fn has_slipped(&mut self, now: i64, length: i64) -> bool {
        let start = (now - self.given).min(self.start.unwrap_or(i64::MAX));
        self.start = Some(start);
        self.given += length;
        self.calls += 1;
        if self.calls < CALLS_IN_ROUND {
            return false;
        }
        self.calls = 0;
        let before = std::mem::replace(&mut self.start_before, self.start.take());
        // A cycle is the largest power of two that fits in a call, so it is more than half of one.
        before.is_some_and(|before| start - before > length / 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many slips are found in 320 calls of 1,000 ns, each so much later than its time.
    fn found(lateness: impl Fn(i64) -> i64) -> usize {
        let mut slips = Slips::default();
        (0..320).filter(|call| slips.has_slipped(1000 * call + lateness(*call), 1000)).count()
    }

    #[test]
    fn a_lost_cycle_is_found_once_wherever_it_falls() {
        for lost_at in 32..288 {
            assert_eq!(found(|call| if call < lost_at { 0 } else { 570 }), 1, "{lost_at}");
        }
    }

    #[test]
    fn late_calls_that_catch_up_and_a_slow_clock_are_no_gaps() {
        assert_eq!(found(|call| call % 8 * 120), 0);
        assert_eq!(found(|call| 3 * call), 0);
    }
}
