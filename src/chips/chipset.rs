//! The 2A03, and the expansion chip beside it if there is one.

use super::apu::{Apu, Banks};
use super::bus::{Buses, Group, Sink};
use super::table::Chip;
use super::timer::Channel;
use super::voice::Voice;
use super::vrc6::Vrc6;
use super::writes::Write;
use crate::error::Result;
use crate::stored::{self, LARGEST, Stored, stored};
use crate::synth::batch::Batch;
use crate::time::Cycle;
use serde_json::{Value, json};
use std::ops::Range;

/// An expansion chip's emulator.
#[derive(Clone)]
enum Expansion {
    None,
    Vrc6(Vrc6),
}

/// Runs one expression on whichever emulator there is, so that a new chip needs one arm here and not one in each method.
macro_rules! on_emulator {
    ($expansion:expr, $emulator:ident => $result:expr, else $otherwise:expr) => {
        match $expansion {
            Expansion::None => $otherwise,
            Expansion::Vrc6($emulator) => $result,
        }
    };
}

impl Expansion {
    fn new(chip: Chip) -> Self {
        match chip {
            Chip::Nes => Self::None,
            Chip::Vrc6 => Self::Vrc6(Vrc6::new()),
        }
    }

    fn chip(&self) -> Chip {
        match self {
            Self::None => Chip::Nes,
            Self::Vrc6(_) => Chip::Vrc6,
        }
    }
}

impl Stored for Expansion {
    fn store(&self) -> Value {
        json!({ "chip": self.chip(), "state": on_emulator!(self, emulator => emulator.store(), else Value::Null) })
    }

    fn load(value: &Value) -> Result<Self> {
        let mut expansion = Self::new(stored::field(value, "chip", &[])?);
        on_emulator!(&mut expansion, emulator => *emulator = stored::field(value, "state", &[])?, else {});
        Ok(expansion)
    }
}

impl Group for Expansion {
    fn has(&self, voice: Voice) -> bool {
        voice.added_index().is_some()
    }

    #[inline]
    fn level(&self, hears: impl Fn(Voice) -> bool) -> f32 {
        on_emulator!(self, emulator => emulator.level(hears), else 0.0)
    }

    #[inline]
    fn add_edges(
        &mut self,
        stretch: &Range<Cycle>,
        batch: &mut Batch,
        hears: impl Fn(Voice) -> bool,
    ) -> bool {
        on_emulator!(self, emulator => emulator.add_edges(stretch, batch, hears), else false)
    }
}

#[derive(Clone)]
pub struct Chipset {
    apu: Apu,
    expansion: Expansion,
    /// The cycle that the expansion has been mixed to, and its level in the console's mix then.
    pub(super) mixed_to: Cycle,
    level: f32,
}
stored!(Chipset {
    "apu": apu; "expansion": expansion; "mixed_to": mixed_to where AtMost(LARGEST); "level": level where AtMost(4.0);
});

impl Chipset {
    pub fn new() -> Self {
        Self { apu: Apu::new(), expansion: Expansion::None, mixed_to: 0, level: 0.0 }
    }

    /// Plugs in a song's chip and samples. A chip that is already there plays on.
    pub fn insert(&mut self, chip: Chip, banks: Banks) {
        if self.expansion.chip() != chip {
            self.expansion = Expansion::new(chip);
        }
        self.apu.insert_samples(banks);
    }

    /// Whether nothing is left to happen before `now`. A stored state that fails this is damaged.
    pub fn is_at(&self, now: Cycle) -> bool {
        let expansion_is = on_emulator!(&self.expansion, emulator => emulator.is_at(now), else true);
        self.apu.is_at(now) && self.mixed_to == now && expansion_is
    }

    /// Writes must come in order of time. The address decides which chip takes one, as on a console.
    pub fn write(&mut self, Write { at, address, value, .. }: Write, sink: &mut impl Sink) {
        if !self.apu.write(at, address, value, sink) {
            self.mix_expansion(at, sink);
            on_emulator!(&mut self.expansion, emulator => emulator.write(address, value, self.mixed_to), else {});
        }
    }

    /// It must be within the sink's batch.
    pub fn run_until(&mut self, end: Cycle, sink: &mut impl Sink) {
        self.apu.run_until(end, sink);
        self.mix_expansion(end, sink);
    }

    fn mix_expansion(&mut self, end: Cycle, sink: &mut impl Sink) {
        if end > self.mixed_to {
            self.level = sink.take_from(&mut self.expansion, self.level, self.mixed_to..end);
            self.mixed_to = end;
        }
    }

    /// Moves a voice to its own bus, or back. The levels are taken as they stand, so the move makes no step.
    pub fn route_to_bus(&mut self, voice: Voice, is_apart: bool, buses: &mut Buses) {
        let bus = &mut buses.own[voice];
        bus.is_in_use = is_apart;
        if is_apart {
            bus.synth.start_beside(buses.shared);
            bus.level = match voice.added_index() {
                Some(_) => self.expansion.level(|other| other == voice),
                None => self.apu.level_alone(voice),
            };
        } else {
            buses.shared.absorb(&bus.synth);
        }
        self.set_shared(|other| !buses.own[other].is_in_use);
    }

    /// Says which voices are in the console's mix from now on.
    pub fn set_shared(&mut self, is_shared: impl Fn(Voice) -> bool) {
        self.apu.set_shared(&is_shared);
        self.level = self.expansion.level(is_shared);
    }

    pub(super) fn channel(&mut self, voice: Voice) -> Option<&mut dyn Channel> {
        match voice.added_index() {
            Some(index) => on_emulator!(&mut self.expansion, emulator => emulator.channel(index), else None),
            None => Some(self.apu.channel(voice)),
        }
    }

    /// One voice's level, from 0 to 1, at `points` instants spaced `apart` from now, as if nothing more were written.
    pub fn trace(&self, voice: Voice, points: usize, apart: Cycle) -> Vec<f32> {
        let full_scale = f32::from(self.expansion.chip().voice(voice).full_scale);
        let mut copy = self.clone();
        let Some(channel) = copy.channel(voice) else { return vec![0.0; points] };
        let level_at = |point| {
            channel.skip_edges(self.mixed_to + point as Cycle * apart);
            f32::from(channel.level()) / full_scale
        };
        (0..points).map(level_at).collect()
    }
}
