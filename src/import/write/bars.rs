//! Laying a voice's notes into bars, each with the fewest cells that fit it.

use crate::chips::Voice;
use crate::import::piece::{Line, Note, Onset};

const MOST_CELLS: usize = 192;

/// Times play no part in it, so two bars that sound alike are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum Cell {
    #[default]
    Hold,
    Off,
    Note(Sound),
    /// A dot, with marks that change the note that is sounding.
    Change(Sound),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sound {
    pub pitch: Option<u8>,
    pub instrument: u8,
    pub volume: u8,
    pub duty: Option<u8>,
    pub vibrato: u8,
    pub chord: Option<u8>,
    pub slide: Option<u8>,
    /// In twelfths of the cell.
    pub delay: u8,
}

pub type Bar = Vec<Cell>;

pub struct Laid {
    pub bars: Vec<Bar>,
    /// For each bar, whether a note from before is still sounding at its start.
    pub is_tied_over: Vec<bool>,
    /// Notes that start more than 5 ms from where they did, and those that found no cell.
    pub moved: usize,
    pub dropped: usize,
}

pub struct Rules<'a> {
    pub bar_lines: &'a [f64],
    pub beats: usize,
    /// In seconds.
    pub tolerance: f64,
    pub has_exact_ends: bool,
}

#[derive(Clone, Copy)]
struct Event {
    /// From 0 to 1 within its bar.
    at: f64,
    /// How far it may move, likewise.
    slack: f64,
    cell: Cell,
}

impl Event {
    fn is_note(&self) -> bool {
        matches!(self.cell, Cell::Note(_))
    }

    fn nearest(&self, cells: usize) -> usize {
        ((self.at * cells as f64).round() as usize).min(cells - 1)
    }

    fn fits(&self, cells: usize) -> bool {
        (self.nearest(cells) as f64 / cells as f64 - self.at).abs() <= self.slack + 1e-6
    }
}

fn cell_of(note: &Note) -> Cell {
    let Note { pitch, instrument, volume, duty, vibrato, chord, .. } = *note;
    let sound = Sound { pitch, instrument, volume, duty, vibrato, chord, slide: None, delay: 0 };
    match note.onset {
        Onset::Attack => Cell::Note(sound),
        Onset::Slide(steps) => Cell::Note(Sound { slide: Some(steps), ..sound }),
        Onset::Carry => Cell::Change(sound),
    }
}

impl Rules<'_> {
    fn length(&self, bar: usize) -> f64 {
        self.bar_lines[bar + 1] - self.bar_lines[bar]
    }

    /// What comes just before a bar line belongs to the next bar. None is past the end.
    fn locate(&self, seconds: f64, slack: f64, cell: Cell) -> Option<(usize, Event)> {
        let bar = self.bar_lines.partition_point(|line| *line <= seconds + slack + 1e-6).checked_sub(1)?;
        let length = (bar + 1 < self.bar_lines.len()).then(|| self.length(bar))?;
        Some((bar, Event { at: (seconds - self.bar_lines[bar]) / length, slack: slack / length, cell }))
    }

    /// The counts of cells that a musician would write, from the fewest.
    fn divisions(&self) -> Vec<usize> {
        let whole = (1..=self.beats).filter(|cells| self.beats.is_multiple_of(*cells));
        let per_beat = [2, 3, 4, 6, 8, 12, 16, 24].map(|cells| cells * self.beats);
        let mut divisions: Vec<usize> =
            whole.chain([2, 3, 6]).chain(per_beat).filter(|cells| *cells <= MOST_CELLS).collect();
        divisions.sort_unstable();
        divisions.dedup();
        divisions
    }

    pub fn lay(&self, line: &Line) -> Laid {
        let count = self.bar_lines.len() - 1;
        let mut events: Vec<Vec<Event>> = vec![Vec::new(); count];
        let mut laid = Laid { bars: Vec::new(), is_tied_over: Vec::new(), moved: 0, dropped: 0 };
        for (index, note) in line.notes.iter().enumerate() {
            let Some((bar, start)) = self.locate(note.start, self.tolerance, cell_of(note)) else { continue };
            events[bar].push(start);
            let beat = self.length(bar) / self.beats as f64;
            // A player lets go a little early, and that is no rest.
            let loose =
                if self.has_exact_ends { 0.0 } else { (beat / 5.0).min((note.end - note.start) / 3.0) };
            let slack = loose.max(self.tolerance.min((note.end - note.start) / 3.0));
            let rests = line.notes.get(index + 1).is_none_or(|next| next.start - note.end > slack);
            if rests
                && needs_ends(line.voice, self.has_exact_ends)
                && let Some((bar, end)) = self.locate(note.end, slack, Cell::Off)
            {
                events[bar].push(end);
            }
        }
        let divisions = self.divisions();
        let mut is_sounding = false;
        for (index, events) in events.iter().enumerate() {
            let mut bar = self.lay_bar(events, &divisions, self.length(index), &mut laid);
            let is_held = is_sounding && needs_ends(line.voice, self.has_exact_ends);
            let starts_afresh = matches!(bar[0], Cell::Off | Cell::Note(Sound { slide: None, .. }));
            laid.is_tied_over.push(is_held && !starts_afresh);
            // A silent bar reads the same whether or not a note came before it.
            if bar[0] == Cell::Hold && !is_sounding && !line.voice.is_drum() {
                bar[0] = Cell::Off;
            }
            let last = bar.iter().rfind(|cell| matches!(cell, Cell::Off | Cell::Note(_)));
            is_sounding = last.map_or(is_sounding, |cell| *cell != Cell::Off);
            laid.bars.push(bar);
        }
        laid
    }

    fn lay_bar(&self, events: &[Event], divisions: &[usize], seconds: f64, laid: &mut Laid) -> Bar {
        let holds = |cells: usize, counts: &dyn Fn(&Event) -> bool, exactly: bool| {
            let mut counted = events.iter().filter(|event| counts(event));
            let are_apart = counted
                .clone()
                .zip(counted.clone().skip(1))
                .all(|(a, b)| a.nearest(cells) < b.nearest(cells));
            are_apart
                && counted.all(|event| {
                    if exactly {
                        Event { slack: 0.002 / seconds, ..*event }.fits(cells)
                    } else {
                        event.fits(cells)
                    }
                })
        };
        let up_to =
            |per_beat: usize| divisions.iter().copied().filter(move |cells| *cells <= per_beat * self.beats);
        let finest = if self.has_exact_ends { 24 } else { 8 };
        // A quintuplet and the like must fit exactly, or loose playing would turn into them.
        let odd = (5..=4 * self.beats).find(|cells| holds(*cells, &|_| true, true));
        let usual = up_to(4).find(|cells| holds(*cells, &|_| true, false));
        let fitting = usual
            .into_iter()
            .chain(odd)
            .min()
            .or_else(|| up_to(finest).find(|cells| holds(*cells, &|_| true, false)))
            .or_else(|| {
                up_to(8).find(|cells| *cells >= 4 * self.beats && holds(*cells, &Event::is_note, false))
            });
        // With none that fits, notes keep their time through the `d` lane.
        let delayed = |event: &Event, cells: usize| {
            let twelfths = ((event.at * (12 * cells) as f64).round() as usize).min(12 * cells - 1);
            if event.fits(cells) { (event.nearest(cells), 0) } else { (twelfths / 12, twelfths % 12) }
        };
        let notes = events.iter().filter(|event| event.is_note());
        let are_apart = |cells: &usize| {
            notes.clone().zip(notes.clone().skip(1)).all(|(a, b)| delayed(a, *cells).0 < delayed(b, *cells).0)
        };
        let fine = || up_to(24).filter(|cells| cells.is_multiple_of(4 * self.beats));
        let cells = fitting.or_else(|| fine().find(are_apart)).or(fine().next_back()).unwrap_or(MOST_CELLS);

        let mut bar = vec![Cell::Hold; cells];
        let mut last_note = None;
        for event in events {
            let Cell::Note(sound) = event.cell else {
                let cell = event.nearest(cells).max(last_note.map_or(0, |cell| cell + 1));
                if let Some(cell) = bar.get_mut(cell) {
                    *cell = event.cell;
                }
                continue;
            };
            let (cell, delay) = delayed(event, cells);
            if last_note.is_some_and(|last| cell <= last) {
                laid.dropped += 1;
                continue;
            }
            let written = (cell as f64 + delay as f64 / 12.0) / cells as f64;
            laid.moved += usize::from((written - event.at).abs() * seconds > 0.005);
            // The end of the note before may have been rounded to a later cell.
            bar[cell..].fill(Cell::Hold);
            bar[cell] = Cell::Note(Sound { delay: delay as u8, ..sound });
            last_note = Some(cell);
        }
        bar
    }
}

/// A sample rings on, and so does a drum of a played piece.
pub fn needs_ends(voice: Voice, has_exact_ends: bool) -> bool {
    voice != Voice::SAMPLE && (voice != Voice::NOISE || has_exact_ends)
}
