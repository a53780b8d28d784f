//! Passing on what a tick's operators asked of the world beyond the chip and the screen.

use super::outbound::GearEvent;
use super::state::State;
use super::warnings::Warnings;
use crate::command::{Command, Timed};
use crate::eval::{Dialect, Signal, Signals};
use crate::grid::Place;
use crate::song::Song;
use crate::sound::midi_router::{self, MidiNote};
use std::collections::BTreeMap;

const MOST_KNOWN_COMMANDS: usize = 1024;

/// Each text's command, or the place where it was last refused, since one may be banged on every tick.
#[derive(Default)]
struct CommandCache(BTreeMap<Vec<char>, Result<Timed, Place>>);

impl CommandCache {
    fn read(
        &mut self,
        text: &[char],
        place: Place,
        dialect: Dialect,
        warnings: &mut Warnings,
    ) -> Option<Timed> {
        match self.0.get(text) {
            Some(Ok(timed)) => return Some(timed.clone()),
            Some(Err(refused_at)) if *refused_at == place => return None,
            _ => {}
        }
        let read = dialect.read_command(&String::from_iter(text));
        if let Some(error) = read.as_ref().err().filter(|_| !text.is_empty()) {
            warnings.add(format!("{place} of the grid: {error}"));
        }
        if self.0.len() >= MOST_KNOWN_COMMANDS {
            self.0.clear();
        }
        let timed = read.ok();
        self.0.insert(text.to_vec(), timed.clone().ok_or(place));
        timed
    }
}

/// Its lists are empty between ticks. They are kept so that a tick allocates nothing.
pub struct Relay {
    pub signals: Signals,
    /// An Orca patch's.
    midi_notes: Vec<MidiNote>,
    commands: CommandCache,
}

impl Relay {
    pub fn new() -> Self {
        let signals = Signals { list: Vec::with_capacity(64), texts: Vec::with_capacity(256) };
        Self { signals, midi_notes: Vec::new(), commands: CommandCache::default() }
    }

    /// Another dialect reads commands differently.
    pub fn forget_commands(&mut self) {
        self.commands.0.clear();
    }

    /// `plays_notes` is whether an Orca patch's notes go to the chip, and `has_gear` whether anything goes to other gear.
    pub fn pass_on(
        &mut self,
        state: &mut State,
        song: &Song,
        plays_notes: bool,
        has_gear: bool,
        warnings: &mut Warnings,
    ) {
        let now = state.now;

        let signals = &mut self.signals;
        signals.order_as(song.dialect);
        self.midi_notes.clear();
        for signal in signals.list.drain(..) {
            let outbound = &mut state.outbound;
            match signal {
                Signal::Command(text, place) => {
                    match self.commands.read(&signals.texts[text], place, song.dialect, warnings) {
                        Some(Timed { command: Command::Step, .. }) if state.playing => {}
                        Some(Timed { command: Command::FirstKnob(controller), .. }) => {
                            state.machine.first_knob = Some(controller)
                        }
                        Some(timed) => state.enqueue(timed, warnings),
                        None => {}
                    }
                }
                Signal::PartSilenced(part) => {
                    state.driver.release_where(now, |_, note| note.part == Some(part));
                    outbound.end_notes(now, |held| held.part == Some(part));
                }
                Signal::NoteOn { note, from, part } => {
                    self.midi_notes.extend(plays_notes.then_some(note));
                    if has_gear {
                        outbound.start_note(note, from, part, now);
                    }
                }
                _ if !has_gear => {}
                Signal::NoteOff { from } => outbound.end_notes(now, |held| held.from == from),
                Signal::Midi(message) => outbound.events.push((now, GearEvent::Midi(message))),
                Signal::Knob { status, knob, value } => {
                    if let Some(controller) = state.machine.controller(knob) {
                        outbound.events.push((now, GearEvent::Midi([status, controller, value])));
                    }
                }
                Signal::Osc(path, cells) => {
                    let values = signals.texts[cells].iter().map(|cell| song.dialect.osc_value(*cell));
                    outbound
                        .events
                        .push((now, GearEvent::Osc { path: format!("/{path}"), values: values.collect() }));
                }
                Signal::Udp(text) => {
                    outbound.events.push((now, GearEvent::Udp(signals.texts[text].iter().collect())))
                }
            }
        }
        signals.texts.clear();

        midi_router::play(&mut self.midi_notes, &song.routes, &mut state.driver, &song.kit, now);
    }
}
