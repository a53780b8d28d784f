//! What happens between ticks: commands, the schedule, cues, loops and changes of song.

use super::sequencer::Sequencer;
use crate::command::{Command, Timed, Wait};
use crate::eval::Machine;
use crate::grid::Place;
use crate::grid::cell::BANG;
use crate::picture::Screen;
use crate::song::{Action, Song};
use crate::time::{BPM, Decimal, SWING};
use std::sync::Arc;

const LONGEST_QUEUE: usize = 256;

impl Sequencer {
    pub(super) fn enqueue(&mut self, timed: Timed) {
        if self.state.queue.len() >= LONGEST_QUEUE {
            self.warn(format!("more than {LONGEST_QUEUE} commands are waiting; the newest are dropped"));
        } else if timed.wait == Wait::Now || !self.state.queue.contains(&timed) {
            self.state.queue.push(timed);
        }
    }

    /// Applies all that is due before the scan of tick `t`.
    pub(super) fn prepare(&mut self) {
        self.jumped = false;
        // A bit for each variable.
        let mut set_by_hand = 0;
        if !self.state.queue.is_empty() {
            self.obey_queue(Wait::Now);
            for (wait, ticks) in
                [(Wait::Beat, self.song.meter.ticks_per_beat), (Wait::Bar, self.song.meter.ticks_per_bar())]
            {
                if self.state.t.is_multiple_of(ticks) {
                    set_by_hand |= self.obey_queue(wait);
                }
            }
        }
        if let Some(target) = self.state.gliding_to {
            let bpm = self.state.tempo.bpm.value();
            self.state.tempo.bpm = Decimal::clamped(target.value().clamp(bpm - 1.0, bpm + 1.0), BPM);
        }
        if self.is_on_bar() {
            self.land_held_edits();
        }
        self.refresh_tunes();
        self.go_round_again();
        self.leave_section();
        let span = self.span();
        if self.is_on_bar() {
            // A song that loops, or has no length of its own, waits for the performer.
            let is_over = span.has_ended && self.extent.is_stated && span.loop_tick.is_none();
            self.hand_over(is_over);
        }
        if let Some(start) = span.loop_tick.filter(|_| span.has_ended && !self.jumped) {
            self.state.section = None;
            self.state.t = start;
            self.jumped = true;
            self.state.prepared = false;
        }
        // A cue that jumps clears `prepared`, so the bar that it jumps to has its turn.
        while self.is_on_bar() && !self.state.prepared {
            self.state.prepared = true;
            self.refresh_tunes();
            self.enter_section(set_by_hand);
            self.begin_bar(set_by_hand);
            // A cue's `next` means this bar.
            if self.state.transitions.handover.is_some() {
                self.hand_over(false);
            }
        }
        // After a jump to the middle of a bar.
        self.enter_section(set_by_hand);
    }

    /// At the end of the bars that are being repeated, goes back to their start.
    fn go_round_again(&mut self) {
        let Some((first, last)) =
            self.state.repeat.filter(|_| !self.jumped && !self.state.prepared && self.takes_jumps())
        else {
            return;
        };
        if self.state.t == self.song.meter.start_of(last.saturating_add(1)) {
            self.jumped = true;
            self.jump(self.song.meter.start_of(first));
        }
    }

    fn takes_jumps(&self) -> bool {
        self.course.as_ref().is_none_or(|course| course.takes_jumps)
    }

    fn is_on_bar(&self) -> bool {
        self.state.t.is_multiple_of(self.song.meter.ticks_per_bar())
    }

    /// Gives a bit for each variable that it changed.
    fn obey_queue(&mut self, wait: Wait) -> u64 {
        // A `restart` empties the queue, so what is due is taken out first.
        let mut due = std::mem::take(&mut self.due_commands);
        due.extend(self.state.queue.extract_if(.., |timed| timed.wait == wait));
        let mut changed = 0;
        for Timed { command, .. } in due.drain(..) {
            changed |= command.variable().and_then(|name| 1u64.checked_shl(name.into())).unwrap_or(0);
            let cuts_in = wait == Wait::Beat && matches!(command, Command::Next(_));
            self.obey(command);
            if cuts_in {
                self.hand_over(false);
            }
        }
        self.due_commands = due;
        changed
    }

    /// A variable that a performer had waiting for this bar is not overruled by the schedule.
    fn begin_bar(&mut self, set_by_hand: u64) {
        let song = self.song.clone();
        let bar = song.meter.bar_of(self.state.t);
        for (name, cell) in song.arrangement.stores_at(bar).filter(|(name, _)| set_by_hand >> name & 1 == 0) {
            self.state.machine.variables.set(name, cell);
        }
        for cue in song.arrangement.cues.get(&bar).into_iter().flatten() {
            if cue.is_open(&self.state.machine.variables) {
                self.run_cue(cue);
            }
        }
    }

    fn run_cue(&mut self, cue: &Action) {
        for timed in cue.commands.iter().cloned() {
            if timed.wait == Wait::Now { self.obey(timed.command) } else { self.enqueue(timed) }
        }
    }

    pub(super) fn obey(&mut self, command: Command) {
        if command.moves_the_playhead() {
            if self.jumped || !self.takes_jumps() {
                return;
            }
            self.jumped = true;
        }
        let now = self.state.now;
        let state = &mut self.state;
        let variables = &mut state.machine.variables;
        let t = state.t;
        match command {
            Command::Play => state.playing = true,
            Command::Stop => {
                state.playing = false;
                state.outbound.stop_clock(now);
                self.land_held_edits();
                self.cut_notes();
            }
            Command::Step => state.stepping = true,
            Command::Restart => self.restart(),
            Command::Panic => {
                state.transitions.hushes_echo = true;
                self.cut_notes();
            }
            Command::RampBpm(bpm, bars) => self.ramp_tempo(bpm, bars),
            Command::Level(level, bars) => self.move_fader(level, bars),
            Command::NudgeLevel(change) => self.move_fader(self.state.transitions.fader.level() + change, 0),
            Command::Turn(knob, voice, amount) => state.transitions.knobs.set(voice, knob, amount),
            Command::Blackout => state.transitions.is_black ^= true,
            Command::Clear => state.screen.clear_all(),
            Command::Next(handover) => state.transitions.handover = self.next_song.as_ref().map(|_| handover),
            Command::Phase(milliseconds) => self.shift_phase(milliseconds),
            Command::Bar(bar) => {
                let last_bar = self.last_bar();
                self.jump(self.song.meter.start_of(bar.min(last_bar)));
            }
            Command::Repeat(bars) => state.repeat = bars,
            Command::Frame(frame) => self.jump(frame.min(u32::MAX.into())),
            Command::Skip(frames) => self.jump(t.saturating_add_signed(frames).min(u32::MAX.into())),
            // A take is text that someone may have changed, so its numbers are held to their ranges again.
            Command::Bpm(bpm) => {
                state.tempo.bpm = Decimal::clamped(bpm.value(), BPM);
                state.gliding_to = None;
                state.transitions.tempo_ramp = None;
            }
            Command::NudgeBpm(millionths) => {
                let bpm = state.tempo.bpm.value() + f64::from(millionths) / 1e6;
                state.tempo.bpm = Decimal::clamped(bpm, BPM);
                state.gliding_to = None;
                state.transitions.tempo_ramp = None;
            }
            Command::FirstKnob(controller) => state.machine.first_knob = Some(controller),
            Command::GlideBpm(bpm) => state.gliding_to = Some(bpm),
            Command::Swing(swing) => state.tempo.swing = Decimal::clamped(swing.value(), SWING),
            Command::Set(name, cell) => variables.set(name, cell),
            Command::Add(name, amount) => variables.add(name, amount),
            Command::Toggle(name) => variables.toggle(name),
            Command::Bang(name) => {
                variables.set(name, BANG);
                state.banged.retain(|other| *other != name);
                state.banged.push(name);
            }
            Command::Mute(voice) => state.driver.toggle_mute(voice, now),
            Command::Solo(voice) => state.driver.toggle_solo(voice, now),
            Command::Write(text, Place { x, y }) => {
                let cells = (x.min(crate::grid::LIMIT)..).zip(text.chars());
                cells.for_each(|(x, cell)| state.machine.write(Place::new(x, y), cell));
            }
        }
    }

    pub(super) fn jump(&mut self, t: u64) {
        self.state.t = t;
        self.state.prepared = false;
        self.state.section = None;
        self.state.outbound.stop_clock(self.state.now);
    }

    pub(super) fn cut_notes(&mut self) {
        self.state.machine.cues.clear();
        self.state.driver.cut(self.state.now);
        self.state.outbound.end_notes(self.state.now, |_| true);
    }

    pub(super) fn restart(&mut self) {
        self.cut_notes();
        self.jump(0);
        self.tunes_are_stale = true;
        let state = &mut self.state;
        state.machine = Machine::new(state.source.clone(), self.song.dialect);
        state.driver.restart(state.now);
        state.screen = Screen::new();
        state.tempo = self.song.tempo;
        state.gliding_to = None;
        state.transitions.tempo_ramp = None;
        state.transitions.knobs = Default::default();
        state.transitions.fader.undo_fade_out();
        state.queue.clear();
        state.banged.clear();
    }

    pub(super) fn start_song(&mut self, song: Arc<Song>) {
        self.state.source = song.grid.clone();
        self.state.held_edits.clear();
        self.state.repeat = None;
        self.state.transitions.handover = None;
        self.state.driver.clear_mutes();
        self.adopt(song);
        self.seeker = None;
        self.jumped = true;
        self.songs_started += 1;
        self.restart();
    }
}
