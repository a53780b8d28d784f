//! The events of a MIDI file that matter here, from all of its tracks, in order of time.

use crate::error::{Error, Result, bail};
use crate::files;
use midly::{Format, MetaMessage, MidiMessage, Timing, TrackEventKind};

const MOST_EVENTS: usize = 1_000_000;

#[derive(Clone, Copy)]
pub enum What {
    Message {
        track: usize,
        channel: u8,
        message: MidiMessage,
    },
    /// In microseconds a quarter note, whatever the meter.
    Tempo(u32),
    /// The lower number is 2 to this power.
    Meter {
        beats: u8,
        power: u8,
    },
}

pub struct File {
    pub timing: Timing,
    /// Each with its tick.
    pub events: Vec<(u64, What)>,
    pub last_tick: u64,
    pub title: String,
    pub track_names: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn read(bytes: &[u8]) -> Result<File> {
    // midly negates this byte of the header, which overflows for one value.
    if bytes.windows(14).take(256).any(|header| header.starts_with(b"MThd") && header[12] == 0x80) {
        bail!("its header is damaged: it has no such frame rate");
    }
    let (header, tracks) = midly::parse(bytes)
        .map_err(|cause| Error::new(format!("its header is damaged: {}", cause.kind())))?;
    if matches!(header.timing, Timing::Metrical(ticks) if ticks == 0)
        || matches!(header.timing, Timing::Timecode(_, 0))
    {
        bail!("its header is damaged: a tick has no length");
    }
    let promised = tracks.size_hint().0;
    let mut file = File {
        timing: header.timing,
        events: Vec::new(),
        last_tick: 0,
        title: String::new(),
        track_names: Vec::new(),
        warnings: Vec::new(),
    };
    for events in tracks.flatten() {
        // In type 2 each track is a piece of its own, and follows the one before.
        let start = if header.format == Format::Sequential { file.last_tick } else { 0 };
        file.add_track(events, start)?;
    }
    if file.track_names.len() < promised {
        file.warnings
            .push(format!("it is cut short: it has {} of its {promised} tracks", file.track_names.len()));
    }
    let first_has_notes = file
        .events
        .iter()
        .any(|(_, what)| matches!(what, What::Message { track: 0, message: MidiMessage::NoteOn { .. }, .. }));
    if header.format == Format::SingleTrack || !first_has_notes {
        file.title = file.track_names.first_mut().map(std::mem::take).unwrap_or_default();
    }
    file.events.sort_by_key(|(tick, _)| *tick);
    Ok(file)
}

impl File {
    fn add_track(&mut self, mut events: midly::EventIter, start: u64) -> Result<()> {
        let track = self.track_names.len();
        let mut name = String::new();
        let mut tick = start;
        let mut has_ended = false;
        let mut status = None;
        while let Some(Ok(event)) = events.next() {
            // The standard has a sysex or a meta event cancel running status, but many files go on with it.
            status = events.running_status().or(status);
            *events.running_status_mut() = status;
            tick += u64::from(event.delta.as_int());
            let what = match event.kind {
                TrackEventKind::Midi { channel, message } => {
                    What::Message { track, channel: channel.as_int(), message }
                }
                TrackEventKind::Meta(MetaMessage::Tempo(length)) => What::Tempo(length.as_int()),
                TrackEventKind::Meta(
                    MetaMessage::TimeSignature(beats, power, ..)
                    | MetaMessage::Unknown(0x58, &[beats, power, ..]),
                ) => What::Meter { beats, power },
                TrackEventKind::Meta(MetaMessage::TrackName(text)) if name.is_empty() => {
                    name = files::decode(text).replace(char::is_control, " ").trim().into();
                    continue;
                }
                TrackEventKind::Meta(MetaMessage::EndOfTrack) => {
                    has_ended = true;
                    continue;
                }
                _ => continue,
            };
            if self.events.len() == MOST_EVENTS {
                bail!("it has more than the limit of {MOST_EVENTS} events, in track {}", track + 1);
            }
            self.events.push((tick, what));
        }
        if !has_ended && self.warnings.len() < 10 {
            self.warnings
                .push(format!("track {} is cut short or damaged, so only its start is taken", track + 1));
        }
        self.last_tick = self.last_tick.max(tick);
        self.track_names.push(name);
        Ok(())
    }
}
