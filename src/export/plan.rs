//! Which stretch of a performance an export holds.

use super::options::{LONGEST_SECONDS, Options};
use crate::engine::{Engine, Length, Performance, Sequencer, Wants};
use crate::error::{Result, bail};
use crate::time::{Cycle, Exact};

/// Times count from the performance's start.
pub struct Plan {
    pub performance: Performance,
    /// Where the export begins: later than 0 only for a seamless loop.
    pub from: Exact,
    /// Where the ticks end, and the tail begins.
    pub last_tick_ends: Exact,
    pub to: Exact,
    /// The last whole pass through the loop.
    pub repeat: Option<(Exact, Exact)>,
}

impl Plan {
    /// `longest` is the most seconds that the format holds, and the words for that limit.
    pub fn new(performance: &Performance, options: &Options, longest: Option<(f64, &str)>) -> Result<Self> {
        let (longest, limit) = longest
            .filter(|(seconds, _)| *seconds < LONGEST_SECONDS)
            .unwrap_or((LONGEST_SECONDS, "the limit"));
        let mut performance = performance.clone();
        if let Some(seed) = options.seed.seed {
            performance.alter(|song| song.seed = seed.into());
        }
        let asked = options.length.length(performance.song.meter.ticks_per_bar());
        if options.seamless || options.loops.is_some() {
            if performance.is_take() {
                bail!("a take has no loop, so --loops and --seamless do not apply to it");
            }
            performance.alter(|song| {
                if let Some(Length::Ticks(ticks)) = asked {
                    song.ticks = ticks.max(1);
                }
                song.loop_tick = song.loop_tick.filter(|start| *start < song.ticks).or(Some(0));
            });
        }
        let song = &performance.song;
        let pass = song.loop_tick.filter(|_| !performance.is_take()).map(|start| song.ticks - start);
        let passes = if options.seamless { 2 } else { options.loops.unwrap_or(1) };
        let length = match pass {
            Some(pass) if passes > 1 => Length::Ticks(song.ticks + (passes - 1) * pass),
            _ => asked.unwrap_or(performance.whole()),
        };
        let time_of = |length| performance.duration(length, longest, limit);
        let last_tick_ends = time_of(length)?;
        let to = time_of(Length::Seconds(last_tick_ends.seconds() + options.tail.unwrap_or(0.0)))?;
        let to = if options.tail.is_some() { to } else { last_tick_ends };

        // The later of the first two passes is the better one to repeat, as it starts with the tail of a pass.
        let fade_begins = to - Exact::from_seconds(options.fade.unwrap_or(0.0));
        let whole_pass = |end: u64| {
            let bounds = (time_of(Length::Ticks(end - pass?)).ok()?, time_of(Length::Ticks(end)).ok()?);
            (bounds.1.cycle() <= last_tick_ends.min(fade_begins).cycle()).then_some(bounds)
        };
        let repeat = pass.and_then(|pass| whole_pass(song.ticks + pass).or_else(|| whole_pass(song.ticks)));
        let from = repeat.filter(|_| options.seamless).map_or(Exact::default(), |(start, _)| start);
        Ok(Self { performance, from, last_tick_ends, to, repeat })
    }

    pub fn duration(&self) -> Exact {
        self.to - self.from
    }

    /// The cycle of a time that counts from the performance's start.
    pub fn cycle(&self, time: Exact) -> Cycle {
        self.performance.start() + time.cycle()
    }

    pub fn sequencer(&self, wants: Wants) -> Sequencer {
        let mut sequencer = self.performance.sequencer(wants);
        sequencer.end_at(self.cycle(self.last_tick_ends));
        sequencer
    }

    pub fn engine(&self, rate: u32) -> Engine {
        let mut engine = self.performance.engine(rate, Wants::default());
        // A take's last note, or a seamless loop's, is not to be let go just before the end.
        if self.to > self.last_tick_ends || !(self.performance.is_take() || self.from > Exact::default()) {
            engine.sequencer.end_at(self.cycle(self.last_tick_ends));
        }
        engine
    }
}
