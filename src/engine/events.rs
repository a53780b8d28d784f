//! Notes, beats and bars, for a program that moves with the music.

use crate::bars::BarPlace;
use crate::chips::Voice;
use crate::grid::cell::MIDI_C0;
use crate::sound::Driver;
use crate::time::{Cycle, Meter};

/// Enough for a second of the busiest music, so that steady rendering never has to make room.
const USUAL_ROOM: usize = 1024;

/// Something that happened in the music. See [`Engine::events`](crate::Engine::events).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// When, counted as [`Position::sample`](crate::Position::sample) is.
    pub sample: u64,
    /// What happened.
    pub kind: EventKind,
}

/// What an [`Event`] is. Later versions may add kinds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// A bar began. Its first beat follows.
    Bar {
        /// From 1.
        bar: u64,
    },
    /// A beat began.
    Beat {
        /// From 1, within the bar.
        beat: u64,
    },
    /// A voice that is not muted began a note.
    NoteOn {
        /// Its number, from 0. An expansion chip's voices count from 5.
        voice: u8,
        /// The MIDI key, of which 60 is middle C. For a drum it is the number of the instrument or the sample.
        key: u8,
        /// From 0 to 15.
        volume: u8,
    },
    /// A voice's note ended or gave way to the next. Its release may still sound.
    NoteOff {
        /// Its number, from 0. An expansion chip's voices count from 5.
        voice: u8,
    },
}

/// Events as the sequencer meets them, a little ahead of the samples that have been given out.
pub(super) struct EventLog {
    pub waiting: Vec<(Cycle, EventKind)>,
    /// The serial of each voice's note, or 0.
    notes: [u64; Voice::COUNT],
}

pub(super) fn room<T>() -> Vec<T> {
    Vec::with_capacity(USUAL_ROOM)
}

impl EventLog {
    pub fn new(driver: &Driver) -> Self {
        Self { waiting: room(), notes: Voice::ALL.map(|voice| serial(driver, voice)) }
    }

    pub fn note_tick(&mut self, bar: BarPlace, meter: Meter, now: Cycle) {
        if bar.tick == 0 {
            self.waiting.push((now, EventKind::Bar { bar: bar.number }));
        }
        if bar.is_on_beat(meter) {
            self.waiting.push((now, EventKind::Beat { beat: bar.beat(meter) }));
        }
    }

    pub fn note_voices(&mut self, driver: &Driver, now: Cycle) {
        for (voice, known) in Voice::ALL.into_iter().zip(&mut self.notes) {
            let serial = serial(driver, voice);
            if serial == *known {
                continue;
            }
            let number = voice.index() as u8;
            if *known != 0 {
                self.waiting.push((now, EventKind::NoteOff { voice: number }));
            }
            *known = serial;
            if let Some(note) = driver.held(voice).filter(|_| serial != 0).map(|held| &held.note) {
                let key =
                    if voice.is_drum() { note.instrument } else { (i32::from(note.pitch) + MIDI_C0) as u8 };
                self.waiting.push((now, EventKind::NoteOn { voice: number, key, volume: note.volume }));
            }
        }
    }
}

fn serial(driver: &Driver, voice: Voice) -> u64 {
    driver.held(voice).filter(|_| driver.audible(voice)).map_or(0, |held| held.serial)
}
