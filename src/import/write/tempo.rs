//! A song has one meter, so a bar of another length or speed gets the tempo that makes it last as long.

use crate::import::piece::Piece;
use crate::time::BPM;

/// Joins a bar that is too short for any tempo to the next, and halves one that is too long.
pub fn fit_bars(piece: &mut Piece) {
    let seconds = |bpm: f64| 60.0 * f64::from(piece.beats_per_bar) / bpm;
    let shortest = seconds(*BPM.end());
    let longest = seconds(*BPM.start());
    let loop_time = piece.loop_bar.and_then(|bar| piece.bar_lines.get(bar)).copied();
    let mut lines = vec![piece.bar_lines[0]];
    for (index, line) in piece.bar_lines.iter().enumerate().skip(1) {
        let start = lines[lines.len() - 1];
        let is_last = index + 1 == piece.bar_lines.len();
        let length = if is_last { (line - start).max(shortest) } else { line - start };
        if length >= shortest - 1e-9 && lines.len() <= crate::time::MOST_BARS as usize {
            let parts = ((length / longest).ceil().min(16_384.0) as u32).next_power_of_two();
            lines.extend((1..=parts).map(|part| start + length * f64::from(part) / f64::from(parts)));
        }
    }
    piece.loop_bar =
        loop_time.map(|time| lines.partition_point(|line| *line < time - 1e-6).min(lines.len() - 2));
    piece.bar_lines = lines;
}

/// The first bar's tempo and each change, with its bar from 1. A tempo is kept while it strays by under 2 ms.
pub fn tempos(piece: &Piece) -> Vec<(usize, f64)> {
    let minute = 60.0 * f64::from(piece.beats_per_bar);
    let mut tempos: Vec<(usize, f64)> = Vec::new();
    let mut now = piece.bar_lines[0];
    for (bar, end) in piece.bar_lines[1..].iter().enumerate() {
        let ends_in_time = |bpm: &f64| (now + minute / bpm - end).abs() < 0.002;
        let kept = tempos.last().map(|(_, bpm)| *bpm).filter(ends_in_time);
        let length = end - piece.bar_lines[bar];
        let own = (minute / length * 1000.0).round() / 1000.0;
        let exact = (minute / (end - now) * 1000.0).round() / 1000.0;
        let bpm = kept.or(Some(own).filter(ends_in_time)).unwrap_or(exact).clamp(*BPM.start(), *BPM.end());
        if kept.is_none() {
            tempos.push((bar + 1, bpm));
        }
        now += minute / bpm;
    }
    // The loop must come back to the tempo that it had.
    if let Some(bar) = piece.loop_bar.map(|bar| bar + 1).filter(|_| tempos.len() > 1) {
        let index = tempos.partition_point(|(at, _)| *at <= bar);
        if tempos[index - 1].0 != bar {
            tempos.insert(index, (bar, tempos[index - 1].1));
        }
    }
    tempos
}
