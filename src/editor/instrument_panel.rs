//! The panel in which an instrument's sequences are shaped as bars. Each change plays it.

use super::{Code, Editor, Focus, Key, stepped};
use crate::apu::Voice;
use crate::engine::Input;
use crate::error::Result;
use crate::eval::Kind;
use crate::grid::cell::{self, VALUES};
use crate::sound::{Instrument, Sequence, SequenceKind, sequence};
use crate::view::{Area, Canvas};
use std::ops::RangeInclusive;

pub const HELP: &str = "arrows or the mouse shape it · Tab next sequence · + adds a step, Delete removes one · | loop · / release · \
                        Enter plays it · v voice · PageUp, PageDown other instruments · Escape closes";
const LINES: usize = 20;
const VOICES: [Voice; 3] = [Voice::PULSE_2, Voice::TRIANGLE, Voice::NOISE];

#[derive(Clone, Copy)]
pub struct InstrumentPanel {
    slot: usize,
    lane: SequenceKind,
    step: usize,
    voice: usize,
}

impl InstrumentPanel {
    /// Opens on the instrument of the operator under the cursor.
    pub fn new(editor: &Editor) -> Self {
        let operator = editor.analysis().destination(editor.cursor).map(|reading| reading.operator.glyph);
        let voice = "PWN".find(operator.unwrap_or(editor.analysis().grid().get(editor.cursor))).unwrap_or(0);
        Self {
            slot: editor.input_near_cursor(Kind::Instrument).unwrap_or(1),
            lane: SequenceKind::Volume,
            step: 0,
            voice,
        }
    }
}

/// The values that a lane's height stands for: its usual ones, stretched to hold what it has.
fn shown_range(lane: SequenceKind, sequence: &Sequence) -> RangeInclusive<i16> {
    let reach = |usual: i16| sequence.values.iter().map(|value| value.abs()).fold(usual, i16::max);
    match lane {
        SequenceKind::Arpeggio => -reach(12)..=reach(12),
        SequenceKind::Pitch => -reach(50)..=reach(50),
        _ => lane.range(),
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

impl Editor {
    /// The value of an input of this kind: the cell under the cursor, or else one of its operator's.
    pub(super) fn input_near_cursor(&self, kind: Kind) -> Option<usize> {
        let analysis = self.analysis();
        if let Some(reading) = analysis.destination(self.cursor).filter(|reading| reading.port.kind == kind) {
            return Some(reading.port.read(analysis.grid().get(self.cursor)).value as usize);
        }
        let at = analysis
            .operator(self.cursor)
            .map(|_| self.cursor)
            .or(analysis.destination(self.cursor).map(|reading| reading.at))?;
        let port = analysis.operator(at)?.ports.iter().find(|port| port.kind == kind)?;
        Some(port.read(analysis.grid().get(at.offset(port.offset, 0)?)).value as usize)
    }

    fn instrument_in(&self, panel: InstrumentPanel) -> &Instrument {
        self.document().song.kit.playable(panel.slot as u8)
    }

    fn audition(&mut self, panel: InstrumentPanel) {
        let voice = VOICES[panel.voice];
        let noise = self.instrument_in(panel).noise;
        let key = match voice {
            // A keyboard's noise gets brighter as the keys rise.
            Voice::NOISE => 60 + 15 - noise,
            Voice::TRIANGLE => 48,
            _ => 69,
        };
        let ticks = Some(self.document().song.meter.ticks_per_beat as u32 + 1);
        self.send(Input::Note { voice, instrument: panel.slot as u8, key, velocity: 127, ticks });
    }

    /// `change` gets the lane with a value at the panel's step.
    fn reshape(&mut self, panel: InstrumentPanel, change: impl FnOnce(&mut Sequence)) -> Result<()> {
        let mut instrument = self.instrument_in(panel).clone();
        let sequence = &mut instrument.lanes[panel.lane as usize];
        let last = sequence.values.last().copied().unwrap_or(panel.lane.default_value());
        sequence.values.resize(sequence.values.len().max(panel.step + 1), last);
        change(sequence);
        sequence.values.truncate(sequence::LONGEST);
        tidy(sequence);
        if instrument == *self.instrument_in(panel) {
            return Ok(());
        }
        // A built-in instrument is replaced whole, so all of it is written out.
        let slot = cell::digit(panel.slot as i32).to_string();
        let is_defined = self.document().song.kit.instrument(panel.slot as u8).is_some();
        let text = |lane: SequenceKind| {
            Some(instrument.lane(lane).to_string()).filter(|text| !text.is_empty()).map(Into::into)
        };
        let name = (is_defined && instrument.name != Instrument::default_name(panel.slot as u8))
            .then(|| ("name", Some(instrument.name.as_str().into())));
        let noise = (instrument.noise != crate::sound::instrument::DEFAULT_NOISE)
            .then(|| ("noise", Some(i64::from(instrument.noise).into())));
        let values =
            name.into_iter().chain(SequenceKind::ALL.map(|lane| (lane.key(), text(lane)))).chain(noise);
        self.set_values(values.map(|(key, value)| (vec!["instruments", &slot, key], value)).collect())?;
        self.audition(panel);
        Ok(())
    }

    pub(super) fn instrument_key(&mut self, key: Key) -> Result<bool> {
        let Focus::Instrument(mut panel) = self.focus else { return Ok(false) };
        let step = panel.step;
        let range = panel.lane.range();
        let length = self.instrument_in(panel).lane(panel.lane).values.len();
        let toggle = |mark: &mut Option<usize>| *mark = (*mark != Some(step)).then_some(step);
        match key.code {
            _ if key.ctrl || key.alt => return Ok(false),
            Code::Left => panel.step = step.saturating_sub(1),
            Code::Right => panel.step = (step + 1).min(length).min(sequence::LONGEST - 1),
            Code::Up | Code::Down => {
                let size =
                    if panel.lane == SequenceKind::Pitch { 5 } else { 1 } * if key.shift { 12 } else { 1 };
                let change = if key.code == Code::Up { size } else { -size };
                self.reshape(panel, |lane| {
                    lane.values[step] = (lane.values[step] + change).clamp(*range.start(), *range.end())
                })?;
            }
            Code::Tab => {
                panel.lane = SequenceKind::ALL[(panel.lane as usize + if key.shift { 3 } else { 1 }) % 4];
                panel.step = 0;
            }
            Code::PageUp | Code::PageDown => {
                panel.slot = stepped(panel.slot, if key.code == Code::PageUp { -1 } else { 1 }, VALUES);
                panel.step = 0;
                self.audition(panel);
            }
            Code::Char('+') | Code::Insert => self.reshape(panel, |lane| {
                lane.values.insert(step, lane.values[step]);
                [&mut lane.loop_at, &mut lane.release_at]
                    .into_iter()
                    .flatten()
                    .for_each(|at| *at += usize::from(*at > step));
            })?,
            Code::Delete | Code::Backspace => self.reshape(panel, |lane| remove_step(lane, step))?,
            Code::Char('|') => self.reshape(panel, |lane| toggle(&mut lane.loop_at))?,
            Code::Char('/') => self.reshape(panel, |lane| toggle(&mut lane.release_at))?,
            Code::Char('v') | Code::Enter => {
                panel.voice = (panel.voice + usize::from(key.code != Code::Enter)) % VOICES.len();
                self.audition(panel);
            }
            _ => return Ok(false),
        }
        self.focus = Focus::Instrument(panel);
        Ok(true)
    }

    /// The title's line; each lane's label and bars; and a bar's width.
    fn instrument_areas(&self, panel: InstrumentPanel) -> (Area, [(Area, Area); 4], usize) {
        let layout = self.layout();
        let font = layout.font;
        let mut area = layout.panel(LINES).inset(layout.font.width);
        let title = area.cut_top(font.height * 3 / 2);
        let unit = area.height / 10;
        let lanes = [4, 2, 2, 2].map(|share| {
            let mut lane = area.cut_top(share * unit).inset(font.width / 4);
            (lane.cut_left(10 * font.width), lane)
        });
        let longest =
            self.instrument_in(panel).lanes.iter().map(|lane| lane.values.len() + 2).fold(32, usize::max);
        (title, lanes, (lanes[0].1.width / longest).max(1))
    }

    pub(super) fn paint_instrument(&mut self, point: (usize, usize)) -> Result<()> {
        let Focus::Instrument(panel) = self.focus else { return Ok(()) };
        let (_, lanes, bar_width) = self.instrument_areas(panel);
        for (lane, (_, bars)) in SequenceKind::ALL.into_iter().zip(lanes) {
            if let Some((x, y)) = bars.locate(point) {
                let range = shown_range(lane, self.instrument_in(panel).lane(lane));
                let value = *range.end() - (y * range.len() / bars.height) as i16;
                let panel =
                    InstrumentPanel { lane, step: (x / bar_width).min(sequence::LONGEST - 1), ..panel };
                self.focus = Focus::Instrument(panel);
                self.reshape(panel, |lane| lane.values[panel.step] = value)?;
            }
        }
        Ok(())
    }

    pub(super) fn draw_instrument(&self, canvas: &mut Canvas, panel: InstrumentPanel) {
        let layout = self.layout();
        let theme = self.preferences.theme.colours();
        let instrument = self.instrument_in(panel);
        let font = layout.font;
        let (mut title, lanes, bar_width) = self.instrument_areas(panel);
        canvas.fill(layout.panel(LINES), theme.panel);
        let name = self
            .document()
            .song
            .kit
            .instrument(panel.slot as u8)
            .map_or("not defined yet", |instrument| &instrument.name);
        canvas.write(
            font,
            &mut title,
            &format!("Instrument {} · {name}", cell::digit(panel.slot as i32)),
            theme.sound,
        );
        canvas.write(
            font,
            &mut title,
            &format!("   on {} · a step is 20 ms", VOICES[panel.voice].name()),
            theme.quiet,
        );
        for (lane, (mut label, bars)) in SequenceKind::ALL.into_iter().zip(lanes) {
            let sequence = instrument.lane(lane);
            let is_chosen = lane == panel.lane;
            canvas.write(
                font,
                &mut label.cut_top(font.height),
                lane.key(),
                if is_chosen { theme.cursor } else { theme.quiet },
            );
            canvas.fill(bars, theme.background);
            let range = shown_range(lane, sequence);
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
                step.inspect(|step| canvas.glyph(font, bars.x + step * bar_width, bars.y, sign, theme.text));
            }
            if is_chosen {
                canvas.outline(Area { x: bars.x + panel.step * bar_width, width, ..bars }, 1, theme.cursor);
                let value = sequence.values.get(panel.step).map_or("none".into(), i16::to_string);
                canvas.write(font, &mut label.cut_top(font.height), &value, theme.text);
            }
        }
    }
}
