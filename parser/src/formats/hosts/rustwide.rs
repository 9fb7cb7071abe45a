//! rustwide, which runs the builds of docs.rs and crater. It logs no exit code: cargo's own words decide.

use crate::formats::prelude::*;

pub(super) const HOST: Host = Host {
    signs: &[
        ("running `Command { std: ", 10),
        ("[INFO] [stderr] ", 10),
        ("[INFO] [stdout] ", 10),
        ("\n# docs.rs version", 10),
        ("rustwide::cmd", 10),
    ],
    ..Host::new::<Rustwide>("rustwide", &["[INFO] running `Command { std: ", "[INFO] [stderr] ", "[INFO] [stdout] "])
};

#[derive(Default)]
struct Rustwide {
    /// The cargo command under way, and whether it needs a `Finished` to have passed.
    command: Option<(Id, bool)>,
    /// Whether the current command creates or removes the container, and so prints only an id.
    muted: bool,
    attempts: Attempts,
    /// The line with which crater opens each attempt. `since` is where the current attempt began.
    opening: String,
    since: Option<Place>,
    /// The outcome of the current attempt.
    status: Option<Status>,
    /// Whether the next row is the value of docs.rs's `# error kind`.
    awaits_error: bool,
}

impl HostReader for Rustwide {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static OPENING: Pattern = Pattern::new(r"^(testing|building|checking|linting|documenting) .* against .* for ");
        let Some(message) = message(row.text.trim_start()) else { return self.page_section(row, cx) };
        if let Some(output) = message.strip_prefix("[stderr]").or(message.strip_prefix("[stdout]")) {
            row.text = output.strip_prefix(' ').unwrap_or(output);
            return self.output(row, cx);
        }
        (row.text, row.role) = (message, Role::Mark);
        if let Some(command) = message.strip_prefix("running `Command { std: ") {
            self.run(command, cx);
        } else if message.starts_with("error running command: ")
            || message.starts_with("this task or one of its parent failed")
        {
            self.fail(cx);
            (row.role, row.flagged) = (Role::Report, true);
        } else if message.ends_with("in the log, truncating it") {
            cx.tree.notice(NoticeKind::Truncated, "The builder stopped collecting the log at its size limit.");
        } else if message.contains("removing lockfile and reattempting build") {
            self.retry(cx);
        } else if OPENING.is_match(message) {
            if self.opening == message {
                self.retry(cx);
            }
            (self.opening, self.since) = (message.into(), Some(cx.place()));
        }
    }

    fn finish(&mut self, cx: &mut Cx) -> Ending {
        self.end_command(false, cx);
        let status = self.status.unwrap_or_default();
        self.attempts.end(status, cx);
        cx.end_below(None, Status::Unknown);
        Ending::so_far(status)
    }
}

impl Rustwide {
    fn run(&mut self, command: &str, cx: &mut Cx) {
        static CARGO: Pattern = Pattern::new(r#""[^" ]*cargo" (?:"\+[^"]*" )?("(\w[\w-]*)".*?)(?:, kill_on_drop.*)?$"#);
        let Some([arguments, verb]) = CARGO.captures(command) else {
            self.muted = !command.contains("\"start\" \"-a\"");
            return;
        };
        self.end_command(true, cx);
        self.muted = command.contains("\"docker\" \"create\"");
        let line = format!("cargo {}", arguments.replace("\" \"", " ").trim_matches('"').replace("\\\"", "\""));
        let step = cx.open(&line, StepKind::Work);
        let short: Vec<&str> = line.split(' ').take_while(|word| *word != "--config").take(5).collect();
        cx.retitle(step, &short.join(" "));
        let builds = matches!(verb, "build" | "check" | "test" | "doc" | "rustdoc" | "rustc" | "clippy");
        if builds {
            self.attempts.ran(command);
        }
        if self.opening.is_empty() {
            self.since = Some(cx.place());
        }
        self.command = Some((step, builds));
    }

    fn output(&mut self, row: &mut RowBody, cx: &mut Cx) {
        if self.muted && row.text.len() == 64 || row.text.starts_with("WARNING: Your kernel does not support swap") {
            row.role = Role::Mark;
        } else if row.text.starts_with("error: ") || row.text.starts_with("error[") {
            self.fail(cx);
        } else if row.text.trim_start().starts_with("Finished ") {
            self.command.iter_mut().for_each(|command| command.1 = false);
            self.status = self.status.filter(|status| status.is_failure()).or(Some(Status::Success));
        }
    }

    fn fail(&mut self, cx: &mut Cx) {
        self.command.into_iter().for_each(|(step, _)| cx.step(step).status = Status::Failure);
        self.status = Some(Status::Failure);
    }

    fn end_command(&mut self, another_follows: bool, cx: &mut Cx) {
        let Some((step, unfinished)) = self.command.take() else { return };
        cx.end(step, if unfinished && !another_follows { Status::Unknown } else { Status::Success });
        if cx.status(step) == Status::Unknown {
            self.status = self.status.filter(|status| status.is_failure());
        }
    }

    fn retry(&mut self, cx: &mut Cx) {
        let Some(since) = self.since else { return };
        self.end_command(false, cx);
        self.attempts.failed(since, cx);
        self.attempts.begin(cx);
        self.status = None;
    }

    /// Reads the sections at the start of text copied from docs.rs. Only a failed build has an error in them.
    fn page_section(&mut self, row: &mut RowBody, cx: &mut Cx) {
        let text = row.text.trim();
        if std::mem::take(&mut self.awaits_error) && !text.is_empty() && !text.starts_with('#') {
            self.fail(cx);
            row.flagged = !text.starts_with("ExecutionFailed");
        }
        self.awaits_error = text.ends_with("# error kind") || text.ends_with("# pre-build errors");
    }
}

/// Gives the message after the level. That is `[INFO] ` in a stored log, and `INFO spans: module: ` on the builder's
/// console.
fn message(text: &str) -> Option<&str> {
    static CONSOLE: Pattern = Pattern::new(
        r"^\[?(?:\S+ +){0,2}\[?(?:INFO|WARN|ERROR|DEBUG)\]? (?:.*? )??(?:rustwide|docs_rs)\w*(?:::\w+)*[:\]] (.*)",
    );
    let stored = ["[INFO] ", "[WARN] ", "[ERROR] "].iter().find_map(|level| text.strip_prefix(level));
    stored.or_else(|| CONSOLE.captures(text).map(|[message]| message))
}
