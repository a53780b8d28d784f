//! The song's tunes, sections and length, as the grid has been edited.

use super::state::{CurrentSection, State};
use crate::bars::{BarMap, BarPlace};
use crate::eval::find_tunes;
use crate::eval::tune::Tunes;
use crate::grid::cell::{OFF, VALUES};
use crate::song::{Extent, Song};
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
    pub fn new(song: &Song, state: &mut State) -> Self {
        let tunes = find_tunes(&state.source, song.dialect, &song.kit, &song.art);
        state.machine.set_tunes(&tunes);
        let ordered_parts = song.order.as_ref().map_or(0, |order| order.parts());
        Self { extent: song.extent_with(&tunes), tunes, ordered_parts, course: None, is_stale: false }
    }

    /// The grid, the machine or the song has changed.
    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    #[inline]
    pub fn refresh(&mut self, state: &mut State, song: &Song) {
        if self.is_stale {
            let fresh = Self { course: self.course.take(), ..Self::new(song, state) };
            if fresh.extent.map != self.extent.map {
                keep_bars(state, &self.extent.map, &fresh.extent.map);
            }
            *self = fresh;
        }
    }

    /// Of the next tick.
    pub fn bar(&self, state: &State) -> BarPlace {
        state.bar.unwrap_or_else(|| self.extent.map.place_of(state.t))
    }

    /// The position, but kept within its bar on the map while the bar goes on for longer than the map has it.
    pub fn tick_on_map(&self, state: &State) -> u64 {
        match state.bar.filter(|bar| bar.tick > 0 && self.extent.map.has_metres) {
            Some(bar) => state.t.min(self.extent.map.start_of(bar.number + 1) - 1),
            None => state.t,
        }
    }

    pub fn takes_jumps(&self) -> bool {
        self.course.as_ref().is_none_or(|course| course.takes_jumps)
    }

    /// The song's length as it has been edited. A section that is playing is played to its end.
    pub fn span(&self, state: &State) -> Span {
        let t = self.tick_on_map(state);
        let map = &self.extent.map;
        if let Some(course) = &self.course {
            let ticks = course.ticks.end;
            return Span { has_ended: t >= ticks, loop_tick: course.loop_tick, ticks };
        }

        let ticks = map.start_of(self.extent.bars + 1);
        let has_ended = t >= ticks && state.section.is_none();
        Span { has_ended, loop_tick: self.extent.loop_bar.map(|bar| map.start_of(bar)), ticks }
    }

    /// When a section is over, goes to where the next one now starts. That is elsewhere only after an edit.
    pub fn leave_section(&self, state: &mut State) {
        let t = self.tick_on_map(state);
        let Some(section) = state.section.take_if(|section| t >= section.end) else { return };
        let Some(timeline) = &self.extent.sections else { return };
        let next = self.extent.map.start_of(timeline.start_of(section.index + 1) + 1);
        if next != t {
            state.jump(next);
        }
    }

    /// A part that the order has just come to name, and whose tunes are yet to be written, waits for its section.
    pub fn silence_new_parts(&self, state: &mut State, song: &Song, named_before: u64) {
        let Some((order, section)) = song.order.as_ref().zip(state.section) else { return };
        let playing = &order.sections[section.index.min(order.sections.len() - 1)].parts;
        let is_new = |part: &u8| {
            (self.ordered_parts & !named_before) >> part & 1 == 1
                && self.tunes.longest_in(|own| own == Some(*part)) == 0
        };
        for part in (0..VALUES as u8).filter(is_new).filter(|part| !playing.contains(part)) {
            if state.machine.variables.get(part) != OFF {
                state.machine.variables.toggle(part);
            }
        }
    }

    /// Switches the parts for the section that the position is in, if that has not been done. A part that a
    /// performer has just switched, which has a bit in `set_by_hand`, stays as they left it.
    pub fn enter_section(&self, state: &mut State, song: &Song, set_by_hand: u64) {
        let (Some(order), Some(timeline), None) = (&song.order, &self.extent.sections, state.section) else {
            return;
        };
        let index = timeline.section_at(self.bar(state).number - 1);
        let [start, end] =
            [index, index + 1].map(|index| self.extent.map.start_of(timeline.start_of(index) + 1));
        state.section = Some(CurrentSection { index, start, end });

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

/// A metre has been edited, so the bars fall on other ticks. The song stays in its bar, and so does each part's start.
fn keep_bars(state: &mut State, old: &BarMap, new: &BarMap) {
    let Some(bar) = state.bar else { return };
    let moved = |t: u64| new.start_of(old.bar_of(t));
    state.t = new.start_of(bar.number) + bar.tick;
    if bar.tick == 0 {
        state.bar = Some(new.place_of(state.t));
    }
    state.machine.parts.iter_mut().for_each(|part| part.came_on = moved(part.came_on));
    if let Some(section) = &mut state.section {
        (section.start, section.end) = (moved(section.start), moved(section.end));
    }
}
