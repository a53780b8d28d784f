//! The engine: timed inputs in; samples, pixels and events out. It knows no thread, device or wall clock.
//!
//! Its state is private. `facade.rs` is what the library's users see of it, and `host.rs` is the rest of what our
//! own players and exports need.

mod checkpoint;
mod console;
mod desk;
mod echo;
mod events;
mod facade;
mod frame;
mod host;
mod input;
mod mix_survey;
mod outbound;
mod performance;
mod piano_roll;
mod preview;
mod receive;
mod repeat;
mod sections;
mod seek;
mod sequencer;
mod signals;
mod snapshot;
#[cfg(test)]
mod tests;
mod transitions;
mod transport;

pub use checkpoint::Checkpoint;
pub use events::{Event, EventKind};
pub use facade::{Engine, Position, RATES};
pub use host::Stem;
pub use input::{Change, Follow, Input, Typing};
pub use mix_survey::MixSurvey;
pub use outbound::{GearEvent, NOTE_OFF, NOTE_ON, PULSES_A_BEAT, Sync};
pub use performance::{Length, Performance};
pub use preview::{PlayedNote, Preview, Switches};
pub use repeat::{Looping, MOST_MINUTES, MOST_PASSES, Passes};
#[cfg(test)]
pub use sequencer::Sequencer;
pub use sequencer::Wants;
pub use snapshot::Snapshot;
