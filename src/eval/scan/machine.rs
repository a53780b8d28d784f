//! The running grid, and the scan that is one tick of it.

use super::index::{Cursor, Index, OperatorCell};
use super::observer::Observer;
use super::op_context::OpContext;
use super::skipped_parts::SkippedParts;
use crate::eval::operators::flow::PART;
use crate::eval::{Dialect, TickContext, Variables};

use crate::eval::tune::words::Written;
use crate::eval::tune::{BAR_LINE, Hit, Playing, Scratch, Tunes};
use crate::grid::cell::{BANG, EMPTY, VALUES};
use crate::grid::{Grid, Patch, Place};
use crate::stored::{LARGEST, stored};
use std::collections::BTreeMap;

pub const LIT: u32 = 1;
pub const GATED: u32 = 2;
const ALL_FLAGS: u32 = 3;

#[derive(Clone, Copy, Default)]
pub struct Part {
    pub was_off: bool,
    /// The start of the bar in which it last came on.
    pub came_on: u64,
}

stored!(Part {
    "was_off": was_off;
    "came_on": came_on where AtMost(LARGEST);
});

#[derive(Clone, Copy, PartialEq)]
enum TuneCell {
    Outside,
    /// It never runs, whatever is written there.
    Held,
    /// A backtick or a bar line, which no operator can write over.
    Fixed,
}

/// What an echo has heard, in a ring indexed by ticks played.
#[derive(Clone)]
pub struct Echo {
    pub heard: Vec<char>,
    pub last_played: u64,
}

stored!(Echo {
    "heard": heard where Length(VALUES);
    "last_played": last_played where AtMost(LARGEST);
});

#[derive(Clone)]
pub struct Machine {
    pub dialect: Dialect,
    pub grid: Grid,
    pub variables: Variables,
    pub parts: Vec<Part>,
    /// Keyed by row × 2¹⁶ + column.
    pub echoes: BTreeMap<u32, Echo>,
    /// Where each map was last seen from.
    pub cameras: Vec<(i64, i64)>,
    pub bangs: Vec<Place>,
    pub blocked_movers: Vec<Place>,
    /// What tunes have yet to do in this tick, the latest first.
    pub hits: Vec<Hit>,
    /// The variables that a `b` lane has banged, each with its tune.
    pub tune_bangs: Vec<(Place, u8)>,
    pub playing: Vec<Playing>,
    pub written: Written,
    pub scratch: Scratch,
    /// For each cell. It is empty if the grid has no tunes.
    tune_cells: Vec<TuneCell>,
    /// This tick's variables in orca-js, where any character is a name and case matters.
    pub named: BTreeMap<char, char>,
    /// The controller of knob 0 in orca-js, once `$cc` has chosen one.
    pub first_knob: Option<u8>,
    /// The operators that acted on a bang since the tick began.
    pub fired: Vec<Place>,
    /// The note operators that the last scan reached.
    pub note_operators: Vec<Place>,
    /// For each cell, flags that count only while its upper bits equal `epoch`. That spares clearing them.
    flags: Vec<u32>,
    epoch: u32,
    pub index: Index,
    pub skipped_parts: SkippedParts,
}

stored!(Machine {
    "dialect": dialect;
    "grid": grid;
    "variables": variables;
    "named": named;
    "first_knob": first_knob;
    "parts": parts where Length(VALUES);
    "echoes": echoes;
    "cameras": cameras where Between(-1e18, 1e18), Length(VALUES);
    "cues": hits;
    "tune_bangs": tune_bangs;
    "written": written;
    "bangs": bangs where AtMost(511.0);
    "blocked_movers": blocked_movers where AtMost(511.0);
} unstored { playing, scratch, tune_cells, fired, note_operators, flags, epoch, index, skipped_parts });

impl Machine {
    pub fn new(grid: Grid, dialect: Dialect) -> Self {
        Self {
            dialect,
            grid,
            variables: Variables::new(),
            named: BTreeMap::new(),
            first_knob: None,
            parts: vec![Part::default(); VALUES],
            echoes: BTreeMap::new(),
            cameras: vec![(0, 0); VALUES],
            bangs: Vec::new(),
            blocked_movers: Vec::new(),
            hits: Vec::new(),
            tune_bangs: Vec::new(),
            playing: Vec::new(),
            written: Written::default(),
            scratch: Scratch::default(),
            tune_cells: Vec::new(),
            fired: Vec::new(),
            note_operators: Vec::new(),
            flags: Vec::new(),
            epoch: 0,
            index: Index::default(),
            skipped_parts: SkippedParts::default(),
        }
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.dialect = dialect;
        self.flags.clear();
    }

    pub fn apply(&mut self, patch: &Patch) {
        if patch.size() != self.grid.size() {
            self.grid = self.grid.resized(patch.size().0, patch.size().1);
            self.flags.clear();
        }
        patch.cells().for_each(|(place, cell)| self.write(place, cell));
        // What a person types must not be erased as last tick's bang, or turned into one.
        let typed: std::collections::HashSet<Place> = patch.cells().map(|(place, _)| place).collect();
        self.bangs.retain(|place| !typed.contains(place));
        self.blocked_movers.retain(|place| !typed.contains(place));
    }

    pub fn write(&mut self, place: Place, cell: char) {
        self.need_index();
        self.skipped_parts.forget();
        if let Some(index) = self.grid.index(place) {
            self.grid.cells_mut()[index] = cell;
            if self.dialect.operator(cell).is_some() && !self.is_in_tune(index) {
                self.index.list(index);
            }
        }
    }

    /// Takes the shapes of the tunes, which must have been found in a grid of this size.
    pub fn set_tunes(&mut self, tunes: &Tunes) {
        self.skipped_parts.forget();
        if tunes.is_empty() && self.tune_cells.is_empty() {
            return;
        }
        self.flags.clear();
        self.tune_cells.clear();
        self.tune_cells.resize(if tunes.is_empty() { 0 } else { self.grid.cells().len() }, TuneCell::Outside);
        for tune in tunes.all() {
            let places = tune.extent().flat_map(|(y, columns)| columns.map(move |x| Place::new(x, y)));
            for index in places.filter_map(|place| self.grid.index(place)) {
                self.tune_cells[index] = TuneCell::Held;
            }
        }
        for tune in tunes.all() {
            let bar_lines = tune.bars.iter().flat_map(|bar| {
                [bar.columns.start - 1, bar.columns.end].map(|x| Place::new(x, tune.rows[bar.row].y))
            });
            for index in bar_lines.chain([tune.at]).filter_map(|place| self.grid.index(place)) {
                self.tune_cells[index] = TuneCell::Fixed;
            }
        }
        for row in tunes.words() {
            let places =
                row.extent.iter().flat_map(|(y, columns)| columns.clone().map(|x| Place::new(x, *y)));
            for (place, index) in places.filter_map(|place| Some((place, self.grid.index(place)?))) {
                let is_fixed = place == row.at || self.grid.cells()[index] == BAR_LINE;
                self.tune_cells[index] = if is_fixed { TuneCell::Fixed } else { TuneCell::Held };
            }
        }
        self.written.make_room(tunes);
        self.scratch.waiting.reserve(tunes.all().len());
        self.hits.reserve(16 * tunes.all().len());
        self.playing.reserve(tunes.all().len());
        self.tune_bangs.reserve(tunes.all().len());
    }

    #[inline(always)]
    pub fn is_in_tune(&self, index: usize) -> bool {
        self.tune_cells.get(index).is_some_and(|cell| *cell != TuneCell::Outside)
    }

    /// A lane's bang lasts until the scan is back at its tune, so that every operator finds it once.
    pub fn end_tune_bangs(&mut self, ends: impl Fn(Place) -> bool) {
        for (_, name) in self.tune_bangs.extract_if(.., |(tune, _)| ends(*tune)) {
            if self.variables.get(name) == BANG {
                self.variables.set(name, EMPTY);
            }
        }
    }

    #[inline(always)]
    fn need_index(&mut self) {
        if self.flags.is_empty() {
            self.build_index();
        }
    }

    #[cold]
    fn build_index(&mut self) {
        // One spare entry tells an index that was built from one that was not, even for an empty grid.
        self.flags = vec![0; self.grid.cells().len() + 1];
        self.index = Index::new(self.grid.width(), self.grid.cells().len());
        let is_held = |index: usize| self.tune_cells.get(index) == Some(&TuneCell::Held);
        let is_bar_line = |index: usize, cell: char| {
            cell == BAR_LINE && self.tune_cells.get(index) == Some(&TuneCell::Fixed)
        };
        let operators = self.grid.cells().iter().enumerate().filter(|(index, cell)| {
            self.dialect.operator(**cell).is_some() && !is_held(*index) && !is_bar_line(*index, **cell)
        });
        let mut count = 0;
        let mut parts = 0;
        for (index, glyph) in operators {
            self.index.list(index);
            count += 1;
            parts += usize::from(*glyph == PART.glyph);
        }
        self.skipped_parts.forget();
        self.skipped_parts.reserve(parts, count);
        // Room for every operator to act at once, so that a part that comes in late allocates nothing.
        for places in [&mut self.bangs, &mut self.blocked_movers, &mut self.fired, &mut self.note_operators] {
            places.reserve(count);
        }
    }

    /// What is written during a scan does not run in it.
    #[inline(always)]
    pub fn set(&mut self, index: usize, cell: char) {
        match self.tune_cells.get(index) {
            None | Some(TuneCell::Outside) => {
                self.grid.cells_mut()[index] = cell;
                self.index.hold(index);
                if self.dialect.operator(cell).is_some() {
                    self.index.list(index);
                }
            }
            Some(TuneCell::Held) => self.grid.cells_mut()[index] = cell,
            Some(TuneCell::Fixed) => {}
        }
    }

    #[inline(always)]
    pub fn flags(&self, index: usize) -> u32 {
        let flags = self.flags[index] ^ self.epoch;
        if flags > ALL_FLAGS { 0 } else { flags }
    }

    #[inline(always)]
    pub fn flag(&mut self, index: usize, flag: u32) {
        self.flags[index] = self.epoch | self.flags(index) | flag;
    }

    fn clear_flags(&mut self) {
        self.need_index();
        self.epoch = self.epoch.wrapping_add(ALL_FLAGS + 1);
        if self.epoch == 0 {
            self.flags.fill(0);
        }
    }

    /// Erases last tick's bangs, turns blocked movers into new ones, and scans. Gives how many operators ran.
    pub fn tick(&mut self, tick: &mut TickContext) -> u64 {
        self.clear_flags();
        self.fired.clear();
        self.skipped_parts.begin_scan(&mut self.note_operators);
        self.playing.clear();
        self.scratch.waiting.clear();
        if !self.tune_bangs.is_empty() {
            self.end_tune_bangs(|tune| tick.tunes.at(tune).is_none());
        }
        while let Some(bang) = self.bangs.pop() {
            if let Some(index) = self.grid.index(bang).filter(|index| self.grid.cells()[*index] == BANG) {
                self.grid.cells_mut()[index] = EMPTY;
            }
        }
        std::mem::swap(&mut self.bangs, &mut self.blocked_movers);
        for crash in 0..self.bangs.len() {
            if let Some(index) = self.grid.index(self.bangs[crash]) {
                self.set(index, BANG);
                self.flag(index, LIT);
                // Erasing it will change a part that this scan may find silenced.
                self.skipped_parts.forget();
            }
        }
        match self.dialect {
            Dialect::Chipgrid => {
                self.variables.forget_silenced();
                self.play::<false>(tick)
            }
            Dialect::Orca => {
                self.variables.clear();
                self.play::<true>(tick)
            }
            Dialect::OrcaC | Dialect::OrcaJs => {
                self.variables.clear();
                self.named.clear();
                self.play_by_table(tick)
            }
        }
    }

    fn begin_scan(&mut self) -> Cursor {
        self.index.begin_scan(|cell| self.dialect.operator(self.grid.cells()[cell]).is_some())
    }

    /// Slower than `play`, but one copy of it serves any dialect.
    #[inline(never)]
    fn play_by_table(&mut self, tick: &mut TickContext) -> u64 {
        let mut cursor = self.begin_scan();
        let mut op = OpContext::new(self, tick, None);
        let mut ran = 0;
        while op.advance(&mut cursor) {
            if op.dialect.operator(op.glyph).is_some() {
                op.run();
                ran += 1;
            } else {
                op.pass_over();
            }
        }
        ran
    }

    /// The MIDI controller that a knob of orca-js stands for, if there is one so high.
    pub fn controller(&self, knob: u8) -> Option<u8> {
        let first = self.first_knob.unwrap_or(crate::eval::operators::orca::FIRST_KNOB);
        Some(first.saturating_add(knob)).filter(|controller| *controller < 128)
    }

    #[inline(never)]
    fn play<const IS_ORCA: bool>(&mut self, tick: &mut TickContext) -> u64 {
        let mut cursor = self.begin_scan();
        let mut op = OpContext::new(self, tick, None);
        op.dialect = if IS_ORCA { Dialect::Orca } else { Dialect::Chipgrid };
        while op.advance(&mut cursor) {
            if Dialect::run::<IS_ORCA>(&mut op) {
                op.ran += 1;
            } else {
                op.pass_over();
            }
        }
        op.end_scan();
        op.ran
    }

    /// Finds each cell's role, and changes nothing.
    pub fn dry_run(&mut self, tick: &mut TickContext, observer: &mut dyn Observer) {
        self.clear_flags();
        let mut cursor = self.begin_scan();
        let mut op = OpContext::new(self, tick, Some(observer));
        while op.advance(&mut cursor) {
            op.run();
        }
    }

    /// Runs one operator now, as if banged.
    pub fn fire(&mut self, place: Place, tick: &mut TickContext) {
        if let Some(index) = self.grid.index(place).filter(|index| !self.is_in_tune(*index)) {
            self.clear_flags();
            self.skipped_parts.forget();
            let operator_cell = OperatorCell::new(index, self.grid.width());
            let mut op = OpContext::new(self, tick, None);
            op.forced = true;
            op.go_to(operator_cell);
            op.run();
        }
    }
}
