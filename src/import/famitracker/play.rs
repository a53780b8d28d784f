//! Going through a song's frames once, to find its notes, its bars and its loop.

use super::channel::{Channel, Row};
use super::instruments;
use super::parse::{Cell, Key, Module, Song};
use crate::chips::{Chip, Voice};
use crate::error::{Result, bail};
use crate::import::piece::{Line, Piece};
use std::collections::BTreeMap;

/// In the order of their bits.
const CHIPS: [&str; 6] = ["VRC6", "VRC7", "FDS", "MMC5", "N163", "5B"];
/// From this value on, the effect F sets the tempo and not the speed.
const LEAST_TEMPO: i32 = 32;

struct Pace {
    /// Steps a row, in turn.
    speeds: Vec<i32>,
    turn: usize,
    tempo: i32,
    step: f64,
}

impl Pace {
    fn set_speeds(&mut self, speeds: Option<&Vec<i32>>) {
        self.speeds = speeds.filter(|speeds| !speeds.is_empty()).cloned().unwrap_or(vec![6]);
        self.turn = 0;
    }

    /// At a tempo of 150 a row lasts as many sixtieths of a second as its speed. A tempo of 0 counts in steps.
    fn next_row(&mut self) -> f64 {
        let speed = f64::from(self.speeds[self.turn % self.speeds.len()].clamp(1, 255));
        self.turn += 1;
        if self.tempo <= 0 {
            speed * self.step
        } else {
            2.5 * speed / f64::from(self.tempo.clamp(LEAST_TEMPO, 255))
        }
    }
}

pub fn play(module: &Module, song: &Song) -> Result<Piece> {
    if song.frames.is_empty() {
        bail!("the song has no ORDER, so it has no notes");
    }
    let usual_rate = if module.is_pal { 50 } else { 60 };
    let rate = if module.rate > 0 { module.rate.clamp(16, 400) } else { usual_rate };
    let mut pace = Pace { speeds: vec![song.speed], turn: 0, tempo: song.tempo, step: 1.0 / f64::from(rate) };
    if song.uses_groove {
        pace.set_speeds(module.grooves.get(&song.speed));
    }
    let chip = if module.expansion & Chip::Vrc6.spec().nsf_bit as i32 != 0 { Chip::Vrc6 } else { Chip::Nes };
    let mut channels: Vec<Channel> = chip.voices().map(Channel::new).collect();
    let rows_a_bar = [16, 12, song.rows]
        .into_iter()
        .find(|rows| song.rows.is_multiple_of(*rows) && *rows <= 28)
        .unwrap_or(16);
    let mut piece = Piece {
        title: if module.songs.len() > 1 || module.title.is_empty() { &song.name } else { &module.title }
            .clone(),
        author: module.author.clone(),
        beats_per_bar: if rows_a_bar.is_multiple_of(4) { rows_a_bar as u32 / 4 } else { 4 },
        has_exact_ends: true,
        warnings: module.warnings.clone(),
        ..Piece::default()
    };
    let mut lost: BTreeMap<String, usize> = BTreeMap::new();
    let mut first_bars: BTreeMap<usize, usize> = BTreeMap::new();
    let mut now = 0.0;
    let mut next = Some((0, 0));
    let empty = Cell::default();
    while let Some((frame, first_row)) = next {
        if let Some(bar) = first_bars.insert(frame, piece.bar_lines.len()) {
            piece.loop_bar = Some(bar);
            break;
        }
        let following = (frame + 1) % song.frames.len();
        next = Some((following, 0));
        for row in first_row..song.rows {
            if row == first_row || row.is_multiple_of(rows_a_bar) {
                piece.bar_lines.push(now);
            }
            let cell_of = |(channel, pattern): (usize, &i32)| {
                song.cells.get(&(*pattern, row)).and_then(|cells| cells.get(channel)).unwrap_or(&empty)
            };
            let cells: Vec<&Cell> = song.frames[frame].iter().enumerate().take(32).map(cell_of).collect();
            let mut leaves = false;
            for &(letter, value) in cells.iter().flat_map(|cell| &cell.effects) {
                match letter {
                    'F' if value >= LEAST_TEMPO && pace.tempo > 0 => pace.tempo = value,
                    'F' => pace.set_speeds(Some(&vec![value])),
                    'O' => pace.set_speeds(module.grooves.get(&value)),
                    'B' => next = Some(((value as usize).min(song.frames.len() - 1), 0)),
                    'C' => next = None,
                    'D' => next = Some((following, (value as usize).min(song.rows - 1))),
                    _ => {}
                }
                leaves |= "BCD".contains(letter);
            }
            let timing = Row { start: now, length: pace.next_row(), step: pace.step };
            for (channel, cell) in channels.iter_mut().zip(&cells) {
                channel.play(cell, timing, module, &mut lost);
            }
            for _ in cells.iter().skip(channels.len()).filter(|cell| matches!(cell.key, Key::Note(_))) {
                *lost.entry(format!("notes of the {}", other_chips(module))).or_default() += 1;
            }
            now += timing.length;
            if leaves {
                break;
            }
        }
    }
    piece.bar_lines.push(now);
    channels.iter_mut().for_each(|channel| channel.end(now));
    instruments::assign(&mut channels, module, &mut piece, &mut lost);
    for Channel { voice, notes, .. } in channels.into_iter().filter(|channel| !channel.notes.is_empty()) {
        piece.report.push(format!(
            "{}: the tracker's own, with {} notes and changes",
            Chip::Vrc6.voice(voice).name,
            notes.len()
        ));
        let notes = notes
            .into_iter()
            .map(|(note, _)| note)
            .filter(|note| note.end > note.start || voice == Voice::SAMPLE);
        piece.lines.push(Line { voice, name: Chip::Vrc6.voice(voice).name.into(), notes: notes.collect() });
    }
    if rate != usual_rate {
        piece.report.push(format!("its instruments step {rate} times a second, and here {usual_rate}"));
    }
    piece.report.extend(lost.into_iter().map(|(what, count)| format!("not carried: {what} ({count})")));
    Ok(piece)
}

fn other_chips(module: &Module) -> String {
    let used = CHIPS.into_iter().enumerate().skip(1).filter(|(bit, _)| module.expansion >> bit & 1 == 1);
    used.map(|(_, name)| name).collect::<Vec<_>>().join(" and ")
}
