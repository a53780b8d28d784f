//! The 2A03's sound unit and the VRC6. Timed register writes are the only way in.

mod bus;
mod counters;
mod dmc;
mod filter;
mod frame;
mod hiss;
mod kernel;
mod mixer;
mod noise;
mod pulse;
mod square;
mod synth;
#[cfg(test)]
mod tests;
mod tnd;
mod triangle;
mod voice;
mod vrc6;

pub use bus::{Bus, Buses, Sink};
pub use dmc::{BIT_PERIODS, Banks, LONGEST_SAMPLE};
pub use filter::Filter;
pub use kernel::{BLOCK_SAMPLES, windowed_sinc};
pub use noise::DIVIDERS;
pub use synth::{LEAD_IN, Synth};
pub use voice::{Chip, Voice};

use crate::stored::{LARGEST, stored};
use crate::time::Cycle;
use frame::Beat;

pub const STATUS: u16 = 0x4015;
pub const FRAME_COUNTER: u16 = 0x4017;
/// The NSF mapper's register for the bank at $C000, where samples are read.
pub const SAMPLE_BANK: u16 = 0x5FFC;

const NEVER: Cycle = Cycle::MAX;
/// The most cycles that are mixed in one go.
const LONGEST_STRETCH: Cycle = 16_384;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Write {
    pub at: Cycle,
    pub address: u16,
    pub value: u8,
}

stored!(Write {
    "at": at where AtMost(LARGEST);
    "address": address;
    "value": value;
});

/// A channel jumps from one change of its output to the next.
trait Channel {
    fn level(&self) -> u8;
    /// When the level may next change, or `NEVER`.
    fn next_edge(&self) -> Cycle;
    fn take_edge(&mut self);
    /// Brings the timer up to `now`, as it must be before its settings change.
    fn catch_up(&mut self, now: Cycle);

    fn skip_edges(&mut self, now: Cycle) {
        while self.next_edge() < now {
            self.take_edge();
        }
    }
}

#[derive(Clone)]
pub struct Apu {
    now: Cycle,
    pulses: [pulse::Pulse; 2],
    triangle: triangle::Triangle,
    noise: noise::Noise,
    dmc: dmc::Dmc,
    vrc6: [vrc6::Vrc6Channel; 3],
    frame: frame::FrameCounter,
    levels: mixer::GroupLevels,
}

stored!(Apu {
    "now": now;
    "pulses": pulses;
    "triangle": triangle;
    "noise": noise;
    "dmc": dmc;
    "vrc6": vrc6;
    "frame": frame;
    "levels": levels;
});

impl Apu {
    pub fn new() -> Self {
        Self {
            now: 0,
            pulses: [true, false].map(pulse::Pulse::new),
            triangle: Default::default(),
            noise: noise::Noise::new(),
            dmc: Default::default(),
            vrc6: [false, false, true].map(vrc6::Vrc6Channel::new),
            frame: Default::default(),
            levels: mixer::GroupLevels::at_power_on(),
        }
    }

    /// Whether nothing is left to happen before `now`. A stored state that fails this is damaged.
    pub fn is_at(&self, now: Cycle) -> bool {
        let [first, second] = &self.pulses;
        let edges = [first.next_edge(), second.next_edge(), self.triangle.next_edge(), self.dmc.next_edge()];
        self.now == now
            && edges.into_iter().all(|edge| edge >= now)
            && self.noise.is_at(now)
            && self.vrc6.iter().all(|channel| channel.is_at(now))
            && self.frame.next_beat() >= now
    }

    /// Every voice is in the console's mix again.
    pub fn rejoin_voices(&mut self) {
        self.levels = self.levels_of(|_| true);
    }

    pub fn insert_samples(&mut self, banks: Banks) {
        self.dmc.banks = banks;
    }

    pub fn run_until(&mut self, end: Cycle, sink: &mut impl Sink) {
        while self.now < end {
            let stop = end.min(self.now + LONGEST_STRETCH);
            // Most beats change nothing that is heard, so the channels need not stop for them.
            while self.frame.next_beat() < stop && self.is_steady() {
                let beat = self.frame.take_beat();
                self.clock_units(beat);
            }
            let stop = stop.min(self.frame.next_beat());
            sink.take_from(self, stop);
            self.now = stop;
            if stop < end && stop == self.frame.next_beat() {
                self.pulses.iter_mut().for_each(|pulse| pulse.catch_up(stop));
                self.triangle.catch_up(stop);
                self.noise.catch_up(stop);
                let beat = self.frame.take_beat();
                self.clock_units(beat);
            }
        }
    }

    /// Whether a beat would leave every pitch and volume as it is.
    fn is_steady(&self) -> bool {
        self.pulses.iter().all(pulse::Pulse::is_steady) && self.triangle.is_steady() && self.noise.is_steady()
    }

    /// Writes must come in order of time.
    pub fn write(&mut self, Write { at, address, value }: Write, sink: &mut impl Sink) {
        self.run_until(at, sink);
        let now = self.now;
        match (address, Voice::at_address(address)) {
            (_, Some(voice)) => self.write_voice(voice, address, value),
            (STATUS, _) => {
                Chip::Nes.voices().for_each(|voice| self.channel(voice).catch_up(now));
                let [first, second] = &mut self.pulses;
                let lengths = [
                    &mut first.length,
                    &mut second.length,
                    &mut self.triangle.length,
                    &mut self.noise.length,
                ];
                lengths
                    .into_iter()
                    .enumerate()
                    .for_each(|(bit, length)| length.enable(value >> bit & 1 == 1));
                self.dmc.enable(value & 0x10 != 0);
            }
            (FRAME_COUNTER, _) => self.frame.write(now, value),
            (SAMPLE_BANK, _) => self.dmc.bank = value,
            _ => {}
        }
    }

    fn write_voice(&mut self, voice: Voice, address: u16, value: u8) {
        let now = self.now;
        let register = address & 3;
        let wide = address == voice.wide_timer();
        self.channel(voice).catch_up(now);
        match (voice.index(), wide) {
            (index @ 0..=1, false) => self.pulses[index].write(register, value),
            (index @ 0..=1, true) => self.pulses[index].widen(value),
            (2, false) => self.triangle.write(register, value),
            (2, true) => self.triangle.widen(value),
            (3, false) => self.noise.write(register, value),
            (4, false) => self.dmc.write(register, value),
            (index @ 5.., false) if register < 3 => self.vrc6[index - 5].write(register, value, now),
            (index @ 5.., true) => self.vrc6[index - 5].widen(value),
            _ => {}
        }
    }

    fn channel(&mut self, voice: Voice) -> &mut dyn Channel {
        match voice.index() {
            index @ 0..=1 => &mut self.pulses[index],
            2 => &mut self.triangle,
            3 => &mut self.noise,
            4 => &mut self.dmc,
            index => &mut self.vrc6[index - 5],
        }
    }

    fn clock_units(&mut self, beat: Beat) {
        if beat == Beat::None {
            return;
        }
        self.pulses.iter_mut().for_each(pulse::Pulse::quarter_frame);
        self.triangle.quarter_frame();
        self.noise.quarter_frame();
        if beat == Beat::QuarterAndHalf {
            self.pulses.iter_mut().for_each(pulse::Pulse::half_frame);
            self.triangle.half_frame();
            self.noise.half_frame();
        }
    }
}
