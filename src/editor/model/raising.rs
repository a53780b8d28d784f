//! Raising an old song to the newest format.

use super::Model;
use super::draft::Draft;
use crate::error::Result;
use crate::song::rewrite::Raising;

impl Model {
    /// Orca's dialects gain nothing from a newer format.
    pub(super) fn can_raise(&self) -> bool {
        let song = &self.document().song;
        !song.kit.has_tunes() && !song.dialect.is_orca()
    }

    pub fn raising(&self) -> Result<Option<Raising>> {
        let document = self.document();
        self.can_raise().then(|| Raising::of(&document.song, &document.grid)).transpose()
    }

    pub(super) fn raise_draft(&self, draft: &mut Draft, raising: &Raising) {
        raising.cells.iter().for_each(|(place, cell)| draft.set(*place, *cell));
        draft.song = Some(self.document().source_with(raising.text.to_string()));
    }

    /// As one undo step, after which the song plays as before. A song that needs no raising is left alone.
    pub fn raise_format(&mut self) -> Result<()> {
        let Some(raising) = self.raising()? else { return Ok(()) };
        let mut draft = self.draft();
        self.raise_draft(&mut draft, &raising);
        self.commit_draft(draft)?;
        self.say(raising.report);
        Ok(())
    }
}
