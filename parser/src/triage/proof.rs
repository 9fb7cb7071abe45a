//! A cause is fixed only if what failed is known to have run again, and passed. All names are kept as keys, so that a
//! stored triage tells nothing more than its causes do.

use serde::{Deserialize, Serialize};

use crate::history::{Key, Kind, ObservedJob, key_of};
use crate::model::{Independent, Status};

/// Of a cause's tests in one job, no more than this many are kept.
const MOST_TESTS: usize = 50;

/// The keys of a job's name, and of that without its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobName(Key, Key);

/// Where a cause was seen. This is stored, so a field may be added but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    job: JobName,
    /// Its step, or the suite of its tests with how many ran there.
    within: Key,
    ran: u64,
    tests: Vec<Key>,
}

/// What one job of a later log shows to work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    job: JobName,
    has_passed: bool,
    /// The steps that passed, and the suites that finished with how many tests ran in each.
    finished: Vec<(Key, u64)>,
    failed: Vec<Key>,
}

impl JobName {
    /// Without a name from its host, a job is called after its `file`.
    pub(super) fn of(name: Option<&str>, file: &str) -> Self {
        let name = name.unwrap_or(file.rsplit('/').next().unwrap_or(file));
        Self(key_of("job", name), key_of("job", &name.replace(|c: char| c.is_ascii_digit(), "")))
    }
}

impl Trace {
    /// All that is known is the log that had the cause.
    pub(super) fn in_file(file: &str) -> Self {
        Self { job: JobName::of(None, file), ..Self::default() }
    }

    pub(super) fn of(cause: Independent, job: &ObservedJob, file: &str) -> Option<Self> {
        let keys: Vec<Key> =
            job.failures.iter().filter(|it| it.1 == cause).map(|it| it.0.subject).take(MOST_TESTS).collect();
        let first = &job.facts.iter().rfind(|fact| Some(&fact.0.key) == keys.first())?.0;
        let ran = job.suites.iter().find(|suite| suite.key == first.within).map_or(0, |suite| suite.ran);
        let tests = if first.kind == Kind::Test { keys } else { Vec::new() };
        Some(Self { job: JobName::of(job.name.as_deref(), file), within: first.within, ran, tests })
    }

    /// Whether `proofs` have this job, and show that it got past the cause. If each side has but one job, they are
    /// taken for the same whatever they are called.
    pub(super) fn is_fixed(&self, proofs: &[&Proof], was_only_job: bool) -> bool {
        let is_only_job = was_only_job && proofs.iter().all(|it| it.job.1 == proofs[0].job.1);
        let alike: [&dyn Fn(&Proof) -> bool; 3] =
            [&|it| it.job.0 == self.job.0, &|it| it.job.1 == self.job.1, &|_| is_only_job];
        let Some(is_same_job) = alike.into_iter().find(|is_alike| proofs.iter().any(|it| is_alike(it))) else {
            return false;
        };
        proofs.iter().filter(|it| is_same_job(it)).all(|proof| {
            let has_finished = proof.finished.iter().any(|&(key, ran)| key == self.within && ran >= self.ran);
            match self.tests.is_empty() {
                true => has_finished || proof.has_passed,
                false => has_finished && self.tests.iter().all(|test| !proof.failed.contains(test)),
            }
        })
    }
}

impl Proof {
    pub(super) fn of(job: &ObservedJob, file: &str) -> Self {
        let steps = job.facts.iter().filter(|it| it.0.kind == Kind::Step && it.1 == b'.').map(|it| (it.0.key, 0));
        Self {
            job: JobName::of(job.name.as_deref(), file),
            has_passed: job.status == Status::Success,
            finished: steps.chain(job.suites.iter().map(|suite| (suite.key, suite.ran))).collect(),
            failed: job.failures.iter().map(|it| it.0.subject).collect(),
        }
    }
}

/// Whether all of the logs with these `names` are of one job, judging by those names.
pub(super) fn are_of_one_job<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    names.map(|name| JobName::of(None, name).1).collect::<std::collections::HashSet<_>>().len() == 1
}
