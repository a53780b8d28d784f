//! An export's progress, which another thread can read, and cancel.

use crate::error::{Result, bail};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

const PARTS_A_PASS: usize = 1000;

#[derive(Default)]
pub struct Progress {
    cancelled: Arc<AtomicBool>,
    /// How many songs or sections it has, and how many passes each takes.
    pieces: AtomicUsize,
    passes: AtomicUsize,
    passes_done: AtomicUsize,
    parts_done: AtomicUsize,
    /// For a host that has no other thread from which to look.
    pub on_change: Option<fn(f64)>,
}

impl Progress {
    pub fn cancelled_by(cancelled: Arc<AtomicBool>) -> Self {
        Self { cancelled, ..Self::default() }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// From 0 to 1.
    pub fn done(&self) -> f64 {
        let parts = self.passes_done.load(Relaxed) * PARTS_A_PASS + self.parts_done.load(Relaxed);
        let passes = self.pieces.load(Relaxed).max(1) * self.passes.load(Relaxed).max(1);
        (parts as f64 / (passes * PARTS_A_PASS) as f64).min(1.0)
    }

    pub(super) fn expect_pieces(&self, pieces: usize) {
        self.pieces.store(pieces, Relaxed);
    }

    pub(super) fn expect_passes(&self, passes: usize) {
        self.passes.store(passes, Relaxed);
    }

    pub(super) fn finish_pass(&self) {
        self.parts_done.store(0, Relaxed);
        self.passes_done.fetch_add(1, Relaxed);
    }

    /// Notes how much of this pass is done. Fails once the export is cancelled.
    pub(super) fn report(&self, done: f64) -> Result<()> {
        let parts = (done.min(1.0) * PARTS_A_PASS as f64) as usize;
        if self.parts_done.load(Relaxed) != parts {
            self.parts_done.store(parts, Relaxed);
            self.on_change.iter().for_each(|tell| tell(self.done()));
        }
        self.check()
    }

    /// Fails once the export is cancelled.
    pub(super) fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            bail!("cancelled, and no file was changed");
        }
        Ok(())
    }
}
