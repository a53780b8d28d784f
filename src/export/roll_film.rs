//! What a video shows of a song that has no picture: its piano roll, and a scope for each voice.

use super::{Export, Progress};
use crate::engine::{Engine, PlayedBeat, PlayedNote};
use crate::error::Result;
use crate::time::Cycle;
use crate::view::roll::{self, Rows, Sheet};
use crate::view::{Area, Canvas, FONTS, ThemeName, scope};
use std::collections::VecDeque;

/// The scopes need the chip, so it is played too, though its samples are not kept.
const RATE: u32 = 48_000;

pub struct RollFilm {
    engine: Engine,
    rows: Rows,
    /// Those that have yet to scroll in, and those on the sheet.
    coming: VecDeque<PlayedNote>,
    shown: Vec<PlayedNote>,
    beats: Vec<PlayedBeat>,
}

impl RollFilm {
    pub fn new(export: &Export) -> Result<Self> {
        let plan = &export.plan;
        let (notes, beats) =
            plan.performance.notes_and_beats(plan.shows_notes_until(), &|| export.progress.check())?;
        Ok(Self {
            engine: plan.engine(RATE),
            rows: Rows::of(&notes),
            coming: notes.into(),
            shown: Vec::new(),
            beats,
        })
    }

    /// Cycles must be asked for in order.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        mut area: Area,
        cycle: Cycle,
        progress: &Progress,
    ) -> Result<()> {
        while self.engine.now() < cycle {
            progress.check()?;
            self.engine.next_block();
        }
        let theme = ThemeName::Dark.colours();
        let font = FONTS.iter().rfind(|font| 72 * font.width <= area.width).unwrap_or(&FONTS[0]);
        let snapshot = self.engine.snapshot(None);
        let song = self.engine.song();
        canvas.fill(area, theme.background);
        area = area.inset(font.width);

        let voices: Vec<_> = song.kit.chip.voices().collect();
        let strip = area.cut_bottom(area.height / 5);
        area.cut_bottom(font.width);
        for (voice, place) in scope::side_by_side(&voices, strip, font) {
            scope::draw(canvas, font, voice, place, &snapshot, &song.kit, theme);
        }

        let playhead = self.engine.ticks_passed();
        let sheet = Sheet::new(
            area,
            font,
            roll::ticks_around(playhead, song.meter.ticks_per_bar()),
            self.rows.clone(),
        );
        let arrived = self.coming.partition_point(|played| played.start < sheet.ticks.end);
        self.shown.extend(self.coming.drain(..arrived));
        self.shown.retain(|played| played.end > sheet.ticks.start);

        sheet.draw_keys(canvas, theme);
        let first_beat = self.beats.partition_point(|beat| beat.start < sheet.ticks.start);
        for beat in self.beats[first_beat..].iter().take_while(|beat| beat.start < sheet.ticks.end) {
            sheet.draw_beat(canvas, beat.start, beat.bar, theme);
        }
        for played in &self.shown {
            for place in sheet.boxes(played, played.start..played.end) {
                sheet.draw_note(canvas, played.voice, place, playhead, &snapshot, theme);
            }
        }
        sheet.draw_playhead(canvas, playhead, theme);
        Ok(())
    }
}
