//! The thread that starts a thread for each attempt on a device, so that the synth thread never has to.

use super::device::{self, DeviceRequest, Feed};
use crate::desktop::clock::{self, SECOND};
use crate::error::Result;
use crate::player::Notice;
use crossbeam_channel::{Receiver, Sender};
use std::thread::JoinHandle;

/// Attempts on a frozen server never return. With this many stuck, the next is tried only rarely.
const MOST_STUCK: usize = 4;
const SLOW_RETRY: i64 = 30 * SECOND;

/// What to open, and where the outcome goes.
pub type Attempt = (DeviceRequest, Sender<Result<Feed>>);

pub fn run(wanted: &Receiver<Attempt>, notices: &Sender<Notice>) {
    let mut attempts: Vec<JoinHandle<()>> = Vec::new();
    let mut last_attempt = 0;
    for (number, (request, hand_over)) in wanted.iter().enumerate() {
        attempts.retain(|attempt| !attempt.is_finished());
        if attempts.len() >= MOST_STUCK && clock::now() - last_attempt < SLOW_RETRY {
            continue;
        }
        let notices = notices.clone();
        let serve = move || device::serve(&request, &hand_over, &notices);
        // A name of its own tells its stream's threads from another's.
        attempts.extend(std::thread::Builder::new().name(format!("device {number}")).spawn(serve));
        last_attempt = clock::now();
    }
}
