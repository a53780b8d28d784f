//! Music for a real NES: an NSF, or a cartridge. Both hold the same packed tracks, and play them with `music.s`.

mod album;
mod assembler;
mod cartridge;
mod grammar;
mod nsf;
mod track;

pub use cartridge::MOST_TRACKS as CARTRIDGE_TRACKS;
pub use nsf::MOST_TRACKS as NSF_TRACKS;

use super::Export;
use crate::error::printable;
use crate::files;
use unicode_normalization::UnicodeNormalization;

impl Export<'_> {
    /// The song's own, or for an album what `--title` gives.
    fn album_title(&self) -> String {
        let own = self.later_tracks.is_empty().then(|| self.song().settings.title.clone());
        self.options.title.clone().or(own).unwrap_or_else(|| files::stem(self.destination.name()))
    }

    fn album_authors(&self) -> String {
        let mut authors: Vec<&str> = Vec::new();
        for author in self.tracks().map(|track| track.song().settings.author.as_str()) {
            authors.extend(Some(author).filter(|author| !author.is_empty() && !authors.contains(author)));
        }
        authors.join(", ")
    }

    /// As much of a text as there is room for, in ASCII.
    fn ascii(&self, what: &str, text: &str, room: usize) -> String {
        let unaccented = text.nfkd().filter(|c| !unicode_normalization::char::is_combining_mark(*c));
        let ascii: String = printable(&unaccented.collect::<String>())
            .chars()
            .map(|c| if c.is_ascii() { c } else { '?' })
            .collect();
        let kept = ascii[..ascii.len().min(room)].to_string();
        self.warn_all(
            (kept != text)
                .then(|| format!("there is room for {room} ASCII characters, so the {what} is \"{kept}\"")),
        );
        kept
    }
}
