//! Takes: a performance as lines of text, each a cycle, a kind and some JSON.

use super::Engine;
use super::input::{Change, Input};
use super::performance::{Checkpoint, Performance};
use crate::error::{Error, Result, bail, excerpt};
use crate::files::{self, MEGABYTE, checksum};
use crate::song::{Asset, Files, Home, Song, Source};
use crate::time::{CPU_HZ, Cycle};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;

const FIRST_WORDS: &str = "chipgrid take";
const FORMAT: u32 = 2;
const LARGEST_TAKE: u64 = 512 * MEGABYTE;
/// A year, which keeps all arithmetic on cycles far from overflowing.
const LATEST_CYCLE: Cycle = 365 * 24 * 3600 * CPU_HZ;

#[derive(Serialize, Deserialize)]
struct SongLine {
    /// None for the song that the take starts with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    change: Option<Change>,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, Deserialize)]
struct FileLine {
    name: String,
    base64: String,
}

/// Something to write down. Making one is cheap; turning it into text is left to another thread.
pub enum Entry {
    Start(Arc<Song>, Option<Saved>),
    Input(Cycle, Input),
    /// The performance lasted at least this long.
    Time(Cycle),
}

pub struct Saved(Box<Checkpoint>);

impl Engine {
    /// The entries with which a take that starts now begins.
    pub(crate) fn take_opening(&self) -> Vec<Entry> {
        let (sequencer, now) = (&self.sequencer, self.sequencer.state.now);
        let checkpoint = || Checkpoint {
            state: sequencer.state.clone(),
            apu: self.apu.clone(),
            synth: self.synth.clone(),
        };
        let start = Entry::Start(sequencer.song.clone(), (now > 0).then(|| Saved(Box::new(checkpoint()))));
        let next =
            sequencer.next_song.clone().map(|(change, song)| Entry::Input(now, Input::Song(change, song)));
        std::iter::once(start).chain(next).collect()
    }
}

/// Turns entries into lines. A file's bytes are written only when they are new.
#[derive(Default)]
pub struct Scribe {
    written: Files,
    warned: Vec<String>,
    /// Those not yet taken.
    pub warnings: Vec<String>,
}

fn line(at: Cycle, kind: &str, body: impl Serialize) -> String {
    format!("{at} {kind} {}\n", serde_json::to_string(&body).unwrap_or_default())
}

impl Scribe {
    pub fn lines(&mut self, entry: Entry) -> String {
        match entry {
            Entry::Start(song, None) => format!("{FIRST_WORDS} {FORMAT}\n{}", self.song(0, None, &song)),
            Entry::Start(song, Some(Saved(checkpoint))) => {
                // The state is not checked field by field, so a checksum catches damage to it. In base 64, no
                // text editor will normalise it.
                let state = BASE64_STANDARD.encode(serde_json::to_vec(&checkpoint).unwrap_or_default());
                let now = checkpoint.state.now;
                let state = line(now, "state", json!({ "checksum": checksum(&state), "base64": state }));
                format!("{FIRST_WORDS} {FORMAT}\n{}{state}", self.song(now, None, &song))
            }
            Entry::Input(at, Input::Song(change, song)) => self.song(at, Some(change), &song),
            Entry::Input(at, input) => match serde_json::to_value(input) {
                Ok(Value::Object(tagged)) => tagged.iter().map(|(kind, body)| line(at, kind, body)).collect(),
                _ => String::new(),
            },
            Entry::Time(at) => format!("{at} time\n"),
        }
    }

    fn song(&mut self, at: Cycle, change: Option<Change>, song: &Song) -> String {
        let mut text = String::new();
        for warning in song.outside_files("the take") {
            if !self.warned.contains(&warning) {
                self.warned.push(warning.clone());
                self.warnings.push(warning);
            }
        }
        // A take that holds whole files is better than none.
        let source = song.packed().unwrap_or_else(|_| song.source.clone());
        for (name, asset) in &source.files {
            if self.written.insert(name.clone(), asset.clone()).is_none_or(|old| old != *asset) {
                text += &line(
                    at,
                    "file",
                    FileLine { name: name.clone(), base64: BASE64_STANDARD.encode(&asset.bytes) },
                );
            }
        }
        text + &line(at, "song", SongLine { change, source })
    }
}

pub fn open(path: &Path) -> Result<Performance> {
    decode(&files::read(path, LARGEST_TAKE)?).map_err(|error| error.in_file(path.display()))
}

/// A take is UTF-8, unless a BOM says otherwise. A crash may have cut its last line inside a character.
pub fn decode(bytes: &[u8]) -> Result<Performance> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(char::REPLACEMENT_CHARACTER).filter(|at| is_malformed && text[*at..].contains('\n')) {
        Some(at) => Err(Error::new("this is not UTF-8; save the take as UTF-8").at_offset(&text, at)),
        None => read(&text),
    }
}

pub fn read(text: &str) -> Result<Performance> {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = (1..).zip(text.split(line_end)).filter(|(_, line)| !line.trim().is_empty()).peekable();
    let (number, first) = lines.next().unwrap_or((1, ""));
    let format =
        match first.trim().strip_prefix(FIRST_WORDS).and_then(|format| format.trim().parse::<u32>().ok()) {
            Some(format @ 1..=FORMAT) => format,
            Some(newer @ 1..) => {
                let cause = format!(
                    "take format {newer} is from a newer Chipgrid; this one reads up to format {FORMAT}"
                );
                return Err(Error::new(cause).on_line(number));
            }
            _ => {
                return Err(Error::new(format!(
                    "this is not a take, which starts with “{FIRST_WORDS} {FORMAT}”"
                ))
                .on_line(number));
            }
        };
    let mut reader = Reader { format, ..Reader::default() };
    while let Some((number, line)) = lines.next() {
        // A crash can leave the last line unfinished.
        let is_cut = lines.peek().is_none() && !text.ends_with(line_end);
        match reader.read_line(files::normalize(line).trim()) {
            Err(error) if !is_cut => return Err(Error::new(error).on_line(number)),
            _ => {}
        }
    }
    let performance = reader.performance.ok_or_else(|| Error::new("the take ends before its song"))?;
    Ok(Performance { end: Some(reader.now), ..performance })
}

#[derive(Default)]
struct Reader {
    performance: Option<Performance>,
    format: u32,
    files: Files,
    /// The song of the last `song` line.
    song: Option<Arc<Song>>,
    now: Cycle,
}

impl Reader {
    fn read_line(&mut self, line: &str) -> Result<()> {
        let mut words = line.splitn(3, ' ');
        let (first, kind, body) =
            (words.next().unwrap_or_default(), words.next().unwrap_or_default(), words.next());
        // Format 1 could write its last `time` after inputs that came as the sound drained.
        if self.format == 1 && kind == "time" && first.parse().is_ok_and(|at: Cycle| at < self.now) {
            return Ok(());
        }
        let Some(at) = first.parse().ok().filter(|at| (self.now..=LATEST_CYCLE).contains(at)) else {
            bail!(
                "“{}”: a line starts with a cycle number, no earlier than the one before and within a year",
                excerpt(first)
            );
        };
        let unreadable =
            |cause: serde_json::Error| Error::new(format!("this “{}” is unreadable: {cause}", excerpt(kind)));
        let body: Value = serde_json::from_str(body.unwrap_or("null")).map_err(unreadable)?;
        let decode = |text: &str| BASE64_STANDARD.decode(text).map_err(Error::new);
        match (kind, &mut self.performance) {
            ("file", _) => {
                let file: FileLine = serde_json::from_value(body).map_err(unreadable)?;
                self.files.insert(file.name, Arc::new(Asset::new(decode(&file.base64)?)));
            }
            ("song", performance) => {
                let SongLine { change, source } = serde_json::from_value(body).map_err(unreadable)?;
                let song = Song::read(&Source { files: self.files.clone(), ..source }, &Home::Nowhere)?;
                let song = match (change, &self.song) {
                    (Some(Change::Settings), Some(previous)) => song.into_settings(previous),
                    _ => song,
                };
                let song = self.song.insert(Arc::new(song)).clone();
                match performance {
                    Some(performance) => {
                        performance.script.push((at, Input::Song(change.unwrap_or(Change::Now), song)))
                    }
                    None => *performance = Some(Performance::of(song)),
                }
            }
            (_, None) => bail!("a take's song comes before its other lines"),
            ("time", _) => {}
            ("state", Some(performance)) => {
                let state = body["base64"].as_str().filter(|state| body["checksum"] == checksum(state));
                let state =
                    decode(state.ok_or_else(|| Error::new("the state is damaged: its checksum differs"))?)?;
                performance.checkpoint = Some(Arc::new(serde_json::from_slice(&state).map_err(unreadable)?));
            }
            (_, Some(performance)) => {
                let input = match serde_json::from_value(json!({ kind: body })).map_err(unreadable)? {
                    Input::Seek(bar) if self.format == 1 => Input::PacedSeek(bar),
                    input => input,
                };
                performance.script.push((at, input));
            }
        }
        self.now = at;
        Ok(())
    }
}
