//! The transport and the performer's controls.

use super::{Editor, Request, prompt};
use crate::command::{Command, Timed, Wait};
use crate::engine::{Input, Performance};
use crate::error::{Error, Result, bail};
use crate::export::{Format, Options, STANDARD_OUTPUT};
use crate::files;
use crate::song::{Home, explain};
use crate::take;
use crate::time::{BPM, Decimal, MOST_BARS};
use clap::Parser;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A longer pause starts a new count. It is a beat at the slowest tempo.
const LONGEST_TAP: Duration = Duration::from_secs(3);
const MOST_TAPS: usize = 8;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct RenderLine {
    #[arg(value_name = "FILE")]
    out: PathBuf,
    #[arg(long)]
    take: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

impl Editor {
    pub(super) fn command(&mut self, timed: Timed) -> Result<()> {
        let playing = [Command::Stop, Command::Play]
            .iter()
            .position(|command| *command == timed.command && timed.wait == Wait::Now);
        self.send(Input::Command(timed));
        self.engine_view.wished_playing = playing
            .map(|playing| (playing == 1, self.engine_view.inputs_sent))
            .or(self.engine_view.wished_playing);
        Ok(())
    }

    pub(super) fn play_or_pause(&mut self) -> Result<()> {
        self.command(Timed::now(if self.engine_view.is_playing() { Command::Stop } else { Command::Play }))
    }

    pub(super) fn step(&mut self) -> Result<()> {
        if self.engine_view.is_playing() {
            self.play_or_pause()?;
        }
        self.command(Timed::now(Command::Step))
    }

    pub(super) fn fire(&mut self) -> Result<()> {
        let analysis = self.analysis();
        let here = analysis.dialect().operator(analysis.grid().get(self.cursor)).map(|_| self.cursor);
        let reader = analysis
            .reader(self.cursor)
            .map(|reading| reading.at)
            .filter(|_| analysis.operator(self.cursor).is_none());
        let place =
            reader.or(here).ok_or_else(|| Error::new("there is no operator under the cursor to fire"))?;
        self.send(Input::Fire(place));
        Ok(())
    }

    pub(super) fn seek(&mut self, bar: &str) -> Result<()> {
        let Some(bar) = bar.parse().ok().filter(|bar| (1..=MOST_BARS).contains(bar)) else {
            bail!("a bar is 1 to {MOST_BARS}")
        };
        self.send(Input::Seek(bar));
        Ok(())
    }

    /// Parts count from 1, down the grid.
    pub(super) fn toggle_part(&mut self, number: &str) -> Result<()> {
        let parts = explain::parts(self.analysis());
        let Some(part) = number.parse::<usize>().ok().and_then(|number| parts.get(number.checked_sub(1)?))
        else {
            bail!("there is no part {number}: the grid has {}, each begun by ] and a name", parts.len());
        };
        let wait = if self.engine_view.is_playing() { Wait::Bar } else { Wait::Now };
        self.command(Timed { command: Command::Toggle(part.name), wait })
    }

    fn set_bpm(&mut self, bpm: f64) -> Result<()> {
        self.command(Timed::now(Command::Bpm(Decimal::clamped(bpm, BPM))))
    }

    pub(super) fn nudge_tempo(&mut self, change: &str) -> Result<()> {
        let Some(change) = change.parse::<f64>().ok().filter(|change| change.is_finite()) else {
            bail!("give a change in bpm, such as -1")
        };
        // The engine adds it up, since the tempo that is shown may be several nudges old.
        self.command(Timed::now(Command::NudgeBpm((change * 1e6).round() as i32)))
    }

    pub(super) fn tap(&mut self) -> Result<()> {
        if self.taps.last().is_some_and(|last| self.now > *last + LONGEST_TAP) {
            self.taps.clear();
        }
        self.taps.drain(..self.taps.len().saturating_sub(MOST_TAPS - 1));
        self.taps.push(self.now);
        match (self.now - self.taps[0]).as_secs_f64() {
            0.0 => Ok(()),
            span => self.set_bpm((600.0 * (self.taps.len() - 1) as f64 / span).round() / 10.0),
        }
    }

    pub(super) fn record(&mut self, name: &str) -> Result<()> {
        if name.is_empty() && self.status.is_recording {
            return self.request(Request::StopRecording);
        }
        let folder = if let Home::Folder(folder) = &self.document().home { folder } else { Path::new(".") };
        let unnamed = || files::unused_name(folder, &files::stem(Path::new(&self.document().name())), "take");
        self.request(Request::Record(if name.is_empty() { unnamed() } else { prompt::path(name) }))
    }

    /// The export gets its own copy of the song, so nothing played from now on is in it.
    pub(super) fn render(&mut self, line: &str) -> Result<()> {
        let first_paragraph = |error: clap::Error| {
            error.to_string().split("\n\n").next().unwrap_or_default().replace("error: ", "")
        };
        let RenderLine { out, take, options } = RenderLine::try_parse_from(prompt::words(line))
            .map_err(|error| Error::new(first_paragraph(error)))?;
        let out = prompt::path(&out.to_string_lossy());
        if out == Path::new(STANDARD_OUTPUT) {
            bail!("the editor renders to a file, not to a pipe");
        }
        Format::choose(&out, &options)?;
        let performance = match take {
            Some(take) => take::open(&prompt::path(&take.to_string_lossy()))?,
            None => Performance::of(self.document().current_song()?),
        };
        self.confirm_replacing(&out.clone(), move |editor| {
            editor.request(Request::Export(Box::new((performance, out, options))))
        })
    }
}
