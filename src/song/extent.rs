//! How long a song is. That depends on its tunes, so it is worked out again whenever the grid changes.

use super::order::{Order, Timeline};
use super::plan::Plan;
use super::{Arrangement, Settings, Song};
use crate::bars::BarMap;
use crate::eval::tune::{Tune, Tunes};
use crate::time::MOST_BARS;

const DEFAULT_BARS: u32 = 16;

/// A song's length and loop, with one state of its grid.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extent {
    pub bars: u32,
    /// By `bars`, `order` or a schedule, rather than by default.
    pub is_stated: bool,
    /// The bar that follows the last, from 1. A `loop` past the end is none.
    pub loop_bar: Option<u32>,
    /// Where the sections of `order` fall.
    pub sections: Option<Timeline>,
    pub map: BarMap,
    /// The bar in which each part first comes on. It is empty while all bars are alike.
    first_bars: Vec<Option<i64>>,
}

impl Extent {
    pub(super) fn new(
        settings: &Settings,
        order: Option<&Order>,
        arrangement: &Arrangement,
        tunes: &Tunes,
    ) -> Self {
        let within_limit = |bars: u64| bars.min(MOST_BARS.into()) as u32;
        let sections = order.map(|order| order.timeline(tunes));
        let ordered = sections.as_ref().map(|sections| within_limit(sections.bars()));
        let scheduled = arrangement.schedule.iter().map(|(_, row)| row.len() as u32).max();
        let stated = ordered.or(settings.bars).or(scheduled.filter(|bars| *bars > 0));
        let longest_tune = tunes.longest_in(|_| true) as u64;
        let bars = stated.unwrap_or(within_limit(longest_tune).max(DEFAULT_BARS));
        let ordered_loop = sections.as_ref().and_then(Timeline::loop_bar).map(|bar| within_limit(bar + 1));
        let loop_bar = settings.loop_bar.or(ordered_loop).filter(|bar| *bar <= bars);
        let plan = Plan { order: order.zip(sections.as_ref()), arrangement };
        let map = plan.map(tunes, settings, bars as usize);
        let mut first_bars = Vec::new();
        for parts in plan.parts().take(if map.has_metres { bars as usize } else { 0 }) {
            first_bars.resize(parts.0.len(), None);
            first_bars.iter_mut().zip(parts.0).for_each(|(first, origin)| *first = first.or(origin));
        }
        Self { bars, is_stated: stated.is_some(), loop_bar, sections, map, first_bars }
    }

    /// The ticks of one of a tune's bars, the first time that it plays.
    pub fn ticks_in(&self, tune: &Tune, bar: usize) -> u64 {
        let first = tune.part.and_then(|part| *self.first_bars.get(usize::from(part))?);
        self.map.ticks_in(first.unwrap_or(1) as u64 + bar as u64)
    }
}

impl Song {
    /// With the tunes of an edited grid.
    pub(crate) fn extent_with(&self, tunes: &Tunes) -> Extent {
        Extent::new(&self.settings, self.order.as_ref(), &self.arrangement, tunes)
    }

    /// One pass, with the song's own grid.
    pub(crate) fn ticks(&self) -> u64 {
        self.extent.map.start_of(self.extent.bars + 1)
    }
}
