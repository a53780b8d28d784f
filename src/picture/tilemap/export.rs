//! Cutting a map into tiles of any side, as a text and a sheet.

use super::image::{Image, Mirror};
use super::{CELL, FIRST_LINE, Map, Tag};
use crate::error::{Result, bail};
use std::collections::HashMap;

const TILES_A_ROW: usize = 16;

/// The distinct blocks so far. Two that look alike but are tagged differently stay apart.
#[derive(Default)]
struct Sheet {
    tiles: Vec<(Image, Option<Tag>)>,
    words: HashMap<(Image, Option<Tag>), String>,
}

impl Sheet {
    /// How the text names this block.
    fn word(&mut self, block: (Image, Option<Tag>)) -> String {
        if block.0.is_blank() && block.1.is_none() {
            return "0".into();
        }
        if !self.words.contains_key(&block) {
            self.tiles.push(block.clone());
            for (mirror, letters) in Mirror::ALL {
                let word = format!("{}{letters}", self.tiles.len());
                self.words.entry((block.0.mirrored(mirror), block.1)).or_insert(word);
            }
        }
        self.words[&block].clone()
    }

    /// "1-12 20 21"
    fn tagged(&self, tag: Tag) -> String {
        let numbers: Vec<usize> =
            (1..).zip(&self.tiles).filter(|(_, tile)| tile.1 == Some(tag)).map(|(n, _)| n).collect();
        let range = |run: &[usize]| match run {
            [first, _, .., last] => format!("{first}-{last}"),
            _ => run.iter().map(usize::to_string).collect::<Vec<_>>().join(" "),
        };
        numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(" ")
    }

    fn image(&self, side: usize) -> Image {
        let rows = self.tiles.len().div_ceil(TILES_A_ROW).max(1);
        Image::from_fn(TILES_A_ROW * side, rows * side, |x, y| {
            self.tiles.get(y / side * TILES_A_ROW + x / side)?.0.get(x % side, y % side)
        })
    }
}

impl Map {
    /// The text, and the sheet that it calls `sheet_name`.
    pub fn export(&self, side: usize, sheet_name: &str) -> Result<(String, Image)> {
        let (width, height) = self.size();
        if !width.is_multiple_of(side) || !height.is_multiple_of(side) {
            bail!(
                "its {} × {} cells of 8 do not divide into tiles of {side}; 8 always works",
                width / CELL,
                height / CELL
            );
        }
        let mut sheet = Sheet::default();
        let mut body = Vec::new();
        for (index, layer) in self.layers.iter().enumerate() {
            body.push(format!("calque {}", layer.name));
            for top in (0..height).step_by(side) {
                let words =
                    (0..width).step_by(side).map(|left| sheet.word(self.block(index, left, top, side)));
                body.push(words.collect::<Vec<_>>().join(" "));
            }
        }
        body.push("collision".into());
        body.extend(
            self.collision.chunks(width / CELL).map(|row| row.iter().map(|cell| cell.sign()).collect()),
        );
        let mut lines = vec![
            FIRST_LINE.to_string(),
            format!("tuile {side}"),
            format!("taille {} {}", width / side, height / side),
            format!("planche {sheet_name}"),
        ];
        let tagged = Tag::ALL.map(|tag| (tag.keyword(), sheet.tagged(tag)));
        lines.extend(
            tagged
                .iter()
                .filter(|(_, tiles)| !tiles.is_empty())
                .map(|(word, tiles)| format!("{word} {tiles}")),
        );
        lines.extend(body);
        Ok((lines.join("\n") + "\n", sheet.image(side)))
    }

    /// A square of a layer, and the strongest tag within it.
    fn block(&self, layer: usize, left: usize, top: usize, side: usize) -> (Image, Option<Tag>) {
        let corners = (0..side).step_by(CELL).flat_map(|y| (0..side).step_by(CELL).map(move |x| (x, y)));
        let tag = corners.filter_map(|(x, y)| self.tag_at(layer, left + x, top + y)).max();
        (Image::from_fn(side, side, |x, y| self.pixel(layer, left + x, top + y)), tag)
    }
}
