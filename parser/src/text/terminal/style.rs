//! Colours and emphasis, as SGR escapes set them.

use serde::{Deserialize, Serialize};

/// How text looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Style {
    pub foreground: Color,
    pub background: Color,
    /// Bit n is set by SGR code n: see the constants.
    pub flags: u16,
}

/// A terminal colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Color {
    #[default]
    Default,
    /// One of the 256 numbered colours. The first 16 belong to the theme.
    Indexed(u8),
    Rgb(u8, u8, u8),
}

impl Style {
    pub const BOLD: u16 = 1 << 1;
    pub const DIM: u16 = 1 << 2;
    pub const ITALIC: u16 = 1 << 3;
    pub const UNDERLINE: u16 = 1 << 4;
    pub const INVERSE: u16 = 1 << 7;
    pub const STRIKE: u16 = 1 << 9;

    /// Applies the parameters of `ESC [ ... m`.
    pub(crate) fn apply(&mut self, parameters: &[u8]) {
        match *parameters {
            [] | [b'0'] => return *self = Self::default(),
            [b'3', digit @ b'0'..=b'7'] => return self.foreground = Color::Indexed(digit - b'0'),
            [b'3', b'9'] => return self.foreground = Color::Default,
            _ => {}
        }
        let mut parts = parameters.split(|&byte| byte == b';');
        while let Some(part) = parts.next() {
            let mut colon_parts = part.split(|&byte| byte == b':');
            let code = colon_parts.next().map_or(0, number);
            match code {
                0 => *self = Self::default(),
                4 if part == b"4:0" => self.flags &= !Self::UNDERLINE,
                1..=4 | 7 | 9 => self.flags |= 1 << code,
                22 => self.flags &= !(Self::BOLD | Self::DIM),
                23 | 24 | 27 | 29 => self.flags &= !(1 << (code - 20)),
                30..=37 => self.foreground = Color::Indexed(code - 30),
                40..=47 => self.background = Color::Indexed(code - 40),
                90..=97 => self.foreground = Color::Indexed(code - 82),
                100..=107 => self.background = Color::Indexed(code - 92),
                39 => self.foreground = Color::Default,
                49 => self.background = Color::Default,
                38 | 48 | 58 => {
                    // The colon form may hold an empty colour space: `38:2::r:g:b`.
                    let color = if part.contains(&b':') {
                        extended(&mut colon_parts.filter(|part| !part.is_empty()))
                    } else {
                        extended(&mut parts)
                    };
                    match (code, color) {
                        (38, Some(color)) => self.foreground = color,
                        (48, Some(color)) => self.background = color,
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }
}

fn extended<'a>(parts: &mut impl Iterator<Item = &'a [u8]>) -> Option<Color> {
    let mut next = || parts.next().map(number);
    match next()? {
        5 => Some(Color::Indexed(next()?)),
        2 => Some(Color::Rgb(next()?, next()?, next()?)),
        _ => None,
    }
}

fn number(digits: &[u8]) -> u8 {
    digits.iter().fold(0u8, |sum, digit| sum.saturating_mul(10).saturating_add(digit.wrapping_sub(b'0')))
}
