//! Running the user's ffmpeg. No shell is involved, and no text of the user's is a whole argument.

use super::destination::{Output, unwritable};
use crate::error::{Error, Result, printable};
use crate::song::Song;
use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};

pub struct Ffmpeg {
    child: Child,
    /// A file, since a pipe that nobody drains would stall ffmpeg.
    complaints: File,
}

/// A path that ffmpeg cannot take for an option or for another protocol.
pub fn file_argument(file: &dyn Output) -> Result<OsString> {
    let path = file.temporary_path().ok_or_else(|| Error::new("ffmpeg can only write to a file on disk"))?;
    Ok(OsString::from_iter(["file:".as_ref(), path.as_os_str()]))
}

fn unstartable(cause: std::io::Error) -> Error {
    match cause.kind() {
        ErrorKind::NotFound => Error::new(
            "this format needs ffmpeg, which is not on the PATH; install it, or render a wav or a gif",
        ),
        _ => Error::new(format!("cannot run ffmpeg: {cause}")),
    }
}

fn failure(status: ExitStatus, said: &str) -> Error {
    Error::new(format!("ffmpeg failed ({status}): {}", said.trim()))
}

/// Each choice is an encoder's name and then its options. Gives the words of the first that this ffmpeg has.
pub fn choose_encoder(choices: &[&'static str]) -> Result<Vec<&'static str>> {
    let listing = Command::new("ffmpeg").args(["-hide_banner", "-encoders"]).stdin(Stdio::null()).output();
    let listing = listing.map_err(unstartable)?;
    if !listing.status.success() {
        return Err(failure(listing.status, &String::from_utf8_lossy(&listing.stderr)));
    }
    let listing = String::from_utf8_lossy(&listing.stdout);
    let has = |name: &str| listing.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
    let mut choices: Vec<Vec<&str>> =
        choices.iter().map(|choice| choice.split_whitespace().collect()).collect();
    if let Some(index) = choices.iter().position(|words| has(words[0])) {
        return Ok(choices.swap_remove(index));
    }
    let names: Vec<&str> = choices.iter().map(|words| words[0]).collect();
    Err(Error::new(format!(
        "this ffmpeg has no encoder for the format; install one that was built with {}",
        names.join(" or ")
    )))
}

impl Ffmpeg {
    pub fn start(inputs: &[OsString], output: &[&str], song: &Song, file: &dyn Output) -> Result<Self> {
        let complaints = tempfile::tempfile().map_err(unwritable)?;
        let mut command = Command::new("ffmpeg");
        command.args(["-hide_banner", "-loglevel", "error", "-nostdin", "-xerror", "-y"]).args(inputs);
        for (tag, text) in [("title", &song.settings.title), ("artist", &song.settings.author)]
            .into_iter()
            .filter(|tag| !tag.1.is_empty())
        {
            command
                .arg("-metadata")
                .arg(format!("{tag}={}", printable(text).chars().take(1000).collect::<String>()));
        }
        command.args(output).arg(file_argument(file)?);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(complaints.try_clone().map_err(unstartable)?);
        Ok(Self { child: command.spawn().map_err(unstartable)?, complaints })
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<()> {
        match self.child.stdin.as_mut().map(|input| input.write_all(bytes)) {
            Some(Ok(())) => Ok(()),
            _ => self.finish().and(Err(Error::new("ffmpeg stopped reading before the end"))),
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        self.child.stdin = None;
        let status =
            self.child.wait().map_err(|cause| Error::new(format!("lost track of ffmpeg: {cause}")))?;
        let mut said = Vec::new();
        let heard =
            self.complaints.rewind().and_then(|()| (&self.complaints).take(400).read_to_end(&mut said));
        let said = String::from_utf8_lossy(&said);
        // Some versions exit with 0 after failing to finish the file.
        if status.success() && heard.is_ok() && !said.contains("Error") {
            return Ok(());
        }
        Err(failure(status, &said))
    }
}

impl Drop for Ffmpeg {
    /// After a cancel or a failure, it must not go on writing a file that is about to be removed.
    fn drop(&mut self) {
        if self.child.kill().is_ok() {
            self.child.wait().ok();
        }
    }
}
