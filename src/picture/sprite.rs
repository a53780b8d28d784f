//! Sprites, and the text in which they are drawn.

use super::CLEAR;
use crate::grid::cell;
use std::fmt;

pub const SPRITE_SIDE: usize = 8;
/// A pixel that takes the operator's colour.
pub const INK: u8 = 0xFE;

#[derive(Clone, Debug, PartialEq)]
pub struct Sprite {
    pub name: String,
    /// A colour number, `INK` or `CLEAR`, in reading order.
    pub pixels: [u8; SPRITE_SIDE * SPRITE_SIDE],
}

impl Sprite {
    /// Of any that a song draws itself.
    pub const OWN_NAME: &str = "the song's own";
    /// `#` is ink, `.` or a space is clear, and `0` to `f` are colours. Short rows and missing rows are clear.
    pub fn parse(name: &str, text: &str) -> Result<Self, String> {
        let mut pixels = [CLEAR; SPRITE_SIDE * SPRITE_SIDE];
        let rows = text.trim_end().lines().map(str::trim_end).skip_while(|row| row.is_empty());
        for (y, row) in rows.enumerate() {
            for (x, sign) in row.chars().enumerate() {
                let place = || format!("row {}, column {} of this sprite", y + 1, x + 1);
                if x.max(y) >= SPRITE_SIDE {
                    return Err(format!("{} is outside its {SPRITE_SIDE} × {SPRITE_SIDE} pixels", place()));
                }
                pixels[y * SPRITE_SIDE + x] = match (sign, cell::value(sign)) {
                    ('#', _) => INK,
                    ('.' | ' ', _) => CLEAR,
                    (_, Some(colour @ ..16)) => colour,
                    _ => {
                        return Err(format!("{} is `{sign}`; use `#`, `.` or a colour from 0 to f", place()));
                    }
                };
            }
        }
        Ok(Self { name: name.into(), pixels })
    }

    /// The 36 built-in sprites. Their file has bands of six: a row of names over eight rows of pixels.
    pub fn built_in() -> Vec<Self> {
        let mut sprites = Vec::new();
        for band in include_str!("sprites.txt").replace('\r', "").split("\n\n") {
            let rows: Vec<Vec<&str>> = band.lines().map(|row| row.split_whitespace().collect()).collect();
            for (column, name) in rows[0].iter().enumerate() {
                let text: Vec<&str> = rows[1..].iter().map(|row| row[column]).collect();
                sprites.push(Self::parse(name, &text.join("\n")).expect("built-in sprites are valid"));
            }
        }
        sprites
    }
}

impl fmt::Display for Sprite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = |pixel: &u8| match *pixel {
            INK => '#',
            CLEAR => '.',
            colour => cell::digit(colour.into()),
        };
        self.pixels
            .chunks(SPRITE_SIDE)
            .try_for_each(|row| writeln!(f, "{}", String::from_iter(row.iter().map(sign))))
    }
}
