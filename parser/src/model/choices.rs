//! What a reader has made of a log. It is one value, so that no way of passing a log on can forget a part of it.

use serde::{Deserialize, Serialize};

use super::{Build, ExcerptRow, Finding, Place, words};

/// This follows the title of a chosen finding.
const MARK: &str = ", chosen by the sender";
/// The kind of a finding that is made of chosen lines.
const CHOSEN_LINES: &str = "chosen";

/// A line, and a byte column in it. Unlike a row's index, it means the same in a log, its link and its saved page.
pub type Position = (u64, u64);
/// A first and a last row.
pub type LineSpan = [Position; 2];

/// Saved pages hold this as JSON, so a field may be added but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    pub note: String,
    pub selection: Option<LineSpan>,
    /// The rows that the reader says are the cause. A finding is given by its anchor.
    pub cause: Option<LineSpan>,
    pub redaction: Redaction,
}

/// What to take out beyond secrets, which always go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Redaction {
    pub emails: bool,
    /// Whether to redact IP addresses.
    pub addresses: bool,
    /// Whether to redact the names of home folders.
    pub homes: bool,
    /// Each of these texts is redacted wherever it stands, in upper or lower case.
    pub texts: Vec<String>,
}

impl Place {
    #[doc(hidden)]
    pub fn position(self) -> Position {
        (self.line, self.column)
    }
}

impl Finding {
    /// What [`Choices::cause`] holds when this finding is chosen.
    #[doc(hidden)]
    pub fn as_choice(&self) -> LineSpan {
        let places = if self.kind == CHOSEN_LINES { [self.first, self.last] } else { [self.anchor; 2] };
        places.map(Place::position)
    }

    pub(crate) fn is_chosen(&self) -> bool {
        self.title.ends_with(MARK)
    }
}

impl Build {
    /// The excerpt of chosen lines has no more rows than this.
    #[doc(hidden)]
    pub const MOST_CHOSEN_ROWS: u64 = 80;

    /// Makes `cause`, whose text is `rows`, the first finding, marked as the sender's. Blank rows change nothing.
    pub(crate) fn lead_with(&mut self, cause: LineSpan, rows: Vec<ExcerptRow>) {
        let index = self.findings.iter().position(|finding| finding.as_choice() == cause);
        let Some(chosen) = index.map(|at| self.findings.remove(at)).or_else(|| self.finding_of(rows)) else { return };
        for other in &mut self.findings {
            other.consequence_of = None;
            other.title.truncate(other.title.trim_end_matches(MARK).len());
        }
        for group in self.tests.iter_mut().flat_map(|tests| &mut tests.groups) {
            group.finding = group.finding.map(|before| match index {
                Some(chosen) if before == chosen => 0,
                Some(chosen) if before > chosen => before,
                _ => before + 1,
            });
        }
        let title = format!("{}{MARK}", chosen.title.trim_end_matches(MARK));
        let reasons = vec!["The sender says that this is the cause.".into()];
        self.findings.insert(0, Finding { title, reasons, tentative: false, consequence_of: None, ..chosen });
    }

    fn finding_of(&self, rows: Vec<ExcerptRow>) -> Option<Finding> {
        let anchor = rows.iter().find(|row| !row.text.trim().is_empty())?.clone();
        Some(Finding {
            kind: CHOSEN_LINES.into(),
            title: "Cause".into(),
            summary: words::shorten(anchor.text.trim(), 200),
            step: self.step_at(anchor.place.index()),
            ..Finding::quoting(&anchor, rows)
        })
    }
}
