//! A job that timed out or was canceled does not say why. What helps is what was running, and how long it had been quiet.

use crate::diagnose::rules::kinds::{self, Class};
use crate::model::{Build, Finding, Silence, Status, Step, StepKind, words};

/// The most rows that a job prints while it is being stopped.
const ROWS_WHILE_STOPPING: u64 = 30;

/// Adds what was running to the first finding's summary, if the job was stopped.
pub(crate) fn name_what_ran(build: &mut Build) {
    let Some(cause) = build.findings.first() else { return };
    let says_stopped = |finding: &&Finding| kinds::named(&finding.kind).class == Class::Stopped;
    if !says_stopped(&cause) && build.verdict.status != Status::Canceled {
        return;
    }
    let stopped = build.steps.iter().position(|step| step.parent.is_none() && step.ended_badly());
    let end_of_step = stopped.map(|step| build.steps[step].last);
    let Some(end) = build.findings.iter().find(says_stopped).map(|it| it.anchor).or(end_of_step) else { return };
    let is_last = |silence: &&Silence| silence.after < end && end.row - silence.after.row <= ROWS_WHILE_STOPPING;
    let silence = build.silences.iter().filter(is_last).max_by_key(|silence| silence.duration_ms);
    let is_command = |step: &&Step| step.kind != StepKind::Group;
    // A step whose result was the last row before the silence did not hang.
    let had_passed = |&at: &usize| {
        build.steps[at].status == Status::Success && silence.is_some_and(|it| build.steps[at].last == it.after)
    };
    let innermost = silence.and_then(|silence| silence.step).filter(|at| !had_passed(at)).or(cause.step).or(stopped);
    let running = build.lineage(innermost).map(|step| &build.steps[step]).find(is_command);
    let name = running.map(|step| format!("\"{}\"", words::shorten(step.title(), 60)));
    // A silence starts a moment after the time limit that ends it, so a long one is rounded to the minute.
    let rounded = |ms: u64| words::duration(if ms >= 600_000 { (ms + 30_000) / 60_000 * 60_000 } else { ms });
    let said = match (name, silence.map(|silence| silence.duration_ms)) {
        // The producer has told of the silence itself.
        (_, Some(ms)) if cause.summary.contains(&format!("{} of silence", words::duration(ms))) => return,
        (Some(name), Some(ms)) => format!("{name} printed nothing for {}", rounded(ms).trim_end_matches(" 0 s")),
        (None, Some(ms)) => format!("nothing was printed for {}", rounded(ms).trim_end_matches(" 0 s")),
        (Some(name), None) if cause.summary_parts().1.is_none() => format!("{name} was running"),
        _ => return,
    };
    let joint = if cause.summary_parts().1.is_some() { ", " } else { Finding::SUBJECT_SEPARATOR };
    build.findings[0].summary.extend([joint, &said]);
}
