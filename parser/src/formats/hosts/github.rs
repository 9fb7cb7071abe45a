//! GitHub Actions: a job's raw log, and `gh run view --log`. No verdict is printed, so it is inferred from the runner's
//! errors and from the job's last step.

use super::github_errors::Meaning;
use super::runner_commands;
use crate::formats::prelude::*;
use crate::text::prefixes::stamp::{self, Stamp};

pub(super) const HOST: Host = Host {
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
    first_lines: &["Current runner version: ", "Requested labels: "],
    queue_line: Some("Requested labels: "),
    openings: &["##[group]Run "],
    own_stampers: &[gh_columns],
    stampers: &[stamp::dated],
    step_literals: &["##["],
    ..Host::new::<GitHub>("github", &["##[group]Run ", "##[error]Process completed with"])
};

/// Reads the prefix that `gh` adds: `<job> TAB <step> TAB`, perhaps a byte order mark in some encoding, and then the
/// time. A line that continues a message has no time.
fn gh_columns(line: &[u8]) -> Option<Stamp> {
    let columns = memchr::memchr_iter(b'\t', line).nth(1)? + 1;
    let mark = line[columns..].iter().take(9).take_while(|byte| !byte.is_ascii()).count();
    Some(match stamp::dated(&line[columns + mark..]) {
        Some(stamp) => Stamp { length: columns + mark + stamp.length, ..stamp },
        None => Stamp::new(columns, None),
    })
}

#[derive(Default)]
struct GitHub {
    /// The job and step columns that `gh` printed on the last row.
    columns: Vec<u8>,
    /// The step that stands for the job named in those columns.
    job: Option<Id>,
    /// Whether `gh` has named the current step. If it has, the log's own marks start no step.
    is_named: bool,
    step: Option<Id>,
    /// The open steps of composite actions, outermost first. Whether their failure counts is said only at their end.
    inner_steps: Vec<Id>,
    current: Current,
    /// A `Run` group whose next row will tell whether it starts a step.
    candidate: Option<Id>,
    /// The real name of the next step, in a debug run.
    next_name: Option<String>,
    worst: Option<Status>,
    /// How many steps there were. `starts_with_step` says whether the log began with a step's header.
    step_count: u64,
    starts_with_step: bool,
    /// Whether the job's set-up was seen, so that no step is missing at the start.
    has_start: bool,
    has_end: bool,
    /// Whether an earlier job in `gh`'s output lacks its start or its end.
    has_cut_job: bool,
}

/// What is known of the step that is printing.
#[derive(Default)]
struct Current {
    /// Whether the step runs an action, which fails by printing an error. A script fails by its exit code.
    is_action: bool,
    in_header: bool,
    has_output: bool,
    /// The line of an error after which the script has printed nothing.
    last_error: Option<u64>,
    folds_with_errors: Vec<Id>,
}

impl HostReader for GitHub {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        if row.prefix.len() > 32 || !self.columns.is_empty() {
            self.follow_columns(row.prefix, cx);
        }
        if let Some(group) = self.candidate.take() {
            self.start_step_if_runners_own(group, row, cx);
        }
        let text = row.text;
        // A log copied from the page spells errors differently.
        let copied = || text.strip_prefix("Error: ").filter(|rest| rest.starts_with("Process completed"));
        if let Some((word, rest)) = runner_commands::split(text).or_else(|| Some(("error", copied()?))) {
            self.command(word, rest, row, cx);
        } else if self.current.in_header {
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
            self.has_start = true;
        } else if self.step.is_none() && !text.trim().is_empty() {
            self.start_first(text, cx);
        } else if !self.has_start && self.step_count == 1 && HOST.first_lines.iter().any(|it| text.starts_with(it)) {
            self.has_start = true;
        } else if !text.is_empty() && (!row.prefix.is_empty() || !cx.is_stamped()) {
            // The further lines of one message have no stamp.
            (self.current.has_output, self.current.last_error) = (true, None);
        }
    }

    fn stage(&self) -> Stage {
        match self.worst {
            _ if self.has_end && self.job.is_none() => Stage::Ended,
            Some(_) => Stage::Failed,
            None => Stage::Running,
        }
    }

    fn finish(&mut self, cx: &mut Cx) -> Ending {
        self.leave_step(cx);
        match self.worst {
            Some(status) => Ending::inferred(status),
            None if self.has_end && !self.has_cut_job => {
                Ending::inferred(Status::Success).partial_unless(self.has_start)
            }
            // A run's zip has a file for each step, and such a file was not cut off.
            None if self.starts_with_step && self.step_count == 1 && !cx.holds_failure(self.step) => {
                Ending::so_far(Status::Success).partial_unless(false)
            }
            None => Ending::so_far(Status::Unknown),
        }
    }
}

impl GitHub {
    fn follow_columns(&mut self, prefix: &[u8], cx: &mut Cx) {
        let Some(end) = memchr::memrchr(b'\t', prefix).filter(|&end| prefix[..end] != self.columns) else { return };
        let columns = decode(&prefix[..end]);
        // A gutter of the user's own may stand before the two columns.
        let mut from_last = columns.rsplit('\t');
        let (Some(step), Some(job)) = (from_last.next(), from_last.next()) else { return };
        let job = job.trim_start_matches(['>', ' ']);
        let is_same_job = self.job.is_some_and(|id| cx.step(id).name == job.trim());
        if !is_same_job {
            self.leave_step(cx);
            self.has_cut_job |= self.job.is_some() && !(self.has_start && self.has_end);
            self.job = Some(cx.open_next(None, job, StepKind::Work));
            (self.step, self.has_start, self.has_end) = (None, false, false);
        }
        let is_same_step = is_same_job && self.columns.ends_with(format!("\t{step}").as_bytes());
        if !is_same_step {
            self.is_named = false;
            if step != "UNKNOWN STEP" {
                self.start(step, if step == "Set up job" { StepKind::Setup } else { StepKind::Work }, cx);
                (self.is_named, self.current.is_action) = (true, step == "Set up job");
            }
        }
        self.columns = prefix[..end].to_vec();
    }

    /// Starts a step that has no header. If `gh` has named it already, this only tells its kind.
    fn start(&mut self, name: &str, kind: StepKind, cx: &mut Cx) {
        self.has_start |= name == "Set up job";
        if let Some(step) = self.inner_steps.last().copied().or(self.step.filter(|_| self.is_named)) {
            (cx.step(step).kind, self.current.is_action) = (kind, true);
            return;
        }
        self.leave_step(cx);
        let step = cx.open_next(self.job, name, kind);
        self.begin(step, true, cx);
    }

    /// Starts the first step of a log whose first row, `text`, is not a step's header.
    fn start_first(&mut self, text: &str, cx: &mut Cx) {
        if HOST.first_lines.iter().any(|first| text.starts_with(first)) {
            self.start("Set up job", StepKind::Setup, cx);
        } else {
            // The host may be recognised only at the log's end, so this step also takes the rows read so far.
            let since = if self.job.is_some() { cx.place() } else { cx.tree.claim_rows_of(cx.base) };
            let step = cx.open_since(since, "(start cut off)", StepKind::Work);
            self.begin(step, false, cx);
            self.current.has_output = true;
        }
    }

    fn begin(&mut self, step: Id, is_action: bool, cx: &mut Cx) {
        (self.step, self.current) = (Some(step), Current { is_action, ..Current::default() });
        self.step_count += 1;
        if let Some(name) = self.next_name.take() {
            cx.retitle(step, &name);
        }
    }

    /// The step that is printing ends here, and so do the inner steps whose end is missing.
    fn leave_step(&mut self, cx: &mut Cx) {
        while let Some(inner) = self.inner_steps.pop() {
            let status = cx.status(inner);
            if status != Status::Running {
                self.fail(status, cx);
            }
        }
        if let (Some(line), Some(step)) = (self.current.last_error.take(), self.step)
            && cx.status(step) == Status::Running
        {
            cx.step(step).status = Status::Unknown;
            cx.doubt(format!(
                "A step ends with an error on line {}, and the log does not say whether that failed it.",
                words::number(line)
            ));
        }
    }

    /// Decides whether a `Run ...` group starts a step, since scripts can print such groups too. In the runner's own,
    /// the next row repeats the script or lists the action's inputs.
    fn start_step_if_runners_own(&mut self, group: Id, next: &RowBody, cx: &mut Cx) {
        static ACTION: Pattern = Pattern::new(r"^Run (\./[\w./-]*|docker://\S+|[\w.-]+/[\w./-]+@\S+)$");
        let title = cx.step(group).name.clone();
        let is_script = next.raw.starts_with(b"\x1b[36;1m")
            || next.text.starts_with("shell: ")
            || title.strip_prefix("Run ") == Some(next.text.trim());
        let has_inputs = next.text.starts_with("with:") || next.text.starts_with("env:");
        if !is_script && !has_inputs && !ACTION.is_match(&title) {
            return;
        }
        if self.is_named || !self.inner_steps.is_empty() {
            self.current = Current { is_action: !is_script, ..Current::default() };
        } else {
            self.starts_with_step |= self.step.is_none();
            self.leave_step(cx);
            if let Some(previous) = self.step {
                cx.tree.close(previous, Status::Success);
            }
            cx.tree.set_parent(group, self.job.or(cx.base));
            cx.step(group).kind = StepKind::Work;
            self.begin(group, !is_script, cx);
        }
        self.current.in_header = true;
    }

    fn command<'a>(&mut self, word: &str, text: &'a str, row: &mut RowBody<'a>, cx: &mut Cx) {
        if word == "group" && text == "Checking docker version" {
            self.start("Initialize containers", StepKind::Setup, cx);
        } else if self.step.is_none() && !(word == "group" && text.starts_with("Run ")) {
            self.start_first(row.text, cx);
        }
        runner_commands::read(word, text, self.innermost().or(self.job), row, cx);
        match word.split_once(' ').unwrap_or((word, "")) {
            ("group", _) if text.starts_with("Run ") => self.candidate = cx.cursor,
            ("endgroup", _) => self.current.in_header = false,
            ("debug", _) => {
                self.next_name = text.strip_prefix("Starting: ").map(String::from).or(self.next_name.take())
            }
            ("start-action", properties) => {
                let name = runner_commands::property(properties, "display");
                self.inner_steps.push(cx.open_next(self.innermost(), name, StepKind::Work));
                self.current = Current { is_action: true, ..Current::default() };
            }
            ("end-action", properties) => self.end_inner_step(properties, cx),
            ("error", _) => self.error(text, row, cx),
            _ => {}
        }
    }

    fn end_inner_step(&mut self, properties: &str, cx: &mut Cx) {
        let Some(inner) = self.inner_steps.pop() else { return };
        let [outcome, conclusion] = ["outcome", "conclusion"].map(|key| runner_commands::property(properties, key));
        let status = match outcome {
            "failure" => cx.status(inner).worst(Status::Failure),
            "cancelled" => Status::Canceled,
            "skipped" => Status::Skipped,
            _ => Status::Success,
        };
        cx.close(inner, Status::Success);
        cx.step(inner).status = status;
        cx.took(inner, runner_commands::property(properties, "duration_ms").parse().ok());
        self.current = Current { has_output: true, ..Current::default() };
        if status.is_failure() && conclusion == "success" {
            cx.tolerate(inner, "allowed to fail");
        } else if status.is_failure() || status == Status::Canceled {
            self.fail(status, cx);
        }
    }

    fn error(&mut self, text: &str, row: &mut RowBody, cx: &mut Cx) {
        match Meaning::of(text) {
            Meaning::ExitCode => {
                (row.role, row.flagged) = (Role::Exit, false);
                self.fail(Status::Failure, cx);
            }
            Meaning::Stops(status) => self.fail(status, cx),
            Meaning::CannotStart => {
                // A step that cannot be prepared prints no header, so the one before it is not to blame.
                let has_run = self.current.has_output && self.step.is_some_and(|it| cx.step(it).kind == StepKind::Work);
                if has_run && self.inner_steps.is_empty() {
                    self.start("(a step that could not start)", StepKind::Work, cx);
                }
                self.fail(Status::Failure, cx);
            }
            Meaning::Other if self.current.is_action || self.current.in_header => self.fail(Status::Failure, cx),
            Meaning::Other => {
                self.current.last_error = Some(cx.place().line);
                let fold = cx.cursor.filter(|&fold| cx.step(fold).kind == StepKind::Group);
                self.current.folds_with_errors.extend(fold);
            }
        }
    }

    /// The innermost step has failed. That fails the job at once, unless it is within a composite action.
    fn fail(&mut self, status: Status, cx: &mut Cx) {
        (self.current.in_header, self.current.last_error) = (false, None);
        for fold in self.current.folds_with_errors.drain(..) {
            cx.step(fold).status = status;
        }
        if let Some(&inner) = self.inner_steps.last() {
            cx.step(inner).status = cx.status(inner).worst(status);
        } else {
            cx.blame(self.step, status);
            self.worst = Some(self.worst.map_or(status, |worst| worst.worst(status)));
        }
    }

    fn innermost(&self) -> Option<Id> {
        self.inner_steps.last().copied().or(self.step)
    }
}
