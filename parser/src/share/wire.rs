//! Version 1 of a digest, as `postcard` writes it. Frozen: a change to any of these types needs a new version.

use serde::{Deserialize, Serialize};

use crate::model::{Blame, NoticeKind, Status, StepKind};

pub(super) const STATUSES: [Status; 8] = [
    Status::Unknown,
    Status::Success,
    Status::Failure,
    Status::InfraFailure,
    Status::Canceled,
    Status::Warning,
    Status::Skipped,
    Status::Running,
];
pub(super) const STEP_KINDS: [StepKind; 7] = [
    StepKind::Work,
    StepKind::Group,
    StepKind::Setup,
    StepKind::Cleanup,
    StepKind::Tool,
    StepKind::Test,
    StepKind::Attempt,
];
pub(super) const BLAMES: [Blame; 3] = [Blame::Unknown, Blame::Code, Blame::Infra];
pub(super) const NOTICE_KINDS: [NoticeKind; 9] = [
    NoticeKind::Truncated,
    NoticeKind::Repaired,
    NoticeKind::Decoded,
    NoticeKind::Damaged,
    NoticeKind::Limit,
    NoticeKind::Skipped,
    NoticeKind::Baseline,
    NoticeKind::Doubt,
    NoticeKind::Rules,
];

pub(super) fn code<T: PartialEq>(table: &[T], value: T) -> u8 {
    table.iter().position(|known| *known == value).unwrap_or(0) as u8
}

/// A code from a later release reads as the table's first value.
pub(super) fn value<T: Copy>(table: &[T], code: u8) -> T {
    *table.get(usize::from(code)).unwrap_or(&table[0])
}

/// The first frame: enough for the headline. An empty string stands for none.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Head {
    pub status: u8,
    pub inferred: bool,
    pub partial: bool,
    pub expected: bool,
    pub word: String,
    pub duration_ms: Option<u64>,
    pub cause: Option<Cause>,
    pub notices: Vec<(u8, String)>,
    pub formats: Vec<String>,
    /// The job's name, number and address.
    pub job: [String; 3],
    pub name: String,
    pub bytes: u64,
    pub lines: u64,
    pub blake3: Option<[u8; 32]>,
}

/// What a headline says of a finding.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Cause {
    pub kind: String,
    pub title: String,
    pub summary: String,
    pub blame: u8,
    pub tentative: bool,
    pub count: u64,
}

/// The second frame.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Body {
    pub reason: String,
    pub note: String,
    /// The line and column of the first and last row that the sender selected.
    pub selection: Option<((u64, u64), (u64, u64))>,
    /// How many steps, findings and steps' details were left out.
    pub omitted: [u64; 3],
    pub findings: Vec<Finding>,
    pub steps: Vec<Step>,
    /// Each step's name is a line here. A NUL and its title follow where that is not derived from the parent's name.
    pub names: String,
    pub rows: Vec<PackedRow>,
    /// Each row's text is a line here.
    pub texts: String,
    /// A step's index, and what is attached to it.
    pub details: Vec<(u32, Details)>,
    pub fields: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Finding {
    /// The first finding has none, since its cause is in the head.
    pub cause: Option<Cause>,
    pub rule: String,
    /// This and the next two fields are each a line and a column.
    pub anchor: (u64, u64),
    pub first: (u64, u64),
    pub last: (u64, u64),
    pub step: Option<u32>,
    pub is_consequence: bool,
    pub advice: String,
    pub reasons: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    /// How many steps back the parent is; 0 at the top level.
    pub parent: u32,
    pub status: u8,
    pub kind: u8,
    pub tolerated: bool,
    /// Whether the step's name is its parent's name, a dot, and its entry in `names`.
    pub continues: bool,
    /// The columns at which the step's first and last rows start.
    pub columns: (u64, u64),
    /// The start time, as the difference from that of the last step that had one.
    pub start_ms: Option<i64>,
    /// `first_line` is the difference from the previous step's first line. `lines` is the distance from there to this
    /// step's last line.
    pub first_line: i64,
    pub lines: u64,
    pub duration_ms: Option<u64>,
    pub note: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PackedRow {
    /// Twice the lines since the row before, plus 1 if rows were left out between them.
    pub advance: u64,
    pub column: u64,
    /// The index of the row's step plus 1, or 0 if it has none.
    pub step: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Details {
    pub command: Vec<String>,
    pub directory: String,
    pub environment: Vec<(String, Option<String>)>,
    pub timeout_ms: Option<u64>,
    pub infra: bool,
    /// Standard input, summary and text.
    pub texts: [String; 3],
    pub links: Vec<(String, String)>,
    /// Each log's name, text and address.
    pub logs: Vec<[String; 3]>,
    pub properties: Vec<(String, String)>,
    pub output: Vec<String>,
    pub other: Vec<(String, String)>,
}
