//! What is surely wrong in a grid, found without playing it.

use super::survey::{Reading, Survey};
use super::{Art, Job, Kind, Operator, picture, sound};
use crate::apu::Voice;
use crate::grid::Place;
use crate::grid::cell::{self, BANG, EMPTY};
use crate::sound::{Effect, Kit};

/// Each with its place, in reading order. The survey must be one in which nothing is idle.
pub fn mistakes(survey: &Survey, kit: &Kit, art: &Art) -> Vec<(Place, String)> {
    let bangs_can_travel = bangs_can_travel(survey);
    let mut found = Vec::new();
    for (place, cell) in survey.grid().filled() {
        let mistake = match survey.operator(place) {
            Some(operator)
                if operator.job == Job::Awaits && !bangs_can_travel && !can_be_banged(survey, place) =>
            {
                Some(format!("nothing can bang this {cell}; put it beside the result of a D or a U"))
            }
            Some(operator) if operator.data.is_some_and(|data| data.kind == Kind::Command) => {
                bad_command(survey, place)
            }
            Some(operator) if operator.job == Job::Awaits && !bangs_can_travel => {
                missing_note(survey, place, operator)
            }
            Some(_) => None,
            None if survey.writer(place).is_some() => None,
            None => survey.destination(place).and_then(|reading| bad_input(reading, cell, kit, art)),
        };
        found.extend(mistake.map(|mistake| (place, mistake)));
    }
    found
}

/// Whether a bang could turn up anywhere: from a mover, or from a write whose target changes.
fn bangs_can_travel(survey: &Survey) -> bool {
    survey.operators().any(|(place, operator)| {
        let mut aims = operator
            .ports
            .iter()
            .filter(|port| port.offset < 0)
            .filter_map(|port| place.offset(port.offset, 0));
        let throws_a_mover =
            place.offset(1, 0).and_then(|next| survey.dialect().operator(survey.grid().get(next)));
        match operator.job {
            Job::Moves => true,
            Job::Throws | Job::Copies if throws_a_mover.is_some_and(|thrown| thrown.job == Job::Moves) => {
                operator.job == Job::Throws
            }
            Job::Throws => aims.any(|aim| survey.writer(aim).is_some()),
            _ => survey.dialect().is_orca() && operator.glyph == '$',
        }
    })
}

fn can_be_banged(survey: &Survey, place: Place) -> bool {
    let is_orca = survey.dialect().is_orca();
    [(-1, 0), (0, -1), (1, 0), (0, 1)].into_iter().filter_map(|(dx, dy)| place.offset(dx, dy)).any(
        |neighbour| {
            // Orca's bangs last into the next tick, so there the order does not matter.
            let written = survey.writer(neighbour).filter(|(writer, _)| is_orca || *writer < place);
            let typed = survey.grid().get(neighbour) == BANG
                && (is_orca || (neighbour < place && survey.operator(neighbour).is_some()));
            typed || written.is_some_and(|(_, writer)| writer.job != Job::Computes)
        },
    )
}

fn missing_note(survey: &Survey, place: Place, operator: &Operator) -> Option<String> {
    let offset = operator.ports.iter().find(|port| port.kind == Kind::Note)?.offset;
    let note = place.offset(offset, 0)?;
    let is_missing = survey.grid().get(note) == EMPTY && survey.writer(note).is_none();
    is_missing.then(|| {
        format!(
            "this {} has no note: the cell {offset} to its right is empty, and nothing writes it",
            operator.glyph
        )
    })
}

fn bad_command(survey: &Survey, place: Place) -> Option<String> {
    let cells = survey.grid().row(place.y)[place.x + 1..].iter().take_while(|cell| **cell != EMPTY);
    let text: String = cells.collect();
    let mut reach = (1..=text.chars().count() + 1).map(|dx| Place::new(place.x + dx, place.y));
    if reach.any(|cell| survey.writer(cell).is_some()) {
        return None;
    }
    let after = survey.grid().get(Place::new(place.x + text.chars().count() + 2, place.y));
    if after.is_ascii_digit() && (text.starts_with("bpm:") || text.starts_with("swing:")) {
        return Some(format!(
            "a dot is an empty cell, so this command ends at `{text}`; a cue can hold decimals"
        ));
    }
    survey.dialect().read_command(&text).err().map(|error| error.cause().to_string())
}

fn bad_input(reading: Reading, cell: char, kit: &Kit, art: &Art) -> Option<String> {
    let slot = reading.port.read(cell).given()?;
    let (glyph, name) = (reading.operator.glyph, cell::digit(slot.into()));
    match reading.port.kind {
        Kind::Instrument if kit.instrument(slot).is_none() => {
            Some(format!("instrument {name} is not defined, so it plays as 0"))
        }
        Kind::Sample if kit.sample(slot).is_none() => Some(format!("sample {name} is not defined")),
        Kind::Map if art.map(slot).is_none() => Some(format!("map {name} is not defined")),
        Kind::Effect if Effect::named(cell).is_none() => {
            Some(format!("{cell} is not an effect; use v, t, s, d or r"))
        }
        Kind::LayerAction if picture::heading(cell).is_none() && !matches!(name, 'c' | 'f') => {
            Some(format!("{cell} is not a layer action; use c, n, e, s, w or f"))
        }
        Kind::Voice => {
            match Voice::new(slot.into()).filter(|voice| sound::voices_of(glyph).contains(voice)) {
                None => Some(format!("{glyph} has no voice {name}")),
                Some(voice) if !kit.chip.has(voice) => Some(format!("voice {name} needs chip = \"vrc6\"")),
                Some(_) => None,
            }
        }
        _ => None,
    }
}
