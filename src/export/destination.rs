//! Where an export's bytes go. A format asks for a writer, and knows nothing of disks.

use crate::error::{Error, Result};
use crate::files::{self, Draft, Inputs};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

pub trait Destination {
    /// Opens the export's own file, or with a suffix such as "-noise" one beside it.
    fn create(&self, suffix: &str) -> Result<Box<dyn Output>>;
    fn name(&self) -> &Path;
}

/// Files beside another destination's, whose names all have a suffix more.
pub(super) struct Beside<'a>(pub &'a dyn Destination, pub String);

impl Destination for Beside<'_> {
    fn create(&self, suffix: &str) -> Result<Box<dyn Output>> {
        self.0.create(&format!("{}{suffix}", self.1))
    }

    fn name(&self) -> &Path {
        self.0.name()
    }
}

/// A file being written. Dropped before `commit`, it leaves no trace.
pub trait Output: Write + Seek {
    fn commit(self: Box<Self>) -> Result<()>;

    /// Says how many bytes it will have.
    fn reserve(&self, _bytes: u64) {}

    /// Where another program can write it instead, if that is possible.
    fn temporary_path(&self) -> Option<&Path> {
        None
    }
}

/// A file on disk, which is none of the inputs.
pub struct OnDisk<'a> {
    pub path: &'a Path,
    pub inputs: &'a Inputs,
}

impl Destination for OnDisk<'_> {
    fn name(&self) -> &Path {
        self.path
    }

    fn create(&self, suffix: &str) -> Result<Box<dyn Output>> {
        let path = match suffix {
            "" => self.path.to_path_buf(),
            _ => self.path.with_file_name(format!(
                "{}{suffix}.{}",
                files::stem(self.path),
                files::ending(self.path)
            )),
        };
        Ok(Box::new(Draft::new(&path, self.inputs)?))
    }
}

impl Output for Draft {
    fn commit(self: Box<Self>) -> Result<()> {
        Draft::commit(*self)
    }

    /// A disk is quicker to write when it finds the room in one go. If it cannot, the writes will tell.
    #[cfg(feature = "desktop")]
    fn reserve(&self, bytes: u64) {
        fs4::FileExt::allocate(self.file(), bytes).ok();
    }

    fn temporary_path(&self) -> Option<&Path> {
        Some(Draft::temporary_path(self))
    }
}

pub struct StandardOutput;

impl Destination for StandardOutput {
    fn name(&self) -> &Path {
        Path::new("standard output")
    }

    fn create(&self, _: &str) -> Result<Box<dyn Output>> {
        Ok(Box::new(Self))
    }
}

impl Write for StandardOutput {
    /// A player at the pipe's other end must not be kept waiting for a line's end.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write_all(bytes)?;
        self.flush().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

impl Seek for StandardOutput {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

impl Output for StandardOutput {
    fn commit(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

/// The caller adds the file's name.
pub(super) fn unwritable(cause: io::Error) -> Error {
    Error::failed_to("write", &cause)
}
