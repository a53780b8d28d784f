//! The window's type: Spleen, which is drawn anew for each size and so is crisp at all of them.
//!
//! The crate's own reader takes the 8 × 16 file for another format, so its bytes are read here.

use super::letters;
use std::collections::HashMap;
use std::sync::LazyLock;

pub struct Font {
    pub width: usize,
    pub height: usize,
    /// A row of pixels in each number, the leftmost in bit 0.
    glyphs: Vec<Vec<u32>>,
    ascii: [usize; 128],
    others: HashMap<char, usize>,
}

/// From small to large.
pub static FONTS: LazyLock<[Font; 6]> = LazyLock::new(|| {
    use spleen_font::{FONT_6X12, FONT_8X16, FONT_12X24, FONT_16X32, FONT_32X64};
    let read = |bytes| Font::read(bytes).expect("the crate's fonts are valid");
    [
        read(FONT_6X12),
        read(FONT_8X16),
        read(FONT_12X24),
        read(FONT_16X32),
        read(FONT_12X24).doubled(),
        read(FONT_32X64),
    ]
});

impl Font {
    /// Reads a PC Screen Font, version 1 or 2, that has a Unicode table.
    fn read(file: &[u8]) -> Option<Self> {
        let word = |at: usize| Some(u32::from_le_bytes(file.get(at..at + 4)?.try_into().ok()?) as usize);
        let is_version_1 = file.starts_with(&[0x36, 0x04]);
        let (start, count, height, width) = if is_version_1 {
            (4, 256 << (file[2] & 1), file[3].into(), 8)
        } else {
            (word(8)?, word(16)?, word(24)?, word(28)?)
        };
        let row_bytes = usize::div_ceil(width, 8);
        let (bitmaps, table) = file.get(start..)?.split_at_checked(count * height * row_bytes)?;
        let row =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |row, byte| row << 8 | u32::from(byte.reverse_bits()));
        let mut glyphs: Vec<Vec<u32>> = bitmaps
            .chunks(height * row_bytes)
            .map(|glyph| glyph.chunks(row_bytes).map(row).collect())
            .collect();
        // Each glyph's entry lists its characters, then sequences of them, which are of no use here.
        let characters: Vec<String> = if is_version_1 {
            let units: Vec<u16> = table.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
            let singles = |entry: &[u16]| {
                String::from_utf16_lossy(entry.split(|unit| *unit == 0xFFFE).next().unwrap_or_default())
            };
            units.split(|unit| *unit == 0xFFFF).map(singles).collect()
        } else {
            let singles = |entry: &[u8]| {
                String::from_utf8_lossy(entry.split(|byte| *byte == 0xFE).next().unwrap_or_default()).into()
            };
            table.split(|byte| *byte == 0xFF).map(singles).collect()
        };
        let indexed = characters.iter().take(count).enumerate();
        let others: HashMap<char, usize> =
            indexed.flat_map(|(index, all)| all.chars().map(move |c| (c, index))).collect();
        let ascii = std::array::from_fn(|code| others.get(&(code as u8 as char)).copied().unwrap_or(0));
        for character in letters::REDRAWN {
            glyphs[*others.get(&character)?] = letters::draw(character, &glyphs[*others.get(&'H')?])?;
        }
        Some(Self { width, height, glyphs, ascii, others })
    }

    fn doubled(self) -> Self {
        let widen = |row: &u32| (0..self.width).fold(0, |wide, x| wide | ((row >> x & 1) * 3) << (2 * x));
        let glyphs =
            self.glyphs.iter().map(|rows| rows.iter().flat_map(|row| [widen(row); 2]).collect()).collect();
        Self { width: 2 * self.width, height: 2 * self.height, glyphs, ..self }
    }

    /// Gives `draw` each row of a character. One that the font lacks is stretched from the screen's letters.
    #[inline]
    pub fn rows(&self, character: char, mut draw: impl FnMut(usize, u32)) {
        let character = if character == '♯' { '#' } else { character };
        match self.ascii.get(character as usize).or_else(|| self.others.get(&character)) {
            Some(&index) => self.glyphs[index].iter().enumerate().for_each(|(y, row)| draw(y, *row)),
            None => {
                let small = crate::picture::font::glyph(character);
                let top = (self.height - self.width) / 2;
                let stretch = |row: u8| {
                    (0..self.width).fold(0, |wide, x| wide | u32::from(row >> (x * 8 / self.width) & 1) << x)
                };
                (0..self.width).for_each(|y| draw(top + y, stretch(small[y * 8 / self.width])));
            }
        }
    }
}
