//! What a performance says to other gear. Every note that starts here is tracked until it ends.

use crate::apu::Voice;
use crate::grid::Place;
use crate::grid::cell::{HIGHEST_PITCH, MIDI_C0};
use crate::sound::midi_router::{DRUM_CHANNEL, Ends, MidiNote};
use crate::sound::{Driver, Note, drums, instrument};
use crate::stored::stored;
use crate::time::{Cycle, Decimal, Meter, Tempo};
use std::collections::BTreeMap;

pub const NOTE_OFF: u8 = 0x80;
pub const NOTE_ON: u8 = 0x90;
const CONTROL_CHANGE: u8 = 0xB0;
const PITCH_BEND: u8 = 0xE0;
/// In semitones each way.
const BEND_RANGE: u8 = 24;
pub const PULSES_A_BEAT: u64 = 24;

#[derive(Clone, Debug, PartialEq)]
pub enum GearEvent {
    /// From an operator.
    Midi([u8; 3]),
    /// A chip voice's note, as MIDI.
    Mirror(Voice, [u8; 3]),
    Sync(Sync),
    Osc {
        path: String,
        values: Vec<i32>,
    },
    Udp(String),
    Tempo(Decimal),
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
    /// For each voice, its note's serial and the MIDI keys that stand for it.
    mirrored: [(u64, Vec<u8>); Voice::COUNT],
    /// While the clock runs: from this tick's unswung start to the next pulse, in 24ths of a tick.
    next_pulse: Option<i64>,
    announced_bpm: Option<Decimal>,
    /// Where each voice's pitch wheel stands, once it has moved.
    bends: [Option<i16>; Voice::COUNT],
}

stored!(Outbound {
    "notes": notes;
    "mirrored": mirrored;
    "next_pulse": next_pulse where Between(-100.0, 100.0);
} unstored { events, announced_bpm, bends });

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

    /// Follows the driver's notes. Each voice has its own channel, and the drums share General MIDI's.
    pub fn mirror(&mut self, driver: &Driver, now: Cycle) {
        for (voice, (serial, keys)) in Voice::ALL.into_iter().zip(&mut self.mirrored) {
            let held = driver.held(voice).filter(|_| driver.audible(voice));
            if held.map_or(0, |held| held.serial) == *serial {
                continue;
            }
            let channel = if voice.is_drum() { DRUM_CHANNEL } else { voice.index() as u8 };
            self.events.extend(
                keys.drain(..).map(|key| (now, GearEvent::Mirror(voice, [NOTE_OFF | channel, key, 0]))),
            );
            *serial = held.map_or(0, |held| held.serial);
            if let Some(note) = held.map(|held| &held.note).filter(|note| note.volume > 0) {
                *keys = midi_keys(voice, note);
                let velocity = (u32::from(note.volume) * 127 / 15) as u8;
                self.events.extend(
                    keys.iter()
                        .map(|&key| (now, GearEvent::Mirror(voice, [NOTE_ON | channel, key, velocity]))),
                );
            }
        }
    }

    /// Follows slides with the pitch wheel. A sliding note is sent at the pitch that it is heading for.
    pub fn mirror_slides(&mut self, driver: &Driver, now: Cycle) {
        for voice in Voice::ALL.into_iter().filter(|voice| !voice.is_drum()) {
            let held = driver.held(voice).filter(|_| driver.audible(voice));
            let semitones = held.map_or(0.0, |held| held.sliding_pitch(now) - f64::from(held.note.pitch));
            let bend = (semitones / f64::from(BEND_RANGE) * 8192.0).round().clamp(-8192.0, 8191.0) as i16;
            let last = &mut self.bends[voice.index()];
            if last.unwrap_or(0) == bend {
                continue;
            }
            let channel = voice.index() as u8;
            let mut send = |bytes| self.events.push((now, GearEvent::Mirror(voice, bytes)));
            if last.is_none() {
                // Registered parameter 0 is the wheel's range.
                for (controller, value) in [(101, 0), (100, 0), (6, BEND_RANGE), (38, 0)] {
                    send([CONTROL_CHANGE | channel, controller, value]);
                }
            }
            *last = Some(bend);
            let wheel = (bend + 8192) as u16;
            send([PITCH_BEND | channel, (wheel & 127) as u8, (wheel >> 7) as u8]);
        }
    }

    pub fn announce_tempo(&mut self, bpm: Decimal, now: Cycle) {
        if self.announced_bpm.replace(bpm) != Some(bpm) {
            self.events.push((now, GearEvent::Tempo(bpm)));
        }
    }

    /// Sends the clock pulses that fall within tick `t`. They stay even however the ticks swing.
    pub fn run_clock(&mut self, t: u64, tempo: Tempo, meter: Meter, now: Cycle) {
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
        while (next as f64) < parts * (1.0 + tempo.lateness(t + 1)) {
            let ticks_from_now = (next as f64 / parts - tempo.lateness(t)).max(0.0);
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

fn midi_keys(voice: Voice, note: &Note) -> Vec<u8> {
    let mut keys = match (voice, note.instrument, note.pitch) {
        (Voice::SAMPLE, slot, _) => vec![drums::midi_key(slot)],
        (Voice::NOISE, instrument::CRASH, _) => vec![49],
        (Voice::NOISE, instrument::KICK, _) => vec![36],
        (Voice::NOISE, instrument::SNARE, _) => vec![38],
        (Voice::NOISE, instrument::HAT, _) | (Voice::NOISE, _, ..=3) => vec![42],
        (Voice::NOISE, _, pitch) => vec![if pitch < 10 { 38 } else { 36 }],
        _ => note.pitches().map(|pitch| (MIDI_C0 + pitch.clamp(0, HIGHEST_PITCH)) as u8).collect(),
    };
    keys.dedup();
    keys
}
