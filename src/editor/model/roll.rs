//! The notes that the piano roll shows, kept in step with edits and with the parts that a performer switches.

use super::Model;
use crate::engine::Preview;
use crate::song::explain;
use std::ops::Range;

/// A few milliseconds' worth.
const OPERATORS_A_FRAME: u64 = 15_000;

impl Model {
    /// Whether the piano roll is in the picture's place.
    pub fn shows_roll(&self) -> bool {
        let analysis = self.analysis();
        let families = analysis.dialect().families().iter().filter(|family| family.name == "Picture");
        let painters: Vec<char> =
            families.flat_map(|family| family.operators).map(|each| each.glyph).collect();
        let draws = analysis.operators().any(|(_, operator)| painters.contains(&operator.glyph));
        let needs_picture = draws || !self.document().song.arrangement.zones.is_empty();
        needs_picture == self.viewport.swaps_picture
    }

    /// The ticks that the roll spans. It may begin before the song does.
    pub fn roll_ticks(&self) -> Range<f64> {
        let bar = self.document().song.meter.ticks_per_bar();
        crate::view::roll::ticks_around(self.engine.snapshot.t as f64, bar)
    }

    /// Finds some more of the notes. It does a bounded amount of work, so call it for each frame.
    pub fn tend_roll(&mut self) {
        let revision = Some(self.document().revision);
        let is_stale = self.roll.revision != revision;
        let until = self.roll_ticks().end as u64;
        let until = self.song_loop().map_or(until, |ticks| until.min(ticks.end));
        if !self.shows_roll() {
            return;
        }
        let has_switched = self.note_switches();
        if is_stale || has_switched {
            let document = self.document();
            let switches = self.roll.switches.clone();
            self.roll.coming = Some(Preview::new(document.song.clone(), document.grid.clone(), switches));
            self.roll.revision = revision;
        }
        let roll = &mut self.roll;
        if let Some(preview) = roll.coming.as_mut().or(roll.shown.as_mut()).filter(|it| it.reached() < until)
        {
            preview.advance(until, OPERATORS_A_FRAME);
            self.needs_drawing = true;
        }
        if let Some(ready) = roll.coming.take_if(|preview| preview.reached() >= until) {
            roll.shown = Some(ready);
        }
    }

    /// Notes how the parts stand, if that is not as the roll expected. Says whether that is news.
    fn note_switches(&mut self) -> bool {
        let snapshot = &self.engine.snapshot;
        let roll = &self.roll;
        let is_comparable = snapshot.playing && snapshot.t > 0 && roll.coming.is_none();
        let expected = roll.shown.as_ref().and_then(|preview| preview.silenced_at(snapshot.t));
        let Some(expected) = expected.filter(|_| is_comparable) else { return false };
        let differing = expected ^ snapshot.variables.silenced();
        if differing == 0 {
            return false;
        }
        let parts = explain::parts(self.analysis());
        let stored: Vec<_> =
            parts.iter().map(|part| (part.name, snapshot.variables.get(part.name))).collect();
        let bar_start = snapshot.t.saturating_sub(snapshot.bar.tick);
        let a_part_differs = parts.iter().any(|part| differing >> part.name & 1 == 1);
        if !a_part_differs || roll.switches.get(&bar_start) == Some(&stored) {
            return false;
        }
        let switches = &mut self.roll.switches;
        switches.retain(|tick, _| *tick < bar_start);
        switches.insert(bar_start, stored);
        true
    }
}
