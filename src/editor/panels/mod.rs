//! Panels. One at a time has the keyboard, in place of the grid. Each is a file that holds its own state.

pub mod guide;
pub mod instrument;
pub mod menu;
pub mod prompt;
pub mod question;
pub mod sprite;
pub mod timeline;
