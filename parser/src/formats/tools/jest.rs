//! Jest, and Vitest's kindred report: test files, with their failed tests below.

use crate::formats::prelude::*;

pub(super) const TOOL: Tool = Tool::new::<Jest>(
    "jest",
    &[
        "^PASS ",
        "^FAIL ",
        "^Test Suites: ",
        "^RUN  v0",
        "^Test Files  ",
        "^●  Cannot log after",
        "^ReferenceError: You are trying to ",
    ],
);

#[derive(Default)]
struct Jest {
    root: Option<Id>,
    files: HashMap<String, Id>,
    file: Option<Id>,
    /// Whether the reader is in a test's logging. `repeating` is set in the repeat of all failures at the end.
    in_console: bool,
    repeating: bool,
    /// Code ran on after its test had ended. That fails the run, unless Jest had it run in a worker.
    has_late_work: bool,
    outcome: Option<Status>,
}

impl Reader for Jest {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static FILE: Pattern = Pattern::new(
            r"^ ?(PASS|FAIL|✓) +(?:\S+ +)??(\S+\.(?:[cm]?[jt]sx?|vue))(?: > (.+)| \(([\d.]+ ?m?s)[^)]*\)| .*)?$",
        );
        static START: Pattern = Pattern::new(r"^ ?(Test Suites: +\d|RUN  v\d|Test Files  \d)");
        static LATE_WORK: Pattern =
            Pattern::new(r"^● +Cannot log after tests are done|^ReferenceError: You are trying to .*torn down");
        let text = row.text.trim();
        let file = text.starts_with(['P', 'F', '✓']).then(|| FILE.captures(row.text.trim_end())).flatten();
        let name = if text.starts_with("RUN") { "vitest" } else { "jest" };
        // Jest may tell of late work before it gives the result of any file.
        let is_late_work = text.starts_with(['●', 'R']) && LATE_WORK.is_match(text);
        let starts = || file.is_some() || is_late_work || START.is_match(row.text);
        let Some(root) = cx.run_if(&mut self.root, name, starts) else { return };
        self.has_late_work |= is_late_work;
        if let Some([word, path, test, time]) = file {
            let status = Status::passed_if(word != "FAIL");
            let file =
                *self.files.entry(path.into()).or_insert_with(|| cx.leaf(Some(root), path, StepKind::Test, status));
            cx.took(file, time::duration(time));
            (self.file, self.in_console) = (Some(cx.enter(file)), false);
            if !test.is_empty() && word == "FAIL" {
                self.failed_test(test, cx);
            }
            row.role = if word == "FAIL" { Role::Report } else { Role::Mark };
        } else if let Some(name) = text.strip_prefix("● ").filter(|_| !self.repeating) {
            self.in_console = name == "Console";
            if !self.in_console && self.file.is_some_and(|file| cx.status(file).is_failure()) {
                self.failed_test(name, cx);
            }
        } else if text.starts_with("console.") && !text.contains('(')
            || text.starts_with("stderr | ")
            || text.starts_with("stdout | ")
        {
            self.in_console = true;
        } else if text.starts_with('⎯') {
            cx.enter(root);
            self.in_console = false;
        } else if text == "Summary of all failing tests" {
            self.repeating = true;
        } else if let Some(counts) = text.strip_prefix("Test Suites:").or(text.strip_prefix("Test Files ")) {
            cx.enter(root);
            let outcome = Status::passed_if(!counts.contains("failed") && !cx.holds_failure(Some(root)));
            let is_in_doubt = std::mem::take(&mut self.has_late_work) && outcome == Status::Success;
            self.outcome = Some(if is_in_doubt { Status::Unknown } else { outcome });
            (self.in_console, self.repeating) = (false, false);
        } else if let Some(outcome) = self.outcome {
            self.closing(root, outcome, text, cx);
        } else if text.starts_with(['✓', '○', '√']) {
            row.role = Role::Mark;
        }
        if self.in_console || self.repeating {
            row.role = Role::Aside;
        }
    }

    fn finish(&mut self, cx: &mut Cx) {
        cx.end_run(self.root, self.outcome);
    }
}

impl Jest {
    fn failed_test(&self, name: &str, cx: &mut Cx) {
        let test = cx.leaf(self.file, name, StepKind::Test, Status::Failure);
        cx.enter(test);
    }

    fn closing(&mut self, root: Id, outcome: Status, text: &str, cx: &mut Cx) {
        if let Some(counts) = text.strip_prefix("Tests") {
            cx.note(root, counts.trim_start_matches(':'));
        } else if text.starts_with("Errors  ") {
            // Vitest fails a run for errors outside any test, although it lists all tests as passed.
            self.outcome = Some(Status::Failure);
        } else if let Some(time) = text.strip_prefix("Time:").or(text.strip_prefix("Duration ")) {
            cx.took(root, time.split([',', '(']).next().and_then(time::duration));
            cx.close(root, outcome);
        }
    }
}
