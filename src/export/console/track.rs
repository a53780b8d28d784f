//! One song as the player's symbols, a sequence for each voice. `music.s` says what they mean.

use super::grammar::Symbol;
use crate::apu::{FRAME_COUNTER, SAMPLE_BANK, Voice, Write};
use crate::error::{Result, bail};
use crate::export::Export;
use crate::export::stream::{Item, Needs};
use crate::sound::EFFECT_STEPS_A_SECOND;
use crate::time::{Cycle, Exact, clock_face, seconds};

pub const STEPS_A_SECOND: u32 = EFFECT_STEPS_A_SECOND as u32;
pub const REST: u8 = 0x3E;
/// The player counts down in a signed byte.
const LONGEST_REST: u64 = 120;
/// Far more than would fit, however well it packed.
const MOST_WRITES: usize = 3_000_000;
/// Writes as close as this, in cycles, are one gesture, which must not be split.
const BURST: Cycle = 16;
/// So many steps are sure to take in the start of a frame.
const STEPS_IN_A_FRAME: u64 = 4;
/// The sample's voice has the register that switches the others on, so it plays first.
pub const VOICE_ORDER: [usize; Voice::COUNT] = [4, 0, 1, 2, 3, 5, 6, 7];

/// Each register that a symbol can name, by its number.
pub fn registers() -> Vec<u16> {
    let vrc6 = Voice::ALL.into_iter().filter(|voice| voice.is_vrc6());
    (0x4000..=0x4017)
        .chain(vrc6.flat_map(|voice| voice.registers()..voice.registers() + 3))
        .chain([SAMPLE_BANK])
        .collect()
}

#[derive(Clone, Copy)]
struct TimedWrite {
    step: u64,
    address: u16,
    value: u8,
}

/// For each voice, in the player's order, what comes once and then what loops.
pub type Track = Vec<Vec<Symbol>>;

fn step_at(cycle: Cycle) -> u64 {
    Exact::from_cycle(cycle).samples(STEPS_A_SECOND)
}

impl Export<'_> {
    /// `places` has each sample's bank, and where it starts there, in 64s of bytes.
    pub(super) fn track(&self, needs: &Needs, places: &[(u8, u8)]) -> Result<Track> {
        let mut voices: [[Vec<TimedWrite>; 2]; Voice::COUNT] = Default::default();
        let mut loop_step = None;
        let mut last = (Cycle::MAX, 0, Voice::SAMPLE);
        let mut sample_start = 0;
        let mut waiting = Vec::new();
        let mut count = 0;
        let end = self.stream_items(needs, |item| {
            let Write { at, address, value } = match item {
                Item::LoopStart(at) => {
                    loop_step = Some(step_at(at));
                    return Ok(());
                }
                Item::Sample(at, index) => {
                    sample_start = places[index].1;
                    Write { at, address: SAMPLE_BANK, value: places[index].0 }
                }
                Item::Write(write) if write.address == Voice::SAMPLE.registers() + 2 => {
                    Write { value: sample_start, ..write }
                }
                Item::Write(write) => write,
            };
            count += 1;
            if count > MOST_WRITES {
                bail!(
                    "{} is too long for a console, which is full at {}; render fewer bars, or a vgm",
                    self.song().display_name(),
                    clock_face(seconds(at))
                );
            }
            let (last_at, last_step, last_voice) = last;
            let step = if at.abs_diff(last_at) <= BURST { last_step } else { step_at(at) };
            // The frame counter is clocked for the voice that has just been written, and readied for the one to come.
            let voice = Voice::at_address(address).unwrap_or(if address == FRAME_COUNTER {
                last_voice
            } else {
                Voice::SAMPLE
            });
            last = (at, step, voice);
            waiting.push(TimedWrite { step, address, value });
            if address != FRAME_COUNTER || value & 0x80 != 0 {
                let is_played = needs.vrc6.is_some() || !voice.is_vrc6();
                voices[voice.index()][usize::from(loop_step.is_some())]
                    .extend(waiting.drain(..).filter(|_| is_played));
            }
            Ok(())
        })?;

        // A song with no loop ends on one that is only a rest. Every loop has a rest, or the player would hang.
        let loop_step = loop_step.unwrap_or(step_at(end));
        let end = step_at(end).max(loop_step + 1);
        let mut track = Track::new();
        for index in VOICE_ORDER {
            for (writes, steps) in voices[index].iter_mut().zip([0..loop_step, loop_step..end]) {
                if !self.options.fine_timing {
                    widen_gaps(Voice::ALL[index], writes, steps.end);
                }
                track.push(symbols(writes, steps));
            }
        }
        Ok(track)
    }
}

/// A gap between two notes that fell within one frame would be lost, and the notes would run together.
fn widen_gaps(voice: Voice, writes: &mut [TimedWrite], end: u64) {
    // The register that lets the voice sound, and the bits of it that do.
    let (gate, open) =
        if voice.is_vrc6() { (voice.registers() + 2, 0x80) } else { (voice.registers(), 0x0F) };
    let gates: Vec<usize> =
        (0..writes.len()).filter(|index| writes[*index].address == gate && !voice.is_drum()).collect();
    let mut note_began = None;
    for (number, index) in gates.iter().copied().enumerate() {
        let TimedWrite { step, value, .. } = writes[index];
        if value & open != 0 {
            note_began.get_or_insert(step);
            continue;
        }
        let next_note = gates.get(number + 1).map_or(end, |next| writes[*next].step);
        let earlier = next_note.saturating_sub(STEPS_IN_A_FRAME);
        if note_began.take().is_some_and(|began| earlier >= began + STEPS_IN_A_FRAME) && next_note > step {
            let count = writes.partition_point(|write| write.step <= step);
            writes[..count]
                .iter_mut()
                .rev()
                .take_while(|write| write.step > earlier)
                .for_each(|write| write.step = earlier);
        }
    }
}

fn symbols(writes: &[TimedWrite], steps: std::ops::Range<u64>) -> Vec<Symbol> {
    let registers = registers();
    let mut symbols = Vec::new();
    let mut now = steps.start;
    let mut rest_until = |step: u64, symbols: &mut Vec<Symbol>| {
        while now < step.min(steps.end) {
            let rest = (step.min(steps.end) - now).min(LONGEST_REST);
            symbols.push(Symbol::from_be_bytes([REST, rest as u8]));
            now += rest;
        }
    };
    for write in writes {
        rest_until(write.step, &mut symbols);
        let register = registers.iter().position(|known| *known == write.address);
        symbols.extend(register.map(|register| Symbol::from_be_bytes([register as u8, write.value])));
    }
    rest_until(steps.end, &mut symbols);
    symbols
}
