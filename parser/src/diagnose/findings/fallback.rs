//! A failed build always has a finding. Where no row says why, it is the step that failed.

use std::io;

use crate::diagnose::rules::kinds::COMMAND_FAILED;
use crate::model::{Build, Finding, RowIndex, words};
use crate::run_marks;
use crate::text::LogText;

/// How many final rows of the failed step, or of the log, are searched for one that has text.
const LAST_ROWS: u64 = 50;

pub(crate) fn name_failed_step(build: &mut Build, text: &LogText) -> io::Result<()> {
    let step = build.steps.iter().rposition(|step| step.is_fatal());
    let end = step.map_or(RowIndex(build.source.rows), |step| build.steps[step].last.index() + 1);
    let rows = text.excerpt(end.back(LAST_ROWS)..end)?;
    // A mail that only links to its build holds no log. The headline says so, and the link is no finding.
    let is_pointer = |text: &str| build.job.url.as_ref().is_some_and(|url| text.contains(url));
    let last = rows.into_iter().rfind(|row| !row.text.trim().is_empty() && !row.text.starts_with(run_marks::PREFIX));
    let Some(mut row) = last.filter(|row| step.is_some() || !is_pointer(&row.text)) else { return Ok(()) };
    row.text = words::shorten(row.text.trim(), 400);
    let subject = step.map(|step| [Finding::SUBJECT_SEPARATOR, build.steps[step].title()].concat());
    build.findings.push(Finding {
        kind: COMMAND_FAILED.name.into(),
        title: COMMAND_FAILED.title.into(),
        summary: words::shorten(&row.text, 140) + &subject.unwrap_or_default(),
        rule: "failed-step".into(),
        step,
        reasons: vec!["The build failed here, and no line says why.".into()],
        tentative: true,
        ..Finding::quoting(&row, vec![row.clone()])
    });
    Ok(())
}
