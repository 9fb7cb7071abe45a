//! GoogleTest.

use super::*;

pub(super) static RUNNER: Runner = Runner {
    reason,
    ..Runner::new::<GoogleTest>("googletest", &["^[ RUN      ] ", "^[  FAILED  ] ", "^[  PASSED  ] "], |_| true)
};

const LONGEST_MARK: usize = 11;

#[derive(Default)]
struct GoogleTest {
    running: Option<(String, RowIndex)>,
}

impl Reader for GoogleTest {
    fn row(&mut self, row: &str, run: &mut Run) {
        let Some((word, rest)) = mark_in(row) else {
            run.is_over = run.has_totals();
            return;
        };
        let name = rest.split([' ', ',']).next().unwrap_or_default();
        let count = name.parse::<u64>().ok().filter(|_| rest[name.len()..].starts_with(" test"));
        let took = || time::duration(rest.strip_suffix(" ms)").and(rest.rsplit_once('('))?.1.trim_end_matches(')'));
        match (word, count, self.running.take()) {
            ("PASSED", Some(count), _) => run.count(Counts { passed: Some(count), ..Counts::default() }),
            ("SKIPPED", Some(skipped), _) => run.count(Counts { skipped, ..Counts::default() }),
            ("FAILED", Some(failed), _) => run.count(Counts { failed, ..Counts::default() }),
            ("RUN", ..) => self.running = Some((name.into(), run.row() + 1)),
            ("OK", ..) => run.pass("", name, took(), false),
            ("FAILED", _, Some((_, since))) => run.fail_after("", name, since).duration_ms = took(),
            ("FAILED", ..) => {
                run.fail_again("", name);
                run.stop_reading();
            }
            _ => {}
        }
    }
}

/// The word of a mark such as `[  FAILED  ]`, and what follows it. A test's own output may stand before it.
fn mark_in(row: &str) -> Option<(&str, &str)> {
    row.match_indices(']').find_map(|(end, _)| {
        let (word, rest) =
            (row.get(end.saturating_sub(LONGEST_MARK)..end)?.rsplit_once('[')?.1, row[end + 1..].strip_prefix(' ')?);
        let is_known = word.ends_with(' ') && matches!(word.trim(), "RUN" | "OK" | "FAILED" | "SKIPPED" | "PASSED");
        is_known.then(|| (word.trim(), rest))
    })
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
