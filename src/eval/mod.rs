//! The language: the scan, and the operators of each dialect.

mod carry;
mod control;
mod dialect;
mod fingerprint;
mod flow;
mod index;
mod logic;
mod machine;
mod meaning;
mod mistakes;
mod operator;
mod orca;
mod orca_c;
mod orca_js;
mod picture;
mod port;
mod silence;
mod site;
mod sound;
mod stage;
mod survey;
mod variables;

pub use dialect::Dialect;
pub use machine::Machine;
pub use meaning::describe;
pub use mistakes::mistakes;
pub use operator::{Job, Operator};
pub use orca::semitone as orca_semitone;
pub use port::Kind;
pub use silence::silent_patch;
pub use stage::{Art, Moment, Signal, Signals, Stage};
pub use survey::{Role, Survey};
pub use variables::Variables;
