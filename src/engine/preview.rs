//! The notes of a song, found by playing a copy of it in silence, a little at a time.

use super::sequencer::{Sequencer, State, Wants};
use crate::apu::Voice;
use crate::command::{Command, Timed, Wait};
use crate::grid::{Grid, Place};
use crate::song::Song;
use crate::sound::Note;
use crate::time::Cycle;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a tick costs besides its operators, counted in operators.
const WORK_OF_A_TICK: u64 = 60;
const CELLS_TO_AN_OPERATOR: u64 = 32;

pub struct PlayedNote {
    pub voice: Voice,
    pub note: Note,
    /// In ticks from the song's start.
    pub start: f64,
    pub end: f64,
}

impl PlayedNote {
    pub fn source(&self) -> Option<Place> {
        self.note.source()
    }
}

/// For a tick that starts a bar, what a performer stored in parts' variables there.
pub type Switches = BTreeMap<u64, Vec<(u8, char)>>;

pub struct Preview {
    sequencer: Sequencer,
    switches: Switches,
    /// In the order in which they start.
    pub notes: Vec<PlayedNote>,
    /// For each voice, the serial of the note that it holds, and its place in `notes`.
    held: [Option<(u64, usize)>; Voice::COUNT],
    /// For each tick so far, a bit for each variable that holds `-`.
    silenced: Vec<u64>,
}

impl Preview {
    /// `grid` stands in for the song's own.
    pub fn new(song: Arc<Song>, grid: Grid, switches: Switches) -> Self {
        let state = State::new(&song, grid);
        // An Orca patch gives the driver no notes unless sound is wanted.
        let sequencer = Sequencer::resume(song, state, Wants { sound: true, ..Wants::default() });
        Self { sequencer, switches, notes: Vec::new(), held: [None; Voice::COUNT], silenced: Vec::new() }
    }

    /// How many ticks are known.
    pub fn reached(&self) -> u64 {
        self.silenced.len() as u64
    }

    /// A bit for each variable that holds `-` at a tick, if that is known.
    pub fn silenced_at(&self, t: u64) -> Option<u64> {
        self.silenced.get(t as usize).copied()
    }

    /// Plays on towards a tick, and stops early after about as much work as `most_operators` are.
    pub fn advance(&mut self, until: u64, most_operators: u64) {
        let scanning = self.sequencer.state.source.cells().len() as u64 / CELLS_TO_AN_OPERATOR;
        let mut work = 0;
        while self.reached() < until && work < most_operators {
            self.play_tick();
            work += WORK_OF_A_TICK + scanning + std::mem::take(&mut self.sequencer.operators_run);
        }
    }

    fn play_tick(&mut self) {
        let t = self.reached();
        for (name, cell) in self.switches.get(&t).into_iter().flatten() {
            self.sequencer.enqueue(Timed { command: Command::Set(*name, *cell), wait: Wait::Bar });
        }
        self.sequencer.state.playing = true;
        let began = self.sequencer.next_tick().cycle();
        self.sequencer.run_until(began + 1);
        // Each tick is played once, in order, wherever the song itself may jump or stop.
        let stayed_on_course = self.sequencer.state.t == t + 1;
        if !stayed_on_course {
            self.sequencer.jump(t + 1);
            self.sequencer.cut_notes();
        }
        let ends = self.sequencer.next_tick().cycle();
        let mut now = began;
        while now < ends {
            self.sequencer.run_until(now + 1);
            self.note_voices(t as f64 + (now - began) as f64 / (ends - began) as f64, (t + 1) as f64);
            let state = &self.sequencer.state;
            let next_cue = state.machine.cues.last().map_or(Cycle::MAX, |cue| cue.at);
            now = next_cue.min(state.driver.next_due()).max(now + 1);
        }
        self.sequencer.run_until(ends);
        self.sequencer.state.driver.writes().clear();
        self.silenced.push(self.sequencer.state.machine.variables.silenced());
    }

    /// A note that is still held is taken to last until `tick_end`, for now.
    fn note_voices(&mut self, time: f64, tick_end: f64) {
        for (voice, known) in Voice::ALL.into_iter().zip(&mut self.held) {
            let held = self.sequencer.state.driver.held(voice);
            if let Some((serial, index)) = *known {
                let played = &mut self.notes[index];
                if held.is_some_and(|held| held.serial == serial && held.note.pitch == played.note.pitch) {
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
