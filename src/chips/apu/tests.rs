//! The shortcuts that the emulator takes, against doing the same work a step at a time.

use super::noise::Noise;
use super::*;
use crate::stored::Stored;

#[test]
fn noise_goes_on_shifting_while_it_is_silent() {
    for (mode, tap) in [(0, 1), (0x80, 6)] {
        let mut noise = Noise::new();
        noise.length.enable(true);
        noise.write(2, mode);
        noise.write(3, 0);
        let (mut register, mut now) = noise.next_shift();
        for shifts in [1, 14, 92, 93, 32_766, 32_767, 100_000] {
            noise.write(0, 0x30);
            now += shifts * noise.period();
            noise.catch_up(now);
            noise.write(0, 0x3F);
            // The NESdev wiki's rule, a shift at a time.
            (0..shifts).for_each(|_| register = register >> 1 | ((register ^ register >> tap) & 1) << 14);
            assert_eq!(noise.next_shift().0, register, "{shifts} shifts in mode {mode}");
        }
    }
}

/// The tests against TetaNES read the chip so often that it takes every clock singly.
#[test]
fn many_beats_at_once_leave_a_steady_channel_as_they_do_singly() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut at_once = Apu::new();
    for round in 0..3000 {
        at_once.pulses[0].length.enable(random.bool());
        at_once.tnd.triangle.length.enable(random.bool());
        for voice in [Voice::PULSE_1, Voice::TRIANGLE] {
            at_once.write_voice(voice, addresses::first_register(voice) + random.u16(..4), random.u8(..));
        }
        let mut singly = at_once.clone();
        let is_steady = [at_once.pulses[0].is_steady(), at_once.tnd.triangle.is_steady()];
        let quarters = if is_steady == [true; 2] { random.u32(2..40) } else { 1 };
        for quarter in 0..quarters {
            singly.clocks = FrameClocks { quarters: 1, halves: (quarter + round) % 2 };
            singly.apply_all_clocks();
        }
        at_once.clocks = FrameClocks { quarters, halves: (quarters + round % 2) / 2 };
        at_once.apply_all_clocks();
        assert_eq!(at_once.store(), singly.store(), "round {round}");
    }
}
