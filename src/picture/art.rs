//! What a song draws with.

use super::Sprite;
use super::palette::{PALETTES, Palette};
use super::tilemap::Scenery;
use crate::grid::cell::VALUES;
use std::sync::{Arc, LazyLock};

static SPRITES: LazyLock<Vec<Arc<Sprite>>> =
    LazyLock::new(|| Sprite::built_in().into_iter().map(Arc::new).collect());

#[derive(Clone, Debug)]
pub struct Art {
    pub sprites: Vec<Arc<Sprite>>,
    pub maps: Vec<Option<Arc<Scenery>>>,
    /// The song's own, each with its number.
    pub palettes: Vec<(u8, Palette)>,
}

impl Art {
    pub fn built_in() -> Self {
        Self { sprites: SPRITES.clone(), maps: vec![None; VALUES], palettes: Vec::new() }
    }

    pub fn stock_sprite(slot: u8) -> &'static Arc<Sprite> {
        &SPRITES[usize::from(slot)]
    }

    pub fn map(&self, slot: u8) -> Option<&Scenery> {
        self.maps.get(usize::from(slot))?.as_deref()
    }

    /// A number that is not the song's own counts round the built-in ones.
    pub fn palette(&self, number: u8) -> &Palette {
        let own = self.palettes.iter().find(|(own, _)| *own == number);
        own.map_or(&PALETTES[usize::from(number) % PALETTES.len()], |(_, palette)| palette)
    }
}
