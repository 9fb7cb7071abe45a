//! What a build's test runners reported.

use serde::{Deserialize, Serialize};

use super::{Novelty, Place, words};

/// The tests of a build, over all its runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tests {
    /// How many passed, if a runner said.
    pub passed: Option<u64>,
    /// How many tests finally failed, errors included. It is the runner's own total, where it gives one.
    pub failed: u64,
    /// How many did not run, if a runner said.
    pub skipped: Option<u64>,
    /// How many failed, and then passed a retry.
    pub flaky: u64,
    /// Those of them that the log names.
    pub flaky_tests: Vec<FailedTest>,
    /// A shell command that runs just the failed tests.
    pub rerun: Option<String>,
    /// The failed tests that the log names, by their reason. The largest group comes first.
    pub groups: Vec<TestGroup>,
}

/// Tests that failed for one reason.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestGroup {
    /// The reason, as the group's first test gave it. It is empty if the log gives none.
    pub summary: String,
    /// The row that the reason was taken from.
    #[doc(hidden)]
    pub text: String,
    /// The file and the line at which all of them failed, if there is one.
    pub place: Option<String>,
    /// The index of a finding that tells of one of them.
    pub finding: Option<usize>,
    /// How many tests the group has. A link may hold fewer of their names.
    pub count: u64,
    /// The tests, in the order of the log.
    pub tests: Vec<FailedTest>,
    /// A hash that is the same for the same reason in another build.
    pub fingerprint: String,
    /// What the baseline says of the newest of them, if there is one.
    pub novelty: Option<Novelty>,
}

/// A test that failed for good.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FailedTest {
    /// Its name, as the runner gave it. If another failed test has that name too, its file or package stands first.
    pub name: String,
    /// The most informative row of the test's output.
    pub output: Place,
    /// The test report that it is from, if several were opened. Otherwise this is empty.
    pub report: String,
    /// Its name with its project, package or file, which is the same in every build.
    #[doc(hidden)]
    pub id: String,
    /// A hash of its own reason, which tells more reasons apart than its group does.
    #[serde(skip)]
    pub(crate) reason: u64,
}

impl Tests {
    /// Sums the tests up, as in "30 tests failed, 4 causes".
    #[doc(hidden)]
    pub fn summary(&self) -> String {
        let causes = self.groups.iter().filter(|group| !group.summary.is_empty()).count() as u64;
        let mut parts = match self.failed {
            0 => vec![format!("{} passed", words::count(self.passed.unwrap_or(0), "test"))],
            failed => vec![format!("{} failed", words::count(failed, "test"))],
        };
        parts.extend((self.failed > 1 && causes > 0).then(|| words::count(causes, "cause")));
        parts.extend((self.flaky > 0).then(|| format!("{} flaky", words::number(self.flaky))));
        parts.join(", ")
    }

    /// Says so if the log counts more failed tests than it names.
    #[doc(hidden)]
    pub fn shortfall(&self) -> Option<String> {
        let named: u64 = self.groups.iter().map(|group| group.count).sum();
        let verb = if named == 1 { "is" } else { "are" };
        (named < self.failed)
            .then(|| format!("{} of {} {verb} named in the log", words::number(named), words::number(self.failed)))
    }
}

impl TestGroup {
    /// Gives the reason and its place, as in "KeyError: 'currency' at shop/cart.py:12".
    #[doc(hidden)]
    pub fn reason(&self) -> String {
        let novelty = self.novelty.map(|it| format!(" ({})", it.words())).unwrap_or_default();
        match &self.place {
            _ if self.summary.is_empty() => format!("no reason in the log{novelty}"),
            Some(place) if !self.summary.contains(place) => format!("{} at {place}{novelty}", self.summary),
            _ => self.summary.clone() + &novelty,
        }
    }
}
