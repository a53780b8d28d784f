//! Palettes, and the ramps that effects find in them.

use super::CLEAR;
use arrayvec::ArrayVec;

pub const COLOURS: usize = 16;

#[derive(Clone, Debug)]
pub struct Palette {
    pub name: &'static str,
    /// 0xRRGGBB
    pub colours: [u32; COLOURS],
}

#[rustfmt::skip]
pub const PALETTES: [Palette; 4] = [
    Palette { name: "NES", colours: [
        0x000000, 0xfcfcfc, 0xf83800, 0xfca044, 0xf8b800, 0xb8f818, 0x00a800, 0x00e8d8,
        0x0078f8, 0x6844fc, 0xd800cc, 0xf878f8, 0x7c7c7c, 0xbcbcbc, 0x881400, 0x004058,
    ] },
    Palette { name: "C64", colours: [
        0x000000, 0xffffff, 0x880000, 0xaaffee, 0xcc44cc, 0x00cc55, 0x0000aa, 0xeeee77,
        0xdd8855, 0x664400, 0xff7777, 0x333333, 0x777777, 0xaaff66, 0x0088ff, 0xbbbbbb,
    ] },
    Palette { name: "Game Boy", colours: [
        0x0f380f, 0x306230, 0x8bac0f, 0x9bbc0f, 0x0f380f, 0x306230, 0x8bac0f, 0x9bbc0f,
        0x0f380f, 0x306230, 0x8bac0f, 0x9bbc0f, 0x0f380f, 0x306230, 0x8bac0f, 0x9bbc0f,
    ] },
    Palette { name: "CGA", colours: [
        0x000000, 0x0000aa, 0x00aa00, 0x00aaaa, 0xaa0000, 0xaa00aa, 0xaa5500, 0xaaaaaa,
        0x555555, 0x5555ff, 0x55ff55, 0x55ffff, 0xff5555, 0xff55ff, 0xffff55, 0xffffff,
    ] },
];

pub fn rgb(colour: u32) -> [u8; 3] {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue]
}

/// The number of the first palette's colour that looks most like this one.
pub fn nearest(wanted: [u8; 3]) -> u8 {
    PALETTES[0].nearest(wanted, |_| true).unwrap_or(0)
}

/// How much light it gives, from 0 to 1.
pub fn luminance(colour: u32) -> f32 {
    let [red, green, blue] = rgb(colour).map(|part| (f32::from(part) / 255.0).powi(2));
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// So many eighths of the way from one colour to another.
fn mix(from: u32, to: u32, eighths: u32) -> [u8; 3] {
    let part =
        |index: usize| u32::from(rgb(from)[index]) * (8 - eighths) + u32::from(rgb(to)[index]) * eighths;
    std::array::from_fn(|index| (part(index) / 8) as u8)
}

/// Round the colour wheel, from 0 to 6. A grey has none.
fn hue(colour: u32) -> Option<f32> {
    let [red, green, blue] = rgb(colour).map(f32::from);
    let most = red.max(green).max(blue);
    let range = most - red.min(green).min(blue);
    let hue = match most {
        _ if most == red => (green - blue) / range,
        _ if most == green => 2.0 + (blue - red) / range,
        _ => 4.0 + (red - green) / range,
    };
    (range > 24.0).then_some(hue.rem_euclid(6.0))
}

impl Palette {
    /// From 2 to 16 colours such as `#ff8800`. Fewer than 16 repeat.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut colours = Vec::new();
        for word in
            text.split(|sign: char| sign.is_whitespace() || sign == ',').filter(|word| !word.is_empty())
        {
            let digits = word.strip_prefix('#').unwrap_or(word);
            let is_colour = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
            let colour = u32::from_str_radix(digits, 16).ok().filter(|_| is_colour);
            colours.push(colour.ok_or_else(|| {
                format!("`{}` is not a colour such as #ff8800", crate::error::excerpt(word))
            })?);
        }
        if !(2..=COLOURS).contains(&colours.len()) {
            return Err(format!("a palette has 2 to {COLOURS} colours, and this one has {}", colours.len()));
        }
        Ok(Self {
            name: "the song's own",
            colours: std::array::from_fn(|number| colours[number % colours.len()]),
        })
    }

    fn colour(&self, number: u8) -> u32 {
        self.colours[usize::from(number)]
    }

    fn light(&self, number: u8) -> f32 {
        luminance(self.colour(number))
    }

    fn numbers() -> std::ops::Range<u8> {
        0..COLOURS as u8
    }

    fn darkest(&self) -> u8 {
        Self::numbers().min_by(|a, b| self.light(*a).total_cmp(&self.light(*b))).unwrap_or(0)
    }

    fn nearest(&self, wanted: [u8; 3], is_allowed: impl Fn(u8) -> bool) -> Option<u8> {
        let distance = |number: &u8| {
            let channels = rgb(self.colour(*number)).into_iter().zip(wanted).zip([3, 4, 2]);
            channels.map(|((have, want), weight)| weight * u32::from(have.abs_diff(want)).pow(2)).sum::<u32>()
        };
        Self::numbers().filter(|number| is_allowed(*number)).min_by_key(distance)
    }

    /// For each colour, the darker one that is most like a shade of it. The last step is to clear.
    pub fn darker(&self) -> [u8; COLOURS] {
        let darkest = self.colour(self.darkest());
        let lights = self.colours.map(luminance);
        std::array::from_fn(|number| {
            let shade = mix(darkest, self.colours[number], 5);
            let darker = self.nearest(shade, |other| lights[usize::from(other)] < lights[number]);
            darker.filter(|darker| self.colour(*darker) != darkest).unwrap_or(CLEAR)
        })
    }

    /// Ever lighter colours, from the darkest to the lightest by way of the one most like `wish`.
    pub fn ramp(&self, wish: u32) -> ArrayVec<u8, COLOURS> {
        let lights = self.colours.map(luminance);
        let lightest =
            self.colours.into_iter().max_by(|a, b| luminance(*a).total_cmp(&luminance(*b))).unwrap_or(0);
        let mut ramp = ArrayVec::from_iter([self.darkest()]);
        let darkest = self.colour(ramp[0]);
        let shades = [3, 5, 8].map(|eighths| mix(darkest, wish, eighths));
        let tints = [3, 5, 8].map(|eighths| mix(wish, lightest, eighths));
        // A grey would muddy a ramp that has a hue.
        let suits = |number: u8| {
            let colour = self.colour(number);
            hue(colour).is_some() || hue(wish).is_none() || colour == darkest || colour == lightest
        };
        let own = Self::numbers().filter(|number| {
            Self::numbers().find(|other| self.colour(*other) == self.colour(*number)) == Some(*number)
        });
        let own: ArrayVec<u8, COLOURS> = own.collect();
        // A palette of a few colours is one ramp already.
        let steps = shades.into_iter().chain(tints).filter_map(|wanted| self.nearest(wanted, suits));
        let mut steps: ArrayVec<u8, COLOURS> = if own.len() <= 6 { own } else { steps.collect() };
        steps.sort_unstable_by(|a, b| {
            lights[usize::from(*a)].total_cmp(&lights[usize::from(*b)]).then(a.cmp(b))
        });
        for step in steps {
            if ramp.last().is_some_and(|last| lights[usize::from(*last)] < lights[usize::from(step)]) {
                ramp.push(step);
            }
        }
        ramp
    }

    /// What each colour becomes so many steps round the wheel. Greys and the darkest colour stay as they are.
    pub fn cycled(&self, steps: u64) -> [u8; COLOURS] {
        let mut wheel = ArrayVec::<(f32, u8), COLOURS>::new();
        for number in Self::numbers().filter(|number| self.colour(*number) != self.colour(self.darkest())) {
            let is_new = wheel.iter().all(|(_, other)| self.colour(*other) != self.colour(number));
            wheel.extend(hue(self.colour(number)).filter(|_| is_new).map(|hue| (hue, number)));
        }
        wheel.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        std::array::from_fn(|number| {
            let place = wheel.iter().position(|(_, other)| self.colour(*other) == self.colours[number]);
            place.map_or(number as u8, |place| {
                wheel[(place + (steps % wheel.len() as u64) as usize) % wheel.len()].1
            })
        })
    }
}
