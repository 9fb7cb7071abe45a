//! CTest. A test's output follows its result, or with `-V` stands before it.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    runs_others: true,
    rerun: |tests, _| {
        Some(Command::new("ctest --output-on-failure").with("--tests-regex", any_of(names(tests).map(literal))))
    },
    ..Runner::new::<CTest>("ctest", &["^Start 0: ", "^Start  ", "^0/0 Test ", "^0% tests passed"], |row| {
        START.is_match(row) || RESULT.is_match(row) || TOTALS.is_match(row)
    })
};

static START: Pattern = Pattern::new(r"^Start +\d+: \S");
static RESULT: Pattern =
    Pattern::new(r"^(\d+/\d+ +)?Test +#\d+: (.+?) \.*(?:\*\*\*| +)?(Passed|Skipped|[A-Z].*?) *([\d.]+ sec)$");
static TOTALS: Pattern = Pattern::new(r"^\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)");

#[derive(Default)]
struct CTest {
    since: RowIndex,
    is_verbose: bool,
    skipped: u64,
}

impl Reader for CTest {
    fn row(&mut self, row: &str, run: &mut Run) {
        static LISTED: Pattern =
            Pattern::new(r"^\d+ - (.+?) \((Failed|Not Run|Timeout|[A-Z]{3,}|Subprocess \w+|Child \w+)\)");
        let row = row.trim_start();
        run.encloses = !run.has_totals();
        if let Some([_, name, word, took]) = captures_if(row.ends_with(" sec"), &RESULT, row) {
            match word {
                "Passed" => run.pass("", name, time::duration(took), run.find("", name).is_some()),
                _ if word == "Skipped" || word.contains("Disabled") => {
                    self.skipped += u64::from(word == "Skipped");
                    run.skip("", name);
                }
                _ => {
                    let before = (self.is_verbose || word == "Not Run").then_some(self.since..run.row());
                    let record = run.fail_again("", name);
                    (record.stated, record.duration_ms) = (word.into(), time::duration(took));
                    record.output.extend(before);
                }
            }
        } else if row.starts_with("Start ") && START.is_match(row)
            || row.starts_with("test ") && starts_with_digit(&row[5..])
        {
            self.since = run.row() + 1;
            run.stop_reading();
        } else if row.starts_with("Test command: ") {
            self.is_verbose = true;
        } else if row.starts_with("Test timeout computed") {
            self.since = run.row() + 1;
        } else if let Some([failed, total]) = captures_if(starts_with_digit(row), &TOTALS, row) {
            run.count(Counts {
                failed: failed.parse().unwrap_or(0),
                total: total.parse().ok(),
                skipped: self.skipped,
                ..Counts::default()
            });
            (run.is_over, run.encloses) = (run.counts().failed == 0, false);
        } else if let Some([name, word]) = captures_if(run.has_totals(), &LISTED, row) {
            run.fail_again("", name).stated = word.into();
            run.stop_reading();
            self.since = RowIndex::END;
        } else {
            run.is_over = self.since == RowIndex::END;
        }
    }
}
