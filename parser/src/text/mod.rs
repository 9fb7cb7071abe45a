//! From bytes to rows: lines on LF, the rows within a line, time stamps, terminal escapes, the sparse index, and the
//! shared scan for literals. It knows no format; formats hand it a [`Layout`].

mod batch;
mod cutter;
mod embedded;
mod escape;
mod fingerprint;
mod folds;
mod index;
mod literals;
mod pattern;
mod pipeline;
mod recovery;
mod row_set;
mod scan;
mod screen;
mod search;
pub(crate) mod stamp;
mod style;
pub(crate) mod time;

pub(crate) use cutter::{Cutter, Layout, Row, RowKind};
pub(crate) use embedded::Embedding;
pub(crate) use fingerprint::{Fingerprint, fingerprint};
pub(crate) use folds::Folds;
pub use index::{Index, PackedText, PlainText, ReadText, ShownRow};
pub(crate) use pattern::Pattern;
pub(crate) use pipeline::Pipeline;
pub(crate) use recovery::Recovery;
pub use row_set::RowSet;
pub(crate) use scan::Scanner;
pub(crate) use screen::plain;
pub use screen::{Span, styled};
pub use search::Query;
pub use style::{Color, Style};

use std::borrow::Cow;

/// `bytes` as text. A byte that is not UTF-8 is read as Windows-1252, which is what it most often is.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    const HIGH: &str = "€\u{fffd}‚ƒ„…†‡ˆ‰Š‹Œ\u{fffd}Ž\u{fffd}\u{fffd}‘’“”•–—˜™š›œ\u{fffd}žŸ";
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len() + 8);
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| match byte {
            0x80..0xa0 => HIGH.chars().nth(usize::from(byte - 0x80)).unwrap_or_default(),
            _ => char::from(byte),
        }));
    }
    text.into()
}

/// The greatest index up to `at` that does not part the bytes of a UTF-8 character.
fn char_boundary(bytes: &[u8], at: usize) -> usize {
    (at.saturating_sub(3)..=at).rev().find(|&i| bytes.get(i).is_none_or(|byte| byte & 0xc0 != 0x80)).unwrap_or(at)
}
