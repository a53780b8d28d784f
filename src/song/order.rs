//! The `order` setting: which parts play in each section, and the bars on which the sections fall.

use crate::command::FURTHEST_TRANSPOSITION;
use crate::error::{Result, bail, excerpt};
use crate::eval::tune::Tunes;
use crate::grid::cell::{self, OFF};
use crate::time::MOST_BARS;
use std::fmt;
use std::ops::Range;

const LOOP_MARK: char = '|';

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    /// The parts that play, as they are written.
    pub parts: Vec<u8>,
    /// If stated.
    pub bars: Option<u32>,
    /// Of its pitched voices, in semitones.
    pub transposition: i8,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Order {
    pub sections: Vec<Section>,
    /// The section that follows the last.
    pub loop_at: Option<usize>,
}

impl Section {
    /// "ad", "bd:8", "a+2", "ad-5:8", or "-:2" for a rest.
    fn parse(word: &str) -> Result<Self> {
        let (names, bars) = word.split_once(':').map_or((word, None), |(names, bars)| (names, Some(bars)));
        let signed = names.rfind(['+', '-']).filter(|sign| *sign > 0);
        let signed = signed.and_then(|sign| Some((&names[..sign], names[sign..].parse::<i64>().ok()?)));
        let (names, semitones) = signed.unwrap_or((names, 0));
        if semitones.unsigned_abs() > FURTHEST_TRANSPOSITION as u64 {
            bail!("in `{}`, a section moves by at most {FURTHEST_TRANSPOSITION} semitones", excerpt(word));
        }
        let transposition = semitones as i8;
        let parts: Option<Vec<u8>> = names.chars().filter(|name| *name != OFF).map(cell::value).collect();
        let Some(parts) = parts.filter(|_| !names.is_empty()) else {
            let advice = word.chars().find_map(crate::typography::advice);
            let advice =
                advice.unwrap_or("write its parts' names, as in ad, bd:8 or a+2, or - for none".into());
            bail!("`{}` is not a section; {advice}", excerpt(word))
        };
        match bars.map(str::parse) {
            None => Ok(Self { parts, bars: None, transposition }),
            Some(Ok(bars @ 1..=MOST_BARS)) => Ok(Self { parts, bars: Some(bars), transposition }),
            Some(_) => bail!("in `{}`, the bars after the colon are 1 to {MOST_BARS}", excerpt(word)),
        }
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: String = self.parts.iter().map(|name| cell::digit((*name).into())).collect();
        f.write_str(if names.is_empty() { "-" } else { &names })?;
        if self.transposition != 0 {
            write!(f, "{:+}", self.transposition)?;
        }
        self.bars.map_or(Ok(()), |bars| write!(f, ":{bars}"))
    }
}

impl Order {
    pub fn parse(text: &str) -> Result<Self> {
        let mut order = Self::default();
        for word in text.replace(LOOP_MARK, " | ").split_whitespace() {
            match word {
                "|" if order.loop_at.is_some() => {
                    bail!("`order` has at most one `|`, where its loop returns to")
                }
                "|" => order.loop_at = Some(order.sections.len()),
                _ if order.sections.len() == MOST_BARS as usize => {
                    bail!("`order` has at most {MOST_BARS} sections")
                }
                _ => order.sections.push(Section::parse(word)?),
            }
        }
        if order.sections.len() == order.loop_at.unwrap_or(0) {
            bail!("`order` needs a section{}", if order.loop_at.is_some() { " after its `|`" } else { "" });
        }
        Ok(order)
    }

    /// A bit for each part that it names.
    pub fn parts(&self) -> u64 {
        self.sections.iter().flat_map(|section| &section.parts).fold(0, |parts, name| parts | 1 << name)
    }

    pub fn names(&self, part: u8) -> bool {
        self.parts() >> part & 1 == 1
    }

    /// Puts a part into a section, or takes it out.
    pub fn switch(&mut self, part: u8, section: usize, plays: bool) {
        // A part that is not named plays throughout, and should go on doing so elsewhere.
        if !plays && !self.names(part) {
            self.sections.iter_mut().for_each(|section| section.parts.push(part));
        }
        let parts = &mut self.sections[section].parts;
        if !plays {
            parts.retain(|other| *other != part);
        } else if !parts.contains(&part) {
            parts.push(part);
        }
    }

    /// A section lasts the bars stated, or as long as its longest tune or word, or else one bar.
    pub fn timeline(&self, tunes: &Tunes) -> Timeline {
        let longest: [u64; cell::VALUES] =
            std::array::from_fn(|part| tunes.longest_in(|own| own == Some(part as u8)) as u64);
        let mut starts = vec![0];
        for (index, section) in self.sections.iter().enumerate() {
            let of_tunes = section.parts.iter().map(|part| longest[usize::from(*part)]).fold(1, u64::max);
            starts.push(starts[index] + section.bars.map_or(of_tunes, u64::from));
        }
        Timeline { starts, loop_at: self.loop_at }
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words: Vec<String> = self.sections.iter().map(Section::to_string).collect();
        if let Some(index) = self.loop_at {
            words.insert(index, LOOP_MARK.into());
        }
        f.write_str(&words.join(" "))
    }
}

/// The bars on which an order's sections start, counted from 0. Past its end, the last section comes round again
/// under further numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    /// One for each section, and one for the end.
    starts: Vec<u64>,
    loop_at: Option<usize>,
}

impl Timeline {
    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn bars(&self) -> u64 {
        self.starts[self.count()]
    }

    pub fn loop_bar(&self) -> Option<u64> {
        self.loop_at.map(|section| self.starts[section])
    }

    fn last_length(&self) -> u64 {
        self.bars() - self.starts[self.count() - 1]
    }

    pub fn start_of(&self, section: usize) -> u64 {
        let past_the_end = || self.bars() + (section - self.count()) as u64 * self.last_length();
        self.starts.get(section).copied().unwrap_or_else(past_the_end)
    }

    pub fn bars_of(&self, section: usize) -> Range<usize> {
        self.start_of(section) as usize..self.start_of(section + 1) as usize
    }

    pub fn section_at(&self, bar: u64) -> usize {
        match bar.checked_sub(self.bars()) {
            Some(past) => self.count() + (past / self.last_length()) as usize,
            None => self.starts.partition_point(|start| *start <= bar) - 1,
        }
    }
}
