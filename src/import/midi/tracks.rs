//! From MIDI's messages to notes, with the pedal and the pitch wheel worked in.

use super::events::{File, What};
use super::general_midi;
use super::timing::TempoMap;
use crate::chips::Voice;
use midly::MidiMessage;
use std::collections::BTreeMap;

const DRUM_CHANNEL: u8 = 9;
/// A note of no length is still meant to sound.
const SHORTEST: f64 = 0.03;

#[derive(Clone)]
pub struct Played {
    pub start: f64,
    pub end: f64,
    /// With the wheel as it stood at the start.
    pub key: u8,
    /// From 0 to 1, with the channel's volume.
    pub level: f64,
    pub program: u8,
    /// When the wheel took it to another key, and which.
    pub bends: Vec<(f64, u8)>,
}

/// One channel of one of the file's tracks.
pub struct Track {
    /// From 1, as `--list` shows it.
    pub number: usize,
    pub name: String,
    pub channel: u8,
    pub is_drums: bool,
    /// If the person chose one.
    pub voice: Option<Voice>,
    /// In order of start.
    pub notes: Vec<Played>,
}

struct Sounding {
    track: usize,
    note: Played,
    /// Only the pedal keeps it.
    is_let_go: bool,
}

struct Channel {
    program: u8,
    volume: f64,
    expression: f64,
    pedal: bool,
    /// In semitones.
    bend: f64,
    bend_range: f64,
    /// The registered parameter that data entry sets. The wheel's range is 0.
    parameter: [u8; 2],
    sounding: BTreeMap<u8, Sounding>,
    ended: Vec<(usize, Played)>,
}

impl Channel {
    fn new() -> Self {
        Self {
            program: 0,
            volume: 100.0 / 127.0,
            expression: 1.0,
            pedal: false,
            bend: 0.0,
            bend_range: 2.0,
            parameter: [127; 2],
            sounding: BTreeMap::new(),
            ended: Vec::new(),
        }
    }

    fn end(&mut self, now: f64, ends: impl Fn(u8, &Sounding) -> bool) {
        for (_, mut sounding) in self.sounding.extract_if(.., |key, sounding| ends(*key, sounding)) {
            sounding.note.end = now.max(sounding.note.start + SHORTEST);
            self.ended.push((sounding.track, sounding.note));
        }
    }

    fn take(&mut self, message: MidiMessage, track: usize, now: f64) {
        let bent = |key: u8, bend: f64| (f64::from(key) + bend).round().clamp(0.0, 127.0) as u8;
        match message {
            MidiMessage::NoteOn { key, vel } if vel > 0 => {
                self.end(now, |held, _| key == held);
                let level = f64::from(vel.as_int()) / 127.0 * self.volume * self.expression;
                let note = Played {
                    start: now,
                    end: now,
                    key: bent(key.as_int(), self.bend),
                    level,
                    program: self.program,
                    bends: Vec::new(),
                };
                self.sounding.insert(key.as_int(), Sounding { track, note, is_let_go: false });
            }
            MidiMessage::NoteOn { key, .. } | MidiMessage::NoteOff { key, .. } => {
                if let Some(sounding) = self.sounding.get_mut(&key.as_int()) {
                    sounding.is_let_go = true;
                }
            }
            MidiMessage::ProgramChange { program } => self.program = program.as_int(),
            MidiMessage::PitchBend { bend } => {
                self.bend = bend.as_f64() * self.bend_range;
                for (key, Sounding { note, .. }) in &mut self.sounding {
                    let key = bent(*key, self.bend);
                    if now == note.start {
                        note.key = key;
                    } else if key != note.bends.last().map_or(note.key, |(_, last)| *last) {
                        note.bends.push((now, key));
                    }
                }
            }
            MidiMessage::Controller { controller, value } => {
                self.control(controller.as_int(), value.as_int(), now)
            }
            _ => {}
        }
        if !self.pedal {
            self.end(now, |_, sounding| sounding.is_let_go);
        }
    }

    fn control(&mut self, controller: u8, value: u8, now: f64) {
        match controller {
            6 if self.parameter == [0, 0] => self.bend_range = value.into(),
            7 => self.volume = f64::from(value) / 127.0,
            11 => self.expression = f64::from(value) / 127.0,
            64 => self.pedal = value >= 64,
            98 | 99 => self.parameter = [127; 2],
            100 => self.parameter[0] = value,
            101 => self.parameter[1] = value,
            120 | 123 => self.end(now, |_, _| true),
            _ => {}
        }
    }
}

pub fn gather(file: &File, tempo: &TempoMap) -> Vec<Track> {
    let mut channels: [Channel; 16] = std::array::from_fn(|_| Channel::new());
    for (tick, what) in &file.events {
        if let What::Message { track, channel, message } = *what {
            let is_wheel_on_drums =
                channel == DRUM_CHANNEL && matches!(message, MidiMessage::PitchBend { .. });
            if !is_wheel_on_drums {
                channels[usize::from(channel)].take(message, track, tempo.seconds(*tick as f64));
            }
        }
    }
    let mut by_track: BTreeMap<(usize, u8), Vec<Played>> = BTreeMap::new();
    for (number, mut channel) in (0..).zip(channels) {
        channel.end(tempo.seconds(file.last_tick as f64), |_, _| true);
        for (track, note) in channel.ended {
            by_track.entry((track, number)).or_default().push(note);
        }
    }
    let track = |(number, ((track, channel), mut notes)): (usize, ((usize, u8), Vec<Played>))| {
        notes.sort_by(|a, b| a.start.total_cmp(&b.start));
        let is_drums = channel == DRUM_CHANNEL;
        let name = match file.track_names[track].as_str() {
            "" if is_drums => "drums",
            "" => general_midi::family(notes[0].program).name,
            name => name,
        };
        Track { number, name: name.into(), channel, is_drums, voice: None, notes }
    };
    (1..).zip(by_track).map(track).collect()
}
