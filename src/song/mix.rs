//! Reading a song's `[mix]`.

use super::read::Reader;
use super::schema::SongFile;
use crate::chips::Voice;
use crate::error::Result;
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
                    format!(
                        "`{name}` has a value from 0 to z, or a dot, for each of up to {} voices",
                        Voice::COUNT
                    ),
                ));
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
