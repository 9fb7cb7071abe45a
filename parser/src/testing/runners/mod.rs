//! All that whyred knows of each runner's tests: how it names and counts them, where it says why one failed, and how it
//! runs some of them again. To add a runner, add its file to [`ALL`], and its logs to `tests/fixtures/runners`.

mod bazel;
mod ctest;
mod dotnet;
mod go;
mod googletest;
mod gradle;
mod jest;
mod libtest;
mod minitest;
mod mocha;
mod nextest;
mod node;
mod phpunit;
mod plain;
mod playwright;
mod pytest;
mod report;
mod rspec;
mod surefire;
mod swift;
mod tap;
mod unittest;
mod vitest;

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::counts::Counts;
use super::reason::{AFTER_LOGGING, Reason, is_statement, of_any_program};
use super::record::{Outcome, Record};
use super::rerun::{Command, any_of, distinct, literal};
use super::run::Run;
use crate::model::{Place, RowIndex};
use crate::text::{Pattern, time};

pub(super) static ALL: [&Runner; 28] = [
    &pytest::RUNNER,
    &unittest::RUNNER,
    &libtest::RUNNER,
    &nextest::RUNNER,
    &googletest::RUNNER,
    &go::RUNNER,
    &ctest::RUNNER,
    &jest::RUNNER,
    &vitest::RUNNER,
    &mocha::RUNNER,
    &node::RUNNER,
    &tap::RUNNER,
    &playwright::RUNNER,
    &rspec::RUNNER,
    &minitest::RUNNER,
    &phpunit::RUNNER,
    &surefire::RUNNER,
    &gradle::RUNNER,
    &dotnet::RUNNER,
    &swift::XCTEST,
    &swift::TESTING,
    &bazel::RUNNER,
    &report::RUNNER,
    &plain::PEST,
    &plain::EXUNIT,
    &plain::SCALATEST,
    &plain::GINKGO,
    &plain::BUN,
];

/// This stands for whichever runner a host's own marks tell of.
pub(super) static OF_STEPS: Runner =
    Runner { runs_others: true, reason: reason_in_mark, ..Runner::new::<bazel::Bazel>("host", &[], |_| false) };

fn reason_in_mark(rows: &[&str]) -> Option<Reason> {
    static MESSAGE: Pattern = Pattern::new(r"##teamcity\[testFailed .*?\bmessage='((?:\|.|[^'|])+)'");
    let unescaped = |[text]: [&str; 1]| text.split("|n").next().unwrap_or(text).replace('|', "");
    rows.iter().enumerate().find_map(|(at, row)| Some(Reason::new(at, &unescaped(MESSAGE.captures(row)?))))
}

pub(crate) struct Runner {
    pub name: &'static str,
    /// A row may start a run if it starts with one of `cues`, as `text::Scanner` reads them, or ends with one of
    /// `endings`. It does so if `starts` agrees.
    pub cues: &'static [&'static str],
    pub endings: &'static [&'static str],
    pub starts: fn(&str) -> bool,
    pub reader: fn() -> Box<dyn Reader>,
    /// Finds the reason in a test's output, if that is not simply its first statement. It gives `None` for output that
    /// is not of this runner's language.
    pub reason: fn(&[&str]) -> Option<Reason>,
    /// Its tests are other programs, whose output may be that of any runner.
    pub runs_others: bool,
    /// What to do about a failed test of which the log has no output.
    pub advice: Option<&'static str>,
    /// The command that runs these failed tests, with the run's seed.
    pub(super) rerun: fn(&[&Record], Option<&str>) -> Option<Command>,
}

pub(crate) trait Reader {
    /// Takes each row from the one that started the run, until it says that the run is over.
    fn row(&mut self, row: &str, run: &mut Run);

    fn finish(&mut self, _: &mut Run) {}
}

impl Runner {
    const fn new<R: Reader + Default + 'static>(
        name: &'static str,
        cues: &'static [&'static str],
        starts: fn(&str) -> bool,
    ) -> Self {
        let reader = || Box::<R>::default() as Box<dyn Reader>;
        Self {
            name,
            cues,
            endings: &[],
            starts,
            reader,
            reason: |_| None,
            runs_others: false,
            advice: None,
            rerun: |_, _| None,
        }
    }
}

/// The groups of `pattern` in `text`. Most rows fail the cheap test `may_match`, which spares them the pattern.
fn captures_if<'a, const N: usize>(may_match: bool, pattern: &Pattern, text: &'a str) -> Option<[&'a str; N]> {
    may_match.then(|| pattern.captures(text)).flatten()
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn names<'a>(tests: &'a [&Record]) -> impl Iterator<Item = &'a str> {
    tests.iter().map(|test| test.id.name.as_str())
}

fn scopes<'a>(tests: &'a [&Record]) -> impl Iterator<Item = &'a str> {
    tests.iter().map(|test| test.id.scope.as_str())
}

fn selectors<'a>(tests: &'a [&Record]) -> impl Iterator<Item = &'a str> {
    tests.iter().map(|test| test.selector.as_str())
}
