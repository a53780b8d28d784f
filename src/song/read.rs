//! From a song's source to a song, with every value checked.

use super::arrangement::{Action, Arrangement, Condition, Zone};
use super::library::{Files, Library};
use super::order::{Order, Timeline};
use super::schema::{self, Number, Slots, SongFile, Texts};
use super::settings::{self, Settings};
use super::source::{Form, Home, Source};
use super::syntax::BACKSLASH_ADVICE;
use super::{Extent, Song};
use crate::apu::Chip;
use crate::command::Timed;
use crate::error::{Error, Result, excerpt, line_and_column};
use crate::eval::Dialect;
use crate::grid::{Grid, cell};
use crate::picture::{COLUMNS, ROWS};
use crate::time::{BPM, Decimal, MOST_BARS, Meter, SWING, Tempo};
use crate::typography;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use toml::Spanned;

const MOST_WARNINGS: usize = 100;

pub(super) struct Reader<'a> {
    text: &'a str,
    pub library: Library<'a>,
    warnings: Vec<Error>,
}

impl Reader<'_> {
    pub fn fault<T>(&self, at: &Spanned<T>, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).at_offset(self.text, at.span().start)
    }

    pub fn warn<T>(&mut self, at: &Spanned<T>, cause: impl std::fmt::Display) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(self.fault(at, cause));
        }
    }

    /// A path that the song names. `"a\new.wav"` is valid TOML, with a line end in it.
    pub fn path<T>(&self, at: &Spanned<T>, typed: &str) -> Result<PathBuf> {
        if typed.contains(char::is_control) && self.text[at.span()].contains('\\') {
            return Err(self.fault(at, BACKSLASH_ADVICE));
        }
        Ok(typed.replace('\\', "/").into())
    }

    pub fn decimal(&self, key: &str, number: &Number, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        let Some(number) = number else { return Ok(None) };
        let value = settings::within(key, *number.get_ref(), &self.text[number.span()], &range);
        value.map(Some).map_err(|error| self.fault(number, error))
    }

    pub fn whole(&self, key: &str, number: &Number, range: RangeInclusive<u32>) -> Result<Option<u32>> {
        let Some(number) = number else { return Ok(None) };
        let value = settings::whole_within(key, *number.get_ref(), &self.text[number.span()], &range);
        value.map(Some).map_err(|error| self.fault(number, error))
    }

    /// A table's entries in the file's order, each with its name's value.
    pub fn slots<'t, T>(&self, table: &'t Slots<T>) -> Result<Vec<(u8, &'t Spanned<T>)>> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let mut slots: Vec<(u8, _)> = Vec::new();
        for (key, value) in entries {
            let name = excerpt(key.get_ref());
            let Some(slot) = cell::name(key.get_ref()) else {
                let cause =
                    format!("`{name}` is not a name from 0 to z; a setting goes above the first table");
                return Err(self.fault(key, cause));
            };
            if slots.iter().any(|(taken, _)| *taken == slot) {
                return Err(
                    self.fault(key, format!("`{name}` is given twice: capitals and lowercase are one name"))
                );
            }
            slots.push((slot, value));
        }
        Ok(slots)
    }

    fn action(
        &mut self,
        format: u32,
        when: &Option<Spanned<Texts>>,
        commands: &Spanned<Texts>,
    ) -> Result<Action> {
        let mut action = Action { when: Vec::new(), commands: Vec::new() };
        if let Some(when) = when {
            let conditions =
                when.get_ref().as_slice().iter().map(|text| Condition::parse(text)).collect::<Option<_>>();
            let cause = "`when` is a variable such as \"k\", a test such as \"r=2\", or a list of those";
            action.when = conditions.ok_or_else(|| self.fault(when, cause))?;
        }
        for text in commands.get_ref().as_slice() {
            match Timed::parse(text).and_then(|timed| timed.in_song_of_format(format)) {
                Ok(command) => action.commands.push(command),
                Err(error) => self.warn(commands, error),
            }
        }
        Ok(action)
    }

    fn arrangement(&mut self, file: &SongFile) -> Result<Arrangement> {
        let mut arrangement = Arrangement::default();
        for (name, row) in self.slots(&file.schedule)? {
            let cells: Vec<char> =
                row.get_ref().chars().filter(|c| !c.is_whitespace() && !c.is_control()).collect();
            if cells.len() > MOST_BARS as usize {
                return Err(self.fault(row, format!("this row is longer than the limit of {MOST_BARS} bars")));
            }
            if cells.contains(&'|') {
                self.warn(row, "each `|` in this row counts as a bar; group bars with spaces instead");
            }
            if let Some(advice) = cells.iter().copied().find_map(typography::advice) {
                self.warn(row, advice);
            }
            arrangement.schedule.push((name, cells));
        }
        for cue in &file.cues {
            let bar = self.whole("bar", &Some(cue.bar.clone()), 1..=MOST_BARS)?.unwrap_or(1);
            arrangement.cues.entry(bar.into()).or_default().push(self.action(
                file.settings.format,
                &cue.when,
                &cue.commands,
            )?);
        }
        for zone in &file.zones {
            let wholes: Vec<i32> = zone
                .area
                .get_ref()
                .iter()
                .map(|n| if n.fract() == 0.0 { n.min(99.0) as i32 } else { -1 })
                .collect();
            let area = match wholes[..] {
                [x @ 0..99, y @ 0..99, width @ 1..99, height @ 1..99]
                    if x + width <= COLUMNS && y + height <= ROWS =>
                {
                    [x, y, width, height]
                }
                _ => {
                    let cause =
                        format!("`area` is [x, y, width, height] in whole blocks, within {COLUMNS} × {ROWS}");
                    return Err(self.fault(&zone.area, cause));
                }
            };
            arrangement
                .zones
                .push(Zone { area, action: self.action(file.settings.format, &zone.when, &zone.commands)? });
        }
        Ok(arrangement)
    }

    fn setting_fault(&self, file: &SongFile, key: &str, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).at_offset(self.text, file.offsets[key])
    }

    fn order(&self, file: &SongFile) -> Result<Option<Order>> {
        let settings = &file.settings;
        let Some(text) = &settings.order else { return Ok(None) };
        if settings.format < 2 || settings.dialect.is_orca() {
            return Err(self.setting_fault(
                file,
                "order",
                "`order` needs format = 2, and Chipgrid's own dialect",
            ));
        }
        if let Some(key) = ["bars", "loop"].into_iter().find(|key| file.offsets.contains_key(key)) {
            let cause = format!("`order` gives the song its length, and its `|` the loop; remove `{key}`");
            return Err(self.setting_fault(file, key, cause));
        }
        let order = Order::parse(text).map_err(|error| self.setting_fault(file, "order", error))?;
        let stated: u64 = order.sections.iter().map(|section| u64::from(section.bars.unwrap_or(1))).sum();
        if stated > MOST_BARS.into() {
            return Err(self.setting_fault(
                file,
                "order",
                format!("it has {stated} bars, and the limit is {MOST_BARS}"),
            ));
        }
        if let Some((name, row)) =
            self.slots(&file.schedule)?.into_iter().find(|(name, _)| order.names(*name))
        {
            let name = cell::digit(name.into());
            return Err(self.fault(row, format!("`order` switches part {name}, so the schedule cannot")));
        }
        Ok(Some(order))
    }

    /// Typing in the grid can bring any of these about, and what the editor saves must open. So none is an error.
    fn warn_past_the_end(&mut self, file: &SongFile, extent: &Extent) {
        let bars = extent.bars;
        if let Some(all) = extent.sections.as_ref().map(Timeline::bars).filter(|all| *all > bars.into()) {
            let cause = format!("it has {all} bars, so the song ends at the limit of {bars}");
            self.warnings.push(self.setting_fault(file, "order", cause));
        }
        if let Some(bar) = file.settings.loop_bar.filter(|bar| *bar > bars) {
            let cause =
                format!("`loop` is {bar}, which is past the last bar, {bars}, so the song does not loop");
            self.warnings.push(self.setting_fault(file, "loop", cause));
        }
        let last_cue = bars + u32::from(extent.loop_bar.is_none());
        for cue in file.cues.iter().filter(|cue| *cue.bar.get_ref() > f64::from(last_cue)) {
            self.warn(&cue.bar, format!("this cue comes after the song's last bar, {bars}"));
        }
    }

    /// The grid, and the line of the file on which its first row stands.
    fn grid(&self, form: Form, file: &SongFile) -> Result<(Grid, usize)> {
        match (&file.grid, form) {
            (Some(grid), _) => {
                // TOML drops a line end that comes straight after the opening quotes.
                let opens_with_newline =
                    self.text.get(grid.span().start + 3..).is_some_and(|rest| rest.starts_with('\n'));
                Grid::parse(
                    grid.get_ref(),
                    line_and_column(self.text, grid.span().start).0 + usize::from(opens_with_newline),
                )
            }
            (None, Form::Toml) => Err(Error::new("`grid` is missing; a song needs grid = '''…'''").at(1, 1)),
            (None, _) => Grid::parse(self.text, 1),
        }
    }
}

pub(super) fn read(source: &Source, home: &Home) -> Result<Song> {
    let file = match source.form {
        Form::Toml => schema::parse(&source.text)?,
        Form::Rows => SongFile::default(),
        Form::Orca => SongFile {
            settings: Settings { dialect: Dialect::Orca, ..Settings::default() },
            ..SongFile::default()
        },
    };
    let library = Library { home, known: source.files.clone(), used: Files::new() };
    let mut reader = Reader { text: &source.text, library, warnings: Vec::new() };
    let settings = &file.settings;
    let tempo =
        Tempo { bpm: Decimal::clamped(settings.bpm, BPM), swing: Decimal::clamped(settings.swing, SWING) };
    let meter = Meter {
        ticks_per_beat: settings.ticks_per_beat.into(),
        beats_per_bar: settings.beats_per_bar.into(),
    };
    let arrangement = reader.arrangement(&file)?;
    let (written, first_line) = reader.grid(source.form, &file)?;
    if let Some(cause) = crate::eval::silent_patch(&written, settings.dialect) {
        reader.warnings.push(Error::new(cause));
    }
    let chip = settings.chip.unwrap_or(if settings.dialect.is_orca() { Chip::Vrc6 } else { Chip::Nes });
    let grid = written.grown_to(settings.dialect.smallest_grid());
    let kit = reader.kit(&file, chip)?;
    let art = reader.art(&file)?;
    let tunes = crate::eval::find_tunes(&grid, settings.dialect, &kit, &art);
    let order = reader.order(&file)?;
    let extent = Extent::new(settings, order.as_ref(), &arrangement, &tunes);
    reader.warn_past_the_end(&file, &extent);
    if source.form != Form::Toml {
        let fences = (1..).zip(source.text.lines()).filter(|(_, line)| typography::is_fence(line));
        reader
            .warnings
            .extend(fences.take(2).map(|(line, _)| Error::new(typography::FENCE_ADVICE).on_line(line)));
    }
    Ok(Song {
        tempo,
        meter,
        extent,
        dialect: settings.dialect,
        grid,
        written_size: written.size(),
        first_line,
        kit,
        art,
        mix: reader.mix(&file)?,
        order,
        routes: reader.routes(&file, chip)?,
        arrangement: Arc::new(arrangement),
        settings: file.settings.clone(),
        file_warnings: reader.warnings,
        source: Source { files: reader.library.used, ..source.clone() },
    })
}
