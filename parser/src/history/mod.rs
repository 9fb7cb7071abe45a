//! What earlier runs of a job say of a failure: whether it is new, broken, flaky or fixed.
//!
//! `observation` takes from one log what ran in it and how that ended. A [`History`] keeps that for many runs, which
//! `assembly` makes of the logs. `marks` says for each run whether a subject failed, `states` and `slower` judge those
//! series, and `novelty` holds one more log against them, with its `aftermath`.
//! `stored` is the JSON, which is an input too.

mod aftermath;
mod assembly;
mod marks;
mod novelty;
mod observation;
mod overview;
mod slower;
mod states;
mod stored;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

pub(crate) use self::assembly::Collection;
pub(crate) use self::novelty::judge;
pub use self::observation::Observation;
pub(crate) use self::observation::ObservedJob;
pub use self::overview::{Overview, RunSummary, Series};
use self::slower::Slower;
pub use self::states::SeriesState;
use crate::model::{Key, Status, key_of};

/// Runs of one job, or of one matrix of jobs, in order of time. Its JSON is stored by users, so a field of these types
/// may be added but never changed.
#[derive(Clone, Default)]
pub struct History {
    subjects: Vec<Subject>,
    by_key: HashMap<Key, usize>,
    runs: Vec<Run>,
}

/// Something that can pass or fail.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Subject {
    pub key: Key,
    pub kind: Kind,
    pub id: String,
    /// The suite of a test, or the step of a cause.
    pub within: Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Test,
    /// A failure outside any test.
    Cause,
    Step,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Run {
    name: String,
    status: Status,
    start_ms: Option<i64>,
    duration_ms: Option<u64>,
    sha: Option<String>,
    branch: Option<String>,
    /// Two runs with this key are one.
    key: Key,
    jobs: Vec<JobRecord>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct JobRecord {
    /// This is empty unless the host names the job, or the run has several.
    name: String,
    file: String,
    status: Status,
    /// What the log says of each subject, by the subject's index, as one of the constants below.
    said: String,
    /// The milliseconds that some subjects took, sorted by the subjects' indexes.
    times: Vec<(u32, u32)>,
    suites: Vec<Suite>,
    failures: Vec<Failure>,
    /// What its failed steps said after their last failures, and the uncaught errors above those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remarks: Vec<Key>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
    /// It failed in a way that none of `failures` tells.
    has_unknown_failure: bool,
}

pub(crate) const FAILED: u8 = b'X';
const PASSED_RETRY: u8 = b'f';
pub(crate) const PASSED: u8 = b'.';
const SKIPPED: u8 = b's';
const UNSAID: u8 = b'-';

/// The tests of one runner, or of one package if the runner has no totals. It finished, and all its failures are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Suite {
    pub key: Key,
    pub ran: u64,
    pub failed: u64,
    pub skipped: u64,
    /// The log names each test that passed, so one that it does not name did not run.
    pub names_passes: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Failure {
    pub subject: Key,
    pub summary: String,
    /// Two failures of a subject have the same reason only if this is equal.
    pub reason: Key,
    pub file: String,
    pub line: u64,
}

impl History {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    fn index_of(&mut self, subject: &Subject) -> usize {
        *self.by_key.entry(subject.key).or_insert_with(|| {
            self.subjects.push(subject.clone());
            self.subjects.len() - 1
        })
    }

    /// The distinct names of its jobs.
    fn job_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.runs.iter().flat_map(|run| &run.jobs).map(|job| job.name.as_str()).collect();
        names.sort();
        names.dedup();
        names
    }

    /// For each run, its job of this name.
    fn jobs_named(&self, name: &str) -> Vec<Option<&JobRecord>> {
        self.runs.iter().map(|run| run.jobs.iter().find(|job| job.name == name)).collect()
    }
}

impl JobRecord {
    fn said_of(&self, subject: usize) -> u8 {
        self.said.as_bytes().get(subject).copied().unwrap_or(UNSAID)
    }

    fn suite(&self, key: Key) -> Option<&Suite> {
        self.suites.iter().find(|suite| suite.key == key)
    }

    /// Adds what is said of some subjects, by their indexes. A failure goes before anything else.
    fn note(&mut self, facts: impl IntoIterator<Item = (usize, u8)>) {
        let weight = |mark: u8| [UNSAID, SKIPPED, PASSED, PASSED_RETRY, FAILED].iter().position(|&it| it == mark);
        let mut said = std::mem::take(&mut self.said).into_bytes();
        for (subject, mark) in facts {
            said.resize(said.len().max(subject + 1), UNSAID);
            said[subject] = if weight(mark) > weight(said[subject]) { mark } else { said[subject] };
        }
        self.said = String::from_utf8(said).unwrap_or_default();
    }
}
