//! The text that `input::test_report` makes of JUnit XML and its like.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    runs_others: true,
    reason,
    ..Runner::new::<Report>("report", &["^Test report"], |row| row == "Test report")
};

#[derive(Default)]
struct Report {
    file: String,
    suite: String,
}

impl Reader for Report {
    fn row(&mut self, row: &str, run: &mut Run) {
        static TEST: Pattern = Pattern::new(r"^  (Passed|Failed|Skipped|Flaky) test: ?(.*?)(?: \[(\d+) ms\])?$");
        if let Some(file) = row.strip_prefix("Report: ") {
            self.file = file.into();
        } else if let Some(suite) = row.strip_prefix("Suite: ") {
            (self.suite, run.encloses) = (suite.into(), true);
            run.stop_reading();
        } else if row == "  The run failed:" {
            run.fail("", &self.suite).outcome = Outcome::FailedOutside;
        } else if row.starts_with("Tests reported: ") {
            run.end_with(row);
        } else if let Some([word, name, ms]) = captures_if(!row.starts_with("   "), &TEST, row) {
            let record = match word {
                "Passed" => return run.pass(&self.suite, name, ms.parse().ok(), false),
                "Skipped" => return run.skip(&self.suite, name),
                _ => run.fail(&self.suite, name),
            };
            record.outcome = if word == "Flaky" { Outcome::Flaky } else { Outcome::Failed };
            (record.duration_ms, record.report) = (ms.parse().ok(), self.file.clone());
        } else {
            run.is_over = !run.encloses && row != "Test report";
        }
    }
}

/// A report has the failure's message and its trace, and then what the test printed, behind a bar.
fn reason(rows: &[&str]) -> Option<Reason> {
    static VAGUE: Pattern = Pattern::new(
        r"^\s*(?:Failed|Not Run|unknown file|test failed|collection failure|exited with error code \d+)?$|^\s*failed on (?:setup|teardown) with",
    );
    static PHP_TEST: Pattern = Pattern::new(r"^[\w\\]+Test::\w+(?:$| with data set )");
    let rows: Vec<&str> =
        rows.iter().map(|row| row.strip_prefix("    | ").or(row.strip_prefix("      ")).unwrap_or(row)).collect();
    let mut others = ALL.iter().filter(|runner| runner.name != "report");
    let message = rows.first().filter(|row| {
        is_statement(row) && !VAGUE.is_match(row) && !row.contains(" › ") && !row.contains(" panicked at ")
    });
    // Node wraps each error in one of its own, and PHPUnit starts with the test's name.
    if let Some(at) = rows.iter().position(|row| row.trim_start().starts_with("cause: ")) {
        return Some(Reason::new(at, &rows[at].trim_start()["cause: ".len()..]).completed(&rows));
    } else if rows.len() > 1 && PHP_TEST.is_match(rows[0]) {
        return Some(Reason::new(1, rows[1]).completed(&rows));
    }
    let inner = others.find_map(|runner| (runner.reason)(&rows));
    let said = || of_any_program(rows.get(1..)?).map(|it| Reason { at: it.at + 1, ..it });
    inner.or(message.map(|row| Reason::new(0, row).completed(&rows))).or_else(said)
}
