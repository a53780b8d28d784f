//! Finding out what a performance does with the mixing desk, by playing it in silence.

use super::{Performance, Wants};
use crate::error::Result;
use crate::mix::Knob;
use crate::time::Exact;

/// -80 dB
const DIED_AWAY: f64 = 1e-4;

#[derive(Clone, Copy, Default)]
pub struct MixSurvey {
    turned: [bool; 3],
    moves_level: bool,
    /// How long the longest echo takes to die away.
    pub ringing_seconds: f64,
}

impl MixSurvey {
    pub fn is_stereo(&self) -> bool {
        self.turned[Knob::Pan as usize] || self.turned[Knob::Echo as usize]
    }

    /// The names of what is used.
    pub fn names(&self) -> Vec<&'static str> {
        let knobs = Knob::ALL.into_iter().filter(|knob| self.turned[*knob as usize]).map(Knob::name);
        knobs.chain(self.moves_level.then_some("level")).collect()
    }
}

impl Performance {
    /// `go_on` is asked at each tick.
    pub fn survey_mix(&self, length: Exact, go_on: &dyn Fn() -> Result<()>) -> Result<MixSurvey> {
        let mut survey = MixSurvey::default();
        if !self.is_take() && !self.song.may_mix() {
            return Ok(survey);
        }
        let mut sequencer = self.sequencer(Wants::default());
        let end = Exact::from_cycle(self.start()) + length;
        while sequencer.next_tick() < end {
            go_on()?;
            sequencer.run_tick();
            if !sequencer.touches_desk() {
                continue;
            }
            let setting = sequencer.desk_setting();
            for knob in Knob::ALL {
                survey.turned[knob as usize] |= setting.knobs.turns(knob);
            }
            survey.moves_level |= sequencer.state.transitions.fader.is_touched();
            if setting.knobs.turns(Knob::Echo) {
                let echoes = 1.0 + libm::log(DIED_AWAY) / libm::log(setting.feedback.into());
                survey.ringing_seconds = survey.ringing_seconds.max(echoes * setting.echo_seconds);
            }
        }
        Ok(survey)
    }
}
