//! Finding the passages that come round again, voice by voice.

use super::bars::{Bar, Cell, Laid};
use std::collections::BTreeMap;
use std::ops::Range;

/// One name is left for the picture.
pub const NAMES: &str = "abcdefghijklmnoqrstuvwxyz0123456789";
/// A tune's own row or two are worth about so many bars.
const COST_OF_A_TUNE: usize = 2;

pub struct Plan {
    /// The bars of each.
    pub sections: Vec<Range<usize>>,
    /// In the order in which they first play.
    pub parts: Vec<Part>,
}

/// Passages that always come together.
pub struct Part {
    pub sections: Vec<usize>,
    pub voices: Vec<usize>,
}

fn has_notes(bars: &[Bar]) -> bool {
    bars.iter().flatten().any(|cell| matches!(cell, Cell::Note(_)))
}

impl Plan {
    /// In bars written.
    fn cost(&self) -> usize {
        self.parts
            .iter()
            .map(|part| part.voices.len() * (self.sections[part.sections[0]].len() + COST_OF_A_TUNE))
            .sum()
    }
}

/// None if sections would not make the song much shorter.
pub fn find(voices: &[Laid], loop_bar: Option<usize>) -> Option<Plan> {
    let count = voices.first()?.bars.len();
    // Each section starts its parts afresh, so none may begin under a note.
    let can_cut = |bar: usize| voices.iter().all(|voice| !voice.is_tied_over[bar]);
    if loop_bar.is_some_and(|bar| !can_cut(bar)) {
        return None;
    }
    let lengths = [4, 8, 16, 32].into_iter().filter(|length| count / length <= 2 * NAMES.len());
    let grids = lengths.flat_map(|length| (0..length.min(16)).map(move |offset| (length, offset)));
    let plans = grids.filter_map(|(length, offset)| {
        let cuts =
            (1..count).filter(|bar| (bar % length == offset && can_cut(*bar)) || Some(*bar) == loop_bar);
        let cuts: Vec<usize> = [0].into_iter().chain(cuts).chain([count]).collect();
        plan(voices, cuts.windows(2).map(|pair| pair[0]..pair[1]).collect())
    });
    let cost_of_tracks: usize = voices
        .iter()
        .map(|voice| voice.bars.chunks(1).filter(|bar| has_notes(bar)).count() + COST_OF_A_TUNE)
        .sum();
    plans.min_by_key(Plan::cost).filter(|plan| plan.cost() * 10 < cost_of_tracks * 9)
}

/// None if it would need more parts than there are names.
fn plan(voices: &[Laid], sections: Vec<Range<usize>>) -> Option<Plan> {
    // For each list of sections, the voices that have a passage in just those.
    let mut groups: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
    for (voice, laid) in voices.iter().enumerate() {
        let mut passages: Vec<(&[Bar], Vec<usize>)> = Vec::new();
        for (section, bars) in sections.iter().enumerate() {
            let music = &laid.bars[bars.clone()];
            match passages.iter_mut().find(|(known, _)| *known == music) {
                Some((_, uses)) => uses.push(section),
                None => passages.extend(has_notes(music).then(|| (music, vec![section]))),
            }
        }
        passages.into_iter().for_each(|(_, uses)| groups.entry(uses).or_default().push(voice));
    }
    // When names run out, the passage that saves least is written out wherever it comes.
    while groups.len() > NAMES.len() {
        let shared = groups.iter().filter(|(uses, _)| uses.len() > 1);
        let least = shared.min_by_key(|(uses, voices)| (uses.len() - 1) * voices.len())?.0.clone();
        let voices = groups.remove(&least)?;
        least.into_iter().for_each(|section| groups.entry(vec![section]).or_default().extend(&voices));
    }
    let part = |(sections, mut voices): (Vec<usize>, Vec<usize>)| {
        voices.sort_unstable();
        Part { sections, voices }
    };
    Some(Plan { sections, parts: groups.into_iter().map(part).collect() })
}
