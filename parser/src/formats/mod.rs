//! One module for each format, with its detector and its reader. All build the same tree, and none knows of ranking.
//!
//! A host's reader sees each row first. A tool's reader sleeps until a row holds one of its cues. It then joins a
//! stack, sees what the readers further out leave of each row, and opens steps under the current one.

mod attempts;
mod conclusion;
mod context;
mod detect;
pub(crate) mod documents;
mod hosts;
mod job;
mod lanes;
mod luci;
mod notes;
mod row_body;
mod stack;
mod tidy;
mod tools;
mod tree;

pub(crate) use detect::{Detected, detect, detect_document, detect_for};
pub(crate) use job::{Handover, JobEnd, JobReader};
pub(crate) use notes::{Note, Notes};
pub(crate) use row_body::{Role, RowBody};
pub(crate) use tree::Tree;

use self::conclusion::{Ending, Stage};
use self::context::Cx;
use crate::model::Status;
use crate::text::Embedding;
use crate::text::prefixes::stamp::Stamper;

/// A system that runs a job, and alone decides its status.
pub(crate) struct Host {
    pub name: &'static str,
    reader: fn() -> Box<dyn HostReader>,
    /// Starts of rows that leave no doubt. They start the reader in a log whose head had no host, or after another job.
    cues: &'static [&'static str],
    /// Starts of rows that stand only at the start of a job.
    first_lines: &'static [&'static str],
    /// One of those, which the host prints while a job is queued. Another always follows when the job begins, so this
    /// one alone does not show that the job before it was cut off.
    queue_line: Option<&'static str>,
    /// Starts of rows that count for much if a text begins with them, although they may also stand later.
    openings: &'static [&'static str],
    /// Signs and their weights, of which 10 in all choose the host. `\n` stands for a line's start, past any stamp.
    signs: &'static [(&'static str, usize)],
    /// Literals of all the lines that begin and end its steps, if those lines alone tell which step failed.
    step_literals: &'static [&'static str],
    /// Line prefixes that only this host writes.
    own_stampers: &'static [Stamper],
    /// Common styles of stamp that this host may have on only some lines.
    stampers: &'static [Stamper],
    collapsed: Collapsed,
    /// It is known only by a few marks, so a log without its verdict need not have been cut off.
    is_simple: bool,
    /// Its reader also gets the rows of a line that carries escaped output, and not only the first.
    reads_inner_rows: bool,
}

/// A program that runs inside a host or another tool, or alone.
struct Tool {
    name: &'static str,
    reader: fn() -> Box<dyn Reader>,
    /// Literals that wake the reader, as `text::Scanner` reads them.
    cues: &'static [&'static str],
    /// It opens no step, and so may read rows that another reader has claimed.
    only_annotates: bool,
    /// It prints nothing when it passes, so its steps state no verdict.
    passes_silently: bool,
    embedding: Option<&'static Embedding>,
    collapsed: Collapsed,
}

/// Patterns for text whose line breaks became spaces.
struct Collapsed {
    /// These prove that the line breaks were lost.
    signs: &'static [&'static str],
    row_starts: &'static [&'static str],
    row_ends: &'static [&'static str],
}

impl Collapsed {
    const NONE: Self = Self { signs: &[], row_starts: &[], row_ends: &[] };
}

impl Host {
    const fn new<R: HostReader + Default + 'static>(name: &'static str, cues: &'static [&'static str]) -> Self {
        Self { cues, is_simple: false, reads_inner_rows: false, ..Self::simple(name, &[], || Box::new(R::default())) }
    }

    const fn simple(
        name: &'static str,
        signs: &'static [(&'static str, usize)],
        reader: fn() -> Box<dyn HostReader>,
    ) -> Self {
        Self {
            name,
            reader,
            cues: &[],
            first_lines: &[],
            queue_line: None,
            openings: &[],
            signs,
            step_literals: &[],
            own_stampers: &[],
            stampers: &[],
            collapsed: Collapsed::NONE,
            is_simple: true,
            reads_inner_rows: true,
        }
    }
}

impl Tool {
    const fn new<R: Reader + Default + 'static>(name: &'static str, cues: &'static [&'static str]) -> Self {
        Self {
            name,
            reader: || Box::new(R::default()),
            cues,
            only_annotates: false,
            passes_silently: false,
            embedding: None,
            collapsed: Collapsed::NONE,
        }
    }
}

/// Turns a host's rows into steps, and says how its job ended.
trait HostReader {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx);

    /// How far the job has come.
    fn stage(&self) -> Stage {
        Stage::Running
    }

    /// The job's log has ended. Steps that are still open are closed by the caller.
    fn finish(&mut self, cx: &mut Cx) -> Ending;
}

/// Turns a tool's rows into steps. It is awake while its cursor is on a step, and starts afresh after that.
trait Reader {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx);

    /// The log, or the step that the tool ran in, has ended.
    fn finish(&mut self, cx: &mut Cx) {
        cx.end_below(None, Status::Unknown);
    }

    /// Whether it wants every row although it has no open step.
    fn lingers(&self) -> bool {
        false
    }
}

/// What every format's module needs.
mod prelude {
    pub(super) use foldhash::HashMap;

    pub(super) use super::attempts::Attempts;
    pub(super) use super::conclusion::{Conclusion, Ending, Stage};
    pub(super) use super::context::Cx;
    pub(super) use super::tree::Id;
    pub(super) use super::{Collapsed, Host, HostReader, Reader, Role, RowBody, Tool};
    pub(super) use crate::model::{Job, NoticeKind, Place, Severity, Status, Step, StepKind, words};
    pub(super) use crate::text::{Embedding, Pattern, RowKind, decode, plain, time};
}
