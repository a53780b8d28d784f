//! The panel in which an instrument's sequences are shaped as bars. Each change plays it.

use crate::chips::Voice;
use crate::editor::cursor::stepped;
use crate::editor::edits::settings;
use crate::editor::keys::{Code, Key, Mouse};
use crate::editor::model::Model;
use crate::editor::workspace::{Panel, Response};
use crate::engine::Input;
use crate::error::Result;
use crate::eval::Kind;
use crate::grid::cell::{self, VALUES};
use crate::sound::{Instrument, Sequence, SequenceKind, sequence, stock};
use crate::view::{Area, Canvas};
use std::ops::RangeInclusive;

const HELP: &str = "arrows or the mouse shape it · Tab next sequence · + adds a step, Delete removes one · | loop · / release · \
                    Enter plays it · v voice · r rate · Ctrl+C, Ctrl+V as text · PageUp, PageDown other instruments · Escape closes";
const LINES: usize = 20;
const VOICES: [Voice; 3] = [Voice::PULSE_2, Voice::TRIANGLE, Voice::NOISE];

pub struct InstrumentPanel {
    slot: usize,
    kind: SequenceKind,
    step: usize,
    voice: usize,
}

impl InstrumentPanel {
    /// Opens on the instrument of the operator under the cursor.
    pub fn new(model: &Model) -> Self {
        let operator = model.analysis().destination(model.cursor.place).map(|reading| reading.operator.glyph);
        let voice =
            "PWN".find(operator.unwrap_or(model.analysis().grid().get(model.cursor.place))).unwrap_or(0);
        Self {
            slot: model.input_near_cursor(Kind::Instrument).unwrap_or(1),
            kind: SequenceKind::Volume,
            step: 0,
            voice,
        }
    }

    fn instrument<'a>(&self, model: &'a Model) -> &'a Instrument {
        model.document().song.kit.playable(self.slot as u8)
    }

    fn audition(&self, model: &mut Model) {
        let voice = VOICES[self.voice];
        let noise = self.instrument(model).noise;
        let key = match voice {
            // A keyboard's noise gets brighter as the keys rise.
            Voice::NOISE => 60 + 15 - noise,
            Voice::TRIANGLE => 48,
            _ => 69,
        };
        let ticks = Some(model.document().song.meter.ticks_per_beat as u32 + 1);
        model.send(Input::Note { voice, instrument: self.slot as u8, key, velocity: 127, ticks });
    }

    /// `change` gets the sequence with a value at the panel's step.
    fn reshape(&self, model: &mut Model, change: impl FnOnce(&mut Sequence)) -> Result<()> {
        let mut instrument = self.instrument(model).clone();
        let sequence = &mut instrument.sequences[self.kind as usize];
        let last = sequence.values.last().copied().unwrap_or(self.kind.default_value());
        sequence.values.resize(sequence.values.len().max(self.step + 1), last);
        change(sequence);
        sequence.values.truncate(sequence::LONGEST);
        tidy(sequence);
        if instrument == *self.instrument(model) {
            return Ok(());
        }
        self.write(model, instrument)
    }

    fn write(&self, model: &mut Model, mut instrument: Instrument) -> Result<()> {
        let slot = self.slot as u8;
        if model.document().song.kit.instrument(slot).is_none() {
            instrument.name = Instrument::default_name(slot);
        }
        model.edit(|_| Ok(settings::set_instrument(slot, instrument)))?;
        self.audition(model);
        Ok(())
    }

    /// The title's line; each sequence's label and bars; and a bar's width.
    fn areas(&self, model: &Model) -> (Area, [(Area, Area); 4], usize) {
        let layout = model.layout();
        let font = layout.font;
        let mut area = layout.panel(LINES).inset(layout.font.width);
        let title = area.cut_top(font.height * 3 / 2);
        let unit = area.height / 10;
        let lanes = [4, 2, 2, 2].map(|share| {
            let mut kind = area.cut_top(share * unit).inset(font.width / 4);
            (kind.cut_left(10 * font.width), kind)
        });
        let longest =
            self.instrument(model).sequences.iter().map(|kind| kind.values.len() + 2).fold(32, usize::max);
        (title, lanes, (lanes[0].1.width / longest).max(1))
    }

    fn paint(&mut self, model: &mut Model, point: (usize, usize)) -> Result<()> {
        let (_, lanes, bar_width) = self.areas(model);
        for (kind, (_, bars)) in SequenceKind::ALL.into_iter().zip(lanes) {
            if let Some((x, y)) = bars.locate(point) {
                let range = shown_range(kind, self.instrument(model).sequence(kind));
                let value = *range.end() - (y * range.len() / bars.height) as i16;
                self.kind = kind;
                self.step = (x / bar_width).min(sequence::LONGEST - 1);
                self.reshape(model, |kind| kind.values[self.step] = value)?;
            }
        }
        Ok(())
    }
}

/// The place in `VOICES` on which a built-in instrument is at home.
fn usual_voice(instrument: &Instrument) -> Option<usize> {
    let voice = stock::usual_voice(&instrument.name)?;
    VOICES.iter().position(|other| *other == voice)
}

/// The values that a sequence's height stands for: its usual ones, stretched to hold what it has.
fn shown_range(kind: SequenceKind, sequence: &Sequence) -> RangeInclusive<i16> {
    let reach = |usual: i16| sequence.values.iter().map(|value| value.abs()).fold(usual, i16::max);
    match kind {
        SequenceKind::Arpeggio => -reach(12)..=reach(12),
        SequenceKind::Pitch => -reach(50)..=reach(50),
        _ => kind.range(),
    }
}

fn remove_step(sequence: &mut Sequence, step: usize) {
    if step < sequence.values.len() {
        sequence.values.remove(step);
        for mark in [&mut sequence.loop_at, &mut sequence.release_at] {
            *mark = mark.map(|at| at - usize::from(at > step));
        }
    }
}

/// Drops a mark that has nothing after it.
fn tidy(sequence: &mut Sequence) {
    sequence.release_at.take_if(|at| *at >= sequence.values.len());
    sequence.loop_at.take_if(|at| *at >= sequence.release_at.unwrap_or(sequence.values.len()));
}

impl Panel for InstrumentPanel {
    fn key(&mut self, model: &mut Model, key: Key) -> Result<Response> {
        let step = self.step;
        let range = self.kind.range();
        let length = self.instrument(model).sequence(self.kind).values.len();
        let toggle = |mark: &mut Option<usize>| *mark = (*mark != Some(step)).then_some(step);
        match key.code {
            Code::Char('c') if key.ctrl => model.copy_instrument(self.slot as u8)?,
            _ if key.ctrl || key.alt => return Ok(Response::Ignored),
            Code::Left => self.step = step.saturating_sub(1),
            Code::Right => self.step = (step + 1).min(length).min(sequence::LONGEST - 1),
            Code::Up | Code::Down => {
                let size =
                    if self.kind == SequenceKind::Pitch { 5 } else { 1 } * if key.shift { 12 } else { 1 };
                let change = if key.code == Code::Up { size } else { -size };
                self.reshape(model, |kind| {
                    kind.values[step] = (kind.values[step] + change).clamp(*range.start(), *range.end())
                })?;
            }
            Code::Tab => {
                self.kind = SequenceKind::ALL[(self.kind as usize + if key.shift { 3 } else { 1 }) % 4];
                self.step = 0;
            }
            Code::PageUp | Code::PageDown => {
                self.slot = stepped(self.slot, if key.code == Code::PageUp { -1 } else { 1 }, VALUES);
                self.step = 0;
                self.voice = usual_voice(self.instrument(model)).unwrap_or(self.voice);
                self.audition(model);
            }
            Code::Char('+') | Code::Insert => self.reshape(model, |kind| {
                kind.values.insert(step, kind.values[step]);
                for at in [&mut kind.loop_at, &mut kind.release_at].into_iter().flatten() {
                    *at += usize::from(*at > step);
                }
            })?,
            Code::Delete | Code::Backspace => self.reshape(model, |kind| remove_step(kind, step))?,
            Code::Char('|') => self.reshape(model, |kind| toggle(&mut kind.loop_at))?,
            Code::Char('/') => self.reshape(model, |kind| toggle(&mut kind.release_at))?,
            Code::Char('r') => {
                let mut instrument = self.instrument(model).clone();
                instrument.steps_a_second = if instrument.steps_a_second == 50 { 60 } else { 50 };
                self.write(model, instrument)?;
            }
            Code::Char('v') | Code::Enter => {
                self.voice = (self.voice + usize::from(key.code != Code::Enter)) % VOICES.len();
                self.audition(model);
            }
            _ => return Ok(Response::Ignored),
        }
        Ok(Response::Used)
    }

    fn mouse(&mut self, model: &mut Model, event: Mouse) -> Result<bool> {
        let (Mouse::Press { point, .. } | Mouse::Drag { point, .. }) = event else { return Ok(false) };
        self.paint(model, point)?;
        Ok(true)
    }

    fn paste(&mut self, model: &mut Model, text: &str) -> Result<()> {
        model.edit(|_| settings::paste_instrument(self.slot as u8, text))?;
        self.step = 0;
        self.audition(model);
        Ok(())
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas) {
        let layout = model.layout();
        let theme = model.theme();
        let instrument = self.instrument(model);
        let font = layout.font;
        let (mut title, lanes, bar_width) = self.areas(model);
        canvas.fill(layout.panel(LINES), theme.panel);
        let name = model
            .document()
            .song
            .kit
            .instrument(self.slot as u8)
            .map_or("not defined yet", |instrument| &instrument.name);
        canvas.write(
            font,
            &mut title,
            &format!("Instrument {} · {name}", cell::digit(self.slot as i32)),
            theme.sound,
        );
        canvas.write(
            font,
            &mut title,
            &format!(
                "   on {} · {} steps a second",
                crate::chips::Chip::Nes.voice(VOICES[self.voice]).name,
                instrument.steps_a_second
            ),
            theme.quiet,
        );
        for (kind, (mut label, bars)) in SequenceKind::ALL.into_iter().zip(lanes) {
            let sequence = instrument.sequence(kind);
            let is_chosen = kind == self.kind;
            canvas.write(
                font,
                &mut label.cut_top(font.height),
                kind.key(),
                if is_chosen { theme.cursor } else { theme.quiet },
            );
            canvas.fill(bars, theme.background);
            let range = shown_range(kind, sequence);
            let width = bar_width - usize::from(bar_width > 2);
            let top_of = |value: i16| {
                bars.y + (*range.end() - value) as usize * bars.height.saturating_sub(2) / (range.len() - 1)
            };
            for (step, value) in sequence.values.iter().enumerate() {
                let colour = match (sequence.loop_at, sequence.release_at) {
                    (_, Some(release)) if step >= release => theme.picture,
                    (Some(start), _) if step >= start => theme.logic,
                    _ => theme.sound,
                };
                let top = top_of(*value.max(&0));
                let bottom = top_of(*value.min(&0)) + 2;
                canvas.fill(Area::new(bars.x + step * bar_width, top, width, bottom - top), colour);
            }
            for (sign, step) in [('|', sequence.loop_at), ('/', sequence.release_at)] {
                if let Some(step) = step {
                    canvas.glyph(font, bars.x + step * bar_width, bars.y, sign, theme.text);
                }
            }
            if is_chosen {
                canvas.outline(Area { x: bars.x + self.step * bar_width, width, ..bars }, 1, theme.cursor);
                let value = sequence.values.get(self.step).map_or("none".into(), i16::to_string);
                canvas.write(font, &mut label.cut_top(font.height), &value, theme.text);
            }
        }
    }

    fn help(&self) -> Option<&'static str> {
        Some(HELP)
    }
}
