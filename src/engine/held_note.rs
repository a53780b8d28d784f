//! A voice's note as other gear could play it.

use crate::chips::Voice;
use crate::grid::cell::{HIGHEST_PITCH, MIDI_C0};
use crate::mix::{Knob, Knobs};
use crate::sound::{Driver, Effect, Note, drums, instrument};
use crate::time::Cycle;
use arrayvec::ArrayVec;

#[derive(Clone, Debug, PartialEq)]
pub struct HeldNote {
    /// Counts the voice's attacks. It stays the same through a legato.
    pub attack: u64,
    /// MIDI keys: those of a chord, or General MIDI's for a drum.
    pub keys: ArrayVec<u8, 16>,
    /// How far a slide or a detune has the pitch from the keys, in semitones.
    pub bend: f64,
    /// From 0 to 1.
    pub volume: f64,
    pub vibrato_cents: f64,
    /// From 0 to 1.
    pub tremolo: f64,
    /// In the order of `Knob::ALL`.
    pub knobs: [u8; Knob::ALL.len()],
    /// The master fader, in dB.
    pub level: f64,
}

/// What was last said of a voice.
#[derive(Clone, Default)]
pub struct Reported {
    pub note: Option<HeldNote>,
    attacks: u64,
    /// The driver's serial for the note, and the cycle of its attack.
    source: (u64, Cycle),
}

impl Reported {
    /// Follows the voice's note, and says whether that has changed in any way. `level` is the master fader's.
    pub fn follow(&mut self, voice: Voice, driver: &Driver, knobs: &Knobs, level: f64, now: Cycle) -> bool {
        let held = driver.held(voice).filter(|_| driver.reaches_chip(voice));
        let note = held.map(|held| {
            let (serial, started) = std::mem::replace(&mut self.source, (held.serial, held.started));
            let is_struck = held.started != started || (held.serial != serial && started == now);
            self.attacks += u64::from(is_struck || self.note.is_none());
            let volume = driver.volume(voice);
            let has_volumes = !matches!(voice, Voice::TRIANGLE | Voice::SAMPLE);
            let amount = |effect| f64::from(driver.effect(voice, effect));
            let pitched = |amount: f64| if voice.is_drum() { 0.0 } else { amount };
            HeldNote {
                attack: self.attacks,
                keys: midi_keys(voice, &held.note),
                bend: pitched(
                    held.sliding_pitch(now) - f64::from(held.note.pitch) + driver.detune_cents(voice) / 100.0,
                ),
                volume: if has_volumes { volume } else { volume.ceil() },
                vibrato_cents: pitched(driver.vibrato_cents(voice)),
                tremolo: (amount(Effect::Tremolo) / 15.0).min(1.0),
                knobs: Knob::ALL.map(|knob| knobs.get(voice, knob)),
                level,
            }
        });
        let has_changed = note != self.note;
        self.note = note;
        has_changed
    }
}

fn midi_keys(voice: Voice, note: &Note) -> ArrayVec<u8, 16> {
    let drum = match (voice, note.instrument, note.pitch) {
        (Voice::SAMPLE, slot, _) => drums::midi_key(slot),
        (Voice::NOISE, instrument::CRASH, _) => 49,
        (Voice::NOISE, instrument::KICK, _) => 36,
        (Voice::NOISE, instrument::SNARE, _) => 38,
        (Voice::NOISE, instrument::HAT, _) | (Voice::NOISE, _, ..=3) => 42,
        (Voice::NOISE, _, ..=9) => 38,
        (Voice::NOISE, ..) => 36,
        _ => {
            let mut keys = ArrayVec::new();
            for key in note.pitches().map(|pitch| (MIDI_C0 + pitch.clamp(0, HIGHEST_PITCH)) as u8) {
                keys.extend((!keys.contains(&key)).then_some(key));
            }
            return keys;
        }
    };
    ArrayVec::from_iter([drum])
}
