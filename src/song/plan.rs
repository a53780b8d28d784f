//! Which parts the order and the schedule have on in each bar, and the map of bars that follows from that.

use super::order::{Order, Timeline};
use super::{Arrangement, Extent, Settings, Song};
use crate::bars::BarMap;
use crate::eval::tune::Tunes;
use crate::eval::tune::words::{PartOrigins, Word, WordReader, Written};
use crate::grid::cell::{OFF, VALUES};

/// Past the song's end, a pattern of metres that is longer than this is mapped as if it were this long.
const LONGEST_ROUND: usize = 1024;

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub order: Option<(&'a Order, &'a Timeline)>,
    pub arrangement: &'a Arrangement,
}

pub fn least_common_multiple(a: usize, b: usize, limit: usize) -> usize {
    (1..)
        .map(|times| a * times)
        .find(|multiple| *multiple >= limit || multiple.is_multiple_of(b))
        .unwrap_or(a)
        .min(limit)
}

impl Plan<'_> {
    /// For each bar from the first, without end.
    pub fn parts(self) -> impl Iterator<Item = PartOrigins> {
        let named = self.order.map_or(0, |(order, _)| order.parts());
        (1..).scan(PartOrigins([Some(1); VALUES]), move |parts, bar: u64| {
            for (name, cell) in self.arrangement.stores_at(bar) {
                let part = &mut parts.0[usize::from(name)];
                *part = (cell != OFF).then(|| part.unwrap_or(bar as i64));
            }
            if let Some((order, timeline)) = self.order {
                let index = timeline.section_at(bar - 1);
                let playing = &order.sections[index.min(order.sections.len() - 1)].parts;
                let start = timeline.start_of(index) as i64 + 1;
                for name in (0..VALUES as u8).filter(|name| start == bar as i64 && named >> name & 1 == 1) {
                    parts.0[usize::from(name)] = playing.contains(&name).then_some(start);
                }
            }
            Some(*parts)
        })
    }

    /// `bars` is the song's length.
    pub fn map(self, tunes: &Tunes, settings: &Settings, bars: usize) -> BarMap {
        let meter = settings.meter();
        let even = BarMap::even(meter);
        if tunes.rows_of(Word::Metre).len() == 0 {
            return even;
        }
        // Past the end, the last section comes round again, and the rows go on repeating.
        let last_section =
            self.order.map_or(1, |(order, timeline)| timeline.bars_of(order.sections.len() - 1).len());
        let lengths = tunes.rows_of(Word::Metre).map(|row| row.bars.len().max(1));
        let round =
            lengths.fold(last_section, |round, length| least_common_multiple(round, length, LONGEST_ROUND));
        let planned = self.arrangement.schedule.iter().map(|(_, row)| row.len()).fold(bars, usize::max);
        let ticks_in = |(bar, origins)| {
            WordReader { tunes, bars: &even, origins, written: Written::NONE, seed: 0 }.metre(bar, meter).1
        };
        BarMap::of((1..).zip(self.parts()).take(planned + round).map(ticks_in), round)
    }
}

impl Song {
    /// How the parts stand in each bar of one pass.
    pub(crate) fn origins(&self, extent: &Extent) -> Vec<PartOrigins> {
        let plan =
            Plan { order: self.order.as_ref().zip(extent.sections.as_ref()), arrangement: &self.arrangement };
        plan.parts().take(extent.bars as usize).collect()
    }
}
