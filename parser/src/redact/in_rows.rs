//! Redacts the rows of the log that was surveyed. A long line is cut into rows, and a cut may fall within a secret.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use super::{Redactor, replace};
use crate::limits;
use crate::model::{ExcerptRow, RowIndex};
use crate::text::LogText;

/// A redactor for some of the log's rows.
pub(crate) struct RowRedactor<'a> {
    pub redactor: &'a Redactor<'a>,
    /// The two parts of each secret that lies across a cut.
    at_cuts: BTreeMap<RowIndex, Vec<Range<usize>>>,
}

impl<'a> RowRedactor<'a> {
    pub fn new(redactor: &'a Redactor<'a>, log: &LogText, wanted: Range<RowIndex>) -> io::Result<Self> {
        let cuts = redactor.secrets.cuts.iter().filter(|&&cut| wanted.start <= cut && cut <= wanted.end);
        let pairs: Vec<Range<RowIndex>> = cuts.map(|&cut| cut.back(1)..cut + 1).collect();
        let (mut own, mut previous) = (Self { redactor, at_cuts: BTreeMap::new() }, String::new());
        for blocks in log.portions_of(&pairs) {
            log.each_block(blocks, |rows| {
                for row in rows.iter() {
                    if row.continues {
                        own.find_across(&previous, row.place.index(), row.text);
                    }
                    row.text.clone_into(&mut previous);
                }
            })?;
        }
        Ok(own)
    }

    /// The ranges to redact in `text`, which is all the text of `row`.
    pub fn find(&self, row: RowIndex, text: &str) -> Vec<Range<usize>> {
        let mut found = self.placed(row);
        found.retain(|range| text.get(range.clone()).is_some());
        self.redactor.find_known(text, &mut found);
        found
    }

    /// The secrets of `row` that only its neighbours give away.
    fn placed(&self, row: RowIndex) -> Vec<Range<usize>> {
        self.redactor.secrets.places_in(row).chain(self.at_cuts.get(&row).into_iter().flatten().cloned()).collect()
    }

    fn find_across(&mut self, before: &str, row: RowIndex, after: &str) {
        let start = before.floor_char_boundary(before.len().saturating_sub(limits::SECRET_BYTES));
        let joined = [&before[start..], &after[..after.floor_char_boundary(limits::SECRET_BYTES)]].concat();
        let (cut, mut found) = (before.len() - start, Vec::new());
        self.redactor.find_known(&joined, &mut found);
        for secret in found.into_iter().filter(|secret| secret.start < cut && cut < secret.end) {
            self.at_cuts.entry(row.back(1)).or_default().push(start + secret.start..before.len());
            self.at_cuts.entry(row).or_default().push(0..secret.end - cut);
        }
    }
}

impl Redactor<'_> {
    /// The `wanted` rows of `log`, redacted.
    pub(crate) fn rows(&self, log: &LogText, wanted: Range<RowIndex>) -> io::Result<Vec<ExcerptRow>> {
        let within = RowRedactor::new(self, log, wanted.clone())?;
        let mut rows = log.excerpt(wanted)?;
        for row in &mut rows {
            row.text = replace(&row.text, within.find(row.place.index(), &row.text));
        }
        Ok(rows)
    }

    /// Redacts a `row` of a finding in `log`. It holds only part of its row's text, so the secrets that were found in
    /// the whole row are taken out too.
    pub(crate) fn excerpt(&self, log: &LogText, row: &ExcerptRow) -> io::Result<String> {
        let (index, mut found) = (row.place.index(), self.find(&row.text));
        let placed = RowRedactor::new(self, log, index..index + 1)?.placed(index);
        if !placed.is_empty() {
            let whole = log.excerpt(index..index + 1)?.pop().unwrap_or_default().text;
            if let Some(start) = whole.find(row.text.trim_end_matches('…')) {
                let within = |at: usize| row.text.floor_char_boundary(at.saturating_sub(start));
                found.extend(placed.iter().map(|place| within(place.start)..within(place.end)));
            }
        }
        Ok(replace(&row.text, found))
    }
}
