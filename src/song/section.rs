//! One section of a song's order, as a song of its own.

use super::order::{Order, Section};
use super::{Action, Arrangement, Song};
use crate::command::{Command, Timed};
use crate::eval::{Variables, find_tunes};
use crate::grid::cell::{EMPTY, VALUES};
use std::ops::Range;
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

        let mut song = self.clone();
        song.settings.title = name;
        song.bars = bars.len() as u32;
        song.ticks = self.meter.start_of(song.bars + 1);
        song.loop_tick = None;
        song.timeline = Some(order.timeline(&find_tunes(&self.grid, self.dialect, &self.kit, &self.art)));
        song.order = Some(order);
        song.arrangement = Arc::new(self.arrangement_of(bars));
        Some(song)
    }

    /// The schedule and the cues of some bars, which count from 0, moved to the start.
    fn arrangement_of(&self, bars: Range<usize>) -> Arrangement {
        let (variables, lasting) = self.reached_after(bars.start as u64);
        let mut arrangement = Arrangement::default();
        for name in
            (0..VALUES as u8).filter(|name| self.order.as_ref().is_none_or(|order| !order.names(*name)))
        {
            let written = self.arrangement.schedule.iter().find(|(other, _)| *other == name);
            let mut row: Vec<char> =
                written.iter().flat_map(|(_, row)| row.iter().copied().skip(bars.start)).collect();
            row.resize(bars.len(), EMPTY);
            if row[0] == EMPTY {
                row[0] = variables.get(name);
            }
            arrangement.schedule.push((name, row));
        }
        arrangement.cues.insert(1, vec![Action { when: Vec::new(), commands: lasting }]);
        for (bar, cues) in self.arrangement.cues.range(bars.start as u64 + 1..=bars.end as u64) {
            let mut cues = cues.clone();
            cues.iter_mut().for_each(|cue| cue.commands.retain(|timed| !timed.command.moves_the_playhead()));
            arrangement.cues.entry(bar - bars.start as u64).or_default().extend(cues);
        }
        arrangement
    }

    /// The variables after so many bars of the schedule and the cues, and the commands whose effect is still felt.
    fn reached_after(&self, bars: u64) -> (Variables, Vec<Timed>) {
        use Command::*;
        let mut variables = Variables::new();
        let mut lasting = Vec::new();
        for bar in 1..=bars {
            self.arrangement.stores_at(bar).for_each(|(name, cell)| variables.set(name, cell));
            let left_of = |ramp: u32| u64::from(ramp).saturating_sub(bars + 1 - bar) as u32;
            for cue in self.arrangement.cues.get(&bar).into_iter().flatten() {
                let commands = if cue.is_open(&variables) { &cue.commands[..] } else { &[] };
                for command in commands.iter().map(|timed| timed.command.clone()) {
                    match command {
                        Set(name, cell) => variables.set(name, cell),
                        Add(name, amount) => variables.add(name, amount),
                        Toggle(name) => variables.toggle(name),
                        RampBpm(bpm, ramp) if left_of(ramp) == 0 => lasting.push(Bpm(bpm)),
                        RampBpm(bpm, ramp) => lasting.push(RampBpm(bpm, left_of(ramp))),
                        Level(level, ramp) => lasting.push(Level(level, left_of(ramp))),
                        Bpm(_) | Swing(_) | Turn(..) | Mute(_) | Solo(_) | Blackout => lasting.push(command),
                        _ => {}
                    }
                }
            }
        }
        (variables, lasting.into_iter().map(Timed::now).collect())
    }
}
