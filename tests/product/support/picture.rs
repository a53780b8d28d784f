//! Reading, writing and measuring pictures.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

/// A transparent pixel.
pub const HOLE: u32 = u32::MAX;

/// The reference's table: NES, C64, Game Boy and CGA.
#[rustfmt::skip]
pub const PALETTES: [[u32; 16]; 4] = [
    [0x000000, 0xfcfcfc, 0xf83800, 0xfca044, 0xf8b800, 0xb8f818, 0x00a800, 0x00e8d8,
     0x0078f8, 0x6844fc, 0xd800cc, 0xf878f8, 0x7c7c7c, 0xbcbcbc, 0x881400, 0x004058],
    [0x000000, 0xffffff, 0x880000, 0xaaffee, 0xcc44cc, 0x00cc55, 0x0000aa, 0xeeee77,
     0xdd8855, 0x664400, 0xff7777, 0x333333, 0x777777, 0xaaff66, 0x0088ff, 0xbbbbbb],
    [0x0f380f, 0x306230, 0x8bac0f, 0x9bbc0f, 0x0f380f, 0x306230, 0x8bac0f, 0x9bbc0f,
     0x0f380f, 0x306230, 0x8bac0f, 0x9bbc0f, 0x0f380f, 0x306230, 0x8bac0f, 0x9bbc0f],
    [0x000000, 0x0000aa, 0x00aa00, 0x00aaaa, 0xaa0000, 0xaa00aa, 0xaa5500, 0xaaaaaa,
     0x555555, 0x5555ff, 0x55ff55, 0x55ffff, 0xff5555, 0xff55ff, 0xffff55, 0xffffff],
];
pub const NES: [u32; 16] = PALETTES[0];

/// Pixels are 0xRRGGBB or [`HOLE`], in reading order.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u32>,
}

impl Picture {
    pub fn from_fn(width: usize, height: usize, mut pixel: impl FnMut(usize, usize) -> u32) -> Self {
        Self { width, height, pixels: (0..width * height).map(|at| pixel(at % width, at / width)).collect() }
    }

    pub fn read(path: &Path) -> Self {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path).unwrap()));
        decoder
            .set_transformations(png::Transformations::ALPHA | png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        assert_eq!(info.color_type, png::ColorType::Rgba);
        let pixels = bytes.chunks(4).map(Self::pixel).collect();
        Self { width: info.width as usize, height: info.height as usize, pixels }
    }

    /// From red, green, blue and perhaps alpha.
    pub fn pixel(bytes: &[u8]) -> u32 {
        if bytes.get(3) == Some(&0) { HOLE } else { u32::from_be_bytes([0, bytes[0], bytes[1], bytes[2]]) }
    }

    pub fn png(&self) -> Vec<u8> {
        let rgba = |pixel: &u32| if *pixel == HOLE { [0; 4] } else { (pixel << 8 | 0xFF).to_be_bytes() };
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        let bytes: Vec<u8> = self.pixels.iter().flat_map(rgba).collect();
        encoder.write_header().unwrap().write_image_data(&bytes).unwrap();
        file
    }

    pub fn at(&self, x: usize, y: usize) -> u32 {
        self.pixels[y * self.width + x]
    }

    /// Where a colour is, in reading order.
    pub fn places(&self, colour: u32) -> Vec<(usize, usize)> {
        let matching = (0..self.pixels.len()).filter(|at| self.pixels[*at] == colour);
        matching.map(|at| (at % self.width, at / self.width)).collect()
    }

    /// The x, y, width and height of the smallest box around a colour.
    pub fn bounds(&self, colour: u32) -> Option<[usize; 4]> {
        let (xs, ys): (Vec<_>, Vec<_>) = self.places(colour).into_iter().unzip();
        let (x, y) = (*xs.iter().min()?, *ys.first()?);
        Some([x, y, xs.iter().max()? + 1 - x, ys.last()? + 1 - y])
    }

    #[track_caller]
    pub fn assert_is(&self, expected: &Self) {
        assert_eq!((self.width, self.height), (expected.width, expected.height));
        for (at, (found, expected)) in self.pixels.iter().zip(&expected.pixels).enumerate() {
            assert!(
                found == expected,
                "{found:06x}, not {expected:06x}, at {:?}",
                (at % self.width, at / self.width)
            );
        }
    }
}

/// A black screen with boxes on it: x, y, width and height in pixels, then a colour of the first palette.
pub fn screen_with(boxes: &[[usize; 5]]) -> Picture {
    Picture::from_fn(160, 120, |x, y| {
        let covers = |b: &&[usize; 5]| (b[0]..b[0] + b[2]).contains(&x) && (b[1]..b[1] + b[3]).contains(&y);
        NES[boxes.iter().rfind(covers).map_or(0, |found| found[4])]
    })
}
