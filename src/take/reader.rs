//! Reading takes. An older format's lines are first turned into today's.

use super::{FIRST_WORDS, FORMAT, FileLine, SongLine, StateLine, format_1};
use crate::engine::{Change, Checkpoint, Input, Performance};
use crate::error::{Error, Result, bail, excerpt};
use crate::files::{self, MEGABYTE, checksum};
use crate::song::{Asset, Files, Home, Song, Source};
use crate::time::{CPU_HZ, Cycle};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;

pub const LARGEST_TAKE: u64 = 512 * MEGABYTE;
/// A year, which keeps all arithmetic on cycles far from overflowing.
const LATEST_CYCLE: Cycle = 365 * 24 * 3600 * CPU_HZ;

/// What a line of any format comes to.
pub(super) enum Line {
    File(String, Vec<u8>),
    Song(Option<Change>, Source),
    State(Box<Checkpoint>),
    Input(Input),
    Time,
}

/// A take is UTF-8, unless a BOM says otherwise. A crash may have cut its last line short, even inside a character.
pub fn read(bytes: &[u8]) -> Result<Performance> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    if let Some(at) =
        text.find(char::REPLACEMENT_CHARACTER).filter(|at| is_malformed && text[*at..].contains(line_end))
    {
        return Err(Error::new("this is not UTF-8; save the take as UTF-8").at_offset(text, at));
    }
    let mut lines = (1..).zip(text.split(line_end)).filter(|(_, line)| !line.trim().is_empty()).peekable();
    let (number, first) = lines.next().unwrap_or((1, ""));
    let format = format_of(first).map_err(|error| error.on_line(number))?;
    let mut reader = Reader { format, ..Reader::default() };
    while let Some((number, line)) = lines.next() {
        let is_cut = lines.peek().is_none() && !text.ends_with(line_end);
        match reader.read_line(files::normalize(line).trim()) {
            Err(error) if !is_cut => return Err(Error::new(error).on_line(number)),
            _ => {}
        }
    }
    let song = reader.first_song.ok_or_else(|| Error::new("the take ends before its song"))?;
    Ok(Performance::recorded(song, reader.checkpoint, reader.script, reader.now))
}

fn format_of(first_line: &str) -> Result<u32> {
    match first_line.trim().strip_prefix(FIRST_WORDS).and_then(|format| format.trim().parse().ok()) {
        Some(format @ 1..=FORMAT) => Ok(format),
        Some(newer @ 1..) => {
            bail!("take format {newer} is from a newer Chipgrid; this one reads up to format {FORMAT}")
        }
        _ => bail!("this is not a take, which starts with “{FIRST_WORDS} {FORMAT}”"),
    }
}

pub(super) fn parse<T: DeserializeOwned>(kind: &str, body: Value) -> Result<T> {
    serde_json::from_value(body).map_err(|cause| unreadable(kind, cause))
}

pub(super) fn unreadable(kind: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("this “{}” is unreadable: {cause}", excerpt(kind)))
}

pub(super) fn from_base64(text: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(text).map_err(Error::new)
}

/// The JSON within a `state` line.
pub(super) fn unwrap_state(base64: &str, stated_checksum: &str) -> Result<Vec<u8>> {
    if checksum(base64) != stated_checksum {
        bail!("the state is damaged: its checksum differs");
    }
    from_base64(base64)
}

fn line_of_this_format(kind: &str, body: Value) -> Result<Line> {
    Ok(match kind {
        "time" => Line::Time,
        "file" => {
            let FileLine { name, base64 } = parse(kind, body)?;
            Line::File(name, from_base64(&base64)?)
        }
        "song" => {
            let SongLine { change, source } = parse(kind, body)?;
            Line::Song(change, source)
        }
        "state" => {
            let StateLine { checksum, base64 } = parse(kind, body)?;
            let json = serde_json::from_slice(&unwrap_state(&base64, &checksum)?);
            Line::State(Box::new(Checkpoint::from_json(json.map_err(|cause| unreadable(kind, cause))?)?))
        }
        _ => Line::Input(parse(kind, json!({ kind: body }))?),
    })
}

#[derive(Default)]
struct Reader {
    format: u32,
    files: Files,
    first_song: Option<Arc<Song>>,
    last_song: Option<Arc<Song>>,
    checkpoint: Option<Checkpoint>,
    script: Vec<(Cycle, Input)>,
    now: Cycle,
}

impl Reader {
    fn read_line(&mut self, text: &str) -> Result<()> {
        let mut words = text.splitn(3, ' ');
        let cycle = words.next().unwrap_or_default();
        let kind = words.next().unwrap_or_default();
        let body = words.next().unwrap_or("null");
        let at = match cycle.parse::<Cycle>() {
            Ok(at) if (self.now..=LATEST_CYCLE).contains(&at) => at,
            Ok(at) if at < self.now && self.format == 1 && format_1::may_go_back(kind) => return Ok(()),
            _ => bail!(
                "“{}”: a line starts with a cycle number, no earlier than the one before and within a year",
                excerpt(cycle)
            ),
        };
        let body = serde_json::from_str(body).map_err(|cause| unreadable(kind, cause))?;
        let line =
            if self.format == 1 { format_1::line(kind, body)? } else { line_of_this_format(kind, body)? };
        match line {
            Line::File(name, bytes) => drop(self.files.insert(name, Arc::new(Asset::new(bytes)))),
            Line::Song(change, source) => self.read_song(at, change, source)?,
            _ if self.first_song.is_none() => bail!("a take's song comes before its other lines"),
            Line::State(checkpoint) if checkpoint.now() != at || !self.script.is_empty() => {
                bail!("a state has its own cycle, and comes before any input")
            }
            Line::State(checkpoint) => self.checkpoint = Some(*checkpoint),
            Line::Input(input) => self.script.push((at, input)),
            Line::Time => {}
        }
        self.now = at;
        Ok(())
    }

    fn read_song(&mut self, at: Cycle, change: Option<Change>, source: Source) -> Result<()> {
        let mut song = Song::read(&Source { files: self.files.clone(), ..source }, &Home::Nowhere)?;
        if let (Some(Change::Settings), Some(previous)) = (change, &self.last_song) {
            song = song.into_settings(previous);
        }
        let song = Arc::new(song);
        if self.first_song.is_none() {
            self.first_song = Some(song.clone());
        } else {
            self.script.push((at, Input::Song(change.unwrap_or(Change::Now), song.clone())));
        }
        self.last_song = Some(song);
        Ok(())
    }
}
