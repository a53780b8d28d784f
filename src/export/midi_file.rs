//! A standard MIDI file: a tempo track, a track for each voice, and one for each channel that operators send on.

use super::Export;
use super::destination::unwritable;
use crate::chips::{Chip, Voice, VoiceKind};
use crate::command::{self, Command};
use crate::engine::{Engine, GearEvent, HeldNote, Input, MidiMirror, Wants, channel_of};
use crate::error::{Result, printable};
use crate::song::Song;
use crate::time::{CPU_HZ, Cycle, Decimal};
use midly::live::LiveEvent;
use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};
use std::collections::BTreeMap;
use std::io;

const PARTS_A_BEAT: u16 = 960;
/// RPG Maker and its kin loop to this controller. Other players look for the markers.
const LOOP_CONTROLLER: u8 = 111;
/// General MIDI's programs.
const SQUARE_LEAD: u8 = 80;
const SYNTH_BASS: u8 = 38;
const SAW_LEAD: u8 = 81;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TrackName {
    Tempo,
    Voice(Voice),
    Channel(u8),
}

/// An event of a track, at its time in parts of a beat.
type Timed = (u64, TrackEventKind<'static>);

struct MidiFile {
    chip: Chip,
    tracks: BTreeMap<TrackName, Vec<Timed>>,
    /// The last change of tempo: its cycle, its time in parts of a beat, and the new tempo.
    tempo: (Cycle, f64, Decimal),
    mirror: MidiMirror,
}

impl MidiFile {
    fn time(&self, at: Cycle) -> f64 {
        let (since, time, bpm) = self.tempo;
        time + at.saturating_sub(since) as f64 / CPU_HZ as f64 * bpm.value() / 60.0 * f64::from(PARTS_A_BEAT)
    }

    fn add(&mut self, track: TrackName, at: Cycle, kind: TrackEventKind<'static>) {
        let time = self.time(at).round() as u64;
        let events = self.tracks.entry(track).or_default();
        if let (TrackName::Voice(voice), TrackEventKind::Midi { channel, .. }) = (track, kind)
            && events.is_empty()
            && !voice.is_drum()
        {
            let program = match self.chip.voice(voice).kind {
                VoiceKind::Triangle => SYNTH_BASS,
                VoiceKind::Saw => SAW_LEAD,
                _ => SQUARE_LEAD,
            };
            events.push((
                0,
                TrackEventKind::Midi {
                    channel,
                    message: MidiMessage::ProgramChange { program: program.into() },
                },
            ));
        }
        events.push((time, kind));
    }

    fn add_message(&mut self, track: TrackName, at: Cycle, bytes: [u8; 3]) {
        if let Ok(LiveEvent::Midi { channel, message }) = LiveEvent::parse(&bytes) {
            self.add(track, at, TrackEventKind::Midi { channel, message });
        }
    }

    /// `loudest` is for a voice's note: the most volume that it reaches from here on.
    fn add_event(&mut self, at: Cycle, event: &GearEvent, loudest: f64) {
        match event {
            GearEvent::Tempo(bpm) => {
                self.tempo = (at, self.time(at), *bpm);
                let microseconds = ((60e6 / bpm.value()).round() as u32).into();
                self.add(TrackName::Tempo, at, TrackEventKind::Meta(MetaMessage::Tempo(microseconds)));
            }
            GearEvent::Metre(metre) => {
                let signature = MetaMessage::TimeSignature(metre.count, metre.unit.ilog2() as u8, 24, 8);
                self.add(TrackName::Tempo, at, TrackEventKind::Meta(signature));
            }
            GearEvent::Key(key) => {
                let (sharps, is_minor) = key.signature();
                self.add(
                    TrackName::Tempo,
                    at,
                    TrackEventKind::Meta(MetaMessage::KeySignature(sharps, is_minor)),
                );
            }
            GearEvent::Midi(bytes) => self.add_message(TrackName::Channel(bytes[0] & 15), at, *bytes),
            GearEvent::Voice(voice, note) => {
                let mut messages = Vec::new();
                self.mirror.follow(*voice, note.as_ref(), Some(loudest), &mut |bytes| messages.push(bytes));
                messages.into_iter().for_each(|bytes| self.add_message(TrackName::Voice(*voice), at, bytes));
            }
            _ => {}
        }
    }

    fn mark_loop(&mut self, at: Cycle, is_start: bool) {
        let name: &[u8] = if is_start { b"loopStart" } else { b"loopEnd" };
        self.add(TrackName::Tempo, at, TrackEventKind::Meta(MetaMessage::Marker(name)));
        if is_start {
            self.add_message(TrackName::Tempo, at, [0xB0 | channel_of(Voice::PULSE_1), LOOP_CONTROLLER, 0]);
        }
    }

    fn encode(&self, song: &Song, end: Cycle) -> io::Result<Vec<u8>> {
        let end = self.time(end).round() as u64;
        let author = printable(&song.settings.author);
        let name = |track: &TrackName| match track {
            TrackName::Tempo => printable(&song.display_name()),
            TrackName::Voice(voice) => self.chip.voice(*voice).name.into(),
            TrackName::Channel(channel) => format!("channel {}", channel + 1),
        };
        let names: Vec<String> = self.tracks.keys().map(name).collect();
        let mut file = Smf::new(Header::new(Format::Parallel, Timing::Metrical(PARTS_A_BEAT.into())));
        for ((track, events), name) in self.tracks.iter().zip(&names) {
            let mut opening = vec![MetaMessage::TrackName(name.as_bytes())];
            if *track == TrackName::Tempo && !author.is_empty() {
                opening.push(MetaMessage::Copyright(author.as_bytes()));
            }
            let opening = opening.into_iter().map(|meta| (0, TrackEventKind::Meta(meta)));
            let ending = (end, TrackEventKind::Meta(MetaMessage::EndOfTrack));
            let mut written = Vec::new();
            let mut last = 0;
            for (time, kind) in opening.chain(events.iter().copied()).chain([ending]) {
                written.push(TrackEvent { delta: (time.saturating_sub(last) as u32).into(), kind });
                last = last.max(time);
            }
            file.tracks.push(written);
        }
        let mut bytes = Vec::new();
        file.write_std(&mut bytes).map(|()| bytes)
    }
}

/// For each event of a voice, the most volume that its note has from there to its end.
fn loudest_ahead(events: &[(Cycle, GearEvent)]) -> Vec<f64> {
    let mut later: [Option<(u64, f64)>; Voice::COUNT] = Default::default();
    let mut loudest = vec![0.0; events.len()];
    for ((_, event), loudest) in events.iter().zip(&mut loudest).rev() {
        if let GearEvent::Voice(voice, Some(HeldNote { attack, volume, .. })) = event {
            let of_same_note = later[voice.index()].filter(|(other, _)| other == attack);
            *loudest = of_same_note.map_or(*volume, |(_, most)| most.max(*volume));
            later[voice.index()] = Some((*attack, *loudest));
        }
    }
    loudest
}

impl Export<'_> {
    pub fn write_midi(&self) -> Result<()> {
        let mut engine = self.plan.silent_engine(Wants { events: true, ..Wants::default() });
        let start = engine.now();
        let mut midi = MidiFile {
            chip: self.plan.performance.largest_chip(),
            tracks: BTreeMap::new(),
            tempo: (start, 0.0, engine.tempo().bpm),
            mirror: MidiMirror::default(),
        };

        let events = self.gear_events(&mut engine)?;
        let marks = self.plan.repeat.iter().flat_map(|(start, end)| [(*start, true), (*end, false)]);
        let mut marks = marks.map(|(time, is_start)| (self.plan.cycle(time), is_start)).peekable();
        for ((at, event), loudest) in events.iter().zip(loudest_ahead(&events)) {
            while let Some((mark_at, is_start)) = marks.next_if(|(mark_at, _)| mark_at <= at) {
                midi.mark_loop(mark_at, is_start);
            }
            midi.add_event(*at, event, loudest);
        }
        marks.for_each(|(at, is_start)| midi.mark_loop(at, is_start));
        self.write_whole(&midi.encode(self.song(), self.plan.cycle(self.plan.to)).map_err(unwritable)?)
    }

    /// Those that a file holds, with every note ended.
    fn gear_events(&self, engine: &mut Engine) -> Result<Vec<(Cycle, GearEvent)>> {
        let start = engine.now();
        let end = self.plan.cycle(self.plan.to);
        let mut events = Vec::new();
        loop {
            let is_over = engine.now() >= end;
            if is_over {
                // This ends the notes that are still on. The tick at `end` is past the limit, so it starts none.
                engine.apply(Input::Command(command::Timed::now(Command::Panic)));
            }
            engine.run_until((engine.now() + CPU_HZ / 10).min(end + u64::from(is_over)));
            // An Orca patch's voices play its MIDI notes, which are in the file already.
            let is_orca = engine.song().dialect.is_orca();
            events.extend(engine.take_gear_events().filter(|(_, event)| match event {
                GearEvent::Voice(_, note) => !is_orca || note.is_none(),
                GearEvent::Tempo(_) | GearEvent::Metre(_) | GearEvent::Key(_) | GearEvent::Midi(_) => true,
                _ => false,
            }));
            if is_over {
                self.warn_all(engine.take_warnings());
                return Ok(events);
            }
            self.progress.report((engine.now() - start) as f64 / (end - start) as f64)?;
        }
    }
}
