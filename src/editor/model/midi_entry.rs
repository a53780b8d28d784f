//! A MIDI keyboard's notes go into the grid: by step, or into a tune as it plays.

use super::Model;
use super::draft::Draft;
use super::tune_pitch::{OctaveMark, mark_for};
use super::tune_typing::InTune;
use crate::chips::Voice;
use crate::error::{Result, bail};
use crate::eval::tune::{Input, Spot, Step, Tune, TuneReader};
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY, HIGHEST_PITCH, MIDI_C0, OFF};
use crate::time::CPU_HZ;
use std::time::Duration;

/// The noise voice's instrument for each key from C up, as General MIDI lays out its drums.
const DRUMS: [char; 12] = ['5', '8', '6', '6', '6', '9', '7', '9', '7', '9', '7', '5'];

#[derive(Default)]
pub struct Recording {
    /// When the tick that is playing was first reported.
    tick_began: Duration,
    /// The key that was last recorded and is still down, with the step that it went to.
    sounding: Option<(u8, Step)>,
}

fn step_after(tune: &Tune, Step { bar, cell }: Step) -> Step {
    if cell + 1 < tune.cells_in(bar) {
        Step { bar, cell: cell + 1 }
    } else {
        Step { bar: (bar + 1) % tune.bars.len(), cell: 0 }
    }
}

/// The cell for a key, and for a pitched voice its mark in the `o` lane.
fn cells_for(score: &TuneReader, step: Option<Step>, key: u8) -> (char, Option<char>) {
    match score.voice() {
        Some(Voice::NOISE) => (DRUMS[usize::from(key % 12)], None),
        Some(Voice::SAMPLE) => (cell::digit((key % 12).into()), None),
        _ => {
            let of_input = cell::semitone(score.input(Input::Transpose).cell).unwrap_or(0);
            let transposition = step.map_or(of_input, |step| score.transposition(step));
            let pitch = (i32::from(key) - MIDI_C0 - transposition).clamp(0, HIGHEST_PITCH);
            (cell::spell(pitch), Some(mark_for(score, pitch, None)))
        }
    }
}

impl Model {
    /// Call it before a report of tick `t` is accepted.
    pub fn time_tick(&mut self, t: u64) {
        if t != self.engine_view.snapshot.t {
            self.memory.recording.tick_began = self.host.now;
        }
    }

    /// A key of a MIDI keyboard went down.
    pub fn enter_note(&mut self, key: u8) {
        if !self.cursor.enters_notes {
            return;
        }
        let outcome = match self.tune_at_cursor() {
            Ok(here) if here.tune.is_follower => Ok(()),
            Ok(here) => match self.nearest_step(&here.tune) {
                Some(step) => self.record(&here.tune, step, key),
                None => self.enter_in_tune(here, key),
            },
            Err(_) => self.enter_for_operator(key),
        };
        self.conclude(outcome);
    }

    /// A key of a MIDI keyboard came up. If its note was being recorded, that ends here.
    pub fn release_note(&mut self, key: u8) {
        let Some((_, began)) = self.memory.recording.sounding.take_if(|(down, _)| *down == key) else {
            return;
        };
        let Ok(here) = self.tune_at_cursor() else { return };
        let tune = &here.tune;
        let Some(step) = self.nearest_step(tune).filter(|_| self.cursor.enters_notes) else { return };
        let step = if step == began { step_after(tune, step) } else { step };
        let place = tune.place(tune.bars[step.bar].plays, step.cell);
        if self.document().grid.get(place) == EMPTY {
            let outcome = self.write([(place, OFF)]);
            self.conclude(outcome);
        }
    }

    fn enter_for_operator(&mut self, key: u8) -> Result<()> {
        let pitch = (i32::from(key) - MIDI_C0).clamp(0, HIGHEST_PITCH);
        let octave = (pitch / 12 + self.document().song.dialect.middle_octave() - 4).max(0);
        let octave = self.octave_cell(self.cursor.place).map(|place| (place, cell::digit(octave)));
        self.write(octave.into_iter().chain([(self.cursor.place, cell::spell(pitch))]))?;
        self.advance(octave.is_none().into());
        Ok(())
    }

    /// The octave that goes with a note input, if the person writes both.
    fn octave_cell(&self, note: Place) -> Option<Place> {
        let reader = self.analysis().reader(note).filter(|reading| reading.port.name == "note")?;
        let octave = self.input_place(reader.at, "octave")?;
        (Some(octave) == note.offset(-1, 0) && self.analysis().writer(octave).is_none()).then_some(octave)
    }

    fn enter_in_tune(&mut self, here: InTune, key: u8) -> Result<()> {
        // A keyboard has no key for a bar line, so one that has a bar after it is stepped over.
        let first_line = here.row.columns.start;
        let x = here.place.x.max(first_line);
        let is_line = here.row.bars.clone().any(|bar| here.tune.bars[bar].columns.start == x + 1);
        let place = Place::new(x + usize::from(is_line || x == first_line), here.row.y);
        let Some(here) = self.in_tune(place) else { bail!("there is no room for a note at {place}") };
        let Some(score) = self.score(&here.tune) else { return Ok(()) };
        let step = match here.spot {
            Spot::Cell { bar, cell } => Some(Step { bar, cell }),
            _ => {
                let last_bar = here.row.bars.end.checked_sub(1);
                last_bar.map(|bar| Step { bar, cell: here.tune.cells_in(bar) - 1 })
            }
        };
        let (note, mark) = cells_for(&score, step, key);
        let mut draft = self.draft();
        here.put(&mut draft, note)?;
        draft.put_cursor(Place::new(place.x + usize::from(!self.cursor.stays), place.y));
        self.commit_note(draft, &here.tune, place, mark)
    }

    fn record(&mut self, tune: &Tune, step: Step, key: u8) -> Result<()> {
        let Some(score) = self.score(tune) else { return Ok(()) };
        if tune.bars[tune.bars[step.bar].plays].columns.is_empty() {
            bail!("bar {} has no cells to record into; type some dots there", step.bar + 1);
        }
        let place = score.place(step);
        let (note, mark) = cells_for(&score, Some(step), key);
        let mut draft = self.draft();
        draft.set(place, note);
        // A drum ends by itself.
        self.memory.recording.sounding = mark.map(|_| (key, step));
        self.commit_note(draft, tune, place, mark)
    }

    fn commit_note(&mut self, mut draft: Draft, tune: &Tune, note: Place, mark: Option<char>) -> Result<()> {
        let mark = mark.map(|mark| OctaveMark { tune: tune.at, note, mark });
        self.write_octaves(&mut draft, mark.as_slice())?;
        self.commit_draft(draft)
    }

    /// The cell that starts nearest to this moment, if the tune is playing.
    fn nearest_step(&self, tune: &Tune) -> Option<Step> {
        let snapshot = &self.engine_view.snapshot;
        if !self.engine_view.is_playing() {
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
        let ticks = meter.ticks_per_bar();
        let cells = tune.cells_in(bar) as u64;
        // After `\` the tune's bars are not the song's, and then the playhead is all that there is to go by.
        let cells_passed = |tick: f64| tick * cells as f64 / ticks as f64;
        let tick = (snapshot.t % ticks) as f64;
        let at_tick =
            Some(cells_passed(tick)).filter(|passed| *passed as usize == cell).unwrap_or(cell as f64);
        let seconds = self.host.now.saturating_sub(self.memory.recording.tick_began).as_secs_f64();
        let into_tick = (seconds * CPU_HZ as f64 / snapshot.tempo.straight_tick(meter)).min(1.0);
        let nearest = (at_tick + cells_passed(into_tick)).round() as usize;
        let last = Step { bar, cell: cells as usize - 1 };
        Some(if nearest > last.cell { step_after(tune, last) } else { Step { bar, cell: nearest } })
    }
}
