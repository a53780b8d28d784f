//! Tunes: a whole voice written in one place, as rows of bars with lanes under them. docs/tunes.md has the rules.
//!
//! A tune's shape is found once for each edit, from the grid as it was typed. A tick then reads only the cells that
//! start in it, from the running grid, so it costs the same however long the tune is.

mod lane;
mod play;
mod reader;
mod shape;
mod timing;

pub use lane::{LANES, Lane};
#[cfg(test)]
pub use lane::{LaneInfo, Lasts};
pub use play::{Hit, Playing, TUNE, play_hits};
pub use reader::{Input, Sound, Step, TuneReader};
pub use shape::{BAR_LINE, LaneRow, REPEAT, Row, Spot, Tune, Tunes};
pub use timing::swings;
