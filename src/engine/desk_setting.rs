//! How the desk is to be set now, by the song's `[mix]`, by commands and by operators.

use super::desk::Setting;
use super::echo;
use super::state::State;
use crate::mix::{Knobs, LEVELS};
use crate::song::Song;
use crate::time::CPU_HZ;

impl State {
    pub fn knobs(&self, song: &Song) -> Knobs {
        self.driver.knobs.or(&self.transitions.knobs).or(&song.mix.resting)
    }

    /// A console has no desk.
    pub fn heard_knobs(&self, song: &Song) -> Knobs {
        if song.kit.hardware { Knobs::default() } else { self.knobs(song) }
    }

    pub fn touches_desk(&self, song: &Song) -> bool {
        let knobs = [&self.driver.knobs, &self.transitions.knobs, &song.mix.resting];
        self.transitions.fader.is_touched() || knobs.iter().any(|knobs| !knobs.is_empty())
    }

    /// An echo that would be too long is halved until it fits, which keeps it in time.
    fn echo_seconds(&self, song: &Song) -> f64 {
        let mut seconds = song.mix.echo_ticks * self.tempo.straight_tick(song.meter) / CPU_HZ as f64;
        while seconds > echo::LONGEST_SECONDS {
            seconds /= 2.0;
        }
        seconds
    }

    pub fn desk_setting(&self, song: &Song) -> Setting {
        let [from, to] = self.transitions.fader.levels();
        let level = from + (to - from) * self.driver.share_of_tick(self.now);
        Setting {
            knobs: self.heard_knobs(song),
            gain: if level <= *LEVELS.start() { 0.0 } else { libm::pow(10.0, level / 20.0) as f32 },
            echo_seconds: self.echo_seconds(song),
            feedback: song.mix.feedback as f32,
        }
    }
}
