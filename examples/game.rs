//! A game's loop. Danger brings in the drums on the next bar, and a coin sounds over the music at once.
//!
//! ```sh
//! cargo run --release --no-default-features --example game -- game.wav
//! ```
//!
//! A real game would hand each frame's samples to its audio device. This one writes them to a file.

use chipgrid::{Engine, EventKind, Song};

const RATE: u32 = 48_000;
const FRAMES_A_SECOND: usize = 60;
const SAMPLES_A_FRAME: usize = RATE as usize / FRAMES_A_SECOND;

/// Part d is the drums.
const MUSIC: &str = "grid = '''
D2.281)A.CEA.GE
*Y.W03.2
]d
D1.181)5.7.6.77
*Y.N
'''";

/// Nothing bangs the P, so it sounds only when the game fires it.
const EFFECTS: &str = "grid = 'Pa5B3'
[instruments.a]
arpeggio = '0 0 0 5'
volume = '12 12 12 12 11 10 9 8 7 6 5 4 3 2 1 0'";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = std::env::args().nth(1).ok_or("give the WAV to write")?;
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: RATE,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut speaker = hound::WavWriter::create(out, format)?;

    // With a chip of their own, the effects take no voice from the music.
    let mut music = Engine::new(&Song::from_toml(MUSIC)?, RATE)?;
    let mut effects = Engine::new(&Song::from_toml(EFFECTS)?, RATE)?;
    music.set_variable('d', '-')?;

    let mut music_samples = [0.0; SAMPLES_A_FRAME];
    let mut effect_samples = [0.0; SAMPLES_A_FRAME];
    for frame in 0..6 * FRAMES_A_SECOND {
        if frame == FRAMES_A_SECOND {
            println!("a coin");
            effects.fire(0, 0);
        }
        if frame == 5 * FRAMES_A_SECOND / 2 {
            println!("danger");
            music.command("set:d:1@bar")?;
        }
        music.render(&mut music_samples);
        effects.render(&mut effect_samples);
        for (music, effect) in music_samples.iter().zip(effect_samples) {
            speaker.write_sample(music + effect)?;
        }
        for event in music.events() {
            if let EventKind::Bar { bar } = event.kind {
                let drums = if music.variable('d')? == '-' { "no drums" } else { "drums" };
                println!("bar {bar} at sample {}, with {drums}", event.sample);
            }
        }
    }
    Ok(speaker.finalize()?)
}
