//! NSF: bank 0 is the player, then a bank for each sample, then the stream. Source: NESdev wiki, "NSF".

use super::Export;
use super::nsf_player::{self, JUMP, ORIGIN, REST, WINDOW};
use super::stream::Item;
use crate::apu::{SAMPLE_BANK, Voice};
use crate::error::{Result, bail, printable};
use crate::sound::EFFECT_STEPS_A_SECOND as CALLS_A_SECOND;
use crate::time::{Cycle, Exact, clock_face};
use unicode_normalization::UnicodeNormalization;

const BANK: usize = 4096;
const MOST_BANKS: usize = 256;
/// A write takes the player about 90 cycles, and a call has 8,948.
const MOST_WRITES_A_CALL: usize = 90;

struct Stream {
    bytes: Vec<u8>,
    first_bank: usize,
    registers: Vec<u16>,
    call: u64,
    writes_this_call: usize,
}

fn call_at(cycle: Cycle) -> u64 {
    Exact::from_cycle(cycle).samples(CALLS_A_SECOND as u32)
}

impl Stream {
    fn rest_until(&mut self, call: u64) {
        while self.call < call {
            let calls = (call - self.call).min(128);
            self.bytes.push(REST + (calls - 1) as u8);
            self.call += calls;
            self.writes_this_call = 0;
        }
    }

    fn write(&mut self, at: Cycle, address: u16, value: u8) -> Result<()> {
        self.rest_until(call_at(at).max(self.call + u64::from(self.writes_this_call == MOST_WRITES_A_CALL)));
        if let Some(register) = self.registers.iter().position(|known| *known == address) {
            self.bytes.extend([register as u8, value]);
            self.writes_this_call += 1;
        }
        self.check_room()
    }

    fn check_room(&self) -> Result<()> {
        if self.first_bank * BANK + self.bytes.len() > MOST_BANKS * BANK {
            let time = clock_face(self.call as f64 / CALLS_A_SECOND as f64);
            bail!(
                "the song is too long for an NSF, whose 1 MB is full at {time}; render fewer bars, or a vgm"
            );
        }
        Ok(())
    }

    fn jump_to(&mut self, offset: usize) {
        self.bytes.extend([JUMP, (self.first_bank + offset / BANK) as u8]);
        self.bytes.extend((WINDOW + (offset % BANK) as u16).to_le_bytes());
    }
}

impl Export<'_> {
    pub fn write_nsf(&self) -> Result<()> {
        let needs = self.needs()?;
        let first_bank = 1 + needs.samples.len();
        let mut stream = Stream {
            bytes: Vec::new(),
            first_bank,
            registers: nsf_player::registers(),
            call: 0,
            writes_this_call: 0,
        };
        let mut loop_start = None;
        let end = self.stream_items(&needs, |item| match item {
            Item::Write(write)
                if needs.vrc6.is_none() && Voice::at_address(write.address).is_some_and(Voice::is_vrc6) =>
            {
                Ok(())
            }
            Item::Write(write) => stream.write(write.at, write.address, write.value),
            Item::Sample(at, index) => stream.write(at, SAMPLE_BANK, 1 + index as u8),
            Item::LoopStart(at) => {
                stream.rest_until(call_at(at));
                loop_start = Some((stream.bytes.len(), stream.call));
                Ok(())
            }
        })?;
        // A song without a loop ends on one that is only a rest. Any loop has a rest, or the player would hang.
        stream.rest_until(call_at(end));
        let (offset, call) = loop_start.unwrap_or((stream.bytes.len(), stream.call));
        stream.rest_until(call + 1);
        stream.jump_to(offset);
        stream.check_room()?;

        let player = nsf_player::player(first_bank as u8);
        let period = ((1_000_000 / CALLS_A_SECOND) as u16).to_le_bytes();
        let mut file = b"NESM\x1a\x01\x01\x01".to_vec();
        file.extend(
            [ORIGIN, player.address("init"), player.address("play")].into_iter().flat_map(u16::to_le_bytes),
        );
        file.extend(
            [("title", &self.song().settings.title), ("author", &self.song().settings.author)]
                .map(|(key, text)| self.nsf_text(key, text))
                .concat(),
        );
        file.extend([0; 32]);
        file.extend(period);
        // A player switches banks only if one of these is not 0.
        file.extend([0, 0, 0, first_bank as u8, 0, 0, 0, 0]);
        file.extend(period);
        file.extend([0, u8::from(needs.vrc6.is_some()), 0, 0, 0, 0]);
        for bank in std::iter::once(&player.code).chain(&needs.samples).chain([&stream.bytes]) {
            file.extend(bank);
            file.extend(std::iter::repeat_n(0, bank.len().next_multiple_of(BANK) - bank.len()));
        }
        self.write_whole(&file)
    }

    /// The header holds 31 ASCII characters.
    fn nsf_text(&self, key: &str, text: &str) -> [u8; 32] {
        let unaccented = text.nfkd().filter(|c| !unicode_normalization::char::is_combining_mark(*c));
        let kept =
            printable(&unaccented.map(|c| if c.is_ascii() { c } else { '?' }).take(31).collect::<String>());
        self.warn_all(
            (kept != text).then(|| format!("an NSF holds 31 ASCII characters, so its {key} is \"{kept}\"")),
        );
        std::array::from_fn(|index| kept.as_bytes().get(index).copied().unwrap_or(0))
    }
}
