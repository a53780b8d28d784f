//! The song file: reading, checking, explaining and rewriting it.

mod arrangement;
mod assets;
pub mod bundled;
mod dialect;
pub mod explain;
mod read;
pub mod rewrite;
mod schema;
mod source;

pub use arrangement::{Action, Arrangement};
pub use schema::{SETTINGS, Setting, toml_error};
pub use source::{Files, Form, Home, LARGEST_SONG, Source};

use crate::apu::Filter;
use crate::error::{Error, Result};
use crate::eval::{self, Art, Dialect, Survey};
use crate::files;
use crate::grid::Grid;
use crate::sound::Kit;
use crate::sound::band::{CHANNELS, Route};
use crate::time::{Meter, Tempo};
use std::ops::RangeInclusive;
use std::path::Path;

pub const SEEDS: RangeInclusive<u32> = 0..=u32::MAX;

/// A song that has been read and checked, with its samples and maps. Playing never changes it.
#[derive(Clone, Debug)]
pub struct Song {
    pub(crate) source: Source,
    pub(crate) title: String,
    pub(crate) author: String,
    pub(crate) tempo: Tempo,
    pub(crate) meter: Meter,
    pub(crate) bars: u32,
    /// By `bars` or by a schedule, rather than by default.
    pub(crate) states_its_length: bool,
    pub(crate) ticks: u64,
    /// The tick that follows the last one.
    pub(crate) loop_tick: Option<u64>,
    pub(crate) seed: u64,
    pub(crate) gain: f64,
    pub(crate) filter: Filter,
    pub(crate) dialect: Dialect,
    pub(crate) grid: Grid,
    pub(crate) kit: Kit,
    pub(crate) art: Art,
    pub(crate) routes: [Route; CHANNELS],
    pub(crate) arrangement: Arrangement,
    /// The grid's size in the file, before it was padded.
    written_size: (usize, usize),
    /// The line of the file that holds row 0.
    first_line: usize,
    file_warnings: Vec<Error>,
}

impl Song {
    /// Opens a `.toml`, `.txt`, `.grid` or `.orca` file, or a built-in song by its name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (source, home) = Source::open(path.as_ref())?;
        Self::read(&source, &home)
    }

    /// Reads the text of a song file. It has no folder, so it cannot name samples or maps.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::read(&Source::new("song", Form::Toml, files::decode(text.as_bytes())), &Home::Nowhere)
    }

    pub(crate) fn read(source: &Source, home: &Home) -> Result<Self> {
        read::read(source, home).map_err(|error| error.in_file(&source.name))
    }

    /// What is probably a mistake, though the song plays.
    pub fn warnings(&self) -> Vec<Error> {
        let in_grid = eval::mistakes(&self.survey(), &self.kit, &self.art).into_iter();
        let in_grid =
            in_grid.map(|(place, cause)| Error::new(cause).at(self.first_line + place.y, place.x + 1));
        self.file_warnings
            .iter()
            .cloned()
            .chain(in_grid)
            .map(|warning| warning.in_file(&self.source.name))
            .collect()
    }

    pub(crate) fn file_warnings(&self) -> &[Error] {
        &self.file_warnings
    }

    pub(crate) fn survey(&self) -> Survey {
        Survey::new(&self.grid, self.dialect, None, &self.kit, &self.art)
    }

    /// The title, or else the file's name.
    pub(crate) fn display_name(&self) -> String {
        if self.title.is_empty() { files::stem(Path::new(&self.source.name)) } else { self.title.clone() }
    }
}
