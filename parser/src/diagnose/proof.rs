//! Success needs proof. A build that seems to have passed is not called that if part of its input is missing, or if a
//! failure stands in rows that no producer's word covers. A notice then says why.

use super::Material;
use super::evidence::Evidence;
use super::kinds::Class;
use super::last_output::TELLING;
use super::rules::{Origin, Strength};
use crate::model::{Build, Notice, NoticeKind, RowIndex, Status, StepKind, words};

/// An error that builds can survive counts only if it stands within so many rows of the end.
const LAST_ROWS: u64 = 6;

/// Withholds a success if a reader had a doubt, or if part of the input was damaged or left unread.
pub(crate) fn withhold_if_incomplete(build: &mut Build) {
    let has = |kind: NoticeKind| build.notices.iter().any(|notice| notice.kind == kind);
    if build.verdict.status != Status::Success {
        return;
    }
    if has(NoticeKind::Damaged) || has(NoticeKind::Skipped) {
        withhold(
            build,
            "Nothing failed in what could be read, but part of the input is damaged or was left out.".into(),
        );
    } else if has(NoticeKind::Doubt) {
        (build.verdict.status, build.verdict.partial) = (Status::Unknown, false);
    }
}

/// Withholds a success if any of `evidence`, which is from the unvouched rows, tells of a failure.
pub(super) fn withhold_if_contradicted(build: &mut Build, evidence: &[Evidence], material: &Material) {
    let Some(failure) = evidence.iter().rfind(|it| is_unexplained(build, it, material)) else { return };
    // These steps were taken to have passed only because the log ended.
    let end = end_of_job(failure, material);
    for at in build.lineage(failure.setting.step).collect::<Vec<_>>() {
        if is_left_open(build, at, end, material) || failure.rule.kind.class == Class::Threshold {
            build.steps[at].status = Status::Unknown;
        }
    }
    let line = words::number(failure.anchor().place.line);
    withhold(build, format!("What has a result passed, but line {line} tells of a failure that nothing explains."));
}

/// A doubt about a success does not matter once the build has failed elsewhere. Any other comes first of all notices.
pub(super) fn tidy_doubts(build: &mut Build) {
    let has_failed_step = build.steps.iter().any(|step| step.parent.is_none() && step.is_fatal());
    build.notices.retain(|notice| notice.kind != NoticeKind::Doubt || !has_failed_step);
    build.notices.sort_by_key(|notice| notice.kind != NoticeKind::Doubt);
}

fn withhold(build: &mut Build, why: String) {
    (build.verdict.status, build.verdict.partial, build.verdict.expected) = (Status::Unknown, false, false);
    build.notices.insert(0, Notice::new(NoticeKind::Doubt, why));
}

fn is_unexplained(build: &Build, evidence: &Evidence, material: &Material) -> bool {
    let end = end_of_job(evidence, material);
    let vouches = |at: usize| {
        let step = &build.steps[at];
        let has_passed = step.tolerated || matches!(step.status, Status::Success | Status::Warning | Status::Skipped);
        has_passed && step.kind != StepKind::Group && !is_left_open(build, at, end, material)
    };
    if evidence.is_aside() || evidence.rule.acquits() {
        return false;
    }
    // A tool that was cut off in mid-run counts as having passed with its job, but not past its last words.
    let is_last_word = material.has_host && evidence.latest + 2 >= end;
    if !is_last_word && build.lineage(evidence.setting.step).any(vouches) {
        return evidence.rule.kind.class == Class::Threshold && evidence.latest + 50 > end;
    }
    // Whatever a tool does after an error shows that the script went on.
    let is_last = || {
        let mut later_steps = build.steps.iter().rev().take_while(|step| step.first.index() > evidence.latest);
        evidence.latest + LAST_ROWS > end && later_steps.all(|step| step.first.index() >= end)
    };
    match evidence.strength() {
        Strength::Strong | Strength::Root | Strength::User => true,
        Strength::Likely | Strength::Summary => is_last(),
        Strength::Weak if evidence.rule.origin != Origin::Position => is_last() && (!material.has_host || is_last_word),
        _ => {
            evidence.strength() == Strength::Tail
                && !material.has_host
                && is_last()
                && TELLING.is_match(&evidence.anchor().text)
        }
    }
}

/// The row after the last of the job in which `evidence` stands.
fn end_of_job(evidence: &Evidence, material: &Material) -> RowIndex {
    let jobs = &material.unvouched;
    jobs.get(jobs.partition_point(|rows| rows.end <= evidence.row())).map_or(RowIndex::END, |rows| rows.end)
}

/// Whether the step at `at` is a host's, and was still printing when its job's log ended before the row `end`.
fn is_left_open(build: &Build, at: usize, end: RowIndex, material: &Material) -> bool {
    let is_tool = |at: usize| matches!(build.steps[at].kind, StepKind::Tool | StepKind::Test);
    material.has_host && build.steps[at].last.index() + 1 >= end && !build.lineage(Some(at)).any(is_tool)
}
