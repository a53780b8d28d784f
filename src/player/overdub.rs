//! Recording a take while another is played.
//!
//! The engine plays the old take's inputs by itself, so the player never sees them, and a take that has been read
//! cannot be written out again. Its lines are copied instead, and the new inputs go between them.

use crate::take::{self, Entry, TakeWriter};
use crate::time::Cycle;
use std::collections::VecDeque;

#[derive(Clone)]
pub struct Overdub {
    /// The old take's lines that are still to be copied.
    lines: VecDeque<String>,
}

fn cycle_of(line: &str) -> Cycle {
    line.split(' ').next().and_then(|cycle| cycle.parse().ok()).unwrap_or(0)
}

fn kind_of(line: &str) -> &str {
    line.split(' ').nth(1).unwrap_or_default()
}

impl Overdub {
    /// `bytes` are those of a take that reads well.
    pub fn new(bytes: &[u8]) -> Self {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        let mut lines: VecDeque<String> = lines.map(String::from).collect();
        // A line that a crash cut short is forgiven only at the very end of a take.
        if !text.ends_with(['\n', '\r']) && take::read(format!("{text}\n").as_bytes()).is_err() {
            lines.pop_back();
        }
        lines.retain(|line| kind_of(line) != "time");
        Self { lines }
    }

    /// What to write for an entry. At one cycle the new inputs come first, as they did when it was played.
    pub fn lines(&mut self, entry: Entry, writer: &mut TakeWriter) -> String {
        match entry {
            Entry::Start(..) => self.copy(self.opening_length()),
            Entry::Input(at, _) | Entry::Time(at) => {
                let earlier = self.lines.iter().take_while(|line| cycle_of(line) < at).count();
                self.copy(earlier) + &writer.lines(entry)
            }
        }
    }

    /// The lines up to the state, or else up to the first song.
    fn opening_length(&self) -> usize {
        let first = |kind| self.lines.iter().position(|line| kind_of(line) == kind);
        first("state").or(first("song")).map_or(0, |last| last + 1)
    }

    fn copy(&mut self, count: usize) -> String {
        self.lines.drain(..count).map(|line| line + "\n").collect()
    }
}
