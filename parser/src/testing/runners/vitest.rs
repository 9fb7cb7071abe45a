//! Vitest. Tests that failed with one error are stacked above it.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    rerun,
    ..Runner::new::<Vitest>("vitest", &["^RUN  v0", "^FAIL  ", "^Tests  "], |row| {
        row.starts_with('R') || HEADING.is_match(row) || TOTALS.is_match(row)
    })
};

static HEADING: Pattern =
    Pattern::new(r"^FAIL +(?:\|?([^|>]+?)\|? +)??(\S+\.\w+)(?::\d+(?::\d+)?)?(?: > (.+)| \[ .+ \])$");
static TOTALS: Pattern = Pattern::new(r"^Tests  +(?:\d+ \w+.* \(\d+\)|no tests)$");

#[derive(Default)]
struct Vitest {
    is_in_suites: bool,
    follows_heading: bool,
}

impl Reader for Vitest {
    fn row(&mut self, row: &str, run: &mut Run) {
        static PASSED: Pattern = Pattern::new(r"^✓ (?:(\S+\.\w+) > )?(.+?)(?: +(\d+ms))?( \(retry x\d+\))?$");
        let (row, is_stacked) = (row.trim_start(), std::mem::take(&mut self.follows_heading));
        if let Some([project, file, title]) = captures_if(row.starts_with("FAIL "), &HEADING, row) {
            let (scope, name) = (format!("{project} {file}"), if title.is_empty() { file } else { title });
            let record = if is_stacked { run.fail_too(scope.trim(), name) } else { run.fail(scope.trim(), name) };
            record.selector = file.into();
            if self.is_in_suites || title.is_empty() {
                record.outcome = Outcome::FailedOutside;
            }
            self.follows_heading = true;
        } else if is_stacked && !row.is_empty() && !row.contains([':', '❯', '⎯']) && !row.ends_with("Error") {
            // An error starts with its class, so this is a further line of the title.
            run.continue_name(row);
            self.follows_heading = true;
        } else if row.starts_with('⎯') {
            self.is_in_suites = row.contains("Failed Suites") || self.is_in_suites && !row.contains("Failed Tests");
            run.stop_reading();
        } else if row.starts_with("Tests ") && TOTALS.is_match(row) {
            run.end_with(row);
        } else if let Some([file, name, took, retry]) =
            captures_if(row.starts_with('✓') && (run.lists_all() || row.contains("(retry x")), &PASSED, row)
        {
            let whole_file =
                name.split_once(" (").filter(|_| file.is_empty() && retry.is_empty()).map(|(file, _)| file);
            run.pass(whole_file.unwrap_or(file), whole_file.unwrap_or(name), time::duration(took), !retry.is_empty());
        }
    }
}

/// Vitest matches a test's titles with spaces between them. A title may hold its separator too.
fn rerun(tests: &[&Record], _: Option<&str>) -> Option<Command> {
    let title = |test: &&Record| {
        let below = if test.outcome == Outcome::FailedOutside { " .*" } else { "" };
        format!(" ?{}{below}", literal(&test.id.name).replace(" > ", " (> )?"))
    };
    let titles = tests.iter().filter(|test| test.id.name != test.selector).map(title);
    Command::new("npx vitest run").with("--testNamePattern", any_of(titles)).naming(selectors(tests))
}
