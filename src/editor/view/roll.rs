//! The piano roll: every voice's notes around the playhead, with the drums in lanes at the bottom.

use crate::apu::Voice;
use crate::editor::model::Model;
use crate::engine::PlayedNote;
use crate::grid::{Place, cell};
use crate::view::{Area, Canvas, Theme};
use std::collections::BTreeSet;
use std::ops::Range;

const BLACK_KEYS: [i32; 5] = [1, 3, 6, 8, 10];
const FEWEST_PITCHES: i32 = 25;
/// A click this many pixels from a note still finds it.
const REACH: usize = 4;

pub fn voice_colour(voice: Voice, theme: &Theme) -> u32 {
    let colours = [
        theme.logic,
        theme.sound,
        theme.data,
        theme.quiet,
        theme.mistake,
        theme.picture,
        theme.output,
        theme.lane,
    ];
    colours[voice.index()]
}

/// Where time and pitch fall.
struct Sheet<'a> {
    model: &'a Model,
    /// Right of the keys.
    area: Area,
    ticks: Range<f64>,
    /// The stretches of the song that are played in turn, each with how much later than its own ticks it is drawn.
    passes: Vec<(Range<f64>, f64)>,
    /// They span the song so far, so that the notes do not jump about as it scrolls.
    pitches: Range<i32>,
    drums: Vec<(Voice, u8)>,
}

impl<'a> Sheet<'a> {
    fn new(model: &'a Model) -> Self {
        let layout = model.layout();
        let mut area = layout.screen;
        area.cut_left(3 * layout.font.width);
        area.cut_top(layout.font.height);
        let notes = model.engine_view.roll.notes();
        let pitched = notes.iter().filter(|played| !played.voice.is_drum());
        let low = pitched.clone().flat_map(|played| played.note.pitches()).min().unwrap_or(48);
        let high = pitched.flat_map(|played| played.note.pitches()).max().unwrap_or(60);
        let margin = ((FEWEST_PITCHES - (high - low)) / 2).max(1);
        let drums = notes.iter().filter(|played| played.voice.is_drum());
        let drums: BTreeSet<_> = drums.map(|played| (played.voice, played.note.instrument)).collect();
        Self {
            model,
            area,
            ticks: model.roll_ticks(),
            passes: passes(model),
            pitches: low - margin..high + margin + 1,
            drums: drums.into_iter().collect(),
        }
    }

    fn x(&self, tick: f64) -> usize {
        let share = (tick - self.ticks.start) / (self.ticks.end - self.ticks.start);
        self.area.x + (share.clamp(0.0, 1.0) * self.area.width as f64) as usize
    }

    /// Rows count from the bottom: the drums, a gap, and then the pitches.
    fn row(&self, row: usize) -> Area {
        let rows = self.drums.len() + 1 + self.pitches.len();
        let top = |row: usize| self.area.bottom() - row * self.area.height / rows;
        Area { y: top(row + 1), height: (top(row) - top(row + 1)).max(1), ..self.area }
    }

    fn pitch_row(&self, pitch: i32) -> Area {
        self.row(self.drums.len() + 1 + (pitch - self.pitches.start) as usize)
    }

    /// Each note that shows, with its box. A chord has several.
    fn boxes(&self) -> Vec<(&'a PlayedNote, Area)> {
        let mut boxes = Vec::new();
        for (pass, later) in &self.passes {
            let from = pass.start.max(self.ticks.start - later);
            let to = pass.end.min(self.ticks.end - later);
            let notes = self.model.engine_view.roll.notes().iter();
            for played in notes.take_while(|played| played.start < to).filter(|played| played.end > from) {
                let x = self.x(played.start.max(from) + later);
                let width = (self.x(played.end.min(to) + later) - x).saturating_sub(1).max(1);
                let rows: Vec<Area> = match self.drums.binary_search(&(played.voice, played.note.instrument))
                {
                    Ok(lane) => vec![self.row(lane)],
                    Err(_) => played.note.pitches().map(|pitch| self.pitch_row(pitch)).collect(),
                };
                boxes.extend(rows.into_iter().map(|row| (played, Area { x, width, ..row })));
            }
        }
        boxes
    }
}

/// What is coming goes round the performer's loop, or else the song's.
fn passes(model: &Model) -> Vec<(Range<f64>, f64)> {
    let bar = model.document().song.meter.ticks_per_bar();
    let looped = model.looped_bars().map(|bars| bars.start as u64 * bar..bars.end as u64 * bar);
    let is_ahead = |ticks: &Range<u64>| model.engine_view.snapshot.t < ticks.end && !ticks.is_empty();
    let Some(round) = looped.filter(is_ahead).or(model.song_loop().filter(is_ahead)) else {
        return vec![(0.0..f64::MAX, 0.0)];
    };
    let round = round.start as f64..round.end as f64;
    let mut passes = vec![(0.0..round.end, 0.0)];
    let mut later = round.end - round.start;
    while round.start + later < model.roll_ticks().end {
        passes.push((round.clone(), later));
        later += round.end - round.start;
    }
    passes
}

/// The cell of the note at a point, or of the nearest one within reach.
pub fn cell_at(model: &Model, (x, y): (usize, usize)) -> Option<Place> {
    let distance = |area: &Area| {
        x.abs_diff(x.clamp(area.x, area.right() - 1)) + y.abs_diff(y.clamp(area.y, area.bottom() - 1))
    };
    let boxes = Sheet::new(model).boxes();
    // Of notes on top of each other, the last is the one that shows.
    let (played, area) = boxes.iter().rev().min_by_key(|(_, area)| distance(area))?;
    played.source().filter(|_| distance(area) <= REACH)
}

pub fn draw(model: &Model, canvas: &mut Canvas, theme: &Theme) {
    let sheet = Sheet::new(model);
    let snapshot = &model.engine_view.snapshot;
    draw_keys(&sheet, canvas, theme);
    draw_beats(&sheet, canvas, theme);
    let playhead = sheet.x(snapshot.t as f64);
    for (played, area) in sheet.boxes() {
        let is_audible = snapshot.voices[played.voice.index()].audible;
        let is_sounding = snapshot.playing && (area.x..=area.right()).contains(&playhead);
        let colour = match (is_audible, is_sounding) {
            (false, _) => theme.dot,
            (true, true) => theme.flash,
            (true, false) => voice_colour(played.voice, theme),
        };
        canvas.fill(area, colour);
        if played.source() == Some(model.cursor.place) {
            canvas.outline(
                Area::new(area.x - 1, area.y - 1, area.width + 2, area.height + 2),
                2,
                theme.cursor,
            );
        }
    }
    canvas.fill(Area { x: playhead, width: 1, ..sheet.area }, theme.playhead);
}

fn draw_keys(sheet: &Sheet, canvas: &mut Canvas, theme: &Theme) {
    let layout = sheet.model.layout();
    for pitch in sheet.pitches.clone() {
        let mut row = sheet.pitch_row(pitch);
        if !BLACK_KEYS.contains(&pitch.rem_euclid(12)) {
            canvas.fill(row, theme.panel);
        }
        if pitch % 12 == 0 && pitch >= 0 {
            let y = row.bottom().saturating_sub(layout.font.height);
            let mut label = Area::new(layout.screen.x + 2, y, 3 * layout.font.width, layout.font.height);
            canvas.write(layout.font, &mut label, &cell::pitch_name(pitch), theme.quiet);
            canvas.fill(row.cut_bottom(1), theme.dot);
        }
    }
}

fn draw_beats(sheet: &Sheet, canvas: &mut Canvas, theme: &Theme) {
    let layout = sheet.model.layout();
    let meter = sheet.model.document().song.meter;
    for (pass, later) in &sheet.passes {
        let from = pass.start.max(sheet.ticks.start - later) as u64;
        let to = pass.end.min(sheet.ticks.end - later) as u64;
        for tick in (from.next_multiple_of(meter.ticks_per_beat)..to).step_by(meter.ticks_per_beat as usize) {
            let x = sheet.x(tick as f64 + later);
            let is_bar = tick.is_multiple_of(meter.ticks_per_bar());
            canvas.fill(Area { x, width: 1, ..sheet.area }, if is_bar { theme.ruler } else { theme.held });
            if is_bar {
                let mut label = Area::new(x, layout.screen.y, sheet.area.right() - x, layout.font.height);
                canvas.write(layout.font, &mut label, &meter.bar_of(tick).to_string(), theme.quiet);
            }
        }
    }
}
