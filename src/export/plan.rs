//! Which stretch of a performance an export holds.

use super::formats::Content;
use super::options::Options;
use super::{Format, Progress};
use crate::engine::{
    Engine, Input, Length, Looping, MOST_MINUTES, MOST_PASSES, MixSurvey, Passes, Performance, Wants,
};
use crate::error::{Result, bail};
use crate::time::{Cycle, Exact, LONGEST_SECONDS};
use std::ops::Range;

const SECOND_PASS: Range<usize> = 1..2;

/// Times count from the performance's start.
pub struct Plan {
    pub performance: Performance,
    /// Where the export begins.
    pub from: Exact,
    /// Where the ticks end, and the tail begins.
    pub last_tick_ends: Exact,
    pub to: Exact,
    /// What a player is to repeat.
    pub repeat: Option<(Exact, Exact)>,
    /// Why the export does not loop as the song does.
    pub warning: Option<String>,
    pub mix: MixSurvey,
    /// Its end leads back into its start.
    pub is_seamless: bool,
}

impl Plan {
    pub fn new(
        performance: &Performance,
        format: &Format,
        options: &Options,
        progress: &Progress,
    ) -> Result<Self> {
        let limit_for = |is_stereo| {
            let own = (format.longest)(options.wav_format(is_stereo));
            own.filter(|(seconds, _)| *seconds < LONGEST_SECONDS).unwrap_or((LONGEST_SECONDS, "the limit"))
        };
        let (longest, limit) = limit_for(false);
        let asked = options.length.length(performance.song.meter.ticks_per_bar());
        let performance = with_options(performance, options, asked)?;
        let song = &performance.song;
        let loop_tick = song.loop_tick.filter(|_| !performance.is_take());
        let length = match (loop_tick, options.loops) {
            (Some(start), Some(loops)) => Length::Ticks(song.ticks + (loops - 1) * (song.ticks - start)),
            _ => asked.unwrap_or(performance.whole()),
        };
        let go_on = || progress.check();
        let time_of = |length| performance.duration(length, longest, limit, &go_on);
        let skipped = song.meter.start_of(options.from.unwrap_or(1));
        let from = if skipped > 0 { time_of(Length::Ticks(skipped))? } else { Exact::default() };
        // A length that is asked for counts from there.
        let last_tick_ends = time_of(match length {
            Length::Ticks(ticks) if asked.is_some() => Length::Ticks(skipped + ticks),
            Length::Seconds(seconds) if asked.is_some() => Length::Seconds(from.seconds() + seconds),
            _ => length,
        })?;
        if skipped > 0 && from >= last_tick_ends {
            bail!("it ends before bar {}; --bars gives it a length from there", song.meter.bar_of(skipped));
        }
        let mix = performance.survey_mix(last_tick_ends, &go_on)?;
        let (longest, limit) = limit_for(mix.is_stereo());
        let time_of = |length| performance.duration(length, longest, limit, &go_on);
        let to = time_of(Length::Seconds(last_tick_ends.seconds() + options.tail.unwrap_or(0.0)))?;
        let mut plan = Self {
            performance: performance.clone(),
            from,
            last_tick_ends,
            to: if options.tail.is_some() { to } else { last_tick_ends },
            repeat: None,
            warning: None,
            is_seamless: options.seamless,
            mix,
        };

        let Some(loop_tick) = loop_tick else { return Ok(plan) };
        let is_stream = format.content == Content::Registers;
        let has_loop_points = format.has_loop_points;
        let is_whole_song = asked.is_none() && options.fade.is_none();
        let wants_loop = options.seamless
            || options.loops.is_some()
            || (has_loop_points && (is_whole_song || plan.holds_first_pass(options, progress)?));
        if !wants_loop {
            return Ok(plan);
        }
        let may_grow = options.seamless || (is_stream && asked.is_none());
        match performance.looping(loop_tick, &go_on)? {
            Looping::Stops { bar, .. } if options.seamless => {
                bail!("the song stops in bar {bar}, so it has no loop for --seamless")
            }
            Looping::Stops { bar, at } => {
                plan.warning = Some(format!("the song stops in bar {bar}, so this does not loop"));
                if may_grow && at > plan.last_tick_ends {
                    plan.end_ticks_at(at);
                }
            }
            Looping::Goes(passes) if may_grow => plan.fit_to_loop(&passes, options),
            Looping::Goes(passes) if has_loop_points => plan.mark_loop(&passes, format, options),
            Looping::Goes(_) => {}
        }
        // It may have grown past the limit.
        time_of(Length::Seconds(plan.duration().seconds()))?;
        Ok(plan)
    }

    /// Loop points must come before the tail and the fade.
    fn latest_loop_end(&self, options: &Options) -> Exact {
        self.last_tick_ends.min(self.to - Exact::from_seconds(options.fade.unwrap_or(0.0)))
    }

    /// An excerpt that ends sooner is not expected to loop.
    fn holds_first_pass(&self, options: &Options, progress: &Progress) -> Result<bool> {
        let latest = Exact::from_cycle(self.latest_loop_end(options).cycle() + 1);
        let end = self.performance.end_of_ticks(self.performance.song.ticks, latest, &|| progress.check())?;
        Ok(end.is_some())
    }

    /// Keeps the tail's length.
    fn end_ticks_at(&mut self, end: Exact) {
        self.to = end + (self.to - self.last_tick_ends);
        self.last_tick_ends = end;
    }

    /// Ends the export with the stretch that repeats.
    fn fit_to_loop(&mut self, passes: &Passes, options: &Options) {
        let mut stretch = passes.repeating().unwrap_or_else(|| {
            self.warning = Some(format!("{}, so its second pass is looped", never_repeats()));
            SECOND_PASS
        });
        if options.seamless || options.loops.is_some_and(|loops| loops > stretch.end as u64) {
            stretch = after_first_pass(&stretch);
        }
        let (mut start, mut end) = times(passes, &stretch);
        // The echoes of earlier passes must all be there already.
        let ringing = Exact::from_seconds(self.mix.ringing_seconds);
        while options.seamless && end > start && start < passes.start_of(0) + ringing {
            (start, end) = (end, end + (end - start));
        }
        self.end_ticks_at(end);
        self.repeat = Some((start, end));
        if options.seamless {
            self.from = start;
        }
    }

    /// Keeps the export's length, and marks the stretch that repeats if it is there.
    fn mark_loop(&mut self, passes: &Passes, format: &Format, options: &Options) {
        let Some(stretch) = passes.repeating() else {
            self.warning = Some(format!("{}, so this has no loop points", never_repeats()));
            return;
        };
        let earliest =
            if format.content == Content::Sound { passes.without_tails(&stretch) } else { stretch.clone() };
        let best_first = [&after_first_pass(&stretch), &stretch, &earliest].map(|one| times(passes, one));
        let latest = self.latest_loop_end(options).cycle();
        self.repeat =
            best_first.into_iter().find(|(start, end)| *start >= self.from && end.cycle() <= latest);
        if self.repeat.is_none() && options.from.is_none() {
            let fade = Exact::from_seconds(options.fade.unwrap_or(0.0));
            let mut room_for_fade = self.to - self.last_tick_ends;
            let mut loops = earliest.end;
            while room_for_fade < fade {
                let same_pass = stretch.start + (loops - stretch.start) % stretch.len();
                room_for_fade = room_for_fade + (passes.start_of(same_pass + 1) - passes.start_of(same_pass));
                loops += 1;
            }
            self.warning = Some(format!(
                "this has no loop points, as it does not hold the passes that repeat; --loops {loops} would"
            ));
        }
    }

    pub fn duration(&self) -> Exact {
        self.to - self.from
    }

    /// The cycle of a time that counts from the performance's start.
    pub fn cycle(&self, time: Exact) -> Cycle {
        self.performance.start() + time.cycle()
    }

    pub fn silent_engine(&self, wants: Wants) -> Engine {
        let mut engine = self.performance.silent_engine(wants);
        engine.end_at(self.cycle(self.last_tick_ends));
        engine
    }

    pub fn engine(&self, rate: u32) -> Engine {
        let mut engine = self.performance.engine(rate, Wants::default());
        // A take's last note, or a seamless loop's, is not to be let go just before the end.
        if self.to > self.last_tick_ends || !(self.performance.is_take() || self.is_seamless) {
            engine.end_at(self.cycle(self.last_tick_ends));
        }
        engine
    }
}

/// The performance with the seed and the loop that the options ask for.
fn with_options(performance: &Performance, options: &Options, asked: Option<Length>) -> Result<Performance> {
    let mut performance = performance.clone();
    if let Some(seed) = options.seed.seed {
        performance.alter(|song| song.settings.seed = seed);
    }
    for command in &options.set {
        performance.insert(performance.start(), Input::Command(command.clone()));
    }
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
    Ok(performance)
}

/// Even with the same notes, a later pass is better to repeat than the first: its wave and its picture carry on
/// from a pass before.
fn after_first_pass(stretch: &Range<usize>) -> Range<usize> {
    if stretch.start == 0 { 1..stretch.end + 1 } else { stretch.clone() }
}

fn times(passes: &Passes, stretch: &Range<usize>) -> (Exact, Exact) {
    (passes.start_of(stretch.start), passes.start_of(stretch.end))
}

fn never_repeats() -> String {
    format!("the song does not repeat within {MOST_PASSES} passes and {MOST_MINUTES} minutes")
}
