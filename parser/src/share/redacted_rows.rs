//! The rows that a link may hold, read back from the log and redacted.

use std::collections::BTreeMap;

use super::ShareOptions;
use crate::Error;
use crate::load::Log;
use crate::model::{Build, ExcerptRow, RowIndex, words};
use crate::redact::{Redactor, replace};

/// `CONTEXT_ROWS` are read on either side of the cause, and at most `SELECTED_ROWS` of the sender's selection.
const CONTEXT_ROWS: u64 = 400;
const SELECTED_ROWS: u64 = 2000;
/// A row in a link has at most this many bytes.
const LONGEST_ROW: usize = 500;

pub(super) struct RedactedRows {
    pub selected: Vec<ExcerptRow>,
    /// These are the rows around the selection, or else around the cause.
    pub context: Vec<ExcerptRow>,
    /// This is the redacted text of those rows, and of the rows of every finding.
    pub texts: BTreeMap<RowIndex, String>,
}

impl RedactedRows {
    /// Reads and redacts the rows. `build` is that of `log`, perhaps with the sender's choice as its first finding.
    pub fn read(log: &Log, build: &Build, options: &ShareOptions, redactor: &Redactor) -> Result<Self, Error> {
        let selection = options.selection.map(|(first, last)| (first.index(), last.index()));
        let selected = selection.map(|(first, last)| first..(last + 1).min(first + SELECTED_ROWS)).unwrap_or_default();
        let cause = build.findings.first().map(|cause| cause.anchor.index());
        let centre = selection.map(|(first, _)| first).or(cause).unwrap_or(RowIndex(log.text.rows()));
        let around =
            if build.is_document() { centre..centre } else { centre.back(CONTEXT_ROWS)..centre + CONTEXT_ROWS };
        let (selected, context) = (log.text.excerpt(selected)?, log.text.excerpt(around)?);

        let mut texts = BTreeMap::new();
        for row in selected.iter().chain(&context) {
            texts.insert(row.place.index(), replace(&row.text, redactor.find_in_row(row.place.index(), &row.text)));
        }
        // An excerpt's text lacks the prefixes of the tools around it, so it is shorter and replaces the full row's.
        for row in redactor.excerpts(&log.text, build.findings.iter().flat_map(|finding| &finding.excerpt))? {
            texts.insert(row.place.index(), row.text);
        }
        for text in texts.values_mut() {
            *text = words::shorten(text, LONGEST_ROW).replace('\n', " ");
        }
        Ok(Self { selected, context, texts })
    }
}
