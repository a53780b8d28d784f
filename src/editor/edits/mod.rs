//! Every change to a song, each a pure function from a [`Context`] to an [`Outcome`]. `Model::edit` carries one out.

pub mod arranging;
pub mod audition;
pub mod baking;
pub mod cells;
pub mod commenting;
mod context;
pub mod in_tune;
pub mod note_entry;
pub mod nudging;
pub mod pasting;
pub mod settings;
pub mod splice;
mod tune_commenting;
pub mod tune_shaping;
pub mod tune_typing;
pub mod word_typing;

pub use context::{Context, Outcome, Remark, SetAside};
