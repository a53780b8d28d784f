//! Writing takes, always in the newest format.

use super::lines::{FIRST_WORDS, FORMAT, FileLine, SongLine, StateLine};
use crate::engine::{Change, Checkpoint, Engine, Input};
use crate::files::checksum;
use crate::song::{Files, Song};
use crate::time::Cycle;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use serde_json::Value;
use std::sync::Arc;

/// Something to write down. Making one is cheap; turning it into text is left to another thread.
#[derive(Clone)]
pub enum Entry {
    /// With the state, unless the take starts where the song does.
    Start(Arc<Song>, Option<Box<Checkpoint>>),
    Input(Cycle, Input),
    /// The performance lasted at least this long.
    Time(Cycle),
}

impl Entry {
    /// The entries with which a take that starts now begins.
    pub fn opening(engine: &Engine) -> Vec<Self> {
        let checkpoint = (engine.now() > 0).then(|| Box::new(engine.checkpoint()));
        let mut entries = vec![Self::Start(engine.song().clone(), checkpoint)];
        entries.extend(engine.cued_song().map(|input| Self::Input(engine.now(), input)));
        entries
    }
}

/// Turns entries into lines. A file's bytes are written only when they are new.
#[derive(Default)]
pub struct TakeWriter {
    written: Files,
    warned: Vec<String>,
    /// Those not yet taken.
    pub warnings: Vec<String>,
}

fn line(at: Cycle, kind: &str, body: impl Serialize) -> String {
    format!("{at} {kind} {}\n", serde_json::to_string(&body).unwrap_or_default())
}

impl TakeWriter {
    pub fn lines(&mut self, entry: Entry) -> String {
        match entry {
            Entry::Start(song, checkpoint) => {
                let at = checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.now());
                let mut text = format!("{FIRST_WORDS} {FORMAT}\n{}", self.song(at, None, &song));
                if let Some(checkpoint) = checkpoint {
                    let base64 = BASE64_STANDARD.encode(checkpoint.to_json().to_string());
                    text += &line(at, "state", StateLine { checksum: checksum(&base64), base64 });
                }
                text
            }
            Entry::Input(at, Input::Song(change, song)) => self.song(at, Some(change), &song),
            Entry::Input(at, input) => match serde_json::to_value(input) {
                Ok(Value::Object(tagged)) => tagged.iter().map(|(kind, body)| line(at, kind, body)).collect(),
                Ok(Value::String(kind)) => format!("{at} {kind}\n"),
                _ => String::new(),
            },
            Entry::Time(at) => format!("{at} time\n"),
        }
    }

    fn song(&mut self, at: Cycle, change: Option<Change>, song: &Song) -> String {
        for warning in song.outside_files("the take") {
            if !self.warned.contains(&warning) {
                self.warned.push(warning.clone());
                self.warnings.push(warning);
            }
        }
        // A take that holds whole files is better than none.
        let source = song.packed().unwrap_or_else(|_| song.source.clone());
        let mut text = String::new();
        for (name, asset) in &source.files {
            if self.written.get(name) != Some(asset) {
                self.written.insert(name.clone(), asset.clone());
                let base64 = BASE64_STANDARD.encode(&asset.bytes);
                text += &line(at, "file", FileLine { name: name.clone(), base64 });
            }
        }
        text + &line(at, "song", SongLine { change, source })
    }
}
