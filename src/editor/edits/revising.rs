//! Carrying out a change of bars, such that the rest of the song sounds as it did.
//!
//! The order, the schedule, the cues and the loop move with their bars. So do the tunes and words of the other parts
//! that play in those bars.

use super::context::{Context, Outcome};
use super::pinning;
use crate::editor::edit::Edit;
use crate::error::Result;
use crate::eval::GridAnalysis;
use crate::eval::tune::words::PartOrigins;
use crate::grid::{Draft, Grid, Patch};
use crate::score::{Passage, PlayedBar, Staff, staves};
use crate::song::Song;
use crate::song::rearrange::{Rearranged, Rearranging, Slot};
use std::cmp::Reverse;
use std::ops::Range;

/// A change to some rows of the grid.
pub enum Rewrite<'a> {
    Bars(Box<Passage<'a>>, Vec<PlayedBar>),
    /// In one row, these columns become other cells.
    Cells(usize, Range<usize>, Vec<char>),
    Rows(Range<usize>, Vec<Vec<char>>),
}

impl<'a> Rewrite<'a> {
    /// `span` is how many bars it played before. A staff that looped stays as short as it can.
    pub fn of_bars(passage: Passage<'a>, bars: Vec<PlayedBar>, span: usize) -> Self {
        let bars = if passage.staff.length() < span { passage.folded(bars) } else { bars };
        Self::Bars(Box::new(passage), bars)
    }

    fn y(&self) -> usize {
        match self {
            Self::Bars(passage, _) => passage.staff.at().y,
            Self::Cells(y, ..) => *y,
            Self::Rows(rows, _) => rows.start,
        }
    }

    pub fn covers(&self, y: usize) -> bool {
        if let Self::Rows(rows, _) = self { rows.contains(&y) } else { self.y() == y }
    }
}

/// From the bottom up, so that the rows still to come stay where they are.
pub fn apply<'r>(
    cx: &Context,
    draft: &mut Draft,
    rewrites: impl Iterator<Item = &'r Rewrite<'r>>,
) -> Result<()> {
    let mut rewrites: Vec<&Rewrite> = rewrites.collect();
    rewrites.sort_by_key(|rewrite| Reverse(rewrite.y()));
    for rewrite in rewrites {
        match rewrite {
            Rewrite::Bars(passage, bars) => passage.write(cx.typed(), draft, &passage.spelt(bars)?, None)?,
            Rewrite::Cells(y, columns, cells) => draft.replace(*y, columns.clone(), cells)?,
            Rewrite::Rows(rows, with) => draft.replace_rows(rows.clone(), with.clone()),
        }
    }
    Ok(())
}

/// The bars that some slots name, with a blank for each that is empty.
pub fn arranged(passage: &Passage, played: &[PlayedBar], slots: &[Slot]) -> Vec<PlayedBar> {
    let mut bars: Vec<PlayedBar> = Vec::new();
    for (index, slot) in slots.iter().enumerate() {
        let next = slots[index..].iter().find_map(|slot| played.get(slot.source()?));
        bars.push(match slot.source() {
            Some(source) => played[source].clone(),
            None => passage.blank(bars.last(), next),
        });
    }
    bars
}

/// How many bars into its part a bar of the song is, if the part is on.
pub fn offset_in(part: Option<u8>, origins: &[PartOrigins], bar: usize) -> Option<usize> {
    let origins = origins.get(bar)?;
    part.map_or(Some(bar), |part| Some(bar + 1 - origins.0[usize::from(part)]? as usize))
}

/// What a staff must become, so that each bar of the song keeps what it had of it.
enum Following {
    Unchanged,
    Slots(Vec<Slot>, usize),
    /// It plays in several places, which would need different bars.
    Torn,
}

fn following(staff: Staff, before: &[PartOrigins], after: &[PartOrigins], plan: &[Slot]) -> Following {
    let length = staff.length();
    let offset = |origins, bar| offset_in(staff.part(), origins, bar);
    let reach = (0..before.len()).filter_map(|bar| offset(before, bar)).max().map_or(0, |last| last + 1);
    let loops = length < reach;
    let mut wanted: Vec<Option<usize>> = Vec::new();
    for (bar, slot) in plan.iter().enumerate() {
        let Some(at) = offset(after, bar) else { continue };
        wanted.resize(wanted.len().max(at + 1), None);
        match (slot.source().and_then(|old| offset(before, old)), wanted[at]) {
            (Some(old), Some(other)) if old % length != other % length => return Following::Torn,
            (old, other) => wanted[at] = other.or(old),
        }
    }
    // Bars that the song never came to stay at the end.
    let slots =
        wanted.iter().map(|old| old.map_or(Slot::Empty, Slot::Kept)).chain((reach..length).map(Slot::Kept));
    let slots: Vec<Slot> = slots.collect();
    // A loop that stays in step goes on through new bars. Anything else rests in them.
    let is_in_place =
        |(at, slot): (usize, &Slot)| slot.source().map_or(loops, |old| old % length == at % length);
    let is_unchanged = slots.iter().enumerate().all(is_in_place) && (loops || slots.len() >= length);
    if is_unchanged || wanted.is_empty() { Following::Unchanged } else { Following::Slots(slots, reach) }
}

#[derive(Default)]
pub struct Revision<'a> {
    pub rewrites: Vec<Rewrite<'a>>,
    /// None if no bar of the song moves.
    pub song: Option<Rearranged>,
    /// Parts whose chords are transposed along with all that is written over them.
    pub transposed_parts: Vec<Option<u8>>,
}

pub struct Revised {
    pub grid: Grid,
    pub analysis: GridAnalysis,
    /// None if only the grid has changed.
    song: Option<Song>,
    warning: Option<String>,
}

impl<'a> Revision<'a> {
    pub fn carry_out(mut self, cx: &Context<'a>) -> Result<Revised> {
        let old = &cx.document.song;
        let Some(rearranged) = self.song.take() else {
            let (grid, analysis) = self.rewritten(cx, &cx.document.grid)?;
            return Ok(Revised {
                song: grown_sections(cx, &grid, &analysis)?,
                grid,
                analysis,
                warning: None,
            });
        };
        let rearranging = Rearranging::new(old, &cx.document.grid);
        let staged = cx.document.read(rearranging.text(&rearranged)?)?;
        let warning = self.add_followers(cx, &staged, &rearranged);
        let (grid, analysis) = self.rewritten(cx, &staged.grid)?;
        let song = cx.document.read(rearranging.relaxed(&staged, &grid, analysis.tunes(), &rearranged)?)?;
        let form = |song: &Song| {
            (song.order.clone(), song.arrangement.clone(), song.settings.bars, song.settings.loop_bar)
        };
        Ok(Revised { song: (form(&song) != form(old)).then_some(song), grid, analysis, warning })
    }

    /// Gives a warning if a staff cannot follow.
    fn add_followers(&mut self, cx: &Context<'a>, staged: &Song, rearranged: &Rearranged) -> Option<String> {
        let song = &cx.document.song;
        let before = song.origins(&cx.extent());
        let after = staged.origins(&staged.extent_with(cx.analysis.tunes()));
        let is_ordered = |part: u8| song.order.as_ref().is_some_and(|order| order.names(part));
        let mut torn = None;
        for staff in staves(cx.analysis.tunes()) {
            let moves_whole = rearranged.moves_sections && staff.part().is_some_and(is_ordered);
            if moves_whole || self.rewrites.iter().any(|rewrite| rewrite.covers(staff.at().y)) {
                continue;
            }
            match following(staff, &before, &after, &rearranged.bars) {
                Following::Unchanged => {}
                Following::Torn => torn = torn.or(Some(staff.at())),
                Following::Slots(slots, reach) => {
                    let passage = Passage::read(cx.typed(), staff);
                    let played = passage.played(reach.max(staff.length()));
                    let bars = arranged(&passage, &played, &slots);
                    self.rewrites.push(Rewrite::of_bars(passage, bars, reach));
                }
            }
        }
        torn.map(|at| {
            format!("the bars at {at} also play elsewhere in the song, so they were left as they are")
        })
    }

    fn rewritten(&self, cx: &Context, grid: &Grid) -> Result<(Grid, GridAnalysis)> {
        let with = |pins: &[Rewrite]| -> Result<(Grid, GridAnalysis)> {
            let mut draft = Draft::of(grid);
            apply(cx, &mut draft, self.rewrites.iter().chain(pins))?;
            let grid = draft.grid(grid.size())?;
            let analysis = cx.document.song.analysis_of(&grid);
            Ok((grid, analysis))
        };
        let (grid, analysis) = with(&[])?;
        let pins = pinning::after_revision(cx, self, analysis.tunes())?;
        if pins.is_empty() { Ok((grid, analysis)) } else { with(&pins) }
    }
}

/// A section grows and shrinks with its longest tune, and the cues after it must move.
fn grown_sections(cx: &Context, grid: &Grid, analysis: &GridAnalysis) -> Result<Option<Song>> {
    let song = &cx.document.song;
    let Some(order) = &song.order else { return Ok(None) };
    let rearranging = Rearranging::new(song, &cx.document.grid);
    let resized = rearranging.resized(order, analysis.tunes());
    if resized.bars.iter().copied().eq((0..cx.extent().bars as usize).map(Slot::Kept)) {
        return Ok(None);
    }
    let rearranging = rearranging.onto(grid);
    let staged = cx.document.read(rearranging.text(&resized)?)?;
    cx.document.read(rearranging.relaxed(&staged, &staged.grid, analysis.tunes(), &resized)?).map(Some)
}

impl Revised {
    pub fn of_grid(cx: &Context, grid: Grid) -> Self {
        Self { analysis: cx.document.song.analysis_of(&grid), grid, song: None, warning: None }
    }

    pub fn outcome(self, cx: &Context) -> Outcome {
        let of_cells = || Edit::of_cells(Patch::between(&cx.document.grid, &self.grid)).into();
        self.song.map_or_else(of_cells, |song| cx.replace_song(song)).warning(self.warning)
    }
}
