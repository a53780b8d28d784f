//! Playing a song's picture unseen, to find whether it flashes too often.

use crate::engine::{Performance, Wants};
use crate::error::Error;
use crate::picture::flashing::FlashCounter;
use crate::song::Song;
use crate::time::CPU_HZ;
use std::sync::Arc;

const LONGEST_SECONDS: u64 = 300;
const LOOKS_A_SECOND: u64 = 30;
/// A song that is all operators is looked at for less long, so that a check stays quick.
const MOST_CELLS_SCANNED: u64 = 20_000_000;

/// A warning for the first bar with more than three flashes in a second.
pub fn flash_warning(song: &Arc<Song>) -> Option<Error> {
    let mut engine = Performance::of(song.clone()).silent_engine(Wants { picture: true, ..Wants::default() });
    let ticks = song.ticks().min(MOST_CELLS_SCANNED / song.grid.filled().count().max(1) as u64);
    let mut counter = FlashCounter::default();
    let mut seen = None;
    let mut now = 0;
    while now < LONGEST_SECONDS * CPU_HZ && engine.ticks_elapsed() <= ticks {
        // Each tick gets a look too, since a flash may last for only one.
        now = (now + CPU_HZ / LOOKS_A_SECOND)
            .min(engine.next_tick().cycle().max(now) + 1)
            .max(now + CPU_HZ / 120);
        engine.run_until(now);
        let moment = Some((engine.ticks_scanned(), engine.screen_time(true)));
        if std::mem::replace(&mut seen, moment) == moment {
            continue;
        }
        if counter.is_too_much(&engine.picture_at(engine.screen_time(true)), now as f64 / CPU_HZ as f64) {
            let bar = engine.position().bar;
            let cause = format!(
                "in bar {bar} most of the screen flashes more than three times a second, which can bring on a seizure; \
                 `tame` in the editor softens that on the projector"
            );
            return Some(Error::new(cause).in_file(&song.source.name));
        }
    }
    None
}
