//! Every export is what the song plays. The oracle is the library's engine, simply left to play.

use crate::support::*;
use chipgrid::{Engine, EventKind, Song};
use fastrand::Rng;

const RATE: usize = 8000;
/// The engine runs up to so many samples ahead, so where playing goes on, the next tick shows in them.
const LAST_EDGE: usize = 143;
const GLIDE: usize = 200;

/// Channel by channel.
fn read_wav(folder: &Folder, name: &str) -> Vec<Vec<f32>> {
    let reader = hound::WavReader::open(folder.path(name)).unwrap();
    let channels = usize::from(reader.spec().channels);
    let all: Vec<f32> = reader.into_samples().map(Result::unwrap).collect();
    (0..channels).map(|channel| all.iter().copied().skip(channel).step_by(channels).collect()).collect()
}

struct Played {
    sides: [Vec<f32>; 2],
    /// The sample at which each bar starts, and then the end.
    bars: Vec<usize>,
}

fn play_bars(text: &str, count: usize) -> Played {
    let mut engine = Engine::new(&Song::from_toml(text).unwrap(), RATE as u32).unwrap();
    let mut played = Played { sides: Default::default(), bars: Vec::new() };
    while played.bars.len() <= count {
        let mut frames = [[0.0; 2]; 100];
        engine.render_stereo(&mut frames);
        (0..2).for_each(|side| played.sides[side].extend(frames.map(|frame| frame[side])));
        let bars = engine.events().iter().filter(|event| matches!(event.kind, EventKind::Bar { .. }));
        played.bars.extend(bars.map(|event| event.sample as usize));
    }
    played
}

/// A song's text, and the bars of each of its sections.
fn random_song(random: &mut Rng) -> (String, Vec<usize>) {
    let mut tune = |head: &str, bars: usize| {
        let mut bar = || (0..random.usize(2..6)).map(|_| random.char('A'..='G')).collect::<String>();
        format!("{head}|{}|", (0..bars).map(|_| bar()).collect::<Vec<_>>().join("|"))
    };
    let music = [tune("`202", 5), "]a".into(), tune("`005", 2), "]b".into(), tune("`005", 1)].join("\n");
    // Each of these shows what it does only when it is run.
    let wiring = [
        "k=1",
        "..gC4\n.k=.",
        ".gC2\n.00Xp\n\n.E0.0",
        "10X;\n...\n*..bpm:200",
        "..gC9\n.Dg.\n.*;bpm:2.0",
        "..gCz\nE2p.",
    ];
    let wiring: Vec<&str> = wiring.into_iter().filter(|_| random.u8(..3) == 0).collect();
    let lengths: Vec<usize> = (0..random.usize(2..5)).map(|_| random.usize(1..4)).collect();
    let order: Vec<String> =
        lengths.iter().map(|bars| format!("{}:{bars}", random.choice(['a', 'b']).unwrap())).collect();
    let commands = [
        "bpm:150",
        "bpm:330:3",
        "level:-20:4",
        "level:-3",
        "swing:66",
        "pan:0:4",
        "set:k:1",
        "add:k:1",
        "bpm:180@beat",
    ];
    let mut cues = String::new();
    for _ in 0..random.usize(1..5) {
        let bar = random.usize(1..=lengths.iter().sum());
        let when = random.choice(["", "when = 'k'", "when = 'k=2'"]).unwrap();
        cues += &format!("[[cues]]\nbar = {bar}\n{when}\ndo = '{}'\n", random.choice(commands).unwrap());
    }
    let tempo = format!("bpm = {}\nswing = {}", random.u32(200..400), random.choice([50, 58, 70]).unwrap());
    let grid = format!("{}\n\n{music}", wiring.join("\n\n"));
    (format!("format = 2\n{tempo}\norder = '{}'\ngrid = '''\n{grid}\n'''\n{cues}", order.join(" ")), lengths)
}

#[track_caller]
fn assert_is_played(export: &[Vec<f32>], played: &Played, bars: std::ops::Range<usize>, what: &str) {
    let samples = played.bars[bars.start]..played.bars[bars.end];
    assert!(
        export[0].len().abs_diff(samples.len()) <= 1,
        "{} samples, not {}, in {what}",
        export[0].len(),
        samples.len()
    );
    for (side, played) in played.sides.iter().enumerate() {
        let expected = &played[samples.start..samples.end - LAST_EDGE];
        let difference =
            expected.iter().zip(&export[side % export.len()]).position(|(one, other)| one != other);
        assert_eq!(difference, None, "where side {side} of {samples:?} differs in {what}");
    }
}

fn level(samples: &[f32]) -> f64 {
    decibels(
        Sound { samples: samples.iter().map(|sample| (*sample).into()).collect(), rate: 1.0 }.rms() + 1e-3,
    )
}

#[test]
fn the_mix_an_excerpt_and_the_sections_of_random_songs_are_what_playing_gives() {
    let mut stereo = 0;
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let (text, lengths) = random_song(&mut random);
        let bars = lengths.iter().sum();
        let played = play_bars(&text, bars);
        let folder = Folder::new();
        folder.write("song.toml", &text);
        let render = |name: &str, options: &str| {
            folder.render(&format!("{name} --rate {RATE} --format f32 {options}"))
        };

        render("mix.wav", "");
        let mix = read_wav(&folder, "mix.wav");
        assert_is_played(&mix, &played, 0..bars, &text);
        stereo += mix.len() - 1;

        let from = random.usize(1..bars);
        render("from.wav", &format!("--from {}", from + 1));
        assert_is_played(&read_wav(&folder, "from.wav"), &played, from..bars, &format!("--from, of\n{text}"));

        // A section starts on a fresh chip, so its waves have another phase. Its levels must be the same.
        render("part.wav", "--section all");
        let mut start = 0usize;
        for number in 1..=lengths.len() {
            let section = read_wav(&folder, &format!("part-{number}.wav"));
            assert_eq!(section.len(), mix.len(), "the channels of section {number} of\n{text}");
            assert!(start.abs_diff(played.bars[lengths[..number - 1].iter().sum::<usize>()]) <= 1, "{text}");
            for (own, mix) in section.iter().zip(&mix) {
                // In the mix, a pan that is set on the section's first tick glides in from the section before.
                for (own, mix) in own[GLIDE..].chunks_exact(1000).zip(mix[start + GLIDE..].chunks(1000)) {
                    assert_near(level(own), level(mix), 0.7, format!("section {number} of\n{text}"));
                }
            }
            start += section[0].len();
        }
        assert_eq!(start, mix[0].len(), "the sections end to end, of\n{text}");
    }
    assert!((8..32).contains(&stereo), "{stereo} of the songs were stereo");
}

#[test]
fn a_cue_whose_condition_the_grid_sets_counts_in_the_length() {
    let cue = "format = 2\nbars = 4\n[[cues]]\nbar = 2\nwhen = 'k'\ndo = 'bpm:60'";
    assert_eq!(Folder::with_song(cue, "k=1 `01|C|D|E|F|").listen("").seconds(), 2.0 + 3.0 * 4.0);
}

#[test]
fn a_pan_that_is_written_or_that_comes_in_a_later_pass_makes_stereo_and_a_warning() {
    let late = "bars = 1\nloop = 1\n[[cues]]\nbar = 1\nwhen = 'k'\ndo = 'pan:0:0'\n[[cues]]\nbar = 1\ndo = 'set:k:1'";
    for (settings, grid, options) in
        [("bars = 2", ".C2 00Xp . E0.0 . `0|A|", ""), (late, "`00|CCCC|", "--seamless")]
    {
        let folder = Folder::with_song(&format!("format = 2\n{settings}"), grid);
        folder.render(&format!("a.wav --format f32 {options}"));
        let sides = read_wav(&folder, "a.wav");
        assert!(sides.len() == 2 && level(&sides[0]) > level(&sides[1]) + 1.0, "{grid}");
        assert_mentions(&folder.render("a.nsf"), &["leaves out: pan"]);
    }
}

#[test]
fn a_section_goes_on_with_a_tune_outside_the_order_and_with_what_set_has_led_to() {
    let folder = Folder::with_song("format = 2\norder = 'a:2 b:2'", "`2|C|D|F|G| ]a ]b");
    assert_eq!(folder.listen("--section 2").keys(2.0), [41, 43]);
    folder.write_song(
        "format = 2\norder = 'a b'\n[[cues]]\nbar = 1\nwhen = 'k'\ndo = 'bpm:240'",
        "]a ]b `0|A|",
    );
    assert_eq!(
        ["", "--set k=1"].map(|set| folder.listen(&format!("--section 2 {set}")).seconds()),
        [2.0, 1.0]
    );
}

#[test]
fn a_section_stays_in_its_bars_whatever_jumps_there_are() {
    let cues = "[[cues]]\nbar = 2\ndo = 'bar:4'\n[[cues]]\nbar = 4\ndo = 'repeat:4:4'";
    let folder =
        Folder::with_song(&format!("format = 2\norder = 'a b c'\n{cues}"), "]a `0|C| ]b `0|D|E| ]c `0|F|G|");
    folder.render("a.wav --section all");
    let keys = [1, 2, 3].map(|number| Sound::read(&folder.path(&format!("a-{number}.wav"))).keys(2.0));
    assert_eq!(keys, [vec![60], vec![62, 64], vec![65, 67]]);
}

#[test]
fn too_many_sections_for_an_album_are_refused_in_little_memory() {
    let folder = Folder::with_song(&format!("format = 2\norder = '{}'", "a ".repeat(9999)), "]a `0|C|");
    let mut limited = folder.command("prlimit", "--data=100000000");
    Outcome::of(limited.arg(BINARY).args("render song.toml -o a.nsf --section all".split(' ')))
        .is_refused(&["99 tracks", "9999"]);
}

#[test]
fn trim_lets_a_crash_and_an_echo_ring_out() {
    for (settings, grid) in [("", "`3|............8...|"), ("[mix]\necho = 'z'\nfeedback = 80", "`0|...A|")] {
        let folder = Folder::with_song(&format!("format = 2\nbpm = 225\nbars = 1\n{settings}"), grid);
        let with_tail = folder.listen("--tail 20");
        let trimmed = folder.listen("--trim");
        assert!(trimmed.seconds() > 1.2 && with_tail.samples.starts_with(&trimmed.samples), "{grid}");
        assert!(with_tail.between(trimmed.seconds(), 21.0).peak() <= 1e-4, "{grid} was cut");
    }
}

#[test]
fn past_the_end_of_a_take_there_is_silence_and_a_warning() {
    let folder = Folder::new();
    let song = serde_json::json!({ "name": "a", "form": "toml", "text": song("format = 2", "`0|AAAA|") });
    folder.write("a.take", format!("chipgrid take 2\n0 song {song}\n1789773 time\n"));
    let outcome = folder.chipgrid("render a.take -o a.wav --seconds 3").succeeds();
    assert_mentions(&outcome.stderr, &["the take ends at 0:01"]);
    let sound = Sound::read(&folder.path("a.wav"));
    assert_eq!((sound.seconds(), sound.between(0.6, 0.9).key().round()), (3.0, 69.0));
    assert!(sound.between(1.1, 3.0).is_silent());
}
