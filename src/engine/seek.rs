//! Seeking: a second sequencer plays from the start in silence, a little at a time, and then takes over.
//!
//! The work is measured in operators, not in real time, so that a take replays it on the same cycle.

use super::sequencer::{Sequencer, State, Wants};
use crate::time::{CPU_HZ, Cycle, Exact, MOST_BARS};

const OPERATORS_A_MILLISECOND: u64 = 3000;
/// What a tick costs besides its operators, counted in operators.
const TICK_COST: u64 = 200;

pub(super) struct Seeker {
    pub sequencer: Sequencer,
    target: u64,
    pub due: Cycle,
}

impl Sequencer {
    pub fn is_seeking(&self) -> bool {
        self.seeker.is_some()
    }

    pub(super) fn begin_seek(&mut self, bar: u32) {
        let last_bar = if self.song.loop_tick.is_some() { self.song.bars } else { MOST_BARS };
        let state = State::new(&self.song, self.state.source.clone());
        let wants = Wants { events: false, ..self.wants };
        let sequencer = Self::resume(self.song.clone(), state, wants);
        let target = self.song.meter.start_of(bar.min(last_bar));
        self.seeker = Some(Box::new(Seeker { sequencer, target, due: self.state.now }));
    }

    pub(super) fn seek_on(&mut self) {
        let Some(mut seeker) = self.seeker.take() else { return };
        let (ahead, mut work) = (&mut seeker.sequencer, 0);
        // A song whose jumps never lead to the bar gets twice the ticks, and is then put there.
        while ahead.state.t < seeker.target && ahead.elapsed < 2 * seeker.target {
            if work >= OPERATORS_A_MILLISECOND {
                seeker.due += work * CPU_HZ / 1000 / OPERATORS_A_MILLISECOND;
                self.seeker = Some(seeker);
                return;
            }
            ahead.state.playing = true;
            ahead.run_tick();
            ahead.state.driver.writes().clear();
            work += TICK_COST + std::mem::take(&mut ahead.operators_run);
        }
        self.arrive(seeker.sequencer.state, seeker.target);
    }

    fn arrive(&mut self, there: State, t: u64) {
        self.cut_notes();
        self.jump(t);
        let (now, state) = (self.state.now, &mut self.state);
        if state.playing {
            state.driver.adopt(&there.driver, now.wrapping_sub(there.next_tick.cycle()), now);
        }
        (state.machine, state.screen, state.tempo, state.gliding_to) =
            (there.machine, there.screen, there.tempo, there.gliding_to);
        (state.played, state.queue, state.banged) = (there.played, there.queue, there.banged);
        state.next_tick = Exact::from_cycle(now);
        self.revision += 1;
    }
}
