//! Notes, instruments and effects in; timed register writes out.

pub mod band;
pub mod dpcm;
mod driver;
pub mod drums;
pub mod instrument;
mod kit;
mod note;
mod player;
pub mod recording;
mod registers;
pub mod sequence;
pub mod tuning;

pub use dpcm::Sample;
pub use driver::Driver;
pub use instrument::{Instrument, Lane};
pub use kit::Kit;
pub use note::{CHORDS, Effect, Note, Owner};
pub use player::EFFECT_STEPS_A_SECOND;
pub use sequence::Sequence;
