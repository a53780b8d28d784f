//! What a grid means, found without playing it: colours, hints and mistakes.

mod meaning;
mod mistakes;
mod roles;
mod silence;

pub use meaning::describe;
pub use mistakes::mistakes;
pub use roles::{GridAnalysis, Role};
pub use silence::silent_patch;
