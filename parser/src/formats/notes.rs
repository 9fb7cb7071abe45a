//! What the readers said of each row. They have state and cannot be started midway, so the second pass reads their
//! word here. Rows in a run with the same note share one entry.

use super::{Role, RowBody};
use crate::model::RowIndex;
use crate::text::prefixes::lead::Level;

/// Every so many runs, the row is recorded at which one starts.
const RUNS_PER_MILESTONE: usize = 512;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Note {
    pub role: Role,
    pub flagged: bool,
    pub level: Option<Level>,
    pub is_logged: bool,
    /// Which of several interleaved programs printed it, or 0.
    pub source: u8,
    /// The body is the row's text without so many bytes at its start, and so many before its trailing blanks.
    body_start: u16,
    body_cut: u16,
}

#[derive(Default)]
pub(crate) struct Notes {
    /// Each note, with the number of consecutive rows that have it.
    runs: Vec<(Note, u16)>,
    milestones: Vec<RowIndex>,
    rows: u64,
}

impl Note {
    /// The note for the row whose text is `whole`, and which the readers left as `line`.
    pub(super) fn of(line: &RowBody, whole: &str, source: u8) -> Self {
        let RowBody { role, flagged, level, is_logged, .. } = *line;
        if role == Role::Mark {
            return Self { role, source, ..Self::default() };
        }
        // Readers only ever narrow the text, or replace it with an empty one.
        let start = line.text.as_ptr().addr().checked_sub(whole.as_ptr().addr()).filter(|&start| start <= whole.len());
        let start = start.unwrap_or(whole.len());
        let cut = whole.trim_ascii_end().len().saturating_sub(start + line.text.len());
        let [body_start, body_cut] = [start, cut].map(|bytes| bytes.try_into().unwrap_or(u16::MAX));
        Self { role, flagged, level, is_logged, source, body_start, body_cut }
    }

    pub fn flagged_if(self, flagged: bool) -> Self {
        Self { flagged, ..self }
    }

    /// The number of bytes that stand before the row's body.
    pub fn body_start(&self) -> usize {
        self.body_start.into()
    }

    /// The body of the row whose text is `whole`.
    pub fn body<'a>(&self, whole: &'a str) -> &'a str {
        let end = whole.trim_ascii_end().len().saturating_sub(self.body_cut.into());
        whole.get(self.body_start.into()..end).unwrap_or("")
    }
}

impl Notes {
    /// Adds the note of the next row.
    pub fn push(&mut self, note: Note) {
        match self.runs.last_mut() {
            Some((last, count)) if *last == note && *count < u16::MAX => *count += 1,
            _ => {
                if self.runs.len().is_multiple_of(RUNS_PER_MILESTONE) {
                    self.milestones.push(RowIndex(self.rows));
                }
                self.runs.push((note, 1));
            }
        }
        self.rows += 1;
    }

    /// Gives the rows up to `end` an empty note, if they have none.
    pub fn fill_to(&mut self, end: RowIndex) {
        while self.rows < end.0 {
            self.push(Note { role: Role::Mark, ..Note::default() });
        }
    }

    /// The notes of the rows from `first` on.
    pub fn from(&self, first: RowIndex) -> impl Iterator<Item = Note> {
        let milestone = self.milestones.partition_point(|&start| start <= first).saturating_sub(1);
        let mut skipped = first.since(self.milestones.get(milestone).copied().unwrap_or_default());
        self.runs[milestone * RUNS_PER_MILESTONE..].iter().flat_map(move |&(note, count)| {
            let passed = skipped.min(count.into());
            skipped -= passed;
            std::iter::repeat_n(note, usize::from(count) - passed as usize)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_gets_its_own_note_back() {
        let note = |row: u64| Note { source: if row < 70_000 { 0 } else { (row / 3 % 5) as u8 }, ..Note::default() };
        let mut notes = Notes::default();
        (0..80_000).for_each(|row| notes.push(note(row)));
        for first in [0, 65_535, 69_999, 71_531, 79_999, 80_000] {
            assert!(notes.from(RowIndex(first)).eq((first..80_000).map(note)), "{first}");
        }
    }
}
