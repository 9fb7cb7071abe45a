//! Success needs proof. A build that seems to have passed gets no verdict if part of its input is missing, or if a
//! failure stands in rows for which no producer has stated a result. A notice then says why.

use std::io;

use crate::diagnose::blocks::evidence::Evidence;
use crate::diagnose::blocks::last_output::TELLING;
use crate::diagnose::material::Material;
use crate::diagnose::rules::book::harmless_rules;
use crate::diagnose::rules::kinds::Class;
use crate::diagnose::rules::{Origin, Strength};
use crate::diagnose::search::Found;
use crate::model::{Build, Notice, NoticeKind, RowIndex, Status, StepKind, words};
use crate::text::Pattern;

/// An error that builds can survive counts only if it stands within this many rows of the end.
const LAST_ROWS: u64 = 6;
/// An error that a rule knows may have more rows of advice after it.
const LAST_ROWS_WITH_ADVICE: u64 = 15;
const CLOSING_ROWS: u64 = 2;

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
        build.verdict.partial = true;
    } else if has(NoticeKind::Doubt) {
        (build.verdict.status, build.verdict.partial) = (Status::Unknown, false);
    }
}

/// A part of a job cannot pass, since the rest may have failed. If the part itself failed, the rest changes nothing.
pub(crate) fn withhold_if_partial(build: &mut Build) {
    let is_explained = build.notices.iter().any(|it| matches!(it.kind, NoticeKind::Doubt | NoticeKind::Truncated));
    if build.verdict.partial && build.verdict.status == Status::Success {
        build.verdict.status = Status::Unknown;
        if !is_explained {
            let why = "The log lacks the start or the end of its job, so it does not show that the job passed.";
            build.notices.insert(0, Notice::new(NoticeKind::Doubt, why));
        }
    }
    build.verdict.partial &= build.verdict.status == Status::Unknown;
}

/// Marks a log as partial if no host has vouched for its end, and it stops within a line or after announcing more work.
pub(crate) fn mark_if_cut_off(build: &mut Build, material: &Material) -> io::Result<()> {
    static ANNOUNCES: Pattern = Pattern::new(concat!(
        r"^\W*(?:\w+\W+)?(?:[A-Z][a-z]+ing|running|building|compiling|testing)\b|(?:\.\.\.|…)$",
        r"|^\$ \S|^ *Finished (?:`(?:test|bench)`|test|bench) "
    ));
    static HAS_RESULT: Pattern = Pattern::new(
        r"(?i)^\W*(?:warning|nothing)\b|\b(?:success\w*|succeeded|passed|done|completed?|finished|ok)\b[^`]*$",
    );
    // A paste often lacks the last line break, so what counts is whether the line ends as closing lines do.
    static WHOLE_LINE: Pattern = Pattern::new(concat!(
        r"(?i)(?:\d ?(?:m?s|secs?|seconds?|min|%)|\d passed|\d (?:failures?|errors?|total|executed|up-to-date|skips)|=\d+|\b(?:ok|pass|done|success\w*|completed?)",
        r"|[a-z)][.!]|[)\]}$#>]|={3}|-{3}|\*\*)$"
    ));
    let end = RowIndex(build.source.rows);
    if material.unvouched.last().is_none_or(|rows| rows.end < end) {
        return Ok(());
    }
    let rows = material.text.excerpt(end.back(LAST_ROWS)..end)?;
    let Some(last) = rows.iter().rfind(|row| !row.text.trim().is_empty()) else { return Ok(()) };
    let text = last.text.trim_end();
    let has_line_break = material.text.copy_raw(last.place.index()..end)?.contains('\n');
    let how = if !has_line_break && !WHOLE_LINE.is_match(text) {
        "stops within line"
    } else if ANNOUNCES.is_match(text) && !HAS_RESULT.is_match(text) {
        "stops after announcing more work on line"
    } else {
        return Ok(());
    };
    withhold(build, format!("What has a result passed, but the log {how} {}.", words::number(last.place.line)));
    build.verdict.partial = true;
    Ok(())
}

/// Withholds a success if anything found in the unvouched rows tells of a failure. Returns the notice that it added.
pub(crate) fn withhold_if_contradicted(build: &mut Build, found: &Found, material: &Material) -> Option<Notice> {
    let all = found.evidence.iter().chain(&found.silenced);
    let failure = all.filter(|it| is_unexplained(build, it, material)).max_by_key(|it| it.row())?;
    // These steps were taken to have passed only because the log ended.
    let end = end_of_job(failure, material);
    for at in build.lineage(failure.setting.step).collect::<Vec<_>>() {
        if is_left_open(build, at, end, material) || failure.rule.kind.class == Class::Threshold {
            build.steps[at].status = Status::Unknown;
        }
    }
    let line = words::number(failure.anchor().place.line);
    withhold(build, format!("What has a result passed, but line {line} tells of a failure that nothing explains."));
    build.notices.first().cloned()
}

/// Withholds a success if a log without a host goes on after its last tool with more than routine output. A script that
/// ran another command after the tool does not say how that command ended.
pub(crate) fn withhold_if_log_goes_on(build: &mut Build, found: &Found, material: &Material) {
    static ROUTINE: Pattern = Pattern::new(concat!(
        r"(?i)\b(?:success\w*|succeeded|pass(?:ed)?|done|complete\w*|finished|ok|congratulations|written|wrote|saved|generated",
        r"|created|built|uploaded|published|installed|coverage|total|(?:code|status):? 0)\b|^\W*[a-z]+ing\b|\d%|[$#>] ?$|✓|✔",
    ));
    static COMPLAINS: Pattern = Pattern::new(r"(?i)\b(?:already|expecting|missing|refusing|aborting|exiting)\b");
    let tools_end = build.steps.iter().map(|step| step.last.index()).max();
    let last_output = found.evidence.iter().rfind(|it| it.strength() == Strength::Tail && Some(it.row()) > tools_end);
    let Some(row) = last_output.map(Evidence::anchor).filter(|_| !material.has_host) else { return };
    if build.verdict.status != Status::Success {
        return;
    }
    let is_command = row.text.starts_with("+ ");
    let is_routine = ROUTINE.is_match(&row.text) && !COMPLAINS.is_match(&row.text);
    if is_command || !is_routine && !harmless_rules().any(|rule| rule.matches(&row.text)) {
        let line = words::number(row.place.line);
        withhold(
            build,
            format!("What has a result passed, but the log goes on to line {line}, and does not say how that ended."),
        );
    }
}

/// Drops the notices of doubt if a step has failed, and `contradiction` if the build has. Any doubt that remains is
/// moved before the other notices.
pub(crate) fn tidy_doubts(build: &mut Build, contradiction: Option<Notice>) {
    let has_failed_step = build.steps.iter().any(|step| step.parent.is_none() && step.is_fatal());
    let settled = contradiction.filter(|_| build.verdict.status.is_failure());
    build.notices.retain(|notice| Some(notice) != settled.as_ref());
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
    // A mail's list of changes may stand above a host's log, so there only a tool's own report counts.
    if material.preambles.iter().any(|rows| rows.contains(&evidence.row())) {
        let is_report = evidence.strength() >= Strength::Strong || evidence.setting.fatal.is_some();
        return is_report && !build.lineage(evidence.setting.step).any(|at| build.steps[at].tolerated);
    }
    // Where a job's log stops right after an error, that error counts even within a step that seems to have passed.
    let is_last_word = material.has_host && evidence.latest + CLOSING_ROWS >= end;
    if !is_last_word && build.lineage(evidence.setting.step).any(vouches) {
        return evidence.rule.kind.class == Class::Threshold;
    }
    // Whatever a tool does after an error shows that the script went on.
    let is_last = || {
        let mut later_steps = build.steps.iter().rev().take_while(|step| step.first.index() > evidence.latest);
        let is_known = evidence.strength() == Strength::Likely && !material.has_host;
        evidence.latest + if is_known { LAST_ROWS_WITH_ADVICE } else { LAST_ROWS } > end
            && later_steps.all(|step| step.first.index() >= end)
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

/// Whether the step at `at` is a host's, and was still printing when its job's log ended. `end` is the row after that
/// log.
fn is_left_open(build: &Build, at: usize, end: RowIndex, material: &Material) -> bool {
    let is_tool = |at: usize| build.steps[at].kind.is_tools_own();
    material.has_host && build.steps[at].last.index() + 1 >= end && !build.lineage(Some(at)).any(is_tool)
}
