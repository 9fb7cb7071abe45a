//! From bytes to rows. A [`Splitter`] parts the text into blocks, and [`cut`] turns one block into [`Rows`], given the
//! [`Checkpoint`] at its start. A [`LogText`] keeps the checkpoints, so that any block can be cut again.
//!
//! This layer knows no format. Formats describe their lines to it in a [`Layout`].

mod ahead;
mod cutter;
mod decoding;
mod embedded;
mod escape;
mod fingerprint;
mod folds;
pub(crate) mod gutter;
pub(crate) mod lead;
mod lines;
mod literals;
mod log_text;
mod pattern;
mod position_set;
mod recovery;
mod rows;
mod scan;
mod screen;
mod search;
mod shown;
mod silences;
mod source;
mod splitter;
pub(crate) mod stamp;
mod style;
pub(crate) mod time;
pub(crate) mod wrap;

pub(crate) use ahead::Ahead;
pub(crate) use cutter::{Checkpoint, Layout, cut};
pub(crate) use decoding::{Guesser, decode, decode_block};
pub(crate) use embedded::{Embedding, string_under};
pub(crate) use fingerprint::fingerprint;
pub(crate) use folds::{Folds, is_long_command};
pub use log_text::LogText;
pub(crate) use pattern::{Pattern, what_is_wrong};
pub use position_set::{LineSet, RowSet};
pub(crate) use recovery::Recovery;
pub(crate) use rows::{Row, RowKind, Rows};
pub(crate) use scan::Scanner;
pub(crate) use screen::plain;
pub use screen::{Span, styled};
pub use search::{PackedText, PlainText, Query};
pub use shown::{ShownRow, View};
pub(crate) use silences::Silences;
pub use source::Source;
pub(crate) use splitter::Splitter;
pub use style::{Color, Style};

/// The greatest index up to `at` that does not part the bytes of a UTF-8 character.
fn char_boundary(bytes: &[u8], at: usize) -> usize {
    (at.saturating_sub(3)..=at).rev().find(|&i| bytes.get(i).is_none_or(|byte| byte & 0xc0 != 0x80)).unwrap_or(at)
}
