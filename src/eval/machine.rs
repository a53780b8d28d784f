//! The running grid, and the scan that is one tick of it.

use super::index::Index;
use super::site::Site;
use super::survey::Survey;
use super::{Dialect, Stage, Variables};
use crate::grid::cell::{BANG, EMPTY, VALUES};
use crate::grid::{Grid, Patch, Place};
use crate::stored::{LARGEST, stored};
use std::collections::BTreeMap;

pub(super) const LIT: u32 = 1;
pub(super) const GATED: u32 = 2;
const ALL_FLAGS: u32 = 3;

#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    pub was_off: bool,
    /// The start of the bar in which it last came on.
    pub came_on: u64,
}

stored!(Part {
    "was_off": was_off;
    "came_on": came_on where AtMost(LARGEST);
});

/// What an echo has heard, in a ring indexed by ticks played.
#[derive(Clone)]
pub(super) struct Echo {
    pub heard: Vec<char>,
    pub last_played: u64,
}

stored!(Echo {
    "heard": heard where Length(VALUES);
    "last_played": last_played where AtMost(LARGEST);
});

#[derive(Clone)]
pub struct Machine {
    pub(super) dialect: Dialect,
    pub(super) grid: Grid,
    pub variables: Variables,
    pub(super) parts: Vec<Part>,
    /// Keyed by row × 2¹⁶ + column.
    pub(super) echoes: BTreeMap<u32, Echo>,
    /// Where each map was last seen from.
    pub(super) cameras: Vec<(i64, i64)>,
    pub(super) bangs: Vec<Place>,
    pub(super) blocked_movers: Vec<Place>,
    /// This tick's variables in orca-js, where any character is a name and case matters.
    pub(super) named: BTreeMap<char, char>,
    /// The controller of knob 0 in orca-js, once `$cc` has chosen one.
    pub first_knob: Option<u8>,
    /// The operators that acted on a bang since the tick began.
    pub fired: Vec<Place>,
    /// The note operators that the last scan reached.
    pub note_operators: Vec<Place>,
    /// For each cell, flags that count only while its upper bits equal `epoch`. That spares clearing them.
    flags: Vec<u32>,
    epoch: u32,
    pub(super) index: Index,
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
    "bangs": bangs where AtMost(511.0);
    "blocked_movers": blocked_movers where AtMost(511.0);
} unstored { fired, note_operators, flags, epoch, index });

impl Machine {
    pub fn new(grid: Grid, dialect: Dialect) -> Self {
        let (echoes, bangs, blocked_movers, fired, note_operators, flags, epoch, index) = Default::default();
        let (variables, parts, cameras) =
            (Variables::new(), vec![Part::default(); VALUES], vec![(0, 0); VALUES]);
        Self {
            dialect,
            grid,
            variables,
            parts,
            echoes,
            cameras,
            bangs,
            blocked_movers,
            named: BTreeMap::new(),
            first_knob: None,
            fired,
            note_operators,
            flags,
            epoch,
            index,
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
        self.build_index();
        if let Some(index) = self.grid.index(place) {
            self.set(index, cell);
        }
    }

    #[inline]
    fn build_index(&mut self) {
        // One spare entry tells an index that was built from one that was not, even for an empty grid.
        if self.flags.is_empty() {
            self.flags = vec![0; self.grid.cells().len() + 1];
            self.index = Index::new(self.grid.cells().len());
            let operators = self
                .grid
                .cells()
                .iter()
                .enumerate()
                .filter(|(_, cell)| self.dialect.operator(**cell).is_some());
            operators.for_each(|(index, _)| self.index.mark(index));
        }
    }

    /// What is written during a scan does not run in it.
    #[inline(always)]
    pub(super) fn set(&mut self, index: usize, cell: char) {
        self.grid.cells_mut()[index] = cell;
        self.index.mark(index);
    }

    #[inline(always)]
    pub(super) fn flags(&self, index: usize) -> u32 {
        let flags = self.flags[index] ^ self.epoch;
        if flags > ALL_FLAGS { 0 } else { flags }
    }

    #[inline(always)]
    pub(super) fn flag(&mut self, index: usize, flag: u32) {
        self.flags[index] = self.epoch | self.flags(index) | flag;
    }

    fn clear_flags(&mut self) {
        self.build_index();
        self.epoch = self.epoch.wrapping_add(ALL_FLAGS + 1);
        if self.epoch == 0 {
            self.flags.fill(0);
        }
    }

    /// Erases last tick's bangs, turns blocked movers into new ones, and scans. Gives how many operators ran.
    pub fn tick(&mut self, stage: &mut Stage) -> u64 {
        self.clear_flags();
        self.fired.clear();
        self.note_operators.clear();
        while let Some(bang) = self.bangs.pop() {
            if self.grid.get(bang) == BANG {
                self.write(bang, EMPTY);
            }
        }
        std::mem::swap(&mut self.bangs, &mut self.blocked_movers);
        for crash in 0..self.bangs.len() {
            if let Some(index) = self.grid.index(self.bangs[crash]) {
                self.set(index, BANG);
                self.flag(index, LIT);
            }
        }
        match self.dialect {
            Dialect::Chipgrid => {
                self.variables.forget_silenced();
                self.play::<false>(stage)
            }
            Dialect::Orca => {
                self.variables.clear();
                self.play::<true>(stage)
            }
            Dialect::OrcaC | Dialect::OrcaJs => {
                self.variables.clear();
                self.named.clear();
                self.play_by_table(stage)
            }
        }
    }

    /// Slower than `play`, but one copy of it serves any dialect.
    #[inline(never)]
    fn play_by_table(&mut self, stage: &mut Stage) -> u64 {
        let mut site = Site::new(self, stage, None);
        let mut cursor = site.machine.index.begin_scan();
        let mut ran = 0;
        while site.advance(&mut cursor) {
            if site.dialect.operator(site.glyph).is_some() {
                site.run();
                ran += 1;
            } else {
                site.pass_over();
            }
        }
        ran
    }

    /// The MIDI controller that a knob of orca-js stands for, if there is one so high.
    pub fn controller(&self, knob: u8) -> Option<u8> {
        let first = self.first_knob.unwrap_or(super::orca::FIRST_KNOB);
        Some(first.saturating_add(knob)).filter(|controller| *controller < 128)
    }

    #[inline(never)]
    fn play<const IS_ORCA: bool>(&mut self, stage: &mut Stage) -> u64 {
        let mut site = Site::new(self, stage, None);
        site.dialect = if IS_ORCA { Dialect::Orca } else { Dialect::Chipgrid };
        let (mut cursor, mut ran) = (site.machine.index.begin_scan(), 0);
        while site.advance(&mut cursor) {
            if Dialect::run::<IS_ORCA>(&mut site) {
                ran += 1;
            } else {
                site.pass_over();
            }
        }
        ran
    }

    /// Finds each cell's role, and changes nothing.
    pub(super) fn survey(&mut self, stage: &mut Stage, survey: &mut Survey) {
        self.clear_flags();
        let mut site = Site::new(self, stage, Some(survey));
        let mut cursor = site.machine.index.begin_scan();
        while site.advance(&mut cursor) {
            site.run();
        }
    }

    /// Runs one operator now, as if banged.
    pub fn fire(&mut self, place: Place, stage: &mut Stage) {
        if let Some(index) = self.grid.index(place) {
            self.clear_flags();
            let mut site = Site::new(self, stage, None);
            site.forced = true;
            site.go_to(index);
            site.run();
        }
    }
}
