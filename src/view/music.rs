//! Painting time onto the grid: beats, bars and playheads in tunes, patterns and tracks.

use super::{Area, Canvas, GridView, Theme, cells};
use crate::eval::tune::{Spot, Tune};
use crate::eval::{GridAnalysis, Role};
use crate::grid::Place;
use crate::grid::cell::EMPTY;
use crate::song::Extent;
use crate::time::Meter;

/// Whether a bar's cells are neither plain divisions of it nor triplets. That may be meant, or be a slip.
pub fn is_odd_count(cells: usize, ticks: usize) -> bool {
    !(12 * ticks).is_multiple_of(cells) && !cells.is_multiple_of(ticks)
}

fn is_in_bar(analysis: &GridAnalysis, place: Place) -> bool {
    matches!(analysis.spot(place), Some((_, Spot::Cell { .. } | Spot::Mark { .. })))
}

/// Where a cell falls in time.
#[derive(Default)]
struct Timing {
    /// Every other beat is shaded.
    is_shaded: bool,
    /// It starts a bar, and no bar line says so.
    starts_bar: bool,
    is_in_odd_bar: bool,
}

fn timing_in_tune(tune: &Tune, spot: Spot, meter: Meter, extent: &Extent) -> Option<Timing> {
    let (Spot::Cell { bar, cell } | Spot::Mark { bar, cell, .. }) = spot else { return None };
    let cells = tune.bars[bar].columns.len();
    let ticks = extent.ticks_in(tune, bar) as usize;
    let beat = cell * ticks / cells / meter.ticks_per_beat as usize;
    Some(Timing {
        is_shaded: beat.is_multiple_of(2),
        starts_bar: false,
        is_in_odd_bar: matches!(spot, Spot::Cell { .. }) && is_odd_count(cells, ticks),
    })
}

/// The value of an input of the operator at a place.
fn input(analysis: &GridAnalysis, at: Place, name: &str) -> Option<u64> {
    let port = analysis.operator(at)?.ports.iter().find(|port| port.name == name)?;
    Some(port.read(analysis.grid().get(at.offset(port.offset, 0)?)).value as u64)
}

fn timing_in_pattern(analysis: &GridAnalysis, place: Place, meter: Meter) -> Option<Timing> {
    let reading = analysis.reader(place)?;
    let at = reading.at;
    let column = place.x.checked_sub(at.x + 1)? as u64;
    let row = place.y.checked_sub(at.y)? as u64;
    let (step, rate) = match reading.operator.glyph {
        ')' => (row * input(analysis, at, "width")? + column, input(analysis, at, "rate")?),
        // A track moves at the rate of the clock that writes its key.
        'T' | 't' => {
            let clock = at.offset(-2, 0).and_then(|key| analysis.writer(key));
            (column, clock.and_then(|(clock, _)| input(analysis, clock, "rate")).unwrap_or(1).max(1))
        }
        _ => return None,
    };
    let tick = step * rate;
    Some(Timing {
        is_shaded: (tick / meter.ticks_per_beat.max(rate)).is_multiple_of(2),
        starts_bar: column > 0 && tick.is_multiple_of(meter.ticks_per_bar()),
        is_in_odd_bar: false,
    })
}

impl GridView {
    /// It goes over what `paint` has drawn. `playheads` are those of the tunes, in reading order.
    pub fn paint_music(
        &self,
        canvas: &mut Canvas,
        analysis: &GridAnalysis,
        (meter, extent): (Meter, &Extent),
        playheads: &[Place],
        theme: &Theme,
    ) {
        let thin = (self.font.width / 8).max(1);
        for place in self.places().filter(|place| matches!(analysis.role(*place), Role::Data | Role::Output))
        {
            if analysis.word(place).is_some() && playheads.binary_search(&place).is_ok() {
                self.paint_cell(
                    canvas,
                    place,
                    cells::shown(analysis, place),
                    (theme.background, Some(theme.playhead)),
                );
            }
            let timing = match analysis.spot(place) {
                // With `step`, a cell has no one place in the bar.
                Some((tune, _)) if analysis.tunes().is_stepped(tune) => {
                    Some(Timing::default()).filter(|_| is_in_bar(analysis, place))
                }
                Some((tune, spot)) => timing_in_tune(tune, spot, meter, extent),
                None => timing_in_pattern(analysis, place, meter),
            };
            let (Some(timing), Some(mut area)) = (timing, self.cell(place)) else { continue };
            let character = analysis.grid().get(place);
            let is_idle = analysis.is_idle(place);
            let is_playhead = analysis.is_playhead(place) || playheads.binary_search(&place).is_ok();
            let is_lane = matches!(analysis.spot(place), Some((_, Spot::Mark { .. })));
            let (ink, _) = cells::colours(analysis, place, theme);
            let (ink, paper) = match (is_idle || is_lane, timing.is_shaded) {
                _ if is_playhead && !is_idle => (theme.background, theme.playhead),
                (false, true) => (ink, theme.beat),
                (false, false) | (true, true) => (ink, theme.held),
                (true, false) => (ink, theme.background),
            };
            let ink = if is_idle && character == EMPTY { theme.ruler } else { ink };
            self.paint_cell(canvas, place, character, (ink, Some(paper)));
            if timing.starts_bar {
                canvas.fill(Area { width: thin, ..area }, theme.quiet);
            }
            if timing.is_in_odd_bar {
                canvas.fill(area.cut_bottom(thin).cut_left(area.width / 2), theme.sound);
            }
        }
    }
}
