//! The notes of a song, found by playing a copy of it in silence, a little at a time.

use super::note_log::{NoteLog, PlayedNote};
use super::sequencer::{Sequencer, Wants};
use super::state::State;
use crate::command::{Command, Timed, Wait};
use crate::eval::tune::words::Word;
use crate::grid::Grid;
use crate::song::Song;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a tick costs besides its operators, counted in operators.
const WORK_OF_A_TICK: u64 = 60;
const LABELLED: [Word; 3] = [Word::Chords, Word::Metre, Word::Tempo];
const CELLS_TO_AN_OPERATOR: u64 = 32;

/// For a tick that starts a bar, what a performer stored in parts' variables there.
pub type Switches = BTreeMap<u64, Vec<(u8, char)>>;

pub struct Preview {
    sequencer: Sequencer,
    switches: Switches,
    log: NoteLog,
    /// For each tick so far, a bit for each variable that holds `-`.
    silenced: Vec<u64>,
    /// The chord, the tempo and so on, as they are written, at each tick where one changes.
    pub labels: Vec<(f64, String)>,
    last_labels: [String; LABELLED.len() + 1],
}

impl Preview {
    /// `grid` stands in for the song's own.
    pub fn new(song: Arc<Song>, grid: Grid, switches: Switches) -> Self {
        let state = State::new(&song, grid);
        // An Orca patch gives the driver no notes unless sound is wanted.
        let sequencer = Sequencer::resume(song, state, Wants { sound: true, ..Wants::default() });
        Self {
            sequencer,
            switches,
            log: NoteLog::default(),
            silenced: Vec::new(),
            labels: Vec::new(),
            last_labels: Default::default(),
        }
    }

    /// In the order in which they start.
    pub fn notes(&self) -> &[PlayedNote] {
        &self.log.notes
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
            work += WORK_OF_A_TICK + scanning + std::mem::take(&mut self.sequencer.counts.operators_run);
        }
    }

    fn note_labels(&mut self, t: u64) {
        let sequencer = &self.sequencer;
        let bar = sequencer.bar_shown();
        let words = sequencer.words(bar);
        let written =
            LABELLED.map(|word| Some(words.of_song(word, bar.into())?.text(&sequencer.state.source)));
        let moved = Some(sequencer.transposition()).filter(|by| *by != 0).map(|by| format!("{by:+}"));
        let mut changes = Vec::new();
        for (text, last) in
            written.into_iter().chain([moved]).map(Option::unwrap_or_default).zip(&mut self.last_labels)
        {
            if std::mem::replace(last, text.clone()) != text && !text.is_empty() {
                changes.push(text);
            }
        }
        self.labels.extend((!changes.is_empty()).then(|| (t as f64, changes.join(" "))));
    }

    fn play_tick(&mut self) {
        let t = self.reached();
        for (name, cell) in self.switches.get(&t).into_iter().flatten() {
            let timed = Timed { command: Command::Set(*name, *cell), wait: Wait::Bar };
            self.sequencer.state.enqueue(timed, &mut self.sequencer.warnings);
        }
        self.sequencer.state.playing = true;
        let began = self.sequencer.next_tick().cycle();
        self.sequencer.run_until(began + 1);
        self.note_labels(t);
        // Each tick is played once, in order, wherever the song itself may jump or stop.
        let stayed_on_course = self.sequencer.state.t == t + 1;
        if !stayed_on_course {
            self.sequencer.state.jump(t + 1);
            self.sequencer.state.cut_notes();
        }
        self.log.finish_tick(&mut self.sequencer, t, began);
        self.silenced.push(self.sequencer.state.machine.variables.silenced());
    }
}
