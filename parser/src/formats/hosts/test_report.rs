//! The text that `input::test_report` makes of JUnit XML and TRX. Suites are steps, with the tests that did not simply
//! pass below them.

use crate::formats::prelude::*;

pub(super) const HOST: Host = Host {
    signs: &[
        ("\nTest report\nSuite: ", 1000),
        ("\nTest report\nReport: ", 1000),
        ("\nTest report\nTests reported: ", 1000),
    ],
    reads_inner_rows: true,
    ..Host::new::<TestReport>("test-report", &[])
};

#[derive(Default)]
struct TestReport {
    suite: Option<Id>,
    has_tests: bool,
    conclusion: Conclusion,
}

impl HostReader for TestReport {
    fn read(&mut self, row: &mut RowBody, cx: &mut Cx) {
        static TEST: Pattern = Pattern::new(r"^  (Passed|Failed|Skipped|Flaky) test: ?(.*?)(?: \[(\d+) ms\])?$");
        row.role = Role::Mark;
        if row.text.starts_with("    |") {
            row.role = Role::Aside;
        } else if row.text.starts_with("    ") || row.kind != RowKind::Line {
            row.role = Role::Report;
        } else if let Some(name) = row.text.strip_prefix("Suite: ") {
            self.suite = Some(cx.open_next(None, name, StepKind::Work));
        } else if let (Some([word, name, ms]), Some(suite)) = (TEST.captures(row.text), self.suite) {
            self.has_tests |= word != "Skipped";
            cx.end_below(Some(suite), Status::Success);
            let ms = ms.parse::<u64>().ok();
            let sum = cx.step(suite).duration_ms.into_iter().chain(ms).reduce(u64::saturating_add);
            cx.step(suite).duration_ms = sum;
            if matches!(word, "Failed" | "Flaky") {
                self.open_test(word, name, ms, cx);
                row.role = Role::Report;
            }
        } else if row.text == "  The run failed:" {
            self.has_tests = true;
            cx.blame(self.suite, Status::Failure);
            self.conclusion.state(Status::Failure);
        } else if row.text.starts_with("Tests reported: ") {
            cx.end_below(None, Status::Success);
            if self.has_tests {
                self.conclusion.state(Status::Success);
            } else {
                cx.doubt("The report has no test that ran.");
            }
        }
    }

    fn finish(&mut self, _: &mut Cx) -> Ending {
        self.conclusion.ending()
    }
}

impl TestReport {
    fn open_test(&mut self, word: &str, name: &str, ms: Option<u64>, cx: &mut Cx) {
        let test = cx.open(name, StepKind::Test);
        cx.took(test, ms);
        if word == "Flaky" {
            cx.tolerate(test, "flaky");
        } else {
            cx.blame(Some(test), Status::Failure);
            self.conclusion.state(Status::Failure);
        }
    }
}
