//! Chipgrid is a live-coded chiptune and visual grid sequencer.
//!
//! As a library it reads a [`Song`] and plays it with an [`Engine`], for a game or another host. The `game` and
//! `render` examples show how.
//!
//! | Feature | |
//! |---|---|
//! | none | Songs and the engine. It needs no system library, and builds for wasm32. |
//! | `editor` | The editor, the player, takes and exports, none of which knows a platform. |
//! | `desktop` | The `chipgrid` program: sound, windows, MIDI, OSC and the command line. It is on by default. |
//! | `web` | The browser's host, for wasm32. `scripts/web` builds it into a page. |
//! | `jack` | MIDI through JACK instead of the platform's own system. |

#![warn(missing_docs)]
// Much of the core is there for the hosts, so only a build that has them can tell what is unused.
#![cfg_attr(not(feature = "desktop"), allow(dead_code, unused_imports))]

mod bars;
mod chips;
mod command;
mod engine;
mod error;
mod eval;
mod files;
mod grid;
mod harmony;
mod mix;
mod picture;
#[cfg(feature = "editor")]
mod score;
mod song;
mod sound;
mod stored;
mod synth;
mod time;
mod typography;

#[cfg(feature = "editor")]
mod editor;
#[cfg(feature = "editor")]
mod export;
#[cfg(feature = "editor")]
mod import;
#[cfg(feature = "editor")]
mod player;
#[cfg(feature = "editor")]
mod take;
#[cfg(feature = "editor")]
mod view;

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
#[cfg(feature = "desktop")]
mod desktop;
#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod manual;
#[cfg(all(feature = "web", target_arch = "wasm32"))]
mod web;

#[cfg(feature = "desktop")]
pub use desktop::cli::main;
pub use engine::{Engine, Event, EventKind, Position};
pub use error::Error;
pub use song::Song;
