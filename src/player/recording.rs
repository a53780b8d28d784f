//! Cutting a performance into pieces, for the host to keep.

use super::Output;
use crate::engine::{Engine, Input};
use crate::take::Entry;
use crate::time::{CPU_HZ, Cycle, Exact};
use serde::{Deserialize, Serialize};

/// A crash loses no more than this.
const PIECE_LENGTH: Cycle = CPU_HZ / 4;

/// The host's own number for a recording.
pub type RecordingId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    Take,
    Sound,
}

pub enum Piece {
    Entry(Entry),
    /// With its rate.
    Sound(Vec<[f32; 2]>, u32),
}

#[derive(Default)]
pub struct Recordings {
    waiting: Vec<(RecordingId, Medium)>,
    running: Vec<(RecordingId, Medium)>,
    /// The samples since the last flush.
    sound: Vec<[f32; 2]>,
    flushed_at: Cycle,
}

impl Recordings {
    pub fn new(waiting: Vec<(RecordingId, Medium)>) -> Self {
        Self { waiting, ..Self::default() }
    }

    /// It waits for `begin`.
    pub fn add(&mut self, id: RecordingId, medium: Medium) {
        self.waiting.push((id, medium));
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn is_running(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn begin(&mut self, engine: &Engine, outputs: &mut Vec<Output>) {
        for (id, medium) in self.waiting.drain(..) {
            if medium == Medium::Take {
                for entry in Entry::opening(engine) {
                    outputs.push(Output::Recorded(id, Piece::Entry(entry)));
                }
            }
            self.running.push((id, medium));
        }
    }

    pub fn add_input(&self, at: Cycle, input: &Input, outputs: &mut Vec<Output>) {
        for (id, medium) in &self.running {
            if *medium == Medium::Take {
                outputs.push(Output::Recorded(*id, Piece::Entry(Entry::Input(at, input.clone()))));
            }
        }
    }

    pub fn add_sound(&mut self, samples: &[[f32; 2]]) {
        if self.running.iter().any(|(_, medium)| *medium == Medium::Sound) {
            self.sound.extend_from_slice(samples);
        }
    }

    pub fn is_due(&self, now: Cycle) -> bool {
        now >= self.flushed_at + PIECE_LENGTH
    }

    /// Brings every recording up to now, or to the performance's `end` if that has passed.
    pub fn flush(&mut self, engine: &Engine, end: Option<Exact>, outputs: &mut Vec<Output>) {
        let now = engine.now();
        let reached = end.map_or(now, |end| now.min(end.cycle()));
        for (id, medium) in &self.running {
            let piece = match medium {
                Medium::Take => Piece::Entry(Entry::Time(reached)),
                Medium::Sound => Piece::Sound(self.sound.clone(), engine.rate()),
            };
            outputs.push(Output::Recorded(*id, piece));
        }
        self.sound.clear();
        self.flushed_at = now;
    }

    pub fn stop(&mut self, outputs: &mut Vec<Output>) {
        outputs.extend(self.running.drain(..).map(|(id, _)| Output::RecordingEnded(id)));
    }

    pub fn forget(&mut self, id: RecordingId) {
        self.running.retain(|(other, _)| *other != id);
    }
}
