//! Writing what a tune's words of time and pitch do into its own bars, and taking the words away.

use super::context::{Context, Outcome};
use super::in_tune::in_tune;
use super::word_typing::in_word;
use crate::error::{Error, Result, bail};
use crate::eval::tune::words::{PartOrigins, Scope, Word, WordReader, WordRow, Written};
use crate::eval::tune::{Tune, Variation};
use crate::grid::Place;
use crate::grid::cell::VALUES;
use crate::score::{self, Bar, Passage, Score, Staff, varied};
use crate::song::Extent;
use crate::song::plan::{Plan, least_common_multiple};

const MOST_BARS: usize = 256;

/// One run of a part: the bar in which it comes on, and how all the parts stand in each of its bars.
type Stretch = (i64, Vec<PartOrigins>);

pub fn bake(cx: &Context) -> Result<Outcome> {
    let tunes = cx.analysis.tunes();
    let place = cx.cursor.place;
    let tune = in_tune(cx, place).map(|here| here.tune).or_else(|| tunes.tune_of(in_word(cx, place)?));
    let tune = tune.ok_or_else(|| Error::new("put the cursor in a tune, or in one of its words"))?;
    let rows = rows_to_bake(cx, tune)?;
    let score = Score::read(cx.typed(), tune.at).ok_or_else(|| Error::new("this tune has no bars"))?;
    let has_chance = rows
        .iter()
        .any(|row| row.word == Some(Word::Thin) || row.entries.iter().any(|entry| entry.is_chancy));
    let shortest = rows.iter().map(|row| row.length()).fold(tune.bars.len(), usize::max);
    let mut played = play(cx, &score, &rows, shortest)?;
    played.truncate(if has_chance { 1 } else { played.len() });
    let comes_round_after = |count: &usize| {
        played.iter().all(|bars| bars.iter().enumerate().all(|(index, bar)| *bar == played[0][index % count]))
    };
    let Some(count) = (shortest..=played[0].len()).find(comes_round_after) else {
        bail!("this tune plays other notes in different sections, so no one set of bars can stand for it")
    };
    let bars = varied::tidied(&score.written, &played[0][..count])?;

    let mut draft = cx.draft();
    for (y, columns) in rows.iter().flat_map(|row| row.extent.iter().cloned()).rev() {
        score::erase_row(cx.typed(), &mut draft, y, columns);
    }
    Passage::read(cx.typed(), Staff::Tune(tune)).write(cx.typed(), &mut draft, &bars, None)?;
    draft.put_cursor(Place::new(tune.rows[0].columns.start + 1, tune.at.y));
    let chance = if has_chance { ", with chance as it falls the first time" } else { "" };
    Ok(cx
        .finish(draft)?
        .saying(Some(format!("baked into {count} bar{}{chance}", if count == 1 { "" } else { "s" }))))
}

/// Cells cannot hold a detune or an arpeggio's chord, so those stay, and so does any word of pitch after an arpeggio.
fn rows_to_bake<'a>(cx: &Context<'a>, tune: &'a Tune) -> Result<Vec<&'a WordRow>> {
    if tune.is_follower {
        bail!("|=| has no bars of its own to bake its words into");
    }
    let mut rows = Vec::new();
    let mut is_after_arpeggio = false;
    for (word, row) in cx.analysis.tunes().words_under(tune).filter_map(|row| Some((row.word?, row))) {
        is_after_arpeggio |= word == Word::Arpeggio;
        let scope = word.info().scope;
        if scope == Scope::Time || (scope == Scope::Pitch && word != Word::Detune && !is_after_arpeggio) {
            rows.push(row);
        }
    }
    let extents = rows.iter().flat_map(|row| row.extent.iter().cloned()).chain(tune.extent());
    let mut cells = extents.flat_map(|(y, columns)| columns.map(move |x| Place::new(x, y)));
    if let Some(place) = cells.find(|place| cx.analysis.writer(*place).is_some()) {
        bail!("an operator writes at {place}, so what this tune plays cannot be written down");
    }
    if rows.is_empty() {
        bail!("this tune has no word of time or pitch that its cells could hold");
    }
    Ok(rows)
}

/// The bars after which a tune and all the words come round together.
fn round_of(cx: &Context, tune: &Tune, extent: &Extent) -> usize {
    let tunes = cx.analysis.tunes();
    let of_song =
        tunes.words().iter().filter(|row| row.word.is_some_and(|word| word.info().scope == Scope::Song));
    let lengths = tunes.words_under(tune).chain(of_song).map(|row| row.length().max(1));
    let round =
        lengths.fold(tune.bars.len(), |round, length| least_common_multiple(round, length, MOST_BARS));
    let steps = tunes.words_under(tune).filter(|row| row.word == Some(Word::Step));
    let Some(ticks_each) = steps.filter_map(|row| row.entries.first()?.value.number()).next() else {
        return round;
    };
    let cycle = ticks_each as u64 * (0..tune.bars.len()).map(|bar| tune.cells_in(bar) as u64).sum::<u64>();
    let ends_a_cycle = |bars: &usize| extent.map.start_of(*bars as u64 + 1).is_multiple_of(cycle);
    (round..MOST_BARS).step_by(round).find(ends_a_cycle).unwrap_or(MOST_BARS)
}

/// The longest comes first, and has at least `shortest` bars.
fn stretches(cx: &Context, tune: &Tune, extent: &Extent, shortest: usize) -> Vec<Stretch> {
    let song = &cx.document.song;
    let plan =
        Plan { order: song.order.as_ref().zip(extent.sections.as_ref()), arrangement: &song.arrangement };
    let bars = extent.bars as usize;
    let bars = if extent.is_stated { bars } else { bars.next_multiple_of(round_of(cx, tune, extent)) };
    let mut stretches: Vec<Stretch> = Vec::new();
    for parts in plan.parts().take(bars) {
        match (tune.part.map_or(Some(1), |part| parts.0[usize::from(part)]), stretches.last_mut()) {
            (Some(origin), Some((first, bars))) if *first == origin => bars.push(parts),
            (Some(origin), _) => stretches.push((origin, vec![parts])),
            (None, _) => {}
        }
    }
    stretches.extend(stretches.is_empty().then(|| (1, vec![PartOrigins([Some(1); VALUES])])));
    stretches.sort_by_key(|(_, bars)| std::cmp::Reverse(bars.len()));
    let longest = &mut stretches[0].1;
    longest.resize(longest.len().max(shortest), longest[longest.len() - 1]);
    stretches
}

/// The tune's bars as they sound in each stretch.
fn play(cx: &Context, score: &Score, rows: &[&WordRow], shortest: usize) -> Result<Vec<Vec<Bar>>> {
    let extent = cx.extent();
    let reader = score.written;
    let voice = reader.voice().ok_or_else(|| Error::new("this tune has no voice"))?;
    let seed = cx.document.song.settings.seed.into();
    let play_bar = |(bar, origins): (i64, PartOrigins)| {
        let words = WordReader {
            tunes: cx.analysis.tunes(),
            bars: &extent.map,
            origins,
            written: Written::NONE,
            seed,
        };
        // The `p` lane is kept, and goes on throwing its own chances.
        varied::bar(&Variation { throws_chances: false, ..Variation::new(reader, &words, voice) }, rows, bar)
    };
    let stretches = stretches(cx, reader.tune, &extent, shortest).into_iter();
    stretches.map(|(first, bars)| (first..).zip(bars).map(play_bar).collect()).collect()
}
