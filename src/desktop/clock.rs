//! The wall clock, as nanoseconds since it was first read.

use std::time::{Duration, Instant};

pub const MILLISECOND: i64 = 1_000_000;
pub const SECOND: i64 = 1000 * MILLISECOND;

static EPOCH: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);

/// It is first read before any stream opens, so in a callback it never waits.
pub fn now() -> i64 {
    EPOCH.elapsed().as_nanos() as i64
}

/// How long `count` frames or cycles last, at so many a second.
pub fn nanoseconds(count: u64, a_second: u64) -> i64 {
    (u128::from(count) * SECOND as u128 / u128::from(a_second)) as i64
}

pub fn until(time: i64) -> Duration {
    Duration::from_nanos((time - now()).max(0) as u64)
}
