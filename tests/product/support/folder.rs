//! The binary, and outside programs, run in a temporary folder.

use super::{Picture, Sound, assert_mentions, song};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

pub const BINARY: &str = env!("CARGO_BIN_EXE_chipgrid");

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output();
        output.unwrap_or_else(|cause| panic!("cannot run {:?}: {cause}", command.get_program())).into()
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    /// Exit status 1, and a message with all of `phrases`.
    #[track_caller]
    pub fn is_refused(&self, phrases: &[&str]) {
        assert_eq!(self.code, Some(1), "expected a refusal with {phrases:?}: {}", self.stderr);
        assert_mentions(&self.stderr, phrases);
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds `song.toml`.
    pub fn with_song(settings: &str, grid: &str) -> Self {
        let folder = Self::new();
        folder.write_song(settings, grid);
        folder
    }

    pub fn write_song(&self, settings: &str, grid: &str) {
        self.write("song.toml", song(settings, grid));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// What a subfolder holds, hidden files too, in order.
    pub fn names(&self, subfolder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(subfolder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `arguments` is split at spaces.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn chipgrid(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(BINARY, arguments))
    }

    /// What an outside program prints. It must be installed, and succeed.
    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &str) -> String {
        Outcome::of(&mut self.command(program, arguments)).succeeds().stdout
    }

    /// Renders `song.toml` to a file, given with any options, and returns the warnings.
    #[track_caller]
    pub fn render(&self, output_and_options: &str) -> String {
        self.chipgrid(&format!("render song.toml -o {output_and_options}")).succeeds().stderr
    }

    /// `song.toml` as a WAV of floats.
    #[track_caller]
    pub fn listen(&self, options: &str) -> Sound {
        self.render(&format!("out.wav --format f32 {options}"));
        Sound::read(&self.path("out.wav"))
    }

    /// The screen of `song.toml` after some ticks.
    #[track_caller]
    pub fn look(&self, ticks: usize) -> Picture {
        self.render(&format!("out.png --scale 1 --ticks {ticks}"));
        Picture::read(&self.path("out.png"))
    }

    /// ffprobe's `format` and `streams`.
    #[track_caller]
    pub fn probe(&self, name: &str) -> serde_json::Value {
        let json = self.tool("ffprobe", &format!("-v error -show_format -show_streams -of json ./{name}"));
        serde_json::from_str(&json).unwrap()
    }
}
