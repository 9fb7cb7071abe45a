//! GoogleTest.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    reason,
    ..Runner::new::<GoogleTest>("googletest", &["^[ RUN      ] ", "^[  FAILED  ] ", "^[  PASSED  ] "], |_| true)
};

#[derive(Default)]
struct GoogleTest {
    running: Option<(String, RowIndex)>,
}

impl Reader for GoogleTest {
    fn row(&mut self, row: &str, run: &mut Run) {
        static MARK: Pattern =
            Pattern::new(r"\[ +(RUN|OK|FAILED|SKIPPED|PASSED) +\] (?:(\d+) tests?\b|([^\s,]+).*?(?:\((\d+ ms)\))?$)");
        let Some([word, count, name, took]) = captures_if(row.contains(" ] "), &MARK, row) else {
            run.is_over = run.has_totals();
            return;
        };
        match (word, count.parse::<u64>(), self.running.take()) {
            ("PASSED", Ok(count), _) => run.count(Counts { passed: Some(count), ..Counts::default() }),
            ("SKIPPED", Ok(skipped), _) => run.count(Counts { skipped, ..Counts::default() }),
            ("FAILED", Ok(failed), _) => run.count(Counts { failed, ..Counts::default() }),
            ("RUN", ..) => self.running = Some((name.into(), run.row() + 1)),
            ("OK", ..) => run.pass("", name, time::duration(took), false),
            ("FAILED", _, Some((_, since))) => run.fail_after("", name, since).duration_ms = time::duration(took),
            ("FAILED", ..) => {
                run.fail_again("", name);
                run.stop_reading();
            }
            _ => {}
        }
    }
}

fn reason(rows: &[&str]) -> Option<Reason> {
    static FAILURE: Pattern = Pattern::new(r"^\s*(?:unknown file|\S+:\d+): Failure$");
    let at = rows.iter().position(|row| FAILURE.is_match(row))? + 1;
    let said = rows[at..]
        .iter()
        .map(|row| row.trim())
        .take_while(|row| !row.is_empty() && !row.starts_with('[') && !FAILURE.is_match(row));
    let said: Vec<&str> = said.filter(|row| *row != "Failed").take(6).collect();
    (!said.is_empty()).then(|| Reason::new(at, &said.join(" ")))
}
