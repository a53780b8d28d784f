//! A standard MIDI file: a tempo track, a track for each voice, and one for each channel that operators send on.

use super::Export;
use crate::apu::Voice;
use crate::command::{Command, Timed};
use crate::engine::{GearEvent, Input, Wants};
use crate::error::{Result, printable};
use crate::eval::Dialect;
use crate::files::Draft;
use crate::time::{CPU_HZ, Cycle, Decimal, Meter};
use midly::live::LiveEvent;
use midly::{Format, Header, MetaMessage, MidiMessage, Timing, TrackEvent, TrackEventKind};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

const PARTS_A_BEAT: u16 = 960;
/// The file's header and a track's, which `midly` puts before any events.
const HEADERS: usize = 14 + 8;
/// General MIDI's square lead, synth bass and saw lead.
const PROGRAMS: [u8; 3] = [80, 38, 81];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TrackName {
    Tempo,
    Voice(Voice),
    Channel(u8),
}

/// Tracks come one after another in the file, so each waits in a temporary file of its own.
struct Track {
    spool: BufWriter<File>,
    time: u64,
}

fn header() -> Header {
    Header::new(Format::Parallel, Timing::Metrical(PARTS_A_BEAT.into()))
}

impl Track {
    fn add(&mut self, time: u64, kind: TrackEventKind) -> io::Result<()> {
        let delta = (time.saturating_sub(self.time) as u32).into();
        self.time = self.time.max(time);
        let mut bytes = Vec::new();
        midly::write_std(&header(), [&[TrackEvent { delta, kind }]], &mut bytes)?;
        self.spool.write_all(&bytes[HEADERS..])
    }
}

struct Score {
    tracks: BTreeMap<TrackName, Track>,
    title: String,
    /// The last change of tempo: its cycle, its time in parts of a beat, and the new tempo.
    tempo: (Cycle, f64, Decimal),
}

impl Score {
    fn time(&self, at: Cycle) -> f64 {
        let (since, time, bpm) = self.tempo;
        time + at.saturating_sub(since) as f64 / CPU_HZ as f64 * bpm.value() / 60.0 * f64::from(PARTS_A_BEAT)
    }

    fn add(&mut self, lane: TrackName, at: Cycle, kind: TrackEventKind) -> io::Result<()> {
        let time = self.time(at).round() as u64;
        if let Some(track) = self.tracks.get_mut(&lane) {
            return track.add(time, kind);
        }
        let mut track = Track { spool: BufWriter::new(tempfile::tempfile()?), time: 0 };
        let name = match lane {
            TrackName::Tempo => self.title.clone(),
            TrackName::Voice(voice) => voice.name().into(),
            TrackName::Channel(channel) => format!("channel {}", channel + 1),
        };
        track.add(0, TrackEventKind::Meta(MetaMessage::TrackName(name.as_bytes())))?;
        if let (TrackName::Voice(voice), TrackEventKind::Midi { channel, .. }) = (lane, kind) {
            let program =
                PROGRAMS[usize::from(voice == Voice::TRIANGLE) + 2 * usize::from(voice == Voice::SAW)].into();
            let change = TrackEventKind::Midi { channel, message: MidiMessage::ProgramChange { program } };
            (!voice.is_drum()).then(|| track.add(0, change)).transpose()?;
        }
        self.tracks.entry(lane).or_insert(track).add(time, kind)
    }

    fn note(&mut self, at: Cycle, event: GearEvent, dialect: Dialect) -> io::Result<()> {
        let (lane, bytes) = match event {
            GearEvent::Tempo(bpm) => {
                self.tempo = (at, self.time(at), bpm);
                let microseconds = ((60e6 / bpm.value()).round() as u32).into();
                return self.add(
                    TrackName::Tempo,
                    at,
                    TrackEventKind::Meta(MetaMessage::Tempo(microseconds)),
                );
            }
            GearEvent::Midi(bytes) => (TrackName::Channel(bytes[0] & 15), bytes),
            // An Orca patch's voices play its MIDI notes, which are in the file already.
            GearEvent::Mirror(voice, bytes) if !dialect.is_orca() => (TrackName::Voice(voice), bytes),
            _ => return Ok(()),
        };
        match LiveEvent::parse(&bytes) {
            Ok(LiveEvent::Midi { channel, message }) => {
                self.add(lane, at, TrackEventKind::Midi { channel, message })
            }
            _ => Ok(()),
        }
    }

    fn open(&mut self, meter: Meter, author: &str) -> io::Result<()> {
        let quarter_note = 2;
        let at = self.tempo.0;
        let signature = MetaMessage::TimeSignature(meter.beats_per_bar as u8, quarter_note, 24, 8);
        let credit = (!author.is_empty()).then_some(MetaMessage::Copyright(author.as_bytes()));
        credit
            .into_iter()
            .chain([signature])
            .try_for_each(|meta| self.add(TrackName::Tempo, at, TrackEventKind::Meta(meta)))
    }

    fn write(self, end: Cycle, mut out: &File) -> io::Result<()> {
        let mut opening = Vec::new();
        midly::write_std(&header(), vec![&[] as &[TrackEvent]; self.tracks.len()], &mut opening)?;
        out.write_all(&opening[..HEADERS - 8])?;
        let end = self.time(end).round() as u64;
        for mut track in self.tracks.into_values() {
            track.add(end, TrackEventKind::Meta(MetaMessage::EndOfTrack))?;
            let mut spool = track.spool.into_inner()?;
            out.write_all(&[*b"MTrk", (spool.stream_position()? as u32).to_be_bytes()].concat())?;
            spool.rewind()?;
            io::copy(&mut spool, &mut out)?;
        }
        Ok(())
    }
}

impl Export<'_> {
    pub fn write_midi(&self, out: &Path) -> Result<()> {
        let draft = Draft::new(out, self.inputs)?;
        let song = self.song();
        let failure = |cause| draft.failure(&cause);
        let mut engine = self.plan.silent_engine(Wants { events: true, ..Wants::default() });
        let start = engine.now();
        let end = self.plan.cycle(self.plan.to);
        let tempo = (start, 0.0, engine.tempo().bpm);
        let mut score = Score { tracks: BTreeMap::new(), title: printable(&song.display_name()), tempo };
        score.open(song.meter, &printable(&song.author)).map_err(failure)?;
        loop {
            let is_over = engine.now() >= end;
            if is_over {
                // This ends the notes that are still on. The tick at `end` is past the limit, so it starts none.
                engine.apply(Input::Command(Timed::now(Command::Panic)));
            }
            engine.run_until((engine.now() + CPU_HZ / 10).min(end + u64::from(is_over)));
            let dialect = engine.song().dialect;
            engine
                .take_gear_events()
                .try_for_each(|(at, event)| score.note(at, event, dialect))
                .map_err(failure)?;
            if is_over {
                break;
            }
            self.progress.report((engine.now() - start) as f64 / (end - start) as f64)?;
        }
        self.warn_all(engine.take_warnings());
        score.write(end, draft.file()).map_err(failure)?;
        draft.commit()
    }
}
