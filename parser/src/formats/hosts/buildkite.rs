//! Buildkite. Groups neither nest nor end, and a pass prints nothing.

use crate::formats::prelude::*;
use crate::text::stamp::Stamp;

pub(crate) const FORMAT: Format = Format {
    signs: &[
        ("\n^^^ +++", 10),
        ("\n~~~ Running ", 10),
        ("\n~~~ Preparing ", 10),
        ("Error: The command exited with status", 10),
    ],
    openings: &["~~~ Running ", "~~~ Preparing "],
    own_stampers: &[agent_time],
    ..Format::new::<Buildkite>("buildkite", Layer::Host, &["^~~~ Running ", "Error: The command exited with status"])
};

/// `ESC _bk;t=<Unix milliseconds> BEL`; a paste loses both control bytes.
fn agent_time(line: &[u8]) -> Option<Stamp> {
    let rest = line.strip_prefix(b"\x1b").unwrap_or(line).strip_prefix(b"_bk;t=")?;
    let time = time::digits(rest.get(..13)?)?;
    Some(Stamp { length: line.len() - rest.len() + 13 + usize::from(rest.get(13) == Some(&7)), time: Some(time) })
}

#[derive(Default)]
struct Buildkite {
    status: Option<Status>,
    ran_command: bool,
}

impl Reader for Buildkite {
    fn read(&mut self, row: &mut Line, cx: &mut Cx) {
        // Diffs, Go's tests and ping write these marks too.
        static NO_HEADER: Pattern = Pattern::new(
            r"^... ([ab]/|/dev/null|(FAIL|PASS|SKIP|BENCH): |std(out|err)$|.*\t|.* ---$|(Expected|Actual|expected|actual)$)",
        );
        static EMOJI: Pattern = Pattern::new(r":[a-z0-9_+-]+:( +|$)");
        static TIDYING: Pattern =
            Pattern::new(r"(post-command|pre-exit|(pre|post)-artifact) hook|^Uploading artifacts|Cleaning up");
        if row.kind != RowKind::Line {
            return;
        }
        let text = row.text;
        match text.split_at_checked(4) {
            Some((mark @ ("--- " | "+++ " | "~~~ "), name)) if !NO_HEADER.is_match(text) => {
                let works = mark != "~~~ "
                    || ["Running commands", "Running script", " command hook"].iter().any(|own| name.contains(own));
                let kind = match works {
                    true => StepKind::Work,
                    false if TIDYING.is_match(name) => StepKind::Cleanup,
                    false => StepKind::Setup,
                };
                self.ran_command |= kind != StepKind::Setup;
                let step = cx.open_next(None, name, kind);
                cx.retitle(step, &decode(&EMOJI.regex().replace_all(name.as_bytes(), b"")));
                row.role = Role::Mark;
            }
            Some(("^^^ ", _)) => row.role = Role::Mark,
            Some(("🚨", message)) if message.starts_with(" Error: ") => {
                let status = *self.status.get_or_insert(Status::Failure);
                cx.blame(cx.cursor, status);
                row.flagged = !message.contains("exited with status");
                row.text = message.trim_start().trim_start_matches("Error: ");
                row.role = if row.flagged { Role::Report } else { Role::Exit };
            }
            _ if text.starts_with("# Received cancellation signal") => {
                cx.blame(cx.cursor, *self.status.get_or_insert(Status::Canceled));
            }
            _ if text.starts_with("user command error: ")
                || text.starts_with("# ") && row.raw.starts_with(b"\x1b[90m") =>
            {
                row.role = Role::Mark;
            }
            _ if text.starts_with("$ ") => row.role = Role::Echo,
            _ => {}
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        match self.status {
            Some(status) => cx.conclude(status),
            None if self.ran_command && !cx.holds_failure(cx.cursor) => cx.infer(Status::Success),
            None => cx.infer(Status::Unknown),
        };
        cx.end_job();
    }
}
