//! One module a format: its detector and its reader. All build the same tree, and none knows of ranking.
//!
//! A host's reader sees each row first. Tool readers sleep until the shared scan finds one of their cues; then they
//! join a stack, see what the readers below them leave of each row, and open steps under the current one.

mod attempts;
mod context;
mod detect;
pub(crate) mod documents;
mod hosts;
mod luci;
mod stack;
mod tidy;
mod tools;
mod tree;

pub(crate) use detect::{layout, plain_layout};
pub(crate) use stack::Readers;
pub(crate) use tree::Tree;

use self::context::Cx;
use crate::text::stamp::Stamper;
use crate::text::{Embedding, RowKind};

/// Every format of log. Where two would claim a row, the earlier one has it.
pub(crate) const FORMATS: &[&Format] = &[
    &hosts::jenkins::FORMAT,
    &hosts::github::FORMAT,
    &hosts::azure::FORMAT,
    &hosts::gitlab::FORMAT,
    &hosts::buildkite::FORMAT,
    &hosts::travis::FORMAT,
    &hosts::teamcity::FORMAT,
    &hosts::circleci::FORMAT,
    &hosts::taskcluster::FORMAT,
    &hosts::annotator::FORMAT,
    &hosts::rustwide::FORMAT,
    &tools::ansible::FORMAT,
    &tools::buildkit::FORMAT,
    &tools::docker_legacy::FORMAT,
    &tools::bazel::FORMAT,
    &tools::cargo::FORMAT,
    &tools::libtest::FORMAT,
    &tools::nextest::FORMAT,
    &tools::maven::FORMAT,
    &tools::gradle::FORMAT,
    &tools::ninja::FORMAT,
    &tools::make::FORMAT,
    &tools::cmake::FORMAT,
    &tools::ctest::FORMAT,
    &tools::pytest::FORMAT,
    &tools::go::FORMAT,
    &tools::npm::FORMAT,
    &tools::jest::FORMAT,
    &tools::service_messages::FORMAT,
    &tools::workflow_commands::FORMAT,
    &tools::compilers::FORMAT,
];

/// A format's entry in [`FORMATS`].
pub(crate) struct Format {
    pub name: &'static str,
    pub layer: Layer,
    reader: fn() -> Box<dyn Reader>,
    /// Literals that wake the reader, as `text::Scanner` reads them. A host's are signs that leave no doubt: they
    /// start it in a log whose head had no host.
    pub cues: &'static [&'static str],
    /// A host's signs and their weights; 10 in all choose it. `\n` stands for a line's start, past any time stamp.
    signs: &'static [(&'static str, usize)],
    /// What a host prints first.
    openings: &'static [&'static str],
    /// Line prefixes that only this host writes.
    own_stampers: &'static [Stamper],
    /// Common styles that this host may have on only some lines.
    stampers: &'static [Stamper],
    embedding: Option<&'static Embedding>,
    /// For text whose line breaks became spaces: patterns that prove that, and that start or end a row.
    collapsed_signs: &'static [&'static str],
    row_starts: &'static [&'static str],
    row_ends: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layer {
    /// Runs the job, and alone decides its status.
    Host,
    /// Runs inside a host or another tool, or alone.
    Tool,
    /// Opens no step, and so may read rows that another reader has claimed.
    Notes,
}

impl Format {
    const fn new<R: Reader + Default + 'static>(
        name: &'static str,
        layer: Layer,
        cues: &'static [&'static str],
    ) -> Self {
        Self {
            name,
            layer,
            reader: || Box::new(R::default()),
            cues,
            signs: &[],
            openings: &[],
            own_stampers: &[],
            stampers: &[],
            embedding: None,
            collapsed_signs: &[],
            row_starts: &[],
            row_ends: &[],
        }
    }
}

/// Turns rows into steps. A tool's reader is awake while its cursor is on a step, and starts afresh after that.
trait Reader {
    fn read(&mut self, row: &mut Line, cx: &mut Cx);

    /// The log, or the step that the tool ran in, has ended.
    fn finish(&mut self, cx: &mut Cx);

    /// Whether it wants every row although it has no open step.
    fn lingers(&self) -> bool {
        false
    }
}

/// A row as readers hand it on.
pub(crate) struct Line<'a> {
    /// What the stamper took off.
    prefix: &'a [u8],
    /// With escapes and overwritten text, in which some hosts hide their markers.
    raw: &'a [u8],
    /// As shown, less the prefixes of the readers so far.
    pub text: &'a str,
    pub kind: RowKind,
    pub role: Role,
    /// The producer itself calls this row an error.
    pub flagged: bool,
    pub is_red: bool,
}

/// What a row is to the build. Any role but `Output` hides it from the readers further in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// What some program printed.
    Output,
    /// The reader's own, and it may say what went wrong.
    Report,
    /// Says that what came before failed.
    Exit,
    /// Output that the producer sets apart from its failures: a test's logging, a repeat.
    Aside,
    /// A command or script, shown before it runs.
    Echo,
    /// Structure or progress.
    Mark,
}

/// What every format's module needs.
mod prelude {
    pub(super) use super::attempts::Attempts;
    pub(super) use super::context::Cx;
    pub(super) use super::tree::Id;
    pub(super) use super::{Format, Layer, Line, Reader, Role};
    pub(super) use crate::model::{Job, NoticeKind, Place, Severity, Status, Step, StepKind, words};
    pub(super) use crate::text::{Embedding, Pattern, RowKind, decode, plain, time};
}
