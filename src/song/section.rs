//! One section of a song's order, as a song of its own.

use super::order::{Order, Section};
use super::{Action, Arrangement, Song, explain};
use crate::command::Command;
use crate::eval::find_tunes;
use crate::grid::cell::VALUES;
use std::sync::Arc;

impl Song {
    /// It starts from silence, with the tempo and the variables that the cues and the schedule had reached.
    pub(crate) fn section_alone(&self, index: usize) -> Option<Self> {
        let (order, timeline) = self.order.as_ref().zip(self.timeline.as_ref())?;
        let bars = timeline.bars_of(index);
        let section = Section { bars: Some(bars.len() as u32), ..order.sections.get(index)?.clone() };
        // This one is never reached. It keeps the other parts named, and so switched off.
        let others =
            Section { parts: (0..VALUES as u8).filter(|part| order.names(*part)).collect(), bars: Some(1) };
        let name = format!("{} {}", self.display_name(), index + 1);
        let order = Order { sections: vec![section, others], loop_at: None };

        let mut arrangement = Arrangement::default();
        for (name, row) in &self.arrangement.schedule {
            let held = explain::held_by_bar(row, bars.end)[bars.start];
            arrangement.schedule.push((
                *name,
                std::iter::once(held).chain(row.iter().copied().skip(bars.start + 1)).collect(),
            ));
        }
        for (bar, cues) in self.arrangement.cues.range(..=bars.end as u64) {
            let is_earlier = *bar <= bars.start as u64;
            let keeps = |command: &Command| {
                let is_passing = matches!(command, Command::Stop | Command::Bang(_) | Command::Repeat(_));
                !(command.moves_the_playhead() || is_earlier && is_passing)
            };
            let kept = |cue: &Action| Action {
                commands: cue.commands.iter().filter(|timed| keeps(&timed.command)).cloned().collect(),
                ..cue.clone()
            };
            arrangement
                .cues
                .entry(bar.saturating_sub(bars.start as u64).max(1))
                .or_default()
                .extend(cues.iter().map(kept));
        }

        let mut song = self.clone();
        song.settings.title = name;
        song.bars = bars.len() as u32;
        song.ticks = self.meter.start_of(song.bars + 1);
        song.loop_tick = None;
        song.timeline = Some(order.timeline(&find_tunes(&self.grid, self.dialect, &self.kit, &self.art)));
        song.order = Some(order);
        song.arrangement = Arc::new(arrangement);
        Some(song)
    }
}
