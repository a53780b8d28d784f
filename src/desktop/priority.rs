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
    /// In nanoseconds. An ordinary thread's is about ten times as long.
    const SHORT_SLICE: u64 = 200_000;

    /// A thread of ours, by its id, for another to raise.
    #[derive(Clone, Copy, PartialEq)]
    pub struct Thread(libc::pid_t);

    /// It never waits. Where it is refused, the thread keeps its usual priority.
    pub fn raise_this_thread() {
        let thread = Thread::current();
        thread.wake_promptly();
        if !thread.raise_directly() {
            std::thread::Builder::new().name("priority".into()).spawn(move || thread.ask_rtkit()).ok();
        }
    }

    impl Thread {
        pub fn current() -> Self {
            // SAFETY: it takes nothing and cannot fail.
            Self(unsafe { libc::syscall(libc::SYS_gettid) } as libc::pid_t)
        }

        /// Nothing, once the thread has ended.
        fn name(self) -> Option<String> {
            std::fs::read_to_string(format!("/proc/self/task/{}/comm", self.0)).ok()
        }

        fn all() -> impl Iterator<Item = Self> {
            let entries = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Self)
        }

        /// Itself, and those that a library has started from it, since they inherit its name.
        pub fn namesakes(self) -> Vec<Self> {
            let name = self.name();
            Self::all().filter(|thread| thread.name() == name).collect()
        }

        /// Those in which PipeWire's plug-in hands our samples to the server.
        pub fn of_pipewire() -> impl Iterator<Item = Self> {
            Self::all().filter(|thread| thread.name().is_some_and(|name| name.contains("data-loop")))
        }

        /// What anyone may ask for: since Linux 6.12, a thread with a short time slice goes ahead of a busy one
        /// as soon as it wakes. Older kernels ignore it.
        pub fn wake_promptly(self) {
            let Some(settings) = self.settings().filter(|now| now.sched_policy == libc::SCHED_OTHER as u32)
            else {
                return;
            };
            let settings = libc::sched_attr { sched_runtime: SHORT_SLICE, ..settings };
            // SAFETY: the settings carry their own size, and outlive the call.
            unsafe { libc::syscall(libc::SYS_sched_setattr, self.0, &raw const settings, 0) };
        }

        fn settings(self) -> Option<libc::sched_attr> {
            // SAFETY: they are plain numbers, and the kernel writes no more than the size that it is given.
            unsafe {
                let mut settings: libc::sched_attr = std::mem::zeroed();
                let size = size_of_val(&settings);
                (libc::syscall(libc::SYS_sched_getattr, self.0, &raw mut settings, size, 0) == 0)
                    .then_some(settings)
            }
        }

        /// It may wait for D-Bus. A thread that has ended needs nothing.
        pub fn raise(self) -> Result<()> {
            if self.is_raised() || self.raise_directly() {
                return Ok(());
            }
            self.ask_rtkit().or_else(|refusal| if self.name().is_some() { Err(refusal) } else { Ok(()) })
        }

        /// PipeWire raises its own thread, and higher than we would.
        fn is_raised(self) -> bool {
            self.settings().is_some_and(|settings| settings.sched_priority > 0)
        }

        /// Root may do this, and so may a user with an `rtprio` limit.
        fn raise_directly(self) -> bool {
            set_policy(self.0, libc::SCHED_RR, PRIORITY)
        }

        fn ask_rtkit(self) -> Result<()> {
            // rtkit makes the kernel signal a thread that works too long, and that would end the program.
            // SAFETY: the handler makes one system call, which is safe in a signal.
            unsafe { libc::signal(libc::SIGXCPU, step_down as *const () as libc::sighandler_t) };
            promote_thread_to_real_time(self.info()?, TURN_FRAMES, TURN_RATE).map(drop).map_err(Error::new)
        }

        /// The crate describes only the calling thread, but the bytes of that begin with the id.
        fn info(self) -> Result<RtPriorityThreadInfo> {
            let mut bytes = get_current_thread_info().map_err(Error::new)?.serialize();
            bytes[..size_of::<libc::pid_t>()].copy_from_slice(&self.0.to_ne_bytes());
            Ok(RtPriorityThreadInfo::deserialize(bytes))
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

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn the_crate_keeps_a_threads_id_where_we_put_it() {
            let own = get_current_thread_info().unwrap();
            assert!(Thread::current().info().unwrap() == own);
            assert!(Thread(1).info().unwrap() != own);
        }
    }
}
