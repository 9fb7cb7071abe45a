//! From bytes to rows. A [`Splitter`] parts the text into blocks, and [`cut`] turns one block into [`Rows`], given the
//! [`Checkpoint`] at its start. A [`LogText`] keeps the checkpoints, so that any block can be cut again.
//!
//! This layer knows no format. Formats describe their lines to it in a [`Layout`].
//!
//! `scanning` finds literals and patterns. `rows` cuts blocks, as a `terminal` would show them and less their `prefixes`.
//! `viewing` serves a reader of the rows.

mod bytes;
mod decoding;
mod log_text;
pub(crate) mod prefixes;
pub(crate) mod rows;
mod scanning;
mod terminal;
mod viewing;

pub use bytes::Bytes;
pub(crate) use decoding::{Guesser, decode, decode_block};
pub use log_text::LogText;
pub(crate) use prefixes::{lead, time};
pub(crate) use rows::ahead::Ahead;
pub(crate) use rows::cutter::{Checkpoint, Layout, cut};
pub(crate) use rows::embedded::{Embedding, string_under};
pub(crate) use rows::recovery::Recovery;
pub(crate) use rows::splitter::Splitter;
pub(crate) use rows::{Row, RowKind, Rows, wrap};
pub(crate) use scanning::pattern::{Pattern, what_is_wrong};
pub(crate) use scanning::scan::Scanner;
pub(crate) use scanning::skim::Skim;
pub use terminal::screen::Span;
pub(crate) use terminal::screen::plain;
pub use terminal::style::{Color, Style};
pub(crate) use viewing::fingerprint::fingerprint;
pub(crate) use viewing::folds::Folds;
pub use viewing::position_set::{LineSet, RowSet};
pub use viewing::search::{PackedText, PlainText, Query};
pub use viewing::shown::{ShownRow, View};
pub(crate) use viewing::silences::Silences;
