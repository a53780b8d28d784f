//! Acting on what a tick's operators asked of the world beyond the chip and the screen.

use super::outbound::GearEvent;
use super::sequencer::Sequencer;
use crate::command::{Command, Timed};
use crate::eval::Signal;
use crate::grid::Place;
use crate::sound::midi_router;

const MOST_KNOWN_COMMANDS: usize = 1024;

impl Sequencer {
    pub(super) fn pass_on_signals(&mut self) {
        let now = self.state.now;
        let is_orca = self.song.dialect.is_orca();
        let plays_notes = is_orca && (self.wants.sound || self.wants.picture || self.wants.events);
        let mut signals = std::mem::take(&mut self.signals);
        signals.order_as(self.song.dialect);
        self.midi_notes.clear();
        for signal in signals.list.drain(..) {
            let outbound = &mut self.state.outbound;
            match signal {
                Signal::Command(text, place) => match self.read_command(&signals.texts[text], place) {
                    Some(Timed { command: Command::Step, .. }) if self.state.playing => {}
                    Some(Timed { command: command @ Command::FirstKnob(_), .. }) => self.obey(command),
                    Some(timed) => self.enqueue(timed),
                    None => {}
                },
                Signal::PartSilenced(part) => {
                    self.state.driver.release_where(now, |_, note| note.part == Some(part));
                    outbound.end_notes(now, |held| held.part == Some(part));
                }
                Signal::NoteOn { note, from, part } => {
                    self.midi_notes.extend(plays_notes.then_some(note));
                    if self.wants.events {
                        outbound.start_note(note, from, part, now);
                    }
                }
                _ if !self.wants.events => {}
                Signal::NoteOff { from } => outbound.end_notes(now, |held| held.from == from),
                Signal::Midi(message) => outbound.events.push((now, GearEvent::Midi(message))),
                Signal::Knob { status, knob, value } => {
                    if let Some(controller) = self.state.machine.controller(knob) {
                        outbound.events.push((now, GearEvent::Midi([status, controller, value])));
                    }
                }
                Signal::Osc(path, cells) => {
                    let values = signals.texts[cells].iter().map(|cell| self.song.dialect.osc_value(*cell));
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
        self.signals = signals;
        midi_router::play(
            &mut self.midi_notes,
            &self.song.routes,
            &mut self.state.driver,
            &self.song.kit,
            now,
        );
    }

    fn read_command(&mut self, text: &[char], place: Place) -> Option<Timed> {
        match self.known_commands.get(text) {
            Some(Ok(timed)) => return Some(timed.clone()),
            Some(Err(refused_at)) if *refused_at == place => return None,
            _ => {}
        }
        let read = self.song.dialect.read_command(&String::from_iter(text));
        let read = read.and_then(|timed| timed.in_song_of_format(self.song.settings.format));
        if let Some(error) = read.as_ref().err().filter(|_| !text.is_empty()) {
            self.warn(format!("{place} of the grid: {error}"));
        }
        if self.known_commands.len() >= MOST_KNOWN_COMMANDS {
            self.known_commands.clear();
        }
        let timed = read.ok();
        self.known_commands.insert(text.to_vec(), timed.clone().ok_or(place));
        timed
    }
}
