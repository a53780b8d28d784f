//! Where the samples go: a device while there is one, and otherwise nowhere, at the wall clock's pace.

use super::device::{self, DeviceRequest, Feed, USUAL_RATE};
use crate::desktop::clock::{self, MILLISECOND, SECOND};
use crate::desktop::gear_config::BUFFERS;
use crate::error::{Error, Result};
use crate::player::Notice;
use crossbeam_channel::{Receiver, Sender};
use ringbuf::traits::{Observer, Producer};
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;

/// The song waits this long for its first device, so that its first notes are not lost.
const FIRST_WAIT: i64 = 1500 * MILLISECOND;
const RETRY: i64 = 400 * MILLISECOND;
/// Attempts on a frozen server never return. With this many stuck, the next is tried only rarely.
const MOST_STUCK: usize = 4;
const SLOW_RETRY: i64 = 30 * SECOND;
const SILENT_DEVICE: i64 = 250 * MILLISECOND;
/// An idle sink can take a stream's first calls at once, and then sleep on for two seconds.
const WAKING_DEVICE: i64 = 2250 * MILLISECOND;
const FIRST_CALLS: u64 = 8;
/// How far ahead of the wall clock the song runs with no device.
const SILENT_LEAD: i64 = 20 * MILLISECOND;
/// The ring holds this much more than a call takes, and half as much again after each underrun.
const FIRST_MARGIN: i64 = 5 * MILLISECOND;
const LARGEST_MARGIN: i64 = 150 * MILLISECOND;
const MANY_UNDERRUNS: u64 = 5;

/// A running stream, and its counts when they were last read.
struct OpenStream {
    feed: Feed,
    calls: u64,
    last_call: i64,
    underruns: u64,
    /// The first call after a rest looks late but is no dropout, so it is counted here in advance.
    late_calls: u64,
    resting_since: Option<i64>,
}

pub struct AudioOutput {
    request: DeviceRequest,
    open: Option<OpenStream>,
    attempts: Vec<JoinHandle<()>>,
    last_attempt: i64,
    opened: (Sender<Result<Feed>>, Receiver<Result<Feed>>),
    notices: Sender<Notice>,
    has_said_silent: bool,
    has_advised: bool,
    margin: i64,
    pub rate: u32,
    pub underruns: u64,
    /// When frame 0 is heard, and how many frames have been pushed since.
    first_heard: i64,
    pushed: u64,
}

impl AudioOutput {
    pub fn new(request: DeviceRequest, notices: Sender<Notice>) -> Self {
        let mut output = Self {
            request,
            open: None,
            attempts: Vec::new(),
            last_attempt: clock::now() - SLOW_RETRY,
            opened: crossbeam_channel::unbounded(),
            notices,
            has_said_silent: false,
            has_advised: false,
            margin: FIRST_MARGIN,
            rate: USUAL_RATE,
            underruns: 0,
            first_heard: 0,
            pushed: 0,
        };
        output.try_to_open();
        let first = output.opened.1.recv_timeout(clock::until(clock::now() + FIRST_WAIT));
        output.fall_silent();
        output.take(first.unwrap_or_else(|_| Err(Error::new("it does not answer"))));
        output
    }

    pub fn is_silent(&self) -> bool {
        self.open.is_none()
    }

    pub fn change_device(&mut self, name: Option<String>) {
        self.request.device = name;
        self.has_said_silent = false;
        self.last_attempt = clock::now() - SLOW_RETRY;
        // An attempt that is under way was for the old device.
        self.opened = crossbeam_channel::unbounded();
        self.fall_silent();
    }

    /// Holds the stream still, and the song's time with it, or lets both go on. Gives whether it is resting.
    pub fn rest(&mut self, rests: bool) -> bool {
        let Some(open) = self.open.as_mut().filter(|open| open.feed.can_rest) else { return false };
        if rests != open.resting_since.is_some() {
            let now = clock::now();
            self.first_heard += now - open.resting_since.unwrap_or(now);
            open.resting_since = rests.then_some(now);
            open.last_call = now;
            open.late_calls = open.feed.playhead.late_calls.load(Relaxed) + 1;
            open.feed.rest_requests.send(rests).ok();
        }
        rests
    }

    fn nanoseconds(&self, frames: u64) -> i64 {
        clock::nanoseconds(frames, self.rate.into())
    }

    /// When the next frame to be pushed will be heard.
    pub fn next_heard(&self) -> i64 {
        self.first_heard + self.nanoseconds(self.pushed)
    }

    fn try_to_open(&mut self) {
        self.attempts.retain(|attempt| !attempt.is_finished());
        let pause = if self.attempts.len() < MOST_STUCK { RETRY } else { SLOW_RETRY };
        if clock::now() - self.last_attempt >= pause {
            let request = self.request.clone();
            let hand_over = self.opened.0.clone();
            self.attempts.extend(
                std::thread::Builder::new()
                    .name("device".into())
                    .spawn(move || device::serve(&request, &hand_over)),
            );
            self.last_attempt = clock::now();
        }
    }

    fn take(&mut self, opened: Result<Feed>) {
        match opened {
            _ if self.open.is_some() => {}
            Ok(feed) => {
                if self.has_said_silent {
                    self.has_said_silent = false;
                    self.notices.send(Notice::Info(format!("the sound is back, on {}", feed.name))).ok();
                }
                self.rate = feed.rate;
                self.request.rate = Some(feed.rate);
                self.pushed = 0;
                self.first_heard = clock::now() + SILENT_LEAD;
                self.open = Some(OpenStream {
                    feed,
                    calls: 0,
                    last_call: clock::now(),
                    underruns: 0,
                    late_calls: 0,
                    resting_since: None,
                });
            }
            Err(cause) => self.say_silent(format!("no audio device: {cause}")),
        }
    }

    fn say_silent(&mut self, why: String) {
        if !self.has_said_silent {
            self.has_said_silent = true;
            let why = why.trim_end_matches('.');
            self.notices.send(Notice::Problem(format!("{why}; playing silently until there is one"))).ok();
        }
    }

    fn fall_silent(&mut self) {
        self.open = None;
        self.pushed = 0;
        self.first_heard = clock::now() + SILENT_LEAD;
    }

    /// Watches the device, and looks for one when there is none. Call it often.
    pub fn tend(&mut self) {
        while let Ok(opened) = self.opened.1.try_recv() {
            self.take(opened);
        }
        let now = clock::now();
        let call = self.nanoseconds(self.call_frames());
        let Some(open) = &mut self.open else {
            // After the machine has slept, the song goes on from where it was rather than racing to catch up.
            if now - self.next_heard() > SECOND {
                self.fall_silent();
            }
            return self.try_to_open();
        };
        let playhead = &open.feed.playhead;
        let calls = playhead.calls.load(Relaxed);
        let underruns = playhead.underruns.load(Relaxed);
        let first_heard = playhead.first_heard.load(Relaxed);
        if calls != open.calls {
            open.calls = calls;
            open.last_call = now;
            // Each reading is a little off, so only a large change is taken at once.
            let error = if first_heard == 0 { 0 } else { first_heard - self.first_heard };
            self.first_heard += if error.abs() > 10 * MILLISECOND || calls < FIRST_CALLS {
                error
            } else {
                error / (calls as i64).min(64)
            };
        }
        if underruns > open.underruns {
            self.underruns += underruns - open.underruns;
            open.underruns = underruns;
            self.margin = (self.margin * 3 / 2).min(LARGEST_MARGIN);
        }
        let late_calls = playhead.late_calls.load(Relaxed).max(open.late_calls);
        self.underruns += late_calls - open.late_calls;
        open.late_calls = late_calls;
        if self.underruns >= MANY_UNDERRUNS && !self.has_advised {
            self.has_advised = true;
            let larger = (4 * i64::from(self.request.buffer)).min(*BUFFERS.end());
            let advice = format!("the sound is dropping out; try --buffer {larger}");
            self.notices.send(Notice::Problem(advice)).ok();
        }
        let patience = if calls < FIRST_CALLS { WAKING_DEVICE } else { SILENT_DEVICE };
        let has_frozen = open.resting_since.is_none() && now - open.last_call > patience.max(3 * call);
        if playhead.has_failed.load(Relaxed) || has_frozen {
            self.fall_silent();
            self.say_silent("the audio device has stopped".into());
        }
    }

    fn call_frames(&self) -> u64 {
        self.open.as_ref().map_or(0, |open| {
            open.feed.playhead.largest_call.load(Relaxed).max(2 * u64::from(self.request.buffer))
        })
    }

    pub fn wants_more(&self) -> bool {
        let Some(open) = &self.open else { return self.next_heard() < clock::now() + SILENT_LEAD };
        let ring = &open.feed.ring;
        let wanted = self.nanoseconds(self.call_frames()) + self.margin;
        let wants_more = self.nanoseconds(ring.occupied_len() as u64) < wanted
            && ring.vacant_len() >= crate::apu::BLOCK_SAMPLES;
        open.feed.playhead.has_started.fetch_or(!wants_more, Relaxed);
        wants_more
    }

    pub fn push(&mut self, samples: &[f32]) {
        if let Some(open) = &mut self.open {
            open.feed.ring.push_slice(samples);
        }
        self.pushed += samples.len() as u64;
    }
}
