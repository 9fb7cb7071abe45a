//! What one log says of its steps, its tests and its causes.

use std::io;

use foldhash::HashMap;

use super::assembly::File;
use super::{FAILED, Failure, Key, Kind, PASSED, PASSED_RETRY, SKIPPED, Subject, Suite, aftermath, key_of};
use crate::diagnose::exact_shape;
use crate::log::Log;
use crate::model::{Blame, Build, Independent, NoticeKind, Place, RowIndex, Status, Step, StepKind};
use crate::testing::{Outcome, Record, Run};

/// An earlier time is a time of day, or counts from the start of its job.
const FIRST_DATE_MS: i64 = 1_000_000_000_000;

/// Unlike a log, this can be given to another thread.
pub struct Observation {
    pub(crate) name: String,
    /// Its run has no name and no jobs yet.
    pub(super) file: File,
    pub(crate) jobs: Vec<ObservedJob>,
}

#[derive(Default)]
pub(crate) struct ObservedJob {
    pub name: Option<String>,
    pub status: Status,
    /// Each subject, with how it ended and how long it took.
    pub facts: Vec<(Subject, u8, Option<u64>)>,
    pub suites: Vec<Suite>,
    /// Each failure, with the cause that it is a part of and, for a test, its place in that group.
    pub failures: Vec<(Failure, Independent, usize)>,
    pub has_unknown_failure: bool,
    pub remarks: Vec<Key>,
    pub exit_code: Option<i32>,
    /// The script of a failed step has commands after the one that failed.
    pub has_unrun_command: bool,
}

impl ObservedJob {
    pub(crate) fn conclude(&mut self, status: Status) {
        if status == Status::Success {
            // The job was allowed these failures. A test that failed in it still counts.
            self.failures.retain(|(_, cause, _)| matches!(cause, Independent::Tests(_)));
            self.facts.retain(|(subject, ..)| subject.kind != Kind::Cause);
        }
        self.has_unknown_failure |= status.is_failure() && !self.status.is_failure();
        self.status = status;
    }
}

impl Observation {
    pub(crate) fn of(log: &Log) -> Self {
        let build = &log.build;
        let roots: Vec<usize> =
            (0..build.steps.len()).filter(|&at| build.has_jobs && build.steps[at].parent.is_none()).collect();
        let job = |name: Option<&String>, status| ObservedJob { name: name.cloned(), status, ..ObservedJob::default() };
        let mut jobs: Vec<ObservedJob> =
            roots.iter().map(|&at| job(Some(&build.steps[at].name), build.steps[at].status)).collect();
        jobs.extend(roots.is_empty().then(|| job(build.job.name.as_ref(), build.verdict.status)));
        let mut observer = Observer { build, roots, jobs, suites_of_tests: HashMap::default() };
        let is_report = build.formats.iter().any(|format| format == "test-report");
        // A report's steps are only its suites.
        if !is_report {
            observer.add_steps();
        }
        observer.add_tests(&log.tests);
        observer.add_failures();
        if !is_report && observer.add_aftermath(log).is_err() {
            observer.jobs.iter_mut().for_each(|job| job.has_unknown_failure = true);
        }
        let commit = build.commit.clone().unwrap_or_default();
        let start_ms = build.steps.iter().filter_map(|step| step.start_ms).min().or_else(|| log.text.first_time());
        let run = super::Run {
            start_ms: start_ms.filter(|&ms| ms > FIRST_DATE_MS),
            duration_ms: build.verdict.duration_ms,
            sha: commit.sha,
            branch: commit.branch,
            ..super::Run::default()
        };
        let host_id = build.job.url.clone().or(build.job.number.clone());
        let file = File { run, is_report, bytes: build.source.bytes, host_id };
        Self { name: build.source.name.clone(), file, jobs: observer.jobs }
    }
}

struct Observer<'a> {
    build: &'a Build,
    /// The step of each job, if the log has several.
    roots: Vec<usize>,
    jobs: Vec<ObservedJob>,
    suites_of_tests: HashMap<Key, Key>,
}

impl<'a> Observer<'a> {
    fn job_at(&self, place: Place) -> usize {
        self.roots.partition_point(|&root| self.build.steps[root].first.row <= place.row).saturating_sub(1)
    }

    /// Whether `step` is one of a job's own, and not a part of one.
    fn is_outer(&self, step: &Step) -> bool {
        step.depth == usize::from(!self.roots.is_empty())
    }

    fn outer_step_at(&self, place: Place) -> Option<&'a Step> {
        let build = self.build;
        build.lineage(build.step_at(place.index())).map(|at| &build.steps[at]).find(|step| self.is_outer(step))
    }

    /// Each with its job. A tool's steps may be its packages or its suites, whose failure the totals cover.
    fn failed_scripts(&self) -> Vec<(usize, &'a Step)> {
        let is_failed_script = |step: &&Step| self.is_outer(step) && step.is_fatal() && !step.kind.is_tools_own();
        self.build.steps.iter().filter(is_failed_script).map(|step| (self.job_at(step.first), step)).collect()
    }

    fn add_steps(&mut self) {
        // Some hosts make a step of each command of a script.
        let is_command = |step: &Step| {
            step.kind == StepKind::Work && step.parent.is_some_and(|parent| self.is_outer(&self.build.steps[parent]))
        };
        for step in self.build.steps.iter().filter(|step| self.is_outer(step) || is_command(step)).collect::<Vec<_>>() {
            let mark = match step.status {
                Status::Success | Status::Warning => PASSED,
                Status::Skipped => SKIPPED,
                status if status.is_failure() => FAILED,
                _ => continue,
            };
            let subject =
                Subject { key: key_of("step", step.title()), kind: Kind::Step, id: step.title().into(), within: 0 };
            let job = self.job_at(step.first);
            let took = step.duration_ms.filter(|_| mark == PASSED && self.is_outer(step));
            self.jobs[job].facts.push((subject, mark, took));
        }
    }

    fn add_tests(&mut self, runs: &[Run]) {
        // A suite that did not finish has `None`.
        let mut suites = HashMap::<(usize, Key), Option<Suite>>::default();
        for run in runs {
            let (at, of_runner) = (self.job_at(run.last_place()), key_of("suite", run.runner_name()));
            let suite_of = |it: &Record| if run.counts_by_scope() { key_of("suite", &it.id.scope) } else { of_runner };
            for record in &run.records {
                let mark = match record.outcome {
                    Outcome::Failed | Outcome::FailedOutside => FAILED,
                    Outcome::Flaky => PASSED_RETRY,
                    Outcome::Passed => PASSED,
                    Outcome::Skipped => SKIPPED,
                    Outcome::Superseded => continue,
                };
                let id = record.id.to_string();
                let subject = Subject { key: key_of("test", &id), kind: Kind::Test, id, within: suite_of(record) };
                if mark == FAILED {
                    // A failure gets its fact with its reason.
                    self.suites_of_tests.insert(subject.key, subject.within);
                } else {
                    self.jobs[at].facts.push((subject, mark, record.duration_ms.filter(|_| mark == PASSED)));
                }
            }
            for (key, suite) in suites_of(run, of_runner) {
                let so_far =
                    suites.entry((at, key)).or_insert(Some(Suite { key, names_passes: true, ..Suite::default() }));
                *so_far = so_far.zip(suite).map(|(a, b)| Suite {
                    key,
                    ran: a.ran + b.ran,
                    failed: a.failed + b.failed,
                    skipped: a.skipped + b.skipped,
                    names_passes: a.names_passes && b.names_passes,
                });
            }
            self.jobs[at].has_unknown_failure |= !run.names_all();
        }
        for ((job, _), suite) in suites {
            self.jobs[job].suites.extend(suite);
        }
        self.jobs.iter_mut().for_each(|job| job.suites.sort_by_key(|suite| suite.key));
    }

    fn add_failures(&mut self) {
        let build = self.build;
        let mut explained: Vec<Place> = Vec::new();
        for cause in build.independent_causes() {
            let failures: Vec<(Subject, &str, Key, Place)> = match cause {
                Independent::Tests(at) => {
                    let group = &build.tests.as_ref().expect("it has this group").groups[at];
                    let of_test = |test: &crate::model::FailedTest| {
                        let key = key_of("test", &test.id);
                        let within = self.suites_of_tests.get(&key).copied().unwrap_or_default();
                        let subject = Subject { key, kind: Kind::Test, id: test.id.clone(), within };
                        (subject, group.summary.as_str(), test.reason, test.output)
                    };
                    group.tests.iter().map(of_test).collect()
                }
                Independent::Finding(at) => {
                    let finding = &build.findings[at];
                    let within = self.outer_step_at(finding.anchor).map_or(0, |step| key_of("step", step.title()));
                    let key = key_of("cause", &finding.fingerprint);
                    let subject = Subject { key, kind: Kind::Cause, id: finding.summary.clone(), within };
                    // The fingerprint ignores folders, but a file of the same name in another is a different fault.
                    let file = finding.file.as_deref().filter(|_| finding.blame == Blame::Code).unwrap_or_default();
                    let folder = file.rsplit(['/', '\\']).nth(1).unwrap_or_default();
                    let reason = key_of("reason", &(exact_shape(finding.summary_parts().0) + folder));
                    vec![(subject, &finding.summary, reason, finding.anchor)]
                }
            };
            for (index, (subject, summary, reason, place)) in failures.into_iter().enumerate() {
                let failure = Failure {
                    subject: subject.key,
                    summary: summary.into(),
                    reason,
                    file: build.source.name.clone(),
                    line: place.line,
                };
                let job = self.job_at(place);
                self.jobs[job].failures.push((failure, cause, index));
                self.jobs[job].facts.push((subject, FAILED, None));
                explained.extend(self.outer_step_at(place).map(|step| step.first));
            }
        }
        for (job, _) in self.failed_scripts().into_iter().filter(|(_, step)| !explained.contains(&step.first)) {
            self.jobs[job].has_unknown_failure = true;
        }
        let lacks_part = |kind| matches!(kind, NoticeKind::Truncated | NoticeKind::Damaged | NoticeKind::Skipped);
        let is_cut = build.verdict.partial || build.notices.iter().any(|notice| lacks_part(notice.kind));
        let lists_all = build.tests.as_ref().is_none_or(|tests| tests.shortfall().is_none());
        for job in self.jobs.iter_mut().filter(|job| job.status != Status::Success) {
            job.has_unknown_failure |= is_cut || !lists_all || job.failures.is_empty();
        }
    }

    fn add_aftermath(&mut self, log: &Log) -> io::Result<()> {
        let build = self.build;
        let with_rows = |(job, step): (usize, &Step)| (job, step.first.index()..step.last.index() + 1);
        let mut failed: Vec<_> = self.failed_scripts().into_iter().map(with_rows).collect();
        if failed.is_empty() && build.verdict.status.is_failure() {
            failed.push((0, RowIndex(0)..RowIndex(build.source.rows)));
        }
        let end_of = |cause: &Independent| match *cause {
            Independent::Finding(at) => Some(build.findings[at].last.index()),
            Independent::Tests(_) => None,
        };
        let causes = build.independent_causes();
        for (job, rows) in failed {
            let runs: Vec<&Run> = log.tests.iter().filter(|run| rows.contains(&run.last_place().index())).collect();
            let of_tests = runs.iter().filter(|run| run.counts().failed > 0).map(|run| run.last_word());
            let last = causes.iter().filter_map(end_of).chain(of_tests).filter(|row| rows.contains(row)).max();
            let remarks = aftermath::remarks(log, rows.clone(), &runs, last.map_or(rows.end, |row| row + 1))?;
            let job = &mut self.jobs[job];
            job.has_unknown_failure |= remarks.len() == aftermath::MOST_REMARKS;
            job.remarks.extend(remarks);
            job.exit_code = aftermath::exit_code(log, rows.clone())?.or(log.known.exit_code);
            let scripts = aftermath::scripts(log, rows.clone())?;
            for script in scripts.iter().chain(&log.command) {
                job.has_unrun_command |= aftermath::goes_on(script, runs.len());
                job.has_unknown_failure |= aftermath::defers_failure(script);
            }
        }
        Ok(())
    }
}

/// The suites of `run`. One that did not finish, or has failures that are not named, is `None`.
fn suites_of(run: &Run, of_runner: Key) -> Vec<(Key, Option<Suite>)> {
    if run.counts_by_scope() {
        let of_scope = |(scope, is_whole): &(String, bool)| (key_of("suite", scope), is_whole.then(Suite::default));
        return run.ended_scopes.iter().map(of_scope).collect();
    }
    let (counts, count) =
        (run.counts(), |outcome| run.records.iter().filter(|it| it.outcome == outcome).count() as u64);
    let passed = counts.passed.unwrap_or(0);
    let is_whole = run.has_totals() && run.names_all() && !run.was_cut_short && count(Outcome::FailedOutside) == 0;
    let named =
        run.records.iter().filter(|it| it.outcome == Outcome::Passed && it.id.name != it.id.scope).count() as u64;
    let suite = Suite {
        key: of_runner,
        ran: passed + counts.failed + counts.flaky,
        failed: counts.failed,
        skipped: counts.skipped + counts.deselected,
        names_passes: named >= passed && passed > 0,
    };
    vec![(of_runner, is_whole.then_some(suite))]
}
