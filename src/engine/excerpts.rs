//! The sections of a song's `order` as performances of their own, each starting where playing the song gets to.

use super::outline::Course;
use super::performance::Performance;
use super::sequencer::{Seeker, Wants};
use super::state::State;
use crate::error::Result;
use crate::song::order::Order;
use crate::time::Exact;
use std::sync::Arc;

/// One silent run through the song serves all its sections, which must be asked for in order.
pub struct SectionCutter<'a> {
    whole: &'a Performance,
    order: &'a Order,
    seeker: Seeker,
}

impl<'a> SectionCutter<'a> {
    /// None for a take, and for a song with no `order`.
    pub fn new(whole: &'a Performance) -> Option<Self> {
        let order = whole.song.order.as_ref().filter(|_| !whole.is_take())?;
        // An Orca patch has no order, so the notes come without sound being wanted.
        Some(Self { whole, order, seeker: Seeker::new(whole.sequencer(Wants::default()), 1) })
    }

    pub fn count(&self) -> usize {
        self.order.sections.len()
    }

    /// `index` counts from 0. `go_on` is asked at each tick.
    pub fn cut(&mut self, index: usize, go_on: &dyn Fn() -> Result<()>) -> Result<Performance> {
        let song = &self.whole.song;
        let bars = song.extent.sections.as_ref().map_or(0..1, |sections| sections.bars_of(index));
        let [first, end] = [bars.start, bars.end].map(|bar| song.extent.map.start_of(bar as u32 + 1));
        self.seeker.target = first;
        while !self.seeker.is_there() {
            go_on()?;
            self.seeker.play_tick();
        }
        let there = &self.seeker.sequencer.state;

        // A sound effect must not begin with the end of the one before it.
        let playing = &self.order.sections[index].parts;
        let is_off = |part: u8| self.order.names(part) && !playing.contains(&part);
        let driver =
            there.driver.restarted_at(there.next_tick.cycle(), |note| !note.part.is_some_and(is_off));
        let is_on_course = there.t == first;
        let opening = State {
            driver,
            now: 0,
            next_tick: Exact::default(),
            playing: true,
            t: first,
            bar: None,
            prepared: there.prepared && is_on_course,
            section: None,
            repeat: None,
            ..there.clone()
        };

        let mut song = song.clone();
        Arc::make_mut(&mut song).settings.title = format!("{} {}", self.whole.song.display_name(), index + 1);
        Ok(Performance {
            opening: Some((Arc::new(opening), there.next_tick)),
            course: Some(Course { ticks: first..end, loop_tick: None, takes_jumps: false }),
            // Only the first section has yet to meet the inputs that start the song.
            script: self.seeker.sequencer.script.clone(),
            ..Performance::of(song)
        })
    }
}
