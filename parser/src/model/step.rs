//! A node of the step tree.

use serde::{Deserialize, Serialize};

use super::{Details, Place};

/// A stage, command, task or test of a build.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// The step's full name, as the producer gave it.
    pub name: String,
    /// What the tree shows, where that is not the name.
    pub(crate) title: Option<String>,
    /// The index of the step's parent among the build's steps.
    pub parent: Option<usize>,
    /// How many ancestors the step has, which is 0 at the top level.
    pub depth: usize,
    /// What sort of step this is.
    pub kind: StepKind,
    /// The step's own status; a parent does not inherit its children's.
    pub status: Status,
    /// The step failed, but was ignored, rescued or retried.
    pub tolerated: bool,
    /// A step below this one failed.
    pub contains_failure: bool,
    /// The first row of the step or its children.
    pub first: Place,
    /// The last row of the step or its children.
    pub last: Place,
    /// When the step started, in milliseconds since 1970, or since the first day's midnight if the log has no dates.
    pub start_ms: Option<i64>,
    /// How long the step took.
    pub duration_ms: Option<u64>,
    /// A few words beside the name: "ignored", "3 passed, 1 failed".
    pub note: Option<String>,
    /// What the producer attached to the step.
    pub details: Option<Box<Details>>,
}

impl Step {
    /// What the tree shows.
    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.name)
    }

    /// Whether the step failed and nothing forgave that.
    pub fn is_fatal(&self) -> bool {
        self.status.is_failure() && !self.tolerated
    }

    /// Whether the step failed for good, or was canceled.
    pub(crate) fn ended_badly(&self) -> bool {
        self.is_fatal() || self.status == Status::Canceled
    }

    pub(crate) fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }
}

/// The sorts of [`Step`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StepKind {
    /// A stage, command or task: something that does the build's work and can fail it.
    #[default]
    Work,
    /// A fold of output, which has no outcome of its own.
    Group,
    /// What the host does before the work.
    Setup,
    /// What runs after the work, whatever its outcome.
    Cleanup,
    /// One run of a build tool or test runner.
    Tool,
    /// A test or a file of tests.
    Test,
    /// One try of its parent.
    Attempt,
}

impl StepKind {
    /// Whether the step is a tool's run or one of its tests, rather than a host's.
    pub(crate) fn is_tools_own(self) -> bool {
        matches!(self, Self::Tool | Self::Test)
    }
}

/// The outcome of a build or a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The outcome is not known, as when the log is cut off or of no known format.
    #[default]
    Unknown,
    /// Passed.
    Success,
    /// Failed.
    Failure,
    /// Failed, and the producer blames the infrastructure.
    InfraFailure,
    /// Stopped from outside.
    Canceled,
    /// Passed with a warning. Steps only.
    Warning,
    /// Did not run. Steps only.
    Skipped,
    /// Had not ended when the log did. Steps only.
    Running,
}

impl Status {
    /// The character that stands for it in plain text.
    #[doc(hidden)]
    pub fn sign(self) -> char {
        match self {
            Self::Success => '✓',
            Self::Failure | Self::InfraFailure => '✗',
            Self::Canceled => '⊘',
            Self::Warning => '!',
            Self::Skipped => '-',
            _ => '?',
        }
    }

    /// True for both kinds of failure.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failure | Self::InfraFailure)
    }

    /// The name in the JSON report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::InfraFailure => "infra_failure",
            Self::Canceled => "canceled",
            Self::Warning => "warning",
            Self::Skipped => "skipped",
            Self::Running => "running",
        }
    }

    /// The word for people.
    pub fn word(self) -> &'static str {
        match self {
            Self::Success => "passed",
            Self::Failure => "failed",
            Self::InfraFailure => "infra failure",
            other => other.name(),
        }
    }

    pub(crate) fn passed_if(passed: bool) -> Self {
        if passed { Self::Success } else { Self::Failure }
    }

    /// Whichever of the two says more against the build.
    pub(crate) fn worst(self, other: Self) -> Self {
        let gravity = |status| match status {
            Self::Skipped => 0,
            Self::Success => 1,
            Self::Warning => 2,
            Self::Running => 3,
            Self::Unknown => 4,
            Self::Canceled => 5,
            Self::Failure => 6,
            Self::InfraFailure => 7,
        };
        if gravity(other) > gravity(self) { other } else { self }
    }

    /// A step's status as that of a build, which cannot be a warning, skipped or running.
    pub(crate) fn of_build(self) -> Self {
        match self {
            Self::Warning | Self::Skipped => Self::Success,
            Self::Running => Self::Unknown,
            other => other,
        }
    }
}
