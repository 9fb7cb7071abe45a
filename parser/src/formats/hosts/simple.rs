//! Hosts whose logs need no more than some marks for their steps and their verdict. `build.rs` compiles those marks
//! from `hosts/*.toml`, and `CONTRIBUTING.md` describes them.

use crate::formats::prelude::*;
use crate::text::prefixes::lead;

include!(concat!(env!("OUT_DIR"), "/hosts.rs"));

/// The patterns of one host. Each is matched against a row without its prefixes.
struct Marks {
    /// The host puts this before its own rows, or before all.
    prefix: Option<Pattern>,
    /// This matches a row that starts a step. The first group that matches is the step's name.
    step: Option<Pattern>,
    /// This is like `step`, but for a step that runs whatever the outcome.
    cleanup: Option<Pattern>,
    /// This matches a row that shows a command before it runs.
    echo: Option<Pattern>,
    /// This matches a row that only shows progress.
    mark: Option<Pattern>,
    failed: Pattern,
    canceled: Option<Pattern>,
    /// This matches a row that says that the job passed. That holds unless it failed before, or starts another step.
    passed: Option<Pattern>,
}

struct Simple {
    marks: &'static Marks,
    status: Status,
    /// The step that is blamed for the failure. Some hosts put their verdict above the log, before any step.
    blamed: Option<Id>,
}

impl HostReader for Simple {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        row.drop_stamp();
        if let Some(prefix) = self.marks.prefix.as_ref().and_then(|it| it.regex().find(row.text.as_bytes())) {
            row.text = row.text.get(prefix.end()..).unwrap_or(row.text);
        }
        let text =
            lead::after_level(row.text).filter(|_| !row.text.starts_with("ERROR")).map_or(row.text, |(_, rest)| rest);
        let matches = |pattern: &Option<Pattern>| pattern.as_ref().is_some_and(|it| it.is_match(text));
        if self.marks.failed.is_match(text) {
            self.fail(Status::Failure, row, cx);
        } else if matches(&self.marks.canceled) {
            self.fail(Status::Canceled, row, cx);
        } else if matches(&self.marks.passed) && self.status == Status::Unknown {
            self.status = Status::Success;
        } else if matches(&self.marks.echo) {
            row.role = Role::Echo;
        } else if matches(&self.marks.mark) {
            row.role = Role::Mark;
        } else if let Some(name) = name_in(&self.marks.step, text) {
            self.open(name, StepKind::Work, row, cx);
        } else if let Some(name) = name_in(&self.marks.cleanup, text) {
            self.open(name, StepKind::Cleanup, row, cx);
        }
    }

    fn stage(&self) -> Stage {
        match self.status {
            Status::Unknown => Stage::Running,
            Status::Success => Stage::Ended,
            _ => Stage::Failed,
        }
    }

    fn finish(&mut self, cx: &mut Cx) -> Ending {
        if self.stage() == Stage::Failed && self.blamed.is_none() {
            cx.blame(cx.cursor, self.status);
        }
        let mut conclusion = Conclusion::default();
        conclusion.state(self.status);
        conclusion.ending()
    }
}

impl Simple {
    fn new(marks: &'static Marks) -> Self {
        Self { marks, status: Status::Unknown, blamed: None }
    }

    fn open(&mut self, name: &str, kind: StepKind, row: &mut RowBody, cx: &mut Cx) {
        row.role = Role::Mark;
        if cx.cursor.is_some_and(|step| cx.step(step).name == name) {
            return;
        }
        // A host may say that the job failed only as it cleans up, so the step before that has no sure outcome yet.
        let is_undecided = kind == StepKind::Cleanup && self.status == Status::Unknown;
        // A verdict that further work follows was printed ahead of its place.
        if let Some(step) = self.blamed.take_if(|_| kind == StepKind::Work && self.status == Status::Failure) {
            cx.step(step).status = Status::Unknown;
        }
        cx.end_below(None, if is_undecided { Status::Unknown } else { Status::Success });
        cx.open(name, kind);
        if kind == StepKind::Work && self.status == Status::Success {
            self.status = Status::Unknown;
        }
    }

    fn fail(&mut self, status: Status, row: &mut RowBody, cx: &mut Cx) {
        if self.stage() != Stage::Failed {
            self.status = status;
        }
        let is_work = |step: &Step| step.parent == cx.base && step.kind == StepKind::Work;
        if let Some(step) = cx.tree.steps().iter().rposition(is_work).filter(|_| self.blamed.is_none()) {
            cx.blame(Some(step), status);
            self.blamed = Some(step);
        }
        row.role = Role::Exit;
    }
}

fn name_in<'a>(pattern: &Option<Pattern>, text: &'a str) -> Option<&'a str> {
    pattern.as_ref()?.captures::<4>(text)?.into_iter().find(|name| !name.is_empty())
}

/// The start of a host's log, its steps, and the ways in which it may go on.
#[cfg(test)]
struct Sample {
    start: &'static str,
    steps: &'static [&'static str],
    failing: &'static [&'static str],
    passing: &'static [&'static str],
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_reads_its_samples() {
        for (host, sample) in SIMPLE_HOSTS.iter().zip(&SAMPLES) {
            let failing = sample.failing.iter().map(|end| (*end, Status::Failure));
            let passing = sample.passing.iter().map(|end| (*end, Status::Success));
            for (end, status) in failing.chain(passing).chain([("", Status::Unknown)]) {
                let build = crate::parse("", format!("{}{end}\n", sample.start).into()).unwrap();
                let steps: Vec<&str> = build.steps.iter().map(|step| step.name.as_str()).collect();
                let read = (build.formats.first().map(String::as_str), build.verdict.status, &steps[..]);
                assert_eq!(read, (Some(host.name), status, sample.steps), "{end}");
                assert_eq!(build.findings.is_empty(), status != Status::Failure, "{}: {end}", host.name);
            }
        }
    }
}
