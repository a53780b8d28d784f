//! Following an outside MIDI clock. Its pulses are counted, so nothing drifts, and an alpha-beta filter takes
//! the jitter out of their times. Times are in the engine's cycles.

use crate::command::{Command, Timed};
use crate::engine::{Follow, Input, PULSES_A_BEAT, Sync};
use crate::time::{BPM, CPU_HZ, Cycle, Decimal};

const SECOND: f64 = CPU_HZ as f64;
const A_MINUTE_OF_PULSES: f64 = 60.0 * SECOND / PULSES_A_BEAT as f64;
/// Four pulses at the slowest tempo.
const LOST_AFTER: f64 = 0.5 * SECOND;
/// The filter weighs this many pulses once it has settled, and fewer while the tempo changes.
const LONGEST_MEMORY: f64 = 96.0;
const SHORTEST_MEMORY: f64 = 8.0;
/// A steady error this large is a change of tempo, not jitter.
const TEMPO_CHANGE: f64 = 0.004 * SECOND;
const PULSES_AN_UPDATE: u64 = 3;

#[derive(Default)]
pub struct Follower {
    /// From one pulse to the next.
    period: f64,
    /// When the last pulse is believed to have been sent.
    last: Option<f64>,
    memory: f64,
    steady_error: f64,
    /// The next pulse's number.
    count: u64,
    /// The leader is playing.
    running: bool,
    /// What the next pulse begins.
    armed: Option<Follow>,
    is_lost: bool,
}

impl Follower {
    pub fn new(bpm: f64) -> Self {
        Self { period: A_MINUTE_OF_PULSES / bpm, ..Self::default() }
    }

    pub fn hear(&mut self, message: Sync, at: f64) -> Vec<Input> {
        match message {
            Sync::Start => {
                self.armed = Some(Follow::Start);
                self.count = 0;
            }
            Sync::Continue => self.armed = self.armed.or(Some(Follow::Continue)),
            Sync::Stop => {
                self.running = false;
                self.armed = None;
                return vec![Input::Command(Timed::now(Command::Stop))];
            }
            Sync::Position(sixteenths) => {
                self.count = 0;
                return vec![Input::Follow(Follow::Position(sixteenths))];
            }
            Sync::Pulse => return self.pulse(at),
        }
        Vec::new()
    }

    fn pulse(&mut self, at: f64) -> Vec<Input> {
        let begun = self.armed.take();
        let gap = self.last.map_or(f64::INFINITY, |last| at - last);
        if gap > LOST_AFTER && self.running && begun.is_none() {
            // The song has played on at the last tempo, so the pulses that were missed are counted in.
            self.count += (gap / self.period).round() as u64 - 1;
        }
        let smoothed = if gap > LOST_AFTER || begun.is_some() {
            self.start_afresh(at, gap)
        } else {
            self.smooth(at, gap)
        };
        self.last = Some(smoothed);
        self.is_lost = false;
        self.running |= begun.is_some();
        if !self.running {
            return Vec::new();
        }
        let count = self.count;
        let bpm = Decimal::clamped(A_MINUTE_OF_PULSES / self.period, BPM);
        self.count += 1;
        let is_news =
            begun.is_some() || self.memory < LONGEST_MEMORY || count.is_multiple_of(PULSES_AN_UPDATE);
        let update = is_news.then_some(Follow::Pulse { count, at: smoothed as Cycle, bpm });
        begun.into_iter().chain(update).map(Input::Follow).collect()
    }

    /// A leader may restart its pulses when it starts, so their phase is taken as it comes.
    fn start_afresh(&mut self, at: f64, gap: f64) -> f64 {
        self.memory = if gap > LOST_AFTER { 1.0 } else { self.memory.min(SHORTEST_MEMORY) };
        self.steady_error = 0.0;
        at
    }

    /// These gains make it a least-squares line through the last `memory` pulses.
    fn smooth(&mut self, at: f64, gap: f64) -> f64 {
        let error = gap - self.period;
        self.steady_error += (error - self.steady_error) / 5.0;
        let most = if self.steady_error.abs() > TEMPO_CHANGE { SHORTEST_MEMORY } else { LONGEST_MEMORY };
        self.memory = (self.memory + 1.0).min(most);
        let scale = self.memory * (self.memory + 1.0);
        self.period = (self.period + error * 6.0 / scale)
            .clamp(A_MINUTE_OF_PULSES / BPM.end() / 1.1, A_MINUTE_OF_PULSES / BPM.start());
        at - error * (1.0 - 2.0 * (2.0 * self.memory - 1.0) / scale)
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// True once each time that a playing leader's pulses stop.
    pub fn check_for_lost_clock(&mut self, now: f64) -> bool {
        let is_overdue = self.running && self.last.is_some_and(|last| now - last > LOST_AFTER);
        let is_news = is_overdue && !self.is_lost;
        self.is_lost |= is_overdue;
        is_news
    }
}

#[cfg(test)]
mod tests {
    use crate::player::follower_trial;

    fn jittery(meant: impl Iterator<Item = f64>) -> Vec<(f64, Option<f64>)> {
        let mut random = fastrand::Rng::with_seed(3);
        meant.map(|meant| (1.0 + meant, Some(1.0 + meant + 0.006 * (random.f64() - 0.5)))).collect()
    }

    fn worst(lateness: &[f64]) -> f64 {
        lateness.iter().fold(0.0, |worst, late| late.abs().max(worst))
    }

    #[test]
    fn a_follower_starts_on_the_first_pulse_and_neither_drifts_nor_jitters() {
        for bpm in [61.0, 133.3, 300.0] {
            let pulses = jittery((0..(240.0 * bpm) as usize).map(|index| index as f64 * 2.5 / bpm));
            let lateness = follower_trial::lateness(&pulses);
            assert_eq!(lateness.len(), pulses.len().div_ceil(6));
            assert!(
                (0.02..0.03).contains(&lateness[0]),
                "the first tick leaves at once, and is late only by the output's latency"
            );
            assert!(
                worst(&lateness[32..]) < 0.002,
                "at {bpm} bpm a tick is off by {}",
                worst(&lateness[32..])
            );
        }
    }

    #[test]
    fn a_follower_catches_a_change_of_tempo_and_plays_through_a_lost_clock() {
        let mut pulses = jittery(
            (0..2400).map(|index| f64::from(index.min(600)) / 48.0 + f64::from((index - 600).max(0)) / 56.0),
        );
        pulses[1500..1700].iter_mut().for_each(|(_, arrival)| *arrival = None);
        let lateness = follower_trial::lateness(&pulses);
        assert_eq!(lateness.len(), 400);
        assert!(worst(&lateness[116..]) < 1.0 / 56.0 && worst(&lateness[330..]) < 0.002, "{lateness:?}");
    }
}
