//! A song, or a take of one: all that is needed to play the same thing again.

use super::console::Console;
use super::input::{Change, Input};
use super::sequencer::{Sequencer, State, Wants};
use super::{Checkpoint, Engine};
use crate::error::{Result, bail};
use crate::grid::cell::EMPTY;
use crate::grid::{Grid, Patch};
use crate::song::Song;
use crate::time::{BPM, Cycle, Exact, clock_face};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Ticks(u64),
    Seconds(f64),
}

#[derive(Clone)]
pub struct Performance {
    pub song: Arc<Song>,
    pub(super) checkpoint: Option<Arc<Checkpoint>>,
    pub(super) script: Vec<(Cycle, Input)>,
    /// Where a take ends.
    pub(super) end: Option<Cycle>,
}

impl Performance {
    pub fn of(song: Arc<Song>) -> Self {
        Self { song, checkpoint: None, script: Vec::new(), end: None }
    }

    /// A take, which ends at the cycle `end`.
    pub fn recorded(
        song: Arc<Song>,
        checkpoint: Option<Checkpoint>,
        script: Vec<(Cycle, Input)>,
        end: Cycle,
    ) -> Self {
        Self { song, checkpoint: checkpoint.map(Arc::new), script, end: Some(end) }
    }

    pub fn is_take(&self) -> bool {
        self.end.is_some()
    }

    pub fn start(&self) -> Cycle {
        self.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.state.now)
    }

    /// The whole take, or one pass through the song.
    pub fn whole(&self) -> Length {
        let take = |end: Cycle| Length::Seconds(crate::time::seconds(end.saturating_sub(self.start())));
        self.end.map_or(Length::Ticks(self.song.ticks), take)
    }

    /// Whether it holds what the editor showed.
    pub fn has_typing(&self) -> bool {
        self.script.iter().any(|(_, input)| matches!(input, Input::Typing(_)))
    }

    /// Adds an input, after those already due by then.
    pub fn insert(&mut self, at: Cycle, input: Input) {
        self.script.insert(self.script.partition_point(|(due, _)| *due <= at), (at, input));
    }

    /// Changes the song, and each one that a take goes on to.
    pub fn alter(&mut self, change: impl Fn(&mut Song)) {
        change(Arc::make_mut(&mut self.song));
        for (_, input) in &mut self.script {
            if let Input::Song(_, song) = input {
                change(Arc::make_mut(song));
            }
        }
    }

    /// The columns and rows that hold every song's grid, and all that is typed into one.
    pub fn used_grid_size(&self) -> (usize, usize) {
        let mut sizes = vec![self.song.grid.used_size()];
        let mut edits: Vec<&Patch> = Vec::new();
        if let Some(checkpoint) = &self.checkpoint {
            sizes.push(checkpoint.state.source.used_size());
            edits.extend(&checkpoint.state.held_edits);
        }
        for (_, input) in &self.script {
            match input {
                Input::Song(change, song) if *change != Change::Settings => sizes.push(song.grid.used_size()),
                Input::Edit(patch) | Input::EditOnBar(patch) => edits.push(patch),
                _ => {}
            }
        }
        let typed = edits.into_iter().flat_map(|patch| {
            let (columns, rows) = patch.size();
            patch.cells().filter(move |(place, cell)| *cell != EMPTY && place.x < columns && place.y < rows)
        });
        let sizes = sizes.into_iter().chain(typed.map(|(place, _)| (place.x + 1, place.y + 1)));
        sizes.fold((0, 0), |most, size| (most.0.max(size.0), most.1.max(size.1)))
    }

    pub(super) fn sequencer(&self, wants: Wants) -> Sequencer {
        let mut sequencer = match &self.checkpoint {
            Some(checkpoint) => Sequencer::resume(self.song.clone(), checkpoint.state.clone(), wants),
            None => Sequencer::new(self.song.clone(), wants),
        };
        sequencer.script = self.script.iter().cloned().collect();
        sequencer
    }

    pub fn engine(&self, rate: u32, wants: Wants) -> Engine {
        let mut console = match &self.checkpoint {
            Some(checkpoint) => Console::resume(
                checkpoint.apu.clone(),
                checkpoint.synth.clone(),
                checkpoint.desk.clone(),
                [&[]; 2],
            ),
            None => Console::new(rate, 0),
        };
        console.set_rate(rate, self.start());
        Engine::of(self.sequencer(Wants { sound: true, ..wants }), console)
    }

    /// An engine to be run by ticks or by cycles, which makes no samples.
    pub fn silent_engine(&self, wants: Wants) -> Engine {
        Engine::of(self.sequencer(wants), Console::new(*super::RATES.start(), self.start()))
    }

    /// How long `length` lasts. More than `longest` seconds is refused, in the words of `limit`.
    pub fn duration(
        &self,
        length: Length,
        longest: f64,
        limit: &str,
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<Exact> {
        let too_long = || {
            bail!(
                "that is longer than {}, {limit}",
                clock_face(longest).split('.').next().unwrap_or_default()
            )
        };
        let ticks = match length {
            Length::Seconds(seconds) if seconds > longest => return too_long(),
            Length::Seconds(seconds) => return Ok(Exact::from_seconds(seconds)),
            Length::Ticks(ticks) => ticks,
        };
        if ticks as f64 * 60.0 / (BPM.end() * self.song.meter.ticks_per_beat as f64) > longest
            && !self.is_take()
        {
            return too_long();
        }
        self.end_of_ticks(ticks, Exact::from_seconds(longest), go_on)?.map_or_else(too_long, Ok)
    }

    /// How long some ticks last, unless it is more than `longest`. Tempo can change as a song plays, so it is
    /// played in silence. `go_on` is asked at each tick.
    pub fn end_of_ticks(
        &self,
        ticks: u64,
        longest: Exact,
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<Option<Exact>> {
        let mut sequencer = self.sequencer(Wants::default());
        let commands = |cell: &char| {
            self.song
                .dialect
                .operator(*cell)
                .is_some_and(|operator| operator.holds(crate::eval::Kind::Command))
        };
        let can_make_commands = self.song.grid.cells().iter().any(commands)
            || self.song.arrangement.can_store(commands)
            || self.song.order.is_some()
            || self.is_take();
        if !can_make_commands {
            sequencer.state = State::new(&self.song, Grid::default());
        }
        let start = Exact::from_cycle(self.start());
        while sequencer.elapsed < ticks {
            go_on()?;
            sequencer.run_tick();
            if sequencer.next_tick() > start + longest {
                return Ok(None);
            }
        }
        Ok(Some(sequencer.next_tick() - start))
    }
}
