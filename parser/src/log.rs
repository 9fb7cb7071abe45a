//! An input that has been read.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use crate::compare::Contrast;
use crate::formats::{Notes, Role};
use crate::input::PartKind;
use crate::known::Known;
use crate::model::{Build, Choices, Finding, LineSpan, Notice, RowIndex, RuleEffects, Tests};
use crate::testing;
use crate::text::{LogText, ShownRow};

pub struct Log {
    /// The build as we rank it, whatever cause a sender has chosen.
    pub build: Build,
    pub text: Rc<LogText>,
    /// How it differs from the baseline, if it was read against one.
    pub contrast: Option<Contrast>,
    /// What the sender made of it, if it is from a saved page.
    pub received: Choices,
    pub(crate) known: Known,
    /// The command line that printed it, if we ran that.
    pub(crate) command: Option<String>,
    pub(crate) rule_effects: RuleEffects,
    /// Each part of the input, with its first row.
    pub(crate) parts: Vec<(PartKind, RowIndex)>,
    /// The notices that tell of the input rather than of its text.
    pub(crate) input_notices: Vec<Notice>,
    pub(crate) notes: Notes,
    pub(crate) tests: Vec<testing::Run>,
}

impl Log {
    /// The build to show. It leads with the cause that its sender chose.
    pub fn shown(&self) -> io::Result<Cow<'_, Build>> {
        self.leading_with(self.received.cause)
    }

    /// The build with `cause` as its first finding.
    pub fn leading_with(&self, cause: Option<LineSpan>) -> io::Result<Cow<'_, Build>> {
        let Some(cause) = cause else { return Ok(Cow::Borrowed(&self.build)) };
        let mut build = self.build.clone();
        self.lead(&mut build, cause)?;
        Ok(Cow::Owned(build))
    }

    /// The only parts of the build that [`Self::leading_with`] changes. This copies none of its steps.
    pub fn findings_leading_with(&self, cause: Option<LineSpan>) -> io::Result<(Vec<Finding>, Option<Tests>)> {
        let Build { findings, tests, runs, .. } = &self.build;
        let mut part =
            Build { findings: findings.clone(), tests: tests.clone(), runs: runs.clone(), ..Build::default() };
        if let Some(cause) = cause {
            self.lead(&mut part, cause)?;
        }
        Ok((part.findings, part.tests))
    }

    fn lead(&self, build: &mut Build, cause: LineSpan) -> io::Result<()> {
        build.lead_with(cause, self.text.excerpt(self.text.rows_of(cause, Build::MOST_CHOSEN_ROWS)?)?);
        Ok(())
    }

    /// The longest stretch of output of the test with this `name`. Bazel prints that far from the test's result.
    pub fn output_of_test(&self, name: &str) -> Option<Range<RowIndex>> {
        let records = self.tests.iter().flat_map(|run| &run.records).filter(|record| record.id.name == name);
        records.flat_map(|record| record.output.clone()).max_by_key(|rows| rows.end.since(rows.start))
    }

    /// Sets apart in `row` what the readers found to be no program's own message.
    pub fn set_apart(&self, row: &mut ShownRow) {
        let Some(note) = self.notes.from(row.place.index()).next().filter(|_| !self.build.is_document()) else {
            return;
        };
        row.is_quiet |= matches!(note.role, Role::Mark | Role::Echo);
        row.set_prefix_apart(note.body_start());
    }

    /// Each part of the input, with its rows.
    pub(crate) fn rows_of_parts(&self) -> impl Iterator<Item = (&PartKind, Range<RowIndex>)> {
        let ends = self.parts.iter().skip(1).map(|(_, first)| *first).chain([RowIndex(self.text.rows())]);
        self.parts.iter().zip(ends).map(|((kind, first), end)| (kind, *first..end))
    }
}
