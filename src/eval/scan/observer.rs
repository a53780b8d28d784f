//! A dry run of the scan writes and plays nothing. It tells an observer what each operator would touch.

use super::port::Port;
use crate::grid::Place;

/// A cell is given by its index in reading order.
pub trait Observer {
    /// Whether to see the grid as it may ever run, with every part and gate open.
    fn wakes_all(&self) -> bool;
    fn note_operator(&mut self, place: Place, idle: bool);
    /// With no port, the cell is part of the operator's data.
    fn note_input(&mut self, index: usize, reader: Place, port: Option<&Port>);
    fn note_output(&mut self, index: usize, writer: Place);
}
