//! MIDI's clock messages, as bytes.

use crate::engine::Sync;

const SONG_POSITION: u8 = 0xF2;
const PULSE: u8 = 0xF8;
const START: u8 = 0xFA;
const CONTINUE: u8 = 0xFB;
const STOP: u8 = 0xFC;

pub fn sync_bytes(message: Sync) -> Vec<u8> {
    match message {
        Sync::Pulse => vec![PULSE],
        Sync::Start => vec![START],
        Sync::Continue => vec![CONTINUE],
        Sync::Stop => vec![STOP],
        Sync::Position(sixteenths) => {
            vec![SONG_POSITION, sixteenths as u8 & 127, (sixteenths >> 7) as u8 & 127]
        }
    }
}

pub fn parse_sync(bytes: &[u8]) -> Option<Sync> {
    match *bytes {
        [PULSE] => Some(Sync::Pulse),
        [START] => Some(Sync::Start),
        [CONTINUE] => Some(Sync::Continue),
        [STOP] => Some(Sync::Stop),
        [SONG_POSITION, low, high] => Some(Sync::Position(u16::from(low & 127) | u16::from(high & 127) << 7)),
        _ => None,
    }
}
