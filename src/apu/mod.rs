//! The 2A03's sound unit and the VRC6. Timed register writes are the only way in.

mod batch;
mod bus;
mod counters;
mod crowd;
mod dmc;
mod filter;
mod frame;
mod hiss;
mod kernel;
mod lanes;
mod levels;
mod long_loop;
mod mixer;
mod noise;
mod pace;
mod pulse;
mod rounding;
mod square;
mod synth;
#[cfg(test)]
mod tests;
mod timing;
mod tnd;
mod triangle;
mod voice;
mod vrc6;

pub use bus::{Bus, Buses, Sink};
pub use dmc::{BIT_PERIODS, Banks, LONGEST_SAMPLE};
pub use filter::Filter;
pub use kernel::windowed_sinc;
#[cfg(feature = "editor")]
pub use lanes::instructions;
pub use noise::DIVIDERS;
pub use synth::{Block, LEAD_IN, Synth};
pub use timing::{BATCH_BLOCKS, BLOCK_SAMPLES};
pub use voice::{Chip, Voice};

use crate::stored::{LARGEST, stored};
use crate::time::Cycle;
use arrayvec::ArrayVec;
use frame::Beats;
use mixer::Group;
use timing::LONGEST_STRETCH;

pub const STATUS: u16 = 0x4015;
pub const FRAME_COUNTER: u16 = 0x4017;
/// The NSF mapper's register for the bank at $C000, where samples are read.
pub const SAMPLE_BANK: u16 = 0x5FFC;

const NEVER: Cycle = Cycle::MAX;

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
    /// How many cycles before `now` each group has been mixed to. Between two batches it is none.
    unmixed: [Cycle; Group::ALL.len()],
    /// The beats that some have yet to take, and how many the pulses, the triangle and the noise each have taken.
    beats: Beats,
    taken: [Beats; 4],
    /// The cycles of the beats and the writes since the hiss was last mixed, on which its rounding depends.
    stops: ArrayVec<Cycle, 32>,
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
} unstored { unmixed, beats, taken, stops });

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
            unmixed: [0; _],
            beats: Beats::default(),
            taken: Default::default(),
            stops: ArrayVec::new(),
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

    /// It must be within the sink's batch.
    pub fn run_until(&mut self, end: Cycle, sink: &mut impl Sink) {
        self.beat_until(end, sink);
        self.mix_group(Group::Pulses, sink);
        self.mix_group(Group::Tnd, sink);
        self.mix_group(Group::Pulse3, sink);
        self.mix_group(Group::Pulse4, sink);
        self.mix_group(Group::Saw, sink);
        self.take_all_beats();
    }

    /// Takes the beats before `end`. Most change nothing that is heard. Those need no mixing first, and are only
    /// counted until the voice is next written.
    fn beat_until(&mut self, end: Cycle, sink: &mut impl Sink) {
        loop {
            let beat = self.frame.next_beat();
            let passed = beat.min(end).saturating_sub(self.now);
            self.now += passed;
            self.unmixed = self.unmixed.map(|cycles| cycles + passed);
            if beat >= end {
                return;
            }
            let pulses_are_steady = self.pulses.iter().all(pulse::Pulse::is_steady);
            if !pulses_are_steady {
                self.prepare(Voice::PULSE_1, sink);
                self.prepare(Voice::PULSE_2, sink);
            }
            let others_are_steady = self.triangle.is_steady() && self.noise.is_steady();
            if !others_are_steady {
                self.prepare(Voice::TRIANGLE, sink);
                self.prepare(Voice::NOISE, sink);
            }
            self.note_stop(sink);
            let beat = self.frame.take_beat();
            self.beats.quarters += beat.quarters;
            self.beats.halves += beat.halves;
            if !(pulses_are_steady && others_are_steady) {
                self.take_all_beats();
            }
        }
    }

    #[inline(always)]
    fn mix_group(&mut self, group: Group, sink: &mut impl Sink) {
        let cycles = std::mem::take(&mut self.unmixed[group as usize]);
        if cycles > 0 {
            sink.take_from(self, group, self.now - cycles..self.now);
        }
        if group == Group::Tnd {
            self.stops.clear();
        }
    }

    /// Brings a voice up to now, as it must be before its settings change.
    #[inline(never)]
    fn prepare(&mut self, voice: Voice, sink: &mut impl Sink) {
        let now = self.now;
        self.mix_group(Group::of(voice), sink);
        self.channel(voice).catch_up(now);
        self.take_beats(voice);
    }

    #[inline(always)]
    fn note_stop(&mut self, sink: &mut impl Sink) {
        if self.stops.try_push(self.now).is_err() {
            self.prepare(Voice::NOISE, sink);
        }
    }

    /// Writes must come in order of time.
    pub fn write(&mut self, Write { at, address, value }: Write, sink: &mut impl Sink) {
        self.beat_until(at, sink);
        self.note_stop(sink);
        match (address, Voice::at_address(address)) {
            (_, Some(voice)) => {
                self.prepare(voice, sink);
                self.write_voice(voice, address, value);
            }
            (STATUS, _) => {
                Chip::Nes.voices().for_each(|voice| self.prepare(voice, sink));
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
            (FRAME_COUNTER, _) => self.frame.write(self.now, value),
            (SAMPLE_BANK, _) => {
                self.prepare(Voice::SAMPLE, sink);
                self.dmc.bank = value;
            }
            _ => {}
        }
    }

    fn write_voice(&mut self, voice: Voice, address: u16, value: u8) {
        let now = self.now;
        let register = address & 3;
        let wide = address == voice.wide_timer();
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

    #[inline(always)]
    fn take_beats(&mut self, voice: Voice) {
        let Some(taken) = self.taken.get_mut(voice.index()) else { return };
        let beats = Beats {
            quarters: self.beats.quarters - taken.quarters,
            halves: self.beats.halves - taken.halves,
        };
        *taken = self.beats;
        match voice.index() {
            _ if beats.quarters == 0 => {}
            index @ 0..=1 => self.pulses[index].take_beats(beats),
            2 => self.triangle.take_beats(beats),
            _ => self.noise.take_beats(beats),
        }
    }

    #[inline(never)]
    fn take_all_beats(&mut self) {
        self.take_beats(Voice::PULSE_1);
        self.take_beats(Voice::PULSE_2);
        self.take_beats(Voice::TRIANGLE);
        self.take_beats(Voice::NOISE);
        self.beats = Beats::default();
        self.taken = Default::default();
    }
}
