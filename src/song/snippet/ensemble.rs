//! Making a snippet one of the band: it takes the song's chords, and voices that are free.

use crate::chips::Voice;
use crate::eval::GridAnalysis;
use crate::eval::tune::words::Word;
use crate::eval::tune::{Input, TuneReader};
use crate::grid::cell::{self, EMPTY};
use crate::grid::{Grid, Place};
use crate::song::Song;
use std::collections::BTreeSet;

/// Each cell that names a voice, with that voice.
fn voice_cells(analysis: &GridAnalysis) -> impl Iterator<Item = (Place, Voice)> + '_ {
    analysis.grid().filled().filter_map(|(place, cell)| {
        analysis
            .reader(place)
            .filter(|reading| reading.port.kind.is_voice() && analysis.writer(place).is_none())?;
        Some((place, Voice::new(cell::value(cell)?.into())?))
    })
}

/// The voices that its tunes play, and its operators that act on a bang.
fn voices_played(analysis: &GridAnalysis) -> BTreeSet<Voice> {
    let tunes = analysis.tunes().all().iter().filter(|tune| !tune.is_empty());
    let of_tunes =
        tunes.filter_map(|tune| TuneReader::new(analysis.tunes(), analysis.grid(), tune.at)?.voice());
    let players =
        analysis.operators().filter(|(_, operator)| operator.port(crate::eval::Kind::Instrument).is_some());
    let of_operators = players.filter_map(|(at, operator)| {
        let port = operator.ports.iter().find(|port| port.kind.is_voice())?;
        let named = port.read(analysis.grid().get(at.offset(port.offset, 0)?)).given();
        let chip = analysis.tunes().chip;
        named.map_or(chip.voices().find(|voice| port.kind.takes(chip.voice(*voice).kind)), |number| {
            Voice::new(number.into())
        })
    });
    of_tunes.chain(of_operators).collect()
}

/// `block` is the snippet's cells, and `grid` the song's.
pub fn join(block: &Grid, snippet: &Song, song: &Song, grid: &Grid) -> Grid {
    let own = snippet.analysis_of(block);
    let band = song.analysis_of(grid);
    let mut block = block.clone();
    take_free_voices(&mut block, &own, &band);
    let has_harmony = [Word::Chords, Word::Key].iter().any(|word| band.tunes().rows_of(*word).len() > 0);
    if has_harmony { without_harmony(&block, &own) } else { block }
}

/// The name of a pitched voice that both play, as happens when none was free.
pub fn shared_voice(block: &Grid, song: &Song, grid: &Grid) -> Option<&'static str> {
    let band = song.analysis_of(grid);
    let busy = voices_played(&band);
    let mut wanted = voices_played(&song.analysis_of(block)).into_iter();
    let voice = wanted.find(|voice| !voice.is_drum() && busy.contains(voice))?;
    Some(band.tunes().chip.voice(voice).name)
}

fn take_free_voices(block: &mut Grid, own: &GridAnalysis, band: &GridAnalysis) {
    let chip = band.tunes().chip;
    let busy = voices_played(band);
    let wanted = voices_played(own);
    let mut taken: BTreeSet<Voice> = busy.union(&wanted).copied().collect();
    for voice in wanted.intersection(&busy).filter(|voice| !voice.is_drum()) {
        let cells: Vec<Place> =
            voice_cells(own).filter(|(_, named)| named == voice).map(|(place, _)| place).collect();
        // A bass voice has a lower octave, unless the tune states its own.
        let states_octave = |at: Place| {
            TuneReader::new(own.tunes(), own.grid(), at)
                .is_none_or(|reader| reader.input(Input::Octave).given().is_some())
        };
        let kind = chip.voice(*voice).kind;
        let suits = |other: &Voice| {
            let other = chip.voice(*other).kind;
            let mut readings = cells.iter().filter_map(|place| own.reader(*place));
            readings.all(|reading| {
                reading.port.kind.takes(other)
                    && (other.is_bass() == kind.is_bass() || states_octave(reading.at))
            })
        };
        let free = chip.voices().filter(|other| !other.is_drum() && !taken.contains(other)).filter(suits);
        if let Some(free) = free.min_by_key(|other| {
            (chip.voice(*other).kind != kind, chip.voice(*other).kind.is_bass() != kind.is_bass())
        }) {
            taken.insert(free);
            cells.iter().for_each(|place| block.set(*place, cell::digit(free.index() as i32)));
        }
    }
}

/// Without its own `chords` and `key`, and the rows that held no more than those and a `]` of no name.
fn without_harmony(block: &Grid, own: &GridAnalysis) -> Grid {
    let mut rows: Vec<Vec<char>> = (0..block.height()).map(|y| block.row(y).into()).collect();
    let harmony = own.tunes().words().iter().filter(|row| matches!(row.word, Some(Word::Chords | Word::Key)));
    for (y, columns) in harmony.flat_map(|row| row.extent.iter().cloned()).rev() {
        rows[y][columns].fill(EMPTY);
        if rows[y].iter().all(|cell| matches!(*cell, EMPTY | ']')) {
            rows.remove(y);
        }
    }
    let mut kept = Grid::blank(block.width(), rows.len());
    kept.cells_mut().copy_from_slice(&rows.concat());
    kept
}
