//! `dotnet test`, with VSTest or the testing platform.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    rerun,
    ..Runner::new::<Dotnet>(
        "dotnet",
        &[
            "^Failed",
            "^failed ",
            "^Passed!",
            "^Test summary: ",
            "^Test run summary: ",
            "^Total tests: ",
            "^The active test run was aborted",
        ],
        |row| FAILED.is_match(row) || TOTALS.is_match(row) || row.starts_with('T'),
    )
};

static FAILED: Pattern = Pattern::new(r"^Failed +(\S.*) \[(?:< )?(\d[\w .]*s)\]$|^failed (\S.*) \((\d[\w ]*s)\)$");
static TOTALS: Pattern =
    Pattern::new(r"^\w+! +- Failed: +\d+, Passed: |^Test summary: total: \d+, failed: \d+|^Total tests: \d+\. Passed");

#[derive(Default)]
struct Dotnet {
    /// The totals may have a row each.
    is_in_totals: bool,
}

impl Reader for Dotnet {
    fn row(&mut self, row: &str, run: &mut Run) {
        static TOTAL: Pattern = Pattern::new(r"^(?i:passed|failed|skipped|succeeded): \d+$");
        let row = row.trim_start();
        if self.is_in_totals && TOTAL.is_match(row) {
            run.count(Counts::of(&row.replace("succeeded", "passed")));
        } else if self.is_in_totals {
            run.is_over = run.has_totals();
        } else if let Some([name, took, new_name, new_took]) = captures_if(row.starts_with(['F', 'f']), &FAILED, row) {
            run.fail("", &[name, new_name].concat()).duration_ms = time::duration(&[took, new_took].concat());
        } else if let Some(why) = row.strip_prefix("The active test run was aborted. Reason: ") {
            let record = run.fail("", "the test host");
            (record.outcome, record.stated) = (Outcome::FailedOutside, why.into());
            run.stop_reading();
        } else if row.starts_with(['F', 'P', 'T']) && TOTALS.is_match(row) {
            run.end_with(row);
        } else if row.starts_with("Total tests: ") || row.starts_with("Test run summary: ") {
            self.is_in_totals = true;
            run.stop_reading();
        } else if row.starts_with("Passed ") || row.starts_with("Skipped ") || row.starts_with("[xUnit.net ") {
            run.stop_reading();
        }
    }
}

/// A test with a display name of its own cannot be selected by that.
fn rerun(tests: &[&Record], _: Option<&str>) -> Option<Command> {
    static METHOD: Pattern = Pattern::new(r"^([\w.+]+) ?(?:\(.*)?$");
    let filters = names(tests).map(|name| METHOD.captures(name).map(|[method]| format!("FullyQualifiedName~{method}")));
    Some(Command::new("dotnet test").with("--filter", Some(distinct(filters.collect::<Option<Vec<_>>>()?).join("|"))))
}
