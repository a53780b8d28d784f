//! The song file's keys and types, and errors about them in a musician's words.

use crate::apu::{Chip, Filter};
use crate::error::{Error, Result, excerpt, suggestion};
use crate::eval::Dialect;
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The newest format that this version reads.
pub const FORMAT: i64 = 1;

/// Whole numbers are read as decimals too, since people write `16.0`.
pub type Number = Option<Spanned<f64>>;
pub type Slots<T> = BTreeMap<Spanned<String>, Spanned<T>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SongFile {
    pub format: Number,
    pub title: String,
    pub author: String,
    pub bpm: Number,
    pub swing: Number,
    pub ticks_per_beat: Number,
    pub beats_per_bar: Number,
    pub bars: Number,
    #[serde(rename = "loop")]
    pub loop_bar: Number,
    pub seed: Number,
    pub gain: Number,
    pub chip: Option<Chip>,
    pub filter: Filter,
    pub hardware: bool,
    pub dialect: Dialect,
    pub grid: Option<Spanned<String>>,
    pub instruments: Slots<InstrumentTable>,
    pub samples: Slots<String>,
    pub sprites: Slots<SpriteEntry>,
    pub maps: Slots<String>,
    pub channels: Slots<ChannelTable>,
    pub schedule: Slots<String>,
    pub cues: Vec<CueTable>,
    pub zones: Vec<ZoneTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as [instruments.a]")]
pub struct InstrumentTable {
    pub name: Option<String>,
    pub volume: Option<Spanned<String>>,
    pub arpeggio: Option<Spanned<String>>,
    pub pitch: Option<Spanned<String>>,
    pub duty: Option<Spanned<String>>,
    pub noise: Number,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a sprite is eight rows of text, or { sheet = \"file.png\", cell = 1 }"
)]
pub enum SpriteEntry {
    Drawn(String),
    Cut { sheet: String, cell: f64 },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { voice = 2, instrument = \"a\" }")]
pub struct ChannelTable {
    pub voice: Number,
    pub instrument: Option<Spanned<Name>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name such as \"a\" or 3")]
pub enum Name {
    Text(String),
    Number(u8),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text, or a list of texts")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Texts {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[cues]] table")]
pub struct CueTable {
    pub bar: Spanned<f64>,
    pub when: Option<Spanned<Texts>>,
    #[serde(rename = "do")]
    pub commands: Spanned<Texts>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[zones]] table")]
pub struct ZoneTable {
    pub area: Spanned<Vec<f64>>,
    pub when: Option<Spanned<Texts>>,
    #[serde(rename = "do")]
    pub commands: Spanned<Texts>,
}

pub fn parse(text: &str) -> Result<SongFile> {
    let placed = |error| toml_error(&error, text);
    let root = DeTable::parse(text).map_err(placed)?;
    for (key, value) in root.get_ref() {
        let format = value
            .get_ref()
            .as_integer()
            .and_then(|number| i64::from_str_radix(number.as_str(), number.radix()).ok());
        if let Some(newer) = format.filter(|format| key.get_ref() == "format" && *format > FORMAT) {
            let cause =
                format!("format {newer} is from a newer Chipgrid; this one reads up to format {FORMAT}");
            return Err(Error::new(cause).at_offset(text, value.span().start));
        }
    }
    if let Some((table, at)) =
        root.get_ref().iter().find_map(|(key, value)| Some((key, nested_grid(value.get_ref())?)))
    {
        let cause = format!(
            "`grid` is swallowed by the [{}] table above it; move it above the first table",
            table.get_ref()
        );
        return Err(Error::new(cause).at_offset(text, at));
    }
    SongFile::deserialize(toml::de::Deserializer::from(root)).map_err(placed)
}

fn nested_grid(value: &DeValue) -> Option<usize> {
    match value {
        DeValue::Table(table) => table.iter().find_map(|(key, value)| {
            if key.get_ref() == "grid" { Some(key.span().start) } else { nested_grid(value.get_ref()) }
        }),
        DeValue::Array(items) => items.iter().find_map(|item| nested_grid(item.get_ref())),
        _ => None,
    }
}

pub fn toml_error(error: &toml::de::Error, text: &str) -> Error {
    Error::new(reword(error.message())).at_offset(text, error.span().map_or(0, |span| span.start))
}

fn reword(message: &str) -> String {
    let unknown = |prefix: &str, noun: &str| {
        let (typed, known) = message.strip_prefix(prefix)?.rsplit_once("`, expected ")?;
        Some(format!(
            "unknown {noun} `{}`{}",
            excerpt(typed),
            suggestion(typed, known.split('`').skip(1).step_by(2))
        ))
    };
    let reworded = unknown("unknown field `", "key").or_else(|| unknown("unknown variant `", "choice"));
    let advice = if message.contains("escape") { "; between ''' quotes a \\ needs no escape" } else { "" };
    let plain = || {
        let (found, wanted) = message.rsplit_once(", expected ").unwrap_or((message, ""));
        let found =
            if found.len() > 200 { excerpt(found) } else { found.replace("missing field", "missing key") };
        let wanted =
            wanted.replace("f64", "a number").replace("a sequence", "a list").replace("a map", "a table");
        if wanted.is_empty() { found + advice } else { format!("{found}, expected {wanted}{advice}") }
    };
    reworded.unwrap_or_else(plain)
}
