//! The screen at one moment. It is painted when it is first looked at, so the thread that makes the sound never does it.

use super::sequencer::Sequencer;
use crate::apu::Voice;
use crate::picture::{Clock, HEIGHT, Motion, Picture, Screen, Tone, Tones, WIDTH, Wave, frame_start};
use crate::song::Song;
use crate::sound::{SequenceKind, tuning};
use crate::time::{CPU_HZ, Cycle, Tempo};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::sync::{Arc, OnceLock};

struct Scene {
    screen: Arc<Screen>,
    song: Arc<Song>,
    time: f64,
    tones: Tones,
}

pub struct Frame {
    /// None for one that arrived already painted.
    scene: Option<Scene>,
    painted: OnceLock<Box<Picture>>,
}

impl Frame {
    pub fn picture(&self) -> &Picture {
        self.painted.get_or_init(|| {
            let scene = self.scene.as_ref().expect("a frame has a scene or a picture");
            Box::new(scene.screen.picture(scene.time, &scene.song.art, &scene.tones))
        })
    }
}

impl Serialize for Frame {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let picture = self.picture();
        (&picture.pixels[..], picture.palette).serialize(to)
    }
}

impl<'de> Deserialize<'de> for Frame {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (pixels, palette) = <(Vec<u8>, _)>::deserialize(from)?;
        let pixels: [u8; WIDTH * HEIGHT] =
            pixels.try_into().map_err(|_| de::Error::custom("the picture is not one of the screen"))?;
        Ok(Self { scene: None, painted: Box::new(Picture { pixels, palette }).into() })
    }
}

impl Sequencer {
    pub(super) fn begin_picture(&mut self) {
        let state = &mut self.state;
        let meter = self.song.meter;
        let tempo = Tempo { swing: state.pair_swing, ..state.tempo };
        let clock = Clock {
            is_smooth: self.song.settings.motion == Motion::Smooth,
            played: state.played,
            t: state.t,
            began: state.now,
            cycles_a_tick: CPU_HZ as f64 * 60.0 / tempo.bpm.value() / meter.ticks_per_beat as f64,
            lateness: tempo.lateness(1),
            ticks_per_beat: meter.ticks_per_beat,
            ticks_per_bar: meter.ticks_per_bar(),
        };
        state.screen.begin_tick(clock, self.song.kit.has_tunes(), &self.song.art);
    }

    /// Tells apart the frames within a tick. It stays the same while nothing moves.
    pub fn frame_time(&self) -> f64 {
        self.time_at(frame_start(self.state.now))
    }

    pub fn time_at(&self, cycle: Cycle) -> f64 {
        let screen = &self.state.screen;
        if screen.is_moving() { screen.clock().time_at(cycle) } else { screen.clock().start() }
    }

    pub fn picture_at(&self, time: f64) -> Picture {
        if self.state.transitions.is_black {
            return Picture::BLACK;
        }
        self.state.screen.picture(time, &self.song.art, &self.tones())
    }

    pub fn picture(&self) -> Picture {
        self.picture_at(self.frame_time())
    }

    /// `last` is a frame since which no operator has run, if there is one.
    pub(super) fn frame(&self, last: Option<&Arc<Frame>>) -> Arc<Frame> {
        if self.state.transitions.is_black {
            return Arc::new(Frame { scene: None, painted: Box::new(Picture::BLACK).into() });
        }
        let time = self.frame_time();
        let screen = match last.and_then(|frame| Some((frame, frame.scene.as_ref()?))) {
            Some((frame, scene)) if scene.time == time => return frame.clone(),
            Some((_, scene)) => scene.screen.clone(),
            None => Arc::new(self.state.screen.clone()),
        };
        let scene = Scene { screen, song: self.song.clone(), time, tones: self.tones() };
        Arc::new(Frame { scene: Some(scene), painted: OnceLock::new() })
    }

    fn tones(&self) -> Tones {
        let driver = &self.state.driver;
        let kit = &self.song.kit;
        Voice::ALL.map(|voice| {
            let Some(sounding) = driver.sounding(voice).filter(|_| driver.audible(voice)) else {
                return Tone::default();
            };
            let note = &sounding.note;
            let settled_duty = kit.playable(note.instrument).lane(SequenceKind::Duty).values.last();
            let duty = note.duty.map_or(settled_duty.map_or(2, |duty| *duty as usize), usize::from);
            let pitched = tuning::frequency(sounding.sliding_pitch(self.state.now));
            let (wave, hertz) = match voice {
                Voice::TRIANGLE => (Wave::Triangle, pitched),
                Voice::SAW => (Wave::Saw, pitched),
                Voice::NOISE => (Wave::Noise, 8000.0 * libm::exp2(f64::from(-note.pitch) / 2.5)),
                Voice::SAMPLE => (Wave::Noise, 200.0),
                _ => (Wave::Pulse([0.125, 0.25, 0.5, 0.75][duty % 4]), pitched),
            };
            Tone { wave, hertz, level: f64::from(driver.loudness(voice, kit, self.state.now)) / 15.0 }
        })
    }
}
