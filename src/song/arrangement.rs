//! The schedule, cues and zones.

use crate::command::Timed;
use crate::eval::Variables;
use crate::grid::cell::{self, EMPTY};
use std::collections::BTreeMap;
use std::fmt;

/// A variable that must hold a value other than 0, or a certain character.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub variable: u8,
    pub equals: Option<char>,
}

impl Condition {
    /// "k" or "r=2"
    pub fn parse(text: &str) -> Option<Self> {
        let (name, wanted) = text.split_once('=').map_or((text, None), |(name, wanted)| (name, Some(wanted)));
        let equals = match wanted {
            Some(wanted) => Some(cell::single(wanted.trim())?),
            None => None,
        };
        Some(Self { variable: cell::name(name.trim())?, equals })
    }

    fn holds(&self, variables: &Variables) -> bool {
        match (self.equals, variables.get(self.variable)) {
            // An empty variable counts as 0, so that a song need not set its flags up first.
            (Some('0'), EMPTY) => true,
            (Some(wanted), held) => wanted == held,
            (None, _) => variables.value(self.variable) != 0,
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", cell::digit(self.variable.into()))?;
        self.equals.map_or(Ok(()), |wanted| write!(f, "={wanted}"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub when: Vec<Condition>,
    pub commands: Vec<Timed>,
}

impl Action {
    pub fn is_open(&self, variables: &Variables) -> bool {
        self.when.iter().all(|condition| condition.holds(variables))
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.commands.iter().map(Timed::to_string).collect::<Vec<_>>().join(" "))?;
        let conditions: Vec<_> = self.when.iter().map(Condition::to_string).collect();
        if conditions.is_empty() { Ok(()) } else { write!(f, " when {}", conditions.join(" and ")) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    /// x, y, width and height, in blocks.
    pub area: [i32; 4],
    pub action: Action,
}

impl Zone {
    pub fn contains(&self, column: i32, row: i32) -> bool {
        let [x, y, width, height] = self.area;
        (x..x + width).contains(&column) && (y..y + height).contains(&row)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    /// Each variable's character for each bar, in the file's order.
    pub schedule: Vec<(u8, Vec<char>)>,
    /// By bar.
    pub cues: BTreeMap<u64, Vec<Action>>,
    pub zones: Vec<Zone>,
}

impl Arrangement {
    /// Those of every cue and zone.
    pub fn commands(&self) -> impl Iterator<Item = &Timed> {
        let zones = self.zones.iter().map(|zone| &zone.action);
        self.cues.values().flatten().chain(zones).flat_map(|action| &action.commands)
    }

    /// A variable's row of the schedule, which is empty if it has none.
    pub fn row(&self, name: u8) -> &[char] {
        self.schedule.iter().find(|(other, _)| *other == name).map_or(&[], |(_, row)| row)
    }

    /// What the schedule stores at a bar's start.
    pub fn stores_at(&self, bar: u64) -> impl Iterator<Item = (u8, char)> + '_ {
        let stores =
            self.schedule.iter().filter_map(move |(name, row)| Some((*name, *row.get(bar as usize - 1)?)));
        stores.filter(|(_, cell)| *cell != EMPTY)
    }
}
