//! What holds for any grid, tried on seeded random ones.

use crate::support::*;
use fastrand::Rng;

const COMMANDS: [&str; 12] = [
    "bar:2",
    "bpm:400",
    "swing:75",
    "restart",
    "toggle:a@beat",
    "mute:1",
    "solo:2",
    "panic",
    "bang:1",
    "write:E;3;900",
    "rewind:99",
    "frame:9999999",
];

/// Every glyph, with enough bangs and values for the operators to act.
fn random_song(seed: u64, dialect: &str) -> (String, String) {
    let mut random = Rng::with_seed(seed);
    let glyphs: Vec<char> = ('!'..='~').chain("é♪😀".chars()).collect();
    let width = random.usize(1..70);
    let height = random.usize(1..36);
    let emptiness = random.usize(0..12);
    let mut cells = || match random.usize(0..200) {
        0 => {
            format!("{}{}.", if dialect == "orca" { "D1.$" } else { "*;" }, random.choice(COMMANDS).unwrap())
        }
        1..15 => "D1".into(),
        15..30 => format!("*{}", random.choice("PGWNS[/(O\"$|{:".chars().collect::<Vec<_>>()).unwrap()),
        30..90 => digit(random.usize(0..36)).into(),
        _ => format!("{}{}", random.choice(&glyphs).unwrap(), ".".repeat(random.usize(0..=emptiness) / 3)),
    };
    let mut row = |_| (0..width).map(|_| cells()).collect::<String>().chars().take(width).collect::<String>();
    let grid = (0..height).map(&mut row).collect::<Vec<_>>().join(" ").replace("''", "'.");
    let swing = random.u8(50..=75);
    let hardware = random.bool();
    let settings = format!(
        "dialect = '{dialect}'\nchip = 'vrc6'\nbpm = 400\nswing = {swing}\nhardware = {hardware}\nbars = 2\nloop = 1"
    );
    (settings, grid)
}

#[test]
fn no_grid_panics_or_gives_a_wild_sample() {
    for dialect in ["chipgrid", "orca"] {
        for seed in 0..300 {
            let (settings, grid) = random_song(seed, dialect);
            let sound = Sound::from_engine(&mut engine(&settings, &grid, 8000), 8000, 1.5);
            assert!(sound.samples.iter().all(|sample| sample.abs() < 3.0), "{dialect}, seed {seed}");
        }
    }
}

#[test]
fn any_grid_can_be_checked_explained_and_exported() {
    for (seed, dialect) in (0..24).zip(["chipgrid", "chipgrid", "orca"].repeat(8)) {
        let (settings, grid) = random_song(seed, dialect);
        let folder = Folder::with_song(&settings, &grid);
        folder.chipgrid("explain song.toml").succeeds();
        folder.chipgrid("check song.toml").succeeds();
        for output in
            ["a.nsf", "a.vgm", "a.mid", "a.png --grid", "a.gif --scale 1", "a.wav --seamless --rate 8000"]
        {
            folder.render(output);
        }
        Score::of(&settings, &grid, 40).notes();
    }
}

#[test]
fn block_size_changes_no_sample_pixel_or_cell() {
    let mut audible = 0;
    for (seed, dialect) in (0..40).zip(["chipgrid", "orca"].repeat(20)) {
        let (settings, grid) = random_song(seed, dialect);
        let mut random = Rng::with_seed(seed);
        let rate = random.u32(8000..50_000);
        let [mut whole, mut pieces] = [(); 2].map(|()| engine(&settings, &grid, rate));
        let mut expected = vec![0.0; 20_000];
        let mut found = Vec::new();
        whole.render(&mut expected);
        while found.len() < expected.len() {
            let mut block =
                vec![0.0; random.usize(0..1 << (seed % 11 + 1)).min(expected.len() - found.len())];
            pieces.render(&mut block);
            found.extend(block);
        }
        assert!(
            found == expected && whole.pixels() == pieces.pixels() && whole.grid() == pieces.grid(),
            "{seed}"
        );
        audible += usize::from(expected.iter().any(|sample| *sample > 0.01));
    }
    assert!(audible >= 10, "only {audible} of the grids made a sound");
}

#[test]
fn the_binary_and_the_library_give_the_same_samples() {
    let grid = "D2..R7 .P25 D3 .W02A D1 .N7 D8 .S0";
    let exported = Folder::with_song("", grid).listen("--seconds 1.9");
    let played = play("", grid, 1.9);
    assert!(exported.between(0.0, 1.89) == played.between(0.0, 1.89));
}
