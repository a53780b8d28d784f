//! The timeline's edits. Each is one undo step.

use super::{Edit, Model};
use crate::error::{Error, Result, bail};
use crate::grid::Patch;
use crate::grid::cell::{self, EMPTY, OFF};
use crate::song::Song;
use crate::song::order::Order;
use crate::song::rearrange::{self, Rearranging, Slot};
use crate::time::MOST_BARS;
use std::ops::Range;

/// A block is what the timeline inserts, copies, moves and deletes: a section if the song has an `order`, and else a
/// bar. Blocks and bars count from 0.
impl Model {
    pub fn block_count(&self) -> usize {
        self.document().song.order.as_ref().map_or(self.bar_count(), |order| order.sections.len())
    }

    /// Past the song's end, it is the number that one more block would have.
    pub fn block_at(&self, bar: usize) -> usize {
        self.sections().map_or(bar, |sections| sections.section_at(bar as u64)).min(self.block_count())
    }

    pub fn first_bar_of(&self, block: usize) -> usize {
        self.sections().map_or(block, |sections| sections.start_of(block) as usize)
    }

    /// Puts other blocks in place of some.
    pub fn splice_blocks(&mut self, blocks: Range<usize>, with: impl Iterator<Item = Slot>) -> Result<()> {
        let count = self.block_count();
        let mut plan: Vec<Slot> = (0..count).map(Slot::Kept).collect();
        plan.splice(blocks.start.min(count)..blocks.end.min(count), with);
        if plan.iter().copied().eq((0..count).map(Slot::Kept)) {
            return Ok(());
        }
        self.replace_text(Rearranging::new(&self.document().song, &self.document().grid).text(&plan)?)
    }

    fn replace_text(&mut self, text: String) -> Result<()> {
        let source = self.document().source_with(text);
        let song = Song::read(&source, &self.document().home).map_err(|error| Error::new(error.cause()))?;
        let parts = |song: &Song| song.order.as_ref().map_or(0, Order::parts);
        let dropped = parts(&self.document().song) & !parts(&song);
        let cells = Some(Patch::between(&self.document().grid, &song.grid));
        self.commit(Edit { cells, song: Some(song.source) })?;
        if dropped != 0 {
            let name = cell::digit(dropped.trailing_zeros() as i32);
            self.complain(format!("`order` no longer names part {name}, so it will play throughout"));
        }
        Ok(())
    }

    /// Changes the order, given the section at a bar.
    fn change_section(&mut self, bar: usize, change: impl FnOnce(&mut Order, usize)) -> Result<()> {
        let song = &self.document().song;
        let Some(mut order) = song.order.clone() else {
            bail!("the song has no sections; give it some at the prompt, as in order a a b a")
        };
        let section = self.block_at(bar);
        if section == order.sections.len() {
            bail!("the song ends before this bar; insert a section first");
        }
        change(&mut order, section);
        self.replace_text(Rearranging::new(song, &self.document().grid).resized(&order)?)
    }

    pub fn lengthen_section(&mut self, bar: usize, by: i32) -> Result<()> {
        let block = self.block_at(bar);
        let bars = (self.first_bar_of(block + 1) - self.first_bar_of(block)) as u32;
        let bars = bars.saturating_add_signed(by).clamp(1, MOST_BARS);
        self.change_section(bar, |order, section| order.sections[section].bars = Some(bars))
    }

    /// Makes the song loop to a bar or its section, or not loop if it did so already.
    pub fn mark_loop(&mut self, bar: usize) -> Result<()> {
        let song = &self.document().song;
        if song.order.is_some() {
            return self.change_section(bar, |order, section| {
                order.loop_at = Some(section).filter(|_| order.loop_at != Some(section));
            });
        }
        let is_marked = self.extent().loop_bar == Some(bar as u32 + 1);
        self.set_values(vec![(vec!["loop"], (!is_marked).then(|| (bar as i64 + 1).into()))])
    }

    /// Stores a character in a part's variable at a bar. With `order`, it puts the part into the section or, for `-`
    /// and a dot, takes it out.
    pub fn schedule(&mut self, part: u8, bar: usize, stored: char) -> Result<()> {
        let song = &self.document().song;
        let mut row = song.arrangement.row(part).to_vec();
        if song.order.is_some() && row.is_empty() {
            let plays = !matches!(stored, OFF | EMPTY);
            return self.change_section(bar, |order, section| order.switch(part, section, plays));
        }
        // A row as long as the song keeps the song's length as it is.
        let bars = self.bar_count();
        row.resize(row.len().max(bars).max(bar + 1), EMPTY);
        row[bar] = stored;
        let name = cell::digit(part.into()).to_string();
        let mut values = vec![(vec!["schedule", name.as_str()], Some(rearrange::schedule_text(&row).into()))];
        if bar >= bars && self.document().text()?.get("bars").is_some() {
            values.push((vec!["bars"], Some((bar as i64 + 1).into())));
        }
        self.set_values(values)
    }
}
