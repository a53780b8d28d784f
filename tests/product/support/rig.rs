//! A desktop of our own in a temporary folder: a PulseAudio server with a null sink, and an X server.

use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// A process that ends when this is dropped.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(
            command.spawn().unwrap_or_else(|cause| panic!("cannot run {:?}: {cause}", command.get_program())),
        )
    }

    pub fn signal(&self, signal: libc::c_int) {
        // SAFETY: the process is our own child, which has not been waited for.
        assert_eq!(unsafe { libc::kill(self.0.id() as libc::pid_t, signal) }, 0);
    }

    #[track_caller]
    pub fn ends_well(&mut self) {
        wait_until("the program ends", || self.0.try_wait().unwrap().is_some());
        assert!(self.0.wait().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Looks again and again, since files and other programs give no signal. The limit only ends a test that hangs.
#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(40), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The name of a JACK server, which is ours while its lock file is held.
///
/// JACK has room for only eight names on a machine, and forgets that of a killed server only when it is used again.
/// So each rig takes the first free one of a fixed series, rather than a new one.
pub struct JackName {
    pub name: String,
    #[allow(dead_code, reason = "the benchmarks only hold it")]
    pub lock: File,
}

impl JackName {
    fn claim() -> Self {
        // SAFETY: it takes nothing and cannot fail.
        let user = unsafe { libc::getuid() };
        for number in 0..1000 {
            let name = format!("chipgrid-tests-{number}");
            // Beside JACK's own registry, so that every run that shares it sees the lock.
            let lock = File::create(format!("/dev/shm/{name}.{user}.lock")).unwrap();
            match lock.try_lock() {
                Ok(()) => return Self { name, lock },
                Err(TryLockError::WouldBlock) => {}
                Err(cause) => panic!("cannot lock {name}: {cause}"),
            }
        }
        panic!("every name for a JACK server is taken");
    }
}

fn give_up_priority() -> std::io::Result<()> {
    const CAP_SYS_NICE: libc::c_ulong = 23;
    // SAFETY: the limit outlives the call. A user who may not drop the capability does not have it.
    unsafe {
        libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_NICE, 0, 0, 0);
        libc::setrlimit(libc::RLIMIT_RTPRIO, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    Ok(())
}

/// The PipeWire client that the scripts unpack. Where they have not, the system's is used.
const PIPEWIRE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/pipewire");

fn alsa_through_pipewire() -> String {
    let default = "pcm.!default { type pipewire hint { show on description 'PipeWire Media Server' } }";
    if fs::exists(PIPEWIRE).unwrap() {
        format!(
            "pcm_type.pipewire.lib '{PIPEWIRE}/libraries/alsa-lib/libasound_module_pcm_pipewire.so'\n{default}"
        )
    } else {
        default.into()
    }
}

fn use_unpacked_pipewire(command: &mut Command) {
    let folders = [
        ("LD_LIBRARY_PATH", "libraries"),
        ("PIPEWIRE_MODULE_DIR", "libraries/pipewire-0.3"),
        ("SPA_PLUGIN_DIR", "libraries/spa-0.2"),
        ("PIPEWIRE_CONFIG_DIR", "usr/share/pipewire"),
    ];
    if fs::exists(PIPEWIRE).unwrap() {
        command.envs(folders.map(|(name, folder)| (name, format!("{PIPEWIRE}/{folder}"))));
    }
}

pub struct Rig {
    pub jack: JackName,
    folder: tempfile::TempDir,
    pub display: String,
    pub x_server: Option<Running>,
    /// Its programs cannot raise their own priority, even when the tests run as root.
    pub is_unprivileged: bool,
    /// Where its programs find rtkit.
    pub system_bus: Option<String>,
}

impl Rig {
    pub fn new() -> Self {
        let rig = Self {
            jack: JackName::claim(),
            folder: tempfile::tempdir().unwrap(),
            display: String::new(),
            x_server: None,
            is_unprivileged: false,
            system_bus: None,
        };
        // With this, ALSA reaches our server or nothing, and never the machine's own sound card.
        fs::write(rig.path("asound.conf"), "pcm.!default { type pulse }").unwrap();
        fs::write(rig.path("cookie"), [7; 256]).unwrap();
        rig
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// A command that sees only this rig. `arguments` is split at spaces.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        let home = self.folder.path();
        command.args(arguments.split_whitespace()).current_dir(home).stdin(Stdio::null());
        command
            .envs(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME"].map(|name| (name, home)));
        command
            .env("PULSE_SERVER", format!("unix:{}", self.path("pulse.socket").display()))
            .env("PULSE_COOKIE", self.path("cookie"));
        let no_bus = format!("unix:path={}", self.path("none").display());
        command
            .env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", self.path("session-bus").display()))
            .env("DBUS_SYSTEM_BUS_ADDRESS", self.system_bus.as_ref().unwrap_or(&no_bus));
        if self.is_unprivileged {
            // SAFETY: it makes only two system calls.
            unsafe { command.pre_exec(give_up_priority) };
        }
        command
            .env("ALSA_CONFIG_PATH", self.path("asound.conf"))
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY");
        command
            .env("JACK_DEFAULT_SERVER", &self.jack.name)
            .env("JACK_NO_START_SERVER", "1")
            .env("JACK_NO_AUDIO_RESERVATION", "1");
        command.env("LC_ALL", "C.UTF-8");
        command
    }

    #[track_caller]
    pub fn run(&self, program: &str, arguments: &str) -> String {
        let output = self
            .command(program, arguments)
            .output()
            .unwrap_or_else(|cause| panic!("cannot run {program}: {cause}"));
        assert!(
            output.status.success(),
            "{program} {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// Its messages go to the file `messages`.
    pub fn chipgrid(&self, arguments: &str) -> Running {
        let mut command = self.command(env!("CARGO_BIN_EXE_chipgrid"), arguments);
        // A desktop names no server, and PipeWire's socket is where the program looks by itself.
        if self.path("pulse/native").exists() {
            use_unpacked_pipewire(command.env_remove("PULSE_SERVER"));
        }
        Running::start(command.stderr(File::create(self.path("messages")).unwrap()))
    }

    /// `sink` gives the null sink's rate, channels and format.
    pub fn start_sound(&self, sink: &str) -> Running {
        self.start_drowsy_sound(&format!("norewinds=1 {sink}"))
    }

    /// Left to its defaults, an idle null sink looks for a new stream only every two seconds.
    pub fn start_drowsy_sound(&self, sink: &str) -> Running {
        fs::remove_file(self.path("pulse.socket")).ok();
        // As on a desktop, it takes real-time priority where that is allowed.
        let options = "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm --realtime --high-priority";
        let socket = self.path("pulse.socket");
        let cookie = self.path("cookie");
        let mut command = self.command("pulseaudio", options);
        command.arg("-L").arg(format!("module-null-sink sink_name=stage {sink}"));
        command.arg("-L").arg(format!(
            "module-native-protocol-unix socket={} auth-cookie={}",
            socket.display(),
            cookie.display()
        ));
        let server = Running::start(command.stderr(Stdio::null()));
        let lists_the_sink = || {
            self.command("pactl", "list short sinks").output().is_ok_and(|listed| !listed.stdout.is_empty())
        };
        wait_until("PulseAudio is up", lists_the_sink);
        server
    }

    /// PipeWire, behind PulseAudio's socket and ALSA's default as on a desktop, with the same sink.
    pub fn start_pipewire(&self) -> Vec<Running> {
        let start =
            |program| Running::start(self.command(program, "").stdout(Stdio::null()).stderr(Stdio::null()));
        let address = format!("unix:{}", self.path("pulse.socket").display());
        fs::write(self.path("asound.conf"), alsa_through_pipewire()).unwrap();
        // So that a tap adds little to the times that it measures.
        let tap = "pulse.min.frag = 64/48000";
        // In a virtual machine it would otherwise work in steps of 21 ms, which a desktop does not.
        let settings = [
            ("pipewire", "context.properties = { vm.overrides = {} }".into()),
            (
                "pipewire-pulse",
                format!(
                    "pulse.properties = {{ vm.overrides = {{}} {tap} server.address = [ \"unix:native\" \"{address}\" ] }}"
                ),
            ),
        ];
        for (server, text) in settings {
            let folder = self.path(&format!("pipewire/{server}.conf.d"));
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("rig.conf"), text).unwrap();
        }
        for socket in ["session-bus", "pipewire-0", "pulse.socket", "pulse/native"] {
            fs::remove_file(self.path(socket)).ok();
        }
        let bus = format!("--session --nofork --address=unix:path={}", self.path("session-bus").display());
        let mut servers = vec![Running::start(&mut self.command("dbus-daemon", &bus))];
        wait_until("the bus is up", || self.path("session-bus").exists());
        servers.push(start("pipewire"));
        wait_until("PipeWire is up", || self.path("pipewire-0").exists());
        servers.extend([start("wireplumber"), start("pipewire-pulse")]);
        wait_until("its socket is there", || self.path("pulse.socket").exists());
        self.run("pactl", &format!("load-module module-null-sink sink_name=stage {FLOAT_SINK}"));
        wait_until("the sink is the default", || self.run("pactl", "get-default-sink").trim() == "stage");
        servers
    }

    /// The sink's left channel, as raw 32-bit floats on standard output.
    pub fn tap(&self, rate: u32, latency_ms: u32) -> Command {
        let format = format!(
            "--raw --format=float32le --channels=1 --channel-map=front-left --no-remix --rate={rate}"
        );
        self.command("parec", &format!("-d stage.monitor {format} --latency-msec={latency_ms}"))
    }

    pub fn record_sink(&self, rate: u32) -> Running {
        // PipeWire works in the steps of its most hurried client, which must not be the recorder.
        let latency_ms = if self.path("pipewire-0").exists() { 100 } else { 20 };
        let recorder =
            Running::start(self.tap(rate, latency_ms).stdout(File::create(self.path("sink.raw")).unwrap()));
        wait_until("the recording begins", || self.path("sink.raw").metadata().unwrap().len() > 0);
        recorder
    }

    pub fn recorded(&self) -> Vec<f32> {
        fs::read(self.path("sink.raw"))
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .map(|bytes| f32::from_le_bytes(*bytes))
            .collect()
    }

    /// An export of the rig's, as samples.
    pub fn rendered(&self, arguments: &str) -> Vec<f32> {
        self.run(env!("CARGO_BIN_EXE_chipgrid"), &format!("render {arguments} -o render.wav --format f32"));
        hound::WavReader::open(self.path("render.wav")).unwrap().into_samples().map(Result::unwrap).collect()
    }

    pub fn start_display(&mut self) {
        let mut command = self.command("Xvfb", "-displayfd 1 -screen 0 2400x1080x24 -nolisten tcp -noreset");
        let mut server = Running::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        self.display = format!(":{}", number.trim());
        self.x_server = Some(server);
    }

    /// Gives the keyboard to the window whose title starts so, and gives its number.
    pub fn focus(&self, title: &str) -> String {
        let window = self
            .run("timeout", &format!("30 xdotool search --sync --onlyvisible --name ^{title}"))
            .trim()
            .to_string();
        self.run("xdotool", &format!("windowfocus --sync {window}"));
        window
    }

    /// Keys by xdotool's names, with spaces between them.
    pub fn press(&self, keys: &str) {
        self.run("xdotool", &format!("key {keys}"));
    }

    pub fn type_text(&self, text: &str, delay_ms: u32) {
        assert!(
            self.command("xdotool", &format!("type --delay {delay_ms} --"))
                .arg(text)
                .status()
                .unwrap()
                .success()
        );
    }
}

pub fn from_first_sound(samples: &[f32]) -> &[f32] {
    let first = samples.iter().position(|sample| sample.abs() > 0.01).unwrap_or(samples.len());
    &samples[first..]
}

/// How many samples of `expected`, from its first sound on, `recorded` has in a row, and how many there are.
pub fn matching_samples(recorded: &[f32], expected: &[f32]) -> (usize, usize) {
    let expected = from_first_sound(expected);
    let pairs = from_first_sound(recorded).iter().zip(expected);
    let matching = pairs.take_while(|(heard, made)| **heard == made.clamp(-1.0, 0.999_999_9)).count();
    (matching, expected.len())
}

pub const FLOAT_SINK: &str = "rate=48000 channels=2 format=float32le";
