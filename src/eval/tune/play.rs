//! Playing tunes. The scan works out when a tick's cells fall, and each is read when its moment comes.

use super::lane::Lane;
use super::reader::{self, Sound, Step, TuneReader};
use super::shape::Tune;
use super::timing::BarClock;
use crate::chips::Voice;
use crate::eval::scan::op_context::OpContext;
use crate::eval::{Behaviour, Kind, Machine, Operator, TickContext};
use crate::grid::Place;
use crate::grid::cell::BANG;
use crate::sound::{Driver, Note, Owner, RETRIGGER_GAP};
use crate::stored::{LARGEST, stored};
use crate::time::Cycle;

const TWELFTHS: u64 = 12;

/// It is not declared with `operator!`, since its inputs end wherever its first bar line is.
pub const TUNE: Operator = Operator {
    glyph: '`',
    name: "tune",
    behaviour: Behaviour::Sets,
    summary: "Plays its bars over and over. A bar's cells share its time evenly, a dot holds a note, and - ends it. \
              The inputs end at the first |. Rows below that start with | are more bars, and with a letter, lanes.",
    example: "`024A|E...B.C.D.EDC.B.|A.C.|\nv    |f...9...........|c.9.|",
    ports: reader::PORTS,
    data: Some(Kind::Tune.at(8).named("|bar|bar|")),
    run,
};

/// Something that a tune does between two ticks.
#[derive(Clone, Copy)]
pub struct Hit {
    pub at: Cycle,
    tune: Place,
    bar: usize,
    cell: usize,
    /// The tick on which the bar starts for the tune and its echoes alike, which seeds the `p` lane.
    seed_tick: u64,
    /// Which of the `r` lane's hits it is.
    hit: u8,
    /// When the note is to end, in ticks from the start of this one.
    ends: Option<f64>,
    /// If not 0, this is not the hit itself but comes so many cycles before it.
    warns_by: Cycle,
}

stored!(Hit {
    "at": at where AtMost(LARGEST);
    "tune": tune;
    "bar": bar;
    "cell": cell;
    "seed_tick": seed_tick;
    "hit": hit;
    "ends": ends where AtMost(1e6);
    "warns_by": warns_by where AtMost(RETRIGGER_GAP as f64);
});

impl Hit {
    pub fn is_note(&self) -> bool {
        self.warns_by == 0
    }
}

/// A tune that is playing in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playing {
    pub tune: Place,
    pub voice: Voice,
    pub step: Step,
}

/// A tune's bar as it falls on this tick.
struct BarNow {
    clock: BarClock,
    bar: usize,
    /// This tick's number within the bar. It is -1 for the bar that starts with the next tick.
    tick: i64,
    seed_tick: u64,
}

/// It takes the context apart, so that the scan can go on keeping that in registers.
#[inline(always)]
fn run(op: &mut OpContext) {
    if op.is_dry_run() {
        return op.hold_tune();
    }
    op.machine.end_tune_bangs(|tune| tune == op.place);
    if !op.idle {
        play_tick(op.machine, op.tick, op.place, op.part, op.delay);
    }
}

#[inline(never)]
fn play_tick(machine: &mut Machine, tick: &mut TickContext, place: Place, part: Option<u8>, delay: i64) {
    let Some(reader) = TuneReader::new(tick.tunes, &machine.grid, place) else { return };
    let Some(voice) = reader.voice().filter(|voice| tick.kit.chip.has(*voice)) else { return };
    let since_on =
        tick.moment.t as i64 - part.map_or(0, |name| machine.parts[usize::from(name)].came_on) as i64;
    if reader.leader.bars.is_empty() || (0..delay).contains(&since_on) {
        return;
    }
    let ticks = tick.moment.ticks_per_bar as i64;
    let moment_of = |bars_on: i64| {
        let into = since_on - delay;
        let bar = (into.div_euclid(ticks) + bars_on).rem_euclid(reader.leader.bars.len() as i64) as usize;
        let tick_in_bar = into.rem_euclid(ticks) - bars_on * ticks;
        let start = tick.moment.t as i64 - tick_in_bar;
        let cells = reader.leader.cells_in(bar) as u64;
        let clock = BarClock { start, ticks: ticks as u64, cells, lateness: tick.moment.lateness };
        BarNow { clock, bar, tick: tick_in_bar, seed_tick: (start - delay) as u64 }
    };
    let now = moment_of(0);
    let near = now.clock.cells_near(now.tick as u64);
    let mut playing = Playing { tune: place, voice, step: Step { bar: now.bar, cell: near.start as usize } };
    // Without these lanes a cell's only hit is at its start, so most cells need not be looked into.
    let has_late_hits = [Lane::Delay, Lane::Repeat].iter().any(|lane| reader.leader.has_lane[*lane as usize]);
    for cell in near {
        let step = Step { bar: now.bar, cell: cell as usize };
        let starts = now.clock.time(cell, 1) - now.tick as f64;
        if starts <= 0.0 {
            playing.step = step;
        }
        if (0.0..1.0).contains(&starts)
            && let Some(name) = reader.value(Lane::Bang, step)
        {
            machine.variables.set(name, BANG);
            machine.tune_bangs.push((place, name));
        }
        if (0.0..=1.0).contains(&starts) || has_late_hits {
            schedule_hits(&mut machine.hits, &reader, step, &now, voice, tick);
        }
    }
    if now.tick + 1 == ticks {
        let next = moment_of(1);
        schedule_hits(&mut machine.hits, &reader, Step { bar: next.bar, cell: 0 }, &next, voice, tick);
    }
    machine.playing.push(playing);
    // What falls on the tick itself is played now, so that the operators after this one find it.
    play_hits(machine, tick);
}

/// Schedules each hit of a cell that falls in this tick, and a warning just before each.
fn schedule_hits(
    scheduled: &mut Vec<Hit>,
    reader: &TuneReader,
    step: Step,
    bar: &BarNow,
    voice: Voice,
    tick: &TickContext,
) {
    let delay = reader.value(Lane::Delay, step).map_or(0, |delay| u64::from(delay).min(TWELFTHS - 1));
    let hits = reader.value(Lane::Repeat, step).map_or(1, |hits| u64::from(hits).max(1));
    let time = |parts: u64| bar.clock.time(parts, TWELFTHS * hits) - bar.tick as f64;
    for hit in 0..hits {
        let parts = (step.cell as u64 * TWELFTHS + delay) * hits + hit * (TWELFTHS - delay);
        let starts = time(parts);
        if !(0.0..=1.0).contains(&starts) {
            continue;
        }
        let ends = match reader.value(Lane::Length, step) {
            None if voice == Voice::NOISE => Some(starts + 1.0),
            None | Some(0) => None,
            Some(length) => Some(time(parts + u64::from(length) * hits)),
        };
        let at = tick.moment.cycle_at(starts);
        let tune = reader.tune.at;
        let seed_tick = bar.seed_tick;
        let strike =
            Hit { at, tune, bar: step.bar, cell: step.cell, seed_tick, hit: hit as u8, ends, warns_by: 0 };
        let spacing = tick.moment.tick_length * (time(parts + TWELFTHS - delay) - starts);
        let warns_by = RETRIGGER_GAP.min((spacing / 3.0) as Cycle).min(at - tick.moment.now);
        let warning = (warns_by > 0).then_some(Hit { at: at - warns_by, warns_by, ..strike });
        for strike in warning.into_iter().chain((starts < 1.0).then_some(strike)) {
            // The latest comes first, so that the next is taken off the end.
            scheduled.insert(scheduled.partition_point(|other| other.at > strike.at), strike);
        }
    }
}

/// Plays the hits that are due.
pub fn play_hits(machine: &mut Machine, tick: &mut TickContext) {
    while let Some(hit) = machine.hits.pop_if(|hit| hit.at <= tick.moment.now) {
        let step = Step { bar: hit.bar, cell: hit.cell };
        // The tune may have been edited since the tick began.
        let Some(reader) =
            TuneReader::new(tick.tunes, &machine.grid, hit.tune).filter(|reader| has(reader.leader, step))
        else {
            continue;
        };
        let Some(voice) = reader.voice().filter(|voice| tick.kit.chip.has(*voice)) else { continue };
        if !hit.is_note() {
            make_way(&reader, step, voice, hit, tick);
            continue;
        }
        play(&reader, step, voice, hit, tick);
        machine
            .playing
            .iter_mut()
            .filter(|playing| playing.tune == hit.tune)
            .for_each(|playing| playing.step = step);
    }
}

fn has(tune: &Tune, step: Step) -> bool {
    step.bar < tune.bars.len() && step.cell < tune.cells_in(step.bar)
}

/// What a hit's cell says now. A note that loses its chance counts as a dot.
fn sound(reader: &TuneReader, step: Step, voice: Voice, hit: Hit, tick: &TickContext) -> Sound {
    let throw = || {
        crate::eval::scan::chance::random(
            tick.moment.seed,
            hit.seed_tick,
            reader.place(step),
            TWELFTHS as i32,
        )
    };
    match reader.value(Lane::Chance, step) {
        Some(chance) if throw() >= i32::from(chance) => Sound::Hold,
        _ => reader.sound(step, voice, tick.kit),
    }
}

fn slide(reader: &TuneReader, step: Step, voice: Voice, hit: Hit) -> Option<u8> {
    reader.value(Lane::Slide, step).filter(|_| hit.hit == 0 && !voice.is_drum())
}

/// The note that this tune has on a voice.
fn own_note<'d>(driver: &'d mut Driver, voice: Voice, reader: &TuneReader) -> Option<&'d mut Note> {
    driver.held(voice).filter(|held| held.note.owner == Owner::Tune(reader.tune.at))?;
    driver.held_mut(voice)
}

fn play(reader: &TuneReader, step: Step, voice: Voice, hit: Hit, tick: &mut TickContext) {
    let now = tick.moment.now;
    match sound(reader, step, voice, hit, tick) {
        Sound::Note(mut note) => {
            if let Some(ends) = hit.ends {
                note.end_after(ends);
            }
            match slide(reader, step, voice, hit) {
                Some(steps) => tick.driver.tie(voice, note, steps, now),
                None => tick.driver.start(voice, note, now),
            }
        }
        Sound::Off => {
            if own_note(tick.driver, voice, reader).is_some() {
                tick.driver.release(voice, now);
            }
        }
        Sound::Hold => {
            let [volume, duty, vibrato] =
                [Lane::Volume, Lane::Duty, Lane::Vibrato].map(|lane| reader.change(lane, step));
            let changes = volume.or(duty).or(vibrato).is_some();
            if let Some(note) = own_note(tick.driver, voice, reader).filter(|_| changes) {
                note.volume = volume.unwrap_or(note.volume);
                note.duty = duty.map(|duty| reader::duty_for(voice, duty)).or(note.duty);
                note.vibrato = vibrato.unwrap_or(note.vibrato);
                tick.driver.touch(voice, now);
            }
        }
    }
}

/// The same note again on a flat instrument would not be heard to start, so the one before ends a moment early.
fn make_way(reader: &TuneReader, step: Step, voice: Voice, hit: Hit, tick: &mut TickContext) {
    if voice == Voice::SAMPLE
        || own_note(tick.driver, voice, reader).is_none()
        || slide(reader, step, voice, hit).is_some()
    {
        return;
    }
    if let Sound::Note(next) = sound(reader, step, voice, hit, tick) {
        tick.driver.make_way(voice, &next, tick.kit, tick.moment.now, hit.warns_by);
    }
}
