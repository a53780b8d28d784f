//! The song's tunes, sections and length, as the grid has been edited.

use super::state::{CurrentSection, State};
use crate::eval::find_tunes;
use crate::eval::tune::Tunes;
use crate::grid::cell::{OFF, VALUES};
use crate::song::{Extent, Song};
use crate::time::Meter;
use std::ops::Range;

/// What an export plays in place of the song's own length and loop. Ticks are places in the song.
#[derive(Clone)]
pub struct Course {
    pub ticks: Range<u64>,
    pub loop_tick: Option<u64>,
    /// A section by itself stays in its bars, whatever the song's commands say.
    pub takes_jumps: bool,
}

/// How long the song is now, in ticks.
pub struct Span {
    pub has_ended: bool,
    pub loop_tick: Option<u64>,
    pub ticks: u64,
}

pub struct Outline {
    pub tunes: Tunes,
    pub extent: Extent,
    /// A bit for each part that the `order` names.
    pub ordered_parts: u64,
    /// Only for an export that has a loop or a stretch of its own.
    pub course: Option<Course>,
    is_stale: bool,
}

impl Outline {
    pub fn new(song: &Song) -> Self {
        Self {
            tunes: Tunes::default(),
            extent: song.extent.clone(),
            ordered_parts: 0,
            course: None,
            is_stale: true,
        }
    }

    /// The grid, the machine or the song has changed.
    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    #[inline]
    pub fn refresh(&mut self, state: &mut State, song: &Song) {
        if std::mem::take(&mut self.is_stale) {
            self.tunes = find_tunes(&state.source, song.dialect, &song.kit, &song.art);
            state.machine.set_tunes(&self.tunes);
            self.ordered_parts = song.order.as_ref().map_or(0, |order| order.parts());
            self.extent = song.extent_with(&self.tunes);
        }
    }

    pub fn takes_jumps(&self) -> bool {
        self.course.as_ref().is_none_or(|course| course.takes_jumps)
    }

    /// The song's length as it has been edited. A section that is playing is played to its end.
    pub fn span(&self, state: &State, meter: Meter) -> Span {
        if let Some(course) = &self.course {
            let ticks = course.ticks.end;
            return Span { has_ended: state.t >= ticks, loop_tick: course.loop_tick, ticks };
        }

        let ticks = meter.start_of(self.extent.bars + 1);
        let has_ended = state.t >= ticks && state.section.is_none();
        Span { has_ended, loop_tick: self.extent.loop_bar.map(|bar| meter.start_of(bar)), ticks }
    }

    /// When a section is over, goes to where the next one now starts. That is elsewhere only after an edit.
    pub fn leave_section(&self, state: &mut State, meter: Meter) {
        let t = state.t;
        let Some(section) = state.section.take_if(|section| t >= section.end) else { return };
        let Some(timeline) = &self.extent.sections else { return };
        let next = timeline.start_of(section.index + 1) * meter.ticks_per_bar();
        if next != t {
            state.jump(next);
        }
    }

    /// Switches the parts for the section that the position is in, if that has not been done. A part that a
    /// performer has just switched, which has a bit in `set_by_hand`, stays as they left it.
    pub fn enter_section(&self, state: &mut State, song: &Song, set_by_hand: u64) {
        let (Some(order), Some(timeline), None) = (&song.order, &self.extent.sections, state.section) else {
            return;
        };
        let ticks_per_bar = song.meter.ticks_per_bar();
        let index = timeline.section_at(state.t / ticks_per_bar);
        let start = timeline.start_of(index) * ticks_per_bar;
        state.section =
            Some(CurrentSection { index, start, end: timeline.start_of(index + 1) * ticks_per_bar });

        let playing = &order.sections[index.min(order.sections.len() - 1)].parts;
        let named = self.ordered_parts;
        let machine = &mut state.machine;
        for part in (0..VALUES as u8).filter(|part| named >> part & 1 == 1) {
            machine.parts[usize::from(part)].came_on = start;
            let is_on = machine.variables.get(part) != OFF;
            if set_by_hand >> part & 1 == 0 && is_on != playing.contains(&part) {
                machine.variables.toggle(part);
            }
        }
    }
}
