//! Where our ranking is wrong, the sender says what the cause is.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::input::saved::LineSpan;
use crate::load::Log;
use crate::model::{Build, Finding, LineNumber, Place, words};
use crate::redact::{Redaction, Redactor, Secrets};

/// The excerpt of chosen lines has no more rows than this.
const MOST_ROWS: u64 = 80;
/// This follows the title of a chosen finding.
const MARK: &str = ", chosen by the sender";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    Finding(usize),
    /// The sender has selected the rows from the first place to the second.
    Lines(Place, Place),
}

impl Log {
    /// Makes the rows that [`Choice::lines`] gave the first finding. The log must be a saved one, which is redacted.
    pub fn lead_with(&mut self, lines: LineSpan) -> Result<(), Error> {
        let [first, last] = lines.map(|(line, column)| self.text.locate(LineNumber(line), column));
        let Some((first, last)) = first?.zip(last?) else { return Ok(()) };
        let finding = self.build.findings.iter().position(|finding| finding.anchor == first && first == last);
        let choice = finding.map_or(Choice::Lines(first, last), Choice::Finding);
        self.build = choice.applied_to(self, &Redactor::new(&Secrets::default(), &Redaction::default())?)?;
        Ok(())
    }
}

impl Choice {
    /// The chosen rows of `build`. A finding is given by its anchor.
    pub fn lines(self, build: &Build) -> Option<LineSpan> {
        let places = match self {
            Self::Finding(index) => [build.findings.get(index)?.anchor; 2],
            Self::Lines(first, last) => [first, last],
        };
        Some(places.map(|place| (place.line, place.column)))
    }

    /// Gives the build of `log` with this choice as its first finding, marked as the sender's.
    pub(super) fn applied_to(self, log: &Log, redactor: &Redactor) -> Result<Build, Error> {
        let mut build = log.build.clone();
        let chosen = match self {
            Self::Finding(index) if index < build.findings.len() => build.findings.remove(index),
            Self::Finding(_) => return Ok(build),
            Self::Lines(first, last) => {
                let excerpt = log.text.excerpt(first.index()..(last.index() + 1).min(first.index() + MOST_ROWS))?;
                let Some(anchor) = excerpt.iter().find(|row| !row.text.trim().is_empty()).cloned() else {
                    return Ok(build);
                };
                let redacted = redactor.excerpts(&log.text, [&anchor].into_iter())?.pop().unwrap_or_default();
                Finding {
                    kind: "chosen".into(),
                    title: "Cause".into(),
                    summary: words::shorten(redacted.text.trim(), 200),
                    step: build.step_at(anchor.place.index()),
                    anchor: anchor.place,
                    text: anchor.text,
                    first,
                    last: excerpt.last().map_or(last, |row| row.place),
                    excerpt,
                    count: 1,
                    ..Finding::default()
                }
            }
        };
        for other in &mut build.findings {
            other.consequence_of = None;
        }
        for group in build.tests.iter_mut().flat_map(|tests| &mut tests.groups) {
            group.finding = group.finding.map(|index| self.index_after(index));
        }
        let (title, reasons) = (
            format!("{}{MARK}", chosen.title.trim_end_matches(MARK)),
            vec!["The sender says that this is the cause.".into()],
        );
        build.findings.insert(0, Finding { title, reasons, tentative: false, consequence_of: None, ..chosen });
        Ok(build)
    }

    /// Where the finding at `index` stands once this choice leads.
    fn index_after(self, index: usize) -> usize {
        match self {
            Self::Finding(chosen) if index == chosen => 0,
            Self::Finding(chosen) if index > chosen => index,
            _ => index + 1,
        }
    }
}
