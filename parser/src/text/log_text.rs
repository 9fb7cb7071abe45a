//! The text of a log, which finds any row again from the checkpoint before it and the bytes after that.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use aho_corasick::AhoCorasick;

use crate::model::{ExcerptRow, LineNumber, LineSpan, Offset, Place, RowIndex};
use crate::text::bytes::Bytes;
use crate::text::decoding::decode_block;
use crate::text::rows::cutter::{Checkpoint, cut};
use crate::text::rows::{Row, RowKind, Rows};

/// The number of blocks that are fetched in one read.
pub(super) const BLOCKS_AT_ONCE: usize = 16;

/// The rows of a log, as far as it has been read. It grows while the page already shows its start, so it is shared.
pub struct LogText {
    /// The start of each block, and last the end of what has been read.
    checkpoints: RefCell<Vec<Checkpoint>>,
    source: RefCell<Rc<dyn Bytes>>,
}

impl Default for LogText {
    fn default() -> Self {
        let start = Checkpoint::fresh(Offset(0), Place::START, Default::default());
        Self { checkpoints: RefCell::new(vec![start]), source: RefCell::new(Rc::new(Vec::new())) }
    }
}

impl LogText {
    /// How many rows there are.
    pub fn rows(&self) -> u64 {
        self.end().place.row
    }

    /// How many bytes they span.
    pub fn size(&self) -> u64 {
        self.end().offset.0
    }

    /// Where the bytes are read from.
    pub fn source(&self) -> Rc<dyn Bytes> {
        self.source.borrow().clone()
    }

    /// Where the bytes start that have to be read to find `row`.
    pub fn offset_before(&self, row: RowIndex) -> Offset {
        self.checkpoints.borrow()[self.blocks_of(&(row..row + 1)).start].offset
    }

    /// The text of `rows`, without colours.
    pub fn excerpt(&self, rows: Range<RowIndex>) -> io::Result<Vec<ExcerptRow>> {
        let mut excerpt = Vec::new();
        self.each_row(rows, |row| excerpt.push(ExcerptRow { place: row.place, text: row.text.into() }))?;
        Ok(excerpt)
    }

    /// `rows` as text to copy, each after a line break unless it is the log's first or continues a long line.
    pub fn copy(&self, rows: Range<RowIndex>) -> io::Result<String> {
        let mut text = String::new();
        self.each_row(rows, |row| {
            if row.kind != RowKind::Piece && row.place.row > 0 {
                text.push('\n');
            }
            text += row.text;
        })?;
        Ok(text)
    }

    /// The source of `wanted`, with its own line breaks.
    pub fn copy_raw(&self, wanted: Range<RowIndex>) -> io::Result<String> {
        let mut text = String::new();
        self.each_block(self.blocks_of(&wanted), |rows| {
            let indexes = (0..rows.len()).filter(|&index| wanted.contains(&rows.get(index).place.index()));
            text.extend(indexes.map(|index| rows.source_of(index)));
        })?;
        Ok(text)
    }

    /// The row that holds `column` of `line`, or the last row if the log is shorter.
    pub fn locate(&self, line: LineNumber, column: u64) -> io::Result<Option<Place>> {
        let is_reached = |place: &Place| (place.line_number(), place.column) <= (line, column);
        let reached = self.checkpoints.borrow().partition_point(|checkpoint| is_reached(&checkpoint.place));
        let blocks = reached.min(self.block_count());
        let mut found = None;
        self.each_block(blocks.saturating_sub(1)..blocks, |rows| {
            found = rows.iter().map(|row| row.place).take_while(is_reached).last();
        })?;
        Ok(found)
    }

    /// The first `most` rows of `span`.
    pub(crate) fn rows_of(&self, span: LineSpan, most: u64) -> io::Result<Range<RowIndex>> {
        let [first, last] = span.map(|(line, column)| self.locate(LineNumber(line), column));
        let Some((first, last)) = first?.zip(last?) else { return Ok(Range::default()) };
        Ok(first.index()..(last.index() + 1).min(first.index() + most))
    }

    pub(crate) fn set_source(&self, source: Rc<dyn Bytes>) {
        self.source.replace(source);
    }

    /// The checkpoint at the end of what has been read.
    pub(crate) fn end(&self) -> Checkpoint {
        self.checkpoints.borrow().last().expect("there is always an end").clone()
    }

    /// Adds the block between two checkpoints. `start` is the former end, perhaps with another layout.
    pub(crate) fn add_block(&self, start: Checkpoint, end: Checkpoint) {
        let mut checkpoints = self.checkpoints.borrow_mut();
        checkpoints.pop();
        if start.offset < end.offset {
            checkpoints.push(start);
        }
        checkpoints.push(end);
    }

    /// The numbers of the blocks that hold `rows`.
    pub(crate) fn blocks_of(&self, rows: &Range<RowIndex>) -> Range<usize> {
        let checkpoints = self.checkpoints.borrow();
        let started = checkpoints.partition_point(|checkpoint| checkpoint.place.index() <= rows.start);
        let end = checkpoints.partition_point(|checkpoint| checkpoint.place.index() < rows.end);
        let first = started.saturating_sub(1);
        first..if rows.is_empty() { first } else { end.min(self.block_count()) }
    }

    /// The blocks that hold any of the sorted `ranges`, in portions between which a long job can pause.
    pub(crate) fn portions_of(&self, ranges: &[Range<RowIndex>]) -> Vec<Range<usize>> {
        let mut portions = Vec::<Range<usize>>::new();
        for block in ranges.iter().flat_map(|rows| self.blocks_of(rows)) {
            match portions.last_mut() {
                Some(last) if block < last.end => {}
                Some(last) if block == last.end && last.len() < BLOCKS_AT_ONCE => last.end += 1,
                _ => portions.push(block..block + 1),
            }
        }
        portions
    }

    /// Those of `blocks` whose bytes hold one of `literals`. This is far quicker than cutting them.
    pub(crate) fn blocks_with(&self, blocks: Range<usize>, literals: &AhoCorasick) -> io::Result<Vec<usize>> {
        let checkpoints = self.checkpoints.borrow();
        let first = checkpoints[blocks.start].offset;
        let bytes = self.source().read_range(first.0..checkpoints[blocks.end].offset.0)?;
        let start = |block: usize| checkpoints[block].offset.since(first) as usize;
        Ok(blocks.filter(|&block| literals.is_match(&bytes[start(block)..start(block + 1)])).collect())
    }

    /// Cuts `blocks` again, and gives `each` the rows of each.
    pub(crate) fn each_block(&self, blocks: Range<usize>, mut each: impl FnMut(&Rows)) -> io::Result<()> {
        if blocks.is_empty() {
            return Ok(());
        }
        let checkpoints = self.checkpoints.borrow();
        let first = checkpoints[blocks.start].offset;
        let bytes = self.source().read_range(first.0..checkpoints[blocks.end].offset.0)?;
        let mut rows = Rows::default();
        for block in blocks {
            let (start, end) = (&checkpoints[block], &checkpoints[block + 1]);
            let bytes = &bytes[start.offset.since(first) as usize..end.offset.since(first) as usize];
            if cut(&decode_block(bytes, || start.legacy), start, &mut rows).place.row != end.place.row {
                return Err(io::Error::other("the file has changed since it was opened"));
            }
            each(&rows);
        }
        Ok(())
    }

    pub(crate) fn each_row(&self, wanted: Range<RowIndex>, mut each: impl FnMut(Row)) -> io::Result<()> {
        for blocks in self.portions_of(std::slice::from_ref(&wanted)) {
            self.each_block(blocks, |rows| {
                rows.iter().filter(|row| wanted.contains(&row.place.index())).for_each(&mut each);
            })?;
        }
        Ok(())
    }

    /// The first time stamp, if the first block has one.
    pub(crate) fn first_time(&self) -> Option<i64> {
        let mut time = None;
        self.each_block(0..self.block_count().min(1), |rows| time = rows.iter().find_map(|row| row.time)).ok()?;
        time
    }

    /// The latest time stamp before `block`.
    pub(super) fn time_before(&self, block: usize) -> Option<i64> {
        self.checkpoints.borrow()[block].time
    }

    pub(super) fn starts_within_line(&self, block: usize) -> bool {
        self.checkpoints.borrow()[block].place.column > 0
    }

    pub(super) fn block_count(&self) -> usize {
        self.checkpoints.borrow().len() - 1
    }
}
