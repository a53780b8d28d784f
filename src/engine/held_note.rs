//! A voice's note as other gear could play it.

use super::outbound::GearEvent;
use super::sequencer::Sequencer;
use crate::apu::Voice;
use crate::grid::cell::{HIGHEST_PITCH, MIDI_C0};
use crate::mix::Knob;
use crate::sound::{Effect, Note, drums, instrument};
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
    note: Option<HeldNote>,
    attacks: u64,
    /// The driver's serial for the note, and the cycle of its attack.
    source: (u64, Cycle),
}

impl Sequencer {
    /// Sends an event for each voice whose note has changed in any way.
    pub(super) fn report_voices(&mut self) {
        let knobs = self.heard_knobs();
        let state = &mut self.state;
        let driver = &state.driver;
        for (voice, reported) in Voice::ALL.into_iter().zip(&mut state.outbound.reported) {
            let held = driver.held(voice).filter(|_| driver.audible(voice) && self.song.kit.chip.has(voice));
            let note = held.map(|held| {
                let (serial, started) = std::mem::replace(&mut reported.source, (held.serial, held.started));
                let is_struck = held.started != started || (held.serial != serial && started == state.now);
                reported.attacks += u64::from(is_struck || reported.note.is_none());
                let volume = driver.volume(voice);
                let has_volumes = !matches!(voice, Voice::TRIANGLE | Voice::SAMPLE);
                let amount = |effect| f64::from(driver.effect(voice, effect));
                let pitched = |amount: f64| if voice.is_drum() { 0.0 } else { amount };
                HeldNote {
                    attack: reported.attacks,
                    keys: midi_keys(voice, &held.note),
                    bend: pitched(
                        held.sliding_pitch(state.now) - f64::from(held.note.pitch)
                            + driver.detune_cents(voice) / 100.0,
                    ),
                    volume: if has_volumes { volume } else { volume.ceil() },
                    vibrato_cents: pitched(driver.vibrato_cents(voice)),
                    tremolo: (amount(Effect::Tremolo) / 15.0).min(1.0),
                    knobs: Knob::ALL.map(|knob| knobs.get(voice, knob)),
                    level: state.transitions.fader.level(),
                }
            });
            if note != reported.note {
                reported.note.clone_from(&note);
                state.outbound.events.push((state.now, GearEvent::Voice(voice, note)));
            }
        }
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
