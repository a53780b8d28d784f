//! Keeping the commands that name bars, `bar:` and `repeat:`, with their music when bars move.

use super::rearrange::{Slot, follow};
use crate::command::{Command, Timed};
use crate::error::{Result, bail};
use crate::eval::{GridAnalysis, Kind};
use crate::grid::cell::EMPTY;
use crate::grid::{Grid, Place};

/// A command's text for the bars as `plan` has them, if that differs. `old_bars` is how many there were.
pub fn moved_command(text: &str, plan: &[Slot], old_bars: usize) -> Option<String> {
    let timed = Timed::parse(text).ok()?;
    let command = match timed.command {
        Command::Bar(bar) => Command::Bar(follow(plan, bar as usize - 1) as u32 + 1),
        Command::Repeat(Some((first, last))) => {
            let repeated = first as usize - 1..last as usize;
            let is_repeated = |new: &usize| plan[*new].originals().any(|old| repeated.contains(&old));
            // Live play goes on past the end, so bars there can be repeated too.
            let past_the_end =
                (repeated.start.max(old_bars)..repeated.end).map(|old| old - old_bars + plan.len());
            let mut bars = (0..plan.len()).filter(is_repeated).chain(past_the_end).map(|new| new as u32 + 1);
            Command::Repeat(bars.next().map(|first| (first, bars.next_back().unwrap_or(first))))
        }
        _ => return None,
    };
    (command != timed.command).then(|| Timed { command, ..timed }.to_string())
}

/// The grid with each such command after a `;` rewritten. One that an operator writes into is left alone.
pub fn moved_in_grid(analysis: &GridAnalysis, plan: &[Slot], old_bars: usize) -> Result<Grid> {
    let mut grid = analysis.grid().clone();
    for (at, _) in analysis.operators().filter(|(_, operator)| operator.holds(Kind::Command)) {
        let place = |index: usize| Place::new(at.x + 1 + index, at.y);
        let text: String = grid.row(at.y)[at.x + 1..].iter().take_while(|cell| **cell != EMPTY).collect();
        let is_typed = (0..=text.len()).all(|index| analysis.writer(place(index)).is_none());
        let Some(moved) = moved_command(&text, plan, old_bars).filter(|_| is_typed) else { continue };
        if (text.len()..=moved.len()).any(|index| grid.get(place(index)) != EMPTY) {
            bail!("the command at {at} has no room to become {moved}; move what follows it");
        }
        grid = grid.grown_to((place(moved.len()).x, 0));
        let cells = moved.chars().chain(std::iter::repeat(EMPTY)).take(text.len().max(moved.len()));
        cells.enumerate().for_each(|(index, cell)| grid.set(place(index), cell));
    }
    Ok(grid)
}
