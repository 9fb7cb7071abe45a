//! The first pass: text goes in, in chunks of any size, and a tree with its verdict comes out. It knows no rule.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use crate::baseline::Watcher;
use crate::formats::documents::{self, Document};
use crate::formats::{self, Detected, Handover, Job, JobEnd, Notes, Role, Tree};
use crate::input::{HEAD, PartKind};
use crate::known::Known;
use crate::model::{Build, NoticeKind, Offset, Place, RowIndex, Silence, Status, Verdict, words};
use crate::text::{Ahead, Checkpoint, Folds, Guesser, LogText, RowKind, Rows, Silences, Splitter, cut, decode_block};
use crate::{Error, limits, run_marks, testing};

/// A second thread starts once this many blocks in a row were UTF-8 and had one layout. Before that it is not worth it.
const STEADY_BLOCKS: usize = 6;
/// Blocks with more rows than this are not cut ahead, since the waiting ones would take too much memory.
const MOST_ROWS_AHEAD: usize = 8192;

/// Reads the parts of one build, one after the other. Their lines are numbered through.
pub(crate) struct FirstPass {
    /// The start of the current part, until there is enough of it to tell its format.
    head: Option<Vec<u8>>,
    splitter: Splitter,
    blocks: BlockReader,
}

/// What the first pass leaves for the second.
pub(crate) struct Outline {
    pub build: Build,
    pub notes: Notes,
    pub tests: testing::Watcher,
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

#[derive(Default)]
struct BlockReader {
    text: Rc<LogText>,
    rows: Rows,
    ahead: Ahead,
    /// How many blocks have been read since the last one that could not be cut ahead.
    steady_blocks: usize,
    guesser: Guesser,
    tree: Tree,
    reader: Option<PartReader>,
    parts: Vec<(PartKind, RowIndex)>,
    /// The checkpoint at which the next block starts, where its layout is not that of the last.
    fresh_start: Option<Checkpoint>,
    jobs: Vec<JobEnd>,
    verdict: Option<Verdict>,
    notes: Notes,
    folds: Folds,
    silences: Silences,
    tests: testing::Watcher,
    watcher: Option<Watcher>,
    run_marks: run_marks::Marks,
    has_text: bool,
}

enum PartReader {
    Log(Box<Job>),
    Json(Document),
}

impl FirstPass {
    pub fn new(text: Rc<LogText>, watcher: Option<Watcher>) -> Self {
        Self { head: None, splitter: Splitter::default(), blocks: BlockReader { text, watcher, ..Default::default() } }
    }

    pub fn tree(&mut self) -> &mut Tree {
        &mut self.blocks.tree
    }

    pub fn begin_part(&mut self, kind: PartKind) -> Result<(), Error> {
        self.end_part()?;
        self.blocks.parts.push((kind, self.blocks.text.end().place.index()));
        self.head = Some(Vec::new());
        Ok(())
    }

    pub fn push(&mut self, mut text: &[u8]) -> Result<(), Error> {
        if let Some(head) = &mut self.head {
            let (start, rest) = text.split_at(text.len().min(HEAD - head.len()));
            head.extend_from_slice(start);
            if head.len() < HEAD {
                return Ok(());
            }
            self.read_head()?;
            text = rest;
        }
        self.blocks.take(&self.splitter.push(text))
    }

    pub fn finish(mut self) -> Result<Outline, Error> {
        self.end_part()?;
        let BlockReader {
            text,
            mut tree,
            parts,
            jobs,
            verdict,
            notes,
            folds,
            silences,
            tests,
            watcher,
            run_marks,
            has_text,
            ..
        } = self.blocks;
        if !has_text {
            return Err(Error::Empty);
        }
        tree.build.verdict = verdict.unwrap_or_default();
        let mut build = tree.finish();
        let end = text.end().place;
        (build.source.lines, build.source.rows) = (end.line - u64::from(end.column == 0), end.row);
        let known = run_marks.finish(&mut build);
        add_folds(&mut build, folds);
        add_silences(&mut build, silences);
        let has_host = jobs.iter().any(|job| job.has_host);
        let preambles = jobs.iter().map(|job| job.preamble.clone()).filter(|rows| !rows.is_empty()).collect();
        let unvouched =
            jobs.into_iter().flat_map(|job| [job.preamble, job.unvouched]).filter(|rows| !rows.is_empty()).collect();
        Ok(Outline { build, notes, tests, unvouched, preambles, has_host, known, parts, watcher })
    }

    fn read_head(&mut self) -> Result<(), Error> {
        let Some(head) = self.head.take() else { return Ok(()) };
        self.blocks.begin_part(&String::from_utf8_lossy(&head));
        self.blocks.take(&self.splitter.push(&head))
    }

    fn end_part(&mut self) -> Result<(), Error> {
        self.read_head()?;
        self.blocks.take(&[std::mem::take(&mut self.splitter).finish().into()])?;
        self.blocks.end_part()
    }
}

fn add_folds(build: &mut Build, folds: Folds) {
    build.folds = folds.finish();
    if build.folds.len() >= limits::FOLDS {
        let text = format!("Only the first {} stack traces are folded.", words::number(limits::FOLDS as u64));
        build.add_notice(NoticeKind::Limit, text);
    }
}

fn add_silences(build: &mut Build, silences: Silences) {
    let (found, is_thinned) = silences.finish();
    build.silences = found.into_iter().map(|it| Silence { step: build.step_at(it.after.index()), ..it }).collect();
    if is_thinned {
        let text = format!("Only the {} longest silences are listed.", words::number(limits::SILENCES as u64));
        build.add_notice(NoticeKind::Limit, text);
    }
}

impl BlockReader {
    fn begin_part(&mut self, head: &str) {
        let Checkpoint { offset, place, .. } = self.text.end();
        let root = match self.parts.last() {
            Some((PartKind::Job { name, .. }, _)) => Some(self.tree.open_job(name, place)),
            _ => None,
        };
        let detected = match formats::detect_document(head).filter(|_| root.is_none()) {
            Some(detected) => {
                self.reader = Some(PartReader::Json(Document::default()));
                detected
            }
            None => {
                let detected = formats::detect(head);
                self.reader = Some(PartReader::Log(Box::new(Job::new(&detected, root, place, &mut self.tree))));
                detected
            }
        };
        for text in detected.repairs() {
            self.tree.notice(NoticeKind::Repaired, text);
        }
        self.fresh_start = Some(Checkpoint::fresh(offset, place, detected.layout));
    }

    /// Takes the next blocks. In a long log some of them wait, so that a second thread can cut them meanwhile. The page
    /// has no threads.
    fn take(&mut self, blocks: &[Cow<[u8]>]) -> Result<(), Error> {
        for block in blocks.iter().filter(|block| !block.is_empty()) {
            if cfg!(target_family = "wasm") || self.steady_blocks < STEADY_BLOCKS && self.ahead.is_empty() {
                self.read(block)?;
                continue;
            }
            self.ahead.push(Arc::from(&**block));
            if self.ahead.is_full() {
                self.read_next_waiting()?;
            }
        }
        Ok(())
    }

    /// Reads the block that has waited longest.
    fn read_next_waiting(&mut self) -> Result<(), Error> {
        if let Some(block) = self.ahead.pop() {
            self.read(&block)?;
        }
        if self.steady_blocks >= STEADY_BLOCKS {
            self.ahead.resume(self.text.end());
        }
        Ok(())
    }

    /// Reads a block. Where another host's log begins in it, the rest is cut again as a block of its own.
    fn read(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        while !bytes.is_empty() {
            let is_fresh = self.fresh_start.is_some();
            let mut start = self.fresh_start.take().unwrap_or_else(|| self.text.end());
            if is_fresh {
                self.ahead.stop();
                self.steady_blocks = 0;
            }
            let mut end = self.cut(bytes, &mut start);
            end.offset = start.offset + bytes.len() as u64;
            self.has_text = self.has_text || self.rows.iter().any(|row| !row.text.trim().is_empty());
            let rest = match &mut self.reader {
                Some(PartReader::Json(document)) => document.add(&self.rows).map(|()| None)?,
                _ => self.read_rows(is_fresh),
            };
            if let Some((index, handover)) = rest {
                let place = self.rows.get(index).place;
                let line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', bytes).map(|at| at + 1));
                let length = line_starts.take((place.line - start.place.line) as usize + 1).last().unwrap_or(0);
                let text = self.rows.source()[self.rows.line_start(index)..].to_string();
                end = self.hand_over(handover, &text, &start, start.offset + length as u64, place);
                self.fresh_start = Some(end.clone());
            }
            bytes = &bytes[end.offset.since(start.offset) as usize..];
            self.text.add_block(start, end);
        }
        self.steady_blocks = if self.rows.len() <= MOST_ROWS_AHEAD { self.steady_blocks + 1 } else { 0 };
        if self.steady_blocks == 0 {
            self.ahead.stop();
        }
        Ok(())
    }

    /// Cuts a block into `self.rows`, and gives the checkpoint at its end. `start` learns the block's encoding.
    fn cut(&mut self, bytes: &[u8], start: &mut Checkpoint) -> Checkpoint {
        if let Some(end) = self.ahead.take_rows(&mut self.rows) {
            return end;
        }
        let block = decode_block(bytes, || {
            start.legacy = self.guesser.guess(bytes);
            start.legacy
        });
        if let Cow::Owned(_) = block {
            self.steady_blocks = 0;
            self.notice_encoding(start);
        }
        cut(&block, start, &mut self.rows)
    }

    /// Reads the rows of the block that was cut last, up to one with which another host's log begins.
    fn read_rows(&mut self, is_fresh: bool) -> Option<(usize, Handover)> {
        let Some(PartReader::Log(job)) = &mut self.reader else { return None };
        let may_split = matches!(self.parts.last(), Some((PartKind::Main, _))) && self.jobs.len() < limits::FILES;
        for (index, row) in self.rows.iter().enumerate() {
            if let Some(handover) = job.handover(&row, &self.tree).filter(|_| index > 0 || !is_fresh) {
                if may_split || !handover.is_new_job {
                    return Some((index, handover));
                }
                if self.jobs.len() >= limits::FILES {
                    let text = format!("The log has over {} jobs.", words::number(limits::FILES as u64));
                    self.tree.notice(NoticeKind::Skipped, text + " The last one stands for all the rest.");
                }
            }
            let (body, mut note) = job.read(&row, &self.rows, index, &mut self.tree);
            if self.run_marks.row(body) {
                note.role = Role::Mark;
            }
            self.notes.push(note);
            if !matches!(note.role, Role::Echo | Role::Aside) {
                self.tests.row(row.place.index(), body);
            }
            if row.kind == RowKind::Piece {
                self.folds.piece(row.place.index(), self.rows.get(index.saturating_sub(1)).text);
            } else {
                self.folds.row(row.place.index(), body, row.replaces);
            }
            if let Some(time) = row.time {
                self.silences.row(row.place, time);
            }
            if let Some(watcher) = &mut self.watcher {
                watcher.row(row.place, body);
            }
        }
        None
    }

    /// Starts the reader of the host whose log is `text`. Gives the checkpoint at its start.
    fn hand_over(&mut self, to: Handover, text: &str, before: &Checkpoint, offset: Offset, place: Place) -> Checkpoint {
        let detected: Detected = formats::detect_for(to.host, text, &before.layout);
        if to.is_new_job {
            self.end_job(place.index(), true);
            let root = self.tree.open_job(&format!("Job {}", self.jobs.len() + 1), place);
            self.reader = Some(PartReader::Log(Box::new(Job::new(&detected, Some(root), place, &mut self.tree))));
        } else if let Some(PartReader::Log(job)) = &mut self.reader {
            job.start_host(&detected, &mut self.tree);
        }
        Checkpoint::fresh(offset, place, detected.layout)
    }

    fn end_part(&mut self) -> Result<(), Error> {
        while !self.ahead.is_empty() {
            self.read_next_waiting()?;
        }
        self.end_job(self.text.end().place.index(), false);
        if let Some(PartReader::Json(document)) = self.reader.take() {
            let name = if let Some((PartKind::Companion(name), _)) = self.parts.last() { name.as_str() } else { "" };
            let verdict = documents::read(&document, name, &mut self.tree)?;
            // The rows of a document have no readers, but those of a log may follow.
            self.notes.fill_to(self.text.end().place.index());
            self.add_verdict(verdict);
        }
        Ok(())
    }

    /// Ends the job that is being read, if one is. `end` is the row after its last.
    fn end_job(&mut self, end: RowIndex, another_follows: bool) {
        let Some(PartReader::Log(job)) = self.reader.take_if(|reader| matches!(reader, PartReader::Log(_))) else {
            return;
        };
        self.silences.start_anew();
        let ended = job.finish(end, &mut self.tree);
        let root = ended.root.or_else(|| another_follows.then(|| self.tree.wrap_job("Job 1", ended.first)));
        if let Some(root) = root {
            let own = std::mem::take(&mut self.tree.build.job);
            match (self.parts.last(), own.name) {
                (Some((PartKind::Job { steps, .. }, _)), _) => self.tree.name_steps(root, steps),
                (_, Some(name)) => self.tree.step(root).name = name,
                _ => {}
            }
            self.tree.close(root, ended.verdict.status);
        }
        self.add_verdict(ended.verdict.clone());
        self.jobs.push(ended);
    }

    fn add_verdict(&mut self, verdict: Verdict) {
        let is_companion = matches!(self.parts.last(), Some((PartKind::Companion(_), _)));
        self.verdict = Some(match self.verdict.take() {
            None => verdict,
            // A crash report tells of a build, but the log has the last word.
            Some(so_far) if is_companion && so_far.status != Status::Unknown => so_far,
            Some(so_far) if is_companion => Verdict { status: verdict.status, ..so_far },
            Some(so_far) => {
                let partial = so_far.partial || verdict.partial;
                let worst = if so_far.status.worst(verdict.status) == so_far.status { so_far } else { verdict };
                Verdict { partial, ..worst }
            }
        });
    }

    fn notice_encoding(&mut self, block: &Checkpoint) {
        let text = match block.legacy {
            Some(encoding) => format!("Lines that are not UTF-8 were read as {}, which is a guess.", encoding.name()),
            None => "Some bytes are not UTF-8, and are shown as \u{fffd}.".into(),
        };
        self.tree.notice(NoticeKind::Decoded, text);
    }
}
