//! Reads the rows of one job: its host first, if it has one, and then the tools.

use std::ops::Range;
use std::sync::LazyLock;

use super::conclusion::{Ending, Stage};
use super::context::{Cx, Seat};
use super::hosts::HOSTS;
use super::lanes::{Lanes, Neighbourhood};
use super::tools::TOOLS;
use super::tree::{Id, Tree};
use super::{Detected, Host, HostReader, Note, RowBody};
use crate::model::{NoticeKind, Place, RowIndex, Status, Step, StepKind, Verdict};
use crate::text::{Row, RowKind, Rows, Scanner, lead};

pub(crate) struct JobReader {
    /// The step that stands for the job, where the input has several.
    root: Option<Id>,
    first_step: Id,
    first: Place,
    host: Option<Running>,
    tools: Lanes,
    /// The row of the host's own first line.
    start: Option<RowIndex>,
    /// The row after the host's last line.
    end: Option<RowIndex>,
    has_stamps: bool,
    cued: Vec<u32>,
}

struct Running {
    host: &'static Host,
    reader: Box<dyn HostReader>,
    seat: Seat,
}

/// A host's log begins at a row.
pub(crate) struct Handover {
    pub host: &'static Host,
    /// The rows so far were another job. Otherwise they were this host's too, which had not shown itself yet.
    pub is_new_job: bool,
}

pub(crate) struct JobEnd {
    pub verdict: Verdict,
    pub root: Option<Id>,
    pub first: Place,
    pub has_host: bool,
    /// The rows that no producer's word covers. A success stands only if they hold no failure.
    pub unvouched: Range<RowIndex>,
    /// These rows stand above the host's first line, so its word does not cover them either.
    pub preamble: Range<RowIndex>,
}

impl JobReader {
    pub fn new(detected: &Detected, root: Option<Id>, first: Place, tree: &mut Tree) -> Self {
        tree.now = None;
        let mut job = Self {
            root,
            first_step: tree.steps().len(),
            first,
            host: None,
            tools: Lanes::new(detected.levels),
            start: None,
            end: None,
            has_stamps: false,
            cued: Vec::new(),
        };
        job.start_host(detected, tree);
        job
    }

    /// From here on the rows are those of the host that was detected.
    pub fn start_host(&mut self, detected: &Detected, tree: &mut Tree) {
        let Some(host) = detected.host else { return };
        self.tools.finish(tree);
        tree.saw_format(host.name);
        self.has_stamps = detected.layout.stamper.is_some();
        self.host = Some(Running { host, reader: (host.reader)(), seat: Seat { base: self.root, cursor: None } });
    }

    /// The host whose log begins with `row`, if that is not this job's own.
    pub fn handover(&mut self, row: &Row, tree: &Tree) -> Option<Handover> {
        static CUES: LazyLock<Scanner> = LazyLock::new(|| {
            let starts = |host: &&Host| host.cues.iter().chain(host.first_lines);
            Scanner::of_starts(HOSTS.iter().zip(0..).flat_map(|(host, at)| starts(host).map(move |&cue| (cue, at))))
        });
        let text = row.text.trim_start_matches('\u{feff}');
        let text = lead::after_stamp(text).unwrap_or(text);
        CUES.scan_start(text, &mut self.cued);
        let host = HOSTS[*self.cued.first().filter(|_| row.kind == RowKind::Line && row.place.column == 0)? as usize];
        let is_first_line = host.first_lines.iter().any(|first| text.starts_with(first));
        let is_earlier_work = |step: &Step| step.kind != StepKind::Setup && step.first.row + 1 < row.place.row;
        let has_worked = || tree.steps()[self.first_step..].iter().any(is_earlier_work);
        let Some(running) = &self.host else {
            return Some(Handover { host, is_new_job: is_first_line && has_worked() });
        };
        let is_new_job = match running.reader.stage() {
            Stage::Ended => true,
            Stage::InScript => false,
            // Jobs print other hosts' marks too, and a host's own marks recur.
            _ if !is_first_line || host.queue_line.is_some_and(|line| text.starts_with(line)) => false,
            // What has no stamps, above a log that has them, was printed by whatever fetched the log.
            Stage::Running if self.has_stamps && tree.now.is_none() => false,
            _ if running.host.name == host.name => has_worked() && row.place.row > self.first.row + 3,
            _ if self.has_stamps => row.time.is_none(),
            stage => stage == Stage::Failed,
        };
        if is_first_line && !is_new_job && running.host.name == host.name {
            self.start.get_or_insert(row.place.index());
        }
        is_new_job.then_some(Handover { host, is_new_job })
    }

    /// Reads `row`, which is the one at `index` of `rows`. Gives its body, and what the readers said of it.
    pub fn read<'a>(&mut self, row: &Row<'a>, rows: &Rows, index: usize, tree: &mut Tree) -> (&'a str, Note) {
        tree.place = row.place;
        if let Some(time) = row.time {
            tree.set_time(time);
        }
        let mut line = RowBody::of(row);

        let (mut host_step, mut host_owner) = (self.root, None);
        if let Some(running) = &mut self.host {
            if row.kind == RowKind::Line || row.kind != RowKind::Piece && running.host.reads_inner_rows {
                let mut cx = Cx::new(tree, running.seat, None);
                running.reader.read(&mut line, &mut cx);
                let outcome = cx.outcome();
                (running.seat, host_owner) = (outcome.seat, outcome.owner);
                if outcome.seat.cursor != outcome.cursor_before || outcome.has_closed {
                    self.tools.follow(&outcome, tree);
                }
            }
            host_step = running.seat.cursor.or(self.root);
            self.end = (running.reader.stage() == Stage::Ended).then(|| self.end.unwrap_or(row.place.index() + 1));
        }
        let routed = self.tools.read(&mut line, Neighbourhood { rows, index }, host_step, tree);
        tree.assign(routed.claimant.or(host_owner).or(routed.current));
        (line.text, Note::of(&line, row.text, routed.source))
    }

    /// Finishes every reader. `end` is the row after the job's last.
    pub fn finish(mut self, end: RowIndex, tree: &mut Tree) -> JobEnd {
        self.tools.finish(tree);
        let ending = self.host.as_mut().map(|running| running.finish(tree));
        tree.settle(self.first_step);
        let is_sure = |ending: &Ending| ending.verdict.status != Status::Unknown;
        let has_host = self.host.as_ref().is_some_and(|it| !it.host.is_simple) || ending.as_ref().is_some_and(is_sure);
        let Ending { verdict, is_proven } = ending.unwrap_or_else(|| self.ending_by_tools(tree));
        let unvouched = if is_proven { self.end.unwrap_or(end) } else { self.first.index() };
        let preamble = self.first.index()..self.start.filter(|_| is_proven).unwrap_or(self.first.index());
        JobEnd { verdict, root: self.root, first: self.first, has_host, unvouched: unvouched..end, preamble }
    }

    fn ending_by_tools(&self, tree: &Tree) -> Ending {
        let mut ending = Ending::so_far(tree.outcome(self.root, self.first_step));
        // Tools print no verdict for the script that runs them.
        let is_alone = tree.steps()[self.first_step..].iter().filter(|step| step.parent == self.root).count() == 1;
        let is_silent = |name: &String| TOOLS.iter().any(|tool| tool.name == name && tool.passes_silently);
        ending.verdict.inferred = !is_alone || tree.build.formats.iter().any(is_silent);
        ending
    }
}

impl Running {
    fn finish(&mut self, tree: &mut Tree) -> Ending {
        let mut cx = Cx::new(tree, self.seat, None);
        let mut ending = self.reader.finish(&mut cx);
        if ending.verdict.status == Status::Unknown {
            cx.end_below(None, Status::Unknown);
            ending.verdict.partial = true;
            if !self.host.is_simple {
                tree.notice(
                    NoticeKind::Truncated,
                    "The log has no verdict: it was cut off, or the job was still running.",
                );
            }
        } else {
            cx.end_below(None, Status::Success);
        }
        ending
    }
}
