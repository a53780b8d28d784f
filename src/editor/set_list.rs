//! The open songs. Opening a song never closes one, so it loses nothing.

use super::document::Document;
use crate::engine::Change;
use crate::song::Song;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// The song that the engine has been given to play next.
pub struct NextSong {
    pub place: usize,
    pub change: Change,
    /// The document's revision when that was.
    pub revision: u64,
    pub song: Arc<Song>,
}

pub struct SetList {
    pub documents: Vec<Document>,
    pub playing: usize,
    /// Another song, which is being looked at meanwhile.
    pub aside: Option<usize>,
    pub cued: Option<NextSong>,
    /// The first this many were given together, and follow one another by themselves.
    pub planned: usize,
    /// When the playing song was last edited.
    pub last_edit: Option<Duration>,
}

impl SetList {
    pub fn new(documents: Vec<Document>) -> Self {
        Self { planned: documents.len(), documents, playing: 0, aside: None, cued: None, last_edit: None }
    }

    pub fn shown(&self) -> usize {
        self.aside.unwrap_or(self.playing)
    }

    pub fn current(&self) -> &Document {
        &self.documents[self.shown()]
    }

    pub fn current_mut(&mut self) -> &mut Document {
        let shown = self.shown();
        &mut self.documents[shown]
    }

    /// The samples and maps of every open song, which nothing may be written over.
    pub fn asset_paths(&self) -> impl Iterator<Item = PathBuf> + '_ {
        self.documents.iter().flat_map(|document| document.song.asset_paths())
    }

    /// Adds a document, unless its song is open already. One with no identity is like no other.
    pub fn place_of(&mut self, document: Document) -> usize {
        let is_it = |open: &Document| !open.identity.is_empty() && open.identity == document.identity;
        let known = self.documents.iter().position(is_it);
        known.unwrap_or_else(|| {
            self.documents.push(document);
            self.documents.len() - 1
        })
    }
}
