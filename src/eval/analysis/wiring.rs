//! Mistakes in where things lie: results that go nowhere, and blocks that cover inputs.

use super::roles::GridAnalysis;
use crate::eval::tune::TUNE;
use crate::eval::{Behaviour, Kind, Operator};
use crate::grid::Place;
use crate::grid::cell::{BANG, EMPTY};
use std::collections::BTreeMap;

const NEIGHBOURS: [(i32, i32); 4] = [(-1, 0), (0, -1), (1, 0), (0, 1)];

/// Each result that hides an operator, and each operator whose results all go unused.
pub fn stray_results(analysis: &GridAnalysis) -> Vec<(Place, String)> {
    // A grid that neither sounds nor draws is there to be watched.
    let has_a_use =
        analysis.operators().any(|(_, op)| op.behaviour == Behaviour::Awaits || op.glyph == TUNE.glyph);
    let is_sure =
        has_a_use && !analysis.operators().any(|(place, operator)| reach_changes(analysis, place, operator));
    let mut by_writer: BTreeMap<Place, Vec<Place>> = BTreeMap::new();
    for (result, writer) in analysis.results() {
        by_writer.entry(writer).or_default().push(result);
    }
    let mut found = Vec::new();
    for (place, results) in by_writer {
        let Some(writer) = analysis.operator(place) else { continue };
        let is_aimed = matches!(writer.behaviour, Behaviour::Throws | Behaviour::Moves);
        if is_aimed || results.iter().any(|result| is_read(analysis, *result)) {
            continue;
        }
        let glyph = writer.glyph;
        let hidden = results.iter().copied().find(|result| is_typed_operator(analysis, *result));
        if let Some(result) = hidden {
            let hidden = analysis.grid().get(result);
            found.push((
                result,
                format!("the {glyph} above writes over this {hidden}, so it never runs; move one of them"),
            ));
        } else if is_sure && !results.iter().any(|result| may_bang(analysis, *result, place, writer)) {
            found
                .push((place, format!("the result of this {glyph} feeds nothing; it must land on an input")));
        }
    }
    found
}

/// Whether the cells that an operator holds depend on another's result. Then any cell may come to be read.
fn reach_changes(analysis: &GridAnalysis, place: Place, operator: &Operator) -> bool {
    let sizes = operator.ports.iter().filter(|port| port.offset < 0 && !matches!(port.name, "key" | "rate"));
    let mut cells = sizes.filter_map(|port| place.offset(port.offset, 0));
    operator.data.is_some() && cells.any(|cell| analysis.writer(cell).is_some())
}

fn is_read(analysis: &GridAnalysis, result: Place) -> bool {
    // Text runs up to the first empty cell, so a result just past its end becomes part of it.
    let is_unread_result =
        |place: &Place| analysis.writer(*place).is_some() && analysis.reader(*place).is_none();
    let mut leftward = std::iter::successors(Some(result), |place| place.offset(-1, 0));
    let text = leftward.find(|place| !is_unread_result(place));
    let holder =
        text.and_then(|place| analysis.operator(place).or(analysis.reader(place).map(|it| it.operator)));
    analysis.reader(result).is_some()
        || holder.is_some_and(|op| op.holds(Kind::Command) || op.holds(Kind::Prose))
}

fn is_typed_operator(analysis: &GridAnalysis, place: Place) -> bool {
    let cell = analysis.grid().get(place);
    cell != BANG && analysis.dialect().operator(cell).is_some()
}

fn may_bang(analysis: &GridAnalysis, result: Place, from: Place, writer: &Operator) -> bool {
    let mut neighbours = NEIGHBOURS.into_iter().filter_map(|(dx, dy)| result.offset(dx, dy));
    writer.behaviour != Behaviour::Computes
        && neighbours.any(|place| place != from && analysis.operator(place).is_some())
}

/// A filled cell of a pattern or a tune that another operator takes for an input. One warning for each operator.
pub fn covered_inputs(analysis: &GridAnalysis) -> Vec<(Place, String)> {
    let mut found = BTreeMap::new();
    for overlap in analysis.overlaps().iter().filter(|overlap| analysis.grid().get(overlap.cell) != EMPTY) {
        let block = analysis.operator(overlap.block).map_or("block", |operator| operator.name);
        let glyph = analysis.grid().get(overlap.reader);
        let cause =
            format!("this cell of a {block} is also an input of the {glyph} in its row; move them apart");
        found.entry(overlap.reader).or_insert((overlap.cell, cause));
    }
    found.into_values().collect()
}
