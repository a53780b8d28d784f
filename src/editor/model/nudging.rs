//! Nudging values, and transposing notes such that they keep their shape.

use super::draft::Draft;
use super::tune_pitch::{OctaveMark, mark_for, written_pitch};
use super::{Model, places};
use crate::error::{Result, bail};
use crate::eval::tune::{Lane, Spot, Step};
use crate::eval::{self, Kind};
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY, HIGHEST_OCTAVE, HIGHEST_PITCH};
use std::collections::BTreeMap;

/// How an operator turns a note into a pitch. Only `'` has a lowest note other than C.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Register {
    octave: i32,
    lowest: i32,
}

impl Register {
    pub fn pitch(self, semitone: i32) -> i32 {
        12 * (self.octave + i32::from(semitone < self.lowest)) + semitone
    }

    fn letter_for(self, pitch: i32) -> Option<char> {
        (self.pitch(pitch.rem_euclid(12)) == pitch).then(|| cell::spell(pitch))
    }

    /// Above B there is `b`, which is B♯, and from `h` on a letter counts semitones.
    fn cell_for(self, pitch: i32) -> Option<char> {
        let gives_it =
            |note: &char| cell::semitone(*note).is_some_and(|semitone| self.pitch(semitone) == pitch);
        self.letter_for(pitch).or_else(|| ('a'..='z').find(gives_it))
    }
}

impl Model {
    /// Moves the selected notes, or with none the marks that transpose. Nothing else has a pitch to move.
    pub fn transpose(&mut self, semitones: i32) -> Result<()> {
        let selected = places(self.cursor.selection());
        if selected.clone().any(|place| self.holds_note(place)) {
            return self.nudge(semitones);
        }
        let transposes = |place: &Place| {
            let reading = self.analysis().destination(*place);
            reading.is_some_and(|reading| reading.port.kind == Kind::Transpose)
                && self.document().grid.get(*place) != EMPTY
        };
        let cells: Vec<_> = selected
            .filter(transposes)
            .filter_map(|place| Some((place, self.nudged(place, semitones)?)))
            .collect();
        if cells.is_empty() {
            bail!("there is no pitched note here to transpose; select some first");
        }
        self.write(cells)
    }

    /// Notes go by semitones and other values by ones. In a selection that has notes, only the notes move.
    pub fn nudge(&mut self, step: i32) -> Result<()> {
        let analysis = self.analysis();
        // A part's name is not a value to be stepped along with others.
        let is_alone = self.cursor.anchor == self.cursor.place;
        let names_a_part =
            |place| analysis.reader(place).is_some_and(|reading| reading.port.kind == Kind::Part);
        let selected = places(self.cursor.selection()).filter(|place| {
            analysis.operator(*place).is_none()
                && !analysis.is_prose(*place)
                && (is_alone || !names_a_part(*place))
        });
        let (notes, others): (Vec<Place>, Vec<Place>) = selected.partition(|place| self.holds_note(*place));
        if notes.is_empty() {
            let cells =
                others.iter().filter_map(|place| Some((*place, self.nudged(*place, step)?))).collect();
            self.write_resizing(cells)?;
            if is_alone {
                self.audition(self.cursor.place);
            }
            return Ok(());
        }
        let mut draft = self.draft();
        let mut marks = Vec::new();
        let mut by_reader: BTreeMap<Place, Vec<Place>> = BTreeMap::new();
        for &note in &notes {
            if self.pitched_step(note).is_some() {
                self.transpose_in_tune(&mut draft, &mut marks, note, step)?;
            } else if let Some(reading) = analysis.destination(note) {
                by_reader.entry(reading.at).or_default().push(note);
            }
        }
        let mut wrapped = Vec::new();
        for (reader, notes) in by_reader {
            wrapped.extend(self.transpose_for_reader(&mut draft, reader, &notes, step));
        }
        self.write_octaves(&mut draft, &marks)?;
        self.commit_draft(draft)?;
        self.audition(notes[0]);
        if let Some(place) = wrapped.first() {
            self.complain(format!(
                "the note at {place} went round the octave, which its operator cannot carry"
            ));
        }
        Ok(())
    }

    fn holds_note(&self, place: Place) -> bool {
        let cell = self.document().grid.get(place);
        let port = self.analysis().destination(place).map(|reading| reading.port);
        match port.filter(|port| port.name != "lowest").map(|port| port.kind) {
            Some(Kind::Note) => cell::semitone(cell).is_some(),
            Some(Kind::OrcaNote) => eval::orca_semitone(cell).is_some(),
            _ => false,
        }
    }

    /// A cell that is not a note of the music. One that is empty is filled only if it is selected alone.
    fn nudged(&self, place: Place, step: i32) -> Option<char> {
        let is_alone = self.cursor.anchor == self.cursor.place;
        let cell = self.document().grid.get(place);
        let may_change = match self.analysis().spot(place) {
            None => true,
            Some((_, Spot::Input(_))) => is_alone,
            Some((_, Spot::Cell { .. } | Spot::Mark { .. })) => cell == EMPTY || cell::value(cell).is_some(),
            Some(_) => false,
        };
        if !may_change || (!is_alone && cell::value(cell).is_none()) {
            return None;
        }
        let port = self.analysis().destination(place).map(|reading| reading.port);
        Some(match (port.map(|port| port.kind), cell::semitone(cell)) {
            (Some(Kind::Note | Kind::OrcaNote), None) => 'C',
            (Some(Kind::Note | Kind::Transpose), semitone) => cell::spell(semitone.unwrap_or(0) + step),
            _ => {
                let value = cell::value(cell).map(i32::from).or(port.map(|port| port.read(cell).value));
                cell::digit(value.unwrap_or(0) + step)
            }
        })
    }

    fn transpose_in_tune(
        &self,
        draft: &mut Draft,
        marks: &mut Vec<OctaveMark>,
        note: Place,
        by: i32,
    ) -> Result<()> {
        let Some((score, step)) = self.pitched_step(note) else { return Ok(()) };
        let letter = draft.get(note);
        let Some(pitch) = written_pitch(&score, step, letter).map(|pitch| pitch + by) else { return Ok(()) };
        if !(0..=HIGHEST_PITCH).contains(&pitch) {
            bail!("the note at {note} would leave the range of C0 to B8");
        }
        let tune = score.tune;
        draft.set(note, cell::spell(pitch));
        let mark = mark_for(&score, pitch, score.value(Lane::Octave, step));
        marks.push(OctaveMark { tune: tune.at, note, mark });
        // A `%` may have an octave of its own for the bar's first note.
        let repeats = (step.bar + 1..tune.bars.len()).take_while(|bar| tune.bars[*bar].plays == step.bar);
        for bar in repeats.filter(|_| step.cell == 0) {
            let sign = tune.place(bar, 0);
            let mut lanes = tune.rows[tune.bars[bar].row].lanes.iter().filter(|row| row.lane == Lane::Octave);
            let is_marked = lanes.any(|row| cell::value(draft.get(Place::new(sign.x, row.y))).is_some());
            if let Some(pitch) = written_pitch(&score, Step { bar, cell: 0 }, letter).filter(|_| is_marked) {
                let mark = cell::digit((pitch + by).clamp(0, HIGHEST_PITCH) / 12);
                marks.push(OctaveMark { tune: tune.at, note: sign, mark });
            }
        }
        Ok(())
    }

    /// Where an operator's input of this name is.
    pub(super) fn input_place(&self, operator: Place, name: &str) -> Option<Place> {
        let port = self.analysis().operator(operator)?.ports.iter().find(|port| port.name == name)?;
        operator.offset(port.offset, 0)
    }

    pub(super) fn register_of(&self, operator: Place) -> Register {
        let input = |name| self.input_place(operator, name).map(|place| self.analysis().grid().get(place));
        Register {
            octave: input("octave").and_then(cell::value).map_or(4, i32::from).min(HIGHEST_OCTAVE),
            lowest: input("lowest").and_then(cell::semitone).unwrap_or(0),
        }
    }

    /// Transposes notes that one operator reads, and gives those whose octave could not be kept.
    fn transpose_for_reader(&self, draft: &mut Draft, reader: Place, notes: &[Place], by: i32) -> Vec<Place> {
        let analysis = self.analysis();
        let is_orca =
            analysis.operator(reader).is_some_and(|operator| operator.port(Kind::OrcaNote).is_some());
        let semitone = if is_orca { eval::orca_semitone } else { cell::semitone };
        let present = self.register_of(reader);
        let pitches: Vec<i32> =
            notes.iter().map(|note| present.pitch(semitone(draft.get(*note)).unwrap_or(0)) + by).collect();
        let cell_for = |register: Register, pitch| {
            if is_orca { register.letter_for(pitch) } else { register.cell_for(pitch) }
        };
        let flaws = |register: &Register| {
            let lost = pitches.iter().filter(|pitch| cell_for(*register, **pitch).is_none()).count();
            (lost, pitches.iter().filter(|pitch| register.letter_for(**pitch).is_none()).count())
        };
        let register =
            self.registers_open_to(reader, notes, by).into_iter().min_by_key(flaws).unwrap_or(present);
        if let Some(place) = self.input_place(reader, "octave").filter(|_| register.octave != present.octave)
        {
            draft.set(place, cell::digit(register.octave));
        }
        if let Some(place) = self.input_place(reader, "lowest").filter(|_| register.lowest != present.lowest)
        {
            draft.set(place, cell::spell(register.lowest));
        }
        let mut wrapped = Vec::new();
        for (note, pitch) in notes.iter().zip(&pitches) {
            let cell = cell_for(register, *pitch);
            wrapped.extend(cell.is_none().then_some(*note));
            draft.set(*note, cell.unwrap_or(cell::spell(*pitch)));
        }
        wrapped
    }

    /// The present one first. It can change only if it is typed, and every note that it serves is moving.
    fn registers_open_to(&self, reader: Place, moving: &[Place], by: i32) -> Vec<Register> {
        let analysis = self.analysis();
        let present = self.register_of(reader);
        let is_typed =
            |name| self.input_place(reader, name).is_some_and(|place| analysis.writer(place).is_none());
        let is_served = |place: &Place| {
            analysis.writer(*place).is_none()
                && analysis.destination(*place).is_some_and(|reading| reading.at == reader)
                && self.holds_note(*place)
        };
        let mut served = self.document().grid.filled().map(|(place, _)| place).filter(is_served);
        let mut registers = vec![present];
        if is_typed("octave") && served.all(|place| moving.contains(&place)) {
            let bottom = 12 * present.octave + present.lowest + by;
            let moved = Register { octave: bottom.div_euclid(12), lowest: bottom.rem_euclid(12) };
            registers.extend(is_typed("lowest").then_some(moved));
            registers.extend((0..=HIGHEST_OCTAVE).rev().map(|octave| Register { octave, ..present }));
        }
        registers.retain(|register| (0..=HIGHEST_OCTAVE).contains(&register.octave));
        registers
    }
}
