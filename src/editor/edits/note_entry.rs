//! Putting a MIDI keyboard's notes into the grid.

use super::context::{Context, Outcome};
use super::in_tune::{InTune, in_tune, make_cell};
use crate::chips::Voice;
use crate::error::{Result, bail};
use crate::eval::tune::{Input, Step};
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY, HIGHEST_PITCH, MIDI_C0, OFF};
use crate::score::{Bar, Score};

/// The noise voice's instrument for each key from C up, as General MIDI lays out its drums.
const DRUMS: [char; 12] = ['5', '8', '6', '6', '6', '9', '7', '9', '7', '9', '7', '5'];

/// Writes what sounds as the key does, once it is transposed as the step `heard_at` is.
fn set_key(score: &mut Score, step: Step, heard_at: Option<Step>, key: u8) {
    let written = score.written;
    match written.voice() {
        Some(Voice::NOISE) => score[step].sign = DRUMS[usize::from(key % 12)],
        Some(Voice::SAMPLE) => score[step].sign = cell::digit((key % 12).into()),
        _ => {
            let of_input = cell::semitone(written.input(Input::Transpose).cell).unwrap_or(0);
            let transposition =
                heard_at.map_or(of_input, |step| written.transpositions(step).iter().sum::<i32>());
            score.set_pitch(step, (i32::from(key) - MIDI_C0 - transposition).clamp(0, HIGHEST_PITCH));
        }
    }
}

pub fn enter_for_operator(cx: &Context, key: u8) -> Result<Outcome> {
    let pitch = (i32::from(key) - MIDI_C0).clamp(0, HIGHEST_PITCH);
    let octave = (pitch / 12 + cx.document.song.dialect.middle_octave() - 4).max(0);
    let octave = octave_cell(cx, cx.cursor.place).map(|place| (place, cell::digit(octave)));
    let outcome = cx.write(octave.into_iter().chain([(cx.cursor.place, cell::spell(pitch))]))?;
    Ok(outcome.moving(cx.cursor.advanced(octave.is_none().into())))
}

/// The octave that goes with a note input, if the person writes both.
fn octave_cell(cx: &Context, note: Place) -> Option<Place> {
    let reader = cx.analysis.reader(note).filter(|reading| reading.port.name == "note")?;
    let octave = cx.input_place(reader.at, "octave")?;
    (Some(octave) == note.offset(-1, 0) && cx.analysis.writer(octave).is_none()).then_some(octave)
}

/// At the cursor, which then moves on.
pub fn enter_in_tune(cx: &Context, here: InTune, key: u8) -> Result<Outcome> {
    // A keyboard has no key for a bar line, so one that has a bar after it is stepped over.
    let first_line = here.row.columns.start;
    let x = here.place.x.max(first_line);
    let is_line = here.row.bars.clone().any(|bar| here.tune.bars[bar].columns.start == x + 1);
    let place = Place::new(x + usize::from(is_line || x == first_line), here.row.y);
    let Some(here) = in_tune(cx, place) else { bail!("there is no room for a note at {place}") };
    let mut score = here.score(cx)?;
    let step = here.step().unwrap_or_else(|| {
        let row = here.tune.rows.partition_point(|row| row.y < place.y);
        score.bars.insert(here.row.bars.end, Bar { row, cells: Vec::new() });
        Step { bar: here.row.bars.end, cell: place.x - here.last_bar_line() - 1 }
    });
    // A cell that is new has the marks that last from the one before it.
    let bar = here.row.bars.end.min(step.bar + 1).checked_sub(1);
    let heard_at = bar.map(|bar| Step {
        bar,
        cell: (here.tune.cells_in(bar) - 1).min(if bar == step.bar { step.cell } else { usize::MAX }),
    });
    make_cell(&mut score, step);
    set_key(&mut score, step, heard_at, key);
    let mut draft = cx.draft();
    draft.put_cursor(Place::new(place.x + usize::from(!cx.cursor.stays), place.y));
    cx.finish_with(draft, &[score])
}

/// At a step that is being played. In a `%` bar it goes to the bar that is repeated.
pub fn record(cx: &Context, here: InTune, step: Step, key: u8) -> Result<Outcome> {
    let mut score = here.score(cx)?;
    let bar = here.tune.bars[step.bar].plays;
    if score.bars[bar].cells.is_empty() {
        bail!("bar {} has no cells to record into; type some dots there", step.bar + 1);
    }
    set_key(&mut score, Step { bar, ..step }, Some(step), key);
    cx.finish_with(cx.draft(), &[score])
}

/// Ends a recorded note at a step, unless something starts there. A drum ends by itself.
pub fn end_note(cx: &Context, here: InTune, step: Step) -> Result<Outcome> {
    let mut score = here.score(cx)?;
    let is_pitched = score.written.voice().is_none_or(|voice| !voice.is_drum());
    let cell = score.bars[here.tune.bars[step.bar].plays].cells.get_mut(step.cell);
    if let Some(cell) = cell.filter(|cell| is_pitched && cell.sign == EMPTY) {
        cell.sign = OFF;
    }
    cx.finish_with(cx.draft(), &[score])
}
