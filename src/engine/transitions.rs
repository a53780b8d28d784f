//! What carries a set from one moment to the next: the master level, ramps, the next song, and the phase.

use super::desk::Setting;
use super::echo;
use super::input::Change;
use super::sequencer::Sequencer;
use crate::command::Handover;
use crate::mix::{Knobs, LEVELS};
use crate::stored::{LARGEST, stored};
use crate::time::{BPM, CPU_HZ, Cycle, Decimal, Exact, MOST_BARS};

const SILENT: f64 = *LEVELS.start();

/// A straight line to a value, in equal steps of a tick.
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    to: f64,
    ticks: u64,
}

stored!(Ramp {
    "to": to where Between(-1000.0, 1000.0);
    "ticks": ticks where Between(1.0, LARGEST);
});

/// Gives the next step from a value, and ends the ramp at its last.
fn step(ramp: &mut Option<Ramp>, from: f64) -> f64 {
    let Some(Ramp { to, ticks }) = *ramp else { return from };
    *ramp = (ticks > 1).then_some(Ramp { to, ticks: ticks - 1 });
    to + (from - to) * (ticks - 1) as f64 / ticks as f64
}

/// The master fader, in dB.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fader {
    /// At the start of this tick, and at its end.
    levels: [f64; 2],
    ramp: Option<Ramp>,
    /// Where it stood before it faded to silence.
    before_fade: Option<f64>,
}

stored!(Fader {
    "levels": levels where Between(-60.0, 12.0);
    "ramp": ramp;
    "before_fade": before_fade where Between(-60.0, 12.0);
});

impl Fader {
    fn set(&mut self, level: f64) {
        *self = Self { levels: [level; 2], ramp: None, before_fade: None };
    }

    pub fn level(&self) -> f64 {
        self.levels[1]
    }

    pub fn is_touched(&self) -> bool {
        self.levels != [0.0; 2] || self.ramp.is_some()
    }

    /// A fade to silence ends its song, and must not silence the next.
    pub fn undo_fade_out(&mut self) {
        if let Some(level) = self.before_fade {
            self.set(level);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Transitions {
    pub fader: Fader,
    pub tempo_ramp: Option<Ramp>,
    /// The cued song starts on the next bar, in this way.
    pub handover: Option<Handover>,
    /// Those that commands have set. They win over the song's `[mix]`, and `E` wins over them.
    pub knobs: Knobs,
    pub is_black: bool,
    pub hushes_echo: bool,
    /// Cycles by which the ticks have still to move later.
    pub phase: i64,
}

stored!(Transitions {
    "fader": fader;
    "tempo_ramp": tempo_ramp;
    "handover": handover;
    "knobs": knobs;
    "black": is_black;
    "hushes_echo": hushes_echo;
    "phase": phase where Between(-1e7, 1e7);
});

impl Sequencer {
    fn ramp(&self, to: f64, bars: u32) -> Option<Ramp> {
        let ticks = u64::from(bars.min(MOST_BARS)) * self.song.meter.ticks_per_bar();
        (ticks > 0).then_some(Ramp { to, ticks })
    }

    pub(super) fn ramp_tempo(&mut self, bpm: Decimal, bars: u32) {
        self.state.transitions.tempo_ramp =
            self.ramp(Decimal::clamped(bpm.value(), BPM).value(), bars.max(1));
        self.state.gliding_to = None;
    }

    pub(super) fn move_fader(&mut self, level: f64, bars: u32) {
        let level = level.clamp(SILENT, *LEVELS.end());
        let ramp = self.ramp(level, bars);
        let fader = &mut self.state.transitions.fader;
        if ramp.is_none() {
            return fader.set(level);
        }
        let home = fader.ramp.map_or(fader.levels[1], |ramp| ramp.to);
        fader.before_fade = fader.before_fade.or(Some(home)).filter(|_| level == SILENT);
        fader.ramp = ramp;
    }

    pub(super) fn shift_phase(&mut self, milliseconds: i32) {
        let second = CPU_HZ as i64;
        let phase = &mut self.state.transitions.phase;
        *phase = (*phase + i64::from(milliseconds) * second / 1000).clamp(-second, second);
    }

    /// Call it at each tick, before its length is worked out.
    pub(super) fn step_ramps(&mut self) {
        let state = &mut self.state;
        let Transitions { fader, tempo_ramp, .. } = &mut state.transitions;
        let next = step(&mut fader.ramp, fader.levels[1]);
        fader.levels = [fader.levels[1], next.clamp(SILENT, *LEVELS.end())];
        if state.playing && tempo_ramp.is_some() {
            state.tempo.bpm = Decimal::clamped(step(tempo_ramp, state.tempo.bpm.value()), BPM);
        }
    }

    /// A tick's length with its share of a change of phase, which is at most a quarter.
    pub(super) fn shifted(&mut self, length: Exact) -> Exact {
        let phase = &mut self.state.transitions.phase;
        let most = length.cycle() as i64 / 4;
        let share = (*phase).clamp(-most, most);
        *phase -= share;
        length + Exact::from_cycle(share.max(0) as Cycle) - Exact::from_cycle((-share).max(0) as Cycle)
    }

    /// Starts the cued song if its time has come, and says whether it did.
    pub(super) fn hand_over(&mut self, is_over: bool) -> bool {
        let handover = self.state.transitions.handover;
        let is_due = |(change, _): &mut (Change, _)| {
            handover.is_some() || *change == Change::OnBar || (is_over && *change == Change::AtEnd)
        };
        let Some((_, song)) = self.next_song.take_if(is_due) else { return false };
        let handover = handover.unwrap_or_default();
        let bpm = self.state.tempo.bpm;
        self.start_song(song);
        if handover.keeps_tempo {
            self.state.tempo.bpm = bpm;
        }
        if handover.fade_bars > 0 {
            let fader = &mut self.state.transitions.fader;
            let level =
                Some(fader.ramp.map_or(fader.levels[1], |ramp| ramp.to)).filter(|level| *level > SILENT);
            fader.set(SILENT);
            self.move_fader(level.unwrap_or(0.0), handover.fade_bars);
        }
        true
    }

    pub(super) fn knobs(&self) -> Knobs {
        self.state.driver.knobs.or(&self.state.transitions.knobs).or(&self.song.mix.resting)
    }

    /// A console has no desk.
    pub(super) fn heard_knobs(&self) -> Knobs {
        if self.song.kit.hardware { Knobs::default() } else { self.knobs() }
    }

    pub(super) fn touches_desk(&self) -> bool {
        let knobs = [&self.state.driver.knobs, &self.state.transitions.knobs, &self.song.mix.resting];
        self.state.transitions.fader.is_touched() || knobs.iter().any(|knobs| !knobs.is_empty())
    }

    /// An echo that would be too long is halved until it fits, which keeps it in time.
    pub(super) fn echo_seconds(&self) -> f64 {
        let mut seconds =
            self.song.mix.echo_ticks * self.state.tempo.straight_tick(self.song.meter) / CPU_HZ as f64;
        while seconds > echo::LONGEST_SECONDS {
            seconds /= 2.0;
        }
        seconds
    }

    pub(super) fn desk_setting(&self) -> Setting {
        let [from, to] = self.state.transitions.fader.levels;
        let level = from + (to - from) * self.state.driver.share_of_tick(self.state.now);
        Setting {
            knobs: self.heard_knobs(),
            gain: if level <= SILENT { 0.0 } else { libm::pow(10.0, level / 20.0) as f32 },
            echo_seconds: self.echo_seconds(),
            feedback: self.song.mix.feedback as f32,
        }
    }
}
