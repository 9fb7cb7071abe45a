//! The rows of one block.
//!
//! The `splitter` parts the bytes into blocks, and the `cutter` cuts a block's `lines` into rows, perhaps `ahead` on a
//! second thread. One line gives several rows by `recovery` or where output is `embedded`, and several lines one by `wrap`.

pub(crate) mod ahead;
pub(crate) mod cutter;
pub(crate) mod embedded;
pub(crate) mod lines;
pub(crate) mod recovery;
pub(crate) mod splitter;
pub(crate) mod wrap;

use std::ops::Range;

use crate::model::Place;
use crate::text::terminal::style::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowKind {
    /// A line, or what was one before its line break was lost.
    Line,
    /// The continuation of a row that is too long.
    Piece,
    /// A line of output that was escaped into a JSON string.
    Inner,
    /// The JSON after such a string.
    Wrapper,
}

/// The rows of a block, in buffers that are used again for the next.
#[derive(Default)]
pub(crate) struct Rows {
    /// The block's text, and after it the text of each row that differs from its source.
    pub(crate) text: String,
    pub(crate) source_length: usize,
    pub(crate) entries: Vec<Entry>,
    pub(crate) first_row: u64,
    /// The colours that were in force at the block's start.
    pub(crate) first_style: Style,
}

/// A row, as ranges of [`Rows::text`].
pub(crate) struct Entry {
    pub line: u64,
    pub column: u64,
    pub time: Option<i64>,
    /// The gutter runs from here to the start of `source`.
    pub gutter_start: u32,
    pub source: Range<u32>,
    pub raw: Range<u32>,
    pub shown: Range<u32>,
    pub kind: RowKind,
    pub replaces: u8,
    pub is_red: bool,
    pub is_escaped: bool,
    pub continues: bool,
}

/// One row of [`Rows`].
pub(crate) struct Row<'a> {
    pub place: Place,
    pub kind: RowKind,
    /// What the layout took off the line's start, such as its time stamp.
    pub gutter: &'a [u8],
    /// The rest, with its terminal escapes.
    pub raw: &'a [u8],
    /// What a terminal would show of `raw`.
    pub text: &'a str,
    /// The row stands in a JSON string, so its source differs from `raw`.
    pub is_escaped: bool,
    /// The program printed this row and the one before as one line.
    pub continues: bool,
    /// The row's own time stamp.
    pub time: Option<i64>,
    /// How many of the rows above a terminal would draw this one over.
    pub replaces: usize,
    /// It sets the text's colour to red.
    pub is_red: bool,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The block's text.
    pub fn source(&self) -> &str {
        &self.text[..self.source_length]
    }

    pub fn get(&self, index: usize) -> Row<'_> {
        let entry = &self.entries[index];
        Row {
            place: Place { row: self.first_row + index as u64, line: entry.line, column: entry.column },
            kind: entry.kind,
            gutter: &self.text.as_bytes()[entry.gutter_start as usize..entry.source.start as usize],
            raw: &self.text.as_bytes()[widened(&entry.raw)],
            text: &self.text[widened(&entry.shown)],
            is_escaped: entry.is_escaped,
            continues: entry.continues,
            time: entry.time,
            replaces: entry.replaces.into(),
            is_red: entry.is_red,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Where in the block's text the row at `index` starts, with its gutter.
    pub fn line_start(&self, index: usize) -> usize {
        self.entries[index].gutter_start as usize
    }

    /// All that the block has from the start of the row at `index` to that of the next.
    pub fn source_of(&self, index: usize) -> &str {
        let end = if index + 1 < self.len() { self.line_start(index + 1) } else { self.source_length };
        self.text.get(self.line_start(index)..end).unwrap_or_default()
    }

    /// [`Self::source_of`] in three parts: what stands before the row's own source, that, and what follows it.
    pub fn parts_of(&self, index: usize) -> (&str, &str, &str) {
        let (whole, source) = (self.source_of(index), widened(&self.entries[index].source));
        let (before, rest) = whole.split_at(source.start - self.line_start(index));
        let (source, after) = rest.split_at(source.len());
        (before, source, after)
    }

    /// What the block has before its first row, where it starts with the end of a line.
    pub fn before_first(&self) -> &str {
        &self.text[..if self.entries.is_empty() { self.source_length } else { self.line_start(0) }]
    }

    /// The texts of the rows that are at most `reach` above or below the row at `index`, within this block.
    pub fn neighbours(&self, index: usize, reach: usize) -> impl Iterator<Item = &str> {
        let near = (index.saturating_sub(reach)..self.len().min(index + reach + 1)).filter(move |&at| at != index);
        near.map(|at| &self.text[widened(&self.entries[at].shown)])
    }
}

fn widened(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
