//! The rows that a link may hold, read back from the log and redacted.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use super::{Digest, Omitted, ShareOptions};
use crate::model::{Build, ExcerptRow, LineSpan, RowIndex, words};
use crate::redact::Redactor;
use crate::text::LogText;

/// `CONTEXT_ROWS` are read on either side of the cause, and at most `SELECTED_ROWS` of the sender's selection.
const CONTEXT_ROWS: u64 = 400;
const SELECTED_ROWS: u64 = 2000;
/// A row in a link has at most this many bytes.
const LONGEST_ROW: usize = 500;

/// Where the rows of a build are.
#[derive(Clone, Copy)]
pub(crate) enum RowSource<'a> {
    Log(&'a LogText),
    Digest(&'a Digest),
}

pub(super) struct RedactedRows {
    pub selected: Vec<ExcerptRow>,
    /// These are the rows around the selection, or else around the cause.
    pub context: Vec<ExcerptRow>,
    /// This is the redacted text of those rows, and of the rows of every finding.
    pub texts: BTreeMap<RowIndex, String>,
    /// What the build already lacks, if it is from a link.
    pub omitted: Omitted,
}

impl RedactedRows {
    pub fn read(source: RowSource, build: &Build, options: &ShareOptions, redactor: &Redactor) -> io::Result<Self> {
        let selection = options.choices.selection.map(|span| source.range_of(span, u64::from(u32::MAX))).transpose()?;
        let cause = build.findings.first().map(|cause| cause.anchor.index());
        let centre = selection.as_ref().map(|rows| rows.start).or(cause).unwrap_or(RowIndex(build.source.rows));
        let around =
            if build.is_document() { centre..centre } else { centre.back(CONTEXT_ROWS)..centre + CONTEXT_ROWS };
        let (selection, mut selected) = (selection.unwrap_or_default(), Vec::new());
        let all = selection.start.0..selection.end.0;
        for rows in options.shown_rows.as_deref().unwrap_or(std::slice::from_ref(&all)) {
            let room = SELECTED_ROWS - selected.len() as u64;
            selected
                .extend(source.redacted(RowIndex(rows.start)..RowIndex(rows.end.min(rows.start + room)), redactor)?);
        }
        let mut context = source.redacted(around, redactor)?;
        context.retain(|row| options.shown_rows.is_none() || !selection.contains(&row.place.index()));

        let mut texts: BTreeMap<RowIndex, String> =
            selected.iter().chain(&context).map(|row| (row.place.index(), row.text.clone())).collect();
        let mut excerpts: Vec<&ExcerptRow> = build.findings.iter().flat_map(|finding| &finding.excerpt).collect();
        // A text that is unpacked again can only be read forwards cheaply.
        excerpts.sort_by_key(|row| row.place);
        // An excerpt's text lacks the prefixes of the tools around it, so it is shorter and replaces the full row's.
        for row in excerpts {
            let text = match source {
                RowSource::Log(log) => redactor.excerpt(log, row)?,
                RowSource::Digest(_) => redactor.text(&row.text),
            };
            texts.insert(row.place.index(), text);
        }
        for text in texts.values_mut() {
            *text = words::shorten(text, LONGEST_ROW).replace('\n', " ");
        }
        let omitted = if let RowSource::Digest(digest) = source { digest.omitted } else { Omitted::default() };
        Ok(Self { selected, context, texts, omitted })
    }
}

impl RowSource<'_> {
    /// The first `most` rows of `span`.
    pub(super) fn range_of(self, span: LineSpan, most: u64) -> io::Result<Range<RowIndex>> {
        match self {
            Self::Log(log) => log.rows_of(span, most),
            Self::Digest(digest) => {
                let rows: Vec<RowIndex> =
                    digest.texts_in(span).take(most as usize).map(|row| row.place.index()).collect();
                Ok(rows.first().zip(rows.last()).map(|(&first, &last)| first..last + 1).unwrap_or_default())
            }
        }
    }

    pub(super) fn redacted(self, wanted: Range<RowIndex>, redactor: &Redactor) -> io::Result<Vec<ExcerptRow>> {
        match self {
            Self::Log(log) => redactor.rows(log, wanted),
            Self::Digest(digest) => {
                let rows = digest.texts().filter(|row| wanted.contains(&row.place.index()));
                Ok(rows.map(|row| ExcerptRow { place: row.place, text: redactor.text(&row.text) }).collect())
            }
        }
    }
}
