//! Reading FamiTracker's text export, which Dn-FamiTracker, 0CC and FamiStudio write too.

mod channel;
mod instruments;
mod macros;
mod parse;
mod play;

use super::piece::Piece;
use crate::error::Result;

/// The name of each song in the file.
pub fn songs(text: &str) -> Result<Vec<String>> {
    Ok(parse::parse(text)?.songs.into_iter().map(|song| song.name).collect())
}

/// `song` counts from 0, and is one that the file has.
pub fn read(text: &str, song: usize) -> Result<Piece> {
    let module = parse::parse(text)?;
    play::play(&module, &module.songs[song])
}
