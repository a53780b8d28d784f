//! The song in time: ticks, and the driver's steps between them. It knows no sample rate.

use super::events::EventLog;
use super::input::{Change, Input, Typing};
use super::outbound::{GearEvent, Outbound};
use super::performance::Course;
use super::piano_roll;
use super::sections::CurrentSection;
use super::seek::Seeker;
use super::transitions::Transitions;
use crate::apu::Voice;
use crate::command::Timed;
use crate::eval::tune::{self, Tunes};
use crate::eval::{Machine, Moment, Signals, TickContext};
use crate::grid::cell::{BANG, EMPTY};
use crate::grid::{Grid, Patch, Place};
use crate::picture::Screen;
use crate::song::{Extent, Song};
use crate::sound::{Driver, Owner, midi_router};
use crate::stored::{LARGEST, stored};
use crate::time::{Cycle, Decimal, Exact, Tempo};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

const MOST_WARNINGS: usize = 50;

/// What the caller will use. The rest is not made.
#[derive(Clone, Copy, Default)]
pub struct Wants {
    pub sound: bool,
    pub picture: bool,
    /// MIDI, OSC and UDP, for other gear.
    pub events: bool,
}

#[cfg(test)]
impl Wants {
    pub const ALL: Self = Self { sound: true, picture: true, events: true };
}

/// All that changes as a song plays.
#[derive(Clone)]
pub struct State {
    /// The grid as written, which `restart` goes back to.
    pub(super) source: Grid,
    pub machine: Machine,
    pub driver: Driver,
    pub screen: Screen,
    pub(super) outbound: Outbound,
    /// All that happens before this cycle has happened.
    pub now: Cycle,
    pub(super) next_tick: Exact,
    pub tempo: Tempo,
    /// The swing that this pair of ticks began with. A change waits for the next pair, or the beat would move.
    pub(super) pair_swing: Decimal,
    /// Whether an odd number of tick lengths has passed, playing or stopped.
    pub(super) odd_elapsed: bool,
    pub(super) gliding_to: Option<Decimal>,
    pub playing: bool,
    pub(super) stepping: bool,
    /// The position of the next tick.
    pub t: u64,
    pub(super) played: u64,
    /// Ticks since an outside clock started or gave a position.
    pub(super) followed: u64,
    /// The schedule and cues for this `t` have been applied, though a `stop` kept it from being played.
    pub(super) prepared: bool,
    pub queue: Vec<Timed>,
    pub(super) banged: Vec<u8>,
    pub held_edits: Vec<Patch>,
    pub(super) edited: bool,
    pub(super) section: Option<CurrentSection>,
    /// The first and the last of the bars that a performer has asked to repeat.
    pub(super) repeat: Option<(u32, u32)>,
    pub(super) transitions: Transitions,
}

stored!(State {
    "source": source;
    "machine": machine;
    "driver": driver;
    "screen": screen;
    "outbound": outbound;
    "now": now where AtMost(LARGEST);
    "next_tick": next_tick;
    "tempo": tempo;
    "pair_swing": pair_swing where Between(50e6, 75e6);
    "gliding_to": gliding_to;
    "playing": playing;
    "stepping": stepping;
    "t": t where AtMost(1e12);
    "played": played where AtMost(LARGEST);
    "followed": followed where AtMost(LARGEST);
    "odd_elapsed": odd_elapsed;
    "prepared": prepared;
    "queue": queue;
    "banged": banged;
    "held_edits": held_edits;
    "edited": edited;
    "section": section;
    "repeat": repeat;
    "transitions": transitions;
});

pub struct Sequencer {
    pub song: Arc<Song>,
    pub state: State,
    pub(super) wants: Wants,
    /// Inputs to come, in order of time.
    pub(super) script: VecDeque<(Cycle, Input)>,
    /// No tick plays from this cycle on.
    pub(super) limit: Cycle,
    pub(super) next_song: Option<(Change, Arc<Song>)>,
    pub(super) seeker: Option<Box<Seeker>>,
    /// Only for a video of a take.
    pub(super) typing: Option<Typing>,
    /// Only for the library's users.
    pub(super) log: Option<EventLog>,
    /// Only for an export that has a loop or a stretch of its own.
    pub(super) course: Option<Course>,
    /// As they are in the grid as written, and how long the song is with them.
    pub(super) tunes: Tunes,
    pub(super) extent: Extent,
    pub(super) ordered_parts: u64,
    pub(super) tunes_are_stale: bool,
    /// When the tick that is playing began.
    tick_began: Exact,
    pub(super) jumped: bool,
    /// Counts the songs that have started.
    pub songs_started: u64,
    /// Tick lengths that have passed, playing or stopped.
    pub elapsed: u64,
    pub ticks_scanned: u64,
    /// Counts the changes that a viewer could see.
    pub revision: u64,
    pub(super) operators_run: u64,
    pub(super) tick_lengths: Option<(Tempo, [Exact; 2])>,
    pub(super) signals: Signals,
    /// Empty between ticks. It is kept so that a tick allocates nothing.
    pub(super) due_commands: Vec<Timed>,
    /// This tick's notes of an Orca patch. It is kept so that a tick allocates nothing.
    pub(super) midi_notes: Vec<midi_router::MidiNote>,
    /// Each text's command, or the place where it was last refused, since one may be banged on every tick.
    pub(super) known_commands: BTreeMap<Vec<char>, Result<Timed, Place>>,
    warned: BTreeSet<String>,
    pub warnings: Vec<String>,
}

impl State {
    pub(super) fn new(song: &Song, source: Grid) -> Self {
        Self {
            machine: Machine::new(source.clone(), song.dialect),
            source,
            driver: Driver::new(song.kit.chip),
            screen: Screen::new(),
            outbound: Outbound::default(),
            now: 0,
            next_tick: Exact::default(),
            tempo: song.tempo,
            pair_swing: song.tempo.swing,
            gliding_to: None,
            playing: true,
            stepping: false,
            t: 0,
            played: 0,
            followed: 0,
            odd_elapsed: false,
            prepared: false,
            queue: Vec::new(),
            banged: Vec::new(),
            held_edits: Vec::new(),
            edited: false,
            section: None,
            repeat: None,
            transitions: Transitions::default(),
        }
    }
}

impl Sequencer {
    pub fn new(song: Arc<Song>, wants: Wants) -> Self {
        let state = State::new(&song, song.grid.clone());
        Self::resume(song, state, wants)
    }

    pub(super) fn resume(song: Arc<Song>, mut state: State, wants: Wants) -> Self {
        state.driver.forget_tones();
        Self {
            extent: song.extent.clone(),
            song,
            state,
            wants,
            script: VecDeque::new(),
            limit: Cycle::MAX,
            next_song: None,
            seeker: None,
            typing: None,
            log: None,
            tunes: Tunes::default(),
            course: None,
            ordered_parts: 0,
            tunes_are_stale: true,
            tick_began: Exact::default(),
            jumped: false,
            songs_started: 0,
            elapsed: 0,
            ticks_scanned: 0,
            revision: 0,
            operators_run: 0,
            tick_lengths: None,
            signals: Signals { list: Vec::with_capacity(64), texts: Vec::with_capacity(256) },
            due_commands: Vec::with_capacity(16),
            midi_notes: Vec::new(),
            known_commands: BTreeMap::new(),
            warned: BTreeSet::new(),
            warnings: Vec::new(),
        }
    }

    /// When the next tick is due, which is also when the last one ends.
    pub fn next_tick(&self) -> Exact {
        self.state.next_tick
    }

    /// The tick that is playing, or while stopped the one that will.
    pub(super) fn tick_shown(&self) -> u64 {
        self.state.t.saturating_sub(self.state.playing.into())
    }

    /// Adds an input, after those already due by then.
    pub(super) fn schedule(&mut self, at: Cycle, input: Input) {
        self.script.insert(self.script.partition_point(|(due, _)| *due <= at), (at, input));
    }

    pub fn take_gear_events(&mut self) -> std::vec::Drain<'_, (Cycle, GearEvent)> {
        self.state.outbound.events.drain(..)
    }

    /// Does all that is due before `end`.
    pub fn run_until(&mut self, end: Cycle) {
        while self.step_before(end) {}
        self.state.now = self.state.now.max(end);
    }

    /// Does the next thing, and says whether one was due before `end`. At one cycle, inputs come first, then tunes,
    /// the tick and the driver.
    #[inline]
    pub(super) fn step_before(&mut self, end: Cycle) -> bool {
        let input_at = self.script.front().map_or(Cycle::MAX, |(at, _)| *at);
        let seek_at = self.seeker.as_ref().map_or(Cycle::MAX, |seeker| seeker.due);
        let tick_at = self.state.next_tick.cycle();
        let cue_at = self.state.machine.cues.last().map_or(Cycle::MAX, |cue| cue.at);
        let at = input_at.min(seek_at).min(cue_at).min(tick_at).min(self.state.driver.next_due());
        if at >= end {
            return false;
        }
        self.state.now = self.state.now.max(at);
        if let Some((_, input)) = (at == input_at).then(|| self.script.pop_front()).flatten() {
            self.apply(input);
        } else if at == seek_at {
            self.seek_on();
        } else if at == cue_at {
            self.with_context(tune::play_cues);
        } else if at == tick_at {
            self.tick();
        } else {
            self.step_driver();
        }
        true
    }

    /// When an input, a tune or the driver next has something to do.
    pub(super) fn next_step(&self) -> Cycle {
        let input_at = self.script.front().map_or(Cycle::MAX, |(at, _)| *at);
        let cue_at = self.state.machine.cues.last().map_or(Cycle::MAX, |cue| cue.at);
        input_at.min(cue_at).min(self.state.driver.next_due())
    }

    /// Runs to the end of the next tick.
    pub fn run_tick(&mut self) {
        self.run_until(self.state.next_tick.cycle() + 1);
        self.run_until(self.state.next_tick.cycle());
    }

    fn step_driver(&mut self) {
        let state = &mut self.state;
        state.driver.update(&self.song.kit, state.now);
        if !self.wants.sound {
            state.driver.writes().clear();
        }
        if let Some(log) = &mut self.log {
            log.note_voices(&state.driver, state.now);
        }
        if self.wants.events {
            self.report_voices();
        }
    }

    fn tick(&mut self) {
        let now = self.state.now;
        // An outside clock can cut a tick short.
        self.state.machine.cues.clear();
        self.tick_began = self.state.next_tick;
        self.state.driver.begin_tick(now);
        if self.wants.events {
            self.state.outbound.age_notes(now);
        }
        if now >= self.limit {
            self.state.playing = false;
            self.state
                .driver
                .release_where(now, |voice, note| note.ticks.is_none() && voice != Voice::SAMPLE);
            self.state.outbound.end_notes(now, |held| held.ticks.is_none());
            self.state.outbound.stop_clock(now);
        }
        if self.state.playing || self.state.stepping {
            self.prepare();
        }
        self.step_ramps();
        // While stopped the position stands still, so the swing alternates by the ticks that pass instead.
        let parity = if self.state.playing { self.state.t % 2 } else { self.state.odd_elapsed.into() };
        if parity == 0 {
            self.state.pair_swing = self.state.tempo.swing;
        }
        let tempo = Tempo { swing: self.state.pair_swing, ..self.state.tempo };
        if self.tick_lengths.is_none_or(|(known, _)| known != tempo) {
            self.tick_lengths = Some((tempo, tempo.tick_lengths(self.song.meter)));
        }
        let length = self.tick_lengths.map_or(Exact::default(), |(_, lengths)| lengths[parity as usize]);
        self.state.next_tick = self.state.next_tick + self.shifted(length);
        self.state.driver.set_tick_span(now, self.state.next_tick.cycle() - now);
        self.elapsed += 1;
        self.state.odd_elapsed = !self.state.odd_elapsed;
        if self.wants.events {
            self.state.outbound.announce_tempo(tempo.bpm, now);
            if self.state.playing {
                self.state.outbound.run_clock(self.state.t, tempo, self.song.meter, now);
            }
        }
        let plays = self.state.playing || self.state.stepping;
        self.state.stepping = false;
        if plays {
            self.scan();
        }
    }

    fn scan(&mut self) {
        if let Some(log) = &mut self.log {
            log.note_tick(self.state.t, self.song.meter, self.state.now);
        }
        if self.wants.picture {
            self.begin_picture();
        }
        self.operators_run += self.with_context(|machine, stage| machine.tick(stage));
        let state = &mut self.state;
        let is_gone = |place: &Place| state.machine.note_operators.binary_search(place).is_err();
        if self.wants.events {
            state.outbound.end_notes(state.now, |held| held.ticks.is_none() && is_gone(&held.from));
        }
        if state.edited {
            state.edited = false;
            state.driver.release_where(state.now, |_, note| {
                note.ticks.is_none() && matches!(note.owner, Owner::Operator(place) if is_gone(&place))
            });
        }
        if self.song.kit.has_tunes() {
            let playing = &state.machine.playing;
            let has_stopped =
                |voice, place| playing.iter().all(|tune| (tune.voice, tune.tune) != (voice, place));
            state.driver.release_where(
                state.now,
                |voice, note| matches!(note.owner, Owner::Tune(place) if has_stopped(voice, place)),
            );
        }
        while let Some(name) = state.banged.pop() {
            if state.machine.variables.get(name) == BANG {
                state.machine.variables.set(name, EMPTY);
            }
        }
        if self.wants.picture && self.song.dialect.is_orca() {
            piano_roll::draw(&mut state.screen, &state.driver, &self.song.art);
        }
        state.t += 1;
        state.played += 1;
        state.followed += 1;
        state.prepared = false;
        self.ticks_scanned += 1;
    }

    /// Lets operators act, then passes on what they signalled.
    pub(super) fn with_context<T>(&mut self, act: impl FnOnce(&mut Machine, &mut TickContext) -> T) -> T {
        self.refresh_tunes();
        let state = &mut self.state;
        let song = &*self.song;
        let ticks_per_bar = song.meter.ticks_per_bar();
        let mut moment = Moment {
            now: state.now,
            t: state.t,
            played: state.played,
            ticks_per_bar,
            seed: song.settings.seed.into(),
            ordered_parts: self.ordered_parts,
            ..Moment::default()
        };
        // Only format 2 has anything between ticks, so an older song is spared this work.
        if song.kit.has_tunes() {
            moment.lateness = Tempo { swing: state.pair_swing, ..state.tempo }.lateness(1);
            moment.tick_offset = (self.tick_began - Exact::from_cycle(state.now)).cycles();
            moment.tick_length = (state.next_tick - self.tick_began).cycles();
        }
        let screen = self.wants.picture.then_some(&mut state.screen);
        let kit = &song.kit;
        let art = &song.art;
        let driver = &mut state.driver;
        let signals = &mut self.signals;
        let result = act(
            &mut state.machine,
            &mut TickContext { moment, kit, art, tunes: &self.tunes, driver, screen, signals },
        );
        self.revision += 1;
        if !self.signals.list.is_empty() {
            self.pass_on_signals();
        }
        result
    }

    /// Plays by another song's settings from now on.
    pub(super) fn adopt(&mut self, song: Arc<Song>) {
        self.song = song;
        self.state.driver.forget_tones();
        self.tick_lengths = None;
        self.tunes_are_stale = true;
        self.known_commands.clear();
    }

    /// Each warning is given once.
    pub(super) fn warn(&mut self, warning: String) {
        if self.warned.len() < MOST_WARNINGS && self.warned.insert(warning.clone()) {
            self.warnings.push(warning);
        }
    }
}

#[cfg(test)]
mod tests;
