//! What a performance says to other gear. Every note that starts here is tracked until it ends.

use super::held_note::{HeldNote, Reported};
use crate::bars::{Groove, TimeSignature};
use crate::chips::Voice;
use crate::grid::Place;
use crate::harmony::Key;
use crate::mix::Knobs;
use crate::sound::Driver;
use crate::sound::midi_router::{Ends, MidiNote};
use crate::stored::stored;
use crate::time::{Cycle, Decimal, Meter, Tempo};
use std::collections::BTreeMap;

pub const NOTE_OFF: u8 = 0x80;
pub const NOTE_ON: u8 = 0x90;
pub const PULSES_A_BEAT: u64 = 24;

#[derive(Clone, Debug, PartialEq)]
pub enum GearEvent {
    /// From an operator.
    Midi([u8; 3]),
    /// A chip voice's note has changed, or has ended.
    Voice(Voice, Option<HeldNote>),
    Sync(Sync),
    Osc {
        path: String,
        values: Vec<i32>,
    },
    Udp(String),
    Tempo(Decimal),
    Metre(TimeSignature),
    Key(Key),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sync {
    Start,
    Continue,
    Stop,
    /// In sixteenth notes.
    Position(u16),
    Pulse,
}

#[derive(Clone)]
pub struct Held {
    pub channel: u8,
    key: u8,
    pub ticks: Option<u32>,
    pub from: Place,
    pub part: Option<u8>,
    /// A `%` of orca-js played it.
    mono: bool,
}

stored!(Held {
    "channel": channel where AtMost(15.0);
    "key": key where AtMost(127.0);
    "ticks": ticks;
    "from": from;
    "part": part;
    "mono": mono;
});

#[derive(Clone, Default)]
pub struct Outbound {
    pub events: Vec<(Cycle, GearEvent)>,
    /// By channel × 128 + key.
    notes: BTreeMap<u16, Held>,
    reported: [Reported; Voice::COUNT],
    /// While the clock runs: from this tick's unswung start to the next pulse, in 24ths of a tick.
    next_pulse: Option<i64>,
    announced_bpm: Option<Decimal>,
    announced_metre: Option<TimeSignature>,
    announced_key: Option<Key>,
}

stored!(Outbound {
    "notes": notes;
    "next_pulse": next_pulse where Between(-100.0, 100.0);
} unstored { events, announced_bpm, announced_metre, announced_key, reported });

impl Outbound {
    pub fn start_note(&mut self, note: MidiNote, from: Place, part: Option<u8>, now: Cycle) {
        let MidiNote { channel, key, velocity, ticks, ends } = note;
        self.end_notes(now, |held| {
            let gives_way = match ends {
                Ends::Nothing => velocity == 0 && held.key == key,
                Ends::Channel => true,
                Ends::LastMono => held.mono,
            };
            (gives_way && held.channel == channel) || (held.from == from && held.ticks.is_none())
        });
        if velocity == 0 {
            return;
        }
        let held = Held { channel, key, ticks, from, part, mono: ends == Ends::LastMono };
        if self.notes.insert(u16::from(channel) * 128 + u16::from(key), held).is_some() {
            self.events.push((now, GearEvent::Midi([NOTE_OFF | channel, key, 0])));
        }
        self.events.push((now, GearEvent::Midi([NOTE_ON | channel, key, velocity])));
        if ticks == Some(0) {
            self.end_notes(now, |held| held.ticks == Some(0));
        }
    }

    pub fn end_notes(&mut self, now: Cycle, mut ends: impl FnMut(&mut Held) -> bool) {
        self.notes.retain(|_, held| {
            let ends = ends(held);
            self.events
                .extend(ends.then_some((now, GearEvent::Midi([NOTE_OFF | held.channel, held.key, 0]))));
            !ends
        });
    }

    pub fn age_notes(&mut self, now: Cycle) {
        self.end_notes(now, |held| {
            held.ticks = held.ticks.map(|ticks| ticks.saturating_sub(1));
            held.ticks == Some(0)
        });
    }

    /// Sends an event for each chip voice whose note has changed.
    pub fn report_voices(&mut self, driver: &Driver, knobs: &Knobs, level: f64, now: Cycle) {
        for (voice, reported) in Voice::ALL.into_iter().zip(&mut self.reported) {
            if reported.follow(voice, driver, knobs, level, now) {
                self.events.push((now, GearEvent::Voice(voice, reported.note.clone())));
            }
        }
    }

    pub fn announce_tempo(&mut self, bpm: Decimal, now: Cycle) {
        if self.announced_bpm.replace(bpm) != Some(bpm) {
            self.events.push((now, GearEvent::Tempo(bpm)));
        }
    }

    pub fn announce_signatures(&mut self, (metre, key): (TimeSignature, Option<Key>), now: Cycle) {
        if self.announced_metre.replace(metre) != Some(metre) {
            self.events.push((now, GearEvent::Metre(metre)));
        }
        if let Some(key) = key.filter(|key| self.announced_key.replace(*key) != Some(*key)) {
            self.events.push((now, GearEvent::Key(key)));
        }
    }

    /// Sends the clock pulses that fall within tick `t`. They stay even however the ticks swing.
    pub fn run_clock(&mut self, t: u64, tempo: Tempo, groove: Groove, meter: Meter, now: Cycle) {
        let mut send = |at, message| self.events.push((at, GearEvent::Sync(message)));
        let mut next = match self.next_pulse {
            Some(next) => next,
            // A song position is a whole number of sixteenths, so the clock waits for one.
            None if !(t * 4).is_multiple_of(meter.ticks_per_beat) => return,
            None if t == 0 => {
                send(now, Sync::Start);
                0
            }
            None => {
                send(now, Sync::Position((t * 4 / meter.ticks_per_beat % 0x4000) as u16));
                send(now, Sync::Continue);
                0
            }
        };
        let parts = PULSES_A_BEAT as f64;
        while (next as f64) < parts * (1.0 + groove.lateness(1)) {
            let ticks_from_now = (next as f64 / parts - groove.lateness(0)).max(0.0);
            send(now + (ticks_from_now * tempo.straight_tick(meter)) as Cycle, Sync::Pulse);
            next += meter.ticks_per_beat as i64;
        }
        self.next_pulse = Some(next - PULSES_A_BEAT as i64);
    }

    pub fn stop_clock(&mut self, now: Cycle) {
        if self.next_pulse.take().is_some() {
            self.events.push((now, GearEvent::Sync(Sync::Stop)));
        }
    }
}
