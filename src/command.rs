//! The musical commands. One vocabulary serves the grid, cues, zones, the prompt, MIDI and OSC.

use crate::apu::Voice;
use crate::error::{Error, Result, bail, excerpt, suggestion};
use crate::grid::cell;
use crate::grid::{LIMIT, Place};
use crate::stored::stored_as_serde;
use crate::time::{BPM, Decimal, MOST_BARS, SWING};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::RangeInclusive;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Play,
    Stop,
    Restart,
    Panic,
    Bar(u32),
    /// The first and the last bar, or none to play on.
    Repeat(Option<(u32, u32)>),
    Bpm(Decimal),
    Swing(Decimal),
    Set(u8, char),
    Add(u8, i32),
    Toggle(u8),
    Bang(u8),
    Mute(Voice),
    Solo(Voice),
    /// One tick, while stopped.
    Step,
    /// Changes the tempo of the moment, by millionths of a bpm.
    NudgeBpm(i32),
    /// The rest are Orca's. This one moves the tempo by 1 bpm a tick.
    GlideBpm(Decimal),
    Frame(u64),
    Skip(i64),
    Write(String, Place),
    /// The MIDI controller that knob 0 stands for.
    FirstKnob(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wait {
    #[default]
    Now,
    Beat,
    Bar,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timed {
    pub command: Command,
    pub wait: Wait,
}

pub struct Word {
    /// Its name, then an example of each argument.
    pub example: &'static str,
    pub summary: &'static str,
    build: fn(&[&str]) -> Option<Command>,
}

impl Word {
    pub fn name(&self) -> &'static str {
        self.example.split(':').next().unwrap_or_default()
    }
}

/// A plain decimal: Rust would also read "inf" and "1e9".
fn decimal(text: &str) -> Option<f64> {
    text.strip_prefix(['-', '+'])
        .unwrap_or(text)
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'.'))
        .then_some(())?;
    text.parse().ok()
}

fn whole(text: &str) -> Option<i64> {
    decimal(text).filter(|number| number.fract() == 0.0).map(|number| number as i64)
}

fn voice(text: &str) -> Option<Voice> {
    Voice::new(whole(text)?.try_into().ok()?)
}

const fn word(example: &'static str, summary: &'static str, build: fn(&[&str]) -> Option<Command>) -> Word {
    Word { example, summary, build }
}

pub const VOCABULARY: &[Word] = &[
    word("play", "Plays on from where the song stopped.", |_| Some(Command::Play)),
    word("stop", "Stops the ticks, and ends every note.", |_| Some(Command::Stop)),
    word("restart", "Resets the grid, variables, echoes, tempo, chip and screen.", |_| {
        Some(Command::Restart)
    }),
    word("panic", "Cuts every note dead, on the chip and over MIDI.", |_| Some(Command::Panic)),
    word("bar:9", "Jumps to a bar's start. The grid and the variables stay as they are.", |arguments| {
        Some(Command::Bar(whole(arguments[0])?.clamp(1, MOST_BARS.into()) as u32))
    }),
    word("repeat:5:8", "Plays these bars over and over, once it is in them.", |arguments| {
        let bar = |text| Some(whole(text)?.clamp(1, MOST_BARS.into()) as u32);
        let bars = bar(arguments[0]).zip(bar(arguments[1])).filter(|(first, last)| first <= last)?;
        Some(Command::Repeat(Some(bars)))
    }),
    word("onward", "Ends a repeat, so that the song plays on.", |_| Some(Command::Repeat(None))),
    word("bpm:140", "Sets the tempo.", |arguments| {
        Some(Command::Bpm(Decimal::clamped(decimal(arguments[0])?, BPM)))
    }),
    word("swing:60", "Sets the swing.", |arguments| {
        Some(Command::Swing(Decimal::clamped(decimal(arguments[0])?, SWING)))
    }),
    word(
        "set:a:3",
        "Stores a character in a variable. A number from 10 to 35 stands for its letter.",
        |arguments| {
            let letter = || whole(arguments[1]).map(|number| cell::digit(number.clamp(0, 35) as i32));
            let stored = if arguments[1].is_empty() {
                Some(cell::EMPTY)
            } else {
                cell::single(arguments[1]).or_else(letter)
            };
            Some(Command::Set(cell::name(arguments[0])?, stored.filter(|cell| !cell.is_whitespace())?))
        },
    ),
    word("add:a:1", "Adds to a variable, or takes away, stopping at 0 and at z.", |arguments| {
        Some(Command::Add(cell::name(arguments[0])?, whole(arguments[1])?.clamp(-35, 35) as i32))
    }),
    word("toggle:a", "Switches a variable between - and what it held.", |arguments| {
        cell::name(arguments[0]).map(Command::Toggle)
    }),
    word("bang:a", "Puts * in a variable for one tick.", |arguments| {
        cell::name(arguments[0]).map(Command::Bang)
    }),
    word("mute:0", "Mutes a voice, or unmutes it.", |arguments| voice(arguments[0]).map(Command::Mute)),
    word("solo:0", "Solos a voice, or stops soloing it.", |arguments| voice(arguments[0]).map(Command::Solo)),
];

impl Timed {
    pub fn now(command: Command) -> Self {
        Self { command, wait: Wait::Now }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let waits = [("beat", Wait::Beat), ("bar", Wait::Bar)];
        let waiting = text.rsplit_once('@').and_then(|(body, ending)| {
            waits
                .into_iter()
                .find_map(|(name, wait)| name.eq_ignore_ascii_case(ending).then_some((body, wait)))
        });
        let (body, wait) = waiting.unwrap_or((text, Wait::Now));
        let parts: Vec<&str> = body.splitn(3, ':').map(str::trim).collect();
        let Some(word) = VOCABULARY.iter().find(|word| word.name().eq_ignore_ascii_case(parts[0])) else {
            bail!(
                "`{}` is not a command{}",
                excerpt(parts[0]),
                suggestion(parts[0], VOCABULARY.iter().map(Word::name))
            );
        };
        let command =
            (parts.len() == word.example.split(':').count()).then(|| (word.build)(&parts[1..])).flatten();
        let malformed =
            || Error::new(format!("`{}` is malformed; write it like `{}`", excerpt(text), word.example));
        Ok(Self { command: command.ok_or_else(malformed)?, wait })
    }

    /// Reads the text of a `;`, or of Orca's `$`.
    pub fn parse_in(orca: bool, text: &str) -> Result<Self> {
        if orca { parse_orca(text).map(Self::now) } else { Self::parse(text) }
    }

    /// Reads the text of a `$` as the JavaScript Orca does.
    pub fn parse_orca_js(text: &str) -> Result<Self> {
        const TEMPOS: RangeInclusive<f64> = 60.0..=300.0;
        let (name, argument) = text.split_once(':').unwrap_or((text, ""));
        if name.eq_ignore_ascii_case("cc") {
            let Some(controller) = whole(argument) else {
                bail!("`{}` is malformed; write it like `cc:0`", excerpt(text));
            };
            return Ok(Self::now(Command::FirstKnob(controller.clamp(0, u8::MAX.into()) as u8)));
        }
        Ok(Self::now(match parse_orca(text)? {
            Command::Bpm(bpm) => Command::Bpm(Decimal::clamped(bpm.value(), TEMPOS)),
            Command::GlideBpm(bpm) => Command::GlideBpm(Decimal::clamped(bpm.value(), TEMPOS)),
            // There the tick that gives the command is the one that takes the number.
            Command::Frame(frame) => Command::Frame(frame + 1),
            command => command,
        }))
    }
}

/// Orca knows each command by its first two letters as well.
fn parse_orca(text: &str) -> Result<Command> {
    const NAMES: [&str; 9] = ["play", "stop", "run", "bpm", "apm", "frame", "skip", "rewind", "write"];
    let (name, argument) = text.split_once(':').unwrap_or((text, ""));
    let Some(name) =
        NAMES.into_iter().find(|known| [known, &known[..2]].contains(&name.to_lowercase().as_str()))
    else {
        bail!("Orca's command `{}` is not supported; these are: {}", excerpt(name), NAMES.join(", "));
    };
    let number = whole(argument).map(|n| n.clamp(-9_999_999, 9_999_999));
    let tempo = decimal(argument);
    let command = match name {
        "play" => Some(Command::Play),
        "stop" => Some(Command::Stop),
        "run" => Some(Command::Step),
        "bpm" => tempo.map(|bpm| Command::Bpm(Decimal::clamped(bpm, BPM))),
        "apm" => tempo.map(|bpm| Command::GlideBpm(Decimal::clamped(bpm, BPM))),
        "frame" => number.map(|frame| Command::Frame(frame.max(0) as u64)),
        "skip" => number.map(Command::Skip),
        "rewind" => number.map(|frames| Command::Skip(-frames)),
        _ => {
            let mut parts = argument.split(';');
            let text = parts.next().unwrap_or_default().to_string();
            let mut next =
                || parts.next().map_or(Some(0), |part| Some(whole(part)?.clamp(0, LIMIT as i64) as usize));
            next().zip(next()).map(|(x, y)| Command::Write(text, Place::new(x, y)))
        }
    };
    command.ok_or_else(|| {
        Error::new(format!("`{}` is malformed: `{name}` takes decimal numbers", excerpt(text)))
    })
}

impl Command {
    /// The variable that it changes.
    pub fn variable(&self) -> Option<u8> {
        match self {
            Self::Set(name, _) | Self::Add(name, _) | Self::Toggle(name) | Self::Bang(name) => Some(*name),
            _ => None,
        }
    }

    pub fn moves_the_playhead(&self) -> bool {
        matches!(self, Self::Restart | Self::Bar(_) | Self::Frame(_) | Self::Skip(_))
    }
}

impl fmt::Display for Timed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |name: &u8| cell::digit((*name).into());
        match &self.command {
            Command::Play => write!(f, "play"),
            Command::Stop => write!(f, "stop"),
            Command::Restart => write!(f, "restart"),
            Command::Panic => write!(f, "panic"),
            Command::Bar(bar) => write!(f, "bar:{bar}"),
            Command::Repeat(Some((first, last))) => write!(f, "repeat:{first}:{last}"),
            Command::Repeat(None) => write!(f, "onward"),
            Command::Bpm(bpm) => write!(f, "bpm:{bpm}"),
            Command::Swing(swing) => write!(f, "swing:{swing}"),
            Command::Set(name, cell) => write!(f, "set:{}:{cell}", letter(name)),
            Command::Add(name, amount) => write!(f, "add:{}:{amount}", letter(name)),
            Command::Toggle(name) => write!(f, "toggle:{}", letter(name)),
            Command::Bang(name) => write!(f, "bang:{}", letter(name)),
            Command::Mute(voice) => write!(f, "mute:{}", voice.index()),
            Command::Solo(voice) => write!(f, "solo:{}", voice.index()),
            Command::Step => write!(f, "run"),
            Command::NudgeBpm(millionths) => write!(f, "tempo {:+}", f64::from(*millionths) / 1e6),
            Command::FirstKnob(controller) => write!(f, "cc:{controller}"),
            Command::GlideBpm(bpm) => write!(f, "apm:{bpm}"),
            Command::Frame(frame) => write!(f, "frame:{frame}"),
            Command::Skip(frames) => write!(f, "skip:{frames}"),
            Command::Write(text, place) => write!(f, "write:{text};{};{}", place.x, place.y),
        }?;
        f.write_str(["", "@beat", "@bar"][self.wait as usize])
    }
}

stored_as_serde!(Timed);
