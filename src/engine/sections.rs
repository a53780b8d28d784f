//! Following the song's `order`, and keeping its tunes' shapes in step with edits.

use super::sequencer::Sequencer;
use crate::eval::find_tunes;
use crate::grid::cell::{OFF, VALUES};
use crate::stored::{LARGEST, stored};

/// The section that is playing. It keeps the end that it began with, whatever is edited meanwhile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurrentSection {
    pub index: usize,
    /// In ticks.
    pub start: u64,
    pub end: u64,
}

stored!(CurrentSection {
    "index": index where AtMost(1e9);
    "start": start where AtMost(LARGEST);
    "end": end where AtMost(LARGEST);
});

/// How long the song is now, in ticks.
pub(super) struct Span {
    pub has_ended: bool,
    pub loop_tick: Option<u64>,
    pub ticks: u64,
}

impl Sequencer {
    /// Finds the tunes again, if the grid or the song has changed since they were found.
    pub(super) fn refresh_tunes(&mut self) {
        if !self.tunes_are_stale {
            return;
        }
        self.tunes_are_stale = false;
        let song = &self.song;
        self.tunes = find_tunes(&self.state.source, song.dialect, &song.kit, &song.art);
        self.state.machine.set_tunes(&self.tunes);
        self.ordered_parts = song.order.as_ref().map_or(0, |order| order.parts());
        self.extent = song.extent_with(&self.tunes);
    }

    /// The song's length as it has been edited. A section that is playing is played to its end.
    pub(super) fn span(&self) -> Span {
        if let Some(course) = &self.course {
            let ticks = course.ticks.end;
            return Span { has_ended: self.state.t >= ticks, loop_tick: course.loop_tick, ticks };
        }
        let meter = self.song.meter;
        let ticks = meter.start_of(self.extent.bars + 1);
        let has_ended = self.state.t >= ticks && self.state.section.is_none();
        Span { has_ended, loop_tick: self.extent.loop_bar.map(|bar| meter.start_of(bar)), ticks }
    }

    pub(super) fn last_bar(&mut self) -> u32 {
        self.refresh_tunes();
        self.extent.bars
    }

    /// When a section is over, goes to where the next one now starts. That is elsewhere only after an edit.
    pub(super) fn leave_section(&mut self) {
        let t = self.state.t;
        let Some(section) = self.state.section.take_if(|section| t >= section.end) else { return };
        let Some(timeline) = &self.extent.sections else { return };
        let next = timeline.start_of(section.index + 1) * self.song.meter.ticks_per_bar();
        if next != t {
            self.jump(next);
        }
    }

    /// Switches the parts for the section that the position is in, if that has not been done. A part that a
    /// performer has just switched, which has a bit in `set_by_hand`, stays as they left it.
    pub(super) fn enter_section(&mut self, set_by_hand: u64) {
        let (Some(order), Some(timeline), None) =
            (&self.song.order, &self.extent.sections, self.state.section)
        else {
            return;
        };
        let ticks_per_bar = self.song.meter.ticks_per_bar();
        let index = timeline.section_at(self.state.t / ticks_per_bar);
        let start = timeline.start_of(index) * ticks_per_bar;
        self.state.section =
            Some(CurrentSection { index, start, end: timeline.start_of(index + 1) * ticks_per_bar });

        let playing = &order.sections[index.min(order.sections.len() - 1)].parts;
        let named = self.ordered_parts;
        let machine = &mut self.state.machine;
        for part in (0..VALUES as u8).filter(|part| named >> part & 1 == 1) {
            machine.parts[usize::from(part)].came_on = start;
            let is_on = machine.variables.get(part) != OFF;
            if set_by_hand >> part & 1 == 0 && is_on != playing.contains(&part) {
                machine.variables.toggle(part);
            }
        }
    }
}
