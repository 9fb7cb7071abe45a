//! The sparse index: finds any row again from a checkpoint and the bytes after it.

use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cutter::{Checkpoint, Cutter, Row, RowKind};
use super::screen::{Screen, Span};
use super::search::Query;
use crate::model::{ExcerptRow, Place};

/// Gives a range of the text's bytes.
pub type ReadText<'a> = &'a dyn Fn(Range<u64>) -> io::Result<Vec<u8>>;

/// Rows as they are shown, each ended by LF: what a search runs over.
#[derive(Default)]
pub struct PlainText {
    pub rows: Range<u64>,
    pub text: Vec<u8>,
}

/// A [`PlainText`] in about an eighth of the room.
pub struct PackedText {
    pub rows: Range<u64>,
    length: usize,
    pub bytes: Box<[u8]>,
}

impl PlainText {
    pub fn pack(&self) -> PackedText {
        let mut room = vec![0; lz4_flex::block::get_maximum_output_size(self.text.len())];
        let size = lz4_flex::block::compress_into(&self.text, &mut room).expect("there is room for the worst case");
        PackedText { rows: self.rows.clone(), length: self.text.len(), bytes: room[..size].into() }
    }
}

impl PackedText {
    /// Reuses the memory of `plain`.
    pub fn unpack(&self, plain: &mut PlainText) {
        plain.rows = self.rows.clone();
        plain.text.resize(self.length, 0);
        lz4_flex::block::decompress_into(&self.bytes, &mut plain.text).expect("it was packed here");
    }
}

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

    /// How many bytes of text they span.
    pub fn bytes(&self) -> u64 {
        self.end_offset
    }

    /// Where the bytes start that have to be read to find `row`.
    pub fn offset_before(&self, row: u64) -> u64 {
        self.checkpoints.get(self.blocks_of(&(row..row + 1)).start).map_or(0, |checkpoint| checkpoint.offset)
    }

    /// The rows in `ranges`, which are sorted, with the matches of `query` marked. `raw` spells out the escapes.
    pub fn show(
        &self,
        ranges: &[Range<u64>],
        query: Option<&Query>,
        raw: bool,
        read: ReadText,
    ) -> io::Result<Vec<ShownRow>> {
        let mut blocks: Vec<usize> =
            ranges.iter().filter(|rows| !rows.is_empty()).flat_map(|rows| self.blocks_of(rows)).collect();
        blocks.dedup();
        let mut shown = Vec::new();
        for block in blocks {
            let mut previous = self.checkpoints[block].time;
            self.walk(block, &read(self.bytes_of(block))?, Screen::painting(), |row| {
                let gap = row.time.zip(previous).map(|(time, previous)| time - previous);
                previous = row.time.or(previous);
                if ranges.iter().any(|rows| rows.contains(&row.place.row)) {
                    let spans = if raw { vec![spelled_out(&row)] } else { row.spans };
                    let spans = query.into_iter().fold(spans, |spans, query| query.mark(spans));
                    let (wrapper, inner) = (row.kind == RowKind::Wrapper, row.kind == RowKind::Inner);
                    shown.push(ShownRow { place: row.place, spans, wrapper, inner, time: row.time, gap });
                }
            });
        }
        Ok(shown)
    }

    /// The text of `rows`, without colours.
    pub fn excerpt(&self, rows: Range<u64>, read: ReadText) -> io::Result<Vec<ExcerptRow>> {
        let mut excerpt = Vec::new();
        self.each(&rows, read, |row| excerpt.push(ExcerptRow { place: row.place, text: row.text.into() }))?;
        Ok(excerpt)
    }

    /// `rows` as text to copy, each after a line break unless it is the log's first or continues a long line.
    pub fn copy(&self, rows: Range<u64>, read: ReadText) -> io::Result<String> {
        let mut text = String::new();
        self.each(&rows, read, |row| {
            text.extend([if row.kind == RowKind::Piece || row.place.row == 0 { "" } else { "\n" }, row.text])
        })?;
        Ok(text)
    }

    /// The row that holds `column` of `line`, or the last row if the log is shorter.
    pub fn locate(&self, line: u64, column: u64, read: ReadText) -> io::Result<Option<Place>> {
        let is_reached = |place: &Place| (place.line, place.column) <= (line, column);
        let Some(block) = self.checkpoints.partition_point(|checkpoint| is_reached(&checkpoint.place)).checked_sub(1)
        else {
            return Ok(None);
        };
        let mut found = None;
        self.walk(block, &read(self.bytes_of(block))?, Screen::default(), |row| {
            found = Some(row.place).filter(is_reached).or(found)
        });
        Ok(found)
    }

    /// The text of about a megabyte of rows from `first_row` on, which is 0 or where the last such text ended.
    pub fn plain_text(&self, first_row: u64, read: ReadText) -> io::Result<PlainText> {
        let first = self.blocks_of(&(first_row..first_row + 1)).start;
        let blocks = first..self.checkpoints.len().min(first + 16);
        let mut plain = PlainText { rows: first_row..first_row, text: Vec::new() };
        let Some(last) = blocks.clone().last() else { return Ok(plain) };
        let start = self.bytes_of(first).start;
        let bytes = read(start..self.bytes_of(last).end)?;
        plain.text.reserve(bytes.len());
        for block in blocks {
            let range = self.bytes_of(block);
            let bytes = bytes
                .get((range.start - start) as usize..(range.end - start) as usize)
                .ok_or(io::ErrorKind::UnexpectedEof)?;
            self.walk(block, bytes, Screen::default(), |row| {
                if row.place.row >= first_row {
                    plain.text.extend_from_slice(row.text.as_bytes());
                    plain.text.push(b'\n');
                    plain.rows.end += 1;
                }
            });
        }
        Ok(plain)
    }

    fn each(&self, rows: &Range<u64>, read: ReadText, mut each: impl FnMut(Row)) -> io::Result<()> {
        for block in self.blocks_of(rows).filter(|_| !rows.is_empty()) {
            self.walk(block, &read(self.bytes_of(block))?, Screen::default(), |row| {
                if rows.contains(&row.place.row) {
                    each(row);
                }
            });
        }
        Ok(())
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

/// The row's bytes, with a picture for each control character.
fn spelled_out(row: &Row) -> Span {
    let picture = |c: char| if c < ' ' && c != '\t' { char::from_u32(0x2400 + u32::from(c)).unwrap_or(c) } else { c };
    Span { text: super::decode(&[row.prefix, row.raw].concat()).chars().map(picture).collect(), ..Span::default() }
}
