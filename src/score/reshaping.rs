//! Reversing, rotating, doubling and halving bars, for good.

use super::played_bar::{Moment, Onset, PlayedBar};
use crate::error::{Result, bail};
use crate::song::plan::least_common_multiple;

/// Enough for sixteenths beside triplets.
const MOST_CELLS_TO_MATCH: usize = 48;

/// With each cell `factor` cells long.
fn spread(moments: &[Moment], factor: usize, is_drum: bool) -> Vec<Moment> {
    let lengthened = |moment: &Moment| {
        let dot = Moment { share: moment.share.held(is_drum), onset: Onset::Tied };
        std::iter::once(moment.clone()).chain(std::iter::repeat_n(dot, factor - 1))
    };
    moments.iter().flat_map(lengthened).collect()
}

/// The last note comes first. Each keeps its length, and one that is tied over a bar line is struck in each bar.
pub fn reversed(bars: &[PlayedBar]) -> Vec<PlayedBar> {
    let mirrored = |bar: &PlayedBar| {
        let mut moments = bar.moments.clone();
        if moments[0].share.is_note() {
            moments[0].onset = Onset::Starts;
        }
        let spans = moments.chunk_by(|_, next| next.onset != Onset::Starts);
        PlayedBar::of(spans.rev().flatten().cloned().collect())
    };
    bars.iter().rev().map(mirrored).collect()
}

/// Each bar's cells move to the left, and come round.
pub fn rotated(bars: &[PlayedBar], cells: i32) -> Vec<PlayedBar> {
    let turned = |bar: &PlayedBar| {
        let mut moments = bar.moments.clone();
        moments.rotate_left(cells.rem_euclid(bar.moments.len() as i32) as usize);
        moments
            .iter_mut()
            .filter(|moment| moment.onset == Onset::Tied)
            .for_each(|dot| dot.onset = Onset::Loose);
        PlayedBar { may_repeat: bar.may_repeat, ..PlayedBar::of(moments) }
    };
    bars.iter().map(turned).collect()
}

/// Each bar becomes two.
pub fn doubled(bars: &[PlayedBar], is_drum: bool) -> Vec<PlayedBar> {
    let halves = |bar: &PlayedBar| {
        let mut first = spread(&bar.moments, 1 + bar.moments.len() % 2, is_drum);
        let second = first.split_off(first.len() / 2);
        [first, second].map(PlayedBar::of)
    };
    bars.iter().flat_map(halves).collect()
}

/// Each two bars become one.
pub fn halved(bars: &[PlayedBar], is_drum: bool) -> Result<Vec<PlayedBar>> {
    let joined = |pair: &[PlayedBar]| {
        let counts = pair.iter().map(|bar| bar.moments.len());
        let count = counts.clone().fold(1, |count, own| least_common_multiple(count, own, usize::MAX));
        if count > counts.clone().fold(MOST_CELLS_TO_MATCH, usize::max) {
            let counts: Vec<String> = counts.map(|count| count.to_string()).collect();
            bail!(
                "bars of {} cells would make one of {}; give them one count first",
                counts.join(" and "),
                2 * count
            );
        }
        let spread = pair.iter().flat_map(|bar| spread(&bar.moments, count / bar.moments.len(), is_drum));
        Ok(PlayedBar::of(spread.collect()))
    };
    bars.chunks(2).map(joined).collect()
}
