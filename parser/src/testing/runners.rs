//! The lines in which test runners count their tests.

use super::rerun::Style;
use crate::text::Pattern;

pub(super) struct Runner {
    pub name: &'static str,
    /// The line starts with one of these, as `text::Scanner` reads them.
    pub cues: &'static [&'static str],
    pub line: Pattern,
    pub rerun: Option<Style>,
    /// The runner, or a script around it, may print the line of one run several times.
    pub repeats: bool,
    /// The line gives only the number of tests, and the result follows.
    pub only_totals: bool,
}

const fn runner(name: &'static str, cues: &'static [&'static str], line: Pattern, rerun: Option<Style>) -> Runner {
    Runner { name, cues, line, rerun, repeats: true, only_totals: false }
}

/// Describes a runner that prints a line for each package or file. Two equal lines are then no repeat.
const fn of_parts(name: &'static str, cues: &'static [&'static str], line: Pattern, rerun: Option<Style>) -> Runner {
    let mut runner = runner(name, cues, line, rerun);
    runner.repeats = false;
    runner
}

const fn total(name: &'static str, cues: &'static [&'static str], line: Pattern) -> Runner {
    let mut runner = runner(name, cues, line, None);
    runner.only_totals = true;
    runner
}

#[rustfmt::skip]
pub(super) static RUNNERS: [Runner; 24] = [
    runner("pytest", &["^=", "^0 "], Pattern::new(r"^(?:=+ )?\d+ (?:failed|passed|errors?|skipped)\b.* in [\d.]+(?:s| seconds)"), Some(Style::Pytest)),
    total("unittest", &["^Ran 0 test"], Pattern::new(r"^Ran \d+ tests? in [\d.]+s$")),
    runner("unittest", &["^FAILED (", "^OK"], Pattern::new(r"^(?:OK|(?:FAILED|OK) \([a-zA-Z ]+=\d+.*\))$"), Some(Style::Unittest)),
    of_parts("libtest", &["^test result: "], Pattern::new(r"^test result: \w+\. \d+ passed"), Some(Style::Cargo)),
    runner("nextest", &["^Summary ["], Pattern::new(r"^Summary \[.*\] \d+(?:/\d+)? tests? run: "), Some(Style::Nextest)),
    runner("jest", &["^Tests: "], Pattern::new(r"^Tests: +\d+ \w+, .*total$"), Some(Style::Jest)),
    runner("vitest", &["^Tests  "], Pattern::new(r"^Tests  +\d+ \w+.* \(\d+\)$"), Some(Style::Vitest)),
    // Mocha, Cypress, Playwright and Bun have a row for each number.
    of_parts("mocha", &["^0 "], Pattern::new(r"^\d+ (?:(?:passing|passed) \([\d.]+ ?\w+\)|failing|pending|failed|flaky|skipped|pass|fail|skip)$"), None),
    runner("node", &["^# fail ", "^# pass ", "^ℹ fail ", "^ℹ pass "], Pattern::new(r"^(?:#|ℹ) (?:fail|pass) +\d+$"), None),
    runner("rspec", &["^0 "], Pattern::new(r"^\d+ (?:example|spec)s?, \d+ failures?(?:, \d+ pending(?: specs?)?)?(?:$|, \d+ errors? occ)"), Some(Style::Printed("--seed"))),
    runner("minitest", &["^0 "], Pattern::new(r"^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors"), Some(Style::Printed("--seed"))),
    runner("exunit", &["^0 "], Pattern::new(r"^(?:\d+ (?:doctest|test|propert|scenario|feature)\w*, )+\d+ failures?\b"), None),
    runner("phpunit", &["^Tests: ", "^OK ("], Pattern::new(r"^Tests: \d+, Assertions: |^OK \(\d+ tests?, "), Some(Style::Phpunit)),
    runner("pest", &["^Tests: "], Pattern::new(r"^Tests: +\d+ \w+.*\(\d+ assertions\)$"), None),
    of_parts("surefire", &["^Tests run: ", "^[ERROR] Tests run", "^[INFO] Tests run", "^[WARNING] Tests run"], Pattern::new(r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$"), Some(Style::Maven)),
    runner("gradle", &["^0 "], Pattern::new(r"^\d+ tests? completed, \d+ failed"), None),
    of_parts("scalatest", &["^[info] Tests: ", "^Tests: "], Pattern::new(r"Tests: succeeded \d+, failed \d+"), None),
    of_parts("vstest", &["^Failed!", "^Passed!"], Pattern::new(r"^\w+! +- Failed: +\d+, Passed: "), Some(Style::Dotnet)),
    runner("dotnet", &["^Test summary: "], Pattern::new(r"^Test summary: total: \d+, failed: \d+"), Some(Style::Dotnet)),
    runner("xctest", &["^Executed 0 test"], Pattern::new(r"^Executed \d+ tests?, with (?:\d+ tests? skipped and )?[1-9]\d* failures? "), None),
    runner("googletest", &["^0 FAILED TEST"], Pattern::new(r"^\d+ FAILED TESTS?$"), None),
    runner("ctest", &["^0% tests passed"], Pattern::new(r"^\d+% tests passed, \d+ tests? failed out of "), None),
    runner("ginkgo", &["^FAIL! -- ", "^SUCCESS! -- "], Pattern::new(r"^\w+! -- \d+ Passed \| \d+ Failed"), None),
    // This is the last line of our own text for a JUnit or TRX report.
    runner("report", &["^Tests reported: "], Pattern::new(r"^Tests reported: \d+ passed, "), None),
];
