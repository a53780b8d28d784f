//! Changing a song's text while its comments and its order stay as they were.

mod instruments;

pub use instruments::instrument_entries;

use super::{FORMAT, Form, Song};
use crate::error::{Error, Result};
use crate::eval::Dialect;
use crate::grid::Grid;
use crate::grid::cell;
use toml_edit::{DocumentMut, InlineTable, Item, Table, Value};

/// The text of a song file, open for changes.
pub struct Text(DocumentMut);

impl Text {
    /// It states the newest format, so that an older program refuses it. A file of bare rows becomes the song file that means the same.
    pub fn of(song: &Song) -> Result<Self> {
        let text = match song.source.form {
            Form::Toml => &song.source.text,
            Form::Rows => "",
            Form::Orca => "dialect = \"orca\"\n",
        };
        let mut text = Self(text.parse().map_err(Error::new)?);
        text.state_format();
        if song.source.form != Form::Toml {
            text.set(&["grid"], Some(rows_value(&rows(song, &song.grid))));
        }
        song.pending.iter().for_each(|pending| pending.now.write(&mut text));
        Ok(text)
    }

    /// A `format` that is new goes first, under the comments that open the file.
    fn state_format(&mut self) {
        if self.0.contains_key("format") {
            return self.set(&["format"], Some(i64::from(FORMAT).into()));
        }
        let old = self.0.to_string();
        let comments: usize =
            old.split_inclusive('\n').take_while(|line| line.starts_with('#')).map(str::len).sum();
        if let Ok(new) = format!("{}format = {FORMAT}\n{}", &old[..comments], &old[comments..]).parse() {
            self.0 = new;
        }
    }

    /// Gives a table its heading, so that it is there even with no keys.
    pub(super) fn open_table(&mut self, path: &[&str]) {
        if let Item::Table(table) = self.table_at(path) {
            table.set_implicit(false);
        }
    }

    /// Makes the tables that are missing.
    fn table_at(&mut self, path: &[&str]) -> &mut Item {
        let mut item = self.0.as_item_mut();
        for key in path {
            let key = spelled(item, key);
            if item.get(&key).is_none() {
                let mut table = Table::new();
                table.set_implicit(true);
                item[&key] =
                    if item.is_table() { Item::Table(table) } else { Item::Value(InlineTable::new().into()) };
            }
            item = &mut item[&key];
        }
        item
    }

    /// With `grid` in place of the song's own.
    pub fn with_grid(song: &Song, grid: &Grid) -> Result<Self> {
        let mut text = Self::of(song)?;
        if *grid != song.grid {
            text.set(&["grid"], Some(rows_value(&rows(song, grid))));
        }
        Ok(text)
    }

    /// Sets or removes the value at a path of keys. A one-character key matches in either case.
    pub fn set(&mut self, path: &[&str], value: Option<Value>) {
        let Some((last, tables)) = path.split_last() else { return };
        let item = self.table_at(tables);
        let key = spelled(item, last);
        let Some(mut value) = value else {
            item.as_table_like_mut().and_then(|table| table.remove(&key));
            return;
        };
        let is_new = item.get(&key).is_none();
        if let Some(old) = item.get(&key).and_then(Item::as_value) {
            *value.decor_mut() = old.decor().clone();
        }
        item[&key] = Item::Value(value);
        if is_new && tables.is_empty() {
            // A new setting is easier to find above the grid than below it.
            let order: Vec<String> = self.0.iter().map(|(key, _)| key.to_string()).collect();
            let position = |key: &str| order.iter().position(|known| known == key);
            let rank = |other: &str| if other == key { (position("grid"), 0) } else { (position(other), 1) };
            self.0.sort_values_by(|a, _, b, _| rank(a).cmp(&rank(b)));
        }
    }

    /// The keys that a file of bare rows could not hold.
    pub fn settings(&self, dialect: Dialect, form: Form) -> Vec<String> {
        let keeps_dialect = dialect == if form == Form::Orca { Dialect::Orca } else { Dialect::Chipgrid };
        let keys =
            self.0.iter().map(|(key, _)| key).filter(|key| !matches!(*key, "format" | "grid" | "dialect"));
        keys.chain((!keeps_dialect).then_some("dialect")).map(String::from).collect()
    }

    /// For a change that is more than setting a value.
    pub(super) fn document(&mut self) -> &mut DocumentMut {
        &mut self.0
    }

    pub fn get(&self, key: &str) -> Option<String> {
        let value = self.0.get(key)?.as_value()?;
        Some(value.as_str().map_or_else(|| value.clone().decorated("", "").to_string(), String::from))
    }
}

/// A key as a table has it, since a one-character name matches in either case.
fn spelled(table: &Item, key: &str) -> String {
    let mut keys = table.as_table_like().into_iter().flat_map(|table| table.iter().map(|(key, _)| key));
    keys.find(|known| cell::name(key).is_some() && known.eq_ignore_ascii_case(key)).unwrap_or(key).to_string()
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Rows that read back as the same grid, size included, with no more padding than the file had.
pub fn rows(song: &Song, grid: &Grid) -> String {
    let smallest = song.dialect.smallest_grid();
    let used = grid.used_size();
    let side = |size: usize, smallest: usize, written: usize, used: usize| {
        if size > smallest { size } else { written.max(used).min(size) }
    };
    let width = side(grid.width(), smallest.0, song.written_size.0, used.0);
    grid.resized(width, side(grid.height(), smallest.1, song.written_size.1, used.1)).to_string()
}

/// Lines as a literal string where they can be, so that the file shows them as they are.
pub fn rows_value(rows: &str) -> Value {
    let literal =
        format!("'''\n{rows}'''").parse::<Value>().ok().filter(|value| value.as_str() == Some(rows));
    let escaped =
        || format!("\"\"\"\n{}\"\"\"", rows.replace('\\', "\\\\").replace('"', "\\\"")).parse().ok();
    literal.or_else(escaped).unwrap_or_else(|| rows.into())
}
