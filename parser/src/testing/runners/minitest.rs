//! minitest, with Rails's reporter and minitest-reporters too, and test-unit.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    rerun,
    ..Runner::new::<Minitest>(
        "minitest",
        &["^Run options: ", "^0) Failure:", "^0) Error:", "^Failure:", "^Error:", "^0 runs, ", "^0 tests, "],
        |row| row.starts_with("Run ") || HEADING.is_match(row) || TOTALS.is_match(row),
    )
};

static HEADING: Pattern = Pattern::new(r"^(?:\d+\) )?(Failure|Error|Skipped):$");
static TOTALS: Pattern = Pattern::new(r"^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors");

#[derive(Default)]
struct Minitest {
    follows_heading: bool,
    has_options: bool,
}

impl Reader for Minitest {
    fn row(&mut self, row: &str, run: &mut Run) {
        static NAME: Pattern = Pattern::new(r"^(.+#.+?|test\S*\(\S+\))(?: \[.+\])?:$");
        static REPORTED: Pattern = Pattern::new(r"^(?:FAIL|ERROR)(?:\[.*?\]| ) *(\S+#\S.*?) \(\S+\)$");
        static SEED: Pattern = Pattern::new(r"^Run options:.* --seed (\d+)");
        let row = row.trim_start();
        if std::mem::take(&mut self.follows_heading) {
            match NAME.captures(row) {
                Some([name]) => _ = run.fail("", name),
                None => run.is_over = !self.has_options && run.records.is_empty(),
            }
        } else if let Some([word]) = captures_if(row.ends_with(':'), &HEADING, row) {
            self.follows_heading = word != "Skipped";
            run.stop_reading();
        } else if let Some([name]) = captures_if(row.starts_with(['F', 'E']), &REPORTED, row) {
            run.fail("", name);
        } else if let Some(place) =
            row.trim_start_matches("bin/").strip_prefix("rails test ").filter(|_| run.is_reading())
        {
            run.records.last_mut().into_iter().for_each(|record| record.selector = place.into());
            run.stop_reading();
        } else if row.starts_with("Run options:") {
            (run.seed, self.has_options) = (SEED.captures(row).map(|[seed]| seed.into()), true);
        } else if starts_with_digit(row) && TOTALS.is_match(row) {
            run.end_with(row);
        }
    }
}

/// Only Rails says how to select a test.
fn rerun(tests: &[&Record], seed: Option<&str>) -> Option<Command> {
    Command::new("bin/rails test").with("--seed", seed).naming(selectors(tests))
}
