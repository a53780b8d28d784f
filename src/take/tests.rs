//! A take's `state` line, in both formats, under every kind of damage.

use super::lines::StateLine;
use super::*;
use crate::engine::Wants;
use crate::files::checksum;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

const MIDWAY: &str = include_str!("../../tests/format-1/midway.take");

/// The same moment, written in the newest format.
fn rewritten() -> String {
    let engine = read(MIDWAY.as_bytes()).unwrap().engine(48_000, Wants::default());
    let mut writer = TakeWriter::default();
    Entry::opening(&engine).into_iter().map(|entry| writer.lines(entry)).collect()
}

/// A take's text up to its state, the state's JSON, and a way to put another there with a good checksum.
fn split(take: &str) -> (String, impl Fn(&str) -> String) {
    let (before, rest) = take.split_once(" state ").unwrap();
    let line: StateLine = serde_json::from_str(rest.lines().next().unwrap()).unwrap();
    let state = String::from_utf8(BASE64_STANDARD.decode(line.base64).unwrap()).unwrap();
    let with = move |state: &str| {
        let base64 = BASE64_STANDARD.encode(state);
        format!("{before} state {}\n", json!({ "checksum": checksum(&base64), "base64": base64 }))
    };
    (state, with)
}

/// The path of every value, with only the first few items of a list.
fn paths(value: &Value, path: &str, found: &mut Vec<String>) {
    found.push(path.into());
    match value {
        Value::Object(table) => {
            table.iter().for_each(|(key, item)| paths(item, &format!("{path}/{key}"), found))
        }
        Value::Array(list) => (0..)
            .zip(list.iter().take(3))
            .for_each(|(index, item)| paths(item, &format!("{path}/{index}"), found)),
        _ => {}
    }
}

#[test]
fn a_state_with_a_short_buffer_or_a_stray_clock_is_refused_by_name() {
    for take in [MIDWAY.to_string(), rewritten()] {
        let (state, with) = split(&take);
        let refusal = |old: &str, new: &str| {
            read(with(&state.replacen(old, new, 1)).as_bytes()).err().unwrap().to_string()
        };
        assert!(read(with(&state).as_bytes()).is_ok());
        assert!(
            refusal("\"rises\":[", "\"rises\":[1e9,")
                .ends_with("synth: rises: 1000000000.0 is outside -100 to 100")
        );
        assert!(refusal("\"blocks_made\":", "\"blocks_made\":1").ends_with("its clocks disagree"));
        assert!(refusal("\"accumulator\":", "\"x\":").ends_with("channels: accumulator is missing"));
    }
    let take = rewritten();
    let (state, with) = split(&take);
    let newer = read(with(&state.replacen("\"version\":", "\"version\":9", 1)).as_bytes());
    assert!(newer.err().unwrap().to_string().contains("is from a newer Chipgrid"));
}

#[test]
fn no_damage_to_a_state_makes_the_engine_panic() {
    let take = rewritten();
    let state: Value = serde_json::from_str(&split(&take).0).unwrap();
    let song = read(take.as_bytes()).unwrap().song;
    let mut places = Vec::new();
    paths(&state, "", &mut places);
    let numbers =
        [0u64, 1, 7, 15, 35, 127, 255, 65_535, 4_294_967_295, 100_000_000_000_000, u64::MAX].map(Value::from);
    let others =
        [json!(-1), json!(1e300), json!(null), json!(true), json!([]), json!({}), json!("é"), json!("")];
    let damages = [&numbers[..], &others].concat();
    let mut random = crate::fuzz::random();
    let mut accepted = 0;
    for round in 0..4 * crate::fuzz::rounds() {
        let mut damaged = state.clone();
        let mut story = Vec::new();
        for _ in 0..random.usize(1..3) {
            let place = random.choice(&places).unwrap();
            let Some(value) = damaged.pointer_mut(place) else { continue };
            let choices = if value.is_number() && random.bool() { &numbers[..] } else { &damages };
            *value = random.choice(choices).unwrap().clone();
            story.push(format!("{place} = {value}"));
        }
        let Ok(checkpoint) = crate::engine::Checkpoint::from_json(damaged, &song) else { continue };
        accepted += 1;
        let performance = crate::engine::Performance::recorded(song.clone(), Some(checkpoint), Vec::new(), 0);
        let play = || performance.engine(48_000, Wants::ALL).render(&mut [0.0; 14_000]);
        assert!(
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(play)).is_ok(),
            "round {round}: {story:?}"
        );
    }
    assert!(accepted > 20, "most of what is tried must not be refused out of hand");
}
