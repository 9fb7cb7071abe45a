//! Gradle's test tasks. It prints totals only if a test failed.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    endings: &[" FAILED"],
    ..Runner::new::<Gradle>("gradle", &["^0 test"], |row| TEST.is_match(row) || TOTALS.is_match(row))
};

static TEST: Pattern = Pattern::new(r"^([^>\s].* > .+) (FAILED|PASSED|SKIPPED)$");
static TOTALS: Pattern = Pattern::new(r"^\d+ tests? completed, \d+ failed");

#[derive(Default)]
struct Gradle;

impl Reader for Gradle {
    fn row(&mut self, row: &str, run: &mut Run) {
        let text = row.trim_start();
        match captures_if(text.ends_with('D'), &TEST, text) {
            Some([name, "FAILED"]) => _ = run.fail("", name),
            Some([name, "PASSED"]) => run.pass("", name, None, false),
            Some([name, _]) => run.skip("", name),
            None if starts_with_digit(text) && TOTALS.is_match(text) => run.end_with(text),
            None if text.starts_with("> Task ")
                || text.starts_with("FAILURE: ")
                || text.contains(" > ") && text.contains(" STANDARD_") =>
            {
                run.stop_reading()
            }
            None => {}
        }
    }
}
