//! `chipgrid explain`: a song in words.

use super::progress::{self, REFRESH};
use crate::chips::Voice;
use crate::engine::{GearEvent, Performance, Wants};
use crate::error::printable;
use crate::grid::cell::{self, EMPTY, MIDI_C0, OFF};
use crate::song::{Song, explain};
use crate::time::{CPU_HZ, clock_face};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

/// A very long song is played only this far.
const LONGEST_TRIAL: u64 = 3600 * CPU_HZ;

pub fn explain(song: Arc<Song>) -> String {
    let mut lines = vec![
        printable(&song.display_name())
            + &if song.settings.author.is_empty() {
                String::new()
            } else {
                format!(", by {}", printable(&song.settings.author))
            },
    ];
    let mut section = |title: &str, body: Vec<String>| {
        if !body.is_empty() {
            lines.extend(
                [String::new(), title.to_string()]
                    .into_iter()
                    .chain(body.iter().map(|line| format!("  {}", printable(line)))),
            );
        }
    };
    let Trial { length, voices, timeline } = trial(&song);
    let part_names: Vec<u8> = timeline.iter().map(|(part, _)| part.name).collect();
    section("Length", vec![length]);
    section("Voices", voices);
    section("Sections", explain::sections(&song));
    section("Parts by bar (- is silent, + plays with its variable empty)", parts(timeline));
    let cues = song
        .arrangement
        .cues
        .iter()
        .flat_map(|(bar, cues)| cues.iter().map(move |cue| format!("bar {bar}: {cue}")));
    section("Cues", cues.collect());
    let zones = (1..)
        .zip(&song.arrangement.zones)
        .map(|(number, zone)| format!("{number}, area {:?}: {}", zone.area, zone.action));
    section("Zones", zones.collect());
    let wiring = explain::wiring(&song);
    let list = |who: &[String]| if who.is_empty() { "nothing".into() } else { who.join("; ") };
    let variables = wiring.variables.iter().flat_map(|(name, uses)| {
        [
            format!("{}  set by {}", cell::digit((*name).into()), list(&uses.set_by)),
            format!("   read by {}", list(&uses.read_by)),
        ]
    });
    section("Variables", variables.collect());
    let always =
        ["what clicks, keys, MIDI and OSC will do: the length, voices and parts are those of one untouched pass"
            .to_string()];
    let overruled = wiring.variables.iter().filter(|(name, uses)| {
        uses.set_by.iter().any(|who| who != "the schedule" && who != "the order") && part_names.contains(name)
    });
    let overruled = overruled.map(|(name, _)| {
        format!("exactly when part {} plays, as more than the schedule sets it", cell::digit((*name).into()))
    });
    section(
        "What this cannot know",
        always.into_iter().chain(overruled).chain(wiring.unknowns.iter().cloned()).collect(),
    );
    lines.join("\n") + "\n"
}

fn parts(timeline: Timeline) -> Vec<String> {
    let row = |(part, cells): (explain::PartLine, Vec<char>)| {
        let groups: Vec<String> = cells
            .chunks(4)
            .map(|group| group.iter().map(|cell| if *cell == EMPTY { '+' } else { *cell }).collect())
            .collect();
        format!("{}  {}  {}", cell::digit(part.name.into()), groups.join(" "), part.label)
            .trim_end()
            .to_string()
    };
    timeline.into_iter().map(row).collect()
}

type Timeline = Vec<(explain::PartLine, Vec<char>)>;

/// What one pass through the song, in silence, shows.
struct Trial {
    length: String,
    voices: Vec<String>,
    timeline: Timeline,
}

fn trial(song: &Arc<Song>) -> Trial {
    // A bar that the pass never reaches keeps what the schedule says.
    let mut timeline = explain::timeline(song);
    let mut bars_seen = std::collections::BTreeSet::new();
    let mut engine = Performance::of(song.clone()).silent_engine(Wants { events: true, ..Wants::default() });
    let mut used: BTreeMap<Voice, (u64, u8, u8)> = BTreeMap::new();
    let mut counted: [_; Voice::COUNT] = Default::default();
    let progress_bar = progress::bar();
    let mut refreshed = Instant::now();
    let mut first_bpm = None;
    while engine.ticks_elapsed() < song.ticks() && engine.now() < LONGEST_TRIAL {
        engine.run_tick();
        first_bpm.get_or_insert(engine.tempo().bpm);
        if refreshed.elapsed() >= REFRESH {
            refreshed = Instant::now();
            let of_song = engine.ticks_elapsed() as f64 / song.ticks() as f64;
            let of_limit = engine.now() as f64 / LONGEST_TRIAL as f64;
            progress::show(&progress_bar, of_song.max(of_limit));
        }
        let bar = engine.last_bar() as usize - 1;
        if bar < song.extent.bars as usize && bars_seen.insert(bar) {
            timeline.iter_mut().for_each(|(part, cells)| cells[bar] = engine.variables().get(part.name));
        }
        for (_, event) in engine.take_gear_events() {
            let GearEvent::Voice(voice, Some(note)) = event else { continue };
            let identity = Some((note.attack, note.keys.clone()));
            if note.volume == 0.0
                || std::mem::replace(&mut counted[voice.index()], identity.clone()) == identity
            {
                continue;
            }
            let (notes, low, high) = used.entry(voice).or_insert((0, u8::MAX, 0));
            *notes += 1;
            *low = note.keys.iter().copied().fold(*low, u8::min);
            *high = note.keys.iter().copied().fold(*high, u8::max);
        }
    }
    progress_bar.finish_and_clear();
    let name = |key: u8| cell::pitch_name(i32::from(key) - MIDI_C0);
    let voices = used.into_iter().map(|(voice, (notes, low, high))| {
        let range =
            if voice.is_drum() { String::new() } else { format!(", {} to {}", name(low), name(high)) };
        format!("{} {}: {notes} notes{range}", voice.index(), song.kit.chip.voice(voice).name)
    });
    let time = clock_face(engine.next_tick().seconds());
    let time = if engine.ticks_elapsed() < song.ticks() {
        format!("over {time} (only that much was played)")
    } else {
        time
    };
    let looping = song.extent.loop_bar.map(|bar| format!(", then loops to bar {bar}")).unwrap_or_default();
    let lengths = || (1..=song.extent.bars).map(|bar| song.extent.map.ticks_in(bar.into()));
    let [shortest, longest] = [lengths().min(), lengths().max()].map(Option::unwrap_or_default);
    let ticks = if shortest == longest { longest.to_string() } else { format!("{shortest} to {longest}") };
    let first_bpm = first_bpm.unwrap_or(song.tempo.bpm);
    let length = format!("{} bars of {ticks} ticks from {first_bpm} bpm: {time}{looping}", song.extent.bars,);
    Trial { length, voices: voices.collect(), timeline }
}

/// A row for each bar and a column for each part.
pub fn tsv(song: &Arc<Song>) -> String {
    let timeline = trial(song).timeline;
    let row = |first: String, cells: Vec<String>| [vec![first], cells].concat().join("\t") + "\n";
    let field = |cell: char| match cell {
        EMPTY => "on".into(),
        OFF => "off".into(),
        _ if cell.is_alphanumeric() => cell.to_string(),
        // A spreadsheet would take = + or @ for a formula, and " for a quotation.
        _ => format!("'{cell}"),
    };
    let bars = (0..song.extent.bars as usize)
        .map(|bar| row((bar + 1).to_string(), timeline.iter().map(|(_, cells)| field(cells[bar])).collect()));
    let names = timeline.iter().map(|(line, _)| cell::digit(line.name.into()).to_string()).collect();
    std::iter::once(row("bar".into(), names)).chain(bars).collect()
}
