//! What a word's cells mean, and what is wrong with them.

use super::roles::GridAnalysis;
use crate::chips::Voice;
use crate::error::{excerpt, suggestion};
use crate::eval::tune::TuneReader;
use crate::eval::tune::words::{Scope, Takes, Value, WORDS, Word, WordInfo, WordRow};
use crate::grid::Place;
use crate::grid::cell::EMPTY;
use crate::time::Meter;

/// "` fast · 2 = 2 times a bar · bar 2 of 4"
pub(super) fn describe(analysis: &GridAnalysis, row: &WordRow, place: Place) -> String {
    let Some(info) = row.word.map(Word::info) else { return "` word · Tab completes it".into() };
    let bar = row.bar_at(place).filter(|_| row.has_bar_lines);
    let of = bar.map(|bar| format!(" · bar {} of {}", bar + 1, row.bars.len())).unwrap_or_default();
    let words = match (row.entry_at(place), analysis.writer(place)) {
        (_, Some((_, writer))) if info.takes.can_be_written() => {
            format!("a value in base 36, written by {} {}", writer.glyph, writer.name)
        }
        (Some(entry), _) => {
            let chance = if entry.is_chancy { ", in about half of the passes" } else { "" };
            format!("{} = {}{chance}", entry.text(analysis.grid()), entry.value.meaning(&info.takes))
        }
        _ if place.y == row.at.y && place.x < row.name_end() => {
            format!("{} As in {}", info.summary, info.written())
        }
        _ if bar.is_some() => format!("the value before goes on · it takes {}", info.takes.advice()),
        _ => format!("{} It takes {}.", info.summary, info.takes.advice()),
    };
    format!("` {} · {words}{of}", info.name)
}

pub fn word_mistakes(analysis: &GridAnalysis, meter: Meter) -> Vec<(Place, String)> {
    let mut found = Vec::new();
    for row in analysis.tunes().words() {
        let Some(info) = row.word.map(Word::info) else {
            let advice = suggestion(&row.name, WORDS.iter().map(|info| info.name));
            found.push((row.at, format!("`{}` is not a word{advice}", excerpt(&row.name))));
            continue;
        };
        found.extend(idle(analysis, row, info).map(|cause| (row.at, cause)));
        for (place, text) in row.faults.iter().filter(|(place, _)| analysis.writer(*place).is_none()) {
            found.push((
                *place,
                format!("`{}` cannot be read; {} takes {}", excerpt(text), info.name, info.takes.advice()),
            ));
        }
        found.extend(
            row.entries.iter().filter_map(|entry| Some((entry.place(), unplayable(entry.value, meter)?))),
        );
        let later_step = row.entries.get(1).filter(|_| info.word == Word::Step);
        found.extend(later_step.map(|entry| {
            (entry.place(), "step has one value for all time, so this one does nothing".into())
        }));
        if info.takes == Takes::Chords {
            found.extend(spaced_chords(row));
        }
    }
    found
}

/// Why a word has nothing to act on.
fn idle(analysis: &GridAnalysis, row: &WordRow, info: &WordInfo) -> Option<String> {
    let tunes = analysis.tunes();
    let name = info.name;
    let mut cells = row.extent.iter().flat_map(|(y, columns)| columns.clone().map(|x| Place::new(x, *y)));
    if row.entries.is_empty() && row.faults.is_empty() && !cells.any(|place| analysis.writer(place).is_some())
    {
        return Some(format!("{name} has no value yet; write it as in {}", info.written()));
    }
    if info.scope == Scope::Song {
        return None;
    }
    let Some(tune) = tunes.tune_of(row) else {
        return Some(format!("{name} acts on the tune above it, and its part has none"));
    };
    let voice = TuneReader::new(tunes, analysis.grid(), tune.at).and_then(|reader| reader.voice());
    if info.scope == Scope::Pitch && voice.is_some_and(Voice::is_drum) {
        return Some(format!("{name} leaves noise and samples alone, so it does nothing here"));
    }
    let has_chords = tunes.rows_of(Word::Chords).len() > 0;
    let has_key = tunes.rows_of(Word::Key).len() > 0;
    let names_a_chord = row.entries.iter().any(|entry| entry.value.chord().is_some());
    let can_do_with_a_key = has_key && (info.word == Word::Arpeggio || names_a_chord);
    (info.word.needs_chords() && !has_chords && !can_do_with_a_key)
        .then(|| format!("{name} needs chords; add a row such as {}", Word::Chords.info().written()))
}

fn unplayable(value: Value, meter: Meter) -> Option<String> {
    let ticks = meter.ticks_per_beat;
    match value {
        Value::Metre(metre) if metre.ticks(meter).is_none() => Some(format!(
            "{metre} is no whole number of ticks up to {}, with ticks_per_beat = {ticks}, so it does nothing",
            crate::bars::MOST_TICKS_A_BAR
        )),
        Value::Swing { of_eighths: true, .. } if meter.ticks_in_an_eighth().is_none() => Some(format!(
            "an eighth is no whole number of ticks, with ticks_per_beat = {ticks}, so the ticks swing"
        )),
        _ => None,
    }
}

/// Gaps between chords that look like the dots of a tune. Those after the last may only line the bars up.
fn spaced_chords(row: &WordRow) -> impl Iterator<Item = (Place, String)> + '_ {
    row.bars.iter().filter_map(|bar| {
        let first = bar.cells.iter().position(|cell| *cell != EMPTY)?;
        let last = bar.cells.iter().rposition(|cell| *cell != EMPTY)?;
        let gap = bar.cells[first..last].windows(2).position(|pair| pair == [EMPTY; 2])?;
        let cause =
            "a gap takes no time here: the chords share the bar evenly, and / holds one, as in |Am / / G|";
        Some((Place::new(bar.columns.start + first + gap, bar.y), cause.into()))
    })
}
