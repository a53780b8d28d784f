//! Finding the passages that come round again.

use super::bars::{Bar, Laid};
use std::collections::HashMap;
use std::ops::Range;

/// One name is left for the picture.
pub const NAMES: &str = "abcdefghijklmnoqrstuvwxyz0123456789";

/// The bars of each section in turn, with the number of the first that has the same music.
pub type Plan = Vec<(Range<usize>, usize)>;

fn music<'a>(voices: &'a [Laid], bars: &Range<usize>) -> Vec<&'a [Bar]> {
    voices.iter().map(|voice| &voice.bars[bars.clone()]).collect()
}

/// None if sections would not make the song much shorter.
pub fn find(voices: &[Laid], loop_bar: Option<usize>) -> Option<Plan> {
    let count = voices.first()?.bars.len();
    // A part's notes end with it, so no section may end under one.
    let can_cut = |bar: usize| voices.iter().all(|voice| !voice.is_tied_over[bar]);
    if loop_bar.is_some_and(|bar| !can_cut(bar)) {
        return None;
    }
    let plans = [16, 8, 4]
        .into_iter()
        .flat_map(|length| (0..length).map(move |offset| (length, offset)))
        .map(|(length, offset)| {
            let cuts =
                (1..count).filter(|bar| (bar % length == offset && can_cut(*bar)) || Some(*bar) == loop_bar);
            plan(voices, &[0].into_iter().chain(cuts).chain([count]).collect::<Vec<_>>(), loop_bar)
        });
    // Each section costs some rows of its own, which is about what a bar and a half does.
    let cost = |plan: &Plan| firsts(plan).map(|bars| 2 * bars.len() + 3).sum::<usize>();
    let best = plans.filter(|plan| firsts(plan).count() <= NAMES.len()).min_by_key(cost)?;
    (cost(&best) * 10 < 2 * count * 9).then_some(best)
}

/// The bars of each different section, where it first comes.
pub fn firsts(plan: &Plan) -> impl Iterator<Item = Range<usize>> + '_ {
    let mut next = 0;
    plan.iter().filter_map(move |(bars, number)| {
        let is_new = *number == next;
        next += usize::from(is_new);
        is_new.then(|| bars.clone())
    })
}

fn plan(voices: &[Laid], cuts: &[usize], loop_bar: Option<usize>) -> Plan {
    let stretches: Vec<Range<usize>> = cuts.windows(2).map(|pair| pair[0]..pair[1]).collect();
    let mut uses = HashMap::new();
    stretches.iter().for_each(|bars| *uses.entry(music(voices, bars)).or_insert(0) += 1);
    // Neighbours that each come only once are one section.
    let mut joined: Vec<(Range<usize>, bool)> = Vec::new();
    for bars in stretches {
        let is_single = uses[&music(voices, &bars)] == 1;
        match joined.last_mut() {
            Some((last, true)) if is_single && Some(bars.start) != loop_bar => last.end = bars.end,
            _ => joined.push((bars, is_single)),
        }
    }
    let mut numbers = HashMap::new();
    let number = |(bars, _): (Range<usize>, bool)| {
        let next = numbers.len();
        let number = *numbers.entry(music(voices, &bars)).or_insert(next);
        (bars, number)
    };
    joined.into_iter().map(number).collect()
}
