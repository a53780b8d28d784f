//! A MIDI file, as midicsv reads it.

use super::Folder;

/// Times are in sixteenth notes, which are ticks in the default meter.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub track: String,
    pub channel: u32,
    pub key: u32,
    pub velocity: u32,
    pub start: f64,
    pub length: f64,
}

pub struct Score {
    records: Vec<Vec<String>>,
}

impl Score {
    /// The MIDI export of a song's first ticks.
    #[track_caller]
    pub fn of(settings: &str, grid: &str, ticks: usize) -> Self {
        let folder = Folder::with_song(settings, grid);
        folder.render(&format!("out.mid --ticks {ticks}"));
        let fields = |line: &str| line.split(", ").map(|field| field.trim_matches('"').into()).collect();
        Self { records: folder.tool("midicsv", "out.mid").lines().map(fields).collect() }
    }

    fn time(&self, record: &[String]) -> f64 {
        4.0 * record[1].parse::<f64>().unwrap() / self.records[0][5].parse::<f64>().unwrap()
    }

    /// The time and the numbers of each record of one of midicsv's kinds.
    pub fn events(&self, kind: &str) -> Vec<(f64, Vec<u32>)> {
        let numbers = |record: &[String]| record[3..].iter().map(|field| field.parse().unwrap()).collect();
        self.records
            .iter()
            .filter(|r| r[2] == kind)
            .map(|record| (self.time(record), numbers(record)))
            .collect()
    }

    /// In order of start, then key. Every note must end.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::<Note>::new();
        let mut track = "";
        for record in &self.records {
            let number = |index: usize| record[index].parse::<u32>().unwrap();
            match record[2].as_str() {
                "Title_t" => track = &record[3],
                "Note_on_c" => notes.push(Note {
                    track: track.into(),
                    channel: number(3),
                    key: number(4),
                    velocity: number(5),
                    start: self.time(record),
                    length: f64::NAN,
                }),
                "Note_off_c" => {
                    let is_on =
                        |n: &&mut Note| n.length.is_nan() && (n.channel, n.key) == (number(3), number(4));
                    let note = notes.iter_mut().find(is_on).expect("a note ends that never began");
                    note.length = self.time(record) - note.start;
                }
                _ => {}
            }
        }
        assert!(notes.iter().all(|note| !note.length.is_nan()), "a note never ends: {notes:?}");
        notes.sort_by(|a, b| a.start.total_cmp(&b.start).then(a.key.cmp(&b.key)));
        notes
    }

    /// Each note's key, start and length.
    pub fn roll(&self) -> Vec<(u32, f64, f64)> {
        self.notes().iter().map(|note| (note.key, note.start, note.length)).collect()
    }

    pub fn keys(&self) -> Vec<u32> {
        self.notes().iter().map(|note| note.key).collect()
    }
}
