//! What a MIDI keyboard, its knobs and its pads do.

use super::gear_config::Keyboard;
use crate::command::{Command, Timed};
use crate::engine::{Input, NOTE_OFF, NOTE_ON};
use crate::error::{Error, Result, excerpt};
use crate::grid::cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

const CONTROL_CHANGE: u8 = 0xB0;
const ALL_NOTES_OFF: u8 = 123;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Control {
    is_note: bool,
    number: u8,
    /// From 1, as gear shows it.
    channel: u8,
}

impl Control {
    /// "cc 74 on 1" or "note 36 on 10"
    pub fn parse(text: &str) -> Result<Self> {
        let control = match text.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            [kind @ ("cc" | "note"), number, "on", channel] => match (number.parse(), channel.parse()) {
                (Ok(number @ ..=127), Ok(channel @ 1..=16)) => {
                    Some(Self { is_note: kind == "note", number, channel })
                }
                _ => None,
            },
            _ => None,
        };
        let advice = "write it like \"cc 74 on 1\" or \"note 36 on 10\", with a number up to 127 and a channel from 1 to 16";
        control.ok_or_else(|| Error::new(format!("`{}` is not a control; {advice}", excerpt(text))))
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} on {}", if self.is_note { "note" } else { "cc" }, self.number, self.channel)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    /// The control's position, from 0 to z, goes into the variable.
    Variable(u8),
    Press(Timed),
}

impl Binding {
    pub fn parse(text: &str) -> Result<Self> {
        let variable = text.trim().strip_prefix("set:").and_then(cell::name);
        variable.map_or_else(|| Timed::parse(text).map(Self::Press), |name| Ok(Self::Variable(name)))
    }
}

#[derive(Debug)]
pub enum Outcome {
    Input(Input),
    KeyDown(u8),
    Learnt(Control, String),
}

#[derive(Default)]
pub struct Controls {
    pub bindings: BTreeMap<Control, Binding>,
    pub keyboard: Keyboard,
    pub learning: Option<(Binding, String)>,
    /// Keys that are down, oldest first, with their velocities.
    keys: Vec<(u8, u8)>,
    /// Knobs and buttons that are past half way.
    pressed: BTreeSet<Control>,
}

impl Controls {
    pub fn hear(&mut self, [status, number, value]: [u8; 3]) -> Vec<Outcome> {
        let (is_note, value) = match status & 0xF0 {
            NOTE_ON => (true, value & 127),
            NOTE_OFF => (true, 0),
            CONTROL_CHANGE if number == ALL_NOTES_OFF => return self.let_go(),
            CONTROL_CHANGE => (false, value & 127),
            _ => return Vec::new(),
        };
        let control = Control { is_note, number: number & 127, channel: (status & 15) + 1 };
        let is_down = if is_note { value > 0 } else { value >= 64 };
        let was_down = if is_down { !self.pressed.insert(control) } else { self.pressed.remove(&control) };
        if let Some((binding, line)) = self.learning.take_if(|_| is_down || !is_note) {
            self.bindings.insert(control, binding);
            return vec![Outcome::Learnt(control, line)];
        }
        let command = match self.bindings.get(&control) {
            Some(Binding::Variable(name)) => {
                Timed::now(Command::Set(*name, cell::digit(i32::from(value) * 36 / 128)))
            }
            // Some pads send no note-off, so each of their note-ons counts.
            Some(Binding::Press(timed)) if is_down && (is_note || !was_down) => timed.clone(),
            None if is_note => return self.play(control.number, value),
            _ => return Vec::new(),
        };
        vec![Outcome::Input(Input::Command(command))]
    }

    fn note(&self, key: u8, velocity: u8) -> Outcome {
        let Keyboard { voice, instrument } = self.keyboard;
        Outcome::Input(Input::Note { voice, instrument, key, velocity, ticks: None })
    }

    /// The voice plays the newest key, and goes back to the one before when that is let go.
    fn play(&mut self, key: u8, velocity: u8) -> Vec<Outcome> {
        let was_sounding = self.keys.last().is_some_and(|(newest, _)| *newest == key);
        self.keys.retain(|(other, _)| *other != key);
        if velocity > 0 {
            self.keys.push((key, velocity));
            return vec![self.note(key, velocity), Outcome::KeyDown(key)];
        }
        let earlier = self.keys.last().filter(|_| was_sounding && !self.keyboard.voice.is_drum());
        vec![earlier.map_or(self.note(key, 0), |(key, velocity)| self.note(*key, *velocity))]
    }

    /// Ends every key's note, as when the keyboard is unplugged.
    pub fn let_go(&mut self) -> Vec<Outcome> {
        std::mem::take(&mut self.keys).into_iter().map(|(key, _)| self.note(key, 0)).collect()
    }
}
