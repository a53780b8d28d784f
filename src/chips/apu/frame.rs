//! The frame counter, which clocks envelopes, sweeps and length counters. Source: NESdev wiki, "APU Frame Counter".

use crate::stored::{LARGEST, stored};
use crate::time::Cycle;

/// In the four-step sequence, and in the five-step.
static STEPS: [[Cycle; 4]; 2] = [[7457, 14_913, 22_371, 29_829], [7457, 14_913, 22_371, 37_281]];

/// A count of its clocks. Every one is a quarter frame, and every second one a half frame too.
#[derive(Clone, Copy, Default)]
pub struct FrameClocks {
    pub quarters: u32,
    pub halves: u32,
}

#[derive(Clone, Default)]
pub struct FrameCounter {
    five_step: bool,
    started: Cycle,
    step: u8,
    /// A write takes three or four cycles to act.
    written: Option<(Cycle, u8)>,
}

stored!(FrameCounter {
    "five_step": five_step;
    "started": started where AtMost(LARGEST);
    "step": step where AtMost(3.0);
    "written": written where AtMost(LARGEST);
});

impl FrameCounter {
    pub fn write(&mut self, now: Cycle, value: u8) {
        self.written = Some((now + 3 + now % 2, value));
    }

    fn next_step(&self) -> Cycle {
        self.started + STEPS[usize::from(self.five_step)][usize::from(self.step & 3)]
    }

    pub fn next_clock(&self) -> Cycle {
        self.written.map_or(self.next_step(), |(at, _)| at.min(self.next_step()))
    }

    #[inline(always)]
    pub fn take_clock(&mut self) -> FrameClocks {
        let now = self.next_clock();
        if let Some((_, value)) = self.written.take_if(|(at, _)| *at == now) {
            *self = Self { five_step: value & 0x80 != 0, started: now, step: 0, written: None };
            return FrameClocks { quarters: self.five_step.into(), halves: self.five_step.into() };
        }
        self.step = (self.step + 1) % 4;
        if self.step == 0 {
            self.started = now + 1;
        }
        FrameClocks { quarters: 1, halves: self.step.is_multiple_of(2).into() }
    }
}
