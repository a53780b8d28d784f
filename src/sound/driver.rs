//! The sound driver: it keeps each voice's note, and tells the chip about it when something changes.

use super::Kit;
use super::note::{Effect, FULL_VOLUME, Note, Owner};
use super::registers::Registers;
use super::voice_state::{DETUNE_CENTS, Sounding, Span, Trace, VIBRATO_CENTS, VoiceState};
use crate::apu::{Chip, Voice, Write};
use crate::error::Result;
use crate::mix::Knobs;
use crate::stored::{LARGEST, Stored, stored};
use crate::time::Cycle;
use std::collections::VecDeque;

/// When a voice's tone may next change.
#[derive(Clone, Copy)]
struct Due(Cycle);

impl Due {
    const NEVER: Self = Self(Cycle::MAX);
}

impl Stored for Due {
    fn store(&self) -> serde_json::Value {
        (self.0 < Self::NEVER.0).then_some(self.0).store()
    }

    fn load(value: &serde_json::Value) -> Result<Self> {
        Ok(Option::load(value)?.map_or(Self::NEVER, Self))
    }
}

#[derive(Clone)]
pub struct Driver {
    voices: [VoiceState; Voice::COUNT],
    due: [Due; Voice::COUNT],
    /// Every tick makes a voice due, but before this cycle its tone is known to be as it was.
    steady_until: [Cycle; Voice::COUNT],
    muted: [bool; Voice::COUNT],
    soloed: [bool; Voice::COUNT],
    notes_started: u64,
    tick: Span,
    registers: Registers,
    /// Those that an `E` is holding in this tick.
    pub knobs: Knobs,
    /// For a stem: the part whose notes alone reach the chip.
    pub only_part: Option<Option<u8>>,
}

stored!(Driver {
    "players": voices;
    "due": due where AtMost(LARGEST);
    "muted": muted;
    "soloed": soloed;
    "notes_started": notes_started where AtMost(LARGEST);
    "tick": tick where AtMost(LARGEST);
    "registers": registers;
    "knobs": knobs;
} unstored { steady_until, only_part });

impl Driver {
    pub fn new(chip: Chip) -> Self {
        let mut driver = Self {
            voices: std::array::from_fn(|_| VoiceState::new()),
            due: [Due::NEVER; Voice::COUNT],
            steady_until: [0; Voice::COUNT],
            muted: [false; Voice::COUNT],
            soloed: [false; Voice::COUNT],
            notes_started: 0,
            tick: Span::default(),
            registers: Registers::default(),
            knobs: Knobs::default(),
            only_part: None,
        };
        driver.registers.writes.reserve(512);
        driver.registers.reset(0, chip == Chip::Vrc6);
        driver
    }

    pub fn start(&mut self, voice: Voice, note: Note, now: Cycle) {
        self.notes_started += 1;
        self.voices[voice.index()].start(note, self.notes_started, now);
        self.touch(voice, now);
    }

    /// Goes on to a note with no new attack, sliding there in `steps` of 20 ms.
    pub fn tie(&mut self, voice: Voice, note: Note, steps: u8, now: Cycle) {
        self.notes_started += 1;
        self.voices[voice.index()].tie(note, self.notes_started, steps, now);
        self.touch(voice, now);
    }

    /// Says that `next` will start in so many cycles.
    pub fn make_way(&mut self, voice: Voice, next: &Note, kit: &Kit, now: Cycle, cycles: Cycle) {
        self.voices[voice.index()].make_way(voice, next, kit, now, cycles);
        self.touch(voice, now);
    }

    /// Has the voice's registers written again, after its note was changed.
    pub fn touch(&mut self, voice: Voice, now: Cycle) {
        self.due[voice.index()] = Due(now);
        self.steady_until[voice.index()] = 0;
    }

    /// Has each tone worked out afresh when its voice is next due, as it must be with another kit.
    pub fn forget_tones(&mut self) {
        self.steady_until = [0; Voice::COUNT];
    }

    /// For a change that is heard from when the voice is next due.
    fn state_mut(&mut self, voice: Voice) -> &mut VoiceState {
        self.steady_until[voice.index()] = 0;
        &mut self.voices[voice.index()]
    }

    pub fn release(&mut self, voice: Voice, now: Cycle) {
        self.voices[voice.index()].release(now);
        self.touch(voice, now);
    }

    pub fn release_where(&mut self, now: Cycle, ends: impl Fn(Voice, &Note) -> bool) {
        for voice in Voice::ALL {
            if self.held(voice).is_some_and(|held| ends(voice, &held.note)) {
                self.release(voice, now);
            }
        }
    }

    /// Stops every note dead, releases too.
    pub fn cut(&mut self, now: Cycle) {
        self.voices.iter_mut().for_each(|state| state.sounding = None);
        self.touch_all(now);
    }

    /// Back to the state at the start of a song. Mutes and solos belong to the performer, and stay.
    pub fn restart(&mut self, now: Cycle) {
        self.voices.fill(VoiceState::new());
        self.touch_all(now);
    }

    /// Takes over the notes of a driver whose clock is `behind` this one's.
    pub fn adopt(&mut self, other: &Self, behind: Cycle, now: Cycle) {
        self.voices = other.voices.clone();
        for state in &mut self.voices {
            state.shift_time(behind);
            self.notes_started += 1;
            state.sounding.iter_mut().for_each(|sounding| sounding.serial = self.notes_started);
        }
        self.touch_all(now);
    }

    /// A driver for a fresh chip, whose cycle 0 is this one's `cycle`. It has the notes that are kept, and the mutes.
    pub fn restarted_at(&self, cycle: Cycle, chip: Chip, keeps: impl Fn(&Note) -> bool) -> Self {
        let mut driver = Self { muted: self.muted, soloed: self.soloed, ..Self::new(chip) };
        driver.adopt(self, cycle.wrapping_neg(), 0);
        for state in &mut driver.voices {
            state.sounding.take_if(|sounding| !keeps(&sounding.note));
        }
        driver
    }

    /// Writes every register afresh, for a stream that must be playable from here.
    pub fn restate(&mut self, chip: Chip, now: Cycle) {
        self.registers.reset(now, chip == Chip::Vrc6);
        self.touch_all(now);
    }

    /// Whether every note began before `now`, and within living memory. A stored state that fails this is damaged.
    pub fn is_at(&self, now: Cycle) -> bool {
        let notes = self.voices.iter().flat_map(|state| &state.sounding);
        let mut times = notes.flat_map(|sounding| [sounding.started, sounding.released.unwrap_or(now)]);
        times.all(|time| now.wrapping_sub(time) <= LARGEST as Cycle)
    }

    fn touch_all(&mut self, now: Cycle) {
        self.due = [Due(now); Voice::COUNT];
        self.forget_tones();
    }

    /// The voice's note, unless it has ended.
    pub fn held(&self, voice: Voice) -> Option<&Sounding> {
        self.voices[voice.index()].held()
    }

    pub fn held_mut(&mut self, voice: Voice) -> Option<&mut Note> {
        self.state_mut(voice).sounding.as_mut().map(|sounding| &mut sounding.note)
    }

    /// The voice's note, its release included.
    pub fn sounding(&self, voice: Voice) -> Option<&Sounding> {
        self.voices[voice.index()].sounding.as_ref()
    }

    /// The voice on which `owner` still plays, else the first free one, else the first.
    pub fn choose(&self, voices: &[Voice], chip: Chip, owner: Owner) -> Voice {
        let mut usable = voices.iter().copied().filter(|voice| chip.has(*voice));
        let own = usable.clone().filter_map(|voice| Some((self.held(voice)?, voice)));
        let own = own.filter(|(held, _)| held.note.owner == owner).max_by_key(|(held, _)| held.serial);
        own.map(|(_, voice)| voice).or(usable.find(|voice| self.held(*voice).is_none())).unwrap_or(voices[0])
    }

    pub fn set_volume(&mut self, voice: Voice, volume: u8) {
        self.state_mut(voice).volume = volume;
    }

    pub fn set_effect(&mut self, voice: Voice, effect: Effect, amount: u8) {
        self.state_mut(voice).effects.set(effect, amount);
    }

    pub fn effect(&self, voice: Voice, effect: Effect) -> u8 {
        self.voices[voice.index()].effects.amount(effect)
    }

    pub fn vibrato_cents(&self, voice: Voice) -> f64 {
        let of_note = self.sounding(voice).map_or(0, |sounding| sounding.note.vibrato);
        VIBRATO_CENTS * f64::from(self.effect(voice, Effect::Vibrato).max(of_note))
    }

    pub fn detune_cents(&self, voice: Voice) -> f64 {
        DETUNE_CENTS * f64::from(self.effect(voice, Effect::Detune))
    }

    /// The note's and the voice's volumes together, from 0 to 1.
    pub fn volume(&self, voice: Voice) -> f64 {
        let of_note = self.sounding(voice).map_or(0, |sounding| sounding.note.volume);
        f64::from(of_note * self.voices[voice.index()].volume) / f64::from(FULL_VOLUME * FULL_VOLUME)
    }

    pub fn loudness(&self, voice: Voice, kit: &Kit, now: Cycle) -> u8 {
        if self.audible(voice) { self.voices[voice.index()].loudness(voice, kit, now) } else { 0 }
    }

    pub fn toggle_mute(&mut self, voice: Voice, now: Cycle) {
        self.muted[voice.index()] ^= true;
        self.touch_all(now);
    }

    pub fn toggle_solo(&mut self, voice: Voice, now: Cycle) {
        self.soloed[voice.index()] ^= true;
        self.touch_all(now);
    }

    pub fn clear_mutes(&mut self) {
        self.muted.fill(false);
        self.soloed.fill(false);
        self.forget_tones();
    }

    pub fn is_muted(&self, voice: Voice) -> bool {
        self.muted[voice.index()]
    }

    pub fn is_soloed(&self, voice: Voice) -> bool {
        self.soloed[voice.index()]
    }

    pub fn audible(&self, voice: Voice) -> bool {
        if self.soloed.contains(&true) { self.is_soloed(voice) } else { !self.muted[voice.index()] }
    }

    /// Ends the notes whose length has run out. Effects last only while their operator runs, so they end too.
    pub fn begin_tick(&mut self, now: Cycle) {
        self.knobs = Knobs::default();
        for ((state, due), steady_until) in
            self.voices.iter_mut().zip(&mut self.due).zip(&mut self.steady_until)
        {
            state.effects = Default::default();
            let Some(sounding) = &mut state.sounding else { continue };
            *due = Due(now);
            let Some(ticks) = &mut sounding.note.ticks else { continue };
            let goes_on_in_this_tick = *ticks == 1 && sounding.note.overhang > 0;
            *ticks = ticks.saturating_sub(1);
            if *ticks > 0 {
                continue;
            }
            *steady_until = 0;
            if !goes_on_in_this_tick {
                state.release(now);
            }
        }
    }

    pub fn set_tick_span(&mut self, start: Cycle, length: Cycle) {
        self.tick = Span { start, length };
    }

    /// How much of the tick has passed, from 0 to 1.
    pub fn share_of_tick(&self, now: Cycle) -> f64 {
        (now.saturating_sub(self.tick.start) as f64 / self.tick.length.max(1) as f64).min(1.0)
    }

    /// It is `Cycle::MAX` while no voice sounds.
    pub fn next_due(&self) -> Cycle {
        self.due.iter().fold(Cycle::MAX, |soonest, due| soonest.min(due.0))
    }

    /// Writes the registers of every voice that is due.
    pub fn update(&mut self, kit: &Kit, now: Cycle) {
        // Which voices are due is as good as random, so they are found without a branch for each.
        let mut due = self.due.iter().rfold(0u8, |bits, due| bits << 1 | u8::from(due.0 <= now));
        while due != 0 {
            self.update_voice(Voice::ALL[due.trailing_zeros() as usize], kit, now);
            due &= due - 1;
        }
    }

    fn update_voice(&mut self, voice: Voice, kit: &Kit, now: Cycle) {
        let index = voice.index();
        if now < self.steady_until[index] {
            self.due[index] = Due(self.steady_until[index]);
            return;
        }
        let next = self.voices[index].update(voice, kit, self.tick, now);
        self.due[index] = next.map_or(Due::NEVER, |(_, wait)| Due(now + wait));
        self.steady_until[index] =
            if self.voices[index].is_steady(voice, now) { self.due[index].0 } else { 0 };
        let is_in_stem =
            self.only_part.is_none_or(|part| self.sounding(voice).is_some_and(|it| it.note.part == part));
        let tone =
            next.map(|(tone, _)| tone).filter(|_| self.audible(voice) && kit.chip.has(voice) && is_in_stem);
        self.registers.play(voice, tone, kit, now);
    }

    /// Each voice at the level of notes, for finding where a song repeats. Whatever the driver keeps that bears on
    /// the sound belongs in it. `age_of` gives how long ago the tick began in which a cycle lies.
    pub fn fingerprint(&self, kit: &Kit, age_of: impl Fn(Cycle) -> Cycle) -> [Trace; Voice::COUNT] {
        Voice::ALL.map(|voice| {
            let is_audible = self.audible(voice) && kit.chip.has(voice);
            let mut trace = self.voices[voice.index()].trace(voice, kit, is_audible, &age_of);
            trace.memory ^= u64::from(self.muted[voice.index()]) << 1 | u64::from(self.is_soloed(voice));
            trace
        })
    }

    /// The writes not yet taken, in order of time.
    pub fn writes(&mut self) -> &mut VecDeque<Write> {
        &mut self.registers.writes
    }
}
