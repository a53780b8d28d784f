//! Pictures in which a pixel is either there or a hole, and their PNG files.

use crate::error::{Error, Result, bail};
use std::hash::{Hash, Hasher};
use std::io::Cursor;

/// A PNG with more pixels is refused before it is decoded.
const MOST_PIXELS: u64 = 4096 * 4096;
pub const LARGEST_FILE: u64 = 16 * crate::files::MEGABYTE;

/// A colour, or a hole.
pub type Pixel = Option<[u8; 3]>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Pixel>,
}

/// All at once, which is many times quicker than a pixel at a time.
impl Hash for Image {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.rgba().hash(hasher);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mirror {
    pub horizontal: bool,
    pub vertical: bool,
}

impl Mirror {
    /// Each with the letters that name it.
    pub const ALL: [(Self, &str); 4] = [
        (Self { horizontal: false, vertical: false }, ""),
        (Self { horizontal: true, vertical: false }, "h"),
        (Self { horizontal: false, vertical: true }, "v"),
        (Self { horizontal: true, vertical: true }, "hv"),
    ];

    /// Where a pixel of a mirrored square comes from.
    pub fn source(self, x: usize, y: usize, side: usize) -> (usize, usize) {
        (if self.horizontal { side - 1 - x } else { x }, if self.vertical { side - 1 - y } else { y })
    }
}

impl Image {
    pub fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> Pixel) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            pixels.extend((0..width).map(|x| pixel(x, y)));
        }
        Self { width, height, pixels }
    }

    pub fn get(&self, x: usize, y: usize) -> Pixel {
        self.pixels[y * self.width + x]
    }

    /// The square whose top left is `column` and `row` squares in.
    pub fn square(&self, column: usize, row: usize, side: usize) -> Self {
        Self::from_fn(side, side, |x, y| self.get(column * side + x, row * side + y))
    }

    /// Every square of a side, in reading order.
    pub fn squares(&self, side: usize) -> impl Iterator<Item = Self> + '_ {
        let across = self.width / side;
        (0..across * (self.height / side)).map(move |index| self.square(index % across, index / across, side))
    }

    pub fn mirrored(&self, mirror: Mirror) -> Self {
        Self::from_fn(self.width, self.height, |x, y| {
            let (x, y) = mirror.source(x, y, self.width);
            self.get(x, y)
        })
    }

    pub fn is_blank(&self) -> bool {
        self.pixels.iter().all(Option::is_none)
    }

    /// A pixel less than half opaque is a hole.
    pub fn decode(file: &[u8]) -> Result<Self> {
        let broken = |cause: png::DecodingError| Error::new(format!("it is not a readable PNG ({cause})"));
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let (width, height) = decoder.read_header_info().map_err(broken)?.size();
        if u64::from(width) * u64::from(height) > MOST_PIXELS {
            bail!("at {width} × {height} it has more pixels than the limit, which is as many as 4096 × 4096");
        }
        let mut reader = decoder.read_info().map_err(broken)?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut bytes).map_err(broken)?;
        let pixel = |channels: &[u8]| match *channels {
            [grey, alpha] => (alpha >= 128).then_some([grey; 3]),
            [red, green, blue, alpha] => (alpha >= 128).then_some([red, green, blue]),
            [red, green, blue] => Some([red, green, blue]),
            _ => Some([channels[0]; 3]),
        };
        let pixels = bytes[..frame.buffer_size()].chunks(frame.color_type.samples()).map(pixel).collect();
        Ok(Self { width: frame.width as usize, height: frame.height as usize, pixels })
    }

    fn rgba(&self) -> Vec<u8> {
        let rgba = |pixel: &Pixel| pixel.map_or([0; 4], |[red, green, blue]| [red, green, blue, 255]);
        self.pixels.iter().map(rgba).collect::<Vec<_>>().into_flattened()
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header().map_err(Error::new)?;
        writer.write_image_data(&self.rgba()).map_err(Error::new)?;
        writer.finish().map_err(Error::new)?;
        Ok(file)
    }
}
