//! Rewriting a song of format 1 as format 2, such that it plays as before.

use super::{Text, instrument_entries};
use crate::error::Result;
use crate::eval::{EFFECTS, GridAnalysis, Kind};
use crate::grid::cell::{self, VALUES};
use crate::grid::{Grid, Place};
use crate::song::Song;
use crate::song::settings::FORMAT;
use crate::sound::Kit;
use std::collections::BTreeSet;

/// Like a backtick in format 1, these fill a cell and have no value. The first that is no operator stands in for it.
const STAND_INS: [char; 5] = ['_', ',', '~', '?', '°'];

pub struct Raising {
    /// With the rewritten cells in its grid.
    pub text: Text,
    pub cells: Vec<(Place, char)>,
    /// What was done, for the person.
    pub report: String,
}

impl Raising {
    /// With `grid` in place of the song's own.
    pub fn of(song: &Song, grid: &Grid) -> Result<Self> {
        let mut grid = grid.clone();
        let newest = Kit::built_in(FORMAT);
        let mut report = format!("raised the song to format {FORMAT}");

        let is_inert = |cell: &char| song.dialect.operator(*cell).is_none();
        let stand_in = STAND_INS.into_iter().find(is_inert).unwrap_or(cell::EMPTY);
        let mut cells = Vec::new();
        // One tune can hide another in its row, so it takes several looks.
        let analysis = loop {
            let analysis = GridAnalysis::new(&grid, song.dialect, None, &newest, &song.art);
            if analysis.tunes().all().is_empty() {
                break analysis;
            }
            for tune in analysis.tunes().all() {
                grid.set(tune.at, stand_in);
                cells.push((tune.at, stand_in));
            }
        };
        if !cells.is_empty() {
            let places: Vec<String> = cells.iter().map(|(place, _)| place.to_string()).collect();
            report += &format!("; a stray ` is now {stand_in} at {}", places.join(" and "));
        }

        let changed: Vec<String> = newly_read(&analysis).map(|place| place.to_string()).collect();
        if !changed.is_empty() {
            report += &format!(
                "; look at {}, which format 2 reads as part of an effect or as one more input",
                changed.join(" and ")
            );
        }

        let mut text = Text::with_grid(song, &grid)?;
        text.set(&["format"], Some(i64::from(FORMAT).into()));
        let mut kept = Vec::new();
        for slot in instruments_used(&analysis) {
            if song.kit.instrument(slot).is_none() && newest.instrument(slot).is_some() {
                let name = cell::digit(slot.into()).to_string();
                for (key, value) in instrument_entries(song.kit.playable(slot), slot) {
                    text.set(&["instruments", &name, key], value);
                }
                kept.push(name);
            }
        }
        if !kept.is_empty() {
            report += &format!("; to sound as before, it now defines instruments {} as 0", kept.join(" "));
        }
        Ok(Self { text, cells, report })
    }
}

/// The cells that format 1 ignores and that the operator on their left now takes.
fn newly_read(analysis: &GridAnalysis) -> impl Iterator<Item = Place> + '_ {
    let is_used =
        |place: &Place| analysis.grid().get(*place) != cell::EMPTY || analysis.writer(*place).is_some();
    analysis.operators().flat_map(move |(at, operator)| {
        let is_effect = EFFECTS.iter().any(|(_, effect)| effect.name == operator.name);
        let new = operator
            .ports
            .iter()
            .filter(move |port| port.is_optional || (is_effect && port.kind == Kind::LayerAction));
        let cells = new.filter_map(move |port| at.offset(port.offset, 0)).filter(is_used);
        cells.filter(move |place| analysis.reader(*place).is_some_and(|reading| reading.at == at))
    })
}

/// Every instrument that an operator may ever be given.
fn instruments_used(analysis: &GridAnalysis) -> BTreeSet<u8> {
    let mut used = BTreeSet::new();
    for (at, operator) in analysis.operators() {
        if let Some(input) = operator.port(Kind::Instrument).and_then(|port| at.offset(port.offset, 0)) {
            used.extend(values_at(analysis, input));
        }
    }
    used
}

/// A typed cell has one value, and the result of a typed pattern a few. Any other result may be anything.
fn values_at(analysis: &GridAnalysis, place: Place) -> Vec<u8> {
    let grid = analysis.grid();
    let mut sources = vec![place];
    if let Some((writer, operator)) = analysis.writer(place) {
        let is_read = |place: &Place| analysis.reader(*place).is_some_and(|reading| reading.at == writer);
        let is_fed = analysis.results().any(|(result, _)| is_read(&result));
        if is_fed || !matches!(operator.glyph, ')' | 'T') {
            return (0..VALUES as u8).collect();
        }
        sources.extend(grid.filled().map(|(place, _)| place).filter(|at| at.x > writer.x && is_read(at)));
    }
    sources.into_iter().filter_map(|place| cell::value(grid.get(place))).collect()
}
