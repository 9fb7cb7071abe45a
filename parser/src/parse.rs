//! The streaming parser: text in, in chunks of any size; a [`Build`] out.

use std::sync::{Arc, LazyLock};

use crate::compare::Watcher;
use crate::diagnose::{Collector, RuleBook, explain_document};
use crate::formats::documents::{self, Document};
use crate::formats::{self, FORMATS, Readers, Tree};
use crate::input::{HEAD, PartKind};
use crate::model::{Build, Notice, Status, Verdict};
use crate::text::stamp::Stamper;
use crate::text::{Cutter, Folds, Pipeline, Row, Scanner};
use crate::{Error, limits};

/// Reads the parts of one build, one after the other. Their lines are numbered through.
pub(crate) struct Parser {
    pub cutter: Cutter,
    /// The start of the current part, until there is enough to tell its format.
    head: Option<Vec<u8>>,
    part: PartKind,
    /// The step of the current part, if that is one job of a run.
    job: Option<usize>,
    rows: RowReader,
    verdict: Option<Verdict>,
    has_host: bool,
    may_take_thread: bool,
    /// While it runs, it has the cutter.
    pipeline: Option<Pipeline>,
}

/// What happens to each row.
struct RowReader {
    tree: Tree,
    mode: Mode,
    collector: Collector,
    /// Owners below the number of formats are formats, the others rules.
    scanner: Arc<Scanner>,
    cued: Vec<u32>,
    folds: Folds,
    watcher: Option<Watcher>,
    is_blank: bool,
}

#[derive(Default)]
enum Mode {
    #[default]
    Undecided,
    Log(Readers),
    /// With the offset at which it starts.
    Json(Document, u64),
}

impl Parser {
    pub fn new(book: RuleBook) -> Self {
        static BUILT_IN: LazyLock<Arc<Scanner>> = LazyLock::new(|| scanner(&RuleBook::default()));
        let scanner = if book.has_own_rules() { scanner(&book) } else { BUILT_IN.clone() };
        let rows = RowReader {
            tree: Tree::default(),
            mode: Mode::Undecided,
            collector: Collector::new(book),
            scanner,
            cued: Vec::new(),
            folds: Folds::default(),
            watcher: None,
            is_blank: true,
        };
        let (cutter, part) = (Cutter::default(), PartKind::Main);
        Self {
            cutter,
            head: Some(Vec::new()),
            part,
            job: None,
            rows,
            verdict: None,
            has_host: false,
            may_take_thread: false,
            pipeline: None,
        }
    }

    pub fn tree(&mut self) -> &mut Tree {
        &mut self.rows.tree
    }

    /// Cuts and scans each chunk on a second thread, while this one reads the rows of earlier ones.
    pub fn use_two_threads(&mut self) {
        self.may_take_thread = true;
    }

    pub fn watcher(&mut self) -> &mut Option<Watcher> {
        &mut self.rows.watcher
    }

    pub fn add_notices(&mut self, notices: Vec<Notice>) {
        notices.into_iter().for_each(|notice| self.rows.tree.notice(notice.kind, notice.text));
    }

    pub fn begin_part(&mut self, part: PartKind) {
        self.job = match &part {
            PartKind::Job { name, .. } => Some(self.rows.tree.open_job(name, self.cutter.place())),
            _ => None,
        };
        (self.head, self.part) = (Some(Vec::new()), part);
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
        self.feed(text)
    }

    pub fn end_part(&mut self) -> Result<(), Error> {
        self.read_head()?;
        if let Some(pipeline) = self.pipeline.take() {
            self.cutter = pipeline.finish(|row| _ = self.rows.read(row));
        }
        self.cutter.finish(&mut |row: Row| self.rows.read(row));
        let tree = &mut self.rows.tree;
        let verdict = match std::mem::take(&mut self.rows.mode) {
            Mode::Undecided => return Ok(()),
            Mode::Log(readers) => {
                self.rows.collector.end_of_output();
                self.has_host |= readers.has_host();
                readers.finish(tree)
            }
            Mode::Json(document, _) => {
                let name = if let PartKind::Companion(name) = &self.part { name.as_str() } else { "" };
                documents::read(&document, name, tree)?
            }
        };
        if let (PartKind::Job { steps, .. }, Some(job)) = (&self.part, self.job) {
            tree.close_job(job, verdict.status, steps);
            tree.build.job = Default::default();
        }
        self.verdict = Some(match (self.verdict.take(), &self.part) {
            (None, _) => verdict,
            // A crash report tells of a build, but the log has the last word.
            (Some(so_far), PartKind::Companion(_)) if so_far.status != Status::Unknown => so_far,
            (Some(so_far), PartKind::Companion(_)) => Verdict { status: verdict.status, ..so_far },
            (Some(so_far), _) => Verdict {
                status: so_far.status.worst(verdict.status),
                partial: so_far.partial || verdict.partial,
                ..so_far
            },
        });
        Ok(())
    }

    /// The build, once the last part has ended. The cutter stays, for its index.
    pub fn finish(&mut self) -> Result<Build, Error> {
        if self.rows.is_blank {
            return Err(Error::Empty);
        }
        let mut tree = std::mem::take(&mut self.rows.tree);
        tree.build.verdict = self.verdict.take().unwrap_or_default();
        let mut build = tree.finish();
        (build.source.lines, build.source.rows) = (self.cutter.place().line - 1, self.cutter.place().row);
        build.folds = std::mem::take(&mut self.rows.folds).finish();
        if build.is_document() {
            explain_document(&mut build);
        } else {
            let new_rows = self.rows.watcher.as_ref().and_then(Watcher::new_rows);
            std::mem::take(&mut self.rows.collector).finish(&mut build, self.has_host, new_rows);
        }
        Ok(build)
    }

    fn read_head(&mut self) -> Result<(), Error> {
        let Some(head) = self.head.take() else { return Ok(()) };
        if self.job.is_none() && documents::is_json(&head) {
            self.cutter.set_layout(formats::plain_layout());
            self.rows.mode = Mode::Json(Document::default(), self.cutter.offset());
        } else {
            let (host, layout) = formats::layout(&head);
            if layout.recovery.is_some() {
                let text = "Line breaks had become spaces. The rows were recovered from the tools' own markers.";
                self.rows.tree.notice(crate::model::NoticeKind::Repaired, text);
            }
            self.cutter.set_layout(layout);
            self.rows.mode = Mode::Log(Readers::new(host, self.job, &mut self.rows.tree));
        }
        self.feed(&head)
    }

    fn feed(&mut self, text: &[u8]) -> Result<(), Error> {
        if let Mode::Json(document, _) = &mut self.rows.mode {
            if (document.text.len() + text.len()) as u64 > limits::DOCUMENT_BYTES {
                return Err(Error::too_large("a JSON document", limits::DOCUMENT_BYTES));
            }
            document.text.extend_from_slice(text);
        }
        // Until the host is known, a row may still change how the next ones are cut.
        let is_settled = matches!(&self.rows.mode, Mode::Log(readers) if readers.has_host());
        if cfg!(not(target_family = "wasm")) && self.may_take_thread && is_settled && self.pipeline.is_none() {
            let (cutter, scanner) = (std::mem::take(&mut self.cutter), self.rows.scanner.clone());
            self.pipeline = Some(Pipeline::start(cutter, scanner, self.rows.watcher.is_some())?);
        }
        match &mut self.pipeline {
            Some(pipeline) => pipeline.push(text, |row| _ = self.rows.read(row)),
            None => self.cutter.push(text, &mut |row: Row| self.rows.read(row)),
        }
        Ok(())
    }
}

fn scanner(book: &RuleBook) -> Arc<Scanner> {
    let formats = FORMATS.iter().zip(0..).flat_map(|(format, at)| format.cues.iter().map(move |&cue| (cue, at)));
    let rules = book.cues().map(|(cue, number)| (cue, (FORMATS.len() + number) as u32));
    Arc::new(Scanner::new(formats.chain(rules)))
}

impl RowReader {
    fn read(&mut self, row: Row) -> Option<Stamper> {
        self.is_blank = self.is_blank && row.text.trim().is_empty();
        match &mut self.mode {
            Mode::Log(readers) => {
                let seen = readers.read(&row, &mut self.tree, &self.scanner, &mut self.cued);
                let rules = self.cued.iter().filter_map(|&owner| (owner as usize).checked_sub(FORMATS.len()));
                self.watcher.iter_mut().for_each(|watcher| watcher.row(&row));
                // Nobody asks why a baseline failed.
                if !matches!(self.watcher, Some(Watcher::Learning(_))) {
                    self.collector.row(&seen.line, row.place, seen.boundary, rules, &self.tree);
                    if self.watcher.as_ref().and_then(Watcher::new_rows).is_some_and(|new| !new.contains(row.place.row))
                    {
                        self.collector.excuse(row.place);
                    }
                    self.folds.row(row.place.row, seen.line.text, row.replaces);
                }
                seen.stamper
            }
            Mode::Json(document, start) => {
                // Only a row with a bracket or a name can start or end a step.
                if row.text.contains(['{', '}']) || row.text.contains("\"name\"") {
                    document.rows.push(((row.offset - *start) as u32, row.place));
                }
                None
            }
            Mode::Undecided => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse_in_chunks(text: &[u8], sizes: &[usize]) -> (Result<Build, Error>, Vec<crate::text::ShownRow>) {
        let mut parser = Parser::new(RuleBook::default());
        if sizes.iter().sum::<usize>() > 20_000 && sizes.len() > 2 {
            parser.use_two_threads();
        }
        let (mut rest, mut sizes) = (text, sizes.iter().cycle());
        let mut read = || {
            while let Some(&size) = sizes.next().filter(|_| !rest.is_empty()) {
                parser.push(rest.split_off(..size.min(rest.len())).unwrap())?;
            }
            parser.end_part()?;
            parser.finish()
        };
        let build = read();
        let index = parser.cutter.index();
        let last_rows = index.rows().saturating_sub(50)..index.rows();
        (
            build,
            index
                .show(&[last_rows], None, false, &|range| Ok(text[range.start as usize..range.end as usize].to_vec()))
                .unwrap(),
        )
    }

    proptest! {
        #![proptest_config(crate::seeded(96))]

        /// The padding moves the fixture across the end of the head, or of a long line's segment. The gap is a run
        /// of empty lines somewhere in it.
        #[test]
        fn any_chunking_gives_the_same_result(
            (name, fixture) in prop::sample::select(crate::fixtures()).prop_map(|path| (path.clone(), std::fs::read(path).unwrap())).no_shrink(),
            padding in prop_oneof![Just(0), HEAD - 2000..HEAD, (1 << 20) - 500..(1usize << 20) + 500],
            gap in prop::option::of(any::<prop::sample::Index>()),
            sizes in prop::collection::vec(prop_oneof![1..8usize, 1..100_000usize], 1..6),
        ) {
            let (before, after) = fixture.split_at(gap.map_or(0, |gap| gap.index(fixture.len())));
            let text = [&vec![b' '; padding][..], before, &vec![b'\n'; gap.map_or(0, |_| 3000)], after].concat();
            prop_assert!(parse_in_chunks(&text, &sizes) == parse_in_chunks(&text, &[usize::MAX]), "{name:?}");
        }
    }
}
