//! The first pass: text goes in, in chunks of any size, and a tree with its verdict comes out. It knows no rule.
//!
//! `cutting` turns each block into rows. `jobs` has the reader of the right host build the tree from those, and
//! `gathering` keeps what else is learned of each row.

mod cutting;
mod gathering;
mod jobs;

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use self::cutting::Cutting;
use self::gathering::Gathering;
use self::jobs::Jobs;
use crate::baseline::Watcher;
use crate::error::Error;
use crate::formats::{Notes, Tree};
use crate::input::{HEAD, PartKind};
use crate::known::Known;
use crate::model::{Build, RowIndex};
use crate::testing;
use crate::text::{Checkpoint, LogText, Splitter};

/// A longer stretch of blanks is cut into rows like any text, so that memory stays bounded.
const LONGEST_BLANK_START: usize = 64 << 20;

/// Reads the parts of one build, one after the other. Their lines are numbered through.
#[derive(Default)]
pub(crate) struct FirstPass {
    text: Rc<LogText>,
    /// The start of the current part, until there is enough of it to tell its format.
    head: Option<Vec<u8>>,
    /// The input so far, as long as it is all blank. If it stays so, no row of it need be cut.
    blank_start: Vec<u8>,
    splitter: Splitter,
    /// The checkpoint at which the next block starts, where its layout is not that of the last.
    fresh_start: Option<Checkpoint>,
    has_text: bool,
    cutting: Cutting,
    jobs: Jobs,
    gathering: Gathering,
}

/// What the first pass leaves for the second.
pub(crate) struct Outline {
    pub build: Build,
    pub notes: Notes,
    pub tests: Vec<testing::Run>,
    /// The rows that no producer's word covers. A success stands only if they hold no failure.
    pub unvouched: Vec<Range<RowIndex>>,
    /// The unvouched rows that stand above the first line of a host's log.
    pub preambles: Vec<Range<RowIndex>>,
    pub has_host: bool,
    /// What the log itself says of its command, if `whyred run` has kept it.
    pub known: Known,
    /// Each part of the input, with its first row.
    pub parts: Vec<(PartKind, RowIndex)>,
    pub watcher: Option<Watcher>,
}

impl FirstPass {
    pub fn new(text: Rc<LogText>, watcher: Option<Watcher>, lists_all_tests: bool) -> Self {
        Self { text, gathering: Gathering::with(watcher, lists_all_tests), ..Self::default() }
    }

    pub fn tree(&mut self) -> &mut Tree {
        &mut self.jobs.tree
    }

    pub fn begin_part(&mut self, kind: PartKind) -> Result<(), Error> {
        self.read_blank_start()?;
        self.end_part()?;
        self.jobs.parts.push((kind, self.text.end().place.index()));
        self.head = Some(Vec::new());
        Ok(())
    }

    pub fn push(&mut self, text: &[u8]) -> Result<(), Error> {
        let is_untouched = self.jobs.parts.len() == 1 && self.head.as_ref().is_some_and(Vec::is_empty);
        if is_untouched && self.blank_start.len() < LONGEST_BLANK_START && text.trim_ascii().is_empty() {
            self.blank_start.extend_from_slice(text);
            return Ok(());
        }
        self.read_blank_start()?;
        self.read_on(text)
    }

    fn read_blank_start(&mut self) -> Result<(), Error> {
        std::mem::take(&mut self.blank_start).chunks(HEAD).try_for_each(|chunk| self.read_on(chunk))
    }

    fn read_on(&mut self, mut text: &[u8]) -> Result<(), Error> {
        if let Some(head) = &mut self.head {
            let (start, rest) = text.split_at(text.len().min(HEAD - head.len()));
            head.extend_from_slice(start);
            if head.len() < HEAD {
                return Ok(());
            }
            self.read_head()?;
            text = rest;
        }
        self.split(text)
    }

    pub fn finish(mut self) -> Result<Outline, Error> {
        self.end_part()?;
        if !self.has_text {
            return Err(Error::Empty);
        }
        let Jobs { mut tree, parts, ended, verdict, .. } = self.jobs;
        tree.build.verdict = verdict.unwrap_or_default();
        let (mut build, end) = (tree.finish(), self.text.end().place);
        (build.source.lines, build.source.rows) = (end.line - u64::from(end.column == 0), end.row);
        build.has_jobs = ended.iter().any(|job| job.root.is_some());
        let known = self.gathering.add_to(&mut build);
        let has_host = ended.iter().any(|job| job.has_host);
        let preambles = ended.iter().map(|job| job.preamble.clone()).filter(|rows| !rows.is_empty()).collect();
        let unvouched =
            ended.into_iter().flat_map(|job| [job.preamble, job.unvouched]).filter(|rows| !rows.is_empty()).collect();
        let Gathering { notes, tests, watcher, .. } = self.gathering;
        let tests = tests.finish(&build);
        Ok(Outline { build, notes, tests, unvouched, preambles, has_host, known, parts, watcher })
    }

    fn read_head(&mut self) -> Result<(), Error> {
        let Some(head) = self.head.take() else { return Ok(()) };
        let Checkpoint { offset, place, .. } = self.text.end();
        let layout = self.jobs.begin_part(&String::from_utf8_lossy(&head), place);
        self.fresh_start = Some(Checkpoint::fresh(offset, place, layout));
        self.split(&head)
    }

    fn end_part(&mut self) -> Result<(), Error> {
        self.read_head()?;
        let last = std::mem::take(&mut self.splitter).finish();
        self.take(&[last.into()])?;
        while self.read_next_waiting()? {}
        self.jobs.end_part(self.text.end().place.index(), &mut self.gathering)
    }

    fn split(&mut self, text: &[u8]) -> Result<(), Error> {
        let blocks = self.splitter.push(text);
        self.take(&blocks)
    }

    fn take(&mut self, blocks: &[Cow<[u8]>]) -> Result<(), Error> {
        for block in blocks.iter().filter(|block| !block.is_empty()) {
            if !self.cutting.lets_wait(block) {
                self.read(block)?;
            } else if self.cutting.is_full() {
                self.read_next_waiting()?;
            }
        }
        Ok(())
    }

    /// Reads the block that has waited longest, if any waits.
    fn read_next_waiting(&mut self) -> Result<bool, Error> {
        let Some(block) = self.cutting.next_waiting() else { return Ok(false) };
        self.read(&block)?;
        self.cutting.go_ahead_from(self.text.end());
        Ok(true)
    }

    /// Reads a block. Where another host's log begins in it, the rest is cut again as a block of its own.
    fn read(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        while !bytes.is_empty() {
            let is_fresh = self.fresh_start.is_some();
            let mut start = self.fresh_start.take().unwrap_or_else(|| self.text.end());
            let mut end = self.cutting.cut(bytes, &mut start, is_fresh, &mut self.jobs.tree);
            let rows = &self.cutting.rows;
            self.has_text = self.has_text || rows.iter().any(|row| !row.text.trim().is_empty());
            if let Some((index, handover)) = self.jobs.read(rows, is_fresh, &mut self.gathering)? {
                let place = rows.get(index).place;
                let line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', bytes).map(|at| at + 1));
                let length = line_starts.take((place.line - start.place.line) as usize + 1).last().unwrap_or(0);
                let text = &rows.source()[rows.line_start(index)..];
                let layout = self.jobs.hand_over(handover, text, &start.layout, place, &mut self.gathering);
                end = Checkpoint::fresh(start.offset + length as u64, place, layout);
                self.fresh_start = Some(end.clone());
            }
            bytes = &bytes[end.offset.since(start.offset) as usize..];
            self.text.add_block(start, end);
        }
        self.cutting.count_block();
        Ok(())
    }
}
