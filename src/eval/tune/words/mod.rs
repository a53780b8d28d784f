//! Words: rows that begin with a backtick and a name. They give the song its tempo, metre and harmony, or vary the tune
//! above them. docs/words.md has the rules.
//!
//! Their values are read once for each edit. What holds at a moment is then worked out from the bar alone, so that a
//! seek or a saved state needs nothing more. Only a value that an operator has written must be remembered.

mod reader;
mod row;
mod table;
mod value;

pub use reader::{Origins, PartOrigins, When, WordReader, Written};
pub use row::{Entry, HOLD, WordRow, is_sharp_sign};
pub use table::{Scope, Takes, WORDS, Word, WordInfo};
pub use value::Value;
