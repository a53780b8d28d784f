//! Finds the passes through a song's loop that really repeat, by playing it in silence.
//!
//! A later pass can differ from the first: a note rings across the seam, a cue leaves another tempo, a counter
//! counts on. Passes are compared by their notes, since the cycle on which a tick falls varies by one.

use super::Performance;
use super::sequencer::{Sequencer, Wants};
use crate::error::Result;
use crate::time::{CPU_HZ, Cycle, Exact};
use foldhash::quality::FixedState;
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

impl Performance {
    /// Plays a song that loops to `loop_tick` until it is clear how it goes on. `go_on` is asked at each tick.
    pub fn looping(&self, loop_tick: u64, go_on: &dyn Fn() -> Result<()>) -> Result<Looping> {
        // An Orca patch gives the driver no notes unless sound is wanted.
        let sequencer = self.sequencer(Wants { sound: true, ..Wants::default() });
        let mut search = Search { sequencer, tick_starts: VecDeque::new(), go_on };
        let Some(introduction) = search.play(loop_tick)? else { return Ok(search.stop()) };
        let mut passes = Passes { introduction: introduction.length, list: Vec::new() };
        let mut states = Vec::new();
        while !passes.are_enough() {
            let state = search.state();
            if let Some(first) = states.iter().position(|seen| *seen == state) {
                passes.continue_from(first);
                break;
            }
            states.push(state);
            let Some(pass) = search.play(self.song.ticks - loop_tick)? else { return Ok(search.stop()) };
            passes.list.push(pass);
        }
        Ok(Looping::Goes(passes))
    }
}

struct Search<'a> {
    sequencer: Sequencer,
    /// When the ticks within `OLDEST_AGE` began.
    tick_starts: VecDeque<Exact>,
    go_on: &'a dyn Fn() -> Result<()>,
}

impl Search<'_> {
    /// Gives None if the song stops.
    fn play(&mut self, ticks: u64) -> Result<Option<Pass>> {
        let began = self.sequencer.next_tick();
        let mut notes = FixedState::default().build_hasher();
        let mut own_notes = FixedState::default().build_hasher();
        for _ in 0..ticks {
            (self.go_on)()?;
            let now = self.sequencer.next_tick();
            self.tick_starts.push_back(now);
            while (now - self.tick_starts[0]).cycle() > OLDEST_AGE {
                self.tick_starts.pop_front();
            }
            // Just into the tick, where even the shortest note is still there.
            self.sequencer.run_until(now.cycle() + 1);
            if !self.sequencer.state.playing {
                return Ok(None);
            }
            let tick_length = (self.sequencer.next_tick() - now).cycle();
            tick_length.hash(&mut notes);
            tick_length.hash(&mut own_notes);
            let desk = (self.sequencer.knobs(), self.sequencer.state.transitions.fader.level().to_bits());
            desk.hash(&mut notes);
            desk.hash(&mut own_notes);
            // Then again after each note of a tune that falls between the ticks.
            loop {
                let kit = &self.sequencer.song.kit;
                for trace in self.sequencer.state.driver.fingerprint(kit, |then| self.age(then, now)) {
                    (trace.sound, trace.slides_from).hash(&mut notes);
                    let is_left_over = trace.dying_since.is_some_and(|started| started < began.cycle());
                    trace.sound.filter(|_| !is_left_over).hash(&mut own_notes);
                }
                let Some(cue) = self.sequencer.state.machine.cues.iter().rfind(|cue| cue.is_hit()) else {
                    break;
                };
                self.sequencer.run_until(cue.at + 1);
            }
            self.sequencer.run_until(self.sequencer.next_tick().cycle());
            self.sequencer.state.driver.writes().clear();
        }
        let length = self.sequencer.next_tick() - began;
        Ok(Some(Pass { length, notes: notes.finish(), own_notes: own_notes.finish() }))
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
    fn state(&self) -> u64 {
        let state = &self.sequencer.state;
        let mut hasher = FixedState::default().build_hasher();
        state.machine.fingerprint(state.played, &mut hasher);
        for trace in
            state.driver.fingerprint(&self.sequencer.song.kit, |then| self.age(then, state.next_tick))
        {
            (trace.sound, trace.memory).hash(&mut hasher);
        }
        (state.t, state.repeat, state.prepared, &state.banged).hash(&mut hasher);
        format!("{:?}", (state.tempo, state.pair_swing, state.gliding_to, &state.queue, &state.transitions))
            .hash(&mut hasher);
        hasher.finish()
    }

    fn stop(&self) -> Looping {
        let bar = self.sequencer.song.meter.bar_of(self.sequencer.state.t);
        Looping::Stops { bar, at: self.tick_starts.back().copied().unwrap_or_default() }
    }
}
