//! The `tempo` word's hold on the tempo: what it has displaced, and what a performer has made of it.

use crate::stored::{LARGEST, stored};
use crate::time::{BPM, CPU_HZ, Cycle, Decimal};

/// An outside clock that has been silent for longer has stopped.
const LONGEST_PULSE: Cycle = CPU_HZ;

#[derive(Clone, Copy, Debug)]
struct Hold {
    /// The tempo that returns when no word holds, before the performer's ratio.
    displaced: f64,
    /// The word's tempo in the last tick, and what was played for it.
    written: f64,
    played: Decimal,
}

stored!(Hold {
    "displaced": displaced where Between(0.01, 1e6);
    "written": written where Between(0.01, 1e6);
    "played": played where Between(20e6, 400e6);
});

#[derive(Clone, Copy, Debug)]
pub struct WrittenTempo {
    hold: Option<Hold>,
    /// How much faster than is written the performer has it.
    ratio: f64,
    /// The song was handed the last one's tempo, which its first tick must keep.
    pub is_handed_over: bool,
    pub last_pulse: Option<Cycle>,
}

stored!(WrittenTempo {
    "hold": hold;
    "ratio": ratio where Between(0.05, 20.0);
    "handed_over": is_handed_over;
    "last_pulse": last_pulse where AtMost(LARGEST);
});

impl Default for WrittenTempo {
    fn default() -> Self {
        Self { hold: None, ratio: 1.0, is_handed_over: false, last_pulse: None }
    }
}

impl WrittenTempo {
    fn set_ratio(&mut self, ratio: f64) {
        self.ratio = ratio.clamp(BPM.start() / BPM.end(), BPM.end() / BPM.start());
    }

    /// A performer has changed the tempo. While a word holds, `step` notices that by itself.
    pub fn note_nudge(&mut self, from: Decimal, to: Decimal) {
        if self.hold.is_none() {
            self.set_ratio(self.ratio * to.value() / from.value());
        }
    }

    /// The song's own `bpm` has been edited. Says whether that is to be heard now.
    pub fn note_setting(&mut self, bpm: Decimal) -> bool {
        match &mut self.hold {
            Some(hold) => hold.displaced = bpm.value(),
            None => self.ratio = 1.0,
        }
        self.hold.is_none()
    }

    /// Gives this tick's tempo. `word` is the tempo that is written, and the ticks left in which to get there.
    pub fn step(&mut self, bpm: Decimal, word: Option<(f64, u64)>, now: Cycle) -> Decimal {
        let is_handed_over = std::mem::take(&mut self.is_handed_over);
        if self.last_pulse.is_some_and(|pulse| now < pulse + LONGEST_PULSE) {
            self.hold = None;
            return bpm;
        }
        if let Some(hold) = self.hold.filter(|hold| hold.played != bpm) {
            self.set_ratio(bpm.value() / hold.written);
        }
        let Some((target, ticks)) = word else {
            return self.hold.take().map_or(bpm, |hold| Decimal::clamped(hold.displaced * self.ratio, BPM));
        };
        let from = self.hold.map_or(bpm.value() / self.ratio, |hold| hold.written);
        let written = target + (from - target) * (ticks - 1) as f64 / ticks as f64;
        if is_handed_over {
            self.set_ratio(bpm.value() / written);
        }
        let displaced = self.hold.map_or(bpm.value() / self.ratio, |hold| hold.displaced);
        let played = Decimal::clamped(written * self.ratio, BPM);
        self.hold = Some(Hold { displaced, written, played });
        played
    }
}
