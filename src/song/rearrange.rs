//! Inserting, copying, moving and deleting bars or sections, in a song's text. The schedule, the cues and the loop
//! stay with the music that they belong to.

use super::Song;
use super::explain::held_by_bar;
use super::order::{Order, Section, Timeline};
use super::rewrite::Text;
use crate::error::{Error, Result, bail};
use crate::grid::cell::{self, EMPTY};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Value};

/// What comes to stand in a place: a bar or a section as they were numbered from 0, or an empty one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Kept(usize),
    Copied(usize),
    Empty,
}

impl Slot {
    fn source(self) -> Option<usize> {
        match self {
            Self::Kept(index) | Self::Copied(index) => Some(index),
            Self::Empty => None,
        }
    }
}

/// Where an old bar or section now is. For one that has gone, it is where the next one is.
fn follow(plan: &[Slot], old: usize) -> usize {
    let kept = plan.iter().enumerate().filter_map(|(new, slot)| match slot {
        Slot::Kept(index) if *index >= old => Some((*index, new)),
        _ => None,
    });
    kept.min().map_or(plan.len() - 1, |(_, new)| new)
}

/// A row of the schedule as it is written: in fours.
pub fn schedule_text(row: &[char]) -> String {
    row.chunks(4).map(String::from_iter).collect::<Vec<_>>().join(" ")
}

/// The text of a song that has no `order`, with its bars as `plan` has them.
pub fn bars(song: &Song, mut text: Text, plan: &[Slot]) -> Result<String> {
    if plan.is_empty() {
        bail!("a song needs at least one bar");
    }
    if text.get("bars").is_some() || song.arrangement.schedule.is_empty() {
        text.set(&["bars"], Some((plan.len() as i64).into()));
    }
    if let Some(tick) = song.loop_tick {
        let bar = follow(plan, song.meter.bar_of(tick) as usize - 1);
        text.set(&["loop"], Some((bar as i64 + 1).into()));
    }
    move_events(song, text, plan, song.bars as usize)
}

/// The text of a song with its sections as `plan` has them.
pub fn sections(
    song: &Song,
    mut text: Text,
    old: &Order,
    timeline: &Timeline,
    plan: &[Slot],
) -> Result<String> {
    if plan.is_empty() {
        bail!("`order` needs at least one section");
    }
    let mut order = Order { sections: Vec::new(), loop_at: old.loop_at.map(|section| follow(plan, section)) };
    let mut bars = Vec::new();
    for slot in plan {
        order.sections.push(slot.source().map_or_else(Section::default, |index| old.sections[index].clone()));
        match *slot {
            Slot::Kept(index) => bars.extend(timeline.bars_of(index).map(Slot::Kept)),
            Slot::Copied(index) => bars.extend(timeline.bars_of(index).map(Slot::Copied)),
            Slot::Empty => bars.push(Slot::Empty),
        }
    }
    text.set(&["order"], Some(order.to_string().into()));
    move_events(song, text, &bars, timeline.bars() as usize)
}

/// The text of a song with another order, whose sections are the same ones but may differ in length.
pub fn resized(
    song: &Song,
    mut text: Text,
    order: &Order,
    before: &Timeline,
    after: &Timeline,
) -> Result<String> {
    let mut bars = Vec::new();
    for index in 0..order.sections.len() {
        let kept = before.bars_of(index).map(Slot::Kept);
        bars.extend(kept.chain(std::iter::repeat(Slot::Empty)).take(after.bars_of(index).len()));
    }
    text.set(&["order"], Some(order.to_string().into()));
    move_events(song, text, &bars, before.bars() as usize)
}

fn move_events(song: &Song, mut text: Text, plan: &[Slot], old_bars: usize) -> Result<String> {
    for (name, row) in &song.arrangement.schedule {
        let name = cell::digit((*name).into()).to_string();
        text.set(&["schedule", &name], Some(schedule_text(&moved_row(row, plan, old_bars)).into()));
    }
    let mut document: DocumentMut = text.to_string().parse().map_err(Error::new)?;
    if let Some(cues) = document.remove("cues").and_then(|cues| cues.into_array_of_tables().ok()) {
        document["cues"] = Item::ArrayOfTables(moved_cues(&cues, plan, old_bars));
    }
    for key in ["cues", "zones"] {
        let tables = document.get_mut(key).and_then(Item::as_array_of_tables_mut);
        for table in tables.into_iter().flat_map(ArrayOfTables::iter_mut) {
            match table.get_mut("do").and_then(Item::as_value_mut) {
                Some(Value::Array(commands)) => {
                    commands.iter_mut().for_each(|command| move_jump(command, plan))
                }
                Some(command) => move_jump(command, plan),
                None => {}
            }
        }
    }
    Ok(document.to_string())
}

/// Each bar has the value that it had, even where that came from an earlier bar.
fn moved_row(row: &[char], plan: &[Slot], old_bars: usize) -> Vec<char> {
    let held = held_by_bar(row, old_bars);
    let mut holding = EMPTY;
    let mut moved = Vec::new();
    for slot in plan {
        let stored = match slot.source() {
            Some(bar) if row.get(bar).is_some_and(|cell| *cell != EMPTY) => held[bar],
            // A dot cannot empty a variable, but 0 means the same.
            Some(bar) if held[bar] == EMPTY && !matches!(holding, EMPTY | '0') => '0',
            Some(bar) if held[bar] != holding => held[bar],
            _ => EMPTY,
        };
        holding = if stored == EMPTY { holding } else { stored };
        moved.push(stored);
    }
    moved
}

fn moved_cues(cues: &ArrayOfTables, plan: &[Slot], old_bars: usize) -> ArrayOfTables {
    let mut moved = ArrayOfTables::new();
    for cue in cues {
        let Some(written) = cue.get("bar").and_then(Item::as_value) else { continue };
        let bar = written.as_integer().or(written.as_float().map(|bar| bar as i64)).unwrap_or(1) as usize - 1;
        let inside = (0..plan.len()).filter(|new| plan[*new].source() == Some(bar));
        let after_the_end = bar.checked_sub(old_bars).map(|past| plan.len() + past);
        for new in inside.chain(after_the_end) {
            let mut cue = cue.clone();
            if let Some(value) = cue["bar"].as_value_mut() {
                replace(value, (new as i64 + 1).into());
            }
            moved.push(cue);
        }
    }
    moved
}

/// Makes `bar:5` lead to the same music as before.
fn move_jump(command: &mut Value, plan: &[Slot]) {
    let Some(rest) = command.as_str().and_then(|text| text.strip_prefix("bar:")) else { return };
    let (number, wait) = rest.split_at(rest.find('@').unwrap_or(rest.len()));
    if let Ok(bar @ 1..) = number.parse::<u32>() {
        let moved = format!("bar:{}{wait}", follow(plan, bar as usize - 1) + 1);
        replace(command, moved.into());
    }
}

/// Keeps the comments around a value.
fn replace(value: &mut Value, mut new: Value) {
    *new.decor_mut() = value.decor().clone();
    *value = new;
}
