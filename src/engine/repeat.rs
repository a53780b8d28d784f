//! Finds the passes through a song's loop that really repeat, by playing it in silence.
//!
//! A later pass can differ from the first: a note rings across the seam, a cue leaves another tempo, a counter
//! counts on. Passes are compared by their notes, since the cycle on which a tick falls varies by one.

use super::sequencer::Sequencer;
use crate::time::{CPU_HZ, Cycle, Exact};
use foldhash::quality::{FixedState, FoldHasher};
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

/// A stretch must end within this many passes, and unless it ends with the second, within this many minutes.
pub const MOST_PASSES: usize = 40;
pub const MOST_MINUTES: u64 = 8;
/// Longer than any instrument or sample takes to run its course.
const OLDEST_AGE: Cycle = 16 * CPU_HZ;

pub enum Looping {
    Goes(Passes),
    /// The song stops itself in `bar`, at the time `at`.
    Stops {
        bar: u64,
        at: Exact,
    },
}

/// One time through the loop.
#[derive(Clone, Copy)]
struct Pass {
    length: Exact,
    notes: u64,
    /// The notes again, without what earlier ones left behind: their tails, and the pitches that slides start from.
    own_notes: u64,
}

/// The passes of a song, which count from 0.
pub struct Passes {
    introduction: Exact,
    list: Vec<Pass>,
}

impl Passes {
    /// When a pass begins. The one after the last that is known begins where that ends.
    pub fn start_of(&self, pass: usize) -> Exact {
        self.list.iter().take(pass).fold(self.introduction, |time, pass| time + pass.length)
    }

    /// The earliest and shortest stretch that goes on repeating.
    pub fn repeating(&self) -> Option<Range<usize>> {
        // It must have been seen twice over, and for about as long as it took to get there.
        let latest_end = self.list.len().div_ceil(2).min(MOST_PASSES);
        let ends = (1..=latest_end).filter(|end| *end <= 2 || self.start_of(*end) <= minutes(MOST_MINUTES));
        ends.flat_map(|end| (0..end).map(move |start| start..end)).find(|stretch| {
            let later = &self.list[stretch.end..];
            let mut pairs = self.list[stretch.start..].iter().zip(later);
            later.len() >= stretch.len() && pairs.all(|(one, other)| one.notes == other.notes)
        })
    }

    /// A repeating stretch, a pass sooner if that changes only what the pass before leaves behind.
    pub fn without_tails(&self, stretch: &Range<usize>) -> Range<usize> {
        match stretch.start.checked_sub(1) {
            Some(before) if self.list[before].own_notes == self.list[stretch.end - 1].own_notes => {
                before..stretch.end - 1
            }
            _ => stretch.clone(),
        }
    }

    /// Whether every stretch within the limits has had the time to come round again.
    fn are_enough(&self) -> bool {
        let count = self.list.len();
        count >= 2 * MOST_PASSES || (count >= 3 && self.start_of(count) >= minutes(2 * MOST_MINUTES))
    }

    /// Adds the passes to come, when they are known to be those from `first` on again.
    fn continue_from(&mut self, first: usize) {
        for pass in first..first + 2 * MOST_PASSES {
            self.list.push(self.list[pass]);
        }
    }
}

fn minutes(minutes: u64) -> Exact {
    Exact::from_cycle(minutes * 60 * CPU_HZ)
}

/// The introduction or the pass that is being played.
struct Stretch {
    began: Exact,
    ticks_left: u64,
    notes: FoldHasher<'static>,
    own_notes: FoldHasher<'static>,
}

impl Stretch {
    fn new(began: Exact, ticks: u64) -> Self {
        let hasher = || FixedState::default().build_hasher();
        Self { began, ticks_left: ticks, notes: hasher(), own_notes: hasher() }
    }
}

/// Follows a sequencer from the song's start, tick by tick, until it is clear how the song goes on.
pub struct LoopSearch {
    ticks_a_pass: u64,
    stretch: Stretch,
    /// None during the introduction.
    passes: Option<Passes>,
    /// A hash of the state at each pass's start.
    states: Vec<u64>,
    /// When the ticks within `OLDEST_AGE` began.
    tick_starts: VecDeque<Exact>,
    outcome: Option<Looping>,
}

impl LoopSearch {
    pub fn new(loop_ticks: Range<u64>, sequencer: &Sequencer) -> Self {
        let mut search = Self {
            ticks_a_pass: loop_ticks.end - loop_ticks.start,
            stretch: Stretch::new(sequencer.next_tick(), loop_ticks.start),
            passes: None,
            states: Vec::new(),
            tick_starts: VecDeque::new(),
            outcome: None,
        };
        if loop_ticks.start == 0 {
            search.end_stretch(sequencer);
        }
        search
    }

    pub fn is_done(&self) -> bool {
        self.outcome.is_some()
    }

    pub fn outcome(self) -> Option<Looping> {
        self.outcome
    }

    pub fn play_tick(&mut self, sequencer: &mut Sequencer) {
        let now = sequencer.next_tick();
        let progress = sequencer.counts.progress;
        self.tick_starts.push_back(now);
        while (now - self.tick_starts[0]).cycle() > OLDEST_AGE {
            self.tick_starts.pop_front();
        }
        // Just into the tick, where even the shortest note is still there.
        sequencer.run_until(now.cycle() + 1);
        if sequencer.state.playing {
            self.hash_tick(sequencer, now);
        } else {
            self.outcome = Some(Looping::Stops { bar: sequencer.bar().number, at: now });
        }
        sequencer.run_until(sequencer.next_tick().cycle());
        self.stretch.ticks_left =
            self.stretch.ticks_left.saturating_sub(sequencer.counts.progress - progress);
        if self.stretch.ticks_left == 0 && !self.is_done() {
            self.end_stretch(sequencer);
        }
    }

    fn hash_tick(&mut self, sequencer: &mut Sequencer, now: Exact) {
        let tick_length = (sequencer.next_tick() - now).cycle();
        let setting = (
            tick_length,
            sequencer.state.knobs(&sequencer.song),
            sequencer.state.transitions.fader.level().to_bits(),
        );
        setting.hash(&mut self.stretch.notes);
        setting.hash(&mut self.stretch.own_notes);
        // Then again after each note of a tune that falls between the ticks.
        loop {
            for trace in sequencer.state.driver.fingerprint(&sequencer.song.kit, |then| self.age(then, now)) {
                (trace.sound, trace.slides_from).hash(&mut self.stretch.notes);
                let is_left_over =
                    trace.dying_since.is_some_and(|started| started < self.stretch.began.cycle());
                trace.sound.filter(|_| !is_left_over).hash(&mut self.stretch.own_notes);
            }
            let Some(hit) = sequencer.state.machine.hits.iter().rfind(|hit| hit.is_note()) else { break };
            sequencer.run_until(hit.at + 1);
        }
    }

    fn end_stretch(&mut self, sequencer: &Sequencer) {
        let ended =
            std::mem::replace(&mut self.stretch, Stretch::new(sequencer.next_tick(), self.ticks_a_pass));
        let length = sequencer.next_tick() - ended.began;
        let mut passes = match self.passes.take() {
            Some(mut passes) => {
                passes.list.push(Pass {
                    length,
                    notes: ended.notes.finish(),
                    own_notes: ended.own_notes.finish(),
                });
                passes
            }
            None => Passes { introduction: length, list: Vec::new() },
        };
        let state = self.state(sequencer);
        let seen_before = self.states.iter().position(|seen| *seen == state);
        self.states.push(state);
        if let Some(first) = seen_before.filter(|_| !passes.are_enough()) {
            passes.continue_from(first);
        }
        if passes.are_enough() {
            self.outcome = Some(Looping::Goes(passes));
        } else {
            self.passes = Some(passes);
        }
    }

    /// The time to `now` from the start of the tick in which `then` lies. It is measured in whole, exact ticks, and
    /// so is the same in every pass.
    fn age(&self, then: Cycle, now: Exact) -> Cycle {
        match self.tick_starts.partition_point(|start| start.cycle() <= then) {
            0 => OLDEST_AGE,
            next => (now - self.tick_starts[next - 1]).cycle(),
        }
    }

    /// A hash of all that decides the notes to come.
    fn state(&self, sequencer: &Sequencer) -> u64 {
        let state = &sequencer.state;
        let mut hasher = FixedState::default().build_hasher();
        state.machine.fingerprint(state.played, &mut hasher);
        for trace in state.driver.fingerprint(&sequencer.song.kit, |then| self.age(then, state.next_tick)) {
            (trace.sound, trace.memory).hash(&mut hasher);
        }
        (state.t, state.transposition, state.pair_half, state.repeat, state.prepared, &state.banged)
            .hash(&mut hasher);
        format!(
            "{:?}",
            (
                state.tempo,
                state.written_tempo,
                state.pair_swing,
                state.gliding_to,
                &state.queue,
                &state.transitions
            )
        )
        .hash(&mut hasher);
        hasher.finish()
    }
}
