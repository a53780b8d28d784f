//! One of an instrument's sequences, such as `15 13 | 11 10 / 6 3 0`.

use crate::error::excerpt;
use std::fmt;
use std::ops::RangeInclusive;

pub const LONGEST: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sequence {
    pub values: Vec<i16>,
    /// The index after `|`.
    pub loop_at: Option<usize>,
    /// The index after `/`.
    pub release_at: Option<usize>,
}

impl Sequence {
    pub fn parse(text: &str, range: RangeInclusive<i16>) -> Result<Self, String> {
        let mut sequence = Self::default();
        let spaced = text.replace('|', " | ").replace('/', " / ").replace(',', " ").replace('−', "-");
        for word in spaced.split_whitespace() {
            let here = Some(sequence.values.len());
            match word {
                "|" if sequence.loop_at.or(sequence.release_at).is_none() => sequence.loop_at = here,
                "/" if sequence.release_at.is_none() => sequence.release_at = here,
                "|" | "/" => return Err("a sequence has at most one `|`, then at most one `/`".into()),
                _ if here == Some(LONGEST) => return Err(format!("a sequence has at most {LONGEST} steps")),
                _ => sequence.values.push(
                    word.parse().ok().filter(|value| range.contains(value)).ok_or_else(|| {
                        format!(
                            "`{}` is not a whole number from {} to {}",
                            excerpt(word),
                            range.start(),
                            range.end()
                        )
                    })?,
                ),
            }
        }
        if sequence.loop_at == Some(sequence.held().len()) {
            return Err("`|` needs a value after it".into());
        }
        if sequence.release_at == Some(sequence.values.len()) {
            return Err("`/` needs a value after it".into());
        }
        Ok(sequence)
    }

    fn held(&self) -> &[i16] {
        &self.values[..self.release_at.unwrap_or(self.values.len())]
    }

    pub fn release(&self) -> &[i16] {
        &self.values[self.held().len()..]
    }

    /// The value `step` steps into a note that ended `released` steps ago, if it has ended.
    #[inline(always)]
    pub fn at(&self, step: usize, released: Option<usize>) -> Option<i32> {
        // Most are empty, and the driver asks many times a second.
        if self.values.is_empty() {
            return None;
        }
        let held = self.held();
        let release = self.release();
        let value = match (released, self.loop_at) {
            (Some(step), _) if !release.is_empty() => release.get(step).or(release.last()),
            (_, Some(start)) if step >= held.len() => held.get(start + (step - start) % (held.len() - start)),
            _ => held.get(step).or(held.last()),
        };
        value.copied().map(i32::from)
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.values.iter().enumerate().map(|(index, value)| match Some(index) {
            here if here == self.loop_at => format!("| {value}"),
            here if here == self.release_at => format!("/ {value}"),
            _ => value.to_string(),
        });
        f.write_str(&words.collect::<Vec<_>>().join(" "))
    }
}
