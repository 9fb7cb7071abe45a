//! A row as the second pass sees it: its body, what the readers said of it, and the rule that it matches.

use std::cell::Cell;

use crate::diagnose::rules::book::{Hit, Matcher};
use crate::diagnose::rules::{Rule, Strength};
use crate::formats::{Note, Role};
use crate::model::{ExcerptRow, Place, words};
use crate::text::{self, RowKind};

/// An excerpt keeps this many bytes of a row.
const LONGEST_EXCERPT_ROW: usize = 400;

pub(crate) struct MatchedRow {
    pub place: Place,
    pub body: Box<str>,
    pub note: Note,
    pub hit: Option<Hit>,
    pub is_red: bool,
    /// Whether one of the user's silencing patterns matches the row.
    pub is_silenced: bool,
    /// Whether the passing run lacks this row. It is `None` if there is no passing run to compare with.
    pub is_new: Option<bool>,
    /// Whether the row is in a block that a rule knows, or has been offered as last output.
    pub is_taken: Cell<bool>,
}

impl MatchedRow {
    /// Matches `row` against the rules. Gives `None` for a piece of a long line that no rule matches.
    pub fn of(row: &text::Row, note: Note, is_new: Option<bool>, matcher: &mut Matcher) -> Option<Self> {
        let body = if note.role == Role::Mark { "" } else { note.body(row.text) };
        let hit = if is_output(note.role) { matcher.hit(body, row, note) } else { None };
        if row.kind == RowKind::Piece && hit.is_none() {
            return None;
        }
        let is_silenced = !body.is_empty() && matcher.silences(body, row);
        Some(Self {
            place: row.place,
            body: body.into(),
            note,
            hit,
            is_red: row.is_red,
            is_silenced,
            is_new,
            is_taken: Cell::new(false),
        })
    }

    /// Whether a program printed it, as opposed to a command that is echoed or a mark of the log's structure.
    pub fn is_output(&self) -> bool {
        is_output(self.note.role)
    }

    pub fn is_blank(&self) -> bool {
        self.body.trim_ascii().is_empty()
    }

    pub fn rule(&self) -> Option<&'static Rule> {
        self.hit.map(|hit| hit.rule)
    }

    pub fn strength(&self) -> Option<Strength> {
        self.rule().map(|rule| rule.strength)
    }

    pub fn excerpt(&self) -> ExcerptRow {
        ExcerptRow { place: self.place, text: words::shorten(&self.body, LONGEST_EXCERPT_ROW) }
    }
}

fn is_output(role: Role) -> bool {
    !matches!(role, Role::Mark | Role::Echo)
}

/// The rows of `text`, as output that no reader has claimed.
#[cfg(test)]
pub(crate) fn of_text(text: &str) -> Vec<MatchedRow> {
    let (book, mut rows) = (crate::diagnose::rules::book::RuleBook::default(), text::Rows::default());
    text::cut(text, &text::LogText::default().end(), &mut rows);
    let mut matcher = Matcher::new(&book);
    rows.iter().filter_map(|row| MatchedRow::of(&row, Note::default(), None, &mut matcher)).collect()
}
