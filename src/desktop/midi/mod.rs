//! MIDI ports.

mod ports;
mod watcher;

pub use ports::{Direction, names};
pub use watcher::{PortRequest, PortWatcher};
