//! All that runs in the device's callback. It only copies: no lock, no allocation, no waiting.

use cpal::{FromSample, Sample};
use ringbuf::traits::{Consumer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64};

/// What the callback tells the synth thread.
#[derive(Default)]
pub struct Playhead {
    pub calls: AtomicU64,
    pub underruns: AtomicU64,
    /// Calls that came after the device must have run dry. Sound servers do not report those.
    pub late_calls: AtomicU64,
    /// The most frames that one call has asked for.
    pub largest_call: AtomicU64,
    /// When the ring's first sample was, or will be, heard, in nanoseconds on the live clock.
    pub first_heard: AtomicI64,
    pub has_started: AtomicBool,
    pub has_failed: AtomicBool,
}

pub struct Callback {
    ring: HeapCons<f32>,
    playhead: Arc<Playhead>,
    rate: u32,
    channels: usize,
    frames_taken: u64,
    runs_dry_at: i64,
}

impl Callback {
    /// The ring holds four seconds, as some devices start by asking for two.
    pub fn new(rate: u32, channels: usize) -> (Self, HeapProd<f32>, Arc<Playhead>) {
        let (producer, ring) = HeapRb::new(4 * rate as usize).split();
        let playhead = Arc::new(Playhead::default());
        (
            Self {
                ring,
                playhead: playhead.clone(),
                rate,
                channels: channels.max(1),
                frames_taken: 0,
                runs_dry_at: i64::MAX,
            },
            producer,
            playhead,
        )
    }

    fn nanoseconds(&self, frames: u64) -> i64 {
        super::clock::nanoseconds(frames, self.rate.into())
    }

    /// The first frame of `out` will be heard `latency` after `now`.
    pub fn fill<T: Sample + FromSample<f32>>(&mut self, out: &mut [T], now: i64, latency: i64) {
        let playhead = &self.playhead;
        let wanted = (out.len() / self.channels) as u64;
        out.fill(T::EQUILIBRIUM);
        playhead.calls.fetch_add(1, Relaxed);
        // Until the ring has first been filled, its being empty is no underrun.
        if !playhead.has_started.load(Relaxed) {
            return;
        }
        let mut taken = 0;
        for (frame, sample) in out.chunks_exact_mut(self.channels).zip(self.ring.pop_iter()) {
            // On a surround device, only the front pair plays.
            frame[..self.channels.min(2)].fill(T::from_sample(sample.clamp(-1.0, 0.999_999_9)));
            taken += 1;
        }
        playhead.first_heard.store(now + latency - self.nanoseconds(self.frames_taken), Relaxed);
        let largest = playhead.largest_call.fetch_max(wanted, Relaxed).max(wanted);
        playhead.late_calls.fetch_add(u64::from(now > self.runs_dry_at), Relaxed);
        // Some hosts report no latency, but each keeps at least a call in hand.
        self.runs_dry_at = now + latency.max(self.nanoseconds(largest)) + self.nanoseconds(wanted);
        playhead.underruns.fetch_add(u64::from(taken < wanted), Relaxed);
        self.frames_taken += taken;
    }
}
