//! Every operator, each declared with `operator!`. `dialect.rs` lists them by family.

pub mod carry;
pub mod control;
pub mod effects;
pub mod flow;
pub mod logic;
pub mod orca;
pub mod orca_c;
pub mod orca_js;
pub mod picture;
pub mod sound;
