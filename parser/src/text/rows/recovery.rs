//! Finds the rows in a line whose line breaks were turned into spaces.

use std::ops::Range;

use regex::bytes::Regex;

use crate::text::scanning::pattern::compile;

/// The marks of all formats that tell where a row starts or ends.
pub(crate) struct Recovery {
    starts: Regex,
    ends: Regex,
}

impl Recovery {
    pub fn new(starts: &[&str], ends: &[&str]) -> Self {
        Self {
            starts: compile(&format!(" (?:{})", starts.join("|"))),
            ends: compile(&format!("(?:{}) ", ends.join("|"))),
        }
    }

    /// The rows of `line`, without the spaces that stand for line breaks.
    pub(crate) fn rows(&self, line: &[u8]) -> Vec<Range<usize>> {
        let mut breaks = Vec::new();
        // A match may end in the space that the next one starts with.
        let mut from = 0;
        while let Some(found) = self.starts.find_at(line, from) {
            breaks.push(found.start());
            from = found.end() - 1;
        }
        breaks.extend(self.ends.find_iter(line).map(|found| found.end() - 1));
        breaks.push(line.len());
        breaks.sort();
        let mut start = 0;
        let row = |end: usize| {
            let row = start..end;
            start = end + 1;
            row
        };
        let mut rows: Vec<_> = breaks.into_iter().map(row).filter(|row| !row.is_empty()).collect();
        if rows.is_empty() {
            rows.push(0..line.len());
        }
        rows
    }
}
