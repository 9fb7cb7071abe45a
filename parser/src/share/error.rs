//! Why a link does not open.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkError {
    NoDigest,
    NoStart,
    Newer,
    CutShort,
    Damaged,
    TooLarge,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NoDigest => "This is no whyred link: it has no digest after \"#d=\".",
            Self::NoStart => "This looks like a link that has lost its start. Copy it again, from \"https\" on.",
            Self::Newer => "This link was made by a newer version of whyred. Update this copy to open it.",
            Self::CutShort => "This link was cut short, so it cannot be read. Ask for it again, or for a shorter one.",
            Self::Damaged => "This link is damaged: some of its characters were changed on the way.",
            Self::TooLarge => "This link is over the limit of 1 MiB for a digest.",
        })
    }
}
