//! The engine as the library's users see it.

use super::desk::Desk;
use super::events::{self, Event, EventLog};
use super::renderer::{Renderer, Sides};
use super::sequencer::{Sequencer, Wants};
use super::{Checkpoint, Input, Performance, Survey, TimeLimit};
use crate::chips::Voice;
use crate::command::{Command, Timed};
use crate::error::{Error, Result, bail};
use crate::grid::{Grid, LIMIT, Patch, Place, cell};
use crate::picture::{self, BLOCK_PIXELS};
use crate::song::Song;
use crate::stored::{self, Check, LARGEST, Stored};
use crate::synth::BLOCK_SAMPLES;
use crate::time::{CPU_HZ, Cycle, MOST_BARS};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

pub const RATES: RangeInclusive<u32> = 8000..=384_000;

/// Plays a song. The same song and calls give the same samples and pixels on any machine.
///
/// The engine runs up to 143 samples ahead of those that it has given out. That is when "now" is, for a command
/// and for the screen. Once a song is under way, [`render`](Self::render), [`events`](Self::events) and
/// [`draw`](Self::draw) do not allocate.
///
/// ```
/// let song = chipgrid::Song::from_toml("grid = '''\n]a\nD4\n*P04A2'''")?;
/// let mut engine = chipgrid::Engine::new(&song, 48_000)?;
/// let mut second = vec![0.0; 48_000];
/// engine.render(&mut second);
/// assert!(second.iter().any(|sample| *sample > 0.05));
///
/// engine.command("toggle:a@bar")?;
/// # Ok::<(), chipgrid::Error>(())
/// ```
pub struct Engine {
    pub(super) sequencer: Sequencer,
    pub(super) renderer: Renderer,
    /// How many samples have been given out.
    rendered: u64,
    /// Those of the last call to `render`.
    events: Vec<Event>,
}

/// Where an [`Engine`] is in its song.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Position {
    /// How many samples have been rendered. It never goes back, whatever the song does.
    pub sample: u64,
    /// From 1.
    pub bar: u64,
    /// From 1, within the bar.
    pub beat: u64,
    /// From 0, within the song.
    pub tick: u64,
    /// The tempo now.
    pub bpm: f64,
    /// False after a `stop`.
    pub playing: bool,
}

impl Engine {
    /// The screen's width in pixels.
    pub const WIDTH: usize = picture::WIDTH;
    /// The screen's height in pixels.
    pub const HEIGHT: usize = picture::HEIGHT;

    /// Starts a song, at a sample rate from 8,000 to 384,000 Hz.
    pub fn new(song: &Song, rate: u32) -> Result<Self> {
        if !RATES.contains(&rate) {
            bail!("a rate of {rate} Hz is outside {} to {}", RATES.start(), RATES.end());
        }
        let wants = Wants { sound: true, picture: true, events: false };
        let mut engine = Performance::of(Arc::new(song.clone())).engine(rate, wants);
        engine.sequencer.log = Some(EventLog::new(&engine.sequencer.state.driver));
        engine.events = events::room();
        engine.renderer.spare_desk = Some(Desk::new(rate));
        Ok(engine)
    }

    pub(super) fn of(sequencer: Sequencer, renderer: Renderer) -> Self {
        Self { sequencer, renderer, rendered: 0, events: Vec::new() }
    }

    /// Fills `samples` with the next of the song, in mono. Full scale is ±1.
    pub fn render(&mut self, samples: &mut [f32]) {
        self.render_with(samples, |samples, [left, right]| {
            if std::ptr::eq(left, right) {
                return samples[..left.len()].copy_from_slice(left);
            }
            for (sample, (left, right)) in samples.iter_mut().zip(left.iter().zip(right)) {
                *sample = (left + right) / 2.0;
            }
        });
    }

    /// Likewise in stereo: each frame is the left side and then the right.
    pub fn render_stereo(&mut self, frames: &mut [[f32; 2]]) {
        self.render_with(frames, |frames, [left, right]| {
            for (frame, (left, right)) in frames.iter_mut().zip(left.iter().zip(right)) {
                *frame = [*left, *right];
            }
        });
    }

    fn render_with<T>(&mut self, frames: &mut [T], fill: impl Fn(&mut [T], Sides)) {
        let mut filled = 0;
        while filled < frames.len() {
            let piece = self.renderer.take(&mut self.sequencer, frames.len() - filled);
            fill(&mut frames[filled..], piece);
            filled += piece[0].len();
        }
        self.rendered += frames.len() as u64;

        let rate = self.rate();
        self.events.clear();
        if let Some(log) = &mut self.sequencer.log {
            let due = log.waiting.partition_point(|(at, _)| sample_at(*at, rate) < self.rendered);
            self.events.extend(
                log.waiting.drain(..due).map(|(at, kind)| Event { sample: sample_at(at, rate), kind }),
            );
        }
    }

    /// The notes, beats and bars that fell within the last call to [`render`](Self::render), in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Draws the screen into `pixels`, as 0xRRGGBB in reading order.
    pub fn draw(&self, pixels: &mut [u32; Self::WIDTH * Self::HEIGHT]) {
        for (pixel, colour) in pixels.iter_mut().zip(self.picture().colours()) {
            *pixel = colour;
        }
    }

    /// What [`draw`](Self::draw) gives, in a new buffer.
    pub fn pixels(&self) -> Vec<u32> {
        self.picture().colours().collect()
    }

    /// The running grid, a line for each row.
    pub fn grid(&self) -> String {
        self.running_grid().to_string()
    }

    /// The bar, the beat and the tempo now.
    pub fn position(&self) -> Position {
        let bar = self.sequencer.bar_shown();
        let tick = self.sequencer.state.tick_shown();
        Position {
            sample: self.rendered,
            bar: bar.number,
            beat: bar.beat(self.song().meter),
            tick,
            bpm: self.tempo().bpm.value(),
            playing: self.is_playing(),
        }
    }

    /// How long one untouched pass through the song lasts. Its tempo can change, so this plays it in silence.
    /// More than a day is an error.
    pub fn length(&self) -> Result<Duration> {
        let performance = Performance::of(self.song().clone());
        let length =
            Survey::new(&performance, false, &|| Ok(())).play_to(performance.whole(), TimeLimit::A_DAY)?;
        Ok(Duration::from_secs_f64(length.seconds()))
    }

    /// Gives one of the language's commands, such as `"bpm:140"` or `"toggle:a@bar"`.
    pub fn command(&mut self, command: &str) -> Result<()> {
        self.apply(Input::Command(Timed::parse(command)?));
        Ok(())
    }

    /// Gives a command when [`Position::sample`] reaches `sample`, or now if that has passed.
    pub fn command_at(&mut self, sample: u64, command: &str) -> Result<()> {
        let cycle = (u128::from(sample) * u128::from(CPU_HZ)).div_ceil(self.rate().into());
        self.sequencer
            .script
            .insert(cycle.min(LARGEST as u128) as Cycle, Input::Command(Timed::parse(command)?));
        Ok(())
    }

    /// What the variable `name`, from `'0'` to `'z'`, holds. An empty one holds `'.'`.
    pub fn variable(&self, name: char) -> Result<char> {
        Ok(self.variables().get(variable_named(name)?))
    }

    /// Stores a character in a variable, where the next tick finds it. `'-'` silences the part of that name.
    pub fn set_variable(&mut self, name: char, value: char) -> Result<()> {
        if value.is_whitespace() || value.is_control() {
            bail!("a variable cannot hold {value:?}; a dot empties it");
        }
        self.apply(Input::Command(Timed::now(Command::Set(variable_named(name)?, value))));
        Ok(())
    }

    /// Mutes a voice, given by its number, or lets it sound.
    pub fn set_muted(&mut self, voice: u8, muted: bool) -> Result<()> {
        let voice = Voice::try_from(voice).map_err(Error::new)?;
        if self.sequencer.state.driver.is_muted(voice) != muted {
            self.apply(Input::Command(Timed::now(Command::Mute(voice))));
        }
        Ok(())
    }

    /// Clicks a pixel of the screen, which runs the song's zones there.
    pub fn click(&mut self, x: usize, y: usize) {
        if x < Self::WIDTH && y < Self::HEIGHT {
            self.apply(Input::Click { column: x as i32 / BLOCK_PIXELS, row: y as i32 / BLOCK_PIXELS });
        }
    }

    /// Types `text`, which may have several rows, over the grid. Columns and rows count from 0.
    pub fn edit(&mut self, column: usize, row: usize, text: &str) -> Result<()> {
        let (block, first_line) = Grid::parse(text, 0)?;
        let top = row.saturating_add(first_line);
        if column.saturating_add(block.width()) > LIMIT || top.saturating_add(block.height()) > LIMIT {
            bail!("that would pass the grid's limit of {LIMIT} × {LIMIT}");
        }
        let cells = block.cells().iter().enumerate().map(|(index, cell)| (block.place(index), *cell));
        let cells = cells.map(|(place, cell)| (Place::new(column + place.x, top + place.y), cell));
        self.apply(Input::Edit(Patch::new(self.running_grid().size(), cells)));
        Ok(())
    }

    /// Runs the operator in a cell as if it were banged, without waiting for a tick: for a sound effect.
    pub fn fire(&mut self, column: usize, row: usize) {
        self.apply(Input::Fire(Place::new(column, row)));
    }

    /// Goes to where playing from the start would be at a bar, from 1 to 9999. The bars before are played in
    /// silence, which takes a few milliseconds for each; the command `bar:9` jumps without them.
    pub fn seek(&mut self, bar: u32) -> Result<()> {
        if !(1..=MOST_BARS).contains(&bar) {
            bail!("a bar is 1 to {MOST_BARS}");
        }
        self.apply(Input::Seek(bar));
        self.apply(Input::Land);
        Ok(())
    }

    /// All that has changed since the song began, as text that later versions will restore too.
    pub fn save(&self) -> String {
        let commands = self.sequencer.script.0.iter().filter_map(|(at, input)| match input {
            Input::Command(timed) => Some((*at, timed.clone())),
            _ => None,
        });
        let mut json = self.checkpoint().to_json();
        json["rendered"] = self.rendered.store();
        json["samples"] = self.renderer.waiting().map(<[f32]>::to_vec).store();
        json["commands"] = commands.collect::<Vec<_>>().store();
        json.to_string()
    }

    /// Goes back to what [`save`](Self::save) gave for the same song at the same rate, and plays on with the same
    /// samples. After an error nothing has changed.
    pub fn restore(&mut self, saved: &str) -> Result<()> {
        let json: serde_json::Value = serde_json::from_str(saved)
            .map_err(|cause| Error::new("this is not a saved state").at(cause.line(), cause.column()))?;
        let rendered: u64 = stored::field(&json, "rendered", &[Check::AtMost(LARGEST)])?;
        let [left, right]: [Vec<f32>; 2] = stored::field(&json, "samples", &[])?;
        let commands: Vec<(Cycle, Timed)> = stored::field(&json, "commands", &[])?;
        let Checkpoint { state, chipset, synth, desk } = Checkpoint::from_json(json, self.song())?;
        if synth.rate() != self.rate() {
            bail!("it was saved at {} Hz, and this engine runs at {}", synth.rate(), self.rate());
        }
        if left.len() > BLOCK_SAMPLES || left.len() != right.len() {
            bail!("the state is damaged: it has more than a block of samples");
        }
        self.renderer = match state.now {
            0 => Renderer::new(self.rate(), 0),
            _ => Renderer::resume(chipset, synth, desk, [&left, &right]),
        };
        self.renderer.spare_desk = Some(Desk::new(self.rate()));
        self.sequencer = Sequencer::resume(self.song().clone(), state, self.sequencer.wants);
        self.sequencer.log = Some(EventLog::new(&self.sequencer.state.driver));
        commands.into_iter().for_each(|(at, timed)| self.sequencer.script.insert(at, Input::Command(timed)));
        self.rendered = rendered;
        self.events.clear();
        Ok(())
    }
}

fn sample_at(cycle: Cycle, rate: u32) -> u64 {
    crate::time::Exact::from_cycle(cycle).samples(rate)
}

fn variable_named(name: char) -> Result<u8> {
    cell::value(name).ok_or_else(|| Error::new(format!("{name:?} is not a variable; they are 0 to z")))
}

impl Performance {
    pub fn engine(&self, rate: u32, wants: Wants) -> Engine {
        let mut renderer = match &self.checkpoint {
            Some(checkpoint) => Renderer::resume(
                checkpoint.chipset.clone(),
                checkpoint.synth.clone(),
                checkpoint.desk.clone(),
                [&[]; 2],
            ),
            None => Renderer::new(rate, 0),
        };
        renderer.set_rate(rate, self.start());
        Engine::of(self.sequencer(Wants { sound: true, ..wants }), renderer)
    }

    /// An engine to be run by ticks or by cycles, which makes no samples.
    pub fn silent_engine(&self, wants: Wants) -> Engine {
        Engine::of(self.sequencer(wants), Renderer::new(*RATES.start(), self.start()))
    }
}
