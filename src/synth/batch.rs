//! The blocks being made. Steps wait in lists, and are added to them many at a time.
//!
//! They are added as whole numbers, so their order makes no difference, and nor does the length of a batch.

use super::kernel::{Kernel, PHASE_BITS, SHORT_DELAY, SHORT_PHASE_BITS, SHORT_ROW, SHORT_SPAN, TAPS, UNIT};
use super::simd::{Floats, Integers, Unsigned, WIDTH, floats, instructions, integers};
use super::timing::{BATCH_SAMPLES, FRACTION_BITS, Position, Timing};
use crate::error::Result;
use crate::stored::Stored;
use crate::time::Cycle;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use std::sync::Arc;

/// How many steps a list holds. There is room for a vector after any of them.
const MOST_STEPS: usize = 256;
const ROOM: usize = MOST_STEPS + WIDTH;

/// A batch's rises from sample to sample, and those that its last steps leave for the next. A level of 1 is `UNIT`.
type Rises = [i32; BATCH_SAMPLES + TAPS];

#[derive(Clone, Copy)]
pub enum Step {
    /// It is placed exactly, between two phases.
    Long,
    /// For noise and samples, whose own noise lies far above what it adds. It takes the nearest phase.
    Short,
}

#[derive(Clone)]
#[repr(C, align(32))]
struct List {
    /// Just before short steps are added, these become their `places`.
    positions: [Position; ROOM],
    heights: [f32; ROOM],
    /// What the later of a long step's two phases then takes of its height.
    late_heights: [f32; ROOM],
    length: usize,
}

/// A vector that straddles two of the processor's cache lines is several times slower.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Batch {
    pub rises: Rises,
    /// By [`Step`].
    lists: [List; 2],
    pub timing: Timing,
    pub kernel: Option<Arc<Kernel>>,
    pub instructions: Level,
}

/// Between two batches no step waits, and only the first rises are in use.
type StoredRises = [f64; TAPS];

impl Stored for Batch {
    fn store(&self) -> serde_json::Value {
        let rises: StoredRises = std::array::from_fn(|index| f64::from(self.rises[index]) / UNIT);
        rises.store()
    }

    fn load(value: &serde_json::Value) -> Result<Self> {
        let mut batch = Self::new();
        for (rise, stored) in batch.rises[..TAPS].iter_mut().zip(StoredRises::load(value)?) {
            *rise = (stored * UNIT) as i32;
        }
        Ok(batch)
    }
}

impl Batch {
    pub fn new() -> Self {
        Self {
            rises: [0; _],
            lists: [const { List { positions: [0; _], heights: [0.0; _], late_heights: [0.0; _], length: 0 } };
                2],
            timing: Timing::default(),
            kernel: None,
            instructions: instructions(),
        }
    }

    /// Gives a list that is not full.
    #[inline(always)]
    fn list(&mut self, step: Step) -> (&mut List, usize) {
        if self.lists[step as usize].length >= MOST_STEPS {
            self.add_steps(step);
        }
        let list = &mut self.lists[step as usize];
        let length = list.length % MOST_STEPS;
        (list, length)
    }

    #[inline(always)]
    pub fn push(&mut self, step: Step, position: Position, height: f32) {
        let (list, index) = self.list(step);
        list.positions[index] = position;
        list.heights[index] = height;
        list.length = index + 1;
    }

    /// A long step from `last` to `level`, if they differ.
    #[inline(always)]
    pub fn step_to(&mut self, level: f32, last: &mut f32, at: Cycle) {
        if level != *last {
            self.push(Step::Long, self.timing.position(at), level - *last);
            *last = level;
        }
    }

    /// `eight_from` gives the positions and the heights of eight steps, from one whose number is a multiple of eight.
    #[inline(always)]
    pub fn push_many<S: Simd>(
        &mut self,
        step: Step,
        count: usize,
        eight_from: impl Fn(usize) -> (Unsigned<S>, Floats<S>),
    ) {
        let mut pushed = 0;
        while pushed < count {
            let (list, mut index) = self.list(step);
            while pushed < count && index < MOST_STEPS {
                let (positions, heights) = eight_from(pushed);
                positions.store_slice(&mut list.positions[index..][..WIDTH]);
                heights.store_slice(&mut list.heights[index..][..WIDTH]);
                pushed += WIDTH;
                index += WIDTH;
            }
            list.length = index - pushed.saturating_sub(count);
        }
    }

    /// Empties a list into the rises.
    #[inline(never)]
    pub fn add_steps(&mut self, step: Step) {
        let Self { rises, lists, kernel, instructions, .. } = self;
        let kernel = kernel.as_deref().expect("a batch is begun before it is played into");
        let list = &mut lists[step as usize];
        match step {
            _ if list.length == 0 => {}
            Step::Long => dispatch!(*instructions, simd => add_long_steps(simd, list, kernel, rises)),
            Step::Short => dispatch!(*instructions, simd => add_short_steps(simd, list, kernel, rises)),
        }
        list.length = 0;
    }

    /// Brings to the front the rises after those that have become samples.
    pub fn move_on(&mut self, samples: usize) {
        self.rises.copy_within(samples..samples + TAPS, 0);
        self.rises[samples..][..TAPS].fill(0);
    }
}

/// Where each of eight short steps starts in the rises, in the top bits, and in the kernel's table, in the lowest 16. A
/// row is read from as many of its zeros as there are samples between the start of the vector and the step.
#[inline(always)]
fn places<S: Simd>(positions: Unsigned<S>) -> Unsigned<S> {
    let groups = positions & !(((WIDTH as u32) << FRACTION_BITS) - 1);
    let in_group = (positions - groups) >> FRACTION_BITS;
    let phases = (positions >> (FRACTION_BITS - SHORT_PHASE_BITS)) & ((1 << SHORT_PHASE_BITS) - 1);
    groups + phases * SHORT_ROW as u32 + (SHORT_ROW - SHORT_SPAN + WIDTH) as u32 - in_group
}

#[inline(always)]
fn add_to<S: Simd>(rises: &mut [i32], step: Floats<S>) {
    (integers(step.simd, rises) + step.to_int::<Integers<S>>()).store_slice(&mut rises[..WIDTH]);
}

#[inline(always)]
fn add_long_steps<S: Simd>(simd: S, list: &mut List, kernel: &Kernel, rises: &mut Rises) {
    const PHASE: u32 = 1 << (FRACTION_BITS - PHASE_BITS);
    let count = list.length.min(ROOM);
    for first in (0..count).step_by(WIDTH) {
        let positions = Unsigned::from_slice(simd, &list.positions[first..][..WIDTH]);
        let into_phase: Floats<S> = (positions & (PHASE - 1)).cast_signed().to_float();
        let heights = floats(simd, &list.heights[first..]);
        let late = heights * (into_phase / PHASE as f32);
        late.store_slice(&mut list.late_heights[first..][..WIDTH]);
        (heights - late).store_slice(&mut list.heights[first..][..WIDTH]);
    }
    // A step has to wait for one that it overlaps, so they are taken by turns from the list's four quarters.
    let quarter = count / 4;
    for first in 0..quarter {
        for index in [0, 1, 2, 3].map(|quarters| first + quarters * quarter) {
            add_long_step(simd, list, index, kernel, rises);
        }
    }
    for index in 4 * quarter..count {
        add_long_step(simd, list, index, kernel, rises);
    }
}

#[inline(always)]
fn add_long_step<S: Simd>(simd: S, list: &List, index: usize, kernel: &Kernel, rises: &mut Rises) {
    let position = list.positions[index];
    let phase = (position >> (FRACTION_BITS - PHASE_BITS)) as usize % (1 << PHASE_BITS);
    let (before, after) = (&kernel.rows[phase], &kernel.rows[phase + 1]);
    let (early, late) = (list.heights[index], list.late_heights[index]);
    let rises = &mut rises[(position >> FRACTION_BITS) as usize..][..TAPS];
    for tap in (0..TAPS).step_by(WIDTH) {
        add_to(&mut rises[tap..], floats(simd, &before[tap..]) * early + floats(simd, &after[tap..]) * late);
    }
}

#[inline(always)]
fn add_short_steps<S: Simd>(simd: S, list: &mut List, kernel: &Kernel, rises: &mut Rises) {
    let count = list.length.min(ROOM);
    for first in (0..count).step_by(WIDTH) {
        let positions = Unsigned::from_slice(simd, &list.positions[first..][..WIDTH]);
        places(positions).store_slice(&mut list.positions[first..][..WIDTH]);
    }
    for (&place, &height) in list.positions[..count].iter().zip(&list.heights) {
        let row = place as usize % (SHORT_ROW << SHORT_PHASE_BITS);
        let row = &kernel.short_rows.as_flattened()[row..][..SHORT_SPAN];
        let rises = &mut rises[(place >> FRACTION_BITS) as usize + SHORT_DELAY..][..SHORT_SPAN];
        for tap in (0..SHORT_SPAN).step_by(WIDTH) {
            add_to(&mut rises[tap..], floats(simd, &row[tap..]) * height);
        }
    }
}
