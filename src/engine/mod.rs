//! The engine: a sequencer, and a console that sounds its register writes. It knows no thread, device or wall clock.

mod checkpoint;
mod input;
mod outbound;
mod performance;
mod piano_roll;
mod receive;
mod repeat;
mod seek;
mod sequencer;
mod snapshot;
#[cfg(test)]
mod tests;
mod transport;

pub use checkpoint::Checkpoint;
pub use input::{Change, Follow, Input};
pub use outbound::{Event, NOTE_OFF, NOTE_ON, PULSES_A_BEAT, Sync};
pub use performance::{Length, Performance};
pub use repeat::{Looping, MOST_MINUTES, MOST_PASSES, Passes};
pub use sequencer::{Sequencer, Wants};
pub use snapshot::Snapshot;

use crate::apu::{Apu, BLOCK, LEAD_IN, STATUS, Synth, Voice, Write};
use crate::error::{Result, bail};
use crate::song::Song;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub const RATES: RangeInclusive<u32> = 8000..=384_000;

/// Plays a song. The same song gives the same samples and pixels on any machine, however they are asked for.
///
/// ```
/// let song = chipgrid::Song::from_toml("grid = '''\nD4\n*P04A2'''")?;
/// let mut engine = chipgrid::Engine::new(&song, 48_000)?;
/// let mut second = vec![0.0; 48_000];
/// engine.render(&mut second);
/// assert!(second.iter().any(|sample| *sample > 0.05));
/// # Ok::<(), chipgrid::Error>(())
/// ```
pub struct Engine {
    pub(crate) sequencer: Sequencer,
    apu: Apu,
    synth: Synth,
    /// The song whose filter, gain and samples the console has.
    tuned_for: Option<Arc<Song>>,
    /// For a stem: the one voice whose writes reach the chip.
    pub(crate) only: Option<Voice>,
    block: [f32; BLOCK],
    /// How many of the block's samples have been given out. It is larger while the lead-in is still to be dropped.
    given: usize,
}

impl Engine {
    /// Starts a song, at a sample rate from 8,000 to 384,000 Hz.
    pub fn new(song: &Song, rate: u32) -> Result<Self> {
        if !RATES.contains(&rate) {
            bail!("a rate of {rate} Hz is outside {} to {}", RATES.start(), RATES.end());
        }
        let wants = Wants { sound: true, picture: true, events: false };
        Ok(Self::around(Sequencer::new(Arc::new(song.clone()), wants), rate))
    }

    pub(crate) fn around(sequencer: Sequencer, rate: u32) -> Self {
        let (apu, synth) = (Apu::new(), Synth::new(rate, sequencer.state.now));
        Self {
            sequencer,
            apu,
            synth,
            tuned_for: None,
            only: None,
            block: [0.0; BLOCK],
            given: BLOCK + LEAD_IN,
        }
    }

    /// Fills `samples` with the next of the song, in mono. Full scale is ±1.
    pub fn render(&mut self, mut samples: &mut [f32]) {
        while !samples.is_empty() {
            if self.given >= BLOCK {
                self.make_block();
            }
            let (filled, rest) = samples.split_at_mut(samples.len().min(BLOCK - self.given));
            filled.copy_from_slice(&self.block[self.given..][..filled.len()]);
            self.given += filled.len();
            samples = rest;
        }
    }

    /// The screen's 160 × 120 pixels as 0xRRGGBB, in reading order. The engine runs up to 143 samples ahead of
    /// those that it has given out, and so does the screen.
    pub fn pixels(&self) -> Vec<u32> {
        self.sequencer.state.screen.picture().colours().collect()
    }

    /// The running grid, a line for each row.
    pub fn grid(&self) -> String {
        self.sequencer.state.machine.grid().to_string()
    }

    /// The next samples, up to a point at which inputs can be applied and the state saved.
    pub(crate) fn next_block(&mut self) -> &[f32] {
        self.make_block();
        &self.block[std::mem::replace(&mut self.given, BLOCK)..]
    }

    pub(crate) fn now(&self) -> crate::time::Cycle {
        self.sequencer.state.now
    }

    pub(crate) fn song(&self) -> &Arc<Song> {
        &self.sequencer.song
    }

    pub(crate) fn cued_song(&self) -> Option<Input> {
        self.sequencer.next_song.clone().map(|(change, song)| Input::Song(change, song))
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { state: self.sequencer.state.clone(), apu: self.apu.clone(), synth: self.synth.clone() }
    }

    pub(crate) fn rate(&self) -> u32 {
        self.synth.rate()
    }

    /// Carries on from the same moment at another rate.
    pub(crate) fn set_rate(&mut self, rate: u32) {
        if rate != self.rate() {
            (self.synth, self.tuned_for) = (Synth::new(rate, self.sequencer.state.now), None);
        }
    }

    fn make_block(&mut self) {
        let end = self.synth.begin_block();
        self.sequencer.run_until(end);
        let song = &self.sequencer.song;
        if self.tuned_for.as_ref().is_none_or(|tuned| !Arc::ptr_eq(tuned, song)) {
            self.synth.tune(song.filter, song.gain);
            self.apu.insert_samples(song.kit.banks());
            self.tuned_for = Some(song.clone());
        }
        let writes = self.sequencer.state.driver.writes();
        while let Some(write) = writes.front().copied().filter(|write| write.at < end) {
            writes.pop_front();
            if let Some(write) = self.only.map_or(Some(write), |voice| only_for(voice, write)) {
                self.apu.write(write, &mut self.synth);
            }
        }
        self.apu.run_until(end, &mut self.synth);
        self.synth.end_block(&mut self.block);
        self.given = self.given.saturating_sub(BLOCK);
    }
}

fn only_for(voice: Voice, write: Write) -> Option<Write> {
    match Voice::at_address(write.address) {
        Some(owner) => (owner == voice).then_some(write),
        None if write.address == STATUS && voice != Voice::SAMPLE => {
            Some(Write { value: write.value & 0x0F, ..write })
        }
        None => Some(write),
    }
}
