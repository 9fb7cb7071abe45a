//! Buildkite. Groups neither nest nor end, and a pass prints nothing.

use crate::formats::prelude::*;
use crate::text::prefixes::stamp::Stamp;

pub(super) const HOST: Host = Host {
    signs: &[
        ("\n^^^ +++", 10),
        ("\n~~~ Running ", 10),
        ("\n~~~ Preparing ", 10),
        ("Error: The command exited with status", 10),
    ],
    openings: &["~~~ Running ", "~~~ Preparing "],
    own_stampers: &[agent_time],
    step_literals: &["--- ", "+++", "~~~ ", "🚨"],
    ..Host::new::<Buildkite>("buildkite", &["~~~ Running ", "🚨 Error: The command exited with status"])
};

/// Reads the agent's stamp, `ESC _bk;t=<Unix milliseconds> BEL`. A paste loses both control bytes.
fn agent_time(line: &[u8]) -> Option<Stamp> {
    let rest = line.strip_prefix(b"\x1b").unwrap_or(line).strip_prefix(b"_bk;t=")?;
    let time = time::digits(rest.get(..13)?)?;
    Some(Stamp::new(line.len() - rest.len() + 13 + usize::from(rest.get(13) == Some(&7)), Some(time)))
}

#[derive(Default)]
struct Buildkite {
    conclusion: Conclusion,
    /// The groups since the agent last started a command or a hook. One exit status stands for them all.
    groups: Vec<Id>,
    /// Whether the agent's own set-up was seen before any command.
    has_start: bool,
    ran_command: bool,
}

impl HostReader for Buildkite {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        // Diffs, Go's tests and ping write these marks too.
        static NO_HEADER: Pattern = Pattern::new(
            r"^... ([ab]/|/dev/null|(FAIL|PASS|SKIP|BENCH): |std(out|err)$|.*\t|.* ---$|(Expected|Actual|expected|actual)$)",
        );
        static EMOJI: Pattern = Pattern::new(r":[a-z0-9_+-]+:( +|$)");
        static TIDYING: Pattern =
            Pattern::new(r"(post-command|pre-exit|(pre|post)-artifact) hook|^Uploading artifacts|Cleaning up");
        // A command may leave its last line unfinished, and the agent then goes on in it.
        let hook = row.text.trim_end().ends_with(" hook").then(|| row.text.rfind("~~~ Running ")).flatten();
        let text = &row.text[hook.unwrap_or(0)..];
        match text.split_at_checked(4) {
            Some((mark @ ("--- " | "+++ " | "~~~ "), name)) if !NO_HEADER.is_match(text) => {
                let is_command =
                    ["Running commands", "Running script", " command hook"].iter().any(|it| name.contains(it));
                let works = mark != "~~~ " || is_command;
                let kind = match works {
                    true => StepKind::Work,
                    false if TIDYING.is_match(name) => StepKind::Cleanup,
                    false => StepKind::Setup,
                };
                self.has_start |= kind == StepKind::Setup && !self.ran_command;
                self.ran_command |= kind != StepKind::Setup;
                let step = cx.open_next(None, name, kind);
                if mark == "~~~ " {
                    self.groups.clear();
                }
                self.groups.push(step);
                if name.starts_with("Unknown container exit status") {
                    self.fail(Status::InfraFailure, cx);
                }
                cx.retitle(step, &decode(&EMOJI.regex().replace_all(name.as_bytes(), b"")));
                row.role = Role::Mark;
            }
            Some(("^^^ ", _)) => row.role = Role::Mark,
            Some(("🚨", message)) if message.starts_with(" Error: ") => {
                self.fail(Status::Failure, cx);
                row.flagged = !message.contains("exited with status");
                row.text = message.trim_start().trim_start_matches("Error: ");
                row.role = if row.flagged { Role::Report } else { Role::Exit };
            }
            _ if text.starts_with("# Received cancellation signal") => self.fail(Status::Canceled, cx),
            _ if text.starts_with("Exited with status -1 ") => {
                self.fail(Status::InfraFailure, cx);
                (row.role, row.flagged) = (Role::Report, true);
            }
            _ if text.starts_with("user command error: ") => {
                self.fail(Status::Failure, cx);
                row.role = Role::Mark;
            }
            _ if text.starts_with("# ") && row.raw.starts_with(b"\x1b[90m") => row.role = Role::Mark,
            _ if text.starts_with("$ ") => row.role = Role::Echo,
            _ => {}
        }
    }

    fn stage(&self) -> Stage {
        self.conclusion.stage()
    }

    fn finish(&mut self, cx: &mut Cx) -> Ending {
        let is_past_command = cx.cursor.is_some_and(|step| cx.step(step).kind == StepKind::Cleanup);
        match self.conclusion.status() {
            Some(_) => self.conclusion.ending(),
            // The agent would have printed the command's failure before it went on to its hooks.
            None if is_past_command && !cx.holds_failure(cx.cursor) => {
                Ending::inferred(Status::Success).partial_unless(self.has_start)
            }
            // Without such a hook, a job that passed looks like one whose log was cut off.
            None if self.ran_command && self.group_with_failed_tool(cx).is_none() => {
                Ending::so_far(Status::Success).partial_unless(false)
            }
            None => Ending::so_far(Status::Unknown),
        }
    }
}

impl Buildkite {
    /// Records a failure, whose first sign decides the status. It blames the group in which a tool failed, since a
    /// script may go on after that tool, as to upload logs.
    fn fail(&mut self, status: Status, cx: &mut Cx) {
        let status = self.conclusion.status().unwrap_or(status);
        self.conclusion.state(status);
        let culprit = self.group_with_failed_tool(cx).filter(|_| status == Status::Failure);
        cx.blame(culprit.or(cx.cursor), status);
    }

    fn group_with_failed_tool(&self, cx: &Cx) -> Option<Id> {
        self.groups.iter().rev().take(20).copied().find(|&group| cx.holds_failure(Some(group)))
    }
}
