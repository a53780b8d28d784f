//! All the tunes and words of a grid, and which belong together.

use super::shape::Tune;
use super::words::{Entry, Scope, WORDS, Word, WordRow};
use crate::grid::Place;

/// Each is in reading order.
#[derive(Clone, Debug, Default)]
pub struct Tunes {
    /// It decides which voices are basses, whose usual octave is lower.
    pub chip: crate::chips::Chip,
    list: Vec<Tune>,
    /// For each, the tune whose bars it plays. A follower with no tune above has none.
    leaders: Vec<Option<usize>>,
    words: Vec<WordRow>,
    /// For each word, which of those are its rows.
    rows_by_word: [Vec<usize>; WORDS.len()],
}

impl Tunes {
    pub fn new(chip: crate::chips::Chip) -> Self {
        Self { chip, ..Self::default() }
    }
    /// The last so far. One with no bars may be a word that is being typed, so it does not count.
    fn last_begun(&self) -> Option<usize> {
        self.list.iter().rposition(|tune| !tune.is_empty())
    }

    pub fn push(&mut self, tune: Tune) {
        let leader = if tune.is_follower {
            self.last_begun().and_then(|above| self.leaders[above])
        } else {
            Some(self.list.len())
        };
        self.leaders.push(leader);
        self.list.push(tune);
    }

    pub fn push_word(&mut self, row: WordRow) {
        if let Some(word) = row.word {
            self.rows_by_word[word as usize].push(self.words.len());
            if let Some(tune) = self.tune_above(&row).filter(|_| word.info().scope != Scope::Song) {
                self.list[tune].words.push(self.words.len());
            }
        }
        self.words.push(row);
    }

    /// In the word's own part. Of tunes that stand side by side, it is the nearest.
    fn tune_above(&self, row: &WordRow) -> Option<usize> {
        let last = self.last_begun()?;
        let beside = (0..=last).rev().take_while(|index| self.list[*index].at.y == self.list[last].at.y);
        beside
            .filter(|index| self.list[*index].part == row.part)
            .min_by_key(|index| self.list[*index].at.x.abs_diff(row.at.x))
    }

    /// It has no tune and no word.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty() && self.words.is_empty()
    }

    pub fn words(&self) -> &[WordRow] {
        &self.words
    }

    /// The word whose backtick is here.
    pub fn word_at(&self, place: Place) -> Option<&WordRow> {
        Some(&self.words[self.words.binary_search_by_key(&place, |row| row.at).ok()?])
    }

    pub fn rows_of(
        &self,
        word: Word,
    ) -> impl DoubleEndedIterator<Item = &WordRow> + ExactSizeIterator + Clone {
        self.rows_by_word[word as usize].iter().map(|index| &self.words[*index])
    }

    pub fn words_under<'a>(&'a self, tune: &'a Tune) -> impl DoubleEndedIterator<Item = &'a WordRow> + Clone {
        tune.words.iter().map(|index| &self.words[*index])
    }

    /// With `step`, its cells pass over the bar lines.
    pub fn is_stepped(&self, tune: &Tune) -> bool {
        self.words_under(tune).any(|row| row.word == Some(Word::Step))
    }

    fn first_chord_among(&self, is_among: impl Fn(&WordRow) -> bool) -> Option<&Entry> {
        let rows = self.rows_of(Word::Chords).filter(|row| is_among(row));
        rows.flat_map(|row| &row.entries).find(|entry| entry.value.chord().is_some())
    }

    pub fn first_chord(&self) -> Option<&Entry> {
        self.first_chord_among(|_| true)
    }

    /// The first of a part's own chords, or else the first in the grid.
    pub fn first_chord_for(&self, part: Option<u8>) -> Option<&Entry> {
        self.first_chord_among(|row| row.part == part).or_else(|| self.first_chord())
    }

    /// The tune that a word acts on.
    pub fn tune_of(&self, row: &WordRow) -> Option<&Tune> {
        let above = &self.list[..self.list.partition_point(|tune| tune.at < row.at)];
        above.iter().rev().find(|tune| self.words_under(tune).any(|own| own.at == row.at))
    }

    pub fn all(&self) -> &[Tune] {
        &self.list
    }

    /// The tune whose backtick is here.
    pub fn at(&self, place: Place) -> Option<&Tune> {
        Some(&self.list[self.index_of(place)?])
    }

    /// The tune whose bars the one here plays: itself, unless it is a follower.
    pub fn leader_of(&self, place: Place) -> Option<&Tune> {
        Some(self.with_leader(place)?.1)
    }

    pub fn with_leader(&self, place: Place) -> Option<(&Tune, &Tune)> {
        let index = self.index_of(place)?;
        Some((&self.list[index], &self.list[self.leaders[index]?]))
    }

    /// Whether a follower plays the bars of the tune here.
    pub fn is_followed(&self, place: Place) -> bool {
        self.index_of(place).is_some_and(|index| self.leaders.get(index + 1) == Some(&Some(index)))
    }

    fn index_of(&self, place: Place) -> Option<usize> {
        self.list.binary_search_by_key(&place, |tune| tune.at).ok()
    }

    /// The bars of the longest tune or word among some parts.
    pub fn longest_in(&self, is_among: impl Fn(Option<u8>) -> bool) -> usize {
        let own = self.list.iter().filter(|tune| is_among(tune.part));
        let tunes = own.filter_map(|tune| self.leader_of(tune.at)).map(|leader| leader.bars.len());
        tunes
            .chain(self.words.iter().filter(|row| is_among(row.part)).map(WordRow::length))
            .max()
            .unwrap_or(0)
    }
}
