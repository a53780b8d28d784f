//! Reading a song's `[mix]`, and telling whether the song may use the desk at all.

use super::Song;
use super::read::Reader;
use super::schema::SongFile;
use crate::apu::Voice;
use crate::command::{Command, Timed};
use crate::error::Result;
use crate::eval::{Behaviour, GridAnalysis, Kind, Operator};
use crate::grid::Place;
use crate::grid::cell::{self, EMPTY};
use crate::mix::{Knob, Mix};

impl Reader<'_> {
    pub fn mix(&mut self, file: &SongFile) -> Result<Mix> {
        let mut mix = Mix::default();
        let Some(table) = &file.mix else { return Ok(mix) };
        for (knob, row) in Knob::ALL.into_iter().zip([&table.pan, &table.echo, &table.lowpass]) {
            let Some(row) = row else { continue };
            let name = knob.name();
            let cells: Vec<char> = row.get_ref().chars().filter(|cell| !cell.is_whitespace()).collect();
            if cells.len() > Voice::COUNT
                || cells.iter().any(|cell| *cell != EMPTY && cell::value(*cell).is_none())
            {
                return Err(self.fault(
                    row,
                    format!("`{name}` has a value from 0 to z, or a dot, for each of up to 8 voices"),
                ));
            }
            if file.settings.format < 2 {
                return Err(self.fault(row, "[mix] needs format = 2"));
            }
            if file.settings.hardware {
                self.warn(row, format!("a console has no {name}, so hardware = true leaves it out"));
            }
            for (voice, amount) in
                Voice::ALL.into_iter().zip(cells).filter_map(|(voice, it)| Some((voice, cell::value(it)?)))
            {
                mix.resting.set(voice, knob, amount);
            }
        }
        mix.echo_ticks =
            self.decimal("echo_ticks", &table.echo_ticks, 0.25..=64.0)?.unwrap_or(mix.echo_ticks);
        mix.feedback = self
            .decimal("feedback", &table.feedback, 0.0..=90.0)?
            .map_or(mix.feedback, |percent| percent / 100.0);
        Ok(mix)
    }
}

impl Song {
    /// False only if, left to itself, it never moves a knob or the level.
    pub(crate) fn may_mix(&self) -> bool {
        if self.settings.format < 2 {
            return false;
        }
        if !self.mix.resting.is_empty() || self.arrangement.commands().any(mixes) {
            return true;
        }
        let could_mix =
            |operator: &Operator| operator.holds(Kind::Command) || operator.port(Kind::Effect).is_some();
        // Most grids have no such operator, and are spared the analysis.
        if !self.grid.cells().iter().filter_map(|cell| self.dialect.operator(*cell)).any(could_mix) {
            return false;
        }
        let analysis = self.analysis();
        let roams = |operator: &Operator| matches!(operator.behaviour, Behaviour::Throws | Behaviour::Moves);
        let may_write_anywhere = analysis.operators().any(|(_, operator)| roams(operator));
        analysis.operators().any(|(place, operator)| {
            if operator.holds(Kind::Command) {
                return may_write_anywhere || self.command_may_mix(&analysis, place);
            }
            let effect = operator.port(Kind::Effect).and_then(|port| place.offset(port.offset, 0));
            let may_be_knob =
                |at| Knob::lettered(self.grid.get(at)).is_some() || analysis.writer(at).is_some();
            effect.is_some_and(may_be_knob)
        })
    }

    /// A command that an operator writes into could turn into any other.
    fn command_may_mix(&self, analysis: &GridAnalysis, place: Place) -> bool {
        let cells = self.grid.row(place.y)[place.x + 1..].iter().take_while(|cell| **cell != EMPTY);
        let text: String = cells.collect();
        let is_written = |dx| analysis.writer(Place::new(place.x + dx, place.y)).is_some();
        (1..=text.chars().count() + 1).any(is_written)
            || self.dialect.read_command(&text).is_ok_and(|timed| mixes(&timed))
    }
}

fn mixes(timed: &Timed) -> bool {
    matches!(timed.command, Command::Turn(..) | Command::Level(..) | Command::NudgeLevel(_))
}
