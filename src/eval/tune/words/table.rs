//! The words, each declared once.

use crate::mix::Knob;
use std::ops::RangeInclusive;

/// What a word acts on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Song,
    Time,
    Pitch,
    Knob,
}

impl Scope {
    pub const ALL: [Self; 4] = [Self::Song, Self::Time, Self::Pitch, Self::Knob];

    pub fn heading(self) -> &'static str {
        ["Words for the song", "Words of time", "Words of pitch", "Knobs"][self as usize]
    }
}

/// What a word's values are.
#[derive(Clone, Debug, PartialEq)]
pub enum Takes {
    Switch,
    /// A whole number, of some unit.
    Number(RangeInclusive<i32>, &'static str),
    Tempo,
    Metre,
    Swing,
    Key,
    Chords,
    /// Or a switch.
    Chord,
    /// Cells, up to this value.
    Cells(u8),
}

pub struct WordInfo {
    pub word: Word,
    pub name: &'static str,
    pub scope: Scope,
    pub takes: Takes,
    /// What follows the name.
    pub example: &'static str,
    pub summary: &'static str,
}

macro_rules! words {
    ($($word:ident, $name:literal, $scope:ident, $takes:expr, $example:literal, $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Word {
            $($word,)*
        }

        pub const WORDS: &[WordInfo] = {
            use Takes::*;
            &[$(WordInfo {
                word: Word::$word,
                name: $name,
                scope: Scope::$scope,
                takes: $takes,
                example: $example,
                summary: $summary,
            },)*]
        };
    };
}

words! {
    Chords, "chords", Song, Chords, "|Am|F|C|G E7|",
        "The chords, as on a lead sheet. Those in a bar share it evenly, and / holds for a share.";
    Key, "key", Song, Key, " Em", "The key: major, minor, a mode such as Ddorian, or Aharmonic. It moves no note.";
    Tempo, "tempo", Song, Tempo, "|132|.|.|>100|", "The tempo. With > it gets there over that bar and the empty ones after it.";
    Metre, "metre", Song, Metre, "|7/8|4/4|", "The length of the bars. It may be spelt meter.";
    Swing, "swing", Song, Swing, " 66/8", "The swing, from 50 to 75. With /8 the eighths swing, and not the ticks.";
    Reverse, "reverse", Time, Switch, "|.|1|", "Plays each bar backward. A note keeps its length.";
    Rotate, "rotate", Time, Number(-512..=512, "cells to the left"), " 2", "Moves each bar's cells so many to the left, and they come round.";
    Fast, "fast", Time, Number(1..=32, "times a bar"), "|.|2|", "Plays each bar so many times within its own time.";
    Step, "step", Time, Number(1..=512, "ticks a cell"), " 3",
        "Each cell takes so many ticks, and bar lines are passed over: five cells against a bar of 16.";
    Thin, "thin", Time, Number(0..=12, "twelfths left out"), " 4", "Leaves notes out by chance: so many in twelve.";
    Follow, "follow", Pitch, Chord, "", "Moves the figure to each chord. It is written over the first, or over one that you name.";
    Transpose, "transpose", Pitch, Number(-96..=96, "semitones up"), "|0|5|", "Moves the notes by so many semitones.";
    Shift, "shift", Pitch, Number(-56..=56, "steps up the scale"), " -2",
        "Moves the notes by so many steps of the scale. Under |=|, -2 is a harmony in thirds.";
    Arpeggio, "arpeggio", Pitch, Switch, "", "Each note sounds as the present chord, from its lowest tone at or above that note.";
    Detune, "detune", Pitch, Number(-100..=100, "cents up"), " 12", "Detunes the notes by so many cents. Under |=| it is a chorus.";
    Volume, "volume", Knob, Cells(15), "|f>|0|", "Scales the tune's own volume, from 0 to f.";
    Pan, "pan", Knob, Cells(35), "|0>|z>|", "Where the voice is, from 0 at the left to z at the right.";
    Echo, "echo", Knob, Cells(35), "|...z|", "How much of the voice is sent to the echo, from 0 to z.";
    LowPass, "lowpass", Knob, Cells(35), "|k>|.|.|0|", "How far the voice's low-pass is closed, from 0 to z.";
}

impl Word {
    pub fn named(name: &str) -> Option<Self> {
        let name = if name == "meter" { "metre" } else { name };
        WORDS.iter().find(|info| info.name == name).map(|info| info.word)
    }

    pub fn info(self) -> &'static WordInfo {
        &WORDS[self as usize]
    }

    pub fn knob(self) -> Option<Knob> {
        Knob::ALL.into_iter().find(|knob| knob.name() == self.info().name)
    }

    /// Whether it does nothing without `chords` or `key`.
    pub fn needs_chords(self) -> bool {
        matches!(self, Self::Follow | Self::Arpeggio)
    }
}

impl WordInfo {
    /// "`fast|.|2|"
    pub fn written(&self) -> String {
        format!("`{}{}", self.name, self.example)
    }

    /// A small grid in which it does something.
    pub fn in_use(&self) -> String {
        let tune = "`01|A.C.E.CB|";
        match self.word {
            Word::Chords => format!("{}\n{tune}\n`follow", self.written()),
            Word::Key => format!("{}\n{tune}\n`shift 3", self.written()),
            _ if self.word.needs_chords() => format!("`chords|Am|F|\n{tune}\n{}", self.written()),
            _ if self.scope == Scope::Song => format!("{}\n{tune}", self.written()),
            _ => format!("{tune}\n{}", self.written()),
        }
    }

    /// What to type between its name and its first value.
    pub fn opening(&self) -> &'static str {
        match self.takes {
            Takes::Switch | Takes::Chord => "",
            Takes::Chords => "|",
            _ => " ",
        }
    }
}

impl Takes {
    pub fn has_roots(&self) -> bool {
        matches!(self, Self::Key | Self::Chords | Self::Chord)
    }

    /// Whether an operator can write a value, which is then one cell in base 36.
    pub fn can_be_written(&self) -> bool {
        matches!(self, Self::Switch | Self::Number(..) | Self::Cells(_))
    }
}
