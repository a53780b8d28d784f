//! Spelling bars as the rows of a new tune, with only the lanes that it needs.

use super::bar::Bar;
use crate::eval::tune::LANES;

/// `head` is the backtick and the inputs. No row is wider than `width`, unless one bar is.
pub fn spell(head: &str, mut bars: &[Bar], width: usize) -> Vec<String> {
    let mut rows = Vec::new();
    let margin = head.chars().count();
    while !bars.is_empty() {
        let width_of =
            |count: usize| margin + 1 + bars[..count].iter().map(|bar| bar.cells.len() + 1).sum::<usize>();
        // A power of two, so that rows start where phrases do.
        let counts = [64, 32, 16, 8, 4, 2].into_iter().map(|count| count.min(bars.len()));
        let count = counts.filter(|count| width_of(*count) <= width).max().unwrap_or(1);
        let (row, rest) = bars.split_at(count);
        let line = |start: &str, lane| {
            let bars: Vec<String> = row.iter().map(|bar| bar.line(lane).collect()).collect();
            format!("{start:.<margin$}|{}|", bars.join("|"))
        };
        rows.push(line(if rows.is_empty() { head } else { "" }, None));
        let used = LANES.iter().filter(|info| row.iter().any(|bar| bar.uses(info.lane)));
        rows.extend(used.map(|info| line(&info.letter.to_string(), Some(info.lane))));
        bars = rest;
    }
    rows
}
