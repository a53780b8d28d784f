//! Reading FamiTracker's text export.

use super::piece::Piece;
use crate::error::Result;

pub fn is_export(text: &str) -> bool {
    todo!("{text}")
}

/// The name of each song in the file.
pub fn songs(text: &str) -> Result<Vec<String>> {
    todo!("{text}")
}

/// `song` counts from 0, and is one that the file has.
pub fn read(text: &str, song: usize) -> Result<Piece> {
    todo!("{text}{song}")
}
