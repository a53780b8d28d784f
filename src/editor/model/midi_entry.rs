//! A MIDI keyboard's notes go into the grid: by step, or into a tune as it plays.

use super::Model;
use crate::editor::edits::in_tune::tune_at_cursor;
use crate::editor::edits::{Outcome, note_entry};
use crate::eval::tune::{Spot, Step, Tune};
use crate::time::CPU_HZ;

fn step_after(tune: &Tune, Step { bar, cell }: Step) -> Step {
    if cell + 1 < tune.cells_in(bar) {
        Step { bar, cell: cell + 1 }
    } else {
        Step { bar: (bar + 1) % tune.bars.len(), cell: 0 }
    }
}

impl Model {
    /// A key of a MIDI keyboard went down.
    pub fn enter_note(&mut self, key: u8) {
        if !self.cursor.enters_notes {
            return;
        }
        let playing = self.step_being_played();
        let outcome = self.edit(|cx| match (tune_at_cursor(cx), playing) {
            (Err(_), _) => note_entry::enter_for_operator(cx, key),
            (Ok(here), _) if here.tune.is_follower => Ok(Outcome::default()),
            (Ok(here), Some(step)) => note_entry::record(cx, here, step, key),
            (Ok(here), None) => note_entry::enter_in_tune(cx, here, key),
        });
        self.memory.key_down = playing.map(|step| (key, step));
        self.conclude(outcome);
    }

    /// A key of a MIDI keyboard came up. If its note was being recorded, that ends here.
    pub fn release_note(&mut self, key: u8) {
        let Some((_, began)) = self.memory.key_down.take_if(|(down, _)| *down == key) else { return };
        let Some(step) = self.step_being_played().filter(|_| self.cursor.enters_notes) else { return };
        let outcome = self.edit(|cx| {
            let here = tune_at_cursor(cx)?;
            note_entry::end_note(cx, here, if step == began { step_after(here.tune, step) } else { step })
        });
        self.conclude(outcome);
    }

    fn step_being_played(&self) -> Option<Step> {
        self.nearest_step(tune_at_cursor(&self.context()).ok().filter(|here| !here.tune.is_follower)?.tune)
    }

    /// Call it before a report of tick `t` is accepted.
    pub fn time_tick(&mut self, t: u64) {
        if t != self.engine.snapshot.t {
            self.memory.tick_began = self.host.now;
        }
    }

    /// The cell that starts nearest to this moment, if the tune is playing.
    fn nearest_step(&self, tune: &Tune) -> Option<Step> {
        let snapshot = &self.engine.snapshot;
        if !self.engine.is_playing() {
            return None;
        }
        // In a `%` bar the sign comes after the cell that it repeats.
        let mut spots = snapshot.tune_playheads.iter().filter_map(|place| tune.spot(&snapshot.grid, *place));
        let (bar, cell) = match spots.next()? {
            Spot::Cell { bar, cell } => (bar, cell),
            _ => return None,
        };
        let bar = if let Some(Spot::Cell { bar: sign, .. }) = spots.next() { sign } else { bar };
        let meter = self.document().song.meter;
        let ticks = snapshot.bar.ticks;
        let cells = tune.cells_in(bar) as u64;
        // After `\` the tune's bars are not the song's, and then the playhead is all that there is to go by.
        let cells_passed = |tick: f64| tick * cells as f64 / ticks as f64;
        let tick = snapshot.bar.tick as f64;
        let at_tick =
            Some(cells_passed(tick)).filter(|passed| *passed as usize == cell).unwrap_or(cell as f64);
        let seconds = self.host.now.saturating_sub(self.memory.tick_began).as_secs_f64();
        let into_tick = (seconds * CPU_HZ as f64 / snapshot.tempo.straight_tick(meter)).min(1.0);
        let nearest = (at_tick + cells_passed(into_tick)).round() as usize;
        let last = Step { bar, cell: cells as usize - 1 };
        Some(if nearest > last.cell { step_after(tune, last) } else { Step { bar, cell: nearest } })
    }
}
