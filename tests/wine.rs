//! The Windows program, under Wine. `scripts/windows` builds it and runs this.

#[allow(dead_code, reason = "the product's tests use the rest")]
#[path = "product/support/rig.rs"]
mod rig;

use rig::{FLOAT_SINK, Rig, Running, from_first_sound, wait_until};
use std::fs;
use std::process::{Command, Stdio};

/// Rust's standard library needs a function that Wine 8 lacks.
const RANDOM_BYTES: &str = "int SystemFunction036(void *, unsigned);
int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count) & 255; }";

struct Wine(Rig);

impl Wine {
    fn start() -> Self {
        let mut rig = Rig::new();
        rig.start_display();
        let wine = Self(rig);
        assert!(wine.command("wineboot", "-i").status().unwrap().success());
        fs::write(wine.0.path("random.c"), RANDOM_BYTES).unwrap();
        let library = "wine/drive_c/windows/system32/bcryptprimitives.dll";
        wine.0.run("x86_64-w64-mingw32-gcc", &format!("-shared random.c -o {library}"));
        fs::copy(std::env::var("CHIPGRID_EXE").unwrap(), wine.0.path("chipgrid.exe")).unwrap();
        wine
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = self.0.command(program, arguments);
        command.env("WINEPREFIX", self.0.path("wine")).env("WINEDEBUG", "-all").stdout(Stdio::null());
        command.env("WINEDLLOVERRIDES", "mscoree=;mshtml=;winemenubuilder.exe=d");
        command
    }

    fn chipgrid(&self, arguments: &str) -> Running {
        Running::start(&mut self.command("wine", &format!("chipgrid.exe {arguments}")))
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        self.command("wineserver", "-k").status().ok();
    }
}

#[test]
fn it_renders_types_saves_and_plays() {
    let wine = Wine::start();
    let rig = &wine.0;
    let _server = rig.start_sound(FLOAT_SINK);

    wine.chipgrid("render first-light --bars 8 --format f32 -o windows.wav").ends_well();
    let linux = rig.rendered("first-light --bars 8");
    assert!(fs::read(rig.path("windows.wav")).unwrap() == fs::read(rig.path("render.wav")).unwrap());

    fs::write(rig.path("song.toml"), "grid = ''").unwrap();
    let mut editor = wine.chipgrid("song.toml");
    let window = rig.focus("Chipgrid");
    rig.run("xdotool", &format!("mousemove --window {window} 12 40 click 1"));
    rig.type_text("D4\r*P14C", 30);
    rig.press("Left Left alt+Up ctrl+s");
    wait_until("it is saved with the octave nudged", || rig.text("song.toml").contains("\n*P15C"));
    rig.press("alt+Return");
    wait_until("it fills the screen", || {
        rig.run("xdotool", &format!("getwindowgeometry {window}")).contains("2400x1080")
    });
    rig.focus("Chipgrid");
    rig.press("alt+F4");
    editor.ends_well();

    let _recorder = rig.record_sink(48_000);
    wine.chipgrid("play first-light --bars 2 --buffer 4096").ends_well();
    let recorded = rig.recorded();
    let pairs = from_first_sound(&recorded).iter().zip(from_first_sound(&linux));
    let matching = pairs.take_while(|(played, made)| (*played - *made).abs() < 1e-4).count();
    assert!(matching > 96_000, "only {matching} samples at the sink are the render's");
}
