//! The synth thread. It owns the engine, keeps the output filled, and is the one door by which inputs come in.

use super::Notice;
use super::clock::{self, MILLISECOND, SECOND};
use super::controls::{Binding, Controls, Outcome};
use super::follower::Follower;
use super::gear_config::Keyboard;
use super::output::Output;
use super::playlist::{Cue, Playlist};
use super::recorder::{Piece, Recorder};
use super::sender::{self, Outgoing};
use crate::apu::LEAD_IN;
use crate::engine::{Change, Engine, Input, Snapshot};
use crate::player::Report;
use crate::take::Entry;
use crate::time::{CPU_HZ, Cycle, Exact};
use crossbeam_channel::{Receiver, Sender};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(2);
/// A seek gets this much of each turn, and the thread then waits no longer than `SEEKING_POLL`.
const SEEKING_TIME: i64 = MILLISECOND;
const SEEKING_POLL: Duration = Duration::from_micros(500);
const RESTING_POLL: Duration = Duration::from_millis(100);
const REST_AFTER: i64 = 2 * SECOND;
/// So that no stream of messages can keep the engine from its work.
const MOST_MESSAGES_A_TURN: usize = 64;
const FASTEST_REPORTS: Cycle = CPU_HZ / 120;
const SCOPE_REPORTS: Cycle = CPU_HZ / 60;
const RECORDING_PIECE: Cycle = CPU_HZ / 4;

pub enum Message {
    /// For the song at this place in the set list.
    Editor(Input, usize),
    Outside(Input),
    Midi(i64, Vec<u8>),
    MidiGone,
    Learn(Binding, String),
    Keyboard(Keyboard),
    Device(Option<String>),
    Record(Recorder),
    StopRecording,
    Quit,
}

#[derive(Default)]
pub struct Gauges {
    pub is_silent: AtomicBool,
    pub is_recording: AtomicBool,
    pub underruns: AtomicU64,
}

/// What the studio talks through.
pub struct Lines {
    pub messages: Receiver<Message>,
    pub notices: Sender<Notice>,
    pub outgoing: Sender<Outgoing>,
    /// Each with the time at which it is heard.
    pub reports: Option<Sender<(i64, Report)>>,
    pub gauges: Arc<Gauges>,
}

#[derive(Default)]
pub struct Duties {
    pub controls: Controls,
    pub follower: Option<Follower>,
    pub playlist: Option<Playlist>,
    /// Recorders that have not begun yet.
    pub new_recorders: Vec<Recorder>,
    /// Applied at the very start.
    pub first_inputs: Vec<Input>,
}

pub struct SynthThread {
    engine: Engine,
    output: Output,
    lines: Lines,
    duties: Duties,
    recorders: Vec<Recorder>,
    unrecorded: Vec<f32>,
    recorded_until: Cycle,
    /// When cycle 0 is heard, if the present pace had always held.
    zero_heard: i64,
    /// The playing song's place in the set list, the cued song's, and how many had started when last seen.
    documents: (usize, usize, u64),
    inputs_seen: u64,
    last_report: Option<(Snapshot, u64)>,
    start: Exact,
    samples_made: u64,
    end: Option<Exact>,
}

fn nanoseconds(cycle: Cycle) -> i64 {
    clock::nanoseconds(cycle, CPU_HZ)
}

impl SynthThread {
    pub fn new(engine: Engine, output: Output, lines: Lines, duties: Duties) -> Self {
        let (recorders, unrecorded, zero_heard, documents, inputs_seen, last_report, samples_made, end) =
            Default::default();
        let recorded_until = engine.now();
        let start = Exact::from_cycle(engine.now());
        Self {
            engine,
            output,
            lines,
            duties,
            recorders,
            unrecorded,
            recorded_until,
            zero_heard,
            documents,
            inputs_seen,
            last_report,
            start,
            samples_made,
            end,
        }
    }

    fn now(&self) -> Cycle {
        self.engine.now()
    }

    pub fn run(mut self) {
        clock::run_this_thread_in_real_time();
        self.duties.playlist.iter_mut().for_each(|playlist| playlist.begin(&self.engine));
        self.begin_recordings();
        std::mem::take(&mut self.duties.first_inputs).into_iter().for_each(|input| self.apply(input));
        let mut over_at = None;
        let mut last_busy = clock::now();
        while over_at.is_none_or(|time| clock::now() < time) {
            self.output.tend();
            if self.output.rate != self.engine.rate() {
                self.flush_recordings();
                self.samples_made = (Exact::from_cycle(self.now()) - self.start).samples(self.output.rate);
                self.engine.set_rate(self.output.rate);
            }
            // A song too heavy for the machine never fills the output, and must still hear its messages.
            let deadline = clock::now() + 20 * MILLISECOND;
            while self.output.wants_more() && clock::now() < deadline {
                if self.samples_left() == Some(0) {
                    over_at.get_or_insert(self.output.next_heard() + 50 * MILLISECOND);
                    self.output.push(&[0.0; crate::apu::BLOCK_SAMPLES]);
                } else {
                    self.make_block();
                }
            }
            self.work_on_seek();
            self.show_gauges();
            let is_resting = self.output.rest(clock::now() - last_busy > REST_AFTER);
            let poll = if self.engine.is_seeking() { SEEKING_POLL } else { POLL };
            let first = self.lines.messages.recv_timeout(if is_resting { RESTING_POLL } else { poll }).ok();
            if first.is_some() || self.needs_time_to_pass() {
                last_busy = clock::now();
                self.output.rest(false);
            }
            let messages: Vec<Message> =
                first.into_iter().chain(self.lines.messages.try_iter()).take(MOST_MESSAGES_A_TURN).collect();
            if !messages.into_iter().all(|message| self.handle(message)) {
                break;
            }
        }
        self.flush_recordings();
    }

    /// The output is full, so there is time to spare.
    fn work_on_seek(&mut self) {
        let deadline = clock::now() + SEEKING_TIME;
        while self.engine.seek_ahead() {
            if clock::now() >= deadline {
                return;
            }
        }
        // A take that is being replayed has its own landings.
        if self.engine.is_seeking() && self.duties.playlist.is_none() {
            self.apply(Input::Land);
        }
    }

    fn needs_time_to_pass(&self) -> bool {
        let is_still = |(last, _): &(Snapshot, u64)| !last.playing && last.is_silent();
        !self.last_report.as_ref().is_some_and(is_still)
            || self.engine.is_seeking()
            || self.duties.follower.is_some()
            || !self.recorders.is_empty()
    }

    fn samples_left(&self) -> Option<u64> {
        Some((self.end? - self.start).samples(self.engine.rate()).saturating_sub(self.samples_made))
    }

    fn make_block(&mut self) {
        match self.duties.playlist.as_mut().and_then(|playlist| playlist.cue(&self.engine)) {
            Some(Cue::Next(input)) => self.apply(input),
            Some(Cue::EndAt(end)) => {
                self.engine.end_at(end.cycle());
                self.end = Some(end);
            }
            None => {}
        }
        self.begin_recordings();
        let left = self.samples_left().unwrap_or(u64::MAX);
        let lead_in = LEAD_IN as i64 * SECOND / i64::from(self.engine.rate());
        self.zero_heard = self.output.next_heard() + lead_in - nanoseconds(self.now());
        let block = self.engine.next_block();
        let block = &block[..left.min(block.len() as u64) as usize];
        self.output.push(block);
        self.samples_made += block.len() as u64;
        if self.recorders.iter().any(|recorder| !recorder.is_take) {
            self.unrecorded.extend_from_slice(block);
        }
        for (at, event) in self.engine.take_gear_events() {
            self.lines.outgoing.send(Outgoing::GearEvent(self.zero_heard + nanoseconds(at), event)).ok();
        }
        for warning in self.engine.take_warnings() {
            self.lines.notices.send(Notice::Problem(warning)).ok();
        }
        if self.now() >= self.recorded_until + RECORDING_PIECE {
            self.flush_recordings();
        }
        self.report();
    }

    fn document(&mut self) -> usize {
        let (playing, cued, started) = &mut self.documents;
        if std::mem::replace(started, self.engine.songs_started()) != self.engine.songs_started() {
            *playing = *cued;
        }
        *playing
    }

    fn report(&mut self) {
        let document = self.document();
        let last = self.last_report.as_ref();
        let is_due = last.is_none_or(|(last, inputs_seen)| {
            let has_changed = last.is_behind(&self.engine) || *inputs_seen != self.inputs_seen;
            self.now() - last.now
                >= if has_changed {
                    FASTEST_REPORTS
                } else if last.is_silent() {
                    Cycle::MAX
                } else {
                    SCOPE_REPORTS
                }
        });
        // While the window is stalled, reports are simply not made.
        if let Some(reports) = self.lines.reports.as_ref().filter(|reports| is_due && !reports.is_full()) {
            let snapshot = self.engine.snapshot(last.map(|(last, _)| last));
            let report = Report { snapshot: snapshot.clone(), inputs_seen: self.inputs_seen, document };
            reports.try_send((self.zero_heard + nanoseconds(self.now()), report)).ok();
            self.last_report = Some((snapshot, self.inputs_seen));
        }
    }

    fn show_gauges(&mut self) {
        let gauges = &self.lines.gauges;
        let heard_now = self.cycle_heard_at(clock::now());
        gauges.is_silent.store(self.output.is_silent(), Relaxed);
        gauges.underruns.store(self.output.underruns, Relaxed);
        gauges.is_recording.store(!self.recorders.is_empty(), Relaxed);
        if self.duties.follower.as_mut().is_some_and(|follower| follower.has_just_lost_the_clock(heard_now)) {
            self.lines
                .notices
                .send(Notice::Problem("the MIDI clock has stopped; playing on at its last tempo".into()))
                .ok();
        }
    }

    fn cycle_heard_at(&self, time: i64) -> f64 {
        (time - self.zero_heard) as f64 * CPU_HZ as f64 / SECOND as f64
    }

    fn apply(&mut self, input: Input) {
        let now = self.now();
        // What comes while the last sound drains is past the take's end.
        if self.end.is_some_and(|end| now > end.cycle()) {
            return;
        }
        self.record(true, || Piece::Entry(Entry::Input(now, input.clone())));
        self.engine.apply(input);
    }

    /// Gives false when it is time to stop.
    fn handle(&mut self, message: Message) -> bool {
        match message {
            Message::Editor(input, document) => {
                self.inputs_seen += 1;
                let is_current = document == self.document();
                match input {
                    Input::Song(Change::Now | Change::OnBar | Change::AtEnd, _) => {
                        self.documents.1 = document
                    }
                    // It was made for a song that has ended since.
                    Input::Edit(_) | Input::EditOnBar(_) | Input::Song(..) if !is_current => return true,
                    _ => {}
                }
                self.apply(input);
            }
            Message::Outside(input) => self.apply(input),
            Message::Midi(time, bytes) => self.hear_midi(time, &bytes),
            Message::MidiGone => {
                self.duties.controls.let_go().into_iter().for_each(|outcome| self.act_on(outcome))
            }
            Message::Learn(binding, line) => self.duties.controls.learning = Some((binding, line)),
            Message::Keyboard(keyboard) => self.duties.controls.keyboard = keyboard,
            Message::Device(name) => self.output.change_device(name),
            Message::Record(recorder) => self.duties.new_recorders.push(recorder),
            Message::StopRecording => {
                self.flush_recordings();
                self.recorders.clear();
            }
            Message::Quit => return false,
        }
        true
    }

    fn hear_midi(&mut self, time: i64, bytes: &[u8]) {
        let at = self.cycle_heard_at(time);
        match (sender::parse_sync(bytes), &mut self.duties.follower, bytes) {
            (Some(sync), Some(follower), _) => {
                follower.hear(sync, at).into_iter().for_each(|input| self.apply(input))
            }
            (None, _, &[status, first, second]) => {
                self.duties
                    .controls
                    .hear([status, first, second])
                    .into_iter()
                    .for_each(|outcome| self.act_on(outcome));
            }
            _ => {}
        }
    }

    fn act_on(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Input(input) => self.apply(input),
            Outcome::KeyDown(key) => drop(self.lines.notices.send(Notice::KeyDown(key))),
            Outcome::Learnt(control, line) => drop(self.lines.notices.send(Notice::Learnt(control, line))),
        }
    }

    /// A seek in progress is not part of the saved state, so a take waits for it to arrive.
    fn begin_recordings(&mut self) {
        if self.duties.new_recorders.is_empty() || self.engine.is_seeking() {
            return;
        }
        self.flush_recordings();
        for recorder in std::mem::take(&mut self.duties.new_recorders) {
            let opening = if recorder.is_take { Entry::opening(&self.engine) } else { Vec::new() };
            opening.into_iter().for_each(|entry| drop(recorder.pieces.send(Piece::Entry(entry))));
            self.recorders.push(recorder);
        }
    }

    /// A recorder whose disk has failed has said so, and is dropped.
    fn record(&mut self, takes: bool, piece: impl Fn() -> Piece) {
        self.recorders.retain(|recorder| recorder.is_take != takes || recorder.pieces.send(piece()).is_ok());
    }

    fn flush_recordings(&mut self) {
        let sound = std::mem::take(&mut self.unrecorded);
        let rate = self.engine.rate();
        let reached = self.end.map_or(self.now(), |end| self.now().min(end.cycle()));
        self.record(false, || Piece::Sound(sound.clone(), rate));
        self.record(true, || Piece::Entry(Entry::Time(reached)));
        self.recorded_until = self.now();
    }
}
