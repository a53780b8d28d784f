//! All that a song gives the driver: its chip, instruments and samples.

use super::stock::{OF_FORMAT_1, OF_FORMAT_2};
use super::{Instrument, Sample, drums};
use crate::apu::{Banks, Chip};
use crate::grid::cell::VALUES;
use std::sync::{Arc, LazyLock};

/// The slot after the song's own.
pub const DRAIN_SLOT: u8 = VALUES as u8;
/// Falling bits only, which bring the level to 0 after a sample that was cut short.
pub static DRAIN: LazyLock<Sample> = LazyLock::new(|| Sample {
    name: "drain".into(),
    bytes: vec![0; 17],
    rate: super::dpcm::FASTEST_RATE,
    level: None,
    cut_from: None,
});

static INSTRUMENTS: LazyLock<Vec<Arc<Instrument>>> = LazyLock::new(|| {
    OF_FORMAT_1.iter().chain(&OF_FORMAT_2).map(Instrument::from_stock).map(Arc::new).collect()
});

#[derive(Clone, Debug)]
pub struct Kit {
    /// The song's format.
    pub format: u32,
    pub chip: Chip,
    /// Notes below the chip's range are raised, as the timers are not widened.
    pub hardware: bool,
    pub instruments: Vec<Option<Arc<Instrument>>>,
    pub samples: Vec<Option<Arc<Sample>>>,
}

impl Kit {
    /// For a song of this format.
    pub fn built_in(format: u32) -> Self {
        let stock = if format < 2 { &INSTRUMENTS[..OF_FORMAT_1.len()] } else { &INSTRUMENTS };
        Self {
            format,
            chip: Chip::default(),
            hardware: false,
            instruments: (0..VALUES).map(|slot| stock.get(slot).cloned()).collect(),
            samples: (0..VALUES).map(|slot| drums::BUILT_IN.get(slot).cloned()).collect(),
        }
    }

    #[inline(always)]
    pub fn has_tunes(&self) -> bool {
        self.format >= 2
    }

    pub fn instrument(&self, slot: u8) -> Option<&Instrument> {
        self.instruments.get(usize::from(slot))?.as_deref()
    }

    /// An undefined instrument plays as instrument 0, so that a slip of the finger on stage is not silence.
    pub fn playable(&self, slot: u8) -> &Instrument {
        self.instrument(slot).or(self.instrument(0)).expect("instrument 0 can be replaced but not removed")
    }

    pub fn sample(&self, slot: u8) -> Option<&Sample> {
        if slot == DRAIN_SLOT { Some(&DRAIN) } else { self.samples.get(usize::from(slot))?.as_deref() }
    }

    /// The rate at which a sample has its own pitch.
    pub fn rate_of(&self, slot: u8) -> i32 {
        self.sample(slot).map_or(super::dpcm::FASTEST_RATE, |sample| sample.rate).into()
    }

    pub fn banks(&self) -> Banks {
        let bytes = |slot| self.sample(slot).map(|sample| sample.bytes.clone()).unwrap_or_default();
        Arc::new((0..=DRAIN_SLOT).map(bytes).collect())
    }
}
