//! Which audio devices there are, and which of them to play on.

use crate::desktop::gear_config;
use crate::error::{Error, Result};
use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{Device, Host};

/// What we call PipeWire's ALSA plug-in.
pub const PIPEWIRE: &str = "PipeWire";

/// ALSA prints its own complaints, at every attempt to reopen. They are caught while this is held.
pub fn hush_alsa() -> impl Sized {
    #[cfg(target_os = "linux")]
    alsa::Output::local_error_handler().ok()
}

fn named(device: Device) -> Option<(String, Device)> {
    Some((device.description().ok()?.name().to_string(), device))
}

pub fn names() -> Result<Vec<String>> {
    let _hushed = hush_alsa();
    let host = default_host();
    let usual = host.default_output_device().and_then(|device| device.id().ok());
    let label = |(name, device): (String, Device)| {
        if device.id().ok() == usual { format!("{name} (default)") } else { name }
    };
    Ok(host.output_devices().map_err(Error::new)?.filter_map(named).map(label).collect())
}

/// The device of that name, or else the system's own, with its name.
pub fn find(wanted: Option<&str>) -> Result<(String, Device)> {
    let Some(wanted) = wanted else {
        let usual = pipewire().or_else(|| default_host().default_output_device().and_then(named));
        return usual.ok_or_else(|| Error::new("the system has none"));
    };
    gear_config::choose(default_host().output_devices().map_err(Error::new)?.filter_map(named), wanted)
        .ok_or_else(|| Error::new(format!("none is called “{wanted}”; `chipgrid devices` lists them")))
}

/// PipeWire's ALSA plug-in, on a desktop that has made it the default. It is about 12 ms quicker than PipeWire's
/// PulseAudio layer, and gives the stream our name.
fn pipewire() -> Option<(String, Device)> {
    let names_a_server = std::env::var_os("PULSE_SERVER").is_some();
    // The plug-in can be installed where PipeWire is not running.
    if names_a_server || !dirs::runtime_dir()?.join("pipewire-0").exists() || !is_pipewire_recent() {
        return None;
    }
    let alsa = cpal::available_hosts().into_iter().find(|host| host.name() == "ALSA")?;
    let devices = cpal::host_from_id(alsa).ok()?.output_devices().ok()?;
    let mut defaults =
        devices.filter(|device| device.id().is_ok_and(|id| id.id() == "default")).filter_map(named);
    let (_, device) = defaults.find(|(name, _)| name.contains("PipeWire"))?;
    Some((PIPEWIRE.into(), device))
}

/// Before 0.3.85 the plug-in never lets cpal's thread sleep, which takes a whole core.
#[cfg(target_os = "linux")]
fn is_pipewire_recent() -> bool {
    type IsAtLeast = unsafe extern "C" fn(libc::c_int, libc::c_int, libc::c_int) -> bool;
    // SAFETY: the plug-in would load this library too. It stays loaded, and the type is that of its header.
    unsafe {
        let library = libc::dlopen(c"libpipewire-0.3.so.0".as_ptr(), libc::RTLD_LAZY);
        let check = if library.is_null() {
            library
        } else {
            libc::dlsym(library, c"pw_check_library_version".as_ptr())
        };
        !check.is_null() && std::mem::transmute::<*mut libc::c_void, IsAtLeast>(check)(0, 3, 85)
    }
}

#[cfg(not(target_os = "linux"))]
fn is_pipewire_recent() -> bool {
    false
}

fn default_host() -> Host {
    #[cfg(target_os = "linux")]
    make_pulse_cookie();
    cpal::default_host()
}

/// PipeWire refuses a client with no cookie, though any will do. PulseAudio's own library makes one likewise.
#[cfg(target_os = "linux")]
fn make_pulse_cookie() -> Option<()> {
    use std::io::{Read, Write};
    use std::os::unix::fs::OpenOptionsExt;
    let home = dirs::home_dir()?;
    let path = home.join(".config/pulse/cookie");
    let others = [std::env::var_os("PULSE_COOKIE").unwrap_or_default().into(), home.join(".pulse-cookie")];
    if path.exists() || others.iter().any(|other| other.exists()) {
        return None;
    }
    let mut cookie = [0; 256];
    std::fs::File::open("/dev/urandom").ok()?.read_exact(&mut cookie).ok()?;
    std::fs::create_dir_all(path.parent()?).ok()?;
    std::fs::File::options().write(true).create_new(true).mode(0o600).open(path).ok()?.write_all(&cookie).ok()
}
