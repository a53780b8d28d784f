//! One tick of the grid: finding each operator in reading order, and what it can reach as it runs.

pub mod chance;
mod fingerprint;
mod index;
pub mod live_words;
pub mod machine;
pub mod observer;
pub mod op_context;
pub mod operator;
pub mod port;
mod skipped_parts;
pub mod tick_context;
pub mod variables;
