//! Tunes: a whole voice written in one place, as rows of bars with lanes under them. docs/tunes.md has the rules.
//!
//! A tune's shape is found once for each edit, from the grid as it was typed. A tick then reads only the cells that
//! start in it, from the running grid, so it costs the same however long the tune is.

mod hit;
mod lane;
mod play;
mod reader;
mod shape;
mod timing;
mod tunes;
mod variation;
pub mod words;

pub use hit::{Hit, play_hits};
#[cfg(any(test, feature = "editor"))]
pub use lane::LaneInfo;
pub use lane::{LANES, Lane, Lasts};
pub use play::{Playing, Scratch, TUNE};
pub use reader::{Input, Sound, Step, TuneReader};
pub use shape::{BAR_LINE, LaneRow, REPEAT, Row, Spot, Tune};
pub use timing::swings;
pub use tunes::Tunes;
#[cfg(feature = "editor")]
pub use variation::{Plays, Slot, Slots, Variation};
