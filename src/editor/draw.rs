//! Painting the editor's window, and the projector's.

use super::editing::places;
use super::layout::Layout;
use super::prompt::Prompt;
use super::{Editor, Focus, instrument_panel, sprite_panel, timeline};
use crate::apu::Voice;
use crate::eval::{self, Dialect};
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY};
use crate::picture::{HEIGHT, WIDTH};
use crate::view::{Area, Canvas, FONTS, Font, GridView, Theme, ThemeName, cells, wrap};

const MOST_CHOICES: usize = 10;
const GUIDE_HELP: &str = "arrows choose, or type an operator · Enter inserts its example · Tab switches between operators and keys · \
                          Escape closes";

impl Editor {
    pub fn draw(&mut self, canvas: &mut Canvas) {
        self.needs_drawing = false;
        let layout = self.layout();
        let theme = self.preferences.theme.colours();
        canvas.reset(self.size, theme.background);
        self.draw_header(canvas, &layout, theme);
        self.draw_grid(canvas, layout.grid_view, theme);
        canvas.outline(
            Area::new(
                layout.screen.x.saturating_sub(1),
                layout.screen.y.saturating_sub(1),
                layout.screen.width + 2,
                layout.screen.height + 2,
            ),
            1,
            theme.dot,
        );
        canvas.picture(
            &self.engine_view.snapshot.picture,
            layout.screen.x,
            layout.screen.y,
            layout.screen_scale(),
        );
        layout
            .scopes
            .iter()
            .for_each(|(voice, area)| self.draw_scope(canvas, layout.font, *voice, *area, theme));
        self.draw_timeline(canvas);
        self.draw_footer(canvas, &layout, theme);
        match &self.focus {
            Focus::Guide(guide) => self.draw_guide(canvas, guide),
            Focus::Instrument(panel) => self.draw_instrument(canvas, *panel),
            Focus::Sprite(panel) => self.draw_sprite(canvas, *panel),
            Focus::Prompt(prompt) => draw_prompt(canvas, &layout, prompt, theme),
            Focus::Question(question) => draw_question(canvas, &layout, &question.lines, theme),
            Focus::Grid | Focus::Timeline(_) => {}
        }
    }

    fn draw_header(&self, canvas: &mut Canvas, layout: &Layout, theme: &Theme) {
        let font = layout.font;
        let snapshot = &self.engine_view.snapshot;
        let document = self.document();
        let status = &self.status;
        canvas.fill(layout.header, theme.panel);
        let meter = document.song.meter;
        let mut line = layout.header;
        let swing = if snapshot.tempo.swing.value() > 50.0 {
            format!("  swing {}", snapshot.tempo.swing)
        } else {
            String::new()
        };
        let (state, colour) = if self.engine_view.is_playing() {
            (" PLAYING", theme.output)
        } else {
            (" PAUSED ", theme.sound)
        };
        canvas.write(font, &mut line, state, colour);
        let bpm = (snapshot.tempo.bpm.value() * 100.0).round() / 100.0;
        let bar = meter.bar_of(snapshot.t);
        let beat = meter.beat_of(snapshot.t);
        let of =
            if bar <= document.song.bars.into() { format!("/{}", document.song.bars) } else { String::new() };
        canvas.write(
            font,
            &mut line,
            &format!("  bar {bar:>2}{of}  beat {beat}  {bpm} bpm{swing}"),
            theme.text,
        );
        let waiting: Vec<String> = snapshot.waiting.iter().take(4).map(ToString::to_string).collect();
        let tags = [
            (status.is_silent.then(|| "NO AUDIO DEVICE".into()), theme.mistake),
            ((status.underruns > 0).then(|| format!("underruns {}", status.underruns)), theme.mistake),
            (status.is_recording.then(|| "RECORDING".into()), theme.cursor),
            (status.export_percent.map(|percent| format!("export {percent}%")), theme.logic),
            (self.stays.then(|| "CURSOR STAYS".into()), theme.logic),
            (self.enters_notes.then(|| "NOTE ENTRY".into()), theme.logic),
            (self.engine_view.held.is_some().then(|| "HOLDING EDITS".into()), theme.bang),
            (snapshot.edits_are_waiting.then(|| "edits on the bar".into()), theme.bang),
            (snapshot.song_is_waiting.then(|| "next song on the bar".into()), theme.bang),
            ((!waiting.is_empty()).then(|| waiting.join(" ")), theme.bang),
        ];
        let count = self.list.documents.len();
        let place =
            if count > 1 { format!(" ({} of {count})", self.list.playing + 1) } else { String::new() };
        let name = format!(
            "{}{}{place} ",
            crate::error::excerpt(&document.name()),
            if document.is_unsaved() { " *" } else { "" }
        );
        canvas.write(font, &mut line.cut_right(name.chars().count() * font.width), &name, theme.text);
        for (tag, colour) in tags.into_iter().filter_map(|(tag, colour)| Some((tag?, colour))) {
            canvas.write(font, &mut line, &format!("   {tag}"), colour);
        }
    }

    fn draw_grid(&self, canvas: &mut Canvas, grid_view: GridView, theme: &Theme) {
        let analysis = self.analysis();
        let snapshot = &self.engine_view.snapshot;
        let thickness = grid_view.font.width / 4;
        grid_view.paint(
            canvas,
            analysis,
            if snapshot.playing || !snapshot.is_silent() { &snapshot.fired } else { &[] },
            theme,
        );
        let (columns, rows) = grid_view.span();
        let selection = self.selection();
        let visible = places(Area::new(grid_view.first.x, grid_view.first.y, columns, rows));
        for place in visible.filter(|place| selection.locate((place.x, place.y)).is_some()) {
            grid_view.paint_cell(
                canvas,
                place,
                cells::shown(analysis, place),
                (theme.text, Some(theme.selection)),
            );
        }
        let marked = self
            .mistakes()
            .keys()
            .map(|place| (*place, theme.mistake))
            .chain(self.engine_view.waiting_cells().map(|place| (place, theme.bang)));
        for (mut cell, colour) in marked.filter_map(|(place, colour)| Some((grid_view.cell(place)?, colour)))
        {
            canvas.fill(cell.cut_bottom(thickness), colour);
        }
        if matches!(self.focus, Focus::Grid) && !self.stays {
            grid_view.paint_cell(
                canvas,
                self.cursor,
                analysis.grid().get(self.cursor),
                (theme.background, Some(theme.cursor)),
            );
        }
        grid_view.cell(self.cursor).inspect(|cell| canvas.outline(*cell, thickness / 2 + 1, theme.cursor));
        // Scroll bars, on the sides along which there is more grid than shows.
        let thumb = |first: usize, span: usize, size: usize, pixels: usize| {
            let size = size.max(first + span).max(1);
            (span < size).then(|| (first * pixels / size, span * pixels / size))
        };
        let area = grid_view.area;
        let (width, height) = analysis.grid().size();
        if let Some((y, length)) = thumb(grid_view.first.y, rows, height, area.height) {
            canvas.fill(Area::new(area.right(), area.y + y, thickness, length), theme.ruler);
        }
        if let Some((x, length)) = thumb(grid_view.first.x, columns, width, area.width) {
            canvas.fill(Area::new(area.x + x, area.bottom(), length, thickness), theme.ruler);
        }
    }

    fn draw_scope(&self, canvas: &mut Canvas, font: &Font, voice: Voice, mut area: Area, theme: &Theme) {
        let view = &self.engine_view.snapshot.voices[voice.index()];
        let kit = &self.document().song.kit;
        canvas.fill(area, theme.panel);
        let colour = if !view.audible {
            theme.idle
        } else if view.soloed {
            theme.bang
        } else {
            theme.logic
        };
        let note = view.note.as_ref().map(|note| match voice {
            Voice::SAMPLE => {
                kit.sample(note.instrument).map(|sample| sample.name.clone()).unwrap_or_default()
            }
            Voice::NOISE => kit.playable(note.instrument).name.clone(),
            _ => cell::pitch_name(note.pitch.into()),
        });
        let label = if view.audible { note.filter(|note| !note.is_empty()) } else { Some("muted".into()) };
        let mut line = area.cut_top(font.height);
        line.cut_left(font.width / 2);
        canvas.write(font, &mut line, &voice.index().to_string(), theme.ruler);
        line.cut_left(font.width / 2);
        canvas.write(
            font,
            &mut line,
            label.as_deref().unwrap_or(voice.name()),
            if label.is_some() { theme.text } else { theme.ruler },
        );
        let area = area.inset(font.width / 4);
        let thickness = (font.width / 6).max(1);
        let height = area.height.saturating_sub(thickness) as f32;
        let wave = self.engine_view.snapshot.scope(voice, area.width);
        let ys: Vec<usize> =
            wave.iter().map(|level| ((1.0 - level.clamp(-1.0, 1.0)) / 2.0 * height) as usize).collect();
        for (x, pair) in ys.windows(2).enumerate() {
            let stroke = Area::new(
                area.x + x,
                area.y + pair[0].min(pair[1]),
                thickness,
                pair[0].abs_diff(pair[1]) + thickness,
            );
            canvas.fill(stroke, if view.note.is_some() { colour } else { theme.dot });
        }
    }

    /// What the cell under the cursor means, or how the open panel works.
    pub(super) fn hint(&self) -> String {
        let song = &self.document().song;
        match self.focus {
            Focus::Guide(_) => GUIDE_HELP.into(),
            Focus::Instrument(_) => instrument_panel::HELP.into(),
            Focus::Sprite(_) => sprite_panel::HELP.into(),
            Focus::Timeline(_) => timeline::HELP.into(),
            _ if self.document().grid.filled().next().is_none() => match song.dialect {
                Dialect::Chipgrid => "For a first sound, type D4, then Enter, then *P14C".into(),
                orca => format!("For a first sound, type D4, then Enter, then *:0{}C", orca.middle_octave()),
            },
            _ => eval::describe(self.analysis(), self.cursor, &song.kit, &song.art),
        }
    }

    fn draw_footer(&self, canvas: &mut Canvas, layout: &Layout, theme: &Theme) {
        let font = layout.font;
        let mut hint = layout.hint;
        let mut line = layout.message;
        canvas.fill(line, theme.panel);
        hint.cut_left(font.width);
        line.cut_left(font.width);
        let place = format!(" row {}, column {} ", self.cursor.y + 1, self.cursor.x + 1);
        canvas.write(font, &mut line.cut_right(place.len() * font.width), &place, theme.quiet);
        let key = |action| self.preferences.bindings.keys_for(action);
        let tips = format!(
            "{} guide · {} play/pause · {} commands · {} instrument · {} sprite · {} timeline · {} save",
            key("guide"),
            key("pause"),
            key("prompt"),
            key("instrument"),
            key("sprite"),
            key("timeline"),
            key("save"),
        );
        let message = self
            .message
            .as_ref()
            .map(|message| (&message.text, if message.is_error { theme.mistake } else { theme.output }));
        let fault = self
            .mistakes()
            .get(&self.cursor)
            .or(self.disk_fault.as_ref())
            .map(|fault| (fault, theme.mistake));
        let (text, colour) = message.or(fault).unwrap_or((&tips, theme.quiet));
        // A message too long for its line starts in the hint's place.
        let mut pieces = wrap(text, line.width / font.width);
        pieces.truncate(if *text == tips { 1 } else { 3 });
        canvas.write(font, &mut line, pieces.pop().unwrap_or_default(), colour);
        pieces
            .iter()
            .rev()
            .for_each(|piece| canvas.write(font, &mut hint.cut_bottom(font.height), piece, colour));
        for piece in wrap(&self.hint(), (hint.width / font.width).saturating_sub(1)) {
            canvas.write(font, &mut hint.cut_top(font.height), piece, theme.text);
        }
    }

    /// The screen at the largest whole-number scale, and the grid over it if that is on. Gives the screen's place.
    pub fn draw_projection(&self, canvas: &mut Canvas, (width, height): (usize, usize)) -> Area {
        let scale = (width / WIDTH).min(height / HEIGHT).max(1);
        let screen = Area::new(
            width.saturating_sub(WIDTH * scale) / 2,
            height.saturating_sub(HEIGHT * scale) / 2,
            WIDTH * scale,
            HEIGHT * scale,
        );
        canvas.reset((width, height), 0);
        canvas.picture(&self.engine_view.snapshot.picture, screen.x, screen.y, scale);
        if !self.projects_grid {
            return screen;
        }
        let analysis = self.analysis();
        let theme = ThemeName::Dark.colours();
        let (columns, rows) = self.document().grid.used_size();
        let fits = |font: &&Font| {
            (columns + 2) * GridView::cell_size(font).0 <= width && (rows + 2) * font.height <= height
        };
        let font = FONTS.iter().rev().find(fits);
        let (first, font) = font.map_or((self.scroll, &FONTS[1]), |font| (Place::default(), font));
        let grid_view = GridView { area: Area::new(0, 0, width, height).inset(font.width), font, first };
        for place in grid_view
            .places()
            .filter(|place| cells::shown(analysis, *place) != EMPTY || *place == self.cursor)
        {
            let (ink, paper) = match cells::colours(analysis, place, theme) {
                _ if place == self.cursor => (theme.background, Some(theme.cursor)),
                _ if self.engine_view.snapshot.fired.binary_search(&place).is_ok() => {
                    (theme.background, Some(theme.flash))
                }
                colours => colours,
            };
            grid_view.paint_cell(
                canvas,
                place,
                cells::shown(analysis, place),
                (ink, paper.or(Some(theme.background))),
            );
        }
        screen
    }
}

fn draw_prompt(canvas: &mut Canvas, layout: &Layout, prompt: &Prompt, theme: &Theme) {
    let font = layout.font;
    let mut line = layout.message;
    let (choices, chosen) = prompt.choices();
    let mut list = Area { y: 0, height: line.y, ..line }
        .cut_bottom((choices.len().min(MOST_CHOICES) * font.height).max(layout.hint.height));
    canvas.fill(Area { height: list.height + line.height, ..list }, theme.panel);
    for (index, choice) in choices
        .iter()
        .enumerate()
        .skip(chosen.map_or(0, |index| (index + 1).saturating_sub(MOST_CHOICES)))
        .take(MOST_CHOICES)
    {
        let mut row = list.cut_top(font.height);
        canvas.fill(row, if chosen == Some(index) { theme.selection } else { theme.panel });
        canvas.write(font, &mut row, &format!("   {:<30}", choice.label), theme.logic);
        canvas.write(font, &mut row, choice.note, theme.quiet);
    }
    canvas.write(font, &mut line, " > ", theme.cursor);
    let hidden = (prompt.caret + 2).saturating_sub(line.width / font.width).min(prompt.caret);
    canvas.fill(
        Area::new(line.x + (prompt.caret - hidden) * font.width, line.y + font.height / 4, 2, font.height),
        theme.cursor,
    );
    canvas.write(font, &mut line, &String::from_iter(&prompt.line[hidden..]), theme.text);
}

fn draw_question(canvas: &mut Canvas, layout: &Layout, lines: &[String], theme: &Theme) {
    let font = layout.font;
    let mut area = layout.grid_view.area.inset(2 * layout.font.height);
    let lines: Vec<&str> =
        lines.iter().flat_map(|line| wrap(line, (area.width / font.width).saturating_sub(4))).collect();
    let frame = area.cut_top((lines.len() + 2) * font.height);
    canvas.fill(frame, theme.panel);
    canvas.outline(frame, font.width / 4, theme.cursor);
    let mut inner = frame.inset(font.height);
    lines.iter().for_each(|line| canvas.write(font, &mut inner.cut_top(font.height), line, theme.text));
}
