//! Jest.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    rerun,
    ..Runner::new::<Jest>("jest", &["^FAIL ", "^PASS ", "^Tests: ", "^● "], |row| {
        FILE.is_match(row) || TOTALS.is_match(row) || row.contains(" › ")
    })
};

static FILE: Pattern = Pattern::new(r"^(PASS|FAIL) +(?:\S+ +)??(\S+\.(?:[cm]?[jt]sx?|vue))(?: \([\d.]+ ?m?s[^)]*\))?$");
static TOTALS: Pattern = Pattern::new(r"^Tests: +(?:\d+ \w+, )*\d+ total$");
const UNLOADED: &str = "Test suite failed to run";

#[derive(Default)]
struct Jest {
    file: String,
    has_passed: bool,
    /// With many files, all failures are printed once more at the end.
    is_repeating: bool,
}

impl Reader for Jest {
    fn row(&mut self, row: &str, run: &mut Run) {
        let row = row.trim_start();
        if let Some([word, file]) = captures_if(row.starts_with(['P', 'F']), &FILE, row) {
            (self.file, self.has_passed) = (file.into(), word == "PASS");
            run.stop_reading();
            if self.has_passed {
                run.pass(file, file, None, false);
            }
        } else if let Some(name) = row.strip_prefix("● ") {
            let is_load = name == UNLOADED;
            let name = if is_load && !self.file.is_empty() { &self.file } else { name };
            match run.find(&self.file, name) {
                _ if self.has_passed
                    || name == "Console"
                    || name.starts_with("Cannot log after")
                    || name.starts_with("process.exit") =>
                {
                    run.stop_reading()
                }
                Some(at) if self.is_repeating || is_load => _ = run.read(at),
                _ => {
                    run.fail(&self.file, name).outcome = if is_load { Outcome::FailedOutside } else { Outcome::Failed }
                }
            }
        } else if row == "Summary of all failing tests" {
            self.is_repeating = true;
            run.stop_reading();
        } else if row.starts_with("Test Suites: ") || row.starts_with("console.") && !row.contains('(') {
            run.stop_reading();
        } else if row.starts_with("Tests: ") && TOTALS.is_match(row) {
            run.end_with(row);
        }
    }
}

/// Jest matches a test's titles with spaces between them. A title may hold its separator too.
fn rerun(tests: &[&Record], _: Option<&str>) -> Option<Command> {
    let titles =
        tests.iter().filter(|it| it.outcome == Outcome::Failed).map(|it| literal(&it.id.name).replace(" › ", " (› )?"));
    Command::new("npx jest").with("--testNamePattern", any_of(titles)).then("--runTestsByPath").naming(scopes(tests))
}
