//! Chipgrid is a live-coded chiptune and visual grid sequencer.
//!
//! As a library it reads a [`Song`] and plays it with an [`Engine`], for a game or another host.

mod apu;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod cli;
mod command;
mod editor;
mod engine;
mod error;
mod eval;
mod export;
mod files;
#[cfg(test)]
mod fuzz;
mod grid;
mod live;
#[cfg(test)]
mod manual;
mod screen;
mod song;
mod sound;
mod stored;
mod take;
mod tilemap;
mod time;
mod typography;
mod view;

pub use cli::main;
pub use engine::Engine;
pub use error::Error;
pub use song::Song;
