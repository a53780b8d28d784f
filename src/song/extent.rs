//! How long a song is. That depends on its tunes, so it is worked out again whenever the grid changes.

use super::order::{Order, Timeline};
use super::{Arrangement, Settings, Song};
use crate::eval::tune::Tunes;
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
        let longest_tune = tunes.all().iter().map(|tune| tune.bars.len() as u64).max().unwrap_or(0);
        let bars = stated.unwrap_or(within_limit(longest_tune).max(DEFAULT_BARS));
        let ordered_loop = sections.as_ref().and_then(Timeline::loop_bar).map(|bar| within_limit(bar + 1));
        let loop_bar = settings.loop_bar.or(ordered_loop).filter(|bar| *bar <= bars);
        Self { bars, is_stated: stated.is_some(), loop_bar, sections }
    }
}

impl Song {
    /// With the tunes of an edited grid.
    pub(crate) fn extent_with(&self, tunes: &Tunes) -> Extent {
        Extent::new(&self.settings, self.order.as_ref(), &self.arrangement, tunes)
    }

    /// One pass, with the song's own grid.
    pub(crate) fn ticks(&self) -> u64 {
        self.meter.start_of(self.extent.bars + 1)
    }
}
