//! Writing takes and WAVs as they are played. Each has a thread, so a slow disk cannot hold the sound up.

use super::Notice;
use crate::error::{Error, Result};
use crate::export::options::SampleFormat;
use crate::export::wav::WavFormat;
use crate::files;
use crate::take::{Entry, TakeWriter};
use crossbeam_channel::{Receiver, Sender};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

pub enum Piece {
    Entry(Entry),
    /// With its rate.
    Sound(Vec<f32>, u32),
}

pub struct Recorder {
    pub is_take: bool,
    pub pieces: Sender<Piece>,
}

impl Recorder {
    /// The thread ends, with the file complete, once the recorder is dropped. It gives whether all went well.
    pub fn create(
        path: &Path,
        inputs: &files::Inputs,
        notices: Sender<Notice>,
    ) -> Result<(Self, JoinHandle<bool>)> {
        let is_take = match files::ending(path).as_str() {
            "take" => true,
            "wav" => false,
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
            let written = if is_take {
                write_take(file, &received, &notices)
            } else {
                write_wavs(file, path.clone(), &received, &notices)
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
        Ok((Self { is_take, pieces }, thread))
    }
}

fn write_take(mut file: File, pieces: &Receiver<Piece>, notices: &Sender<Notice>) -> io::Result<()> {
    let mut writer = TakeWriter::default();
    for piece in pieces {
        if let Piece::Entry(entry) = piece {
            file.write_all(writer.lines(entry).as_bytes())?;
            for warning in writer.warnings.drain(..) {
                notices.send(Notice::Problem(warning)).ok();
            }
        }
    }
    file.sync_all()
}

/// A WAV has one rate and holds 4 GB, so past either the sound goes on in another file.
fn write_wavs(
    mut file: File,
    path: PathBuf,
    pieces: &Receiver<Piece>,
    notices: &Sender<Notice>,
) -> io::Result<()> {
    let mut layout = WavFormat { rate: super::device::USUAL_RATE, channels: 1, format: SampleFormat::S16 };
    let mut frames = 0;
    let mut bytes = Vec::new();
    file.write_all(&layout.header(0, "", "", None))?;
    for piece in pieces {
        let Piece::Sound(samples, rate) = piece else { continue };
        if frames > 0 && (rate != layout.rate || frames + samples.len() as u64 > layout.most_frames()) {
            let next = files::unused_name(files::folder_of(&path), &files::stem(&path), "wav");
            file = File::create(&next)?;
            frames = 0;
            file.write_all(&layout.header(0, "", "", None))?;
            notices.send(Notice::Info(format!("the recording goes on in {}", next.display()))).ok();
        }
        layout.rate = rate;
        layout.encode(&samples, &mut bytes);
        file.write_all(&bytes)?;
        // The header is kept true all along, so a crash leaves a file that opens.
        frames += samples.len() as u64;
        file.rewind()?;
        file.write_all(&layout.header(frames, "", "", None))?;
        file.seek(SeekFrom::End(0))?;
    }
    file.sync_all()
}
