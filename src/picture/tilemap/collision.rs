//! What blocks the way in a cell, and the tags that give it to tiles.

/// Faces as bits: top 1, bottom 2, left 4, right 8. A ladder has a value of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Collision(pub u8);

impl Collision {
    pub const FREE: Self = Self(0);
    pub const PLATFORM: Self = Self(1);
    pub const SOLID: Self = Self(15);
    /// `h` in base 36, as its sign is `H`.
    pub const LADDER: Self = Self(17);

    pub fn from_sign(sign: char) -> Option<Self> {
        match sign {
            '.' => Some(Self::FREE),
            '#' => Some(Self::SOLID),
            '=' => Some(Self::PLATFORM),
            'H' => Some(Self::LADDER),
            'a'..='o' => Some(Self(sign as u8 - b'`')),
            _ => None,
        }
    }

    pub fn sign(self) -> char {
        match self {
            Self::FREE => '.',
            Self::SOLID => '#',
            Self::PLATFORM => '=',
            Self::LADDER => 'H',
            Self(faces) => (b'`' + faces) as char,
        }
    }
}

/// In rising order of priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tag {
    Platform,
    Climbable,
    Solid,
}

impl Tag {
    pub const ALL: [Self; 3] = [Self::Solid, Self::Climbable, Self::Platform];

    pub fn keyword(self) -> &'static str {
        ["plateformes", "grimpables", "solides"][self as usize]
    }

    pub fn collision(self) -> Collision {
        [Collision::PLATFORM, Collision::LADDER, Collision::SOLID][self as usize]
    }
}
