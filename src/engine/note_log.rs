//! Writing down the notes that a sequencer plays, for a piano roll.

use super::Performance;
use super::sequencer::{Sequencer, Wants};
use crate::chips::Voice;
use crate::error::Result;
use crate::grid::Place;
use crate::sound::Note;
use crate::time::Cycle;

pub struct PlayedNote {
    pub voice: Voice,
    pub note: Note,
    /// In ticks from the start.
    pub start: f64,
    pub end: f64,
}

impl PlayedNote {
    pub fn source(&self) -> Option<Place> {
        self.note.source()
    }
}

/// A beat that was played.
pub struct PlayedBeat {
    /// In ticks from the start.
    pub start: f64,
    /// The number of the bar, if it is that bar's first.
    pub bar: Option<u64>,
}

#[derive(Default)]
pub struct NoteLog {
    /// In the order in which they start.
    pub notes: Vec<PlayedNote>,
    /// For each voice, the serial of the note that it holds, and its place in `notes`.
    held: [Option<(u64, usize)>; Voice::COUNT],
}

impl NoteLog {
    /// Plays the rest of a tick that has `began`, and counts it as tick number `tick`.
    pub(super) fn finish_tick(&mut self, sequencer: &mut Sequencer, tick: u64, began: Cycle) {
        let ends = sequencer.next_tick().cycle();
        let mut now = began;
        while now < ends {
            sequencer.run_until(now + 1);
            self.note_voices(
                sequencer,
                tick as f64 + (now - began) as f64 / (ends - began) as f64,
                (tick + 1) as f64,
            );
            now = sequencer.next_step().max(now + 1);
        }
        sequencer.run_until(ends);
        sequencer.state.driver.writes().clear();
    }

    /// A note that is still held is taken to last until `tick_end`, for now.
    fn note_voices(&mut self, sequencer: &Sequencer, time: f64, tick_end: f64) {
        for (voice, known) in Voice::ALL.into_iter().zip(&mut self.held) {
            let held = sequencer.state.driver.held(voice);
            if let Some((serial, index)) = *known {
                let played = &mut self.notes[index];
                if held.is_some_and(|held| {
                    held.serial == serial && held.note.pitches().eq(played.note.pitches())
                }) {
                    played.end = tick_end;
                    continue;
                }
                played.end = time;
            }
            *known = held.map(|held| (held.serial, self.notes.len()));
            if let Some(held) = held {
                self.notes.push(PlayedNote { voice, note: held.note.clone(), start: time, end: tick_end });
            }
        }
    }
}

impl Performance {
    /// All that it plays before a cycle, whatever it jumps to or is given. `go_on` is asked at each tick.
    pub fn notes_and_beats(
        &self,
        end: Cycle,
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<(Vec<PlayedNote>, Vec<PlayedBeat>)> {
        let mut sequencer = self.sequencer(Wants { sound: true, ..Wants::default() });
        let mut log = NoteLog::default();
        let mut beats = Vec::new();
        while sequencer.next_tick().cycle() < end {
            go_on()?;
            let tick = sequencer.counts.elapsed;
            let began = sequencer.next_tick().cycle();
            sequencer.run_until(began + 1);
            let bar = sequencer.bar_shown();
            if sequencer.state.playing && bar.is_on_beat(sequencer.song.meter) {
                beats.push(PlayedBeat { start: tick as f64, bar: (bar.tick == 0).then_some(bar.number) });
            }
            log.finish_tick(&mut sequencer, tick, began);
        }
        Ok((log.notes, beats))
    }
}
