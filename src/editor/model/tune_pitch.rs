//! Writing true pitches into a tune: the note's letter, and its octave in the `o` lane where that is needed.

use super::Model;
use super::draft::Draft;
use crate::error::Result;
use crate::eval::tune::{BAR_LINE, Lane, Row, Spot, Step, Tune, TuneReader};
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY};
use std::collections::BTreeMap;

/// What the `o` lane is to hold under a cell.
pub(super) struct OctaveMark {
    pub tune: Place,
    pub note: Place,
    pub mark: char,
}

/// The `o` mark for a pitch, before transposition. One that is there and right is kept.
pub(super) fn mark_for(score: &TuneReader, pitch: i32, present: Option<u8>) -> char {
    let octave = pitch / 12;
    let is_usual = score.usual_octave(pitch % 12) == octave;
    if is_usual && present != Some(octave as u8) { EMPTY } else { cell::digit(octave) }
}

/// A note's pitch before transposition.
pub(super) fn written_pitch(score: &TuneReader, step: Step, note: char) -> Option<i32> {
    let semitone = cell::semitone(note)?;
    let octave = score.value(Lane::Octave, step).map_or_else(|| score.usual_octave(semitone), i32::from);
    Some(cell::pitch(octave, semitone))
}

impl Model {
    /// The score and the step of a cell of a bar, unless the tune plays drums.
    pub(super) fn pitched_step(&self, place: Place) -> Option<(TuneReader<'_>, Step)> {
        let (tune, Spot::Cell { bar, cell }) = self.analysis().spot(place)? else { return None };
        let score = self.score(tune).filter(|_| !tune.is_follower)?;
        score.voice().is_none_or(|voice| !voice.is_drum()).then_some((score, Step { bar, cell }))
    }

    /// Adds the lanes that are needed, and takes out those that this leaves empty. Rows move, so it comes last.
    pub(super) fn write_octaves(&self, draft: &mut Draft, marks: &[OctaveMark]) -> Result<()> {
        let mut by_row: BTreeMap<(usize, Place), Vec<&OctaveMark>> = BTreeMap::new();
        for mark in marks {
            by_row.entry((mark.note.y, mark.tune)).or_default().push(mark);
        }
        // From the bottom up, so that the rows still to come stay where they are.
        for ((y, at), marks) in by_row.into_iter().rev() {
            let Some(tune) = self.analysis().tunes().at(at) else { continue };
            let Some(row) = tune.row_at(y) else { continue };
            self.write_octaves_of_row(draft, tune, row, &marks)?;
        }
        Ok(())
    }

    fn write_octaves_of_row(
        &self,
        draft: &mut Draft,
        tune: &Tune,
        row: &Row,
        marks: &[&OctaveMark],
    ) -> Result<()> {
        let lane = row.lanes.iter().rfind(|lane| lane.lane == Lane::Octave);
        let y = match lane {
            Some(lane) => lane.y,
            None if marks.iter().all(|mark| mark.mark == EMPTY) => return Ok(()),
            None => self.open_lane(draft, tune, row, Lane::Octave)?,
        };
        let mut has_cleared = false;
        for mark in marks {
            let place = Place::new(mark.note.x, y);
            has_cleared |= mark.mark == EMPTY && draft.get(place) != EMPTY;
            draft.set(place, mark.mark);
        }
        let cells = draft.cells(y, 0..self.document().grid.width() + 2);
        let only_letter_is_left =
            cells.iter().filter(|cell| !matches!(**cell, EMPTY | BAR_LINE)).count() == 1;
        if has_cleared && only_letter_is_left && self.operator_reaching(y).is_none() {
            draft.remove_row(y);
        }
        Ok(())
    }
}
