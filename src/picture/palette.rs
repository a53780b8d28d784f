//! The four palettes.

pub const COLOURS: usize = 16;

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
    let distance = |number: &u8| {
        let channels = rgb(PALETTES[0].colours[usize::from(*number)]).into_iter().zip(wanted).zip([3, 4, 2]);
        channels.map(|((have, want), weight)| weight * u32::from(have.abs_diff(want)).pow(2)).sum::<u32>()
    };
    (0..COLOURS as u8).min_by_key(distance).unwrap_or(0)
}
