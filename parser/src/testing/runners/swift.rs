//! XCTest and Swift Testing. Both count assertions rather than tests, so their totals only say how many tests ran.

use super::*;

pub(super) static XCTEST: Runner = Runner {
    reason,
    ..Runner::new::<XcTest>("xctest", &["^Test Case '", "^Test case '", "^Executed 0 test"], |row| {
        row.starts_with('T') || EXECUTED.is_match(row)
    })
};

pub(super) static TESTING: Runner =
    Runner { reason, ..Runner::new::<SwiftTesting>("swift-testing", &["^✘ Test ", "^􀢄 "], |_| true) };

static EXECUTED: Pattern = Pattern::new(r"^Executed (\d+) tests?, with (?:(\d+) tests? skipped and )?(\d+) failures? ");

#[derive(Default)]
struct XcTest {
    since: RowIndex,
    /// Each suite has totals, and those of the outermost are the greatest.
    greatest_totals: Option<[u64; 3]>,
}

impl Reader for XcTest {
    fn row(&mut self, row: &str, run: &mut Run) {
        static CASE: Pattern =
            Pattern::new(r"^Test [Cc]ase '(.+?)' (started|passed|failed|skipped)(?:.*\(([\d.]+) seconds\))?");
        let row = row.trim_start();
        match captures_if(row.starts_with("Test "), &CASE, row) {
            Some([name, "passed", took]) => run.pass("", name, time::duration(took), run.find("", name).is_some()),
            Some([name, "failed", took]) => {
                let output = self.since.max(run.row().back(200))..run.row();
                let record = run.fail_again("", name);
                record.output.push(output);
                record.duration_ms = time::duration(took);
                run.stop_reading();
            }
            Some(_) => {}
            None => {
                let totals = captures_if(row.starts_with("Executed "), &EXECUTED, row);
                let totals = totals.map(|it| it.map(|number| number.parse().unwrap_or(0)));
                // After a crash, the tests that are left run with totals of their own.
                self.greatest_totals = self.greatest_totals.into_iter().chain(totals).max_by_key(|it| (it[2], it[0]));
                return;
            }
        }
        self.since = run.row() + 1;
    }

    fn finish(&mut self, run: &mut Run) {
        let named = run.counts().failed;
        if let Some([total, skipped, assertions]) = self.greatest_totals.filter(|it| it[0] > 0) {
            run.count(Counts {
                total: Some(total),
                skipped,
                failed: if named > 0 { named } else { assertions },
                ..Counts::default()
            });
        }
    }
}

#[derive(Default)]
struct SwiftTesting;

impl Reader for SwiftTesting {
    fn row(&mut self, row: &str, run: &mut Run) {
        static EVENT: Pattern =
            Pattern::new(r"^\s*(?:✘|􀢄) +Test (.+?) (?:with \d+ test cases? )?(recorded an issue|failed after)");
        match captures_if(row.contains("Test "), &EVENT, row) {
            Some([name, _]) if name.starts_with("run with ") => run.is_over = true,
            Some([name, event]) => {
                let index = run.row();
                let record = run.fail_again("", name);
                record.output.extend((event == "recorded an issue").then_some(index..index + 1));
                run.stop_reading();
            }
            None => {}
        }
    }
}

fn reason(rows: &[&str]) -> Option<Reason> {
    static ISSUE: Pattern =
        Pattern::new(r"\.(?:swift|mm?):\d+(?::\d+)?: (?:error: (?:-\[.+?\]|\S+) : (.+)|(?:error: )?(.+))");
    rows.iter().enumerate().find_map(|(at, row)| Some(Reason::new(at, &ISSUE.captures::<2>(row)?.concat())))
}
