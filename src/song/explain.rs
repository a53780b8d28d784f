//! What a song's text says about its parts and variables, without playing it.

use super::{Action, Song};
use crate::command::Timed;
use crate::eval::{Dialect, GridAnalysis, Kind};
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY};
use std::collections::{BTreeMap, BTreeSet};

pub struct PartLine {
    pub name: u8,
    /// The comment on the part's row.
    pub label: String,
}

/// The grid's parts, in order, each once.
pub fn parts(analysis: &GridAnalysis) -> Vec<PartLine> {
    let mut parts: Vec<PartLine> = Vec::new();
    for (place, _) in analysis.operators().filter(|(_, operator)| operator.port(Kind::Part).is_some()) {
        let row = &analysis.grid().row(place.y)[place.x + 1..];
        if let Some(name) = row
            .first()
            .copied()
            .and_then(cell::value)
            .filter(|name| parts.iter().all(|part| part.name != *name))
        {
            let comment = row.split(|cell| *cell == '#').nth(1).unwrap_or_default();
            let words: Vec<String> = comment
                .split(|cell| *cell == EMPTY)
                .filter(|word| !word.is_empty())
                .map(String::from_iter)
                .collect();
            parts.push(PartLine { name, label: words.join(" ") });
        }
    }
    parts
}

/// The parts, then the other variables that the schedule sets.
pub fn timeline_rows(song: &Song, analysis: &GridAnalysis) -> Vec<PartLine> {
    let mut lines = parts(analysis);
    for (name, _) in &song.arrangement.schedule {
        if lines.iter().all(|line| line.name != *name) {
            lines.push(PartLine { name: *name, label: String::new() });
        }
    }
    lines
}

/// For each row of the timeline, what the schedule has left in its variable at each bar.
pub fn timeline(song: &Song) -> Vec<(PartLine, Vec<char>)> {
    let by_bar = |line: PartLine| {
        let row = song.arrangement.schedule.iter().find(|(name, _)| *name == line.name).map(|(_, row)| row);
        let mut held = EMPTY;
        let cells = (0..song.bars as usize).map(|bar| {
            held = row.and_then(|row| row.get(bar)).copied().filter(|cell| *cell != EMPTY).unwrap_or(held);
            held
        });
        (line, cells.collect())
    };
    timeline_rows(song, &song.analysis()).into_iter().map(by_bar).collect()
}

#[derive(Default)]
pub struct Uses {
    pub set_by: Vec<String>,
    pub read_by: Vec<String>,
}

#[derive(Default)]
pub struct Wiring {
    pub variables: BTreeMap<u8, Uses>,
    /// Why the list may be incomplete.
    pub unknowns: BTreeSet<String>,
}

impl Wiring {
    fn uses(&mut self, name: u8) -> &mut Uses {
        self.variables.entry(name).or_default()
    }

    fn note_action(&mut self, action: &Action, who: &str) {
        action.when.iter().for_each(|condition| self.uses(condition.variable).read_by.push(who.into()));
        let changed = action.commands.iter().filter_map(|timed| timed.command.variable());
        changed.for_each(|name| self.uses(name).set_by.push(who.into()));
    }

    fn note_grid(&mut self, analysis: &GridAnalysis) {
        let places = (0..analysis.grid().cells().len()).map(|index| analysis.grid().place(index));
        for (place, reading) in places.filter_map(|place| Some((place, analysis.reader(place)?))) {
            let glyph = reading.operator.glyph;
            let at = reading.at;
            let who = || format!("{glyph} at {at}");
            let orca_reads = glyph == 'V'
                && reading.port.name == "read"
                && at.offset(-1, 0).is_none_or(|left| analysis.grid().get(left) == EMPTY);
            let kind = if orca_reads { Kind::Recalled } else { reading.port.kind };
            match (kind, cell::value(analysis.grid().get(place))) {
                (Kind::Stored | Kind::Recalled | Kind::Part | Kind::Command, _)
                    if analysis.writer(place).is_some() =>
                {
                    self.unknowns.insert(format!("what the {} names, as another operator writes it", who()));
                }
                (Kind::Stored, Some(name)) => self.uses(name).set_by.push(who()),
                (Kind::Recalled | Kind::Part, Some(name)) => self.uses(name).read_by.push(who()),
                (Kind::Command, _)
                    if place == Place::new(at.x + 1, at.y) && analysis.dialect() == Dialect::Chipgrid =>
                {
                    let text: String = analysis.grid().row(at.y)[place.x..]
                        .iter()
                        .take_while(|cell| **cell != EMPTY)
                        .collect();
                    if let Some(name) = Timed::parse(&text).ok().and_then(|timed| timed.command.variable()) {
                        self.uses(name).set_by.push(who());
                    }
                }
                _ => {}
            }
        }
    }
}

pub fn wiring(song: &Song) -> Wiring {
    let mut wiring = Wiring::default();
    song.arrangement
        .schedule
        .iter()
        .for_each(|(name, _)| wiring.uses(*name).set_by.push("the schedule".into()));
    for (bar, cues) in &song.arrangement.cues {
        cues.iter().for_each(|cue| wiring.note_action(cue, &format!("a cue at bar {bar}")));
    }
    for (number, zone) in (1..).zip(&song.arrangement.zones) {
        wiring.note_action(&zone.action, &format!("zone {number}"));
    }
    wiring.note_grid(&song.analysis());
    wiring
}
