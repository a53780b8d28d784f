//! The triangle, the noise and the samples, which bend each other's levels. Source: NESdev wiki, "APU Mixer".

use super::counters::Divisor;
use super::dmc::Dmc;
use super::hiss::Hiss;
use super::noise::Noise;
use super::synth::Block;
use super::triangle::Triangle;
use super::{Apu, Channel, NEVER};
use crate::time::Cycle;
use std::array::from_fn;
use std::sync::LazyLock;

/// A sample under hiss is mixed at most this many bits at a time.
const MOST_BITS: usize = 31;

#[inline(always)]
pub fn tnd_level(triangle: u8, noise: u8, dmc: u8) -> f32 {
    const WEIGHTS: [f32; 3] = [1.0 / 8227.0, 1.0 / 12_241.0, 1.0 / 22_638.0];
    let sum = f32::from(triangle) * WEIGHTS[0] + f32::from(noise) * WEIGHTS[1] + f32::from(dmc) * WEIGHTS[2];
    159.79 * sum / (1.0 + 100.0 * sum)
}

/// By the noise's level, the triangle's and the sample's.
type Levels = [[[f32; 128]; 16]; 16];

static LEVELS: LazyLock<Levels> = LazyLock::new(|| {
    from_fn(|noise| from_fn(|triangle| from_fn(|dmc| tnd_level(triangle as u8, noise as u8, dmc as u8))))
});

/// The three as they are heard, between two of the triangle's edges.
struct Mix<'a, 'b> {
    block: &'a mut Block<'b>,
    levels: &'static Levels,
    /// As last added to the block.
    level: f32,
    triangle: u8,
    noise_volume: u8,
    /// None while it is not heard.
    dmc: Option<&'a mut Dmc>,
}

impl Mix<'_, '_> {
    /// For each level of the sample.
    #[inline(always)]
    fn levels_with(&self, noise_is_high: bool) -> &'static [f32; 128] {
        let noise = u8::from(noise_is_high) * self.noise_volume;
        &self.levels[usize::from(noise % 16)][usize::from(self.triangle % 16)]
    }

    #[inline(always)]
    fn level_with(&self, noise_is_high: bool) -> f32 {
        self.levels_with(noise_is_high)[self.dmc.as_ref().map_or(0, |dmc| usize::from(dmc.level()))]
    }

    #[inline(always)]
    fn step(&mut self, at: Cycle, noise_is_high: bool) {
        let level = self.level_with(noise_is_high);
        if level != self.level {
            self.block.step(at, level - self.level);
            self.level = level;
        }
    }

    #[inline(always)]
    fn next_bit(&self) -> Cycle {
        self.dmc.as_ref().map_or(NEVER, |dmc| dmc.next_edge())
    }

    /// Adds the sample's edges before `end`. `height` gives each, from its time and the level that it leaves.
    /// A one-bit sample's own noise lies far above what the short step adds.
    #[inline(always)]
    fn play_bits(&mut self, end: Cycle, mut height: impl FnMut(Cycle, usize) -> f32) {
        let Some(dmc) = self.dmc.as_mut().filter(|dmc| dmc.next_edge() < end) else { return };
        let timing = self.block.timing;
        let mut add = self.block.short_steps(dmc.period());
        dmc.take_edges(
            end,
            #[inline(always)]
            |at, level| add(timing.position(at), height(at, usize::from(level % 128))),
        );
    }

    #[inline(always)]
    fn play_sample(&mut self, end: Cycle, noise_is_high: bool) {
        let levels = self.levels_with(noise_is_high);
        let mut last = self.level;
        self.play_bits(
            end,
            #[inline(always)]
            |_, dmc| levels[dmc] - std::mem::replace(&mut last, levels[dmc]),
        );
        self.level = last;
    }

    /// For when the other two are still.
    #[inline(always)]
    fn play_triangle(&mut self, triangle: &mut Triangle, end: Cycle) {
        // A copy can stay in the processor's registers.
        let mut playing = triangle.clone();
        while playing.next_edge() < end {
            let at = playing.next_edge();
            playing.take_edge();
            self.triangle = playing.level();
            self.step(at, false);
        }
        *triangle = playing;
    }

    /// The short loop has a pitch, so each of its edges is placed exactly.
    #[inline(always)]
    fn play_metallic(&mut self, noise: &mut Noise, end: Cycle) {
        loop {
            let until = self.next_bit().min(end);
            noise.take_edges(
                until,
                #[inline(always)]
                |at, is_high| self.step(at, is_high),
            );
            if until == end {
                return;
            }
            self.play_sample(until + 1, noise.is_high());
        }
    }

    #[inline(always)]
    fn play_hiss(&mut self, hiss: &mut Hiss, end: Cycle) {
        while self.next_bit() < end {
            self.play_hiss_and_sample(hiss, end);
        }
        let rise = self.level_with(true) - self.level_with(false);
        hiss.play(
            self.block,
            end,
            #[inline(always)]
            |_| rise,
            |_| 0,
        );
        self.level = self.level_with(hiss.is_high());
    }

    /// Taking their edges in order of time would be a guess at every turn. So the sample's go first, each looking up
    /// the hiss, and then the hiss's, each looking up the sample.
    #[inline(always)]
    fn play_hiss_and_sample(&mut self, hiss: &mut Hiss, end: Cycle) {
        let Some(dmc) = &self.dmc else { return };
        let first_bit = dmc.next_edge();
        let bit_period = Divisor::new(dmc.period());
        let mut before = usize::from(dmc.level());
        let (low, high) = (self.levels_with(false), self.levels_with(true));
        // How far the hiss rises, after each number of the sample's bits.
        let mut rises = [high[before] - low[before]; MOST_BITS + 1];
        let mut bits = 0;
        self.play_bits(
            end.min(first_bit + MOST_BITS as Cycle * bit_period.get()),
            #[inline(always)]
            |at, after| {
                bits += 1;
                rises[bits % rises.len()] = high[after] - low[after];
                let levels = std::hint::select_unpredictable(hiss.is_high_at(at), high, low);
                levels[after] - levels[std::mem::replace(&mut before, after)]
            },
        );
        let bits_by = |time: Cycle| bit_period.count(first_bit, time + 1);
        let last_bit_of =
            |bits: usize| bits.checked_sub(1).map_or(0, |bit| first_bit + bit as Cycle * bit_period.get());
        hiss.play(
            self.block,
            last_bit_of(bits),
            #[inline(always)]
            |at| rises[bits_by(at) % rises.len()],
            |at| last_bit_of(bits_by(at)),
        );
    }
}

impl Apu {
    /// Adds every change from `level` until `end`, and gives the level reached.
    #[inline(always)]
    pub(super) fn mix_tnd(&mut self, end: Cycle, block: &mut Block, level: f32, heard: [bool; 3]) -> f32 {
        let [hears_triangle, hears_noise, hears_dmc] = heard;
        let Self { now, triangle, noise, dmc, .. } = self;
        let mut mix = Mix {
            block,
            levels: &LEVELS,
            level,
            triangle: u8::from(hears_triangle) * triangle.level(),
            noise_volume: u8::from(hears_noise) * noise.volume(),
            dmc: hears_dmc.then_some(dmc),
        };
        mix.step(*now, noise.is_high());
        // `play` plays the other two up to a cycle, and gives whether the noise is then high.
        macro_rules! around_the_triangle {
            (|$until:ident| $play:expr) => {
                loop {
                    let $until = if hears_triangle { triangle.next_edge().min(end) } else { end };
                    let noise_is_high = $play;
                    if $until == end {
                        break;
                    }
                    triangle.take_edge();
                    mix.triangle = triangle.level();
                    mix.step($until, noise_is_high);
                }
            };
        }
        if mix.noise_volume == 0 && mix.next_bit() >= end {
            if hears_triangle {
                mix.play_triangle(triangle, end);
            }
        } else if mix.noise_volume == 0 {
            around_the_triangle!(|until| {
                mix.play_sample(until, false);
                false
            });
        } else if noise.is_hiss() {
            let mut hiss = Hiss::of(noise);
            around_the_triangle!(|until| {
                mix.play_hiss(&mut hiss, until);
                hiss.is_high()
            });
            hiss.leave_in(noise);
        } else {
            around_the_triangle!(|until| {
                mix.play_metallic(noise, until);
                noise.is_high()
            });
        }
        mix.level
    }
}
