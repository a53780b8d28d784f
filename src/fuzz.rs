//! Each parser gets mangled copies of good input, and what it accepts is then used. Nothing may panic.
//!
//! `CHIPGRID_FUZZ_ROUNDS` makes it run longer, and `CHIPGRID_FUZZ_SEED` makes it try other input.

use crate::command::Timed;
use crate::desktop::{Config, osc};
use crate::engine::{Engine, Input, Sequencer, Wants};
use crate::files;
use crate::picture::tilemap::{Map, Scenery};
use crate::song::{Home, Song, bundled, link, rewrite::Text, snippet};
use crate::sound::recording;
use crate::take;
use crate::time::CPU_HZ;
use std::path::Path;
use std::sync::Arc;

const PIECES: &[&str] = &[
    "0",
    "1",
    "-1",
    "35",
    "36",
    "255",
    "256",
    "65536",
    "4294967295",
    "18446744073709551615",
    "-2147483648",
    "1e999",
    "nan",
    "0.5",
    "\n",
    " ",
    "\"",
    "'''",
    "[",
    "]",
    "{",
    "}",
    "#",
    "|",
    "/",
    ":",
    "@bar",
    "=",
    ".",
    "-",
    "é",
    "♪",
    "\0",
    "\t",
    "hv",
    "null",
    "true",
];

fn mangle(random: &mut fastrand::Rng, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..4) {
        // Headers are short, and would otherwise hardly ever be hit.
        let reach = if random.bool() { bytes.len() } else { bytes.len().min(300) };
        let at = random.usize(..=reach);
        let end = (at + random.usize(..6)).min(bytes.len());
        let number =
            bytes[at..].iter().position(u8::is_ascii_digit).map_or(bytes.len(), |offset| at + offset);
        let number = number..number + bytes[number..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1 => drop(bytes.splice(at..end, [random.u8(..)])),
            2 => drop(
                bytes.splice(at..at, original.iter().copied().skip(random.usize(..=original.len())).take(80)),
            ),
            3 | 4 => drop(bytes.splice(at..end, random.choice(PIECES).unwrap().bytes())),
            _ => drop(bytes.splice(number, random.choice(&PIECES[..14]).unwrap().bytes())),
        }
    }
    bytes
}

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().unwrap())
}

pub fn random() -> fastrand::Rng {
    fastrand::Rng::with_seed(setting("CHIPGRID_FUZZ_SEED", 1))
}

pub fn rounds() -> u64 {
    setting("CHIPGRID_FUZZ_ROUNDS", 100)
}

/// `try_it` says whether the input was accepted. `weight` scales the rounds to the parser's speed.
fn fuzz(originals: &[&[u8]], weight: u64, try_it: impl Fn(&[u8]) -> bool + std::panic::RefUnwindSafe) {
    let mut random = random();
    assert!(originals.iter().all(|original| try_it(original)), "the originals must be good");
    for round in 0..weight * rounds() {
        let original = random.choice(originals).unwrap();
        let input = mangle(&mut random, original);
        let outcome = std::panic::catch_unwind(|| try_it(&input));
        assert!(
            outcome.is_ok(),
            "round {round} panicked on:\n{}",
            String::from_utf8_lossy(&input[..input.len().min(6000)])
        );
    }
}

fn bundled_file(name: &str) -> &'static [u8] {
    bundled::read(Path::new(name)).unwrap()
}

const FORMAT_2: &[u8] = b"format = 2\norder = 'a:1 | ab'\ngrid = '''\n]a\n`0z|CE|\nE0l9.E1p3\n]b\nD1\n*O111a...2\n*;set:a:1'''\n\
    [mix]\npan = '0z'\necho = '9'\necho_ticks = 1\nfeedback = 80\n[instruments.z]\nvolume = '9'\n[[cues]]\nbar = 1\ndo = 'level:-9:1'";

#[test]
fn zips() {
    let (_, zip) = Song::open("fern-valley").unwrap().source.as_one_file().unwrap();
    fuzz(&[&zip], 10, |bytes| {
        crate::song::bundle::read(bytes).and_then(|source| Song::read(&source, &Home::Nowhere)).is_ok()
    });
}

/// The checksum would refuse nearly all damage, so it is what the link holds that is mangled too.
#[test]
fn links_sections_and_snippets() {
    use base64::Engine as _;
    let host = Song::from_toml(&files::decode(FORMAT_2)).unwrap();
    let link = host.link_fragment().unwrap();
    let json =
        serde_json::json!({ "name": "a", "form": "toml", "text": host.source.text, "files": { "a": "AA" } });
    fuzz(&[link.as_bytes(), json.to_string().as_bytes()], 10, |bytes| {
        let packed = base64::prelude::BASE64_URL_SAFE_NO_PAD
            .encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 1));
        let link =
            if bytes.starts_with(b"#") { files::decode(bytes) } else { format!("#chipgrid1-{packed}") };
        let song = link::read(&link).and_then(|source| Song::read(&source, &Home::Nowhere));
        let Ok(song) = song else { return false };
        let whole = crate::engine::Performance::of(song.clone().into());
        if let Some(mut cutter) = crate::engine::SectionCutter::new(&whole) {
            let first = cutter.cut(0, &|| Ok(())).unwrap();
            first.engine(8000, Default::default()).render(&mut [0.0; 2000]);
        }
        let (text, mut files) = snippet::cut(&song, &song.grid).unwrap();
        let cut = Song::from_toml(&text.to_string()).unwrap();
        snippet::fit(&cut, &host, &host.grid, &mut Text::of(&host).unwrap(), &mut files).is_ok()
    });
}

#[test]
fn saved_states() {
    let song = Song::from_toml(&files::decode(FORMAT_2)).unwrap();
    let mut engine = Engine::new(&song, 8000).unwrap();
    engine.render(&mut [0.0; 3000]);
    let mut saved: serde_json::Value = serde_json::from_str(&engine.save()).unwrap();
    // Left whole, it would take nearly every blow.
    saved["desk"]["echo"]["line"] = "AAAAPwAAAD8=".into();
    let state = saved["state"].take();
    fuzz(&[saved.to_string().as_bytes(), state["transitions"].to_string().as_bytes()], 3, |bytes| {
        let Ok(part) = serde_json::from_slice::<serde_json::Value>(bytes) else { return false };
        let is_whole = part.get("desk").is_some();
        let mut whole = if is_whole { part.clone() } else { saved.clone() };
        whole["state"] = state.clone();
        if !is_whole {
            whole["state"]["transitions"] = part;
        }
        let mut engine = Engine::new(&song, 8000).unwrap();
        engine.restore(&whole.to_string()).map(|()| engine.render(&mut [0.0; 3000])).is_ok()
    });
}

#[test]
fn songs() {
    let every_key = b"format = 1\nbpm = 120\nswing = 60\nticks_per_beat = 2\nbeats_per_bar = 1\nbars = 2\nloop = 1\nseed = 3\ngain = 1\n\
        chip = 'vrc6'\ndialect = 'orca'\ngrid = '''\nD1\n.:03C\nD2\n.$skip:1'''\n[instruments.1]\nvolume = '9 | 3 / 1'\npitch = '5'\nnoise = 2\n\
        [channels]\n0 = { voice = 7, instrument = 1 }\n[sprites]\n1 = '#1'\n[[cues]]\nbar = 2\ndo = ['bar:1']\n[[zones]]\narea = [1, 1, 1, 1]\ndo = 'stop'";
    fuzz(
        &[every_key, FORMAT_2, bundled_file("first-light.toml"), bundled_file("lighthouse.toml")],
        5,
        |bytes| {
            let Ok(song) = Song::from_toml(&files::decode(bytes)) else { return false };
            song.warnings();
            Engine::new(&song, 8000).unwrap().render(&mut [0.0; 6000]);
            assert_eq!(Song::from_toml(&Text::of(&song).unwrap().to_string()).unwrap().grid, song.grid);
            true
        },
    );
}

#[test]
fn commands() {
    let song = Arc::new(Song::from_toml("grid = '1C4'").unwrap());
    let originals: [&[u8]; 13] = [
        b"bpm:160:4",
        b"level:-6.5:2@bar",
        b"pan:0:12",
        b"next:keep:4",
        b"phase:-5",
        b"bar:9@bar",
        b"bpm:140.5",
        b"set:a:12@beat",
        b"add:a:-1",
        b"mute:3",
        b"write:H;1;2",
        b"skip:4",
        b"frame:9",
    ];
    fuzz(&originals, 100, |bytes| {
        let text = files::decode(bytes);
        let Ok(timed) = Timed::parse(&text).or_else(|_| Timed::parse_in(true, &text)) else { return false };
        let mut sequencer = Sequencer::new(song.clone(), Wants { events: true, ..Wants::default() });
        sequencer.apply(Input::Command(timed));
        (0..3).for_each(|_| sequencer.run_tick());
        true
    });
}

#[test]
fn maps() {
    let sheet = crate::picture::tilemap::image::Image::from_fn(64, 32, |x, y| Some([x as u8, y as u8, 0]))
        .encode()
        .unwrap();
    let layer = "1 2h 0 1v 2hv ".repeat(4) + "\n";
    let text = format!(
        "papydeck grille 1\ntuile 32\ntaille 20 15\nplanche a_32.png\nsolides 1-1\ngrimpables 2\ncalque a\n{}",
        layer.repeat(15)
    );
    let with_collision = format!("{text}collision\n{}", ("#=Ha.".repeat(4) + "\n").repeat(15));
    fuzz(&[text.as_bytes(), with_collision.as_bytes(), &sheet], 10, |bytes| {
        let (text, sheet) =
            if bytes.starts_with(b"\x89") { (text.as_bytes(), bytes) } else { (bytes, &sheet[..]) };
        let fetch = &mut |path: &Path, _| Ok(if path == Path::new("map") { text } else { sheet }.to_vec());
        let Ok(map) = Map::load(Path::new("map"), fetch) else { return false };
        map.summary();
        Scenery::new(map).draw(None, (-70, 400), &mut [0; 160 * 120]);
        true
    });
}

#[test]
fn takes() {
    let take = r#"chipgrid take 1
0 song {"name":"x","form":"toml","text":"loop = 2\ngrid = '''\nD1\n*P14C\n]a\n1Ka\n*:04C'''"}
1 edit {"size":[70,40],"runs":[[1,2,"*S1"]]}
2 edit_on_bar {"size":[7,4],"runs":[[1,2,"1,"]]}
3 command {"command":{"bpm":140000000},"wait":"now"}
3 command {"command":{"swing":60000000},"wait":"beat"}
3 command {"command":{"add":[10,1]},"wait":"now"}
3 command {"command":{"bang":10},"wait":"now"}
3 command {"command":{"toggle":10},"wait":"now"}
3 command {"command":{"write":["a",{"y":1,"x":1}]},"wait":"now"}
4 click {"column":1,"row":1}
5 fire {"y":1,"x":1}
6 note {"voice":3,"instrument":1,"key":60,"velocity":99,"ticks":2}
7 follow {"pulse":{"count":1,"at":9,"bpm":120000000}}
8 follow {"position":4}
9 seek 2
300000 command {"command":{"bar":2},"wait":"now"}
900000 time
"#;
    let newer = take.replace("take 1", "take 2").replace(
        "4 click",
        r#"3 command {"command":{"level":[-6.0,2]},"wait":"now"}
3 command {"command":{"ramp_bpm":[90000000,1]},"wait":"now"}
3 command {"command":{"turn":["echo",0,20]},"wait":"now"}
3 command {"command":{"phase":-9},"wait":"now"}
3 command {"command":{"next":{"keeps_tempo":true,"fade_bars":1}},"wait":"beat"}
3 song {"change":"ready","name":"y","form":"rows","text":"*N7"}
4 click"#,
    );
    fuzz(&[take.as_bytes(), newer.as_bytes()], 10, |bytes| {
        let Ok(performance) = take::read(bytes) else { return false };
        let mut engine = performance.engine(8000, Wants { sound: true, picture: true, events: true });
        while engine.now() < CPU_HZ / 2 {
            engine.next_block();
        }
        true
    });
}

#[test]
fn osc_packets() {
    let bundle = [&b"#bundle\0\0\0\0\0\0\0\0\x01\0\0\0\x10"[..], &osc::encode("/bar", &[2])].concat();
    fuzz(&[&osc::encode("/set/a", &[3]), &bundle], 200, |bytes| {
        osc::messages(bytes, std::time::SystemTime::now()).iter().any(|(_, message)| message.command.is_ok())
    });
}

#[test]
fn samples() {
    fuzz(&[&bundled_file("samples/hit.wav")[..2000]], 5, |bytes| {
        recording::convert("x", bytes, Default::default()).is_ok()
    });
}

#[test]
fn config_files() {
    let config = b"zoom = 1\n[gear]\noffset = 3\nkeyboard = '1:2'\n[keys]\n'ctrl+f1' = 'part 1'\n[controls]\n'cc 1 on 1' = 'set:a'";
    fuzz(&[config], 10, |bytes| Config::parse(&files::decode(bytes)).is_ok());
}
