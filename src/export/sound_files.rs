//! WAV, and the formats that ffmpeg makes from the same sound, with their stems.

use super::audio::Peaks;
use super::ffmpeg::Ffmpeg;
use super::options::SampleFormat;
use super::wav::WavFormat;
use super::{Export, Format, STANDARD_OUTPUT};
use crate::apu::Voice;
use crate::error::{Error, Result};
use crate::files::{self, Draft};
use std::io::Write;
use std::path::Path;

/// ffmpeg lowers the rate by itself for the other encoders, but not for this one.
const HIGHEST_VORBIS_RATE: u32 = 192_000;

impl Export<'_> {
    pub fn write_sound_files(&self, format: Format, out: &Path) -> Result<()> {
        let stems = Voice::ALL.into_iter().filter(|voice| {
            self.options.stems && (self.plan.performance.is_take() || self.song().kit.chip.has(*voice))
        });
        self.progress.expect_passes(1 + stems.clone().count() + usize::from(self.options.normalize));
        if out == Path::new(STANDARD_OUTPUT) {
            let unwritable = |cause: &std::io::Error| Error::io("write", Path::new("standard output"), cause);
            let peaks = self.write_wav(
                self.layout(),
                None,
                self.gain()?,
                &mut std::io::stdout().lock(),
                &unwritable,
            )?;
            self.warn_all(peaks.clipping(self.options.rate));
            return Ok(());
        }
        let mix = Draft::new(out, self.inputs)?;
        let gain = self.gain()?;
        self.warn_all(self.write_sound(format, None, gain, &mix)?.clipping(self.options.rate));
        let mut drafts = vec![mix];
        for voice in stems {
            let name =
                format!("{}-{}.{}", files::stem(out), voice.name().replace(' ', ""), files::ending(out));
            let stem = Draft::new(&out.with_file_name(name), self.inputs)?;
            if self.write_sound(format, Some(voice), gain, &stem)?.peak > 0.0 {
                drafts.push(stem);
            }
        }
        drafts.into_iter().try_for_each(Draft::commit)
    }

    pub fn layout(&self) -> WavFormat {
        WavFormat { rate: self.options.rate, channels: self.options.channels, format: self.options.format }
    }

    fn write_sound(&self, format: Format, only: Option<Voice>, gain: f32, draft: &Draft) -> Result<Peaks> {
        let vorbis_rate = self.options.rate.min(HIGHEST_VORBIS_RATE).to_string();
        let arguments: &[&str] = match format {
            Format::Flac if self.options.format == SampleFormat::S16 => &["-sample_fmt", "s16", "-f", "flac"],
            Format::Flac => &["-sample_fmt", "s32", "-f", "flac"],
            Format::Ogg => &["-c:a", "libvorbis", "-q:a", "7", "-ar", &vorbis_rate, "-f", "ogg"],
            Format::Mp3 => &["-c:a", "libmp3lame", "-q:a", "1", "-f", "mp3"],
            _ => {
                return self
                    .write_wav(self.layout(), only, gain, &mut draft.file(), &|cause| draft.failure(cause));
            }
        };
        let mut ffmpeg =
            Ffmpeg::start(&self.raw_sound_input("pipe:0".into()), arguments, self.song(), draft)?;
        let peaks = self.write_raw_sound(only, gain, |bytes| ffmpeg.feed(bytes))?;
        ffmpeg.finish().map(|()| peaks)
    }

    /// ffmpeg's arguments for reading what `write_raw_sound` writes.
    pub fn raw_sound_input(&self, source: std::ffi::OsString) -> Vec<std::ffi::OsString> {
        let rate = self.options.rate.to_string();
        let channels = self.options.channels.to_string();
        ["-f", "f32le", "-ar", &rate, "-ac", &channels, "-i"]
            .map(Into::into)
            .into_iter()
            .chain([source])
            .collect()
    }

    pub fn write_raw_sound(
        &self,
        only: Option<Voice>,
        gain: f32,
        write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Peaks> {
        self.write_samples(WavFormat { format: SampleFormat::F32, ..self.layout() }, only, gain, write)
    }

    fn write_samples(
        &self,
        layout: WavFormat,
        only: Option<Voice>,
        gain: f32,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Peaks> {
        let mut bytes = Vec::new();
        self.stream_sound(only, gain, |samples| {
            layout.encode(samples, &mut bytes);
            write(&bytes)
        })
    }

    fn write_wav(
        &self,
        layout: WavFormat,
        only: Option<Voice>,
        gain: f32,
        out: &mut dyn Write,
        failure: &dyn Fn(&std::io::Error) -> Error,
    ) -> Result<Peaks> {
        let mut write =
            |bytes: &[u8]| out.write_all(bytes).and_then(|()| out.flush()).map_err(|cause| failure(&cause));
        let frame = |time: crate::time::Exact| (time - self.plan.from).samples(layout.rate);
        let repeat = self.plan.repeat.map(|(start, end)| (frame(start), frame(end)));
        write(&layout.header(self.samples(), &self.song().title, &self.song().author, repeat))?;
        let peaks = self.write_samples(layout, only, gain, &mut write)?;
        write(layout.trailer(self.samples())).map(|()| peaks)
    }
}
