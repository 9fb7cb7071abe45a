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
    is_in_heading: bool,
    /// Otherwise that heading stands above what was logged.
    has_test_named_console: bool,
    /// With many files, all failures are printed once more at the end.
    is_repeating: bool,
}

impl Reader for Jest {
    fn row(&mut self, row: &str, run: &mut Run) {
        // A title's further lines stand right below its heading, where a blank row would.
        let goes_on = std::mem::take(&mut self.is_in_heading) && row.starts_with(|c| c != ' ' && c != '●');
        let (is_indented, row) = (row.starts_with(' '), row.trim_start());
        self.has_test_named_console |= row == "✕ Console" || row.starts_with("✕ Console (");
        if goes_on {
            self.is_in_heading = true;
            run.continue_name(row);
        } else if let Some([word, file]) = captures_if(row.starts_with(['P', 'F']), &FILE, row) {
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
                    || name == "Console" && !self.has_test_named_console
                    || name.starts_with("Cannot log after")
                    || name.starts_with("process.exit") =>
                {
                    run.stop_reading()
                }
                Some(at) if self.is_repeating || is_load => _ = run.read(at),
                _ => {
                    run.fail(&self.file, name).outcome = if is_load { Outcome::FailedOutside } else { Outcome::Failed };
                    self.is_in_heading = is_indented && !is_load;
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
