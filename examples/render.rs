//! Renders a song to a WAV file with the engine alone:
//!
//! ```sh
//! cargo run --release --no-default-features --example render -- first-light song.wav
//! ```

use chipgrid::{Engine, Song};

const RATE: u32 = 48_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [song, out] = arguments.as_slice() else { return Err("give a song, and the WAV to write".into()) };
    let mut engine = Engine::new(&Song::open(song)?, RATE)?;
    let length = engine.length()?;
    let mut samples = vec![0.0; (length.as_secs_f64() * f64::from(RATE)).round() as usize];
    engine.render(&mut samples);

    let format = hound::WavSpec {
        channels: 1,
        sample_rate: RATE,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut file = hound::WavWriter::create(out, format)?;
    for sample in samples {
        file.write_sample(sample)?;
    }
    file.finalize()?;
    println!("wrote {length:.1?} to {out}");
    Ok(())
}
