//! What is surely wrong in a grid, found without playing it.

use super::clashes::{self, PartPlan};
use super::roles::{GridAnalysis, Reading};
use super::wiring;
use crate::eval::operators::{effects, picture};
use crate::eval::tune::{Input, Lane, Tune, TuneReader};
use crate::eval::{Art, Behaviour, Kind, Operator};

use crate::chips::Voice;
use crate::grid::Place;
use crate::grid::cell::{self, BANG, COMMENT, EMPTY};
use crate::harmony::is_root;
use crate::mix::Knob;
use crate::sound::{Effect, Kit};

/// Each with its place. The analysis must be one in which nothing is idle.
pub fn mistakes(analysis: &GridAnalysis, kit: &Kit, art: &Art, plan: &PartPlan) -> Vec<(Place, String)> {
    let mut found = in_cells(analysis, kit, art);
    if !analysis.dialect().is_orca() {
        found.extend(wiring::stray_results(analysis));
        found.extend(wiring::covered_inputs(analysis));
        found.extend(clashes::twice_switched(analysis, plan));
        found.extend(clashes::shared_voices(analysis, kit, plan));
        found.extend(
            analysis.tunes().all().iter().filter_map(|tune| Some((tune.at, bad_tune(analysis, tune)?))),
        );
        found.extend(analysis.tunes().all().iter().flat_map(|tune| sharp_signs(analysis, tune)));
        found.extend(super::ignored::ignored_in_tunes(analysis));
    }
    found
}

fn bad_tune(analysis: &GridAnalysis, tune: &Tune) -> Option<String> {
    if tune.bars.is_empty() {
        Some("this tune has no bars yet; write them between bar lines, as in `0|CEG-|".into())
    } else if analysis.tunes().leader_of(tune.at).is_none() {
        Some("|=| follows the tune above, and there is none".into())
    } else if tune.inputs > Input::ALL.len() {
        Some(format!(
            "a tune has {} inputs before its first |, and this one has {}",
            Input::ALL.len(),
            tune.inputs
        ))
    } else {
        None
    }
}

/// A `#` straight after a note, in a file, which was surely meant as a sharp.
fn sharp_signs<'a>(analysis: &'a GridAnalysis, tune: &'a Tune) -> impl Iterator<Item = (Place, String)> + 'a {
    tune.rows.iter().filter_map(|row| {
        let sign = Place::new(row.columns.end, row.y);
        let note = analysis.grid().get(sign.offset(-1, 0)?);
        let sharp = cell::spell(cell::semitone(note)? + 1);
        (analysis.grid().get(sign) == COMMENT && is_root(note))
            .then(|| (sign, format!("# begins a comment; in a tune, {note}♯ is written {sharp}")))
    })
}

/// Those that one operator or one input shows by itself.
fn in_cells(analysis: &GridAnalysis, kit: &Kit, art: &Art) -> Vec<(Place, String)> {
    let bangs_can_travel = bangs_can_travel(analysis);
    let mut found = Vec::new();
    // Most of a long song is notes and marks, which name nothing that could be missing.
    let outside_tunes = analysis.grid().filled().filter(|(place, _)| analysis.backtick_of(*place).is_none());
    let in_tunes = analysis.tunes().all().iter().flat_map(|tune| names_in(analysis, tune));
    for (place, cell) in outside_tunes.chain(in_tunes.map(|place| (place, analysis.grid().get(place)))) {
        let mistake = match analysis.operator(place) {
            Some(operator)
                if operator.behaviour == Behaviour::Awaits
                    && !bangs_can_travel
                    && !can_be_banged(analysis, place) =>
            {
                Some(format!("nothing can bang this {cell}; put it beside the result of a D or a U"))
            }
            Some(operator) if operator.holds(Kind::Command) => bad_command(analysis, place),
            Some(operator) if operator.behaviour == Behaviour::Awaits && !bangs_can_travel => {
                missing_note(analysis, place, operator)
            }
            Some(_) => None,
            None if analysis.writer(place).is_some() => None,
            None => analysis.destination(place).and_then(|reading| bad_input(reading, cell, kit, art)),
        };
        found.extend(mistake.map(|mistake| (place, mistake)));
    }
    found
}

/// The filled cells of a tune that may name a voice, an instrument or a sample.
fn names_in<'a>(analysis: &'a GridAnalysis, tune: &'a Tune) -> impl Iterator<Item = Place> + 'a {
    let voice = TuneReader::new(analysis.tunes(), analysis.grid(), tune.at).and_then(|reader| reader.voice());
    let drums = tune
        .rows
        .iter()
        .filter(move |_| voice.is_some_and(Voice::is_drum))
        .map(|row| (row.y, row.columns.clone()));
    let lanes = tune.rows.iter().flat_map(|row| &row.lanes).filter(|row| row.lane == Lane::Instrument);
    let inputs = (tune.at.y, tune.at.x + 1..tune.at.x + 1 + tune.inputs);
    let rows = drums.chain(lanes.map(|row| (row.y, row.columns.clone()))).chain([inputs]);
    rows.flat_map(|(y, columns)| columns.map(move |x| Place::new(x, y)))
        .filter(|place| analysis.grid().get(*place) != EMPTY)
}

/// Whether a bang could turn up anywhere: from a mover, or from a write whose target changes.
fn bangs_can_travel(analysis: &GridAnalysis) -> bool {
    analysis.operators().any(|(place, operator)| {
        let mut aims = operator
            .ports
            .iter()
            .filter(|port| port.offset < 0)
            .filter_map(|port| place.offset(port.offset, 0));
        let throws_a_mover =
            place.offset(1, 0).and_then(|next| analysis.dialect().operator(analysis.grid().get(next)));
        match operator.behaviour {
            Behaviour::Moves => true,
            Behaviour::Throws | Behaviour::Copies | Behaviour::Jumps
                if throws_a_mover.is_some_and(|thrown| thrown.behaviour == Behaviour::Moves) =>
            {
                operator.behaviour == Behaviour::Throws
            }
            Behaviour::Throws => aims.any(|aim| analysis.writer(aim).is_some()),
            _ => analysis.dialect().is_orca() && operator.holds(Kind::Command),
        }
    })
}

fn can_be_banged(analysis: &GridAnalysis, place: Place) -> bool {
    let is_orca = analysis.dialect().is_orca();
    [(-1, 0), (0, -1), (1, 0), (0, 1)].into_iter().filter_map(|(dx, dy)| place.offset(dx, dy)).any(
        |neighbour| {
            // Orca's bangs last into the next tick, so there the order does not matter.
            let written = analysis.writer(neighbour).filter(|(writer, _)| is_orca || *writer < place);
            let typed = analysis.grid().get(neighbour) == BANG
                && (is_orca || (neighbour < place && analysis.operator(neighbour).is_some()));
            typed || written.is_some_and(|(_, writer)| writer.behaviour != Behaviour::Computes)
        },
    )
}

fn missing_note(analysis: &GridAnalysis, place: Place, operator: &Operator) -> Option<String> {
    let offset = operator.ports.iter().find(|port| port.kind == Kind::Note)?.offset;
    let note = place.offset(offset, 0)?;
    let is_missing = analysis.grid().get(note) == EMPTY && analysis.writer(note).is_none();
    is_missing.then(|| {
        format!(
            "this {} has no note: the cell {offset} to its right is empty, and nothing writes it",
            operator.glyph
        )
    })
}

fn bad_command(analysis: &GridAnalysis, place: Place) -> Option<String> {
    let cells = analysis.grid().row(place.y)[place.x + 1..].iter().take_while(|cell| **cell != EMPTY);
    let text: String = cells.collect();
    let mut reach = (1..=text.chars().count() + 1).map(|dx| Place::new(place.x + dx, place.y));
    if reach.any(|cell| analysis.writer(cell).is_some()) {
        return None;
    }
    let after = analysis.grid().get(Place::new(place.x + text.chars().count() + 2, place.y));
    if after.is_ascii_digit() && (text.starts_with("bpm:") || text.starts_with("swing:")) {
        return Some(format!(
            "a dot is an empty cell, so this command ends at `{text}`; a cue can hold decimals"
        ));
    }
    analysis.dialect().read_command(&text).err().map(|error| error.cause().to_string())
}

fn bad_input(reading: Reading, cell: char, kit: &Kit, art: &Art) -> Option<String> {
    let slot = reading.port.read(cell).given()?;
    let glyph = reading.operator.glyph;
    let name = cell::digit(slot.into());
    match reading.port.kind {
        Kind::Instrument if kit.instrument(slot).is_none() => {
            Some(format!("instrument {name} is not defined, so it plays as 0"))
        }
        Kind::Sample if kit.sample(slot).is_none() => Some(format!("sample {name} is not defined")),
        Kind::Map if art.map(slot).is_none() => Some(format!("map {name} is not defined")),
        Kind::Effect if Effect::named(cell).is_none() => match Knob::lettered(cell).map(Knob::name) {
            None => Some(format!("{cell} is not an effect; use v, t, s, d, r, p, e or l")),
            Some(name) => {
                kit.hardware.then(|| format!("a console has no {name}, so hardware = true leaves it out"))
            }
        },
        Kind::LayerAction if picture::heading(cell).is_none() && !matches!(name, 'c' | 'f') => {
            let advice = "use c, n, e, s, w or f, or an effect from the guide";
            effects::effect(cell).is_none().then(|| format!("{cell} is not a layer action; {advice}"))
        }
        kind if kind.is_voice() => {
            match Voice::new(slot.into()).filter(|voice| kind.takes(kit.chip.voice(*voice).kind)) {
                None => Some(format!("{glyph} has no voice {name}")),
                Some(voice) if !kit.chip.has(voice) => Some(format!(
                    "voice {name} needs chip = \"{}\"",
                    crate::chips::Chip::first_with(voice).spec().name
                )),
                Some(_) => None,
            }
        }
        _ => None,
    }
}
