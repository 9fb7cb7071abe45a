//! One failed test: the rows of its output, its reason and its place, and the finding that it makes.

use std::io;
use std::ops::Range;

use super::Material;
use super::rules::kinds;
use super::wording::headline::Headline;
use super::wording::location::{Location, source_url};
use super::wording::{blame, fingerprint, message};
use crate::limits;
use crate::model::{Build, ExcerptRow, FailedTest, Finding, RowIndex, key_of, merged, words};
use crate::testing::{AFTER_LOGGING, Reason, Record, Run, reason_in};

/// Of a long output, this many rows at each end are searched for the reason.
const ROWS_AT_EACH_END: u64 = 200;
/// A finding's excerpt has this many rows on either side of the reason, of at most `LONGEST_ROW` bytes.
const ROWS_AROUND: usize = 20;
const LONGEST_ROW: usize = 400;
/// Output that tests share is read whole for this many of them.
const WHOLE_COPIES: usize = 100;

/// A failed test, with its reason.
pub(super) struct Failure<'a> {
    pub run: &'a Run,
    pub record: &'a Record,
    /// A file that did not load gets a finding, but is listed only if its runner counts it.
    pub is_counted: bool,
    /// The name that is shown, which no other failed test of another scope has.
    pub name: String,
    pub reason: String,
    /// What else in its output tells this failure from another with the same reason.
    particulars: String,
    /// The row that gives the reason, or else the one that names the test.
    pub anchor: ExcerptRow,
    excerpt: Vec<ExcerptRow>,
    pub location: Option<Location>,
}

/// Reads the output of each failed test again. The log is read once, forwards, and a test's rows are dropped when it is
/// done.
pub(super) fn failures<'a>(material: &Material<'a>) -> io::Result<Vec<Failure<'a>>> {
    let listed =
        material.tests.iter().flat_map(|run| run.failed().map(move |(record, is_counted)| (run, record, is_counted)));
    let mut waiting: Vec<(&Run, &Record, bool, Vec<Range<RowIndex>>)> = listed
        .take(limits::FAILED_TESTS)
        .map(|(run, record, is_counted)| (run, record, is_counted, rows_to_read(record)))
        .collect();
    waiting.sort_by_key(|(.., rows)| rows.first().map(|rows| rows.start));
    // Tests that are stacked above one error share its rows. Past the first few, only the error's start is read.
    for stack in waiting.chunk_by_mut(|a, b| !a.1.output.is_empty() && a.1.output == b.1.output) {
        for (_, record, _, rows) in stack.iter_mut().skip(WHOLE_COPIES) {
            let end = record.output[0].start + ROWS_AROUND as u64;
            rows.retain(|rows| rows.start < end);
            rows.iter_mut().for_each(|rows| rows.end = rows.end.min(end));
        }
    }
    let mut wanted: Vec<(Range<RowIndex>, usize)> =
        waiting.iter().zip(0..).flat_map(|((.., rows), at)| rows.iter().map(move |rows| (rows.clone(), at))).collect();
    wanted.sort_by_key(|(rows, _)| rows.start);
    let (mut read, mut failures) = (vec![Vec::new(); waiting.len()], Vec::new());
    let (mut coming, mut open) = (wanted.iter().peekable(), Vec::new());
    for blocks in material.text.portions_of(&wanted.iter().map(|(rows, _)| rows.clone()).collect::<Vec<_>>()) {
        material.text.each_block(blocks, |rows| {
            let first = rows.iter().next().map_or(RowIndex(0), |row| row.place.index());
            for (row, note) in rows.iter().zip(material.notes.from(first)) {
                let index = row.place.index();
                open.extend(std::iter::from_fn(|| coming.next_if(|(rows, _)| rows.start <= index)));
                open.retain(|(rows, _)| index < rows.end);
                for &(_, at) in &open {
                    let (run, record, is_counted, own) = &waiting[*at];
                    if note.source == run.source || note.source == 0 {
                        let text = words::shorten(note.body(row.text), LONGEST_ROW);
                        read[*at].push(ExcerptRow { place: row.place, text });
                    }
                    if own.last().is_some_and(|last| last.end == index + 1) {
                        failures.push(Failure::of(run, record, *is_counted, std::mem::take(&mut read[*at])));
                    }
                }
            }
        })?;
    }
    failures.sort_by_key(|it| it.record.mentions.iter().min().copied());
    Ok(failures)
}

/// The rows that first name `record`, and both ends of the first parts of its output, in order and apart.
fn rows_to_read(record: &Record) -> Vec<Range<RowIndex>> {
    let ends = |rows: &Range<RowIndex>| {
        [
            rows.start..rows.end.min(rows.start + ROWS_AT_EACH_END),
            rows.start.max(rows.end.back(ROWS_AT_EACH_END))..rows.end,
        ]
    };
    let named = record.mentions.iter().take(2).map(|place| place.index()..place.index() + 1);
    merged(record.output.iter().take(ROWS_AT_EACH_END as usize).flat_map(ends).chain(named).collect())
}

impl<'a> Failure<'a> {
    fn of(run: &'a Run, record: &'a Record, is_counted: bool, rows: Vec<ExcerptRow>) -> Self {
        let is_output = |row: &&ExcerptRow| record.output.iter().any(|rows| rows.contains(&row.place.index()));
        let output: Vec<&ExcerptRow> = rows.iter().filter(is_output).collect();
        let texts: Vec<&str> = output.iter().map(|row| row.text.as_str()).collect();
        let (anchor, reason) = match reason_in(&texts, run) {
            Some(Reason { at, text }) => (Some(output[at]), text),
            None => (rows.iter().rfind(|row| record.mentions.contains(&row.place)), record.stated.clone()),
        };
        let anchor =
            anchor.cloned().unwrap_or_else(|| ExcerptRow { place: record.mentions[0], text: record.id.name.clone() });
        // The excerpt is the stretch of rows around the anchor.
        let stretch =
            rows.chunk_by(|a, b| b.place.row <= a.place.row + 3).find(|it| it.contains(&anchor)).unwrap_or_default();
        let at = stretch.iter().position(|row| *row == anchor).unwrap_or(0);
        let mut excerpt = stretch[at.saturating_sub(ROWS_AROUND)..stretch.len().min(at + ROWS_AROUND)].to_vec();
        while excerpt.pop_if(|row| row.text.trim().is_empty()).is_some() {}
        let tidied = message::tidy(&reason);
        Self {
            run,
            record,
            is_counted,
            name: record.id.name.clone(),
            reason: words::shorten(message::split_place(&tidied).1, 200),
            particulars: fingerprint::particulars(&texts),
            location: Location::in_rows(&rows, &anchor),
            excerpt: if excerpt.is_empty() { vec![anchor.clone()] } else { excerpt },
            anchor,
        }
    }

    /// Tests share a key if they failed for the same reason. If the reason is too plain to tell, they must also have
    /// failed at the same place, or be one test with different arguments.
    pub fn key(&self) -> String {
        let shape = fingerprint::shape(&self.reason);
        match &self.location {
            _ if self.reason.is_empty() || !fingerprint::is_bare(&self.reason) => shape,
            Some(location) => format!("{shape}\n{location}"),
            None => format!("{shape}\n{}", self.name.split(['[', '(']).next().unwrap_or_default()),
        }
    }

    pub fn as_test(&self) -> FailedTest {
        let suites = if self.record.suites == 0 { String::new() } else { self.record.suites.to_string() };
        FailedTest {
            name: self.name.clone(),
            output: self.anchor.place,
            report: self.record.report.clone(),
            id: self.record.id.to_string(),
            reason: key_of("reason", &(fingerprint::exact_shape(&self.reason) + &self.particulars + &suites)),
        }
    }

    /// Whether a rule's `finding` already gives this failure's reason and names its test.
    pub fn is_told_by(&self, finding: &Finding) -> bool {
        let (message, subject) = finding.summary_parts();
        let test = subject.and_then(|subject| subject.split(", ").next()).unwrap_or_default();
        // The test of a runner such as ctest is a program, and the finding may name the failed test within it.
        let is_inner =
            self.run.runs_programs() && !test.is_empty() && self.excerpt.iter().any(|row| row.text.contains(test));
        let names_it = (is_inner || fingerprint::overlap(test, &self.name) == 1.0) && !finding.tentative;
        let is_there = self.location.as_ref().is_none_or(|own| finding.file_line.is_none_or(|line| line == own.line));
        let lacks_nothing = is_there && !self.reason.contains(AFTER_LOGGING);
        names_it
            && lacks_nothing
            && self.record.has_row(finding.anchor.index())
            && fingerprint::overlap(message, &self.reason) == 1.0
    }

    /// This failure's finding, with the rank of the `ranked` one, and with its block if the reason stands there.
    pub fn in_place_of(&self, ranked: Finding, build: &Build) -> Finding {
        let Finding { reasons, consequence_of, first, last, excerpt, .. } = ranked;
        let own = Finding { reasons, consequence_of, ..self.as_finding(build) };
        let has_reason = excerpt.iter().any(|row| row.place == own.anchor);
        if has_reason { Finding { first, last, excerpt, ..own } } else { own }
    }

    /// A finding of this failure alone.
    pub fn as_finding(&self, build: &Build) -> Finding {
        let step = build.step_at(self.anchor.place.index());
        let found = self.location.clone().map(|it| it.resolved(self.anchor.place.index(), build));
        let location = found.as_ref().map(|it| it.within(build.checkout.as_deref()));
        let place = location.as_ref().filter(|it| !self.name.contains(&it.file)).map(Location::to_string);
        let headline = Headline { message: self.reason.clone(), test: Some(self.name.clone()), place };
        Finding {
            kind: kinds::TEST_FAILURE.name.into(),
            title: kinds::TEST_FAILURE.title.into(),
            summary: headline.line(),
            blame: blame::of_test(&self.reason),
            rule: self.run.runner_name().into(),
            step,
            reasons: vec!["The test runner says that this test failed.".into()],
            file_line: location.as_ref().map(|it| it.line),
            file: location.map(|it| it.file),
            source_url: found.and_then(|found| source_url(&found, step, build)),
            ..Finding::quoting(&self.anchor, self.excerpt.clone())
        }
    }
}
