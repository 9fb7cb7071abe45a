//! One test of one run.

use std::fmt;
use std::ops::Range;

use crate::model::{Place, RowIndex};

/// Two records are of the same test only if their runners and these are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct TestId {
    /// The project, package, target or file that the test is in, where its name does not say so.
    pub scope: String,
    /// Its suites, its own name and its parameters, as the runner joins them.
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Outcome {
    #[default]
    Failed,
    /// A file did not load or a process died, which the runner may not count as a test.
    FailedOutside,
    /// It failed, and then passed a retry.
    Flaky,
    /// Other records tell of its failure: those of its last try, or of its subtests.
    Superseded,
    Passed,
    Skipped,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub id: TestId,
    pub outcome: Outcome,
    pub duration_ms: Option<u64>,
    /// The rows that name it, in order.
    pub mentions: Vec<Place>,
    /// The rows in which it says why it failed.
    pub output: Vec<Range<RowIndex>>,
    /// The reason that the runner gives beside its name, which is often cut short.
    pub stated: String,
    /// A hash of the suites that it is in, or 0 where its name says which those are.
    pub suites: u64,
    /// How the runner selects it, where that is not by its name.
    pub selector: String,
    /// The test report that it is from, if several were opened.
    pub report: String,
}

impl TestId {
    pub fn new(scope: &str, name: &str) -> Self {
        Self { scope: scope.into(), name: name.trim().into() }
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { scope, name } = self;
        if scope.is_empty() || scope == name { write!(f, "{name}") } else { write!(f, "{scope} › {name}") }
    }
}

impl Record {
    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::Failed | Outcome::FailedOutside)
    }

    /// Whether `row` names this test or is of its output.
    pub fn has_row(&self, row: RowIndex) -> bool {
        self.mentions.iter().any(|place| place.index() == row) || self.output.iter().any(|rows| rows.contains(&row))
    }

    pub(super) fn add_output(&mut self, row: RowIndex) {
        match self.output.last_mut() {
            Some(last) if last.contains(&row) => {}
            Some(last) if last.end == row => last.end = row + 1,
            _ => self.output.push(row..row + 1),
        }
    }

    /// Takes in another record of the same test.
    pub(super) fn absorb(&mut self, other: Self) {
        self.mentions.extend(other.mentions);
        self.output.extend(other.output);
    }
}
