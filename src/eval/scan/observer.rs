//! A dry run of the scan writes and plays nothing. It tells an observer what each operator would touch.

use super::port::Port;
use crate::eval::tune::Tune;
use crate::eval::tune::words::WordRow;
use crate::grid::Place;

/// A cell is given by its index in reading order.
pub trait Observer {
    /// Whether to see the grid as it may ever run, with every part and gate open.
    fn wakes_all(&self) -> bool {
        true
    }

    fn note_operator(&mut self, _place: Place, _idle: bool) {}

    /// With no port, the cell is part of the operator's data.
    fn note_input(&mut self, _index: usize, _reader: Place, _port: Option<&Port>) {}

    fn note_output(&mut self, _index: usize, _writer: Place) {}

    /// The cell of a track or a pattern that is being read.
    fn note_playhead(&mut self, _index: usize) {}

    fn note_tune(&mut self, tune: Tune);

    fn note_word(&mut self, row: WordRow);
}
