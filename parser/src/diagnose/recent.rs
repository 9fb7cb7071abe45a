//! The last rows, for excerpts that reach back. Its buffers are reused, so a row costs one copy.

use crate::model::{ExcerptRow, Place, words};

const ROWS: usize = 16;
/// An excerpt keeps this much of a row.
const LONGEST_ROW: usize = 400;

#[derive(Default)]
pub(super) struct Recent {
    rows: [ExcerptRow; ROWS],
    /// A passing run has the row too.
    excused: [bool; ROWS],
    count: usize,
    next: usize,
}

impl Recent {
    pub fn push(&mut self, place: Place, text: &str) {
        fill(&mut self.rows[self.next], place, text);
        self.excused[self.next] = false;
        self.next = (self.next + 1) % ROWS;
        self.count = ROWS.min(self.count + 1);
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    pub fn excuse(&mut self, place: Place) {
        if let Some(newest) = self.slots().next().filter(|&at| self.rows[at].place == place) {
            self.excused[newest] = true;
        }
    }

    /// Newest first.
    pub fn iter(&self) -> impl Iterator<Item = &ExcerptRow> {
        self.slots().map(|at| &self.rows[at])
    }

    pub fn unexcused(&self) -> impl Iterator<Item = &ExcerptRow> {
        self.slots().filter(|&at| !self.excused[at]).map(|at| &self.rows[at])
    }

    fn slots(&self) -> impl Iterator<Item = usize> + use<> {
        let next = self.next;
        (1..=self.count).map(move |back| (next + ROWS - back) % ROWS)
    }
}

pub(super) fn excerpt_row(place: Place, text: &str) -> ExcerptRow {
    let mut row = ExcerptRow::default();
    fill(&mut row, place, text);
    row
}

fn fill(row: &mut ExcerptRow, place: Place, text: &str) {
    row.place = place;
    row.text.clear();
    if text.len() > LONGEST_ROW {
        row.text = words::shorten(text, LONGEST_ROW);
    } else {
        row.text.push_str(text);
    }
}
