//! Taskcluster, and mozharness within it.

use crate::formats::prelude::*;
use crate::text::prefixes::stamp::Stamp;

pub(super) const HOST: Host = Host {
    signs: &[("\n[taskcluster", 10), ("[mozharness: ", 5)],
    own_stampers: &[tagged],
    ..Host::new::<Taskcluster>("taskcluster", &[])
};

/// Reads a stamp such as `[task 2025-02-14T07:23:20.821Z] `, with any tag in place of `task`.
fn tagged(line: &[u8]) -> Option<Stamp> {
    let tag =
        line.strip_prefix(b"[")?.iter().take_while(|byte| byte.is_ascii_lowercase() || b":-".contains(byte)).count();
    let (time, length) = time::date_time(line[1 + tag..].strip_prefix(b" ").filter(|_| tag > 0)?)?;
    let end = tag + 2 + length;
    line[..=end.min(line.len() - 1)].ends_with(b"Z]").then(|| Stamp::new((end + 2).min(line.len()), Some(time)))
}

#[derive(Default)]
struct Taskcluster {
    task: Option<Id>,
    conclusion: Conclusion,
    /// The generic worker prints a result for each of a task's commands, so only this tells that none is missing.
    has_finished: bool,
}

impl HostReader for Taskcluster {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        // mozharness adds `07:23:20     INFO - `.
        if row.text.get(17..19) == Some(" -") && time::clock(row.text.as_bytes()).is_some() {
            row.flagged = row.text.get(12..17).is_some_and(|level| level == "ERROR" || level == "FATAL");
            row.text = row.text.get(20..).unwrap_or("");
        }
        let text = row.text;
        if let Some(rest) = text.strip_prefix("[mozharness: ") {
            self.mozharness(rest, cx);
            row.role = Role::Mark;
        } else if text.starts_with("TEST-UNEXPECTED-") || text.starts_with("PROCESS-CRASH") {
            // The step is blamed now, since its closing line will still say "(success)".
            cx.blame(cx.cursor.filter(|&step| Some(step) != self.task), Status::Failure);
        } else if text == "=== Task Starting ===" {
            self.task = Some(cx.open_next(None, "Task", StepKind::Work));
        } else if text == "=== Task Finished ===" {
            self.has_finished = true;
            cx.end_below(self.task, Status::Unknown);
            cx.end_below(None, Status::Success);
            row.role = Role::Mark;
        } else if text.starts_with("Successful task run with exit code") || text.trim() == "Result: SUCCEEDED" {
            self.conclusion.state_at_end(Status::Success);
        } else if text.starts_with("Unsuccessful task run") || text.starts_with("[taskcluster:error]") {
            cx.blame(cx.cursor.or(self.task), Status::Failure);
            self.conclusion.state(Status::Failure);
            row.role = Role::Report;
        }
    }

    fn stage(&self) -> Stage {
        self.conclusion.stage()
    }

    fn finish(&mut self, cx: &mut Cx) -> Ending {
        if let Some(task) = self.task.filter(|_| self.conclusion.status() == Some(Status::Success)) {
            cx.step(task).status = Status::Success;
        }
        self.conclusion.ending().partial_unless(self.has_finished)
    }
}

impl Taskcluster {
    fn mozharness(&self, text: &str, cx: &mut Cx) {
        static STEP: Pattern = Pattern::new(r"\] (Running|Finished|Skipping) (\S+) step(?: \((\w+)\))?");
        match (STEP.captures(text), cx.cursor.filter(|&step| Some(step) != self.task)) {
            (Some(["Running", name, _]), _) => _ = cx.open_next(self.task, name, StepKind::Work),
            (Some(["Skipping", name, _]), _) => _ = cx.leaf(self.task, name, StepKind::Work, Status::Skipped),
            (Some([_, _, result]), Some(step)) => cx.close(step, Status::passed_if(result == "success")),
            _ => {}
        }
    }
}
