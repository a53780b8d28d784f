//! Take format 1, as it was released. Its types and names never change; only what they are turned into does.

use super::reader::{Line, from_base64, parse, unreadable, unwrap_state};
use crate::apu::Voice;
use crate::command::{self, Timed};
use crate::engine::{self, Checkpoint, Input};
use crate::error::{Error, Result};
use crate::grid::{self, Patch};
use crate::song::{self, Source};
use crate::time::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    File { name: String, base64: String },
    Song { change: Option<Change>, name: String, form: Form, text: String },
    State { checksum: String, base64: String },
    Edit(Edit),
    EditOnBar(Edit),
    Command(Waiting),
    Click { column: i32, row: i32 },
    Fire(Place),
    Seek(u32),
    Note { voice: u8, instrument: u8, key: u8, velocity: u8, ticks: Option<u32> },
    Follow(Follow),
    Key(String),
    Time(serde::de::IgnoredAny),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Settings,
    Now,
    OnBar,
    AtEnd,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    Toml,
    Rows,
    Orca,
}

#[derive(Deserialize)]
struct Edit {
    size: (usize, usize),
    runs: Vec<(usize, usize, String)>,
}

#[derive(Deserialize)]
struct Place {
    x: usize,
    y: usize,
}

#[derive(Deserialize)]
struct Waiting {
    command: Command,
    wait: Wait,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Wait {
    Now,
    Beat,
    Bar,
}

/// Tempos and swings are in millionths.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    Play,
    Stop,
    Restart,
    Panic,
    Bar(u32),
    Bpm(u32),
    Swing(u32),
    Set(u8, char),
    Add(u8, i32),
    Toggle(u8),
    Bang(u8),
    Mute(u8),
    Solo(u8),
    Step,
    GlideBpm(u32),
    Frame(u64),
    Skip(i64),
    Write(String, Place),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Follow {
    Start,
    Continue,
    Position(u16),
    Pulse { count: u64, at: u64, bpm: u32 },
}

/// The last `time` could be written after inputs that came while the sound drained.
pub fn may_go_back(kind: &str) -> bool {
    kind == "time"
}

pub fn line(kind: &str, body: Value) -> Result<Line> {
    let input = match parse(kind, json!({ kind: body }))? {
        Kind::File { name, base64 } => return Ok(Line::File(name, from_base64(&base64)?)),
        Kind::Song { change, name, form, text } => {
            return Ok(Line::Song(change.map(Change::convert), Source::new(&name, form.convert(), text)));
        }
        Kind::State { checksum, base64 } => {
            let state = convert_state(&unwrap_state(&base64, &checksum)?)?;
            return Ok(Line::State(Box::new(Checkpoint::from_json(state)?)));
        }
        Kind::Time(_) => return Ok(Line::Time),
        Kind::Edit(edit) => Input::Edit(Patch::of_runs(edit.size, edit.runs)),
        Kind::EditOnBar(edit) => Input::EditOnBar(Patch::of_runs(edit.size, edit.runs)),
        Kind::Command(waiting) => Input::Command(waiting.convert()?),
        Kind::Click { column, row } => Input::Click { column, row },
        Kind::Fire(place) => Input::Fire(place.convert()),
        Kind::Seek(bar) => Input::PacedSeek(bar),
        Kind::Note { voice: number, instrument, key, velocity, ticks } => {
            Input::Note { voice: voice(number)?, instrument, key, velocity, ticks }
        }
        Kind::Follow(follow) => Input::Follow(follow.convert()),
        Kind::Key(key) => Input::Key(key),
    };
    Ok(Line::Input(input))
}

fn voice(number: u8) -> Result<Voice> {
    Voice::try_from(number).map_err(Error::new)
}

impl Change {
    fn convert(self) -> engine::Change {
        match self {
            Self::Settings => engine::Change::Settings,
            Self::Now => engine::Change::Now,
            Self::OnBar => engine::Change::OnBar,
            Self::AtEnd => engine::Change::AtEnd,
        }
    }
}

impl Form {
    fn convert(self) -> song::Form {
        match self {
            Self::Toml => song::Form::Toml,
            Self::Rows => song::Form::Rows,
            Self::Orca => song::Form::Orca,
        }
    }
}

impl Place {
    fn convert(self) -> grid::Place {
        grid::Place::new(self.x, self.y)
    }
}

impl Waiting {
    fn convert(self) -> Result<Timed> {
        use command::Command as New;
        let wait = match self.wait {
            Wait::Now => command::Wait::Now,
            Wait::Beat => command::Wait::Beat,
            Wait::Bar => command::Wait::Bar,
        };
        let command = match self.command {
            Command::Play => New::Play,
            Command::Stop => New::Stop,
            Command::Restart => New::Restart,
            Command::Panic => New::Panic,
            Command::Bar(bar) => New::Bar(bar),
            Command::Bpm(bpm) => New::Bpm(Decimal::of_millionths(bpm)),
            Command::Swing(swing) => New::Swing(Decimal::of_millionths(swing)),
            Command::Set(name, cell) => New::Set(name, cell),
            Command::Add(name, amount) => New::Add(name, amount),
            Command::Toggle(name) => New::Toggle(name),
            Command::Bang(name) => New::Bang(name),
            Command::Mute(number) => New::Mute(voice(number)?),
            Command::Solo(number) => New::Solo(voice(number)?),
            Command::Step => New::Step,
            Command::GlideBpm(bpm) => New::GlideBpm(Decimal::of_millionths(bpm)),
            Command::Frame(frame) => New::Frame(frame),
            Command::Skip(frames) => New::Skip(frames),
            Command::Write(text, place) => New::Write(text, place.convert()),
        };
        Ok(Timed { command, wait })
    }
}

impl Follow {
    fn convert(self) -> engine::Follow {
        match self {
            Self::Start => engine::Follow::Start,
            Self::Continue => engine::Follow::Continue,
            Self::Position(sixteenths) => engine::Follow::Position(sixteenths),
            Self::Pulse { count, at, bpm } => {
                engine::Follow::Pulse { count, at, bpm: Decimal::of_millionths(bpm) }
            }
        }
    }
}

/// Gives version 1 of the stored state, which keeps this format's keys. Loading that checks every value.
fn convert_state(bytes: &[u8]) -> Result<Value> {
    /// A JSON value cannot hold this number whole, so it is read apart.
    #[derive(Deserialize)]
    struct Clock {
        next_tick: u128,
    }
    #[derive(Deserialize)]
    struct Whole {
        state: Clock,
    }
    let next_tick =
        serde_json::from_slice::<Whole>(bytes).map_err(|cause| unreadable("state", cause))?.state.next_tick;
    let mut json: Value = serde_json::from_slice(bytes).map_err(|cause| unreadable("state", cause))?;
    let as_pairs = |path: &str| -> Value {
        let entries = json.pointer(path).and_then(Value::as_object).into_iter().flatten();
        entries.map(|(key, value)| json!([key.parse::<u32>().ok(), value])).collect()
    };
    let changes = [
        ("", "version", json!(1)),
        ("/state", "next_tick", json!([(next_tick >> 64) as u64, next_tick as u64])),
        ("/state", "odd_elapsed", json!(false)),
        ("/state/machine", "echoes", as_pairs("/state/machine/echoes")),
        ("/state", "section", json!(null)),
        ("/state", "repeat", json!(null)),
        ("/state/machine", "cues", json!([])),
        ("/state/machine", "tune_bangs", json!([])),
        ("/state/machine", "named", json!([])),
        ("/state/machine", "first_knob", json!(null)),
        ("/state/outbound", "notes", as_pairs("/state/outbound/notes")),
        ("/state/screen", "scrolled", json!([[0, 0], [0, 0], [0, 0]])),
        (
            "/state/screen",
            "clock",
            json!({
                "smooth": false, "played": 0, "t": 0, "began": 0, "cycles_a_tick": 0, "lateness": 0,
                "ticks_per_beat": 0, "ticks_per_bar": 0,
            }),
        ),
        ("/state/screen", "movers", json!({ "list": [] })),
        ("/state/screen", "strokes", json!([[], [], []])),
        ("/state/screen", "looks", json!([[], [], []])),
        ("/state/screen", "budget", json!(null)),
    ];
    for (path, key, value) in changes {
        let table = json.pointer_mut(path).and_then(Value::as_object_mut);
        table.ok_or_else(|| unreadable("state", format!("it has no {path}")))?.insert(key.into(), value);
    }
    for pair in list_at(&mut json, "/state/outbound/notes") {
        add_keys(pair.get_mut(1), json!({ "mono": false }));
    }
    for voice in list_at(&mut json, "/state/driver/players") {
        add_keys(voice.get_mut("sounding"), json!({ "slide_age": 0, "silent_until": 0 }));
        add_keys(
            voice.pointer_mut("/sounding/note"),
            json!({ "overhang": 0, "vibrato": 0, "written_at": null }),
        );
    }
    Ok(json)
}

fn list_at<'j>(json: &'j mut Value, path: &str) -> impl Iterator<Item = &'j mut Value> + use<'j> {
    json.pointer_mut(path).and_then(Value::as_array_mut).into_iter().flatten()
}

fn add_keys(table: Option<&mut Value>, keys: Value) {
    if let (Some(Value::Object(table)), Value::Object(keys)) = (table, keys) {
        table.extend(keys);
    }
}
