//! Tile maps in the `papydeck grille 1` format: a text that places the tiles of a PNG sheet.

mod collision;
mod export;
pub mod image;
mod read;
mod scenery;

pub use collision::Collision;
pub use scenery::Scenery;

use crate::error::{Result, bail};
use crate::files;
use collision::Tag;
use image::{Image, Mirror, Pixel};
use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::Path;

pub const FIRST_LINE: &str = "papydeck grille 1";
pub const SIDES: [usize; 4] = [8, 16, 24, 32];
/// The side of a collision cell, and of a base tile.
pub const CELL: usize = 8;
const WIDTHS: RangeInclusive<usize> = 80..=256;
const HEIGHTS: RangeInclusive<usize> = 60..=128;
const MOST_LAYERS: usize = 8;
const BASE_TILE_BUDGET: usize = 704;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Placed {
    /// From 1; 0 is none.
    tile: usize,
    mirror: Mirror,
}

#[derive(Clone, Debug)]
struct Layer {
    name: String,
    tiles: Vec<Placed>,
}

#[derive(Clone, Debug)]
pub struct Map {
    side: usize,
    /// In tiles.
    columns: usize,
    rows: usize,
    sheet: Image,
    /// For each tile of the sheet.
    tags: Vec<Option<Tag>>,
    layers: Vec<Layer>,
    /// For each cell.
    collision: Vec<Collision>,
    collision_from: &'static str,
    base_tiles: usize,
}

/// Reads the file that a path names, if it is within a size.
pub type Fetch<'a> = &'a mut dyn FnMut(&Path, u64) -> Result<Vec<u8>>;

fn check_size(width: usize, height: usize) -> Result<()> {
    if !WIDTHS.contains(&width) || !HEIGHTS.contains(&height) {
        bail!("that is {width} × {height} cells of 8 pixels, and a map is from 80 × 60 to 256 × 128");
    }
    Ok(())
}

/// How many different 8 × 8 tiles a sheet holds, when mirrors count as one and the blank one as none.
fn count_base_tiles(sheet: &Image) -> usize {
    let distinct: HashSet<Image> = sheet.squares(CELL).filter(|tile| !tile.is_blank()).collect();
    let least_mirror = |tile: &Image| Mirror::ALL.iter().map(|(mirror, _)| tile.mirrored(*mirror)).min();
    distinct.iter().map(least_mirror).collect::<HashSet<_>>().len()
}

fn within_budget(sheet: &Image) -> Result<usize> {
    match count_base_tiles(sheet) {
        count @ ..=BASE_TILE_BUDGET => Ok(count),
        count => bail!(
            "it has {count} different 8 × 8 base tiles, mirrors merged, and the budget is {BASE_TILE_BUDGET}"
        ),
    }
}

impl Map {
    /// Opens a map's text, or a plain PNG as a map of one layer.
    pub fn open(path: &Path) -> Result<Self> {
        Self::load(path, &mut files::read)
    }

    pub fn load(path: &Path, fetch: Fetch) -> Result<Self> {
        let file = fetch(path, image::LARGEST_FILE)?;
        let map = if file.starts_with(b"\x89PNG") || files::ending(path) == "png" {
            Image::decode(&file).and_then(Self::from_picture)
        } else {
            read::read(&files::decode(&file), path.parent().unwrap_or(Path::new("")), fetch)
        };
        map.map_err(|error| error.in_file(path.display()))
    }

    fn from_picture(picture: Image) -> Result<Self> {
        let (width, height) = (picture.width, picture.height);
        if !width.is_multiple_of(CELL) || !height.is_multiple_of(CELL) {
            bail!("its {width} × {height} pixels do not divide into cells of {CELL}");
        }
        let (columns, rows) = (width / CELL, height / CELL);
        check_size(columns, rows)?;
        let tiles = (1..=columns * rows).map(|tile| Placed { tile, ..Placed::default() }).collect();
        Ok(Self {
            side: CELL,
            columns,
            rows,
            base_tiles: within_budget(&picture)?,
            sheet: picture,
            tags: vec![None; columns * rows],
            layers: vec![Layer { name: "image".into(), tiles }],
            collision: vec![Collision::FREE; columns * rows],
            collision_from: "none",
        })
    }

    /// In pixels.
    pub fn size(&self) -> (usize, usize) {
        (self.columns * self.side, self.rows * self.side)
    }

    fn placed_at(&self, layer: usize, x: usize, y: usize) -> Placed {
        self.layers[layer].tiles[y / self.side * self.columns + x / self.side]
    }

    /// Where in the sheet a layer's pixel comes from.
    fn sheet_index(&self, layer: usize, x: usize, y: usize) -> Option<usize> {
        let Placed { tile, mirror } = self.placed_at(layer, x, y);
        let tile = tile.checked_sub(1)?;
        let across = self.sheet.width / self.side;
        let (x, y) = mirror.source(x % self.side, y % self.side, self.side);
        Some((tile / across * self.side + y) * self.sheet.width + tile % across * self.side + x)
    }

    fn pixel(&self, layer: usize, x: usize, y: usize) -> Pixel {
        self.sheet.pixels[self.sheet_index(layer, x, y)?]
    }

    fn tag_at(&self, layer: usize, x: usize, y: usize) -> Option<Tag> {
        self.tags[self.placed_at(layer, x, y).tile.checked_sub(1)?]
    }

    /// At a pixel of the map.
    pub fn collision_at(&self, x: usize, y: usize) -> Collision {
        self.collision[y / CELL * (self.size().0 / CELL) + x / CELL]
    }

    /// The whole map in the sheet's own colours.
    pub fn picture(&self) -> Image {
        let (width, height) = self.size();
        Image::from_fn(width, height, |x, y| {
            (0..self.layers.len()).rev().find_map(|layer| self.pixel(layer, x, y))
        })
    }

    /// The picture with each blocking face in red, and ladders as yellow rungs.
    pub fn picture_with_collision(&self) -> Image {
        let picture = self.picture();
        Image::from_fn(picture.width, picture.height, |x, y| {
            let collision = self.collision_at(x, y);
            let across = x % CELL;
            let down = y % CELL;
            let on_face = [down == 0, down == CELL - 1, across == 0, across == CELL - 1];
            match collision {
                Collision::LADDER if down % 4 == 1 => Some([255, 255, 0]),
                Collision(faces @ ..=15) if (0..4).any(|face| on_face[face] && faces >> face & 1 == 1) => {
                    Some([255, 0, 0])
                }
                _ => picture.get(x, y),
            }
        })
    }

    pub fn summary(&self) -> Vec<String> {
        let (width, height) = self.size();
        let side = self.side;
        let names: Vec<&str> = self.layers.iter().map(|layer| layer.name.as_str()).collect();
        let count = |collision| self.collision.iter().filter(|cell| **cell == collision).count();
        let [solid, ladder, platform] = Tag::ALL.map(|tag| count(tag.collision()));
        let other = self.collision.len() - solid - ladder - platform - count(Collision::FREE);
        vec![
            format!("size: {} × {} tiles of {side}, {width} × {height} pixels", self.columns, self.rows),
            format!("layers: {}", names.join(", ")),
            format!("sheet: {} tiles, {} of {BASE_TILE_BUDGET} base tiles", self.tags.len(), self.base_tiles),
            format!(
                "collision: {}; {solid} solid, {ladder} ladder, {platform} platform and {other} other cells",
                self.collision_from
            ),
        ]
    }
}

/// Whether a file begins as a tile map does.
pub fn is_map(bytes: &[u8]) -> bool {
    crate::files::decode(bytes).trim_start().starts_with(FIRST_LINE)
}
