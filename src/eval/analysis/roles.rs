//! What each cell is for, found by a scan that changes nothing.

use crate::eval::scan::port::{Kind, Port};
use crate::eval::{Art, Behaviour, Dialect, Machine, Moment, Operator, TickContext, Variables};

use crate::chips::{Chip, Voice};
use crate::eval::operators::carry::PATTERN;
use crate::eval::operators::effects::effect;
use crate::eval::scan::observer::Observer;
use crate::eval::tune::words::WordRow;
use crate::eval::tune::{Input, Spot, TUNE, Tune, TuneReader, Tunes};
use crate::grid::cell::{self, BANG, VALUES};
use crate::grid::{Grid, Place};
use crate::sound::{Driver, Kit};
use std::num::NonZeroU32;

const MOST_RECALLS: usize = 4;
const MOST_HOPS: usize = 8;

/// A cell's index, packed so that a large grid's marks stay small.
#[derive(Clone, Copy, PartialEq)]
struct Link(NonZeroU32);

impl Link {
    fn to(index: usize) -> Option<Self> {
        NonZeroU32::new(index as u32 + 1).map(Self)
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, Default)]
struct Mark {
    runs: bool,
    idle: bool,
    is_playhead: bool,
    /// The port's offset from its reader; none for other data.
    port: Option<i8>,
    reader: Option<Link>,
    writer: Option<Link>,
    /// For an operator, the last cell that it writes.
    result: Option<Link>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Loose,
    Operator,
    Input,
    Data,
    Output,
    Comment,
    Bang,
}

/// An operator's use of a cell.
#[derive(Clone, Copy)]
pub struct Reading {
    pub at: Place,
    pub operator: &'static Operator,
    pub port: Port,
}

/// A cell that is both in a block and another operator's input.
pub struct Overlap {
    pub cell: Place,
    pub block: Place,
    pub reader: Place,
}

pub struct GridAnalysis {
    overlaps: Vec<Overlap>,
    grid: Grid,
    dialect: Dialect,
    marks: Vec<Mark>,
    /// For each variable, the first few cells into which it is recalled.
    recalls: [Vec<usize>; VALUES],
    /// Nothing is idle: the grid as it may ever run, not as it runs now.
    wakes_all: bool,
    tunes: Tunes,
}

/// What a running song adds to its grid.
#[derive(Clone, Copy)]
pub struct Live<'a> {
    pub variables: &'a Variables,
    /// The tick that is playing.
    pub t: u64,
    /// For each part, the tick on which it came on.
    pub parts_came_on: &'a [u64],
}

/// Scans at tick `t`, and changes nothing.
pub(super) fn dry_run(mut machine: Machine, kit: &Kit, art: &Art, t: u64, observer: &mut dyn Observer) {
    let mut tick = TickContext {
        moment: Moment { t, ..Moment::default() },
        kit,
        art,
        tunes: &Tunes::default(),
        bars: &Default::default(),
        driver: &mut Driver::new(Chip::Nes),
        screen: None,
        signals: &mut Default::default(),
    };
    machine.dry_run(&mut tick, observer);
}

impl GridAnalysis {
    /// With nothing `live`, every part and gate counts as open.
    pub fn new(grid: &Grid, dialect: Dialect, live: Option<Live>, kit: &Kit, art: &Art) -> Self {
        let marks = vec![Mark::default(); grid.cells().len()];
        let mut analysis = Self {
            grid: grid.clone(),
            overlaps: Vec::new(),
            dialect,
            marks,
            recalls: std::array::from_fn(|_| Vec::new()),
            wakes_all: live.is_none(),
            tunes: Tunes::new(kit.chip),
        };
        let mut machine = Machine::new(grid.clone(), dialect);
        if let Some(live) = live {
            machine.variables = live.variables.clone();
            machine.parts.iter_mut().zip(live.parts_came_on).for_each(|(part, tick)| part.came_on = *tick);
        }
        dry_run(machine, kit, art, live.map_or(0, |live| live.t), &mut analysis);
        analysis
    }

    pub fn tunes(&self) -> &Tunes {
        &self.tunes
    }

    pub fn overlaps(&self) -> &[Overlap] {
        &self.overlaps
    }

    /// Notes it if one of a cell's two users is a pattern or a tune, and the other has a port there.
    fn note_overlap(&mut self, index: usize, newcomer: Place, has_port: bool) {
        let mark = self.marks[index];
        let Some((first, _)) = self.operator_linked(mark.reader) else { return };
        let cell = self.grid.place(index);
        let overlap = match (mark.port.is_some(), has_port) {
            (true, false) => Overlap { cell, block: newcomer, reader: first },
            (false, true) => Overlap { cell, block: first, reader: newcomer },
            _ => return,
        };
        if [PATTERN.glyph, TUNE.glyph].contains(&self.grid.get(overlap.block)) && !self.dialect.is_orca() {
            self.overlaps.push(overlap);
        }
    }

    /// The tune that a cell belongs to, and what it is there.
    pub fn spot(&self, place: Place) -> Option<(&Tune, Spot)> {
        let holder = self.mark(place).reader.map_or(place, |reader| self.grid.place(reader.index()));
        let tune = self.tunes.at(holder)?;
        Some((tune, tune.spot(&self.grid, place)?))
    }

    /// The word whose rows hold a cell.
    pub fn word(&self, place: Place) -> Option<&WordRow> {
        self.tunes.word_at(self.mark(place).reader.map_or(place, |reader| self.grid.place(reader.index())))
    }

    /// Whether a track or a pattern is reading this cell.
    pub fn is_playhead(&self, place: Place) -> bool {
        self.mark(place).is_playhead
    }

    /// A cell of a tune, as if it were an input of the kind that its place gives it.
    fn port_in_tune(&self, place: Place) -> Option<Port> {
        let (tune, spot) = self.spot(place)?;
        let (kind, name) = match spot {
            Spot::Input(input) => return Some(*input.port()),
            Spot::Mark { lane, .. } => (lane.info().kind, lane.info().name),
            Spot::Cell { .. } => match TuneReader::new(&self.tunes, &self.grid, tune.at)?.voice() {
                Some(Voice::NOISE) => (Kind::Instrument, "drum"),
                Some(Voice::SAMPLE) => (Kind::Sample, "sample"),
                _ => (Kind::Note, "note"),
            },
            _ => return None,
        };
        Some(kind.at(0).named(name))
    }

    fn link(&self, place: Place) -> Option<Link> {
        Link::to(self.grid.index(place)?)
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn mark(&self, place: Place) -> Mark {
        self.grid.index(place).map_or_else(Mark::default, |index| self.marks[index])
    }

    fn operator_linked(&self, link: Option<Link>) -> Option<(Place, &'static Operator)> {
        let index = link?.index();
        let place = self.grid.place(index);
        Some((place, self.operator_written(place)?))
    }

    /// For a `|`, that is the effect that its letter chooses.
    fn operator_written(&self, place: Place) -> Option<&'static Operator> {
        let operator = self.dialect.operator(self.grid.get(place))?;
        let action = operator.port(Kind::LayerAction);
        let letter = action.and_then(|port| place.offset(port.offset, 0)).map(|place| self.grid.get(place));
        letter.and_then(effect).or(Some(operator))
    }

    /// The operator that runs here.
    pub fn operator(&self, place: Place) -> Option<&'static Operator> {
        self.mark(place).runs.then(|| self.operator_written(place))?
    }

    pub fn operators(&self) -> impl Iterator<Item = (Place, &'static Operator)> + '_ {
        let running = self.marks.iter().enumerate().filter(|(_, mark)| mark.runs);
        running.filter_map(|(index, _)| self.operator_linked(Link::to(index)))
    }

    /// Each cell that an operator writes, with that operator's place.
    pub fn results(&self) -> impl Iterator<Item = (Place, Place)> + '_ {
        let place = |index| self.grid.place(index);
        self.marks
            .iter()
            .enumerate()
            .filter_map(move |(index, mark)| Some((place(index), place(mark.writer?.index()))))
    }

    pub fn writer(&self, place: Place) -> Option<(Place, &'static Operator)> {
        self.operator_linked(self.mark(place).writer)
    }

    pub fn reader(&self, place: Place) -> Option<Reading> {
        let mark = self.mark(place);
        let (at, operator) = self.operator_linked(mark.reader)?;
        let port = operator.ports.iter().copied().find(|port| Some(port.offset as i8) == mark.port);
        let port = if operator.glyph == TUNE.glyph { self.port_in_tune(place) } else { port };
        Some(Reading { at, operator, port: port.or(operator.data)? })
    }

    /// The input that a cell reaches in the end, through tracks, jumps, echoes and variables.
    pub fn destination(&self, place: Place) -> Option<Reading> {
        let first = self.reader(place)?;
        let is_chain_link =
            first.operator.behaviour == Behaviour::Jumps && self.grid.get(place) == first.operator.glyph;
        std::iter::successors(Some(first), |reading| self.onward(reading))
            .take(if is_chain_link { 1 } else { MOST_HOPS })
            .last()
    }

    fn onward(&self, reading: &Reading) -> Option<Reading> {
        let reader_of = |index: usize| self.reader(self.grid.place(index));
        let stores =
            reading.operator.behaviour == Behaviour::Sets && reading.operator.port(Kind::Stored).is_some();
        match reading.port.kind {
            Kind::Carried => reader_of(self.mark(reading.at).result?.index()),
            Kind::Cell if stores => {
                let name = reading.at.offset(-1, 0).filter(|name| self.writer(*name).is_none())?;
                let readers = self.recalls[usize::from(cell::value(self.grid.get(name))?)]
                    .iter()
                    .filter_map(|index| reader_of(*index));
                readers.min_by_key(|reading| matches!(reading.port.kind, Kind::Cell | Kind::Number))
            }
            _ => None,
        }
    }

    /// The backtick of the tune that holds a cell.
    pub fn backtick_of(&self, place: Place) -> Option<Place> {
        let index = self.mark(place).reader?.index();
        (self.grid.cells()[index] == TUNE.glyph).then(|| self.grid.place(index))
    }

    fn is_input_of_tune(&self, place: Place) -> bool {
        let is_near = |at: Place| at.y == place.y && place.x <= at.x + Input::ALL.len();
        self.backtick_of(place).is_some_and(is_near) && matches!(self.spot(place), Some((_, Spot::Input(_))))
    }

    pub fn role(&self, place: Place) -> Role {
        let mark = self.mark(place);
        let cell = self.grid.get(place);
        let reader = self.operator_linked(mark.reader).map(|(_, reader)| reader);
        match reader {
            _ if cell == BANG && (mark.runs || mark.writer.is_some()) => Role::Bang,
            _ if self.operator(place).is_some_and(|operator| operator.holds(Kind::Comment)) => Role::Comment,
            _ if mark.runs => Role::Operator,
            _ if mark.writer.is_some() => Role::Output,
            Some(reader) if reader.holds(Kind::Comment) => Role::Comment,
            Some(_) if mark.port.is_some() || self.is_input_of_tune(place) => Role::Input,
            Some(reader) if reader.behaviour == Behaviour::Jumps && reader.glyph == cell => Role::Operator,
            Some(_) => Role::Data,
            None => Role::Loose,
        }
    }

    /// Whether the cell is an idle operator, or belongs to one.
    pub fn is_idle(&self, place: Place) -> bool {
        let mark = self.mark(place);
        let owner = if mark.runs { self.link(place) } else { mark.writer.or(mark.reader) };
        self.operator_linked(owner)
            .is_some_and(|(at, operator)| self.mark(at).idle && operator.behaviour != Behaviour::Frames)
    }

    /// Whether a dot here is a space between words: in a comment, or in text to be drawn.
    pub fn is_prose(&self, place: Place) -> bool {
        self.reader(place).is_some_and(|reading| matches!(reading.port.kind, Kind::Comment | Kind::Prose))
    }
}

impl Observer for GridAnalysis {
    fn wakes_all(&self) -> bool {
        self.wakes_all
    }

    fn note_tune(&mut self, tune: Tune) {
        self.tunes.push(tune);
    }

    fn note_word(&mut self, row: WordRow) {
        self.tunes.push_word(row);
    }

    fn note_playhead(&mut self, index: usize) {
        self.marks[index].is_playhead = true;
    }

    fn note_operator(&mut self, place: Place, idle: bool) {
        if let Some(index) = self.grid.index(place) {
            self.marks[index] = Mark { runs: true, idle, ..self.marks[index] };
        }
    }

    fn note_input(&mut self, index: usize, reader: Place, port: Option<&Port>) {
        self.note_overlap(index, reader, port.is_some());
        // A cell that two operators share is explained by the one that makes more of it.
        let interest = |kind| match kind {
            Kind::Cell => 0,
            Kind::Carried => 1,
            _ => 2,
        };
        let before = self.reader(self.grid.place(index)).map(|reading| interest(reading.port.kind));
        let is_tunes = self.grid.get(reader) == TUNE.glyph;
        if before.is_none() || is_tunes || port.map(|port| interest(port.kind)) > before {
            self.marks[index].reader = self.link(reader);
            self.marks[index].port = port.map(|port| port.offset as i8);
        }
    }

    fn note_output(&mut self, index: usize, writer: Place) {
        self.marks[index].writer = self.link(writer);
        if self.dialect.operator(self.grid.get(writer)).is_some_and(|writer| writer.holds(Kind::Recalled))
            && let Some(name) = cell::value(self.grid.cells()[index - self.grid.width()])
        {
            let recalls = &mut self.recalls[usize::from(name)];
            recalls.extend((recalls.len() < MOST_RECALLS).then_some(index));
        }
        if let Some(writer) = self.grid.index(writer) {
            self.marks[writer].result = Link::to(index);
        }
    }
}
