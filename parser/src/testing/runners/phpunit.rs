//! PHPUnit. It numbers its errors, failures, warnings and skips alike, each under a heading.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    rerun,
    ..Runner::new::<PhpUnit>(
        "phpunit",
        &["^There was 0 ", "^There were 0 ", "^Tests: ", "^OK (", "^Random Seed: "],
        |row| HEADING.is_match(row) || TOTALS.is_match(row) || row.starts_with('R'),
    )
};

static HEADING: Pattern = Pattern::new(r"^There (?:was|were) \d+ ([\w ]+):$");
static TOTALS: Pattern = Pattern::new(r"^Tests: \d+, Assertions: |^OK \(\d+ tests?, ");

#[derive(Default)]
struct PhpUnit {
    /// The number of the next failure, if failures are being listed.
    next: Option<usize>,
}

impl Reader for PhpUnit {
    fn row(&mut self, row: &str, run: &mut Run) {
        let row = row.trim_start();
        if let Some([what]) = captures_if(row.starts_with("There "), &HEADING, row) {
            self.next = matches!(what.trim_end_matches('s'), "error" | "failure").then_some(1);
            run.stop_reading();
        } else if let Some(name) =
            self.next.filter(|_| starts_with_digit(row)).and_then(|next| row.strip_prefix(&format!("{next}) ")))
        {
            self.next = self.next.map(|next| next + 1);
            // The arguments follow the name of their data set.
            run.fail("", name.split_once(" with data set ").and(name.split_once(" (")).map_or(name, |(name, _)| name));
        } else if matches!(row, "--" | "ERRORS!" | "FAILURES!") {
            run.stop_reading();
        } else if let Some(seed) = row.strip_prefix("Random Seed:") {
            run.seed = Some(seed.trim().into());
        } else if row.starts_with(['T', 'O']) && TOTALS.is_match(row) {
            run.end_with(row);
        }
    }
}

/// A test runs with all of its data sets.
fn rerun(tests: &[&Record], seed: Option<&str>) -> Option<Command> {
    let methods = names(tests).map(|name| literal(name.split([' ', '#', '@']).next().unwrap_or(name)));
    let filter = format!("/^({})\\b/", distinct(methods).join("|"));
    Some(Command::new("vendor/bin/phpunit").with("--filter", Some(filter)).with("--random-order-seed", seed))
}
