//! A bar's cues as one line of the prompt: "bpm:140 set:r:F when k; mute:2".

use super::Song;
use super::arrangement::{Action, Condition};
use super::rewrite::Text;
use crate::command::Timed;
use crate::error::{Result, bail, excerpt};
use toml_edit::{Array, ArrayOfTables, Item, Table, TableLike, Value};

pub fn line_of(song: &Song, bar: u64) -> String {
    let cues = song.arrangement.cues.get(&bar).into_iter().flatten();
    cues.map(Action::to_string).collect::<Vec<_>>().join("; ")
}

/// From 1.
pub(super) fn bar_of(cue: &dyn TableLike) -> i64 {
    cue.get("bar").and_then(|bar| bar.as_integer().or(bar.as_float().map(|bar| bar as i64))).unwrap_or(1)
}

fn table_of(bar: u32, cue: &str) -> Result<Table> {
    let (commands, conditions) = cue.split_once(" when ").unwrap_or((cue, ""));
    let conditions: Vec<&str> =
        conditions.split(" and ").map(str::trim).filter(|text| !text.is_empty()).collect();
    if let Some(text) = conditions.iter().find(|text| Condition::parse(text).is_none()) {
        bail!("`{}` is not a condition; write a variable, as in k or r=2", excerpt(text));
    }
    commands.split_whitespace().try_for_each(|command| Timed::parse(command).map(drop))?;
    let mut table = Table::new();
    table["bar"] = toml_edit::value(i64::from(bar));
    if !conditions.is_empty() {
        table["when"] = toml_edit::value(Array::from_iter(conditions));
    }
    table["do"] = toml_edit::value(Array::from_iter(commands.split_whitespace()));
    Ok(table)
}

/// Puts the cues of a line in place of those that a bar has.
pub fn set(text: &mut Text, bar: u32, line: &str) -> Result<()> {
    let cues = line.split(';').filter(|cue| !cue.trim().is_empty());
    let new: Vec<Table> = cues.map(|cue| table_of(bar, cue)).collect::<Result<_>>()?;
    let is_elsewhere = |cue: &dyn TableLike| bar_of(cue) != i64::from(bar);
    match text.document().entry("cues").or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(cues) => {
            cues.retain(|cue| is_elsewhere(cue));
            cues.extend(new);
        }
        Item::Value(Value::Array(cues)) => {
            cues.retain(|cue| cue.as_inline_table().is_none_or(|cue| is_elsewhere(cue)));
            cues.extend(new.into_iter().map(Table::into_inline_table));
        }
        _ => {}
    }
    Ok(())
}
