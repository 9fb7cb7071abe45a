//! One run of one test runner, as its reader builds it up.

use std::ops::Range;

use foldhash::HashMap;

use super::counts::Counts;
use super::record::{Outcome, Record, TestId};
use super::runners::Runner;
use crate::limits;
use crate::model::{Place, RowIndex};

/// A test's output is followed for no more rows than this, unless its runner marks where it ends.
const LONGEST_OUTPUT: u64 = 3000;

pub(crate) struct Run {
    pub(super) runner: &'static Runner,
    /// Which of several interleaved programs printed it.
    pub source: u8,
    /// The first row by which its runner was recognised.
    pub began: RowIndex,
    pub records: Vec<Record>,
    /// The runner's own totals, and the rows that sum the run up.
    pub(super) totals: Option<Counts>,
    pub(super) totals_rows: Vec<RowIndex>,
    pub(super) seed: Option<String>,
    /// The runner gave up before it had run all its tests.
    pub was_cut_short: bool,
    /// Each package that has ended, and whether all its tests ran. Only a runner without totals has these.
    pub ended_scopes: Vec<(String, bool)>,
    /// The row that is being read.
    pub(super) place: Place,
    /// While this is set, the rows are what a test printed, and no other runner's.
    pub(super) encloses: bool,
    pub(super) is_over: bool,
    /// Whether tests that simply passed, or were skipped, get records too.
    lists_all: bool,
    /// The records whose output is being read, and the row that named the last of them.
    reading: Vec<usize>,
    reading_since: RowIndex,
    /// How many failed tests have no record, since there are too many.
    unlisted: u64,
    spare: Option<usize>,
    /// The latest record of each test that has failed.
    failed: HashMap<TestId, usize>,
}

impl Run {
    pub(super) fn new(runner: &'static Runner, source: u8, began: RowIndex, lists_all: bool) -> Self {
        let (records, totals, totals_rows, seed, place, encloses, is_over, reading, reading_since, failed) =
            Default::default();
        Self {
            runner,
            source,
            began,
            records,
            totals,
            totals_rows,
            seed,
            place,
            encloses,
            is_over,
            lists_all,
            unlisted: 0,
            spare: None,
            was_cut_short: false,
            ended_scopes: Vec::new(),
            reading,
            reading_since,
            failed,
        }
    }

    pub fn runner_name(&self) -> &'static str {
        self.runner.name
    }

    /// How many tests passed, failed, were skipped and were flaky. The runner's totals go before our records.
    pub fn counts(&self) -> Counts {
        let count = |test: fn(&Record) -> bool| self.records.iter().filter(|it| test(it)).count() as u64;
        let (named, flaky) = (count(Record::has_failed), count(|it| it.outcome == Outcome::Flaky));
        let mut counts = self.totals.unwrap_or_default();
        if counts.failed == 0 {
            counts.failed = named + self.unlisted;
        }
        // Most runners count a flaky test as passed.
        if counts.flaky == 0 {
            (counts.flaky, counts.passed) = (flaky, counts.passed.map(|passed| passed.saturating_sub(flaky)));
        }
        counts
    }

    pub fn advice(&self) -> Option<&'static str> {
        self.runner.advice
    }

    pub fn runs_programs(&self) -> bool {
        self.runner.runs_others
    }

    pub fn counts_by_scope(&self) -> bool {
        !self.ended_scopes.is_empty()
    }

    /// A row near its end.
    pub fn last_place(&self) -> Place {
        self.totals_rows.last().map_or(self.place, |row| Place { row: row.0, ..self.place })
    }

    /// The last row that sums it up or names a failed test.
    pub fn last_word(&self) -> RowIndex {
        let named = self.failed().flat_map(|(test, _)| &test.mentions).map(|place| place.index());
        named.chain(self.totals_rows.iter().copied()).max().unwrap_or_default()
    }

    pub fn has_totals(&self) -> bool {
        self.totals.is_some()
    }

    /// Whether `row` gives some of its totals, and those count a failure.
    pub fn counts_failure_around(&self, row: RowIndex) -> bool {
        self.totals.is_some_and(|totals| totals.failed > 0) && self.totals_rows.contains(&row)
    }

    /// The rows from its first failure to its end, if it names every failure that it counts.
    pub fn rows_of_failures(&self) -> Range<RowIndex> {
        let failed = self.records.iter().filter(|it| it.has_failed());
        let rows = failed.flat_map(|it| {
            it.mentions.iter().map(|place| place.index()).chain(it.output.iter().map(|rows| rows.start))
        });
        let rows: Vec<RowIndex> = rows.chain(self.totals_rows.iter().copied()).collect();
        let span = rows.iter().min().zip(rows.iter().max()).filter(|_| self.names_all());
        span.map(|(&first, &last)| first..last + 1).unwrap_or_default()
    }

    /// The rows that name the tests which failed as they were expected to, and those of their output.
    pub fn rows_of_expected_failures(&self) -> impl Iterator<Item = Range<RowIndex>> {
        self.records.iter().filter(|it| it.outcome == Outcome::Skipped).flat_map(|it| {
            it.mentions.iter().map(|place| place.index()..place.index() + 1).chain(it.output.iter().cloned())
        })
    }

    pub fn names_all(&self) -> bool {
        self.failed().count() as u64 >= self.counts().failed
    }

    /// The failed tests, each with whether the runner's total covers it.
    pub fn failed(&self) -> impl Iterator<Item = (&Record, bool)> {
        let (counted, having) =
            (self.counts().failed, |outcome| self.records.iter().filter(move |it| it.outcome == outcome));
        having(Outcome::Failed).chain(having(Outcome::FailedOutside)).zip(0..).map(move |(it, at)| (it, at < counted))
    }

    /// Records that a test has failed. This row names it, and the next ones are its output.
    pub(super) fn fail(&mut self, scope: &str, name: &str) -> &mut Record {
        self.reading.clear();
        self.fail_too(scope, name)
    }

    /// Does that for a test that shares its output with the one named before.
    pub(super) fn fail_too(&mut self, scope: &str, name: &str) -> &mut Record {
        let id = TestId::new(scope, name);
        // Past the limit, one spare record is written over again and again.
        if self.failed.len() < limits::FAILED_TESTS && self.records.len() < limits::STEPS {
            self.failed.insert(id.clone(), self.records.len());
        } else if self.spare.replace(self.records.len()) == Some(self.records.len() - 1) {
            self.unlisted += u64::from(self.records.pop().is_some_and(|it| it.has_failed()));
            self.spare = Some(self.records.len());
        }
        self.records.push(Record { id, ..Record::default() });
        self.read_too(self.records.len() - 1)
    }

    /// Does that for a test whose output began at `since`, and ends with this row.
    pub(super) fn fail_after(&mut self, scope: &str, name: &str, since: RowIndex) -> &mut Record {
        let row = self.row();
        self.fail(scope, name).output.push(since.max(row.back(LONGEST_OUTPUT))..row);
        let at = self.reading.pop().unwrap_or_default();
        &mut self.records[at]
    }

    /// Records a failure of a test that the runner may have named before, for another try or in another list.
    pub(super) fn fail_again(&mut self, scope: &str, name: &str) -> &mut Record {
        let Some(at) = self.find(scope, name) else { return self.fail(scope, name) };
        self.read(at)
    }

    /// Records that a test has passed. With `is_retry`, an earlier failure of it no longer counts.
    pub(super) fn pass(&mut self, scope: &str, name: &str, duration_ms: Option<u64>, is_retry: bool) {
        match is_retry.then(|| self.find(scope, name)) {
            Some(Some(at)) => self.records[at].outcome = Outcome::Flaky,
            Some(None) => self.fail(scope, name).outcome = Outcome::Flaky,
            None => self.list(scope, name, Outcome::Passed, duration_ms),
        }
        self.stop_reading();
    }

    pub(super) fn skip(&mut self, scope: &str, name: &str) {
        self.list(scope, name, Outcome::Skipped, None);
        self.stop_reading();
    }

    /// Records that a test has failed as it was expected to. This row names it, and the next ones are its output.
    pub(super) fn fail_as_expected(&mut self, scope: &str, name: &str) {
        self.fail(scope, name).outcome = Outcome::Skipped;
    }

    /// Whether a reader has to take apart the rows of tests that simply passed.
    pub(super) fn lists_all(&self) -> bool {
        self.lists_all
    }

    pub(super) fn find(&self, scope: &str, name: &str) -> Option<usize> {
        if self.failed.is_empty() { None } else { self.failed.get(&TestId::new(scope, name)).copied() }
    }

    /// This row names the test at `index` again, and the next ones are its output.
    pub(super) fn read(&mut self, index: usize) -> &mut Record {
        self.reading.clear();
        self.read_too(index)
    }

    /// This row names the test at `index` again, and no output follows.
    pub(super) fn mention(&mut self, index: usize) -> &mut Record {
        self.reading.clear();
        self.records[index].mentions.push(self.place);
        &mut self.records[index]
    }

    /// This row is a further line of the last record's name.
    pub(super) fn continue_name(&mut self, line: &str) {
        self.reading_since = self.row();
        if let Some(record) = self.records.last_mut() {
            record.id.name.extend(["\n", line]);
        }
    }

    pub(super) fn stop_reading(&mut self) {
        self.reading.clear();
    }

    pub(super) fn is_reading(&self) -> bool {
        !self.reading.is_empty()
    }

    pub(super) fn row(&self) -> RowIndex {
        self.place.index()
    }

    /// Adds the totals that this row gives.
    pub(super) fn count(&mut self, counts: Counts) {
        self.totals = Some(self.totals.map_or(counts.completed(), |so_far| so_far.plus(counts.completed())));
        self.totals_rows.push(self.row());
        self.stop_reading();
    }

    /// The row gives the totals, and is the run's last.
    pub(super) fn end_with(&mut self, line: &str) {
        self.count(Counts::of(line));
        self.is_over = true;
    }

    /// Gives the row that the reader has just seen to the tests whose output it is.
    pub(super) fn take_row(&mut self) {
        let row = self.row();
        if row.since(self.reading_since) > LONGEST_OUTPUT && !self.encloses {
            self.reading.clear();
        }
        for &at in self.reading.iter().filter(|_| row > self.reading_since) {
            self.records[at].add_output(row);
        }
    }

    /// Where more failures are named than counted, equal names are one test's attempts or errors.
    pub(super) fn fit_to_totals(&mut self) {
        let counted = self.totals.map_or(0, |totals| totals.failed as usize);
        let named = self.records.iter().filter(|it| it.outcome == Outcome::Failed).count();
        if counted == 0 || named <= counted {
            return;
        }
        let (mut surplus, mut first) = (named - counted, HashMap::default());
        for record in std::mem::take(&mut self.records) {
            match first.get(&record.id).filter(|_| surplus > 0 && record.has_failed()) {
                Some(&at) => {
                    surplus -= 1;
                    Record::absorb(&mut self.records[at], record);
                }
                None => {
                    first.extend(record.has_failed().then(|| (record.id.clone(), self.records.len())));
                    self.records.push(record);
                }
            }
        }
    }

    /// Frees what only its reader needed. A long log has thousands of runs.
    pub(super) fn shrink(&mut self) {
        (self.failed, self.reading) = Default::default();
        self.records.shrink_to_fit();
    }

    fn read_too(&mut self, index: usize) -> &mut Record {
        self.reading.push(index);
        self.reading_since = self.row();
        self.records[index].mentions.push(self.place);
        &mut self.records[index]
    }

    fn list(&mut self, scope: &str, name: &str, outcome: Outcome, duration_ms: Option<u64>) {
        if self.lists_all && self.records.len() < limits::STEPS {
            self.records.push(Record { id: TestId::new(scope, name), outcome, duration_ms, ..Record::default() });
        }
    }
}
