//! Bazel: one step an invocation, with its failed actions and its tests below.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool {
    collapsed: Collapsed {
        signs: &[
            r" (NO STATUS|PASSED in [\d.]+s) //\S+:",
            r"\S (INFO: Elapsed time: |ERROR: \S+/BUILD(\.bazel)?:\d+:\d+: )",
        ],
        row_starts: &[
            r"(INFO|WARNING|ERROR|DEBUG|FAIL|FAILED|FATAL): ",
            r"@?//\S*:\S+ +(\(\S*\s?cached\) )?(NO STATUS|PASSED|FAILED|FLAKY|TIMEOUT|SKIPPED)",
            r"# (Configuration|Execution platform): ",
            r"\(cd /",
            r"\[[\d,]+ / [\d,]+\] ",
            r"Executed \d+ out of ",
        ],
        row_ends: &[r"# Execution platform: \S+", r"&& \\", r"env - \\", r"=\S* \\", "NO STATUS"],
    },
    ..Tool::new::<Bazel>(
        "bazel",
        &[
            "^Computing main repo mapping:",
            "^Starting local Bazel server",
            "^Loading: 0 packages loaded",
            "^Analyzing: ",
            "^INFO: ",
            "^ERROR: ",
            "^FAIL: //",
            "^//",
            "^# Configuration: ",
        ],
    )
};

static SUMMARY: Pattern = Pattern::new(
    r"^(@*[\w.~+-]*//\S*) +(\([\d/ ]*cached\) )?(PASSED|FLAKY|FAILED TO BUILD|FAILED|TIMEOUT|NO STATUS|SKIPPED|INCOMPLETE)(?:.* in ([\d.]+s))?",
);
static ACTION: Pattern = Pattern::new(r"^ERROR: (\S+):(\d+):(\d+): (?:(.+?) failed: )?(.*)");

/// Each word of the test summary, with its status and the words that count it in the invocation's note.
const OUTCOMES: [(&str, Status, &str); 6] = [
    ("FAILED", Status::Failure, "failed"),
    ("TIMEOUT", Status::Failure, "timed out"),
    ("FAILED TO BUILD", Status::Failure, "failed to build"),
    ("FLAKY", Status::Warning, "flaky"),
    ("PASSED", Status::Success, "passed"),
    ("", Status::Skipped, "never ran"),
];

#[derive(Default)]
struct Bazel {
    root: Option<Id>,
    /// Each test's step, and whether the summary has counted it.
    tests: HashMap<String, (Id, bool)>,
    counts: [u64; OUTCOMES.len()],
    never_ran: Option<Id>,
    /// The role of rows until the next event.
    inside: Option<Role>,
    /// The invocation's outcome, once its closing line has been printed. Only the summary may follow that.
    outcome: Option<Status>,
}

impl Reader for Bazel {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static START: Pattern = Pattern::new(
            r"^(Computing main repo|Starting local Bazel|Loading: \d+ packages|Analyzing: (\d+ targets?|target [@/])|INFO: (Analy[sz]ed |Invocation ID|Elapsed time: |Build completed)|ERROR: (\S+/BUILD(\.bazel)?:|Build did NOT)|FAIL: //|# Configuration: [0-9a-f]{64})",
        );
        static TRAILER: Pattern = Pattern::new(
            r"^( |$|@|//|Executed \d+ out of|There were tests whose|\(Skipping other|Test cases: |(ERROR|FAILED): (Build |No test targets)|INFO: (Build |Streaming build))",
        );
        let text = row.text;
        if self.outcome.is_some() && !TRAILER.is_match(text) {
            self.finish(cx);
            *self = Self::default();
        }
        let starts = || START.is_match(text) || SUMMARY.is_match(text);
        let Some(root) = cx.run_if(&mut self.root, "bazel", starts) else { return };
        if let Some([label, cached, word, time]) =
            text.starts_with(['/', '@']).then(|| SUMMARY.captures(text)).flatten()
        {
            self.summary(label, !cached.is_empty(), word, time, cx);
            row.role = if matches!(word, "FAILED" | "TIMEOUT") { Role::Report } else { Role::Mark };
        } else if let Some(label) = text.strip_prefix("==================== Test output for ") {
            let test = self.test(label.split(' ').next().unwrap_or_default().trim_end_matches(':'), cx);
            cx.enter(test);
            (self.inside, row.role) = (None, Role::Mark);
        } else if is_event(text) {
            self.leave_child(root, cx);
            self.event(root, row, cx);
        } else if text.starts_with("  (cd ") || text.starts_with("(cd /") {
            (self.inside, row.role) = (Some(Role::Echo).filter(|_| text.ends_with('\\')), Role::Echo);
        } else if [
            "# Configuration: ",
            "# Execution platform: ",
            "Use --sandbox_debug",
            "Use --verbose_failures",
            "NO STATUS",
            "  Stats over ",
            "There were tests whose specified size",
        ]
        .iter()
        .any(|note| text.starts_with(note))
        {
            (self.inside, row.role) = (None, Role::Mark);
        } else if let Some(role) = self.inside {
            row.role = role;
            self.inside = self.inside.filter(|&role| role != Role::Echo || !text.ends_with(')'));
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        let Some(root) = self.root.take() else { return };
        let counted = self.counts.iter().zip(OUTCOMES).filter(|(count, _)| **count > 0);
        cx.note(root, &counted.map(|(count, outcome)| format!("{count} {}", outcome.2)).collect::<Vec<_>>().join(", "));
        self.leave_child(root, cx);
        self.tests.values().for_each(|&(test, _)| cx.tree.close(test, Status::Unknown));
        cx.end_run(Some(root), self.outcome);
    }
}

impl Bazel {
    fn leave_child(&mut self, root: Id, cx: &mut Cx) {
        if let Some(child) = cx.cursor.filter(|&child| child != root) {
            // The step stays running, since a test's status comes from the summary.
            cx.tree.close(child, Status::Running);
        }
        cx.cursor = Some(root);
        self.inside = None;
    }

    fn event(&mut self, root: Id, row: &mut RowBody, cx: &mut Cx) {
        let text = row.text;
        row.role = Role::Mark;
        if let Some(rest) = text.strip_prefix("INFO: Elapsed time: ") {
            cx.took(root, rest.split(',').next().and_then(time::duration));
        } else if text.starts_with("INFO: Build completed") {
            self.outcome = Some(Status::passed_if(text.contains("successfully")));
        } else if text.contains(": Build did NOT complete") || text.starts_with("ERROR: No test targets") {
            self.outcome = Some(Status::Failure);
            row.role = Role::Report;
        } else if text.starts_with("ERROR: build interrupted") || text.starts_with("Bazel caught interrupt") {
            cx.step(root).status = Status::Canceled;
            row.role = Role::Report;
        } else if text.starts_with("FATAL: ") || text.starts_with("Server terminated abruptly") {
            cx.step(root).status = Status::InfraFailure;
            (row.role, row.flagged) = (Role::Report, true);
        } else if text.starts_with("ERROR: ") {
            row.role = Role::Report;
            if let Some([file, line, column, action, message]) = ACTION.captures(text) {
                let message = if action.is_empty() { message.into() } else { format!("{action} failed") };
                cx.tree.annotate(Severity::Error, (file, line.parse().ok(), column.parse().ok()), &message);
                if !action.is_empty() {
                    let step = cx.open(action, StepKind::Work);
                    cx.step(step).status = Status::Failure;
                }
            }
        } else if text.starts_with("INFO: From ") || text.starts_with("DEBUG: ") {
            self.inside = Some(Role::Aside);
        } else if text.starts_with("WARNING: ") || text.starts_with("FAIL: ") {
            row.role = Role::Report;
        }
    }

    fn test(&mut self, label: &str, cx: &mut Cx) -> Id {
        self.tests
            .entry(label.into())
            .or_insert_with(|| (cx.leaf(self.root, label, StepKind::Test, Status::Running), false))
            .0
    }

    /// Reads one row of the test summary. The summary may be printed more than once, but each test counts once.
    fn summary(&mut self, label: &str, cached: bool, word: &str, time: &str, cx: &mut Cx) {
        cx.cursor = self.root;
        let index = OUTCOMES.iter().position(|outcome| outcome.0 == word).unwrap_or(OUTCOMES.len() - 1);
        let (_, status, said) = OUTCOMES[index];
        if self.tests.get(label).is_some_and(|test| test.1) {
            return self.never_ran.filter(|_| status == Status::Skipped).into_iter().for_each(|fold| cx.own(fold));
        }
        self.counts[index] += 1;
        let test = if status == Status::Skipped && !self.tests.contains_key(label) {
            let fold = *self.never_ran.get_or_insert_with(|| cx.leaf(self.root, "", StepKind::Group, status));
            cx.step(fold).name = format!("{} never ran", words::count(self.counts[index], "test"));
            cx.leaf(Some(fold), label, StepKind::Test, status)
        } else {
            self.test(label, cx)
        };
        self.tests.insert(label.into(), (test, true));
        cx.step(test).status = status;
        cx.own(test);
        match word {
            _ if cached => cx.note(test, "cached"),
            "TIMEOUT" | "FLAKY" | "FAILED TO BUILD" => cx.note(test, said),
            _ => {}
        }
        cx.took(test, time::duration(time).filter(|_| !cached));
    }
}

fn is_event(text: &str) -> bool {
    static EVENT: Pattern = Pattern::new(
        r"^((INFO|WARNING|DEBUG|ERROR|FATAL|FAILED): |(FAIL|TIMEOUT|FLAKY): [@/]|\[[\d,]+ / [\d,]+\]|(Loading|Analyzing|Computing main repo mapping):|={80}$|Bazel caught |Server terminated abruptly|Executed \d+ out of)",
    );
    EVENT.is_match(text)
}
