//! Timing, commands and messages that only the sequencer's own state can show.

use super::*;
use crate::command::Command;
use crate::command::Wait;
use crate::engine::Input;
use crate::stored::Stored;

fn sequencer(settings: &str, grid: &str) -> Sequencer {
    let song = Song::from_toml(&format!("{settings}\ngrid = '''\n{grid}'''")).unwrap();
    Sequencer::new(Arc::new(song), Wants { events: true, ..Wants::default() })
}

fn obey(sequencer: &mut Sequencer, command: Command) {
    sequencer.apply(Input::Command(Timed::now(command)));
}

#[test]
fn a_state_saved_while_paused_swings_on_as_the_performance_did() {
    for ticks in [2, 3] {
        let mut live = sequencer("swing = 70", "");
        obey(&mut live, Command::Stop);
        (0..ticks).for_each(|_| live.run_tick());
        let saved = State::load(&live.state.store()).unwrap();
        let mut replayed = Sequencer::resume(live.song.clone(), saved, live.wants);
        live.run_tick();
        replayed.run_tick();
        assert_eq!(replayed.next_tick().cycle(), live.next_tick().cycle(), "after {ticks} ticks");
    }
}

#[test]
fn nudges_of_the_tempo_add_up_and_stop_at_the_ends_of_its_range() {
    let mut sequencer = sequencer("bpm = 120", "");
    (0..20).for_each(|_| obey(&mut sequencer, Command::NudgeBpm(1_000_000)));
    assert_eq!(sequencer.state.tempo.bpm.value(), 140.0);
    obey(&mut sequencer, Command::NudgeBpm(i32::MIN));
    assert_eq!(sequencer.state.tempo.bpm.value(), *crate::time::BPM.start());
    assert_eq!(Timed::now(Command::NudgeBpm(1_000_000)).to_string(), "tempo +1");
    assert_eq!(Timed::now(Command::NudgeBpm(-500_000)).to_string(), "tempo -0.5");
}

#[test]
fn a_wait_is_read_in_any_case() {
    assert_eq!(Timed::parse("stop@BAR").unwrap().wait, Wait::Bar);
    assert_eq!(
        Timed::parse("set:a:@@Beat").unwrap(),
        Timed { command: Command::Set(10, '@'), wait: Wait::Beat }
    );
}

/// What the operators send on the first tick.
fn sent(dialect: &str, operators: &str) -> Vec<GearEvent> {
    let grid: String = operators.split(' ').map(|operator| format!("zDz\n..{operator}......\n")).collect();
    let mut sequencer = sequencer(&format!("dialect = '{dialect}'"), &grid);
    sequencer.run_tick();
    let events = sequencer.take_gear_events().map(|(_, event)| event);
    events
        .filter(|event| matches!(event, GearEvent::Midi(_) | GearEvent::Osc { .. } | GearEvent::Udp(_)))
        .collect()
}

#[test]
fn each_orca_sends_its_own_osc_and_udp() {
    let text = "0123456789".repeat(4);
    for (dialect, values, length) in
        [("orca", vec![2], 16), ("orca-c", vec![2], 16), ("orca-js", vec![1, 2, 3], 36)]
    {
        assert_eq!(sent(dialect, "=a123"), [GearEvent::Osc { path: "/a".into(), values }]);
        assert_eq!(sent(dialect, &format!(";{text}")), [GearEvent::Udp(text[..length].into())]);
    }
}

#[test]
fn each_orca_sends_its_own_midi_in_its_own_order() {
    let midi = |dialect, operators, messages: &[[u8; 3]]| {
        let expected: Vec<GearEvent> = messages.iter().copied().map(GearEvent::Midi).collect();
        assert_eq!(sent(dialect, operators), expected, "{operators} in {dialect}");
    };
    let operators = "!011 :03C ?01z";
    midi("orca", operators, &[[0xb0, 65, 3], [0x90, 60, 127], [0xe0, 3, 127]]);
    midi("orca-c", operators, &[[0xb0, 1, 3], [0xe0, 127, 3], [0x90, 36, 127]]);
    midi("orca-js", operators, &[[0x90, 60, 119], [0xb0, 65, 4], [0xe0, 4, 127]]);

    let operators = "%03D %03E :03C";
    midi("orca-c", operators, &[[0x90, 36, 127], [0x80, 36, 0], [0x90, 40, 127]]);
    midi("orca-js", operators, &[[0x90, 60, 119], [0x90, 64, 119]]);

    midi("orca-js", ":03Cg0 %13Cg0 :g3C", &[[0x90, 60, 127], [0x80, 60, 0]]);
    midi("orca-js", "!01z $cc:6", &[[0xb0, 7, 127]]);
    midi("orca-js", "!01z $cc:127", &[]);
}

#[test]
fn a_grid_runs_alike_whether_or_not_its_picture_is_drawn() {
    let glyphs: Vec<char> = "[/(O\"$|D*+CA]-..........112233".chars().collect();
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut row = |_| (0..64).map(|_| random.choice(&glyphs).unwrap()).chain(&['\n']).collect::<String>();
        let grid: String = (0..12).map(&mut row).collect();
        let mut blind = sequencer(&format!("format = {}", 1 + seed % 2), &grid);
        let mut drawn = Sequencer::new(blind.song.clone(), Wants::ALL);
        for _ in 0..8 {
            blind.run_tick();
            drawn.run_tick();
            assert_eq!(blind.state.machine.grid().to_string(), drawn.state.machine.grid().to_string());
        }
    }
}
