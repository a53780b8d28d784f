//! Taking a voice out of the console's mix, so that it can be panned or filtered alone.

use super::mixer::{Group, GroupLevels};
use super::{Apu, Synth, Voice};
use crate::stored::stored;
use crate::time::Cycle;
use std::ops::Range;

/// Where the chip's changes of level go.
pub trait Sink {
    fn take_from(&mut self, apu: &mut Apu, group: Group, stretch: Range<Cycle>);
}

impl Sink for Synth {
    #[inline(always)]
    fn take_from(&mut self, apu: &mut Apu, group: Group, stretch: Range<Cycle>) {
        let last = *apu.levels.of(group);
        *apu.levels.of(group) = apu.mix(group, &stretch, &mut self.batch, last, |_| true);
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
    #[inline(never)]
    fn take_from(&mut self, apu: &mut Apu, group: Group, stretch: Range<Cycle>) {
        let last = *apu.levels.of(group);
        let is_shared = |voice: Voice| !self.own[voice.index()].is_in_use;
        *apu.levels.of(group) = apu.mix(group, &stretch, &mut self.shared.batch, last, is_shared);
        for (bus, voice) in self.own.iter_mut().zip(Voice::ALL) {
            if bus.is_in_use && Group::of(voice) == group {
                let last = bus.levels.of(group);
                *last = apu.mix(group, &stretch, &mut bus.synth.batch, *last, |other| other == voice);
            }
        }
    }
}
