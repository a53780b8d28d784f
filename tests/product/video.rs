//! PNG and GIF, and the formats that ffmpeg writes.

use crate::support::*;

/// A box moves on each tick, and the palette changes on the fifth.
const SCENE: &str = "D1C .[.05 451)01 ..V";

fn scaled(picture: &Picture, scale: usize) -> Picture {
    Picture::from_fn(picture.width * scale, picture.height * scale, |x, y| picture.at(x / scale, y / scale))
}

/// The frame on show at some time, as ffmpeg decodes it.
fn frame_at(folder: &Folder, name: &str, seconds: f64) -> Picture {
    folder.tool(
        "ffmpeg",
        &format!("-y -i {name} -vf fps=100 -ss {seconds} -frames:v 1 -pix_fmt rgba frame.png"),
    );
    Picture::read(&folder.path("frame.png"))
}

/// Each frame's delay in hundredths, and its area in pixels.
fn gif_frames(file: &[u8]) -> Vec<(u32, u32)> {
    let frames = gif::DecodeOptions::new().read_info(file).unwrap().into_iter().map(Result::unwrap);
    frames.map(|frame| (frame.delay.into(), u32::from(frame.width) * u32::from(frame.height))).collect()
}

fn duration(value: &serde_json::Value) -> f64 {
    value["duration"].as_str().unwrap().parse().unwrap()
}

#[test]
fn a_png_is_the_screen_at_the_end_at_a_whole_scale() {
    let folder = Folder::with_song("", SCENE);
    folder.render("a.png --ticks 3 --scale 3");
    Picture::read(&folder.path("a.png")).assert_is(&scaled(&screen_with(&[[0, 0, 15, 5, 5]]), 3));
    folder.render("b.png --ticks 3 --scale 3 --grid");
    assert!(Picture::read(&folder.path("b.png")).width > 480);
}

#[test]
fn the_grid_beside_a_take_has_room_for_its_later_songs_and_its_edits() {
    let wide = format!("{}7", ".".repeat(59));
    let folder = Folder::with_song("", &wide);
    folder.render("song.png --ticks 8 --grid");
    let song_line = |change: Option<&str>, grid| serde_json::json!({"change": change, "name": "a", "form": "toml", "text": song("", grid)});
    let edit = r#"edit {"size":[60,1],"runs":[[59,0,"7"]]}"#.to_string();
    for line in [format!("song {}", song_line(Some("now"), &wide)), edit] {
        let take = format!("chipgrid take 1\n0 song {}\n9 {line}\n1789773 time\n", song_line(None, "."));
        folder.write("a.take", take);
        folder.chipgrid("render a.take -o take.png --grid").succeeds();
        let width = |name| Picture::read(&folder.path(name)).width;
        assert_eq!(width("take.png"), width("song.png"), "{line}");
    }
}

#[test]
fn a_gif_has_the_screens_exact_colours_also_when_the_palette_changes() {
    let folder = Folder::with_song("", SCENE);
    folder.render("a.gif --ticks 8 --scale 2");
    for tick in [0, 3, 4, 7] {
        frame_at(&folder, "a.gif", (tick as f64 + 0.5) * TICK)
            .assert_is(&scaled(&draw("", SCENE, tick + 1), 2));
    }
    assert_eq!(draw("", SCENE, 5).at(0, 0), PALETTES[1][5]);
}

#[test]
fn a_gif_lasts_as_long_as_the_song_despite_its_hundredths() {
    for (settings, grid, seconds) in [
        ("bpm = 133.3\nbars = 20", "D1..R .[00", 4800.0 / 133.3),
        ("bpm = 400\nticks_per_beat = 64\nbars = 2", "D1..R .[00", 1.2),
        ("bars = 400", "*[00", 800.0),
    ] {
        let folder = Folder::with_song(settings, grid);
        folder.render("a.gif --scale 1");
        let delays: Vec<_> = gif_frames(&folder.read("a.gif")).iter().map(|frame| frame.0).collect();
        assert_near(f64::from(delays.iter().sum::<u32>()) / 100.0, seconds, 0.011, settings);
        assert!(delays.iter().all(|delay| *delay >= 2), "browsers slow down a delay under 2");
    }
}

#[test]
fn a_gif_stores_only_what_changed() {
    let folder = Folder::with_song("", "D1C .[.05");
    folder.render("a.gif --ticks 16 --scale 1");
    let areas: Vec<_> = gif_frames(&folder.read("a.gif")).iter().map(|frame| frame.1).collect();
    assert_eq!(areas, [19_200, 25, 25, 25, 25, 25, 25, 25]);
}

#[test]
fn an_mp4_is_crisp_yuv420p_with_sound_and_picture_together() {
    let folder = Folder::with_song("", &timed(&[(4, "P06A2"), (4, "[002go")]));
    folder.render("a.mp4 --seconds 1 --scale 2");
    let streams = folder.probe("a.mp4")["streams"].as_array().unwrap().clone();
    let video = streams.iter().find(|stream| stream["codec_type"] == "video").unwrap();
    assert!(video["pix_fmt"] == "yuv420p" && video["width"] == 320 && video["height"] == 240, "{video}");
    assert_all_near(&streams.iter().map(duration).collect::<Vec<_>>(), &[1.0, 1.0], 1.0 / 60.0);

    let before = frame_at(&folder, "a.mp4", 0.48);
    let after = frame_at(&folder, "a.mp4", 0.52);
    let channels = |pixel: u32| pixel.to_be_bytes().map(f64::from);
    for (pixel, colour) in
        [(before.at(80, 100), 0), (after.at(80, 100), 2), (after.at(156, 9), 2), (after.at(163, 9), 0)]
    {
        assert_all_near(&channels(pixel), &channels(NES[colour]), 8.0);
    }
    folder.tool("ffmpeg", "-i a.mp4 -ac 1 b.wav");
    assert_near(Sound::read(&folder.path("b.wav")).onsets()[0], 0.5, 1.0 / 60.0, "the note");
}

#[test]
fn an_mp4_can_show_the_grid_at_an_odd_scale() {
    let folder = Folder::with_song("", SCENE);
    folder.render("a.mp4 --seconds 0.2 --scale 3 --grid");
    assert!(frame_at(&folder, "a.mp4", 0.1).width > 480);
}

#[test]
fn flac_ogg_and_mp3_hold_the_song_and_its_tags() {
    let folder = Folder::with_song("title = 'Été'\nauthor = 'Zoé'", "*P04A0");
    for (ending, codec) in [("flac", "flac"), ("ogg", "vorbis"), ("mp3", "mp3")] {
        folder.render(&format!("a.{ending} --seconds 1"));
        assert_mentions(&folder.probe(&format!("a.{ending}")).to_string(), &[codec, "Été", "Zoé"]);
        folder.tool("ffmpeg", &format!("-y -i a.{ending} b.wav"));
        let sound = Sound::read(&folder.path("b.wav"));
        assert_near(sound.seconds(), 1.0, 0.01, ending);
        assert_near(sound.strongest(), 440.0, 1.0, ending);
    }
}

#[test]
fn a_flac_decodes_to_the_wavs_samples() {
    let folder = Folder::with_song("bars = 1", "D2 .P14A");
    for format in ["s16", "s24"] {
        for ending in ["wav", "flac"] {
            folder.render(&format!("a.{ending} --format {format}"));
        }
        folder.tool("sox", "a.flac b.wav");
        let [wav, flac] = ["a.wav", "b.wav"].map(|name| Sound::read(&folder.path(name)));
        assert!(wav.largest_difference(&flac) <= if format == "s16" { 3.1e-5 } else { 1.2e-7 }, "{format}");
    }
}

#[test]
fn titles_and_names_are_never_read_as_options_or_by_a_shell() {
    let title = "-y $(touch made); `touch made` %d=";
    let folder = Folder::with_song(&format!("title = '{title}'"), "*P04A0");
    let names = ["-f.flac", "concat:a.mp3", "take%03d;.mp4"];
    for name in names {
        folder.chipgrid(&format!("render song.toml --seconds 0.2 --output={name}")).succeeds();
        assert_eq!(folder.probe(name)["format"]["tags"]["title"], title, "{name}");
    }
    assert_eq!(folder.names(""), [names[0], names[1], "song.toml", names[2]]);
}

#[test]
fn compressed_formats_take_any_stated_rate() {
    let folder = Folder::with_song("", "*P04A0");
    for (name, rate) in [("a.ogg", 8000), ("a.ogg", 384_000), ("a.mp3", 96_000), ("a.flac", 384_000)] {
        folder.render(&format!("{name} --seconds 0.5 --rate {rate}"));
        folder.tool("ffmpeg", &format!("-y -i {name} b.wav"));
        assert_near(Sound::read(&folder.path("b.wav")).strongest(), 440.0, 2.0, format!("{name} at {rate}"));
    }
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_without_the_usual_encoders_uses_others_or_names_what_to_install() {
    let folder = Folder::new();
    folder.write("song.toml", crate::support::song("", "*P04A0"));
    let real = folder.tool("which", "ffmpeg");
    let lean = format!(
        "#!/bin/sh\ncase \"$*\" in\n*-encoders*) {0} \"$@\" | /bin/grep -v ' lib';;\n*' lib'*) exit 1;;\n*) exec {0} \"$@\";;\nesac\n",
        real.trim()
    );
    folder.write("bin/ffmpeg", lean);
    folder.tool("chmod", "+x bin/ffmpeg");
    let render = |name: &str| {
        let mut command =
            folder.command(crate::support::BINARY, &format!("render song.toml --seconds 1 -o {name}"));
        crate::support::Outcome::of(command.env("PATH", folder.path("bin")))
    };
    render("a.mp3").is_refused(&["install", "libmp3lame"]);
    render("a.wav");
    let level = |name: &str| Sound::read(&folder.path(name)).between(0.2, 0.8).rms();
    for (name, codec) in [("a.ogg", "vorbis"), ("a.mp4", "mpeg4")] {
        render(name);
        assert!(
            folder
                .tool("ffprobe", &format!("-v error -show_streams {name}"))
                .contains(&format!("codec_name={codec}"))
        );
        folder.tool("ffmpeg", &format!("-y -i {name} -af pan=mono|c0=c0 b.wav"));
        assert!((level("b.wav") / level("a.wav") - 1.0).abs() < 0.05, "{name}");
    }
}

#[test]
fn a_song_with_no_picture_shows_its_roll_and_its_scopes() {
    const FIRST_VOICE: u32 = 0x6fd8c8;
    const SOUNDING: u32 = 0xffffff;
    let folder = Folder::with_song("format = 2\nbars = 1", "`00|CEG-|");
    folder.render("a.gif");
    let [first, second] = [0.2, 0.7].map(|seconds| frame_at(&folder, "a.gif", seconds));
    let [c, e] = [&first, &second].map(|frame| frame.bounds(SOUNDING).expect("a note is lit"));
    assert!(e[1] + 3 * e[3] < c[1], "the E is four rows above the C: {c:?}, {e:?}");
    let in_scopes = |frame: &Picture| frame.places(FIRST_VOICE).iter().filter(|(_, y)| *y > 400).count();
    assert!(
        in_scopes(&first) > 300 && in_scopes(&frame_at(&folder, "a.gif", 1.8)) == 0,
        "a wave, and then none"
    );

    folder.render("a.mp4 --scale 1");
    assert!(frame_at(&folder, "a.mp4", 0.2).pixels.iter().any(|pixel| pixel & 0xFF > 200));
}

#[test]
fn a_fade_darkens_the_picture_as_it_does_the_sound() {
    let folder = Folder::with_song("bars = 1", "V01");
    for name in ["a.mp4", "a.gif"] {
        folder.render(&format!("{name} --fade 1 --scale 1"));
        for (seconds, level) in [(0.9, 252.0), (1.5, 126.0), (1.96, 0.0)] {
            assert_near(f64::from(frame_at(&folder, name, seconds).at(80, 60) & 0xFF), level, 10.0, name);
        }
    }
}
