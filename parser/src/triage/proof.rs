//! A cause is fixed only if what failed is known to have run again, and passed. All names are kept as keys, so that a
//! stored triage tells nothing more than its causes do.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::history::{FAILED, Kind, ObservedJob, PASSED, Suite};
use crate::model::{Independent, Key, Status, key_of};

/// Of a cause's tests in one suite, no more than this many are kept.
const MOST_TESTS: usize = 50;

/// The keys of a job's name and, if that is only its file's, of that without its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobName(Key, Option<Key>);

/// Where a cause was seen. This is stored, so a field may be added but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    job: JobName,
    /// Its step, or the suite of its tests with how many ran and were skipped there.
    within: Key,
    ran: u64,
    skipped: u64,
    tests: Vec<Key>,
    has_more_tests: bool,
}

/// What one job of a later log shows to work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    job: JobName,
    has_passed: bool,
    /// The suites that finished.
    suites: Vec<Suite>,
    /// The steps and the tests that are named as passed, and those that are named as anything else.
    passed: Vec<Key>,
    not_passed: Vec<Key>,
}

/// The jobs of an earlier triage, judging by the names of its logs.
pub(super) struct EarlierJobs {
    names: HashSet<Key>,
    are_one: bool,
}

impl JobName {
    /// Without a name from its host, a job is called after its `file`, whose numbers may count the runs.
    fn of(name: Option<&str>, file: &str) -> Self {
        let file = file.rsplit('/').next().unwrap_or(file);
        let without_numbers = || key_of("job", &file.replace(|c: char| c.is_ascii_digit(), ""));
        Self(key_of("job", name.unwrap_or(file)), name.is_none().then(without_numbers))
    }

    /// What all the runs of this job share.
    fn family(self) -> Key {
        self.1.unwrap_or(self.0)
    }
}

impl EarlierJobs {
    pub(super) fn of<'a>(files: impl Iterator<Item = &'a str>) -> Self {
        let names: Vec<JobName> = files.map(|file| JobName::of(None, file)).collect();
        let are_one = names.iter().all(|name| name.family() == names[0].family());
        Self { names: names.iter().map(|name| name.0).collect(), are_one }
    }
}

impl Trace {
    /// All that is known is the log that had the cause.
    pub(super) fn in_file(file: &str) -> Self {
        Self { job: JobName::of(None, file), ..Self::default() }
    }

    /// One for each step or suite of `job` that has `cause`.
    pub(super) fn all_of(cause: Independent, job: &ObservedJob, file: &str) -> Vec<Self> {
        let keys: HashSet<Key> = job.failures.iter().filter(|it| it.1 == cause).map(|it| it.0.subject).collect();
        let mut tests_within = BTreeMap::<Key, Vec<Key>>::new();
        for (subject, ..) in job.facts.iter().filter(|fact| fact.1 == FAILED && keys.contains(&fact.0.key)) {
            tests_within.entry(subject.within).or_default().extend((subject.kind == Kind::Test).then_some(subject.key));
        }
        let trace = |(within, mut tests): (Key, Vec<Key>)| {
            let Suite { ran, skipped, .. } = job.suites.iter().find(|it| it.key == within).copied().unwrap_or_default();
            let has_more_tests = tests.len() > MOST_TESTS;
            tests.truncate(MOST_TESTS);
            Self { job: JobName::of(job.name.as_deref(), file), within, ran, skipped, tests, has_more_tests }
        };
        tests_within.into_iter().map(trace).collect()
    }

    /// Whether `proofs` have this job, and show that it got past the cause. If each side has but one job, they are
    /// taken for the same, unless their hosts call them differently.
    pub(super) fn is_fixed(&self, proofs: &[&Proof], earlier: &EarlierJobs) -> bool {
        let is_only_job = earlier.are_one && proofs.iter().all(|it| it.job.family() == proofs[0].job.family());
        // A name that stood beside this one before is that of another job of the matrix.
        let is_free = |it: &Proof| !earlier.names.contains(&it.job.0);
        let alike: [&dyn Fn(&Proof) -> bool; 3] =
            [&|it| it.job.0 == self.job.0, &|it| is_free(it) && it.job.family() == self.job.family(), &|it| {
                is_free(it) && is_only_job && it.job.1.or(self.job.1).is_some()
            }];
        let Some(is_same_job) = alike.into_iter().find(|is_alike| proofs.iter().any(|it| is_alike(it))) else {
            return false;
        };
        proofs.iter().filter(|it| is_same_job(it)).all(|proof| self.is_fixed_in(proof))
    }

    fn is_fixed_in(&self, proof: &Proof) -> bool {
        if self.tests.is_empty() {
            return !proof.not_passed.contains(&self.within)
                && (proof.has_passed || proof.passed.contains(&self.within));
        }
        let Some(suite) = proof.suites.iter().find(|suite| suite.key == self.within) else { return false };
        let has_run_all = suite.ran >= self.ran && suite.skipped <= self.skipped;
        let has_passed = |test: &Key| {
            !proof.not_passed.contains(test) && (proof.passed.contains(test) || has_run_all && !suite.names_passes)
        };
        self.tests.iter().all(has_passed) && (!self.has_more_tests || has_run_all && suite.failed == 0)
    }
}

impl Proof {
    pub(super) fn of(job: &ObservedJob, file: &str) -> Self {
        let keys =
            |has_passed| job.facts.iter().filter(|it| (it.1 == PASSED) == has_passed).map(|it| it.0.key).collect();
        Self {
            job: JobName::of(job.name.as_deref(), file),
            has_passed: job.status == Status::Success,
            suites: job.suites.clone(),
            passed: keys(true),
            not_passed: keys(false),
        }
    }
}
