//! Finding a grid's tunes alone, which costs less than finding every cell's role.

use super::roles::dry_run;
use crate::eval::scan::observer::Observer;
use crate::eval::tune::words::WordRow;
use crate::eval::tune::{TUNE, Tune, Tunes};
use crate::eval::{Art, Dialect, Machine};
use crate::grid::Grid;
use crate::sound::Kit;

impl Observer for Tunes {
    fn note_tune(&mut self, tune: Tune) {
        self.push(tune);
    }

    fn note_word(&mut self, row: WordRow) {
        self.push_word(row);
    }
}

/// A backtick that another operator holds is only data, so it takes a scan to tell.
pub fn find_tunes(grid: &Grid, dialect: Dialect, kit: &Kit, art: &Art) -> Tunes {
    let mut tunes = Tunes::new(kit.chip);
    if dialect == Dialect::Chipgrid && grid.cells().contains(&TUNE.glyph) {
        dry_run(Machine::new(grid.clone(), dialect), kit, art, 0, &mut tunes);
    }
    tunes
}
