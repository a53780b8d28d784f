//! A map made ready for the screen.

use super::image::Pixel;
use super::{CELL, Collision, Map};
use crate::error::Result;
use crate::picture::{CLEAR, WIDTH, palette};
use std::collections::HashMap;
use std::sync::OnceLock;

#[derive(Clone, Debug)]
pub struct Scenery {
    pub map: Map,
    /// The sheet in colour numbers.
    sheet: Vec<u8>,
    files: OnceLock<Result<(String, Vec<u8>)>>,
}

impl Scenery {
    pub fn new(map: Map) -> Self {
        let mut known = HashMap::new();
        let mut sheet = Vec::with_capacity(map.sheet.pixels.len());
        for run in map.sheet.pixels.chunk_by(Pixel::eq) {
            let number =
                run[0].map_or(CLEAR, |rgb| *known.entry(rgb).or_insert_with(|| palette::nearest(rgb)));
            sheet.resize(sheet.len() + run.len(), number);
        }
        Self { sheet, map, files: OnceLock::new() }
    }

    /// What the text of [`Self::as_files`] calls its sheet.
    pub fn sheet_name(&self) -> String {
        format!("sheet_{}.png", self.map.side)
    }

    /// The map's text, and a PNG of the tiles that it uses.
    pub fn as_files(&self) -> Result<&(String, Vec<u8>)> {
        let export = || {
            let (text, sheet) = self.map.export(self.map.side, &self.sheet_name())?;
            Ok((text, sheet.encode()?))
        };
        self.files.get_or_init(export).as_ref().map_err(Clone::clone)
    }

    /// A pixel of the endless plane that the map tiles.
    fn wrap(&self, x: i64, y: i64) -> (usize, usize) {
        let (width, height) = self.map.size();
        (x.rem_euclid(width as i64) as usize, y.rem_euclid(height as i64) as usize)
    }

    /// Replaces a screen layer with the view whose top left is `camera`, of one plane or of all of them.
    pub fn draw(&self, plane: Option<usize>, camera: (i64, i64), pixels: &mut [u8]) {
        pixels.fill(CLEAR);
        for layer in (0..self.map.layers.len()).filter(|layer| plane.is_none_or(|plane| plane == *layer)) {
            for (down, row) in pixels.chunks_mut(WIDTH).enumerate() {
                let mut across = 0;
                // Within a cell, pixels lie side by side in the sheet, forward or mirrored.
                while across < WIDTH {
                    let (x, y) = self.wrap(camera.0 + across as i64, camera.1 + down as i64);
                    let run = (CELL - x % CELL).min(WIDTH - across);
                    if let Some(start) = self.map.sheet_index(layer, x, y) {
                        let backward = self.map.placed_at(layer, x, y).mirror.horizontal;
                        for (step, pixel) in row[across..across + run].iter_mut().enumerate() {
                            let colour = self.sheet[if backward { start - step } else { start + step }];
                            *pixel = if colour == CLEAR { *pixel } else { colour };
                        }
                    }
                    across += run;
                }
            }
        }
    }

    pub fn collision(&self, x: i64, y: i64) -> Collision {
        let (x, y) = self.wrap(x, y);
        self.map.collision_at(x, y)
    }

    pub fn sheet_pixels(&self) -> usize {
        self.sheet.len()
    }

    pub fn plane_name(&self, plane: usize) -> Option<&str> {
        self.map.layers.get(plane).map(|layer| layer.name.as_str())
    }
}
