//! Taking a voice out of the console's mix, so that it can be panned or filtered alone.

use super::mixer::GroupLevels;
use super::{Apu, Synth, Voice};
use crate::cpu;
use crate::stored::stored;
use crate::time::Cycle;

/// Where the chip's changes of level go.
pub trait Sink {
    fn take_from(&mut self, apu: &mut Apu, end: Cycle);
}

impl Sink for Synth {
    #[inline]
    fn take_from(&mut self, apu: &mut Apu, end: Cycle) {
        apu.levels = cpu::widest(
            #[inline(always)]
            || apu.mix_until(end, self, apu.levels, |_| true),
        );
    }
}

/// One voice's own way out.
#[derive(Clone)]
pub struct Bus {
    pub is_in_use: bool,
    levels: GroupLevels,
    pub synth: Synth,
}

stored!(Bus {
    "in_use": is_in_use;
    "levels": levels;
    "synth": synth;
});

impl Bus {
    pub fn new(rate: u32) -> Self {
        Self { is_in_use: false, levels: GroupLevels::at_power_on(), synth: Synth::new(rate, 0) }
    }
}

/// The console's mix, less the voices whose buses are in use.
pub struct Buses<'a> {
    pub shared: &'a mut Synth,
    pub own: &'a mut [Bus; Voice::COUNT],
}

impl Buses<'_> {
    /// Moves a voice to its own bus, or back. The levels are taken as they stand, so the move makes no step.
    pub fn set_apart(&mut self, apu: &mut Apu, voice: Voice, is_apart: bool) {
        let bus = &mut self.own[voice.index()];
        bus.is_in_use = is_apart;
        if is_apart {
            bus.synth.start_beside(self.shared);
            bus.levels = apu.levels_of(|other| other == voice);
        } else {
            self.shared.absorb(&bus.synth);
        }
        apu.levels = apu.levels_of(|other| !self.own[other.index()].is_in_use);
    }
}

impl Sink for Buses<'_> {
    fn take_from(&mut self, apu: &mut Apu, end: Cycle) {
        let own = &mut *self.own;
        apu.levels = mix_some(apu, end, self.shared, apu.levels, own.each_ref().map(|bus| !bus.is_in_use));
        for (bus, voice) in own.iter_mut().zip(Voice::ALL).filter(|(bus, _)| bus.is_in_use) {
            bus.levels =
                mix_some(apu, end, &mut bus.synth, bus.levels, Voice::ALL.map(|other| other == voice));
        }
    }
}

fn mix_some(
    apu: &mut Apu,
    end: Cycle,
    synth: &mut Synth,
    levels: GroupLevels,
    heard: [bool; Voice::COUNT],
) -> GroupLevels {
    cpu::widest(
        #[inline(always)]
        || apu.mix_until(end, synth, levels, |voice| heard[voice.index()]),
    )
}
