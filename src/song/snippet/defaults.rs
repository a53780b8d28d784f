//! An input that is left empty names an instrument or a sprite too: its default.

use super::{Family, Name};
use crate::eval::tune::{Input, TUNE, Tune, TuneReader};
use crate::eval::{GridAnalysis, Kind};
use crate::grid::cell::{self, EMPTY};
use crate::grid::{Grid, Place};
use crate::song::Song;

/// The grid with such inputs written out, where `wanted` asks for what they name. It plays the same.
pub fn written_out(song: &Song, grid: &Grid, wanted: impl Fn(Name) -> bool) -> Grid {
    // A tune's header grows by two cells at most, and an operator's inputs may lie past the edge.
    let mut grid = grid.grown_to((grid.width() + 2, 0));
    let analysis = GridAnalysis::new(&grid, song.dialect, None, &song.kit, &song.art);
    let is_empty = |place: Place| analysis.grid().get(place) == EMPTY && analysis.writer(place).is_none();
    for (at, operator) in analysis.operators().filter(|(_, operator)| operator.glyph != TUNE.glyph) {
        // With no pitch either, an `N` is silent.
        let pitch = operator.port(Kind::NoisePitch).and_then(|port| at.offset(port.offset, 0));
        if pitch.is_some_and(is_empty) {
            continue;
        }
        for (kind, family) in [(Kind::Instrument, Family::Instrument), (Kind::Sprite, Family::Sprite)] {
            let Some(port) = operator.port(kind) else { continue };
            let slot = port.read(EMPTY).value;
            if let Some(place) =
                at.offset(port.offset, 0).filter(|place| is_empty(*place) && wanted((family, slot as u8)))
            {
                grid.set(place, cell::digit(slot));
            }
        }
    }
    for tune in analysis.tunes().all().iter().filter(|_| wanted((Family::Instrument, 0))) {
        let place = Place::new(tune.at.x + 1 + Input::Instrument as usize, tune.at.y);
        let voice =
            TuneReader::new(analysis.tunes(), analysis.grid(), tune.at).and_then(|score| score.voice());
        let missing = (Input::Instrument as usize + 1).saturating_sub(tune.inputs);
        if voice.is_some_and(|voice| !voice.is_drum()) && (missing > 0 || is_empty(place)) {
            widen_header(&mut grid, tune, missing);
            grid.set(place, '0');
        }
    }
    grid
}

/// Moves the first row of bars right, with its lanes.
fn widen_header(grid: &mut Grid, tune: &Tune, by: usize) {
    let row = &tune.rows[0];
    let starts = row.lanes.iter().map(|lane| (lane.y, lane.columns.start + 1));
    let width = grid.width();
    for (y, x) in starts.chain([(row.y, row.columns.start)]) {
        grid.cells_mut()[y * width..][x..width].rotate_right(by);
    }
}
