//! Orca's MIDI notes, spread over the chip's voices.

use super::instrument::{self, LEAD, PLAIN, PLUCK};
use super::{Driver, Kit, Note, Owner, drums};
use crate::chips::{Chip, Voice, VoiceKind};
use crate::grid::cell::{HIGHEST_PITCH, MIDI_C0};
use crate::time::Cycle;

pub const CHANNELS: usize = 16;
pub const DRUM_CHANNEL: u8 = 9;
/// Below C3 a line is a bass line.
const LOWEST_TREBLE: i16 = 36;
/// Six voices at once need some headroom.
const LOUDEST: u32 = 11;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MidiNote {
    pub channel: u8,
    pub key: u8,
    /// With 0 it only ends notes.
    pub velocity: u8,
    /// None holds. With 0 it ends at once over MIDI, and lasts a tick on the chip.
    pub ticks: Option<u32>,
    pub ends: Ends,
}

/// Which other notes of its channel a note ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ends {
    Nothing,
    Channel,
    /// Only the last note of this same kind. The chip cannot tell them apart, so there it ends them all.
    LastMono,
}

/// A song's wishes for one channel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Route {
    pub voice: Option<Voice>,
    pub instrument: Option<u8>,
}

/// Plays all the notes of one tick.
pub fn play(notes: &mut [MidiNote], routes: &[Route; CHANNELS], driver: &mut Driver, kit: &Kit, now: Cycle) {
    notes.sort_by_key(|note| note.key);
    for midi in notes.iter() {
        let route = routes[usize::from(midi.channel) % CHANNELS];
        let owner = Owner::Channel(midi.channel);
        if midi.ends != Ends::Nothing {
            driver.release_where(now, |_, note| note.owner == owner);
        }
        if midi.velocity == 0 {
            continue;
        }
        let pitch = (i32::from(midi.key) - MIDI_C0).clamp(0, HIGHEST_PITCH);
        let volume = (u32::from(midi.velocity) * LOUDEST).div_ceil(127) as u8;
        let ticks = midi.ticks.map(|ticks| ticks.max(1));
        let mut note = Note { volume, ticks, ..Note::new(owner, PLAIN, pitch) };
        let voice = route.voice.filter(|voice| kit.chip.has(*voice));
        if voice.map_or(midi.channel == DRUM_CHANNEL, Voice::is_drum) {
            strike(midi.key, note, route, driver, kit, now);
            continue;
        }
        let voice = voice.unwrap_or_else(|| choose(&note, driver, kit, now));
        if driver.held(voice).is_some_and(|held| held.started == now) {
            driver.held_mut(voice).into_iter().for_each(|chord| join(chord, &note));
            continue;
        }
        let short = midi.ticks.is_some_and(|ticks| ticks <= 2);
        let usual = if voice == Voice::TRIANGLE {
            PLAIN
        } else if short {
            PLUCK
        } else {
            LEAD
        };
        note.instrument = route.instrument.unwrap_or(usual);
        note.duty = route.instrument.is_none().then_some([2, 1, 0][usize::from(midi.channel) % 3]);
        driver.start(voice, note, now);
    }
}

/// Lower is sooner. A bass line takes the console's pulses last, and from the second, to leave them to the tune.
fn preference(chip: Chip, voice: Voice, is_bass: bool) -> (i32, i32) {
    let depth = match chip.voice(voice).kind {
        VoiceKind::Triangle => 2,
        VoiceKind::Saw => 1,
        _ => 0,
    };
    let number = voice.index() as i32;
    match (is_bass, voice.added_index()) {
        (false, _) => (depth, number),
        (true, Some(_)) => (-depth, number),
        (true, None) => (-depth, i32::MAX - number),
    }
}

fn choose(note: &Note, driver: &Driver, kit: &Kit, now: Cycle) -> Voice {
    // Lower is better.
    let cost = |voice: &Voice| match driver.held(*voice) {
        Some(held) if held.note.owner == note.owner && held.note.pitch == note.pitch => (0, 0),
        None => (1, 0),
        Some(held) if held.started != now => (2 + u8::from(held.note.owner != note.owner), held.serial),
        Some(held) => {
            let crowding =
                12 * held.note.chord.len() as u64 + u64::from(held.note.pitch.abs_diff(note.pitch));
            (4 + u8::from(held.note.owner != note.owner), crowding)
        }
    };
    let rank = |voice: &Voice| (cost(voice), preference(kit.chip, *voice, note.pitch < LOWEST_TREBLE));
    kit.chip.voices().filter(|voice| !voice.is_drum()).min_by_key(rank).unwrap_or(Voice::PULSE_1)
}

/// Adds a note to another's arpeggio.
fn join(chord: &mut Note, note: &Note) {
    if chord.pitches().all(|pitch| pitch != i32::from(note.pitch)) && !chord.chord.is_full() {
        if chord.chord.is_empty() {
            chord.chord.push(0);
        }
        chord.chord.push(note.pitch - chord.pitch);
    }
    chord.ticks = chord.ticks.max(note.ticks);
}

/// General MIDI's drums, by note name, so that they are found in any octave. Skins go to the sample voice and
/// cymbals to the noise, so that one of each can sound at once.
fn strike(key: u8, note: Note, route: Route, driver: &mut Driver, kit: &Kit, now: Cycle) {
    let (sample, noise) = match (key, key % 12) {
        (49 | 57, _) | (_, 10) => (None, instrument::CRASH),
        (56, _) => (Some(drums::COWBELL), instrument::HAT),
        (_, 0 | 11) => (Some(drums::KICK), instrument::KICK),
        (_, 1) => (Some(drums::RIM), instrument::HAT),
        (_, 2 | 4) => (Some(drums::SNARE), instrument::SNARE),
        (_, 3) => (Some(drums::CLAP), instrument::SNARE),
        (_, 5 | 7) => (Some(drums::LOW_TOM), instrument::KICK),
        (_, 9) => (Some(drums::HIGH_TOM), instrument::SNARE),
        _ => (None, instrument::HAT),
    };
    let sample_is_free = driver.held(Voice::SAMPLE).is_none_or(|held| held.started != now);
    let sample = match route.voice {
        Some(Voice::SAMPLE) => route.instrument.or(sample).or(Some(drums::RIM)),
        Some(Voice::NOISE) => None,
        _ => sample.filter(|_| sample_is_free && route.instrument.is_none()),
    };
    if let Some(sample) = sample {
        driver.start(Voice::SAMPLE, Note::new(note.owner, sample, kit.rate_of(sample)), now);
    } else {
        let instrument = route.instrument.unwrap_or(noise);
        driver.start(
            Voice::NOISE,
            Note { instrument, pitch: kit.playable(instrument).noise.into(), ..note },
            now,
        );
    }
}
