//! Whether a subject failed in each run. "Did not fail" is a reassuring answer, so it needs proof.

use super::{FAILED, History, JobRecord, Kind, PASSED, PASSED_RETRY, SKIPPED, Suite, UNSAID};
use crate::model::Status;

pub(super) const UNKNOWN: u8 = b'?';

impl History {
    /// One mark for each of `jobs`, which are one job's in every run.
    pub(super) fn marks(&self, subject: usize, jobs: &[Option<&JobRecord>]) -> Vec<u8> {
        let within = self.subjects[subject].within;
        let is_named = |job: &JobRecord| matches!(job.said_of(subject), FAILED | PASSED | PASSED_RETRY);
        let first_named = jobs.iter().flatten().filter(|job| is_named(job)).find_map(|job| job.suite(within));
        let mut last_named: Option<&Suite> = None;
        let mut mark = |job| {
            let (job, said): (&JobRecord, _) = (job, JobRecord::said_of(job, subject));
            let suite = job.suite(within);
            last_named = suite.filter(|_| is_named(job)).or(last_named);
            let has_passed = match (said, self.subjects[subject].kind, suite) {
                (FAILED | PASSED_RETRY, ..) => return said,
                (SKIPPED, ..) => false,
                (_, Kind::Cause, _) => self.has_passed_step(job, subject),
                // A stored history may have nothing but the marks.
                (PASSED, _, suite) => suite.is_some() || within == 0,
                (UNSAID, _, Some(suite)) if !suite.names_passes => match (last_named, first_named) {
                    (Some(before), _) => suite.ran >= before.ran && suite.skipped <= before.skipped,
                    // A suite grows, but one that fails with far fewer tests has stopped early.
                    (None, Some(later)) => suite.ran * 10 >= later.ran * if suite.failed == 0 { 5 } else { 9 },
                    (None, None) => suite.failed == 0,
                },
                _ => false,
            };
            if has_passed { PASSED } else { UNKNOWN }
        };
        jobs.iter().map(|job| job.map_or(UNKNOWN, &mut mark)).collect()
    }

    fn has_passed_step(&self, job: &JobRecord, cause: usize) -> bool {
        let step = self.by_key.get(&self.subjects[cause].within).map_or(UNSAID, |&step| job.said_of(step));
        job.said_of(cause) == PASSED || step == PASSED || job.status == Status::Success && step != SKIPPED
    }
}
