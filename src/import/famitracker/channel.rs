//! One channel of a song as it plays: from cells and effects to notes.

use super::instruments::{Patch, pitch_of, pitch_of_key, timer_of};
use super::parse::{Cell, Key, Module};
use crate::chips::Voice;
use crate::grid::cell::HIGHEST_PITCH;
use crate::import::piece::{Note, Onset};
use std::collections::BTreeMap;

/// How far each depth of vibrato moves the chip's timer.
const VIBRATO_DEPTHS: [f64; 16] =
    [0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 9.0, 11.0, 13.0, 16.0, 21.0, 29.0, 43.0, 63.0, 95.0, 127.0];

/// In seconds.
#[derive(Clone, Copy)]
pub struct Row {
    pub start: f64,
    pub length: f64,
    pub step: f64,
}

pub struct Channel {
    pub voice: Voice,
    /// Each with what its instrument must be made from. The last one's end is infinite while it sounds.
    pub notes: Vec<(Note, Patch)>,
    patch: Patch,
    /// In eighths, as the volume slide counts.
    volume: i32,
    volume_slide: i32,
    vibrato: usize,
    /// In the timer's units a step.
    portamento: i32,
    sweep: i32,
    timer: f64,
}

impl Channel {
    pub fn new(voice: Voice) -> Self {
        let patch = Patch { voice: voice.index(), ..Patch::default() };
        Self {
            voice,
            notes: Vec::new(),
            patch,
            volume: 120,
            volume_slide: 0,
            vibrato: 0,
            portamento: 0,
            sweep: 0,
            timer: 1.0,
        }
    }

    fn sounding(&self) -> Option<(Note, Patch)> {
        self.notes.last().copied().filter(|(note, _)| note.end.is_infinite())
    }

    pub fn end(&mut self, at: f64) {
        if let Some((note, _)) = self.notes.last_mut() {
            note.end = note.end.min(at.max(note.start));
        }
    }

    /// Adds a note with the volume and the vibrato of the moment.
    fn push(&mut self, mut note: Note, patch: Patch) {
        note.start = note.start.max(self.notes.last().map_or(0.0, |(last, _)| last.start));
        self.end(note.start);
        note.end = f64::INFINITY;
        note.volume = if self.voice == Voice::SAMPLE { 15 } else { (self.volume / 8) as u8 };
        let cents = 1200.0 * (1.0 + VIBRATO_DEPTHS[self.vibrato] / self.timer).log2();
        note.vibrato = if self.voice.is_drum() { 0 } else { (cents / 5.0).round().min(35.0) as u8 };
        self.notes.push((note, patch));
    }

    /// `speed` is in the timer's units a step.
    fn slide(&mut self, pitch: i32, speed: i32, at: f64, row: Row) {
        let Some((note, patch)) = self.sounding() else { return };
        let pitch = pitch.clamp(0, HIGHEST_PITCH);
        let timer = timer_of(self.voice, pitch);
        let seconds =
            (timer - std::mem::replace(&mut self.timer, timer)).abs() / f64::from(speed.max(1)) * row.step;
        let onset = Onset::Slide((seconds / 0.02).round().min(35.0) as u8);
        // A slide needs a cell of its own, so one that starts with its note comes half a row later.
        let start = if note.start >= at { at + row.length / 2.0 } else { at };
        if note.pitch != Some(pitch as u8) {
            self.push(Note { start, onset, pitch: Some(pitch as u8), ..note }, patch);
        }
    }

    fn halt(&mut self, at: f64, row: Row, module: &Module) {
        // A dash would play the instrument's release, so the note is first turned down.
        match self.sounding().filter(|(note, patch)| patch.has_release(module) && note.start < at) {
            Some((note, patch)) => {
                self.end(at);
                self.notes.push((
                    Note { start: at, end: at + row.length / 2.0, onset: Onset::Carry, volume: 0, ..note },
                    patch,
                ));
            }
            None => self.end(at),
        }
    }

    fn strike(&mut self, key: i32, at: f64, row: Row, module: &Module) {
        let pitch = pitch_of_key(self.voice, key);
        let mut note = Note { start: at, pitch: Some(pitch as u8), ..Note::default() };
        match self.voice {
            Voice::NOISE => {
                note.pitch = Some(15 - (key & 15) as u8);
                note.duty = Some(self.patch.noise_mode(module));
            }
            _ if self.portamento > 0 && self.sounding().is_some() && !self.voice.is_drum() => {
                return self.slide(pitch, self.portamento, at, row);
            }
            _ => self.timer = timer_of(self.voice, pitch),
        }
        self.push(note, Patch { key, ..self.patch });
    }

    /// Counts in `lost` each effect that cannot be carried.
    pub fn play(&mut self, cell: &Cell, row: Row, module: &Module, lost: &mut BTreeMap<String, usize>) {
        let before = (self.volume / 8, self.vibrato, self.patch.arpeggio, self.patch.duty);
        self.patch.instrument = cell.instrument.unwrap_or(self.patch.instrument);
        self.volume = cell.volume.map_or(self.volume, |volume| 8 * volume);
        let is_pitched = !self.voice.is_drum();
        let mut at = row.start;
        let mut cut = None;
        let mut jump = None;
        for &(letter, value) in &cell.effects {
            match letter {
                'B' | 'C' | 'D' | 'F' | 'O' => {}
                'G' => at = row.start + (f64::from(value) * row.step).min(row.length - row.step).max(0.0),
                'S' if value < 0x80 => cut = Some(f64::from(value) * row.step),
                'A' => self.volume_slide = (value >> 4) - (value & 15),
                'V' => self.patch.duty = value,
                '0' if self.voice != Voice::SAMPLE => self.patch.arpeggio = value,
                '1' | '2' if is_pitched => self.sweep = if letter == '1' { -value } else { value },
                '3' if is_pitched => self.portamento = value,
                '4' if is_pitched => self.vibrato = if value >> 4 == 0 { 0 } else { value as usize & 15 },
                'Q' | 'R' if is_pitched => {
                    jump = Some((if letter == 'Q' { 1 } else { -1 } * (value & 15), 2 * (value >> 4) + 1))
                }
                'P' if value == 0x80 => {}
                _ => *lost.entry(format!("effect {letter}")).or_default() += 1,
            }
            // These share the pitch, so each ends the others.
            if "0123QR".contains(letter) {
                self.sweep *= i32::from("12".contains(letter));
                self.portamento *= i32::from(letter == '3');
                self.patch.arpeggio *= i32::from(letter == '0');
            }
        }
        let count = self.notes.len();
        match cell.key {
            Key::Note(key) => self.strike(key, at, row, module),
            Key::Halt => self.halt(at, row, module),
            Key::Release if self.sounding().is_some_and(|(_, patch)| patch.has_release(module)) => {
                self.end(at)
            }
            Key::Release | Key::None => {}
        }
        if let Some((note, _)) = self.sounding().filter(|_| is_pitched) {
            if let Some((semitones, speed)) = jump {
                self.slide(i32::from(note.pitch.unwrap_or(0)) + semitones, speed, at, row);
            } else if self.sweep != 0 {
                let reached = (self.timer + f64::from(self.sweep) * row.length / row.step).clamp(8.0, 4096.0);
                self.slide(pitch_of(self.voice, reached), self.sweep.abs(), at, row);
                self.timer = reached;
            }
        }
        if let Some((note, patch)) =
            self.sounding().filter(|_| self.notes.len() == count && self.voice != Voice::SAMPLE)
        {
            if (before.0, before.1) != (self.volume / 8, self.vibrato)
                || note.volume != (self.volume / 8) as u8
            {
                self.push(Note { start: at, onset: Onset::Carry, ..note }, patch);
            }
            if (before.2, before.3) != (self.patch.arpeggio, self.patch.duty) {
                *lost.entry("arpeggio or duty changed within a note".into()).or_default() += 1;
            }
        }
        if let Some(after) = cut {
            self.halt(at + after, row, module);
        }
        self.volume =
            (self.volume + self.volume_slide * (row.length / row.step).round() as i32).clamp(0, 127);
    }
}
