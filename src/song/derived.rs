//! What follows from a song's settings, and the checks that span several of them.

use super::order::{Order, Timeline};
use super::{Extent, Settings, Song};
use crate::grid::cell;
use crate::mix::Knob;
use crate::time::MOST_BARS;

/// Where in the file a fault is.
#[derive(Clone, Copy, PartialEq)]
pub enum Culprit {
    Setting(&'static str),
    /// By its bar.
    Cue(u64),
    /// By its variable.
    ScheduleRow(u8),
}

type Fault = (Culprit, String);

impl Song {
    /// After an error nothing has changed.
    pub(super) fn adopt_settings(&mut self, settings: Settings) -> Result<(), Fault> {
        let order = settings.order.as_deref().map(|text| self.checked_order(text, &settings)).transpose()?;
        let chip = settings.chip();
        if let Some(voice) =
            self.routes.iter().filter_map(|route| route.voice).find(|voice| !chip.has(*voice))
        {
            let cause = format!("[channels] names voice {}, which this chip does not have", voice.index());
            return Err((Culprit::Setting("chip"), cause));
        }
        self.tempo = settings.tempo();
        self.meter = settings.meter();
        self.kit.chip = chip;
        self.kit.hardware = settings.hardware;
        self.order = order;
        self.settings = settings;
        self.extent = self.extent_with(&self.tunes);
        Ok(())
    }

    fn checked_order(&self, text: &str, settings: &Settings) -> Result<Order, Fault> {
        let fault = |cause: String| (Culprit::Setting("order"), cause);
        if settings.dialect.is_orca() {
            return Err(fault("`order` needs Chipgrid's own dialect".into()));
        }
        if let Some(key) = ["bars", "loop"].into_iter().find(|key| settings.stated.contains_key(key)) {
            let cause = format!("`order` gives the song its length, and its `|` the loop; remove `{key}`");
            return Err((Culprit::Setting(key), cause));
        }
        let order = Order::parse(text).map_err(|error| fault(error.to_string()))?;
        let stated: u64 = order.sections.iter().map(|section| u64::from(section.bars.unwrap_or(1))).sum();
        if stated > MOST_BARS.into() {
            return Err(fault(format!("it has {stated} bars, and the limit is {MOST_BARS}")));
        }
        if let Some((name, _)) = self.arrangement.schedule.iter().find(|(name, _)| order.names(*name)) {
            let cause =
                format!("`order` switches part {}, so the schedule cannot", cell::digit((*name).into()));
            return Err((Culprit::ScheduleRow(*name), cause));
        }
        Ok(order)
    }

    /// What the settings leave unplayed. Typing in the grid can bring that about, and what the editor saves must
    /// open, so none is an error.
    pub(crate) fn unplayed(&self, extent: &Extent) -> Vec<Fault> {
        let bars = extent.bars;
        let mut found = Vec::new();
        if let Some(all) = extent.sections.as_ref().map(Timeline::bars).filter(|all| *all > bars.into()) {
            found.push((
                Culprit::Setting("order"),
                format!("it has {all} bars, so the song ends at the limit of {bars}"),
            ));
        }
        if let Some(bar) = self.settings.loop_bar.filter(|bar| *bar > bars) {
            let cause =
                format!("`loop` is {bar}, which is past the last bar, {bars}, so the song does not loop");
            found.push((Culprit::Setting("loop"), cause));
        }
        let last_cue = u64::from(bars) + u64::from(extent.loop_bar.is_none());
        for (bar, _) in self.arrangement.cues.range(last_cue + 1..) {
            found.push((Culprit::Cue(*bar), format!("this cue comes after the song's last bar, {bars}")));
        }
        for knob in Knob::ALL.into_iter().filter(|knob| self.kit.hardware && self.mix.resting.turns(*knob)) {
            let cause = format!("a console has no {}, so hardware = true leaves it out", knob.name());
            found.push((Culprit::Setting("hardware"), cause));
        }
        found
    }
}
