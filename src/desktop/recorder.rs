//! Writing takes and WAVs as they are played. Each has a thread, so a slow disk cannot hold the sound up.

use super::audio::USUAL_RATE;
use crate::error::{Error, Result};
use crate::export::options::SampleFormat;
use crate::export::wav::WavFormat;
use crate::files;
use crate::player::{Medium, Notice, Overdub, Piece, RecordingId};
use crate::take::TakeWriter;
use crossbeam_channel::{Receiver, Sender};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

pub struct Recorder {
    pub id: RecordingId,
    pub medium: Medium,
    pub pieces: Sender<Piece>,
}

impl Recorder {
    /// The thread ends, with the file complete, once the recorder is dropped. It gives whether all went well.
    /// `overdub` is the take that is being played, if one is.
    pub fn create(
        id: RecordingId,
        path: &Path,
        overdub: Option<Overdub>,
        inputs: &files::Inputs,
        notices: Sender<Notice>,
    ) -> Result<(Self, JoinHandle<bool>)> {
        let medium = match files::ending(path).as_str() {
            "take" => Medium::Take,
            "wav" => Medium::Sound,
            _ => return Err(Error::new("a recording's name ends in .take or .wav").in_file(path.display())),
        };
        inputs.check(path)?;
        // A performance cannot be played again, so an earlier one is never overwritten.
        if path.is_file() {
            let aside = files::unused_name(files::folder_of(path), &files::stem(path), &files::ending(path));
            std::fs::rename(path, &aside).map_err(|cause| Error::io("move", path, &cause))?;
            notices
                .send(Notice::Info(format!("the earlier {} is now {}", path.display(), aside.display())))
                .ok();
        }
        let file = File::create(path).map_err(|cause| Error::io("write", path, &cause))?;
        let path = path.to_path_buf();
        let (pieces, received) = crossbeam_channel::unbounded();
        let thread = std::thread::spawn(move || {
            let written = match medium {
                Medium::Take => write_take(file, overdub, &received, &notices),
                Medium::Sound => write_wavs(file, path.clone(), &received, &notices),
            };
            let notice = match &written {
                Ok(()) => Notice::Info(format!("recorded {}", path.display())),
                Err(cause) => Notice::Problem(format!(
                    "the recording has stopped: {}",
                    Error::io("write", &path, cause)
                )),
            };
            notices.send(notice).ok();
            written.is_ok()
        });
        Ok((Self { id, medium, pieces }, thread))
    }
}

fn write_take(
    mut file: File,
    mut overdub: Option<Overdub>,
    pieces: &Receiver<Piece>,
    notices: &Sender<Notice>,
) -> io::Result<()> {
    let mut writer = TakeWriter::default();
    for piece in pieces {
        if let Piece::Entry(entry) = piece {
            let lines = match &mut overdub {
                Some(overdub) => overdub.lines(entry, &mut writer),
                None => writer.lines(entry),
            };
            file.write_all(lines.as_bytes())?;
            for warning in writer.warnings.drain(..) {
                notices.send(Notice::Problem(warning)).ok();
            }
        }
    }
    file.sync_all()
}

/// It is mono until its sides differ. A WAV has one rate and holds 4 GB, so past either the sound goes on in another file.
fn write_wavs(
    mut file: File,
    mut path: PathBuf,
    pieces: &Receiver<Piece>,
    notices: &Sender<Notice>,
) -> io::Result<()> {
    let mut format = WavFormat { rate: USUAL_RATE, channels: 1, format: SampleFormat::S16 };
    let mut frames = 0;
    let mut bytes = Vec::new();
    file.write_all(&format.header(0, "", "", None))?;
    for piece in pieces {
        let Piece::Sound(samples, rate) = piece else { continue };
        let channels = format.channels.max(1 + u16::from(samples.iter().any(|[left, right]| left != right)));
        let is_full = frames + samples.len() as u64 > WavFormat { channels, ..format }.most_frames();
        if frames > 0 && (rate != format.rate || is_full) {
            let next = files::unused_name(files::folder_of(&path), &files::stem(&path), "wav");
            file = File::create(&next)?;
            frames = 0;
            file.write_all(&format.header(0, "", "", None))?;
            notices.send(Notice::Info(format!("the recording goes on in {}", next.display()))).ok();
            path = next;
        }
        if channels > format.channels {
            format.channels = channels;
            drop(file);
            file = widen(&path, format, frames)?;
        }
        format.rate = rate;
        let kept: Vec<f32> = samples.iter().flat_map(|sides| &sides[..channels.into()]).copied().collect();
        bytes.clear();
        format.encode(&kept, &mut bytes);
        file.write_all(&bytes)?;
        // The header is kept true all along, so a crash leaves a file that opens.
        frames += samples.len() as u64;
        file.rewind()?;
        file.write_all(&format.header(frames, "", "", None))?;
        file.seek(SeekFrom::End(0))?;
    }
    file.sync_all()
}

/// Makes a mono recording stereo, and opens it at its end. The old file stays until the new one is whole.
fn widen(path: &Path, stereo: WavFormat, frames: u64) -> io::Result<File> {
    let header = stereo.header(frames, "", "", None);
    let mut old = io::BufReader::new(File::open(path)?);
    old.seek(SeekFrom::Start(header.len() as u64))?;
    let mut new =
        io::BufWriter::new(files::Draft::new(path, &files::Inputs::default()).map_err(io::Error::other)?);
    new.write_all(&header)?;
    let mut sample = [0; 2];
    for _ in 0..frames {
        old.read_exact(&mut sample)?;
        new.write_all([sample; 2].as_flattened())?;
    }
    drop(old);
    new.into_inner()?.commit().map_err(io::Error::other)?;
    let mut file = File::options().write(true).open(path)?;
    file.seek(SeekFrom::End(0))?;
    Ok(file)
}
