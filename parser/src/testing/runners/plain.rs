//! Runners of which it is enough to know two rows: the one that names a failed test, and the one with the totals.

use super::*;

pub(super) static PEST: Runner = plain::<0>("pest", &["^FAILED ", "^Tests: "], &[]);
pub(super) static EXUNIT: Runner =
    plain::<1>("exunit", &["^0) ", "^0 test", "^0 doctest", "^0 propert", "^0 scenario", "^0 feature"], &[]);
pub(super) static SCALATEST: Runner = plain::<2>("scalatest", &["^[info] Tests: ", "^Tests: "], &["*** FAILED ***"]);
pub(super) static GINKGO: Runner = plain::<3>("ginkgo", &["^[FAIL] ", "^[Fail] ", "^FAIL! -- ", "^SUCCESS! -- "], &[]);
pub(super) static BUN: Runner =
    Runner { reason: reason_of_bun, runs_others: true, ..plain::<4>("bun", &["^(fail) ", "^0 fail"], &[]) };

struct Rows {
    /// Its groups are the test's name.
    failure: Pattern,
    totals: Pattern,
    /// Whether the test's output stands above its name, rather than below.
    is_output_above: bool,
}

static ROWS: [Rows; 5] = [
    rows(
        Pattern::new(r"^FAILED +([\w\\]+ > .+?)(?: {2,}\S+)?$"),
        Pattern::new(r"^Tests: +\d+ \w+.*\(\d+ assertions\)$"),
    ),
    rows(
        Pattern::new(r"^\d+\) ((?:test|doctest|property|feature|scenario) .+ \([\w.]+\))$"),
        Pattern::new(r"^(?:\d+ (?:doctest|test|propert|scenario|feature)\w*, )+\d+ failures?\b"),
    ),
    rows(
        Pattern::new(r"^(?:\[info\] )? *(?:- )?(.+) \*\*\* FAILED \*\*\*"),
        Pattern::new(r"Tests: succeeded \d+, failed \d+"),
    ),
    rows(Pattern::new(r"^\[(?:FAIL|Fail)\] (.+)"), Pattern::new(r"^\w+! -- \d+ Passed \| \d+ Failed")),
    Rows {
        failure: Pattern::new(r"^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$"),
        totals: Pattern::new(r"^\d+ fail$"),
        is_output_above: true,
    },
];

const fn rows(failure: Pattern, totals: Pattern) -> Rows {
    Rows { failure, totals, is_output_above: false }
}

const fn plain<const AT: usize>(
    name: &'static str,
    cues: &'static [&'static str],
    endings: &'static [&'static str],
) -> Runner {
    Runner {
        endings,
        ..Runner::new::<Plain<AT>>(name, cues, |row| ROWS[AT].failure.is_match(row) || ROWS[AT].totals.is_match(row))
    }
}

/// Reads the runner at `AT` of [`ROWS`].
#[derive(Default)]
struct Plain<const AT: usize> {
    since: RowIndex,
}

impl<const AT: usize> Reader for Plain<AT> {
    fn row(&mut self, row: &str, run: &mut Run) {
        let (row, rows) = (row.trim_start(), &ROWS[AT]);
        match rows.failure.captures(row) {
            Some([name]) if rows.is_output_above => _ = run.fail_after("", name, self.since.max(run.row().back(30))),
            Some([name]) => _ = run.fail("", name),
            None if rows.totals.is_match(row) => return run.end_with(row),
            None if !row.starts_with("(pass) ") => return,
            None => {}
        }
        self.since = run.row() + 1;
    }
}

/// Bun quotes the source above the error, and what a test printed stands above both.
fn reason_of_bun(rows: &[&str]) -> Option<Reason> {
    static ERROR: Pattern = Pattern::new(r"^(?:error|\w*Error): ");
    let is_bun = rows.iter().any(|row| row.trim() == "^" || row.contains("at <anonymous> ("));
    let at = rows.iter().position(|row| ERROR.is_match(row)).filter(|_| is_bun)?;
    Some(Reason::new(at, rows[at].trim_start_matches("error: ")).completed(rows))
}
