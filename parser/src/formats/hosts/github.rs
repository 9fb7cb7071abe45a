//! GitHub Actions: a job's raw log, and `gh run view --log`. No verdict is printed, so it is inferred.

use super::runner_commands;
use crate::formats::prelude::*;
use crate::text::stamp::{self, Stamp};

pub(crate) const FORMAT: Format = Format {
    signs: &[
        ("\n##[group]Run ", 10),
        ("\nPost job cleanup.", 10),
        ("\n##[error]Process completed with exit code", 10),
        ("\nError: Process completed with exit code", 10),
        ("\nCleaning up orphan processes", 10),
        ("\nComplete job name: ", 10),
        ("\n##[error]The operation was canceled.", 4),
        ("\n##[endgroup]", 2),
    ],
    openings: &["Current runner version: ", "Requested labels: ", "##[group]Run "],
    own_stampers: &[gh_columns],
    stampers: &[stamp::dated],
    ..Format::new::<GitHub>(
        "github",
        Layer::Host,
        &["^##[group]Run ", "Z ##[group]Run ", "##[error]Process completed with"],
    )
};

/// `<job> TAB <step> TAB`, a byte order mark in some shape, and the time unless the line continues a message.
fn gh_columns(line: &[u8]) -> Option<Stamp> {
    let columns = memchr::memchr_iter(b'\t', line).nth(1)? + 1;
    let mark = line[columns..].iter().take(9).take_while(|byte| !byte.is_ascii()).count();
    Some(match stamp::dated(&line[columns + mark..]) {
        Some(stamp) => Stamp { length: columns + mark + stamp.length, ..stamp },
        None => Stamp { length: columns, time: None },
    })
}

#[derive(Default)]
struct GitHub {
    /// The two columns of `gh` on the last row.
    columns: Vec<u8>,
    job: Option<Id>,
    /// `gh` names the steps, so the log's own marks do not start any.
    named: bool,
    step: Option<Id>,
    /// The step runs an action, which fails by printing an error; a script fails by its exit code.
    is_action: bool,
    /// A `Run` group whose next row will tell whether it starts a step.
    candidate: Option<Id>,
    in_header: bool,
    /// The real name of the next step, in a debug run.
    next_name: Option<String>,
    worst: Option<Status>,
    has_head: bool,
    has_end: bool,
}

impl Reader for GitHub {
    fn read(&mut self, row: &mut Line, cx: &mut Cx) {
        if row.kind != RowKind::Line {
            return;
        }
        if row.prefix.len() > 32 || !self.columns.is_empty() {
            self.follow_columns(row.prefix, cx);
        }
        if let Some(group) = self.candidate.take() {
            self.judge(group, row, cx);
        }
        let text = row.text;
        // A log copied from the page spells errors differently.
        let copied = text.strip_prefix("Error: ").filter(|rest| rest.starts_with("Process completed"));
        if let Some((word, rest)) = runner_commands::split(text).or(copied.map(|rest| ("error", rest))) {
            self.command(word, rest, row, cx);
        } else if self.in_header {
            row.role = Role::Echo;
        } else if text == "Post job cleanup." {
            self.start("Post job cleanup", StepKind::Cleanup, cx);
            row.role = Role::Mark;
        } else if text == "Cleaning up orphan processes" {
            self.start("Complete job", StepKind::Cleanup, cx);
            self.has_end = true;
            row.role = Role::Mark;
        } else if let Some(name) = text.strip_prefix("Complete job name: ") {
            cx.job().name.get_or_insert_with(|| name.into());
            // The file of this step alone ends here.
            self.has_head = false;
        } else if self.step.is_none() && !text.trim().is_empty() {
            self.start_first(text, cx);
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        let status = match self.worst {
            Some(status) => status,
            None if self.has_end => Status::Success,
            None if self.has_head || cx.holds_failure(self.step) => Status::Unknown,
            None => Status::Success,
        };
        cx.infer(status).partial = status == Status::Success && !self.has_end;
        cx.end_job();
    }
}

impl GitHub {
    fn follow_columns(&mut self, prefix: &[u8], cx: &mut Cx) {
        let Some(end) = memchr::memrchr(b'\t', prefix).filter(|&end| prefix[..end] != self.columns) else { return };
        let columns = decode(&prefix[..end]);
        let (job, step) = columns.split_once('\t').unwrap_or_default();
        if self.job.is_none_or(|id| cx.step(id).name != job.trim()) {
            self.job = Some(cx.open_next(None, job, StepKind::Work));
            (self.step, self.has_end) = (None, false);
        }
        self.named = false;
        if step != "UNKNOWN STEP" {
            let tidying = step.starts_with("Post ") || step == "Complete job";
            self.start(step, if tidying { StepKind::Cleanup } else { StepKind::Work }, cx);
            (self.named, self.is_action) = (true, false);
        }
        self.columns = prefix[..end].to_vec();
    }

    fn start(&mut self, name: &str, kind: StepKind, cx: &mut Cx) {
        if !self.named {
            let step = cx.open_next(self.job, name, kind);
            self.begin(step, true, cx);
        }
    }

    /// The step of a first row, `text`, that names none.
    fn start_first(&mut self, text: &str, cx: &mut Cx) {
        self.has_head = FORMAT.openings.iter().any(|opening| text.starts_with(opening));
        let (name, kind) =
            if self.has_head { ("Set up job", StepKind::Setup) } else { ("(start cut off)", StepKind::Work) };
        self.start(name, kind, cx);
        self.is_action = self.has_head;
    }

    fn begin(&mut self, step: Id, is_action: bool, cx: &mut Cx) {
        self.has_head |= self.step.is_some_and(|step| cx.step(step).kind == StepKind::Setup);
        (self.step, self.is_action, self.in_header) = (Some(step), is_action, false);
        if let Some(name) = self.next_name.take() {
            cx.retitle(step, &name);
        }
    }

    /// Scripts can print `Run ...` groups too; the runner's own repeat the script, or list the action's inputs.
    fn judge(&mut self, group: Id, next: &Line, cx: &mut Cx) {
        static ACTION: Pattern = Pattern::new(r"^Run (\./[\w./-]*|docker://\S+|[\w.-]+/[\w./-]+@\S+)$");
        let title = cx.step(group).name.clone();
        let is_script = next.raw.starts_with(b"\x1b[36;1m") || title.strip_prefix("Run ") == Some(next.text.trim());
        let listed = ["with:", "env:", "shell: "].iter().any(|key| next.text.starts_with(key));
        if !is_script && !listed && !ACTION.is_match(&title) {
            return;
        }
        if self.named {
            self.is_action = !is_script;
        } else {
            if let Some(previous) = self.step {
                cx.tree.close(previous, Status::Success);
            }
            cx.tree.set_parent(group, self.job.or(cx.base));
            cx.step(group).kind = StepKind::Work;
            self.begin(group, !is_script, cx);
        }
        self.in_header = true;
    }

    fn command<'a>(&mut self, word: &str, text: &'a str, row: &mut Line<'a>, cx: &mut Cx) {
        if word == "group" && text == "Checking docker version" {
            self.start("Initialize containers", StepKind::Setup, cx);
        } else if self.step.is_none() && word == "group" && !text.starts_with("Run ") {
            self.start_first(row.text, cx);
        }
        runner_commands::read(word, text, self.step.or(self.job), row, cx);
        match word {
            "group" if text.starts_with("Run ") => self.candidate = cx.cursor,
            "endgroup" => self.in_header = false,
            "debug" => self.next_name = text.strip_prefix("Starting: ").map(String::from).or(self.next_name.take()),
            "error" => {
                let status = if text.starts_with("Process completed with exit code") {
                    (row.role, row.flagged) = (Role::Exit, false);
                    Status::Failure
                } else if text.starts_with("The operation was canceled") {
                    Status::Canceled
                } else if text.contains("received a shutdown signal")
                    || text.contains("lost communication with the server")
                {
                    Status::InfraFailure
                } else if self.is_action
                    || text.contains("has timed out after")
                    || text.contains("maximum execution time")
                {
                    Status::Failure
                } else {
                    return;
                };
                cx.blame(self.step, status);
                self.worst = Some(self.worst.map_or(status, |worst| worst.worst(status)));
            }
            _ => {}
        }
    }
}
