//! Real-time priority, asked for in the way that each system grants it to an ordinary user.

/// The longest that a thread expects to work without waiting: a tenth of a second.
const TURN_FRAMES: u32 = 4800;
const TURN_RATE: u32 = 48_000;

/// It never waits. Where it is refused, the thread keeps its usual priority.
#[cfg(not(target_os = "linux"))]
pub fn raise_this_thread() {
    // macOS takes this as the thread's period, so it is that of a small buffer.
    let frames = if cfg!(target_os = "macos") { TURN_FRAMES / 20 } else { TURN_FRAMES };
    let handle = audio_thread_priority::promote_current_thread_to_real_time(frames, TURN_RATE);
    // The priority is kept for as long as the thread lives.
    std::mem::forget(handle);
}

#[cfg(target_os = "linux")]
pub use linux::{Thread, raise_this_thread};

#[cfg(target_os = "linux")]
mod linux {
    use super::{TURN_FRAMES, TURN_RATE};
    use crate::error::{Error, Result};
    use audio_thread_priority::{RtPriorityThreadInfo, get_current_thread_info, promote_thread_to_real_time};

    const PRIORITY: i32 = 10;

    /// A thread of ours, for another to raise.
    #[derive(Clone, Copy)]
    pub struct Thread {
        id: libc::pid_t,
        info: RtPriorityThreadInfo,
    }

    /// It never waits. Where it is refused, the thread keeps its usual priority.
    pub fn raise_this_thread() {
        let Some(thread) = Thread::current() else { return };
        if !thread.raise_directly() {
            std::thread::Builder::new().name("priority".into()).spawn(move || thread.ask_rtkit()).ok();
        }
    }

    impl Thread {
        pub fn current() -> Option<Self> {
            // SAFETY: it takes nothing and cannot fail.
            let id = unsafe { libc::syscall(libc::SYS_gettid) } as libc::pid_t;
            Some(Self { id, info: get_current_thread_info().ok()? })
        }

        /// It may wait for D-Bus.
        pub fn raise(self) -> Result<()> {
            if self.raise_directly() { Ok(()) } else { self.ask_rtkit() }
        }

        /// Root may do this, and so may a user with an `rtprio` limit.
        fn raise_directly(self) -> bool {
            set_policy(self.id, libc::SCHED_RR, PRIORITY)
        }

        fn ask_rtkit(self) -> Result<()> {
            // rtkit makes the kernel signal a thread that works too long, and that would end the program.
            // SAFETY: the handler makes one system call, which is safe in a signal.
            unsafe { libc::signal(libc::SIGXCPU, step_down as *const () as libc::sighandler_t) };
            promote_thread_to_real_time(self.info, TURN_FRAMES, TURN_RATE).map(drop).map_err(Error::new)
        }
    }

    /// The kernel gives the signal to the thread that has run too long.
    extern "C" fn step_down(_signal: libc::c_int) {
        set_policy(0, libc::SCHED_OTHER | libc::SCHED_RESET_ON_FORK, 0);
    }

    fn set_policy(thread: libc::pid_t, policy: libc::c_int, priority: i32) -> bool {
        // SAFETY: the kernel's `sched_param` is one int, which outlives the call.
        unsafe { libc::syscall(libc::SYS_sched_setscheduler, thread, policy, &raw const priority) == 0 }
    }
}
