//! The sparse index: finds any row again from a checkpoint and the bytes after it.

use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cutter::{Checkpoint, Cutter, Row, RowKind};
use super::screen::{Screen, Span};
use crate::model::Place;

/// Locates the rows of a log that has been read, or as far as it has. It holds no text.
#[derive(Clone, Copy)]
pub struct Index<'a> {
    checkpoints: &'a [Checkpoint],
    end_offset: u64,
    rows: u64,
}

/// A row as the page shows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShownRow {
    pub place: Place,
    pub spans: Vec<Span>,
    /// The row is JSON around escaped output, or that output.
    pub wrapper: bool,
    pub inner: bool,
    /// The row's own time stamp.
    pub time: Option<i64>,
    /// Milliseconds since the stamp before.
    pub gap: Option<i64>,
}

impl Cutter {
    pub fn index(&self) -> Index<'_> {
        Index { checkpoints: &self.checkpoints, end_offset: self.offset(), rows: self.place().row }
    }
}

impl Index<'_> {
    /// How many rows there are.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The given rows. `read` gives a range of the text's bytes.
    pub fn show(&self, rows: Range<u64>, read: &impl Fn(Range<u64>) -> io::Result<Vec<u8>>) -> io::Result<Vec<ShownRow>> {
        let mut shown = Vec::new();
        for block in self.blocks_of(&rows) {
            let mut previous = self.checkpoints[block].time;
            self.walk(block, &read(self.bytes_of(block))?, Screen::painting(), |row| {
                let gap = row.time.zip(previous).map(|(time, previous)| time - previous);
                previous = row.time.or(previous);
                if rows.contains(&row.place.row) {
                    let (wrapper, inner) = (row.kind == RowKind::Wrapper, row.kind == RowKind::Inner);
                    shown.push(ShownRow { place: row.place, spans: row.spans, wrapper, inner, time: row.time, gap });
                }
            });
        }
        Ok(shown)
    }

    /// The blocks that hold `rows`. A block runs from one checkpoint to the next.
    fn blocks_of(&self, rows: &Range<u64>) -> Range<usize> {
        let first = self.checkpoints.partition_point(|checkpoint| checkpoint.place.row <= rows.start);
        first.saturating_sub(1)..self.checkpoints.partition_point(|checkpoint| checkpoint.place.row < rows.end)
    }

    fn bytes_of(&self, block: usize) -> Range<u64> {
        self.checkpoints[block].offset..self.checkpoints.get(block + 1).map_or(self.end_offset, |next| next.offset)
    }

    fn walk(&self, block: usize, bytes: &[u8], screen: Screen, mut each: impl FnMut(Row)) {
        let mut cutter = Cutter::resume(self.checkpoints[block].clone(), screen);
        let mut sink = |row: Row| {
            each(row);
            None
        };
        cutter.push(bytes, &mut sink);
        cutter.finish(&mut sink);
    }
}
