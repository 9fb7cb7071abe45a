//! A tool's own report is a verdict. Where no producer has said how the build ended, a compiler's error, a count of
//! failed tests, an uncaught exception or a closing "build failed" makes it a failure, unless something recovers after it.

use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::material::Material;
use crate::diagnose::rules::kinds::Class;
use crate::diagnose::rules::{Origin, Strength};
use crate::diagnose::scoring::features::Feature;
use crate::diagnose::scoring::weigh::Weighed;
use crate::model::{Build, NoticeKind, RowIndex, Status, Step, StepKind};

/// An error that builds can survive counts as the build's end only if at most `ROWS_AFTER_ERROR` rows follow it.
/// `ROWS_AFTER_REPORT` is the limit for a thrown error, which may have been caught, and for any report in a host's log
/// that was cut off, since the job may have allowed it.
const ROWS_AFTER_ERROR: u64 = 15;
const ROWS_AFTER_REPORT: u64 = 60;
/// A test runner's closing counts have no more rows than this.
const ROWS_OF_COUNTS: u64 = 12;
/// Without a verdict, a row that no rule calls an error is a finding only with this score.
const TELLING_SCORE: f32 = 3.0;

/// What the log's own text says about how it ended.
pub(crate) struct LastWords {
    /// The row after the last output.
    end: RowIndex,
    /// The last row that says that a whole build succeeded, and the last that says so of a run of tests.
    build_passed: Option<RowIndex>,
    tests_passed: Option<RowIndex>,
    has_host: bool,
}

impl LastWords {
    pub fn of(build: &Build, evidence: &[Evidence], material: &Material) -> Self {
        let last_output = evidence.iter().rfind(|it| it.strength() == Strength::Tail);
        // Some runners count the tests that passed on a row of their own, after those that failed.
        let follows_failure = |row: RowIndex| {
            material.tests.iter().any(|run| run.counts_failure_around(row))
                || evidence.iter().any(|it| {
                    it.strength() == Strength::Summary && it.latest < row && row.since(it.latest) <= ROWS_OF_COUNTS
                })
        };
        let last_success = |of_tests: bool| {
            let successes =
                evidence.iter().filter(|it| it.rule.recovers && (it.rule.kind.class == Class::Test) == of_tests);
            successes.map(|it| it.latest).max().filter(|&row| !of_tests || !follows_failure(row))
        };
        Self {
            end: last_output.map_or(RowIndex(build.source.rows), |it| it.latest),
            build_passed: last_success(false),
            tests_passed: last_success(true),
            has_host: material.has_host,
        }
    }
}

/// Makes `build` a failure if any of `all` says so.
pub(crate) fn infer_failure(build: &mut Build, all: &[Weighed], last_words: &LastWords) {
    let Some(report) =
        all.iter().rfind(|it| is_report(it, last_words) && !is_recovered(build, &it.evidence, last_words))
    else {
        return;
    };
    (build.verdict.status, build.verdict.inferred) = (Status::Failure, true);
    for at in build.lineage(report.setting.step).collect::<Vec<_>>() {
        let step = &mut build.steps[at];
        if matches!(step.status, Status::Unknown | Status::Running) && step.kind != StepKind::Group {
            step.status = Status::Failure;
        }
        if let Some(parent) = step.parent.filter(|_| step.status.is_failure() || step.contains_failure) {
            build.steps[parent].contains_failure = true;
        }
    }
}

/// Whether `it` should be a finding although the build is not known to have failed. Any text may have error words, so
/// weak evidence counts only near the end, where people cut a paste off.
pub(crate) fn is_worth_telling(build: &Build, it: &Weighed, last_words: &LastWords) -> bool {
    let is_acquitted =
        it.score.has(Feature::Survived) || it.score.has(Feature::PassedRetry) || it.setting.tolerated.is_some();
    if build.verdict.status != Status::Unknown {
        return !is_acquitted;
    }
    let is_doubted = build.notices.iter().any(|notice| notice.kind == NoticeKind::Doubt);
    let is_at_end = last_words.end.since(it.evidence.latest) <= ROWS_AFTER_ERROR;
    let counts = match it.evidence.strength() {
        Strength::Strong | Strength::Root | Strength::User => it.score.total > 0.0,
        Strength::Likely => it.score.total > 0.0 && (is_at_end || last_words.has_host),
        _ => is_at_end && (is_doubted || it.score.total >= TELLING_SCORE),
    };
    counts && !is_acquitted && (is_doubted || !is_recovered(build, &it.evidence, last_words))
}

/// Whether something after `evidence` shows that the build got over it.
fn is_recovered(build: &Build, evidence: &Evidence, last_words: &LastWords) -> bool {
    let mut later_steps = build.steps.iter().rev().take_while(|step| step.first.index() > evidence.latest);
    // Tests that pass make up for what was thrown on the way, but not for a linter's or a compiler's report.
    let is_of_tests =
        evidence.strength() < Strength::Strong || matches!(evidence.rule.kind.class, Class::Test | Class::Thrown);
    // Make says that it ignores a failure only after the command's own message.
    let forgives = |step: &Step| step.tolerated && step.first.index() == evidence.latest + 1;
    last_words.build_passed.max(last_words.tests_passed.filter(|_| is_of_tests)) > Some(evidence.latest)
        || later_steps.any(|step| step.kind == StepKind::Tool && step.status == Status::Success || forgives(step))
}

fn is_report(it: &Weighed, last_words: &LastWords) -> bool {
    let excuses = [Feature::Aside, Feature::Survived, Feature::PassedRetry, Feature::Informing];
    if excuses.iter().any(|&excuse| it.score.has(excuse)) || it.setting.is_harmless() {
        return false;
    }
    let (rule, rows_after) = (it.evidence.rule, last_words.end.since(it.evidence.latest));
    let may_be_survived = last_words.has_host || rule.kind.class == Class::Thrown;
    match rule.strength {
        Strength::Root | Strength::Strong | Strength::Summary => !may_be_survived || rows_after <= ROWS_AFTER_REPORT,
        Strength::Likely => {
            (rule.origin != Origin::Generic || rule.kind.class == Class::Thrown) && rows_after <= ROWS_AFTER_ERROR
        }
        _ => false,
    }
}
