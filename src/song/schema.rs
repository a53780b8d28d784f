//! The song file's keys and types.

use super::syntax::{any_case, some_in_any_case, syntax_error, toml_error};
use crate::apu::{Chip, Filter};
use crate::error::{Error, Result};
use crate::eval::Dialect;
use crate::grid::cell;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The newest format that this version reads.
pub const FORMAT: i64 = 1;

/// Whole numbers are read as decimals too, since people write `16.0`.
pub type Number = Option<Spanned<f64>>;
pub type Slots<T> = BTreeMap<Spanned<String>, Spanned<T>>;

/// A key at the top of the file that holds one value.
pub struct Setting {
    pub key: &'static str,
    pub is_text: bool,
    pub choices: &'static [&'static str],
}

const fn setting(key: &'static str, is_text: bool, choices: &'static [&'static str]) -> Setting {
    Setting { key, is_text, choices }
}

pub const SETTINGS: &[Setting] = &[
    setting("title", true, &[]),
    setting("author", true, &[]),
    setting("bpm", false, &[]),
    setting("swing", false, &[]),
    setting("ticks_per_beat", false, &[]),
    setting("beats_per_bar", false, &[]),
    setting("bars", false, &[]),
    setting("loop", false, &["none"]),
    setting("seed", false, &[]),
    setting("gain", false, &[]),
    setting("chip", true, &["2a03", "vrc6"]),
    setting("filter", true, &["famicom", "nes", "none"]),
    setting("hardware", false, &["true", "false"]),
    setting("dialect", true, &["chipgrid", "orca", "orca-c", "orca-js"]),
];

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
    #[serde(deserialize_with = "some_in_any_case")]
    pub chip: Option<Chip>,
    #[serde(deserialize_with = "any_case")]
    pub filter: Filter,
    pub hardware: bool,
    #[serde(deserialize_with = "any_case")]
    pub dialect: Dialect,
    pub grid: Option<Spanned<String>>,
    pub instruments: Slots<InstrumentTable>,
    pub samples: Slots<SampleTable>,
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

/// A path alone stands for a table with only `file`.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct SampleTable {
    pub file: String,
    pub start: Number,
    pub end: Number,
    pub gain: Number,
    #[serde(default)]
    pub normalize: bool,
    pub rate: Option<Spanned<Name>>,
    pub level: Number,
}

/// Written out, since an untagged enum would not say which key of the table is wrong.
impl<'de> Deserialize<'de> for SampleTable {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        struct PathOrTable;

        impl<'de> Visitor<'de> for PathOrTable {
            type Value = SampleTable;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a path in quotes, or { file = \"clap.wav\", gain = 6 }")
            }

            fn visit_str<E>(self, path: &str) -> std::result::Result<SampleTable, E> {
                Ok(SampleTable { file: path.into(), ..SampleTable::default() })
            }

            fn visit_map<M: MapAccess<'de>>(self, table: M) -> std::result::Result<SampleTable, M::Error> {
                SampleTable::deserialize(MapAccessDeserializer::new(table))
            }
        }

        from.deserialize_any(PathOrTable)
    }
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

impl Name {
    pub fn value(&self) -> Option<u8> {
        match self {
            Self::Text(text) => cell::name(text),
            Self::Number(number) => Some(*number).filter(|number| usize::from(*number) < cell::VALUES),
        }
    }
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
    let root = DeTable::parse(text).map_err(|error| syntax_error(&error, text))?;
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
    for (table, value) in root.get_ref() {
        if let Some((key, at)) = swallowed_setting(value.get_ref()) {
            let cause = format!(
                "`{key}` is swallowed by the [{}] table above it; move it above the first table",
                table.get_ref()
            );
            return Err(Error::new(cause).at_offset(text, at));
        }
    }
    SongFile::deserialize(toml::de::Deserializer::from(root)).map_err(|error| toml_error(&error, text))
}

/// A key that belongs at the top of the file, found within a table, and its offset.
fn swallowed_setting(value: &DeValue) -> Option<(String, usize)> {
    match value {
        DeValue::Table(table) => table.iter().find_map(|(key, value)| {
            let is_samples_own = key.get_ref() == "gain" && table.contains_key("file");
            let is_setting =
                key.get_ref() == "grid" || SETTINGS.iter().any(|setting| key.get_ref() == setting.key);
            let is_setting = is_setting && !is_samples_own;
            if is_setting {
                Some((key.get_ref().to_string(), key.span().start))
            } else {
                swallowed_setting(value.get_ref())
            }
        }),
        DeValue::Array(items) => items.iter().find_map(|item| swallowed_setting(item.get_ref())),
        _ => None,
    }
}
